import type * as pulumi from "@pulumi/pulumi";
import { DynamicResource, type InputsOf, type Kind } from "../../../components/kit/dynamic-resource";
import { type Transform, transformed } from "../../../components/kit/transform";
import { childName } from "../../../src/base/names";
import { isAdopting } from "../../../src/providers/runtime/adoption";
import type { ParentComponent } from "../../builder-contract";
import { adopting, type LookUp } from "./adoption";
import type { Capacity } from "./capacity";
import type { Subscription } from "./subscription";
import type { AzureTransforms } from "./transforms";

/** The resource group of a region's resources. */
export interface Group {
  readonly provider: pulumi.ProviderResource;
  readonly name: string;
  readonly location: string;
  readonly subscription: Subscription;
  readonly capacity: Capacity;
  /** Dependencies of every resource in the group. */
  readonly ready: readonly pulumi.Input<pulumi.Resource>[];
}

export const transformsOf = ({ transform }: ParentComponent): AzureTransforms => ({
  ...transform?.cloud,
  ...transform?.azure,
});

type Options = Omit<pulumi.CustomResourceOptions, "dependsOn"> & {
  readonly after?: readonly pulumi.Input<pulumi.Resource>[];
};

/**
 * Declares the children of one component. Azure names are plain strings, so that updating one resource never makes
 * another's inputs unknown.
 */
export class Children {
  readonly transform: AzureTransforms;
  readonly inGroup: { readonly resourceGroupName: string };
  readonly located: { readonly resourceGroupName: string; readonly location: string };

  constructor(
    readonly owner: ParentComponent,
    readonly group: Group,
  ) {
    this.transform = transformsOf(owner);
    this.inGroup = { resourceGroupName: group.name };
    this.located = { ...this.inGroup, location: group.location };
  }

  of<Args extends object>(
    transform: Transform<Args> | undefined,
    key: string | undefined,
    args: NoInfer<Args>,
    { foundBy, ...options }: Options & { readonly foundBy: LookUp },
  ): [string, Args, pulumi.CustomResourceOptions] {
    const all = { ...this.options(options), provider: this.group.provider };
    const [name, own, opts] = transformed(transform, this.nameOf(key), args, all);
    return [name, own, isAdopting() ? adopting(foundBy, own, opts) : opts];
  }

  /** Stops a run whose credentials are for another subscription before it deletes any of `after`. */
  guard(after: readonly pulumi.Input<pulumi.Resource>[], key = "subscription", guarded?: string): pulumi.Resource {
    return this.dynamic(
      "SubscriptionGuard",
      { ...this.group.subscription.deployedTo, guarded },
      { after, protect: false },
      key,
    );
  }

  dynamic<K extends Kind>(kind: K, inputs: InputsOf<K>, options: Options = {}, key?: string): DynamicResource<K> {
    const [name, , opts] = transformed(this.transform.dynamic, this.nameOf(key), { kind }, this.options(options));
    return new DynamicResource(kind, name, inputs, opts);
  }

  private nameOf(key: string | undefined): string {
    return key === undefined ? this.owner.name : childName(this.owner.name, key);
  }

  private options({ after = [], ...options }: Options): pulumi.CustomResourceOptions {
    return { ...options, parent: this.owner.parent, dependsOn: [...this.group.ready, ...after] };
  }
}
