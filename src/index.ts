export { AppBundle, type AppBundleArgs } from "../components/app-bundle/app-bundle";
export { AutoscalingVm, type AutoscalingVmArgs } from "../components/autoscaling-vm";
export { Cluster, type ClusterArgs } from "../components/cluster";
export { ComputePool, type ComputePoolArgs } from "../components/compute-pool";
export { Dataset, type DatasetArgs } from "../components/dataset";
export { GpuPool, type GpuPoolArgs } from "../components/gpu-pool/gpu-pool";
export { Network, type NetworkArgs } from "../components/network/network";
export { Organization, type OrganizationArgs } from "../components/organization";
export { Platform, type PlatformArgs } from "../components/platform/platform";
export { Project, type ProjectArgs, type ProjectCluster, type ProjectDataset } from "../components/project/project";
export type { Credential } from "../components/tenant/access";
export { Region, type RegionArgs } from "../components/region";
export type { AksClusterFacts } from "../components/gpu-pool/foreign-cluster";
export type { ServerInfo, Tenant } from "../clouds/builder-contract";
export type { NetworkFacts } from "../components/network/reference";
export type { ProjectFacts } from "../components/project/reference";
export type { Transform } from "../components/kit/transform";
export { MultiClusterTarget, type MultiClusterTargetArgs } from "../components/target/multi-cluster-target";
export { VirtualCluster, type VirtualClusterArgs } from "../components/virtual-cluster";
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
export type { ClusterAccess, PlatformSpec, PoolFacts, Secret } from "./spec";
export type { Election } from "./model/targets/dispatcher";
