import type {
  LimitRangeArgs,
  NamespaceArgs,
  PersistentVolumeArgs,
  PersistentVolumeClaimArgs,
  ResourceQuotaArgs,
  ServiceAccountArgs,
} from "@pulumi/kubernetes/core/v1";
import type { NetworkPolicyArgs } from "@pulumi/kubernetes/networking/v1";
import type { RoleArgs, RoleBindingArgs } from "@pulumi/kubernetes/rbac/v1";
import type { PriorityClassArgs } from "@pulumi/kubernetes/scheduling/v1";
import { CONNECTION_TRANSFORMS, type ConnectionTransforms } from "../connection/connection";
import { keysOf, type OptionsTransform, type Transform } from "../kit/transform";
import { EXCLUSION_TRANSFORMS, type ExclusionTransforms } from "../objects/admission-policy";
import type { ObjectTransform } from "../objects/objects";

/** Each runs once per cluster, and once per role or account where there are several. */
export interface ProjectTransforms extends ConnectionTransforms, ExclusionTransforms {
  readonly namespace?: Transform<NamespaceArgs>;
  readonly resourceQuota?: Transform<ResourceQuotaArgs>;
  /** In an Admiralty source cluster: the quota that limits the pods which run locally. */
  readonly localQuota?: Transform<ResourceQuotaArgs>;
  /** The class of the pods that Admiralty sends. */
  readonly priorityClass?: Transform<PriorityClassArgs>;
  readonly limitRange?: Transform<LimitRangeArgs>;
  readonly networkPolicy?: Transform<NetworkPolicyArgs>;
  readonly role?: Transform<RoleArgs>;
  readonly roleBinding?: Transform<RoleBindingArgs>;
  readonly serviceAccount?: Transform<ServiceAccountArgs>;
  /** The labels on an adopted namespace. */
  readonly namespaceMarks?: OptionsTransform;
  readonly pullSecret?: ObjectTransform;
  readonly datasetVolume?: Transform<PersistentVolumeArgs>;
  readonly datasetClaim?: Transform<PersistentVolumeClaimArgs>;
  /** The queues of Volcano and Kueue. */
  readonly queue?: ObjectTransform;
  /** The MacvlanNetwork of each RoCE rail. */
  readonly network?: ObjectTransform;
  readonly token?: OptionsTransform;
  readonly guard?: OptionsTransform;
}

/** @internal */
export const PROJECT_TRANSFORMS = keysOf<ProjectTransforms>()([
  ...CONNECTION_TRANSFORMS,
  ...EXCLUSION_TRANSFORMS,
  "namespace",
  "resourceQuota",
  "localQuota",
  "priorityClass",
  "limitRange",
  "networkPolicy",
  "role",
  "roleBinding",
  "serviceAccount",
  "namespaceMarks",
  "pullSecret",
  "datasetVolume",
  "datasetClaim",
  "queue",
  "network",
  "token",
  "guard",
]);
