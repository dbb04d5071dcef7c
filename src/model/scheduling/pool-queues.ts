/** A project's queues where quota is by pool. */
import { getOwn, sortedUnique } from "../../base/data";
import { safeName } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import { amountOf, quantityOf } from "../../kubernetes/quantity";
import { CHANNEL_RESOURCE } from "../fabric/compute-domains";
import { quotaKey, rdmaResourceOf } from "../gpu/offers";
import type { Pool } from "../gpu/pool";
import type { PoolAmount } from "../quota/pool-grants";
import { type QuotaLimits, widened } from "../quota/quota";
import { admissionCheckName, ANY_NODE_FLAVOR, flavorName } from "./flavors";
import {
  clusterQueue,
  DEFAULT_QUEUE,
  type FlavorQuotas,
  localQueue,
  type QueueResource,
  queueResources,
  SHARED_FLAVOR,
  UNLIMITED_COUNT,
} from "./kueue-objects";
import { preemptsWithinQueue } from "./priority-classes";
import type { PoolShare, Queue, QueueRequest } from "./scheduler";
import { isPlacedByKueue } from "./topology";

/** Beside a default queue that places by topology: the one that leaves placement to the scheduler. */
export const NO_TOPOLOGY_QUEUE = "no-topology";

/** Kueue's limit on a resource group. */
const MOST_FLAVORS = 64;

/** By default a project may borrow, in each pool, as much again as it is granted there. */
export function poolShares(granted: readonly PoolAmount[], borrowing: readonly PoolAmount[] | undefined): PoolShare[] {
  const isSame = (a: PoolAmount) => (b: PoolAmount) => a.pool === b.pool && a.resource === b.resource;
  const onlyBorrowed = (borrowing ?? []).filter((it) => !granted.some(isSame(it))).map((it) => ({ ...it, amount: 0 }));
  return [...granted, ...onlyBorrowed]
    .map((it) => ({ ...it, mayBorrow: borrowing ? (borrowing.find(isSame(it))?.amount ?? it.amount) : 0 }))
    .filter(({ amount, mayBorrow }) => amount + mayBorrow > 0);
}

class QueueBuilder {
  /** What all pools have, such as CPUs. Only GPUs are borrowed, so that they alone decide the fair shares. */
  private readonly common: QueueResource[];
  private readonly limits: QuotaLimits;

  constructor(
    private readonly request: QueueRequest,
    private readonly shares: readonly PoolShare[],
    borrowing: QuotaLimits,
  ) {
    const offered = new Set(request.clusterGpus.offers.map(({ resource }) => resource));
    this.limits = { ...widened(request.hard, borrowing), ...request.implied };
    this.common = queueResources([this.limits])
      .filter(({ name, nominalQuota }) => !offered.has(name) && !(name.includes("/") && nominalQuota === "0"))
      .map(({ name, nominalQuota }) => this.entry(name, nominalQuota));
  }

  /** Kueue places a pod only if one flavor serves all that it asks for. */
  placing(pools: readonly Pool[]): FlavorQuotas[][] {
    const names = this.resourcesOf(pools);
    const anyNode = { name: ANY_NODE_FLAVOR, resources: [...this.common, ...names.map((it) => this.entry(it, "0"))] };
    const ofPools = pools.map((pool) => ({
      name: flavorName(pool),
      resources: [...this.common, ...this.quotasIn(pool, names)],
    }));
    return [[anyNode, ...ofPools]];
  }

  notPlacing(pools: readonly Pool[]): FlavorQuotas[][] {
    const names = this.resourcesOf(pools);
    const ofPools = pools.map((pool) => ({ name: flavorName(pool), resources: this.quotasIn(pool, names) }));
    return [[{ name: SHARED_FLAVOR.metadata.name, resources: this.common }], ...(pools.length > 0 ? [ofPools] : [])];
  }

  private entry(name: string, nominalQuota: string, mayBorrow = 0): QueueResource {
    return {
      name,
      nominalQuota,
      ...(this.request.organization !== undefined && { borrowingLimit: quantityOf(mayBorrow) }),
    };
  }

  private resourcesOf(pools: readonly Pool[]): string[] {
    return sortedUnique(pools.flatMap((pool) => [...this.amountsIn(pool).keys()]));
  }

  private amountsIn(pool: Pool): Map<string, { amount: number; mayBorrow?: number }> {
    const fabric = rdmaResourceOf(pool);
    return new Map<string, { amount: number; mayBorrow?: number }>([
      ...this.shares.filter((it) => it.pool === pool).map((it) => [it.resource, it] as const),
      ...(pool.rdma ? [[fabric, { amount: amountOf(getOwn(this.limits, quotaKey(fabric)) ?? 0) }] as const] : []),
      ...(pool.nvlinkDomain ? [[CHANNEL_RESOURCE, { amount: UNLIMITED_COUNT }] as const] : []),
    ]);
  }

  private quotasIn(pool: Pool, names: readonly string[]): QueueResource[] {
    const amounts = this.amountsIn(pool);
    return names.map((name) =>
      this.entry(name, quantityOf(amounts.get(name)?.amount ?? 0), amounts.get(name)?.mayBorrow),
    );
  }
}

/** The default queue comes first. `shared` are the settings that a queue has whatever quota is counted by. */
export function planPoolQueues(
  request: QueueRequest,
  shares: readonly PoolShare[],
  borrowing: QuotaLimits,
  shared: { readonly preemption?: object },
  report: ProblemReport,
): [Queue, ...Queue[]] {
  const { project, namespace, settings, clusterGpus, pools } = request;
  const builder = new QueueBuilder(request, shares, borrowing);
  if (pools.length >= MOST_FLAVORS)
    report.error(`The project uses ${pools.length} pools, and a queue takes ${MOST_FLAVORS - 1}.`, "Grant fewer.");
  const queue = (local: string, name: string, groups: FlavorQuotas[][], members: readonly Pool[]): Queue => {
    const admissionChecks = members
      .filter(({ provisioningClass }) => provisioningClass)
      .map((pool) => ({ name: admissionCheckName(pool), onFlavors: [flavorName(pool)] }));
    const spec = {
      ...shared,
      ...(preemptsWithinQueue(project, settings.scheduling) && {
        preemption: { ...shared.preemption, withinClusterQueue: "LowerPriority" },
      }),
      // A project's own GPUs in another pool come before borrowed ones, which can be taken back.
      flavorFungibility: { whenCanBorrow: "TryNextFlavor" },
      ...(admissionChecks.length > 0 && { admissionChecksStrategy: { admissionChecks } }),
    };
    return {
      clusterQueue: clusterQueue(name, namespace, groups, spec),
      localQueue: localQueue(local, namespace, name),
      pools: members,
    };
  };
  const name = safeName(`project-${namespace}`);
  const placed = pools.filter((pool) => isPlacedByKueue(pool, settings, clusterGpus));
  const others = pools.filter((pool) => !placed.includes(pool));
  if (placed.length === 0) return [queue(DEFAULT_QUEUE, name, builder.notPlacing(others), others)];
  return [
    queue(DEFAULT_QUEUE, name, builder.placing(placed), placed),
    // No namespace's name has a dot, so this is no other project's queue.
    queue(NO_TOPOLOGY_QUEUE, `${name}.${NO_TOPOLOGY_QUEUE}`, builder.notPlacing(others), others),
  ];
}
