/**
 * A project's Kueue queue: its quota is its guarantee, and its organization is the cohort in which it lends and
 * borrows.
 */
import { getOwn, groupBy, sortedEntries } from "../../base/data";
import { capitalized } from "../../base/messages";
import { safeName } from "../../base/names";
import { sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import { amountOf, quantityOf } from "../../kubernetes/quantity";
import { quotaKey } from "../gpu/offers";
import { exclusiveAmount } from "../quota/capacity";
import { extendedResourceIn, isOfPods, type QuotaLimits } from "../quota/quota";
import { DEFAULT_OVERCOMMIT } from "../quota/schema";
import { clusterQueue, DEFAULT_QUEUE, localQueue, queueResources, SHARED_FLAVOR } from "./kueue-objects";
import { planPoolQueues } from "./pool-queues";
import type { PoolShare, Queue, QueuePlan, QueueRequest, Scheduler } from "./scheduler";
import { DEFAULT_QUEUEING } from "./schema";
import { isQuotaByPool } from "./topology";

/** A borrowed GPU needs CPUs, memory and pods too, so those limits grow in proportion. */
function borrowingOf(hard: QuotaLimits, borrowing: QuotaLimits): QuotaLimits {
  const limits = sortedEntries(hard).filter(([key]) => isOfPods(key));
  const gpus = limits.filter(([key]) => extendedResourceIn(key));
  const ratios = gpus.map(([key, amount]) => {
    const borrowed = amountOf(getOwn(borrowing, key) ?? amount);
    return borrowed / (amountOf(amount) || borrowed || 1);
  });
  const ratio = Math.max(0, ...ratios);
  const usual = (key: string, amount: string) =>
    extendedResourceIn(key) ? amount : quantityOf(Math.ceil(amountOf(amount) * ratio));
  return Object.fromEntries(limits.map(([key, amount]) => [key, getOwn(borrowing, key) ?? usual(key, amount)]));
}

function borrowingByResource(shares: readonly PoolShare[]): QuotaLimits {
  const groups = [...groupBy(shares, ({ resource }) => quotaKey(resource))];
  return Object.fromEntries(groups.map(([key, some]) => [key, String(sum(some.map(({ mayBorrow }) => mayBorrow)))]));
}

function resourceQueue(request: QueueRequest, borrowing: QuotaLimits, shared: object): Queue {
  const { project, namespace, organization, hard, implied, clusterGpus, pools } = request;
  const resources = queueResources([{ ...hard, ...implied }]).map(({ key, ...resource }) => {
    if (organization === undefined) return resource;
    // Nobody else could run on these, so lending them would promise the others' GPUs twice.
    const kept = exclusiveAmount(project, resource.name, clusterGpus);
    const lendingLimit = kept > 0 ? quantityOf(Math.max(0, amountOf(resource.nominalQuota) - kept)) : undefined;
    const limit = getOwn(borrowing, key);
    return { ...resource, borrowingLimit: limit && quantityOf(amountOf(limit)), lendingLimit };
  });
  const name = safeName(`project-${namespace}`);
  return {
    clusterQueue: clusterQueue(name, namespace, [[{ name: SHARED_FLAVOR.metadata.name, resources }]], shared),
    localQueue: localQueue(DEFAULT_QUEUE, namespace, name),
    pools,
  };
}

function planQueue(request: QueueRequest, report: ProblemReport): QueuePlan {
  const { organization, weight, hard, shares, settings, clusterGpus } = request;
  for (const [key] of sortedEntries(request.borrowing).filter(([it]) => !isOfPods(it)))
    report.error(`${key} cannot be borrowed.`, "Keep only what pods ask for.");
  const wanted = { ...request.borrowing, ...borrowingByResource(shares) };
  const borrowing = organization === undefined ? {} : borrowingOf(hard, wanted);
  const shared =
    organization === undefined
      ? {}
      : {
          cohortName: safeName(organization),
          preemption: { reclaimWithinCohort: "Any" },
          ...(weight !== undefined && { fairSharing: { weight: quantityOf(weight) } }),
        };
  const queues = isQuotaByPool(settings, clusterGpus)
    ? planPoolQueues(request, shares, borrowing, shared, report)
    : ([resourceQueue(request, borrowing, shared)] as const);
  return { borrowing, queues };
}

export const kueueScheduler: Scheduler = {
  app: "kueue",
  schedulerName: undefined,
  handlesPlacement: false,
  lendsQuota: true,
  isChosen: ({ queueing = DEFAULT_QUEUEING }) => queueing === "kueue",
  check({ overcommit = DEFAULT_OVERCOMMIT }, chosen, report) {
    if (!chosen.includes(this)) return;
    const here = report.at("queueing");
    for (const { app } of chosen.filter((other) => other.planPodQueue !== undefined))
      here.error(`${capitalized(app)} has queues of its own, which stop at a project's quota.`, "Use one of the two.");
    if (overcommit > 1)
      here.warn("With overcommit, no quota is a guarantee.", "Remove overcommit: borrowing fills idle GPUs instead.");
  },
  planQueue,
};
