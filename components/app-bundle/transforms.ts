import type { NamespaceArgs } from "@pulumi/kubernetes/core/v1";
import type { ReleaseArgs } from "@pulumi/kubernetes/helm/v3";
import type { PriorityClassArgs } from "@pulumi/kubernetes/scheduling/v1";
import { CONNECTION_TRANSFORMS, type ConnectionTransforms } from "../connection/connection";
import { keysOf, type OptionsTransform, type Transform } from "../kit/transform";
import { EXCLUSION_TRANSFORMS, type ExclusionTransforms } from "../objects/admission-policy";
import type { ObjectTransform } from "../objects/objects";

export interface AppBundleTransforms extends ConnectionTransforms, ExclusionTransforms {
  readonly namespace?: Transform<NamespaceArgs>;
  readonly release?: Transform<ReleaseArgs>;
  /** The Secrets, ConfigMaps and custom resources that go with an app. */
  readonly object?: ObjectTransform;
  readonly priorityClass?: Transform<PriorityClassArgs>;
  readonly manifest?: OptionsTransform;
  readonly chartCrds?: OptionsTransform;
  /** The wait for a pool's nodes, before an object that needs them. */
  readonly nodeWait?: OptionsTransform;
  /** The wait for a CRD that an operator installs itself. */
  readonly crdWait?: OptionsTransform;
  readonly gate?: OptionsTransform;
  readonly guard?: OptionsTransform;
}

/** @internal */
export const BUNDLE_TRANSFORMS = keysOf<AppBundleTransforms>()([
  ...CONNECTION_TRANSFORMS,
  ...EXCLUSION_TRANSFORMS,
  "namespace",
  "release",
  "object",
  "priorityClass",
  "manifest",
  "chartCrds",
  "nodeWait",
  "crdWait",
  "gate",
  "guard",
]);
