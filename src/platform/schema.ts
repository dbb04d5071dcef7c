import { bundles, mirror } from "../model/bundle/app-schema";
import { gpuModels } from "../model/gpu/schema";
import { computePool } from "../model/infra/compute-pool-schema";
import { organization } from "../model/quota/schema";
import { target } from "../model/targets/schema";
import { dataset } from "../model/tenancy/dataset-schema";
import { registries } from "../model/tenancy/registry-schema";
import { project } from "../model/tenancy/schema";
import { virtualCluster } from "../model/virtual-cluster/schema";
import { autoscalingVm } from "../model/vm/schema";
import { name, named, section } from "../schema/values";
import { cluster } from "./cluster-schema";
import { network } from "./network";
import { parts } from "./parts-schema";
import { region } from "./region";

export const platformKeys = {
  name: name.describe("The platform's name. Cloud objects are named after it, so give each environment its own."),
  gpuModels: gpuModels.optional(),
  bundles: bundles.optional(),
  mirror: mirror.optional(),
  registries: registries.optional(),
  regions: named(region).optional().describe("Cloud regions, each with its credentials and machine types."),
  networks: named(network).optional().describe("Networks in those regions."),
  computePools: named(computePool).optional().describe("Plain servers, with no Kubernetes."),
  clusters: named(cluster).optional().describe("Kubernetes clusters."),
  organizations: named(organization).optional().describe("Owners of projects, each with one quota."),
  projects: named(project).optional().describe("Tenants."),
  datasets: named(dataset).optional().describe("Shared data on NFS exports or CSI volumes, which projects mount."),
  virtualClusters: named(virtualCluster).optional().describe("Kubernetes clusters inside a cluster, by vcluster."),
  targets: named(target).optional().describe("Routes that send a project's workloads to other clusters."),
  autoscalingVms: named(autoscalingVm)
    .optional()
    .describe("Virtual machines whose CPUs and memory follow their load, by NeonVM."),
  parts: parts.optional(),
};

export const platform = section(platformKeys).meta({ id: "PlatformSpec" });

export const platformName = section({ name: platformKeys.name });
export const platformSections = section({ ...platformKeys, name: name.optional() });
