import { groupBy } from "../../base/data";
import { count, list, quote } from "../../base/messages";
import { exceeds, rounded, sum } from "../../base/numbers";
import { ProblemReport } from "../../base/problems";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import { mayUse, type PoolUser, soleUserOf } from "../gpu/exclusivity";
import { HAMI_CORES, HAMI_MEMORY, type Offer } from "../gpu/offers";
import { addHoldings, type Holding } from "./ledger";
import type { Grant } from "./quota";
import { DEFAULT_OVERCOMMIT } from "./schema";
import { largestShares, type Share, type Tally } from "./shares";

const totalOf = (offers: readonly Offer[], at: "min" | "max") =>
  sum(offers.map((it) => Math.round(it.perNode * it.pool.size[at])));

function offersFor(
  user: PoolUser,
  { resource, pool }: Pick<Grant, "resource" | "pool">,
  { offers }: ClusterGpus,
): Offer[] {
  return offers.filter((it) => it.resource === resource && (pool ? it.pool === pool : mayUse(it.pool, user)));
}

const isPrivate = ({ pool }: Offer) => soleUserOf(pool) !== undefined;

/** How much of a resource the pools offer that a project has to itself. */
export function exclusiveAmount(project: string, resource: string, clusterGpus: ClusterGpus): number {
  return totalOf(offersFor({ project }, { resource }, clusterGpus).filter(isPrivate), "max");
}

/** What one project needs from the pools that it shares with others. */
interface Claim extends Share {
  /** Set if the grant alone is more than the project's pools offer. It reports that. */
  readonly refuse?: () => void;
}

/** The claims on one resource that can be met from the same pools. */
interface Claims {
  readonly all: Claim[];
  /** By pool, what it offers. */
  readonly room: ReadonlyMap<string, number>;
  readonly isByPool: boolean;
}

/** The unions of overlapping sets of pools can be exponentially many. */
const MOST_POOL_SETS = 200;

const keyOf = (room: Claims["room"]) => [...room.keys()].sort().join("/");
const isWithin = (inner: Claims["room"], outer: Claims["room"]) => [...inner.keys()].every((it) => outer.has(it));

/** Quotas fit if and only if each set of pools covers the claims that are confined to it. Smallest sets first. */
function poolSets(groups: readonly Claims[]): Claims[] {
  const rooms = new Map(groups.map(({ room }) => [keyOf(room), room]));
  for (const room of rooms.values()) {
    for (const other of groups) {
      if (rooms.size >= groups.length + MOST_POOL_SETS || ![...other.room.keys()].some((it) => room.has(it))) continue;
      const union = new Map([...room, ...other.room]);
      if (!rooms.has(keyOf(union))) rooms.set(keyOf(union), union);
    }
  }
  return [...rooms.values()]
    .sort((a, b) => a.size - b.size)
    .map((room) => {
      const confined = groups.filter((it) => isWithin(it.room, room) && it.room.size > 0 === room.size > 0);
      return { room, all: confined.flatMap(({ all }) => all), isByPool: confined.some(({ isByPool }) => isByPool) };
    });
}

/** Keeps the quotas on one cluster within what its pools can offer at their largest. */
export class ClusterCapacity {
  /** By resource, then by the names of the pools. */
  private readonly claims = new Map<string, Map<string, Claims>>();

  private readonly granted: Parameters<ClusterCapacity["grant"]>[] = [];

  /** A cluster whose settings are not known may be meant to overcommit. */
  constructor(
    private readonly overcommit = DEFAULT_OVERCOMMIT,
    private readonly isOvercommitKnown = true,
    private readonly tally: Tally = "eachShare",
  ) {}

  grant(user: PoolUser & { readonly project: string }, grant: Grant, clusterGpus: ClusterGpus): void {
    this.granted.push([user, grant, clusterGpus]);
    const { resource, amount, report } = grant;
    const usable = offersFor(user, grant, clusterGpus);
    if (usable.length === 0) {
      return report.error(`Every pool that offers ${resource} is exclusive to another project.`, "Remove this quota.");
    }
    const exclusive = totalOf(usable.filter(isPrivate), "max");
    if (amount <= exclusive) return;
    const refuse = amount > totalOf(usable, "max") ? refusal(grant, usable) : undefined;
    if (refuse && this.tally === "eachShare") return refuse();
    const room = new Map(usable.filter((it) => !isPrivate(it)).map((it) => [it.pool.name, totalOf([it], "max")]));
    const groups = this.claims.get(resource) ?? new Map<string, Claims>();
    const claims = groups.get(keyOf(room)) ?? { all: [], room, isByPool: grant.pool !== undefined };
    this.claims.set(resource, groups.set(keyOf(room), claims));
    claims.all.push({ holder: quote(user.project), amount: amount - exclusive, refuse });
    if (this.tally === "atEnd") return;
    const overfull = poolSets([...groups.values()]).find((it) => isWithin(room, it.room) && this.overflows(it));
    if (overfull) this.reportOverflow(resource, overfull, report);
  }

  /** Call it after the last grant, if the tally is at the end. `report` is scoped to the cluster's pools. */
  checkSums(report: ProblemReport): void {
    for (const [resource, groups] of this.claims) {
      const overfull: Claims[] = [];
      const refused = new Set<Claim>();
      for (const claims of poolSets([...groups.values()])) {
        if (overfull.some(({ room }) => room.size > 0 && isWithin(room, claims.room))) continue;
        const oversized = claims.all.filter(({ refuse }) => refuse);
        const others = { ...claims, all: claims.all.filter(({ refuse }) => !refuse) };
        // One quota that is too large by itself is probably a slip there.
        const isOwnFault = (oversized.length === 1 || claims.room.size === 0) && !this.overflows(others);
        if (this.overflows(claims) && !isOwnFault) overfull.push(claims);
        else for (const claim of oversized) refused.add(claim);
      }
      for (const claims of overfull) this.reportOverflow(resource, claims, report);
      for (const { refuse } of refused) refuse?.();
    }
  }

  /** The first way in which the grants would not fit without so many nodes of each pool. */
  shortfallWithout(nodes: ReadonlyMap<string, number>): string | undefined {
    const report = new ProblemReport();
    const smaller = new ClusterCapacity(this.overcommit, true, "atEnd");
    const shrunk = ({ pool, perNode, ...offer }: Offer) => {
      const left = Math.max(0, 1 - (nodes.get(pool.name) ?? 0) / Math.max(pool.size.max, 1));
      return { ...offer, pool, perNode: perNode * left };
    };
    for (const [user, grant, clusterGpus] of this.granted)
      smaller.grant(user, { ...grant, report }, { ...clusterGpus, offers: clusterGpus.offers.map(shrunk) });
    smaller.checkSums(report);
    return report.problems[0]?.message;
  }

  private overflows({ all, room }: Claims): boolean {
    return exceeds(sum(all.map(({ amount }) => amount)), sum([...room.values()]) * this.overcommit);
  }

  private reportOverflow(resource: string, { all, room, isByPool }: Claims, report: ProblemReport): void {
    const total = sum(all.map(({ amount }) => amount));
    const shared = sum([...room.values()]);
    const most = this.overcommit === 1 ? `${shared}` : `${rounded(shared * this.overcommit)} with overcommit`;
    const pools = isByPool && room.size === 1 ? `pool ${list(room.keys())} offers` : "the shared pools offer";
    const projects = count(all.length, "project");
    const message = `The quotas of ${projects} add up to ${total} ${resource} (${largestShares(all)}), and ${pools} ${most}.`;
    if (this.isOvercommitKnown) report.error(message, "Lower a quota, add nodes, or raise the cluster's overcommit.");
    else report.warn(message, "Lower a quota, add nodes, or give the projects a Cluster that sets overcommit.");
  }
}

function refusal({ amount, resource, pool, report }: Grant, usable: readonly Offer[]): () => void {
  const pools = list(usable.map((it) => it.pool.name));
  const unit = pool && usable[0]?.cardsPerUnit !== 1 ? ` of ${resource}` : "";
  const message = `${amount}${unit} is more than the ${totalOf(usable, "max")} that pool ${pools} can offer.`;
  return () => report.error(message, "Lower it, or add nodes.");
}

/** The most cards that pods can take with `amount` units. Where pools give a unit different sizes, the largest go first. */
function mostCards(amount: number, offers: readonly Offer[], at: "min" | "max"): number {
  let left = amount;
  let cards = 0;
  for (const offer of offers.toSorted((a, b) => b.cardsPerUnit - a.cardsPerUnit)) {
    const taken = Math.min(left, totalOf([offer], at));
    cards += taken * offer.cardsPerUnit;
    left -= taken;
  }
  return cards;
}

function heldBy(user: PoolUser, grants: readonly Grant[], clusterGpus: ClusterGpus): Holding {
  const holdings = grants.map((grant) => {
    const { resource, amount } = grant;
    const usable = offersFor(user, grant, clusterGpus);
    return { resource, all: mostCards(amount, usable, "max"), committed: mostCards(amount, usable, "min") };
  });
  // HAMi's memory and cores are two measures of the same cards.
  const hami = holdings.filter(({ resource }) => resource === HAMI_MEMORY || resource === HAMI_CORES);
  const others = holdings.filter((holding) => !hami.includes(holding));
  const total = (part: "all" | "committed") =>
    sum(others.map((it) => it[part])) + Math.max(0, ...hami.map((it) => it[part]));
  return { committed: total("committed"), reserved: total("all") - total("committed") };
}

/**
 * The physical GPUs behind a project's grants: committed as far as the pools have them at their smallest, and reserved
 * beyond that.
 */
export function gpusHeld(user: PoolUser, grants: readonly Grant[], clusterGpus: ClusterGpus): Holding {
  const byPool = [...groupBy(grants, ({ pool }) => pool).values()];
  return addHoldings(byPool.map((some) => heldBy(user, some, clusterGpus)));
}

/** Where a resource's units lie, as in `mostCards`. Among equals, own pools fill first, and shared ones evenly. */
function spread(amount: number, offers: readonly Offer[]): PoolCards[] {
  const ordered = offers.toSorted(
    (a, b) => b.cardsPerUnit - a.cardsPerUnit || Number(isPrivate(b)) - Number(isPrivate(a)),
  );
  let left = amount;
  return [...groupBy(ordered, (it) => `${it.cardsPerUnit} ${isPrivate(it)}`).values()].flatMap((equals) => {
    const room = totalOf(equals, "max");
    const taken = Math.min(left, room);
    left -= taken;
    return equals.map((it) => ({
      pool: it.pool.name,
      cards: room && (taken * totalOf([it], "max") * it.cardsPerUnit) / room,
    }));
  });
}

export interface PoolCards {
  readonly pool: string;
  readonly cards: number;
}

/** The cards of `gpusHeld`, by pool. */
export function cardsByPool(user: PoolUser, grants: readonly Grant[], clusterGpus: ClusterGpus): PoolCards[] {
  const cardsOf = (grant: Grant) => spread(grant.amount, offersFor(user, grant, clusterGpus));
  const total = (all: readonly PoolCards[]) => sum(all.map(({ cards }) => cards));
  const all = [...groupBy(grants, ({ pool }) => pool).values()].flatMap((some) => {
    const hami = some.filter(({ resource }) => resource === HAMI_MEMORY || resource === HAMI_CORES);
    const [larger = []] = hami.map(cardsOf).sort((a, b) => total(b) - total(a));
    return [...some.filter((it) => !hami.includes(it)).flatMap(cardsOf), ...larger];
  });
  return [...groupBy(all, ({ pool }) => pool)]
    .map(([pool, some]) => ({ pool, cards: total(some) }))
    .filter(({ cards }) => cards > 0);
}
