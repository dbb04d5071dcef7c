import * as pulumi from "@pulumi/pulumi";
import type { HandlerKinds } from "../../src/providers/kinds";
import type { Handler } from "../../src/providers/runtime/handler";
import { SHIM } from "../../src/providers/runtime/shim";
import { dynamicType } from "../../src/state/record";
import { Component } from "./component";
import { withProvider } from "./default-providers";
import { withInputs } from "./inputs";
import { sharedNamesFor } from "./shared-names";
import { optionsOf } from "./transform";

export type Kind = keyof HandlerKinds;
type Parts<K extends Kind> = HandlerKinds[K] extends Handler<infer Inputs, infer Outputs> ? [Inputs, Outputs] : never;
type Lifted<T> = pulumi.Input<T extends object ? { [Key in keyof T]: Lifted<T[Key]> } : T>;

export type InputsOf<K extends Kind> = { [Key in keyof Parts<K>[0]]: Lifted<Parts<K>[0][Key]> };
export type OutputsOf<K extends Kind> = Parts<K>[1];

const PACKAGE = "pulumi-nodejs";

/** The SDK has no class for the provider that hosts dynamic resources. */
class HandlerHost extends pulumi.ProviderResource {}

/** A dynamic resource, served by the handler of its kind. */
export class DynamicResource<K extends Kind> extends pulumi.CustomResource {
  /** `outputs` names those that the program will read. */
  constructor(
    kind: K,
    name: string,
    inputs: InputsOf<K>,
    opts: pulumi.CustomResourceOptions,
    outputs: readonly (keyof OutputsOf<K>)[] = [],
  ) {
    const unset = Object.fromEntries(outputs.map((key) => [key, undefined]));
    const transform = opts.parent instanceof Component ? opts.parent.dynamicTransform : undefined;
    super(
      dynamicType(kind),
      name,
      { ...unset, ...withInputs(inputs), ...sharedNamesFor(kind), handler: kind, __provider: SHIM },
      withProvider(PACKAGE, (name) => new HandlerHost(PACKAGE, name), optionsOf(transform, name, opts)),
    );
  }

  /** A preview knows what `check` filled in, but nothing that `create` or `update` would return. */
  output<Key extends keyof OutputsOf<K>>(key: Key): pulumi.Output<Required<OutputsOf<K>>[Key]> {
    return (this as unknown as Record<Key, pulumi.Output<Required<OutputsOf<K>>[Key]>>)[key];
  }
}
