import type { AgentPoolArgs } from "@pulumi/azure-native/containerservice/agentPool";
import type * as pulumi from "@pulumi/pulumi";
import type { PoolHost } from "../../src/model/azure/pool-host";
import type { AgentPoolPlan } from "../../src/model/azure/pool";
import { offersOf } from "../../src/model/gpu/offers";
import type { Pool } from "../../src/model/gpu/pool";

/** The provider would show most of these as an update, which AKS then refuses. */
const CREATE_ONLY = [
  ...["vmSize", "osSKU", "osDiskSizeGB", "osDiskType", "maxPods", "availabilityZones", "gpuProfile"],
  ...["scaleSetPriority", "scaleSetEvictionPolicy", "spotMaxPrice", "proximityPlacementGroupID"],
];

/** With no node to look at, the autoscaler knows only whole GPUs. These tags tell it of slices and shares. */
function templateTags(pool: Pool): Record<string, string> {
  const offers = offersOf(pool, { migStrategy: "mixed", hamiResource: "" }).filter(
    ({ resource }) => resource && resource !== pool.gpus?.model.resource,
  );
  return Object.fromEntries(
    offers.map(({ resource, perNode }) => [
      `k8s.io_cluster-autoscaler_node-template_resources_${resource.replace("_", "~2").replace("/", "_")}`,
      String(perNode),
    ]),
  );
}

export function agentPoolArgs(
  cluster: PoolHost,
  plan: AgentPoolPlan,
  pool: Pool,
): Omit<AgentPoolArgs, "resourceGroupName"> {
  const {
    createOnly: { placementGroup, osSKU = "Ubuntu", ...createOnly },
    isAutoscaled,
    min,
    max,
  } = plan;
  return {
    resourceName: cluster.cloudName,
    agentPoolName: plan.azureName,
    mode: "User",
    type: "VirtualMachineScaleSets",
    osType: "Linux",
    osSKU,
    ...createOnly,
    orchestratorVersion: plan.version,
    count: min,
    enableAutoScaling: isAutoscaled,
    ...(isAutoscaled && { minCount: min, maxCount: max }),
    nodeLabels: pool.labels,
    nodeTaints: pool.taints.map(({ key, value = "", effect }) => `${key}=${value}:${effect}`),
    upgradeSettings: plan.upgradeSettings,
    powerState: { code: plan.isStopped ? "Stopped" : "Running" },
    tags: { ...plan.tags, ...(isAutoscaled && templateTags(pool)) },
  };
}

export function agentPoolOptions(
  { isVersionFloating }: PoolHost,
  { isAutoscaled, deletesFirst }: AgentPoolPlan,
): Omit<pulumi.CustomResourceOptions, "dependsOn"> {
  return {
    replaceOnChanges: CREATE_ONLY,
    // Also `false` must be said: with a given name, the provider deletes first.
    deleteBeforeReplace: deletesFirst,
    ignoreChanges: [...(isAutoscaled ? ["count"] : []), ...(isVersionFloating ? ["orchestratorVersion"] : [])],
  };
}
