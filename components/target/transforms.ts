import type { NamespacePatchArgs, ServiceAccountArgs } from "@pulumi/kubernetes/core/v1";
import { CONNECTION_TRANSFORMS, type ConnectionTransforms } from "../connection/connection";
import { keysOf, type Transform } from "../kit/transform";
import type { ObjectTransform } from "../objects/objects";

export interface TargetTransforms extends ConnectionTransforms {
  readonly serviceAccount?: Transform<ServiceAccountArgs>;
  readonly namespaceLabel?: Transform<NamespacePatchArgs>;
  /** The roles, the kubeconfig's Secret, and the scheduler's custom resources. */
  readonly object?: ObjectTransform;
}

/** @internal */
export const TARGET_TRANSFORMS = keysOf<TargetTransforms>()([
  ...CONNECTION_TRANSFORMS,
  "serviceAccount",
  "namespaceLabel",
  "object",
]);
