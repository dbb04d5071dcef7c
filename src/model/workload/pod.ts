/** The scheduling fields and resource limits that a pod needs to get the GPUs that it asks for. */
import { getOwn, mapValues, sortedUnique } from "../../base/data";
import { list, quote, suggest } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { WORKLOAD_LABEL } from "../../kubernetes/labels";
import { fabricsOf, networkName, NETWORKS_ANNOTATION } from "../fabric/fabric";
import { hasPool } from "../gpu/cluster-gpus";
import { HAMI_CORES, HAMI_MEMORY, type Offer } from "../gpu/offers";
import type { Pool } from "../gpu/pool";
import { tolerationsOf } from "../scheduling/flavors";
import { DEFAULT_QUEUE, QUEUE_LABEL } from "../scheduling/kueue-objects";
import type { Queue, Scheduler } from "../scheduling/scheduler";
import { schedulersOf } from "../scheduling/schedulers";
import { SCHEDULING_DEFAULTS } from "../scheduling/schema";
import { isPlacedByKueue, isQuotaByPool } from "../scheduling/topology";
import { checkAdmission, type Needs } from "./admission";
import { nodeAffinity, placementAffinity } from "./affinity";
import { limitsOf, matchingOffers } from "./offers";
import type { Workload, WorkloadContext, WorkloadRequest } from "./request";

function checkPriorityClass(
  name: string | undefined,
  { bundleFacts, project }: WorkloadContext,
  report: ProblemReport,
): void {
  const { priorityClasses } = bundleFacts.scheduling ?? {};
  if (name === undefined) return;
  const declared = getOwn(priorityClasses, name);
  if (name.startsWith("system-")) report.error("This class is for the cluster's own pods.", "Use another.");
  else if (priorityClasses && !declared)
    report.error(`The cluster has no priority class ${quote(name)}.`, suggest(name, Object.keys(priorityClasses)));
  else if (declared?.projects && project !== undefined && !declared.projects.includes(project))
    report.error("This class is reserved for other projects.", `Use another, or add ${project} to its projects.`);
}

export const queueFor = (pool: Pool, { tenant }: WorkloadContext): Queue | undefined =>
  tenant?.plan.queue?.queues.find(({ pools }) => pools.includes(pool));

/** HAMi places its own pods. */
export const placingScheduler = (
  pools: readonly Pool[],
  { bundleFacts: { scheduling } }: WorkloadContext,
): Scheduler | undefined => (pools.some(({ gpus }) => gpus?.hami) ? undefined : schedulersOf({ scheduling })[0]);

function networkAnnotations(pool: Pool, { bundleFacts, tenant }: WorkloadContext): Record<string, string> {
  const names = fabricsOf([pool], bundleFacts.fabrics).flatMap((fabric) =>
    fabric.rails.flatMap((rail) => (tenant ? networkName(tenant.namespace, fabric, rail) : [])),
  );
  return names.length > 0 ? { [NETWORKS_ANNOTATION]: names.join() } : {};
}

/** `offers` are those that fit the request, and at least one. */
export function planPod(
  request: WorkloadRequest,
  offers: readonly Offer[],
  context: WorkloadContext,
  report: ProblemReport,
): Workload {
  const { clusterGpus, bundleFacts, pullSecret } = context;
  const { placement = SCHEDULING_DEFAULTS.placement } = bundleFacts.scheduling ?? {};
  const { priorityClass, rdma } = request;
  checkPriorityClass(priorityClass, context, report.at("priorityClass"));
  const pools = [...new Set(offers.map(({ pool }) => pool))] as [Pool, ...Pool[]];
  const [first] = pools;
  const isByPool = isQuotaByPool(bundleFacts, clusterGpus);
  const queue = isByPool ? queueFor(first, context) : undefined;
  if (pools.some((pool) => (isByPool && queueFor(pool, context) !== queue) || (rdma && pool.fabric !== first.fabric)))
    report.error(
      `Pools ${list(pools.map(({ name }) => name))} fit, and differ in their fabric or queue.`,
      "Name a pool.",
    );
  const rivals = clusterGpus.offers.filter(
    ({ pool, resource }) => resource === offers[0]?.resource && !pools.includes(pool),
  );
  const avoided = rivals.map(({ pool }) => pool).filter((pool) => queue?.pools.includes(pool));
  const isHami = pools.some(({ gpus }) => gpus?.hami);
  const scheduler = placingScheduler(pools, context);
  const isPlaced = isHami || scheduler?.handlesPlacement || isPlacedByKueue(first, bundleFacts, clusterGpus);
  const project = context.firstName ?? context.project;
  const schedulerName = isHami ? "hami-scheduler" : scheduler?.schedulerName;
  const queueName = queue?.localQueue.metadata.name ?? DEFAULT_QUEUE;
  return {
    metadata: {
      labels: {
        [WORKLOAD_LABEL]: "true",
        ...(!isHami && hasPool(clusterGpus, "hami") && { "hami.io/webhook": "ignore" }),
        ...(queueName !== DEFAULT_QUEUE && { [QUEUE_LABEL]: queueName }),
      },
      annotations: {
        ...(project !== undefined && scheduler?.podAnnotations?.(project)),
        ...(rdma && networkAnnotations(first, context)),
      },
    },
    spec: {
      tolerations: sortedUnique(pools.flatMap(tolerationsOf)),
      affinity: { ...nodeAffinity(pools, avoided), ...(!isPlaced && placementAffinity(placement)) },
      ...(schedulerName && { schedulerName }),
      ...(isHami && { runtimeClassName: "nvidia" }),
      ...(priorityClass && { priorityClassName: priorityClass }),
      ...(pullSecret && { imagePullSecrets: [{ name: pullSecret }] }),
    },
    ...(queueName !== DEFAULT_QUEUE && { queue: queueName }),
    resources: { limits: limitsOf(offers, request, report) },
  };
}

/** HAMi's memory and cores are asked for per card, and counted for all. */
export function needsOf({ resources: { limits } }: Workload, { count = 1 }: WorkloadRequest, pods = 1): Needs {
  return mapValues(
    limits,
    (amount, resource) => pods * Number(amount) * ([HAMI_MEMORY, HAMI_CORES].includes(resource) ? count : 1),
  );
}

export function planWorkload(
  request: WorkloadRequest,
  context: WorkloadContext,
  report: ProblemReport,
): Workload | undefined {
  const offers = matchingOffers(request, context, report);
  if (offers.length === 0) return undefined;
  const workload = planPod(request, offers, context, report);
  checkAdmission(
    needsOf(workload, request),
    offers.map(({ pool }) => pool),
    context,
    "the pod",
    report,
  );
  return workload;
}
