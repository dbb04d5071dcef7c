/** Quota by pool: `pool/NAME` grants a pool's cards, and `pool/NAME/RESOURCE` one of the resources that it offers. */
import { list, quote, suggest } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { formerNames } from "../../base/renaming";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import { describeExclusivity, mayUse, type PoolUser } from "../gpu/exclusivity";
import { isFabricOffer, type Offer } from "../gpu/offers";
import type { Pool } from "../gpu/pool";

/** An amount of a resource in one pool. It may be 0, which turns borrowing off. */
export interface PoolAmount {
  readonly pool: Pool;
  readonly resource: string;
  readonly amount: number;
}

export interface PoolRules {
  readonly clusterGpus: ClusterGpus;
  readonly user: PoolUser;
  /** Why quota by pool cannot be enforced here, and the remedy. Unset where it can. */
  readonly obstacle?: readonly [string, string];
}

const POOL_KEY = /^pools?\/([^/]*)(?:\/(.+))?$/i;

export function parsePoolKey(typed: string): { pool: string; resource?: string } | undefined {
  const [, pool, resource] = POOL_KEY.exec(typed) ?? [];
  return pool === undefined ? undefined : { pool, resource };
}

export const isPoolKey = (typed: string): boolean => POOL_KEY.test(typed);
export const poolKey = (pool: string): string => `pool/${pool}`;

const gpuOffersOf = ({ offers }: ClusterGpus) => offers.filter((it) => !isFabricOffer(it));

function inCards(cards: number, offers: readonly Offer[], report: ProblemReport): PoolAmount[] {
  const amounts = offers.map(({ pool, resource, perNode }) => ({
    pool,
    resource,
    amount: (cards * perNode) / (pool.gpus?.count ?? 1),
  }));
  if (amounts.every(({ amount }) => Number.isInteger(amount))) return amounts;
  const [{ pool, resource }] = offers as [Offer];
  report.error(
    `The cards of pool ${quote(pool.name)} have different layouts, so ${cards} of them are no whole number of slices.`,
    `Grant a multiple of ${pool.gpus?.count}, or single resources, as in ${poolKey(pool.name)}/${resource}.`,
  );
  return [];
}

/** Errors about unknown pools are suppressed while `pools` is invalid. */
export function readPoolKey(
  typed: string,
  amount: number,
  { clusterGpus, user, obstacle }: PoolRules,
  report: ProblemReport,
  pools: ProblemReport,
): PoolAmount[] {
  const { pool: name = "", resource } = parsePoolKey(typed) ?? {};
  const refuse = (message: string, remedy: string, at = report) => at.error(message, remedy) ?? [];
  if (obstacle) return refuse(...obstacle);
  const pool = clusterGpus.pools.find((it) => it.name === name);
  if (!pool) {
    const renamed = clusterGpus.pools.find(({ renamedFrom }) => formerNames(renamedFrom).includes(name));
    const known = clusterGpus.pools.filter(({ gpus }) => gpus).map((it) => it.name);
    const remedy = renamed ? `Write ${poolKey(renamed.name)}, its new name.` : suggest(name, known);
    return refuse(`The cluster has no pool ${quote(name)}.`, remedy, report.dependsOn(pools));
  }
  const offers = gpuOffersOf(clusterGpus).filter((it) => it.pool === pool);
  if (offers.length === 0) return refuse(`Pool ${quote(name)} has no cards to grant.`, "Limit cpu and memory instead.");
  if (pool.exclusiveTo && !mayUse(pool, user))
    return refuse(
      `Pool ${quote(name)} is exclusive to ${describeExclusivity(pool.exclusiveTo)}.`,
      "Remove this, or add the project to the pool's exclusiveTo.",
    );
  if (!Number.isInteger(amount))
    return refuse(
      `${amount} is not a whole number.`,
      `Round it. For shares of a card, write ${poolKey(name)}/RESOURCE.`,
    );
  if (resource === undefined) return inCards(amount, offers, report);
  const offered = offers.map((it) => it.resource);
  if (offered.includes(resource)) return [{ pool, resource, amount }];
  return refuse(`Pool ${quote(name)} does not offer ${quote(resource)}.`, suggest(resource, offered));
}

/** Where quota is by pool, a resource's name stands for the one pool that offers it. Undefined if none does. */
export function readResourceKey(
  resource: string,
  amount: number,
  { clusterGpus, user }: PoolRules,
  report: ProblemReport,
): PoolAmount[] | undefined {
  const offers = gpuOffersOf(clusterGpus).filter((it) => it.resource === resource && mayUse(it.pool, user));
  if (offers.length === 0) return undefined;
  if (offers.length === 1 || amount === 0) return offers.map(({ pool }) => ({ pool, resource, amount }));
  const keys = offers.map(({ pool, cardsPerUnit }) => poolKey(pool.name) + (cardsPerUnit === 1 ? "" : `/${resource}`));
  report.error(
    `This cluster counts quota by pool, and several pools offer ${resource}.`,
    `Say which, with one or more of: ${list(keys)}.`,
  );
  return [];
}
