import { isDeepStrictEqual } from "node:util";
import { AgentPool, type AgentPoolArgs } from "@pulumi/azure-native/containerservice/agentPool";
import { getAgentPool } from "@pulumi/azure-native/containerservice/getAgentPool";
import type * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../../../components/connection/connection";
import { withPlainFailure } from "../../../components/kit/failures";
import { isMocked } from "../../../components/kit/mocks";
import { Failure } from "../../../src/base/failure";
import { quote } from "../../../src/base/messages";
import { childName } from "../../../src/base/names";
import { offersOf } from "../../../src/model/gpu/offers";
import type { Pool } from "../../../src/model/gpu/pool";
import type { PlannedPool } from "../../../src/model/infra/pool";
import { firstCount, type LiveCluster, poolProblem, predecessorOf } from "../rules/live";
import { type AgentPoolPlan, CREATE_ONLY } from "../rules/pool";
import type { PoolHost } from "../rules/pool-host";
import type { Children } from "./children";
import { cliAddress, declareReplacements } from "./replacements";
import type { WriteOrder } from "./write-order";

/** How long to wait for a new node's driver to be built and loaded. */
const HANDOVER_SECONDS = 1800;

/**
 * When scaling from zero, the autoscaler only knows whole GPUs. These tags tell it about MIG slices and shared GPUs.
 */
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

function agentPoolArgs(cluster: PoolHost, plan: AgentPoolPlan, pool: Pool): Omit<AgentPoolArgs, "resourceGroupName"> {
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
    enableAutoScaling: isAutoscaled,
    ...(isAutoscaled && { minCount: min, maxCount: max }),
    nodeLabels: pool.labels,
    nodeTaints: pool.taints.map(({ key, value = "", effect }) => `${key}=${value}:${effect}`),
    upgradeSettings: plan.upgradeSettings,
    powerState: { code: plan.isStopped ? "Stopped" : "Running" },
    tags: { ...plan.tags, ...(isAutoscaled && templateTags(pool)) },
  };
}

/** What the pools of one cluster share. */
export interface PoolContext {
  readonly host: PoolHost;
  readonly writes: WriteOrder;
  /** The cluster as it was before this run. */
  readonly live: () => Promise<LiveCluster | undefined>;
  readonly connection: Connection;
}

export interface PoolExtras {
  readonly args: Partial<AgentPoolArgs>;
  readonly after: readonly pulumi.Input<pulumi.Resource>[];
  readonly ignoreChanges?: readonly string[];
  readonly deletedWith?: pulumi.Resource;
  /** Declares further resources that must be deleted before the pool. */
  readonly dependents?: (pool: AgentPool) => pulumi.Resource[];
}

export function declareAgentPool(
  children: Children,
  { host, writes, live, connection: { access } }: PoolContext,
  planned: PlannedPool<AgentPoolPlan>,
  { ignoreChanges = [], after, deletedWith, ...extras }: PoolExtras,
): AgentPool {
  const { details: plan, pool } = planned;
  const subject = `Pool ${quote(pool.name)}`;
  const predecessor = withPlainFailure(subject, async () => {
    if (isMocked()) return undefined;
    const cluster = await live();
    const problem = poolProblem(plan, host, cluster);
    if (problem) throw new Failure(problem);
    return predecessorOf(plan, pool.label, cluster);
  });
  const requireCapacity = async () => {
    const old = await predecessor;
    if (old && opts.deleteBeforeReplace)
      await withPlainFailure(subject, () => children.group.capacity.requireCapacity(plan, old));
  };
  const declared: AgentPoolArgs = {
    ...children.inGroup,
    ...agentPoolArgs(host, plan, pool),
    count: plan.isAutoscaled ? predecessor.then((old) => firstCount(plan, old)) : plan.min,
    ...extras.args,
  };
  const [name, args, opts] = children.of(children.transform.agentPool, undefined, declared, {
    foundBy: getAgentPool,
    after: [...after, writes.turn(requireCapacity), writes.whole],
    deletedWith,
    replaceOnChanges: CREATE_ONLY,
    // `false` must be explicit: for a resource with a fixed name, the provider defaults to deleting first.
    deleteBeforeReplace: plan.deletesFirst,
    ignoreChanges: [
      ...(plan.isAutoscaled ? ["count"] : []),
      ...(host.isVersionFloating ? ["orchestratorVersion"] : []),
      ...ignoreChanges,
    ],
  });
  // The pool's name is a hash of these, and a new name replaces it. Any other change to them came from a refresh.
  const inName = CREATE_ONLY.filter((key) => isDeepStrictEqual(declared[key], args[key]));
  const made = new AgentPool(name, args, { ...opts, ignoreChanges: [...(opts.ignoreChanges ?? []), ...inName] });

  const guarded = [
    children.group.subscription.confirm(made),
    ...declareReplacements(children, planned, { ...cliAddress(children, host.cloudName, made), access }, made, writes),
    ...(extras.dependents?.(made) ?? []),
  ];
  writes.addGuarded(childName("pools", plan.firstName), guarded, plan.azureName);
  if (pool.gpus && !plan.deletesFirst) {
    const seconds = plan.max > 0 && !plan.isStopped ? HANDOVER_SECONDS : undefined;
    children.dynamic(
      "PoolHandover",
      { access, pool: pool.label, agentPool: plan.azureName, seconds },
      { after: [made] },
    );
  }
  return made;
}
