import type { ProblemReport } from "../../../src/base/problems";
import { matching } from "../../../src/schema/values";
import type { CloudCluster, ClusterFacts, ClusterRequest } from "../../../src/model/infra/cluster";
import { type CloudPool, type PoolRequest, requireFlavorAndSize } from "../../../src/model/infra/pool";
import type { RegionPlan } from "../../../src/model/infra/region";
import { parse } from "../../../src/schema/parse";
import type { AzureSpec, GpuPoolSpec } from "../../../src/spec";
import { type AksPlan, planAks } from "./cluster";
import type { AzureNetwork } from "./network";
import { type AgentPoolPlan, planAgentPool } from "./pool";
import { planExistingHost, type PoolHost } from "./pool-host";

/** Describes an AKS cluster and its pools to the core. */

/** What holds for every AKS cluster, whoever built it. */
const OF_AKS = {
  access: undefined,
  cni: "provided",
  has: { metricsServer: true, loadBalancers: true, apiTunnel: true, selfSignedKubelets: false },
  rebootsForMig: true,
  gpuHosts: {},
  // As in Azure's guide to InfiniBand on AKS.
  fabric: {
    hasRoce: false,

    driver: "doca",
    driverEnv: { OFED_BLACKLIST_MODULES_FILE: "/host/etc/modprobe.d/blacklist-ofed-modules.conf" },
    pciDevices: ["101c", "101e"],
    ncclEnv: { NCCL_NET_GDR_LEVEL: "SYS" },
  },
} as const;

export function planAzureCluster(
  request: ClusterRequest<AzureNetwork>,
  report: ProblemReport,
): CloudCluster<AksPlan> | undefined {
  const plan = planAks(request, report);
  if (!plan) return undefined;
  const { network, isPublic, allowedCidrs, systemPool } = plan;
  const facts: ClusterFacts = {
    ...OF_AKS,
    isBuiltHere: true,
    cloudName: plan.cloudName,
    addressRanges: [network.cidr, plan.podCidr, plan.serviceCidr],
    api: { network, isPublic, allowedCidrs, allowsOwnNetwork: false, overriddenAddress: undefined },
    systemNodes: { role: "systemPool", size: systemPool.count, flavor: systemPool.size, toReplace: [] },
  };
  return { facts, details: plan };
}

const clusterName = matching(/^[A-Za-z0-9]([\w-]{0,61}[A-Za-z0-9])?$/, "the name of an AKS cluster");

export function planForeignAks(
  request: { readonly name: string; readonly region: RegionPlan<AzureSpec>; readonly pool: GpuPoolSpec },
  report: ProblemReport,
): CloudCluster<PoolHost> | undefined {
  const { region, pool } = request;
  const name = parse(clusterName, request.name, report.at("aksCluster", "name"));
  if (!region.settings.resourceGroup)
    return report
      .at("aksCluster", "region")
      .error("It names no Azure resource group.", "Set azure.resourceGroup to the cluster's.");
  if (name === undefined) return undefined;
  return {
    facts: {
      ...OF_AKS,
      isBuiltHere: false,
      cloudName: name,
      addressRanges: [],
      api: undefined,
      systemNodes: undefined,
    },
    details: planExistingHost(name, region, pool, report),
  };
}

export function planAzurePool(
  { name, spec, cluster }: PoolRequest<PoolHost>,
  report: ProblemReport,
): CloudPool<AgentPoolPlan> | undefined {
  const sized = requireFlavorAndSize(spec, report);
  const plan = sized && planAgentPool(name, sized, cluster, report);
  if (!plan) return undefined;
  const { gpu, hourlyPrice, name: flavor } = plan.size;
  const isSpot = plan.createOnly.scaleSetPriority !== undefined;
  return {
    derived: {
      size: sized.size,
      gpu,
      gpuModels: cluster.network.region.gpuModels,
      labels: { ...spec.labels, ...plan.addedByAks.labels },
      taints: [...(spec.taints ?? []), ...plan.addedByAks.taints],
    },
    machines: { flavor, hourlyPrice, isStopped: plan.isStopped, isSpot, toReplace: plan.replace },
    details: plan,
  };
}
