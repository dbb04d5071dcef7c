import type * as pulumi from "@pulumi/pulumi";
import { childName } from "../../src/model/names";
import { HandledResource, type InputsOf, type Kind } from "../../src/providers/resource";
import type { Owner } from "../support/cloud";
import { transformed, type Transform } from "../support/transform";
import type { AzureTransforms } from "./transforms";

/** Where a region's resources go. */
export interface Group {
  readonly provider: pulumi.ProviderResource;
  readonly name: string;
  readonly location: string;
  /** Unset for a group that exists already. */
  readonly resource?: pulumi.Resource;
}

export const transformsOf = ({ transform }: Owner) => (transform?.cloud ?? {}) as AzureTransforms;

type Options = Omit<pulumi.CustomResourceOptions, "dependsOn"> & {
  readonly after?: readonly pulumi.Input<pulumi.Resource>[];
};

/** Declares the children of one component. Names are given as plain text, so that no update makes another's input unknown. */
export class Children {
  readonly transform: AzureTransforms;
  readonly inGroup: { readonly resourceGroupName: string };
  readonly located: { readonly resourceGroupName: string; readonly location: string };

  constructor(
    readonly owner: Owner,
    readonly group: Group,
  ) {
    this.transform = transformsOf(owner);
    this.inGroup = { resourceGroupName: group.name };
    this.located = { ...this.inGroup, location: group.location };
  }

  of<Args>(
    transform: Transform<Args> | undefined,
    key: string | undefined,
    args: NoInfer<Args>,
    options: Options = {},
  ) {
    return transformed(transform, this.nameOf(key), args, { ...this.options(options), provider: this.group.provider });
  }

  dynamic<K extends Kind>(kind: K, inputs: InputsOf<K>, options: Options = {}, key?: string): HandledResource<K> {
    const [name, , opts] = transformed(this.transform.dynamic, this.nameOf(key), { kind }, this.options(options));
    return new HandledResource(kind, name, inputs, opts);
  }

  private nameOf(key: string | undefined): string {
    return key === undefined ? this.owner.name : childName(this.owner.name, key);
  }

  private options({ after = [], ...options }: Options): pulumi.CustomResourceOptions {
    const { resource } = this.group;
    return { ...options, parent: this.owner.parent, dependsOn: [...(resource ? [resource] : []), ...after] };
  }
}
