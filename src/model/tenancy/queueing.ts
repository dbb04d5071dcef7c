/** A project's Kueue queue: its quota is its guarantee, and its organization is the cohort in which it lends and borrows. */
import type { AppObject } from "../bundle/app";
import { entries, own } from "../data";
import type { GpuStack } from "../gpu/stack";
import { clusterQueue, kueueObject, localQueue, queueResources } from "../kueue";
import { safeName } from "../names";
import type { Report } from "../problems";
import type { SchedulingSpec } from "../spec";
import { amountOf, quantityOf } from "../units";
import { exclusiveAmount } from "./capacity";
import { extendedResourceIn, isOfPods, type Hard } from "./quota";

/** Kueue puts work that names no queue into the one of this name, so nothing reaches borrowed room past it. */
export const DEFAULT_QUEUE = "default";
/** Queues borrow only within a flavor. */
export const SHARED_FLAVOR = kueueObject("ResourceFlavor", "gpu-platform", {});

export interface QueuePlan {
  /** What the ResourceQuota must allow beyond the guarantee. */
  readonly borrowing: Hard;
  readonly clusterQueue: AppObject;
  readonly localQueue: AppObject;
}

export interface QueueRequest {
  readonly project: string;
  readonly namespace: string;
  readonly organization?: string;
  readonly hard: Hard;
  /** The limits that the user wrote. */
  readonly borrowing: Hard;
  readonly stack: GpuStack;
}

export function checkQueueing(scheduling: SchedulingSpec | undefined, overcommit = 1, report: Report): void {
  if (scheduling?.scheduler === "volcano")
    report.error("Volcano has queues of its own, which stop at a project's quota.", "Use one of the two.");
  if (overcommit > 1)
    report.warn("With overcommit, no quota is a guarantee.", "Remove overcommit: borrowing fills idle GPUs instead.");
}

/** A borrowed GPU needs CPUs, memory and pods too, so those limits grow in proportion. */
function borrowingOf({ hard, borrowing }: QueueRequest): Hard {
  const limits = entries(hard).filter(([key]) => isOfPods(key));
  const gpus = limits.filter(([key]) => extendedResourceIn(key));
  const ratios = gpus.map(([key, amount]) => {
    const borrowed = amountOf(own(borrowing, key) ?? amount);
    return borrowed / (amountOf(amount) || borrowed || 1);
  });
  const ratio = Math.max(0, ...ratios);
  const usual = (key: string, amount: string) =>
    extendedResourceIn(key) ? amount : quantityOf(Math.ceil(amountOf(amount) * ratio));
  return Object.fromEntries(limits.map(([key, amount]) => [key, own(borrowing, key) ?? usual(key, amount)]));
}

/** `report` stands at the borrowing limits. */
export function planQueue(request: QueueRequest, report: Report): QueuePlan {
  const { project, namespace, organization, hard, stack } = request;
  for (const [key] of entries(request.borrowing).filter(([it]) => !isOfPods(it)))
    report.error(`${key} cannot be borrowed.`, "Keep only what pods ask for.");
  const borrowing = organization === undefined ? {} : borrowingOf(request);
  const resources = queueResources([hard]).map(({ key, ...resource }) => {
    if (organization === undefined) return resource;
    // Nobody else could run on these, so lending them would promise the others' GPUs twice.
    const kept = exclusiveAmount(project, resource.name, stack);
    const lendingLimit = kept > 0 ? quantityOf(Math.max(0, amountOf(resource.nominalQuota) - kept)) : undefined;
    const limit = own(borrowing, key);
    return { ...resource, borrowingLimit: limit && quantityOf(amountOf(limit)), lendingLimit };
  });
  const name = safeName(`project-${namespace}`);
  const cohort = organization !== undefined && {
    cohortName: safeName(organization),
    preemption: { reclaimWithinCohort: "Any" },
  };
  return {
    borrowing,
    clusterQueue: clusterQueue(name, namespace, SHARED_FLAVOR.metadata.name, resources, { ...cohort }),
    localQueue: localQueue(DEFAULT_QUEUE, namespace, name),
  };
}
