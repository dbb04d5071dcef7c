export { AppBundle, type AppBundleArgs } from "../components/app-bundle/app-bundle";
export { AutoscalingVm, type AutoscalingVmArgs } from "../components/autoscaling-vm";
export { Cluster, type ClusterArgs, type ClusterTransforms, type MemberTransforms } from "../components/cluster";
export { ComputePool, type ComputePoolArgs } from "../components/compute-pool";
export { Dataset, type DatasetArgs, type DatasetFacts } from "../components/dataset";
export { GpuPool, type GpuPoolArgs, type GpuPoolTransforms } from "../components/gpu-pool/gpu-pool";
export { Network, type NetworkArgs } from "../components/network/network";
export { Organization, type OrganizationArgs } from "../components/organization";
export { Platform, type ByName, type PlatformArgs } from "../components/platform/platform";
export { Project, type ProjectArgs, type ProjectCluster, type ProjectDataset } from "../components/project/project";
export type { Credential } from "../components/tenant/access";
export { Region, type RegionArgs } from "../components/region";
export type { AksClusterFacts } from "../components/gpu-pool/foreign-cluster";
export type { ServerInfo, Tenant } from "../clouds/builder-contract";
export type { NetworkFacts } from "../components/network/reference";
export type { ProjectFacts } from "../components/project/reference";
export type { DynamicTransforms, OptionsTransform, Transform } from "../components/kit/transform";
export { MultiClusterTarget, type MultiClusterTargetArgs } from "../components/target/multi-cluster-target";
export { VirtualCluster, type VirtualClusterArgs, type VirtualClusterTransforms } from "../components/virtual-cluster";
export { gpuWorkload, type GpuWorkloadArgs } from "../components/workload";
export type { NodeTemplate } from "./model/gpu/node-template";
export type { Health } from "./model/infra/health";
export type { BundleFacts } from "./model/tenancy/bundle-facts";
export type {
  Manifest,
  ManifestRequest,
  Workload,
  WorkloadKind,
  WorkloadManifests,
  WorkloadRequest,
} from "./model/workload/request";
export * from "./spec";
export type { CloudTransforms } from "../clouds/builder-contract";
export type { AnyCluster } from "../components/any-cluster";
export type { AppBundleTransforms } from "../components/app-bundle/transforms";
export type { ConnectionTransforms } from "../components/connection/connection";
export type { ClusterConnection } from "../components/connection/user-provider";
export type { Named } from "../components/kit/arguments";
export type { Component } from "../components/kit/component";
export type { ExclusionTransforms } from "../components/objects/admission-policy";
export type { ObjectTransform } from "../components/objects/objects";
export type {
  ComponentTransform,
  OnCluster,
  PlatformProjectArgs,
  PlatformTransforms,
} from "../components/platform/transforms";
export type { TargetTransforms } from "../components/target/transforms";
export type { ProjectTransforms } from "../components/tenant/transforms";
export type { Toleration } from "./kubernetes/pod";
export type { BundleSettings } from "./model/bundle/app";
export type { Taint } from "./model/gpu/pool";
export type { Election } from "./model/targets/dispatcher";
