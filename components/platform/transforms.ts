import type * as pulumi from "@pulumi/pulumi";
import type { AppBundleArgs } from "../app-bundle/app-bundle";
import type { AutoscalingVmArgs } from "../autoscaling-vm";
import type { ClusterArgs } from "../cluster";
import type { ComputePoolArgs } from "../compute-pool";
import type { ConnectionTransforms } from "../connection/connection";
import type { DatasetArgs } from "../dataset";
import type { GpuPoolArgs } from "../gpu-pool/gpu-pool";
import { type DynamicTransforms, keysOf, type Transform } from "../kit/transform";
import type { NetworkArgs } from "../network/network";
import type { ExclusionTransforms } from "../objects/admission-policy";
import type { OrganizationArgs } from "../organization";
import type { ProjectArgs, ProjectCluster } from "../project/project";
import type { RegionArgs } from "../region";
import type { MultiClusterTargetArgs } from "../target/multi-cluster-target";
import type { VirtualClusterArgs } from "../virtual-cluster";

export type ComponentTransform<Args> = Transform<
  { -readonly [Key in keyof Args]: Args[Key] },
  pulumi.ComponentResourceOptions
>;

/** Arguments as a platform passes them: it always names the cluster. */
export type OnCluster<Args extends { readonly cluster?: unknown }> = Args & Required<Pick<Args, "cluster">>;

export interface PlatformProjectArgs extends ProjectArgs<string> {
  readonly clusters?: Readonly<Record<string, OnCluster<ProjectCluster>>>;
}

/** To reach a component's own children, set `args.transform`. */
export interface PlatformTransforms {
  readonly organization?: ComponentTransform<OrganizationArgs<string>>;
  readonly region?: ComponentTransform<RegionArgs<string>>;
  readonly network?: ComponentTransform<NetworkArgs<string>>;
  readonly computePool?: ComponentTransform<ComputePoolArgs<string>>;
  readonly cluster?: ComponentTransform<ClusterArgs<string>>;
  readonly pool?: ComponentTransform<OnCluster<GpuPoolArgs<string>>>;
  readonly bundle?: ComponentTransform<OnCluster<AppBundleArgs<string>>>;
  readonly dataset?: ComponentTransform<DatasetArgs<string>>;
  readonly project?: ComponentTransform<PlatformProjectArgs>;
  readonly virtualCluster?: ComponentTransform<OnCluster<VirtualClusterArgs<string>>>;
  readonly target?: ComponentTransform<MultiClusterTargetArgs<string>>;
  readonly autoscalingVm?: ComponentTransform<AutoscalingVmArgs<string>>;
  /** The Kubernetes provider for each cluster that another part owns. */
  readonly partProvider?: ConnectionTransforms["provider"];
  /** The policies and guards that this stack's tenants share in each cluster that another part owns. */
  readonly partCluster?: ExclusionTransforms & DynamicTransforms;
}

/** @internal */
export const PLATFORM_TRANSFORMS = keysOf<Omit<PlatformTransforms, "partCluster">>()([
  "organization",
  "region",
  "network",
  "computePool",
  "cluster",
  "pool",
  "bundle",
  "dataset",
  "project",
  "virtualCluster",
  "target",
  "autoscalingVm",
  "partProvider",
]);
