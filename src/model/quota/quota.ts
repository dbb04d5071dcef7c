/** Turns the quota that a user writes into ResourceQuota keys that really limit. */
import { getOwn, mapValues, sortedEntries } from "../../base/data";
import { list, quote, suggest } from "../../base/messages";
import { sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import { amountOf, quantityOf } from "../../kubernetes/quantity";
import type { Quota } from "../../spec";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import { HAMI_CORES, HAMI_MEMORY, isFabricOffer, quotaKey } from "../gpu/offers";
import type { Pool } from "../gpu/pool";
import { warnOfTinyBytes } from "./byte-amounts";
import { deviceClassIn, deviceClassKey } from "./device-classes";
import { mayBeLimited } from "./other-resources";
import { isPoolKey, type PoolAmount, type PoolRules, readPoolKey, readResourceKey } from "./pool-grants";

/** An amount of a resource that pools offer. */
export interface Grant {
  readonly resource: string;
  readonly amount: number;
  /** Set where quota is by pool. */
  readonly pool?: Pool;
  readonly report: ProblemReport;
}

/** A ResourceQuota's limits. */
export type QuotaLimits = Readonly<Record<string, string>>;

export interface NamespaceQuota {
  readonly hard: QuotaLimits;
  readonly grants: readonly Grant[];
  /** Empty unless quota is by pool. */
  readonly byPool: readonly PoolAmount[];
}

/** Limited to 0 even when no declared pool offers them, since a cluster can have nodes that are in no pool. */
export const ALWAYS_CLOSED = ["nvidia.com/gpu", "nvidia.com/gpu.shared", "amd.com/gpu"];

const REQUESTED = ["cpu", "memory", "ephemeral-storage", "storage"];
const LIMITED = ["limits.cpu", "limits.memory", "limits.ephemeral-storage"];
const COUNTED = [
  "pods",
  "services",
  "services.loadbalancers",
  "services.nodeports",
  "persistentvolumeclaims",
  "configmaps",
  "secrets",
  "replicationcontrollers",
  "resourcequotas",
];
const OTHER_COUNTS = /^count\/[a-z0-9.-]+$|^[a-z0-9.-]+\.storageclass\.storage\.k8s\.io\/persistentvolumeclaims$/;
const OTHER_SIZES = /^[a-z0-9.-]+\.storageclass\.storage\.k8s\.io\/requests\.storage$/;
const OF_CLASS = ".storageclass.storage.k8s.io/";

const isCount = (key: string) =>
  COUNTED.includes(key) || OTHER_COUNTS.test(key) || (deviceClassIn(key) ?? extendedResourceIn(key)) !== undefined;
const isInBytes = (key: string) => !isCount(key) && /(memory|storage|hugepages-\w+)$/.test(key);

/** Whether pods count against a key, as opposed to volumes or services. */
export const isOfPods = (key: string): boolean => /^(requests\.(?!storage$)|limits\.|pods$)/.test(key);
export const extendedResourceIn = (key: string): string | undefined => /^(?:requests|limits)\.(.+\/.+)$/.exec(key)?.[1];
export const storageClassIn = (key: string): string | undefined =>
  key.includes(OF_CLASS) ? key.slice(0, key.indexOf(OF_CLASS)) : undefined;

/** Raises the existing limits. Keys without a limit stay unlimited. */
export function widened(hard: QuotaLimits, ...rooms: readonly QuotaLimits[]): QuotaLimits {
  return mapValues(hard, (amount, key) => {
    const extra = sum(rooms.map((room) => amountOf(getOwn(room, key) ?? 0)));
    return extra > 0 ? quantityOf(amountOf(amount) + extra) : amount;
  });
}

const offeredBy = ({ offers }: ClusterGpus) => [...new Set(offers.map(({ resource }) => resource))].sort();

/** Only the keys that the user wrote. Errors about GPU resources are suppressed while `pools` is invalid. */
export function readQuota(quota: Quota, rules: PoolRules, report: ProblemReport, pools: ProblemReport): NamespaceQuota {
  const offered = offeredBy(rules.clusterGpus);
  const hard: Record<string, string> = {};
  const grants: Grant[] = [];
  const byPool: PoolAmount[] = [];
  const addByPool = (amounts: readonly PoolAmount[], here: ProblemReport) => {
    const isSet = ({ pool, resource }: PoolAmount) => byPool.some((it) => it.pool === pool && it.resource === resource);
    const repeated = amounts.find(isSet);
    if (repeated)
      return here.error(`Another key already sets ${repeated.resource} of pool ${repeated.pool.name}.`, "Keep one.");
    if (amounts.length === 0) here.markInvalid();
    for (const it of amounts) {
      hard[quotaKey(it.resource)] = String(Number(hard[quotaKey(it.resource)] ?? 0) + it.amount);
      byPool.push(it);
      if (it.amount > 0) grants.push({ ...it, report: here.dependsOn(pools) });
    }
  };
  for (const [typed, quantity] of sortedEntries(quota)) {
    const here = report.at(typed);
    const resource = offered.find((name) => typed === name || typed === quotaKey(name));
    const amount = amountOf(quantity);
    if (isPoolKey(typed)) {
      addByPool(readPoolKey(typed, amount, rules, here, pools), here);
      continue;
    }
    const key = resource
      ? quotaKey(resource)
      : (deviceClassKey(typed) ?? standardKey(typed) ?? otherResourceKey(typed, amount, offered));
    if (key === undefined) {
      explainUnknown(typed, amount, offered, here, pools);
    } else if (Object.hasOwn(hard, key) && !byPool.some((it) => it.resource === resource)) {
      here.error(`Another key already sets ${key}.`, "Keep one.");
    } else if (resource === HAMI_MEMORY && !/^\d+$/.test(String(quantity))) {
      here.error(`HAMi reads ${quantity} as a number of MiB.`, "Write plain MiB, such as 16384 for 16Gi.");
      here.markInvalid();
    } else if ((resource || isCount(key)) && !Number.isInteger(amount)) {
      here.error(`${quantity} is not a whole number.`, "Round it. For part of a card, use a pool with sharing.");
    } else {
      const amounts = resource && !rules.obstacle ? readResourceKey(resource, amount, rules, here) : undefined;
      if (amounts) {
        addByPool(amounts, here);
        continue;
      }
      if (isInBytes(key)) warnOfTinyBytes(quantity, here);
      hard[key] = extendedResourceIn(key) ? String(amount) : String(quantity);
      if (resource && amount > 0) grants.push({ resource, amount, report: here.dependsOn(pools) });
    }
  }
  return { hard, grants, byPool };
}

/** As `readQuota`, with a limit of 0 on every GPU resource that was not granted. */
export function planQuota(quota: Quota, rules: PoolRules, report: ProblemReport, pools: ProblemReport): NamespaceQuota {
  const { clusterGpus } = rules;
  const { hard: written, ...granted } = readQuota(quota, rules, report, pools);
  const hard = { ...written };
  checkRequestsWithinLimits(hard, report);
  checkHamiIsComplete(granted.grants, clusterGpus, report.dependsOn(report));
  const gpus = clusterGpus.offers.flatMap((it) => (isFabricOffer(it) ? [] : it.resource));
  for (const resource of [...ALWAYS_CLOSED, ...gpus]) hard[quotaKey(resource)] ??= "0";
  return { hard, ...granted };
}

export function standardKey(typed: string): string | undefined {
  const storageClass = /^storage\/([a-z0-9.-]+)$/.exec(typed)?.[1];
  if (storageClass !== undefined) return `${storageClass}${OF_CLASS}requests.storage`;
  const bare = typed.replace(/^requests\./, "");
  if (REQUESTED.includes(bare) || /^hugepages-\d+[KMG]i$/.test(bare)) return `requests.${bare}`;
  const isKnown = [...LIMITED, ...COUNTED].includes(typed) || OTHER_COUNTS.test(typed) || OTHER_SIZES.test(typed);
  return isKnown ? typed : undefined;
}

const withoutPrefix = (typed: string) => typed.replace(/^(requests|limits)\./, "");

function otherResourceKey(typed: string, amount: number, offered: readonly string[]): string | undefined {
  const name = withoutPrefix(typed);
  return [name, quotaKey(name)].includes(typed) && mayBeLimited(name, amount, offered) ? quotaKey(name) : undefined;
}

function explainUnknown(
  typed: string,
  amount: number,
  offered: readonly string[],
  report: ProblemReport,
  pools: ProblemReport,
): void {
  const bare = withoutPrefix(typed);
  if (offered.includes(bare) || mayBeLimited(bare, amount, offered)) {
    report.error("Kubernetes accepts this key, but it does not limit what pods get.", `Write ${quote(bare)}.`);
  } else if (/deviceclass/i.test(bare)) {
    report.error("This names no device class.", "Write it as in deviceClass/gpu.nvidia.com.");
  } else if (bare.includes("/")) {
    const remedy =
      offered.length > 0 ? `Its pools offer: ${list(offered)}.` : "Add a pool with such GPUs, or remove it.";
    report.dependsOn(pools).error(`No pool of this cluster offers ${quote(bare)}.`, remedy);
  } else if (/^gpus?$/i.test(bare) && offered.length > 0) {
    report.error("A GPU quota needs the resource's full name.", `Use one of: ${list(offered)}.`);
  } else {
    report.error("This is not a quota key.", suggest(typed, [...REQUESTED, ...LIMITED, ...COUNTED, ...offered]));
  }
}

function checkRequestsWithinLimits(hard: Record<string, string>, report: ProblemReport): void {
  for (const key of LIMITED) {
    const limit = hard[key];
    const request = hard[key.replace("limits.", "requests.")];
    if (limit && request && amountOf(request) > amountOf(limit)) {
      report.at(key).error(`${limit} is below the quota on requests (${request}).`, "Raise it, or lower the other.");
    }
  }
}

function checkHamiIsComplete(grants: readonly Grant[], clusterGpus: ClusterGpus, report: ProblemReport): void {
  if (!clusterGpus.pools.some((pool) => pool.gpus?.hami)) return;
  const needed = [clusterGpus.hamiResource, HAMI_MEMORY, HAMI_CORES];
  const missing = needed.filter((name) => !grants.some(({ resource }) => resource === name));
  if (missing.length === 0 || missing.length === needed.length) return;
  report.error(
    `A HAMi pod needs ${list(needed)}, and what is not granted is 0.`,
    `Also grant ${list(missing)}. Memory is in MiB, and a card has 100 cores.`,
  );
}
