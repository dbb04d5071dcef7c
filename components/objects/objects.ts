import { CustomResource, type CustomResourceArgs } from "@pulumi/kubernetes/apiextensions/customResource";
import { ConfigMap } from "@pulumi/kubernetes/core/v1/configMap";
import { ResourceQuota } from "@pulumi/kubernetes/core/v1/resourceQuota";
import { Secret } from "@pulumi/kubernetes/core/v1/secret";
import * as pulumi from "@pulumi/pulumi";
import { getOwn, mapValues } from "../../src/base/data";
import { DECLARED_LABEL } from "../../src/kubernetes/labels";
import type { KubeObject } from "../../src/kubernetes/object";
import { PULL_SECRET_KEY } from "../../src/kubernetes/pull-secret";
import type { Secret as SecretText } from "../../src/spec";
import { dockerConfigOf, secretValue } from "../kit/secrets";
import { type Transform, transformed } from "../kit/transform";

/** `CustomResource` takes no kind of the core group. */
const CORE_KINDS = { Secret, ConfigMap, ResourceQuota };

export type ObjectTransform = Transform<CustomResourceArgs>;

/**
 * After a failed run, a replaced object stays pending deletion. Reverting the change would then recreate it under the
 * same name, and delete it at the end of that run. Deleting first avoids that. @internal
 */
export const NEVER_PENDING = { deleteBeforeReplace: true } as const;

/** @internal */
export function declareObject(
  name: string,
  {
    textParts,
    logins,
    body,
    immutable,
    afterPools: _,
    after: _after,
    lateCrd: _crd,
    isAppliedClientSide: _side,
    ...object
  }: KubeObject,
  opts: pulumi.CustomResourceOptions,
  transform: ObjectTransform | undefined,
): pulumi.Resource {
  const metadata = { ...object.metadata, labels: { ...object.metadata.labels, [DECLARED_LABEL]: "true" } };
  const joined = (parts: readonly (string | SecretText)[]) =>
    pulumi.concat(...parts.map((part) => (typeof part === "string" ? part : secretValue(part))));
  const stringData = logins ? { [PULL_SECRET_KEY]: dockerConfigOf(logins) } : textParts && mapValues(textParts, joined);
  const [, args, options] = transformed(
    transform,
    name,
    { ...object, ...body, metadata, ...(stringData && { stringData }) },
    immutable ? { ...opts, replaceOnChanges: immutable, deleteBeforeReplace: true } : opts,
  );
  const CoreKind = getOwn<(typeof CORE_KINDS)[keyof typeof CORE_KINDS]>(CORE_KINDS, object.kind);
  return CoreKind ? new CoreKind(name, args as object, options) : new CustomResource(name, args, options);
}
