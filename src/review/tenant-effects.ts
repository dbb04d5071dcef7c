/** How a change restricts the running workloads of a project or a virtual cluster. */
import { getOwn, sortedEntries } from "../base/data";
import { list } from "../base/messages";
import { amountOf } from "../kubernetes/quantity";
import { NO_TOPOLOGY_QUEUE } from "../model/scheduling/pool-queues";
import type { NamespaceSummary, Summary } from "../state/summary";

type ClusterGrant = Partial<NamespaceSummary>;

function falls(old: ClusterGrant["quota"], next: ClusterGrant["quota"]): [key: string, fall: string][] {
  return sortedEntries(old && next).flatMap(([key, amount]) => {
    // A new pool's resource starts with a quota of 0, which takes nothing away.
    const before = getOwn(old, key) ?? (amountOf(amount) === 0 ? 0 : undefined);
    if (before !== undefined && amountOf(before) <= amountOf(amount)) return [];
    return [[key, `falls from ${before ?? "unlimited"} to ${amount}`] as const];
  });
}

function queueEffects({ queue: old }: ClusterGrant, { cluster, queue }: ClusterGrant): string[] {
  if (!old)
    return queue
      ? [`New work on ${cluster} waits in a queue, and is evicted while it borrows what its owner needs.`]
      : [];
  if (!queue) return [`Its queue on ${cluster} goes. Work that waits in it, or that borrows, cannot start.`];
  return falls(old.borrowing, queue.borrowing)
    .filter(([key]) => getOwn(old.borrowing, key) !== undefined)
    .map(([key, fall]) => `What it may borrow of ${key} on ${cluster} ${fall}.`);
}

function poolEffects(
  { pools: old = [], queue: oldQueue }: ClusterGrant,
  { cluster, pools, queue }: ClusterGrant,
): string[] {
  const lowered = (pools ? old : []).flatMap(({ pool, label, resource, amount, mayBorrow }) => {
    const next = pools?.find((it) => it.label === label && it.resource === resource) ?? { amount: 0, mayBorrow: 0 };
    const where = `${resource} in pool ${pool} on ${cluster}`;
    if (next.amount < amount)
      return `Its grant of ${where} falls from ${amount} to ${next.amount}. Work beyond that counts as borrowed, and can be evicted.`;
    return next.mayBorrow < mayBorrow
      ? `What it may borrow of ${where} falls from ${mayBorrow} to ${next.mayBorrow}.`
      : [];
  });
  const moved = (queue?.noTopology?.pools ?? []).filter(
    (name) => !oldQueue?.noTopology?.pools.includes(name) && old.some(({ pool }) => pool === name),
  );
  return [
    ...lowered,
    ...(moved.length > 0
      ? [`Its work for pool ${list(moved)} on ${cluster} must now name the queue ${NO_TOPOLOGY_QUEUE}.`]
      : []),
    ...(oldQueue && !oldQueue.preempts && queue?.preempts
      ? [`Its higher priorities on ${cluster} now evict its lower ones.`]
      : []),
  ];
}

function datasetEffects({ datasets: old = [] }: ClusterGrant, { cluster, datasets = [] }: ClusterGrant): string[] {
  return old.flatMap(({ name, access }) => {
    const next = datasets.find((it) => it.name === name)?.access;
    if (next === access) return [];
    return `Dataset ${name} on ${cluster} ${next ? `becomes ${next}, as a new claim` : "is taken away"}. The data stays.`;
  });
}

function grantEffects(old: ClusterGrant, next: ClusterGrant): string[] {
  return [
    ...falls(old.quota, next.quota).map(
      ([key, fall]) => `The quota of ${key} on ${next.cluster} ${fall}. Running pods stay, but may not start again.`,
    ),
    ...queueEffects(old, next),
    ...poolEffects(old, next),
    ...datasetEffects(old, next),
  ];
}

export function tenantEffects(was: Summary, is: Summary): string[] {
  const grantsOf = (it: Summary): ClusterGrant[] => it.clusters ?? (it.cluster ? [it] : []);
  const lost = was.registries?.filter((host) => !is.registries?.includes(host)) ?? [];
  return [
    ...grantsOf(is).flatMap((next) => {
      const old = grantsOf(was).find(({ cluster }) => cluster === next.cluster);
      return old ? grantEffects(old, next) : [];
    }),
    ...((is.weight ?? 1) < (was.weight ?? 1)
      ? [
          `Its weight falls from ${was.weight ?? 1} to ${is.weight ?? 1}, so other borrowers can evict more of what it borrows.`,
        ]
      : []),
    ...(lost.length > 0
      ? [`It loses its credentials for ${list(lost)}. Pods that restart may not get their images.`]
      : []),
  ];
}
