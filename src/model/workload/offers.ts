/** Which pools and resources fit a request. */
import { sortedUnique } from "../../base/data";
import { count, list, quote, suggest } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { mebibytes } from "../../kubernetes/quantity";
import { usableMebibytes } from "../gpu/catalog";
import { describeExclusivity, mayUse } from "../gpu/exclusivity";
import { migResource } from "../gpu/mig";
import { HAMI_CORES, HAMI_MEMORY, isFabricOffer, type Offer, rdmaResourceOf } from "../gpu/offers";
import { isQuotaByPool } from "../scheduling/topology";
import type { WorkloadContext, WorkloadRequest } from "./request";

const isShared = ({ pool: { gpus } }: Offer) => Boolean(gpus?.timeSlice ?? gpus?.mps ?? gpus?.hami);

const describe = (offer: Offer) =>
  `${offer.pool.name} (${offer.pool.gpus?.model.name}, ${offer.profile ?? "whole"}${isShared(offer) ? ", shared" : ""})`;

const NO_POOL = "Have the platform team add a GPU pool, or grant one.";

function explainClosed(name: string, usable: readonly Offer[], context: WorkloadContext, report: ProblemReport): void {
  const pool = context.clusterGpus.pools.find((it) => it.name === name);
  const open = sortedUnique(usable.map((it) => it.pool.name));
  const remedy = open.length > 0 ? `This project may use: ${list(open)}.` : NO_POOL;
  if (!pool) report.error(`The cluster has no pool ${quote(name)}.`, suggest(name, open, NO_POOL));
  else if (!pool.gpus) report.error(`Pool ${quote(name)} has no GPUs.`, remedy);
  else if (pool.exclusiveTo && !mayUse(pool, context))
    report.error(`Pool ${quote(name)} is exclusive to ${describeExclusivity(pool.exclusiveTo)}.`, remedy);
  else report.error(`The project is granted no cards of pool ${quote(name)}.`, remedy);
}

export function matchingOffers(request: WorkloadRequest, context: WorkloadContext, report: ProblemReport): Offer[] {
  const { pool, model, slice, rdma, memory, cores } = request;
  const { clusterGpus, bundleFacts, tenant } = context;
  const isGranted = ({ pool, resource }: Offer) =>
    !tenant ||
    !isQuotaByPool(bundleFacts, clusterGpus) ||
    tenant.plan.shares.some((it) => it.pool === pool && it.resource === resource);
  const usable = clusterGpus.offers.filter(
    (it) =>
      ![HAMI_MEMORY, HAMI_CORES].includes(it.resource) &&
      !isFabricOffer(it) &&
      mayUse(it.pool, context) &&
      isGranted(it),
  );
  const wantsHami = memory !== undefined || cores !== undefined;
  const wanted = usable.filter(
    ({ pool: it, profile }) =>
      (pool === undefined || it.name === pool) &&
      (model === undefined || `${it.gpus?.model.name}-`.toLowerCase().startsWith(`${model.toLowerCase()}-`)) &&
      (slice === undefined || migResource(profile ?? "") === migResource(slice.toLowerCase())) &&
      (!rdma || it.rdma) &&
      (!wantsHami || it.gpus?.hami),
  );
  const shared = request.shared ?? (wantsHami || undefined);
  const fitting = wanted.filter((it) => shared === undefined || isShared(it) === shared);
  const plain = fitting.filter((it) => (slice !== undefined || !it.profile) && (shared !== undefined || !isShared(it)));
  const found = plain.length > 0 || pool === undefined ? plain : fitting;
  const resources = sortedUnique(found.map(({ resource }) => resource));
  if (resources.length === 1) return found;
  if (resources.length > 1)
    report.error(`This fits different resources: ${list(found.map(describe))}.`, "Name a pool, model or slice.");
  else if (pool !== undefined && !usable.some((it) => it.pool.name === pool))
    explainClosed(pool, usable, context, report.at("pool"));
  else
    report.error(
      "No pool that this project may use fits the request.",
      usable.length > 0 ? `There are: ${list(usable.map(describe))}.` : NO_POOL,
    );
  return [];
}

/** How many units one pod can have. */
export const mostPerPod = (offer: Offer): number =>
  offer.pool.gpus?.hami ? offer.pool.gpus.count : isShared(offer) ? 1 : offer.perNode;

export function limitsOf(
  offers: readonly Offer[],
  { count: amount = 1, memory, cores, rdma }: WorkloadRequest,
  report: ProblemReport,
): Record<string, string> {
  const most = Math.max(...offers.map(mostPerPod));
  if (amount > most)
    report
      .at("count")
      .error(
        `One pod can have ${count(most, "unit")} of ${offers[0]?.resource}, not ${amount}.`,
        "Ask for less, or use more pods.",
      );
  const cardMemory = Math.max(
    ...offers.map(({ pool: { gpus } }) =>
      gpus ? usableMebibytes(gpus.model) * (gpus.hami?.memoryOvercommit ?? 1) : 0,
    ),
  );
  if (memory !== undefined && (mebibytes(memory) < 1 || mebibytes(memory) > cardMemory)) {
    report
      .at("memory")
      .error(`${memory} is not between 1Mi and a card's ${cardMemory}Mi.`, "Write it with a unit, as in 8Gi.");
  }
  return {
    [offers[0]?.resource ?? ""]: String(amount),
    ...(memory !== undefined && { [HAMI_MEMORY]: String(mebibytes(memory)) }),
    ...(cores !== undefined && { [HAMI_CORES]: String(cores) }),
    ...(rdma && { [rdmaResourceOf(offers[0]?.pool ?? {})]: "1" }),
  };
}
