/** What a project may use of a cluster's pools: its grants, its queues, and what comes with those pools. */
import { getOwn, groupBy } from "../../base/data";
import { list } from "../../base/messages";
import { sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import type { ProjectSpec, Quota } from "../../spec";
import { CHANNEL_CLASS } from "../fabric/compute-domains";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import { mayUse } from "../gpu/exclusivity";
import { isFabricOffer, quotaKey, totalOffered } from "../gpu/offers";
import type { Pool } from "../gpu/pool";
import { deviceClassIn, DEVICES_OF_CLASS } from "../quota/device-classes";
import type { PoolRules } from "../quota/pool-grants";
import { type Grant, type NamespaceQuota, planQuota, type QuotaLimits, readQuota } from "../quota/quota";
import { poolShares } from "../scheduling/pool-queues";
import { preemptingUndeclared } from "../scheduling/priority-classes";
import type { PoolShare, QueuePlan } from "../scheduling/scheduler";
import { schedulersOf } from "../scheduling/schedulers";
import { isQuotaByPool } from "../scheduling/topology";
import type { BundleFacts } from "./bundle-facts";
import type { ClusterTenancy } from "./cluster-tenancy";

/** The details of a cluster that planning a project needs. */
export interface TenantCluster {
  readonly clusterGpus: ClusterGpus;
  readonly tenancy: ClusterTenancy;
  /** Scoped to the cluster's pools. */
  readonly poolsReport: ProblemReport;
  /** Scoped to the project's quota there. */
  readonly quotaReport: ProblemReport;
  /** Unset for a virtual cluster, which gets no queue. */
  readonly bundleFacts?: BundleFacts;
}

export interface PoolUse {
  /** What the project is granted. */
  readonly quota: NamespaceQuota;
  /** The pools whose cards or fabric it may use. */
  readonly pools: readonly Pool[];
  /** Empty unless quota is by pool. */
  readonly shares: readonly PoolShare[];
  /** The limits that come with those pools. */
  readonly implied: QuotaLimits;
  readonly queue?: QueuePlan;
}

interface Tenant {
  readonly name: string;
  readonly spec: ProjectSpec;
  readonly namespace: string;
  readonly report: ProblemReport;
}

function obstacleTo({ bundleFacts, clusterGpus }: TenantCluster): PoolRules["obstacle"] {
  if (!bundleFacts)
    return ["A virtual cluster has no queue to count this.", "Name its pools under pools, and grant their resource."];
  if (isQuotaByPool(bundleFacts, clusterGpus)) return undefined;
  if (bundleFacts.queueing === "kueue")
    return ["This cluster counts quota by resource.", "Give its bundle quotaBy: pool."];
  return [
    "A ResourceQuota counts a resource across all nodes, so only Kueue can hold a project to a pool.",
    "Give the cluster queueing: kueue. Or grant the resource, such as nvidia.com/gpu, and close pools with exclusiveTo.",
  ];
}

function usablePools(
  { clusterGpus: { pools, offers }, user }: PoolRules,
  grants: readonly Pick<Grant, "resource" | "pool">[],
) {
  const isGranted = (pool: Pool) =>
    offers.some(
      (offer) =>
        offer.pool === pool &&
        !isFabricOffer(offer) &&
        grants.some((it) => it.resource === offer.resource && (it.pool ?? pool) === pool),
    );
  return pools.filter((pool) => mayUse(pool, user) && (pool.gpus ? isGranted(pool) : pool.rdma));
}

/** A pool's fabric and its NVLink channels need no grant of their own, and are closed to other projects. */
function impliedLimits(pools: readonly Pool[], { offers }: ClusterGpus, written: QuotaLimits): QuotaLimits {
  const ofFabrics = [...groupBy(offers.filter(isFabricOffer), ({ resource }) => quotaKey(resource))].map(
    ([key, some]) => [key, sum(some.filter(({ pool }) => pools.includes(pool)).map(totalOffered))] as const,
  );
  // A claim outlives its pod for a moment, so one for each node would be too few.
  const channels = sum(pools.map(({ nvlinkDomain, size, gpus }) => (nvlinkDomain ? size.max * (gpus?.count ?? 1) : 0)));
  const limits = [...ofFabrics, ...(channels > 0 ? [[CHANNEL_CLASS + DEVICES_OF_CLASS, channels] as const] : [])];
  return Object.fromEntries(limits.flatMap(([key, amount]) => (getOwn(written, key) ? [] : [[key, String(amount)]])));
}

function checkQueueing(
  cluster: string,
  { quota, pools }: PoolUse,
  site: TenantCluster,
  { name, spec, report }: Tenant,
): void {
  const { bundleFacts = {}, clusterGpus, quotaReport } = site;
  const isMapped = (it: string) => it === CHANNEL_CLASS && pools.some(({ nvlinkDomain }) => nvlinkDomain);
  const classes = Object.keys(quota.hard)
    .flatMap((key) => deviceClassIn(key) ?? [])
    .filter((it) => !isMapped(it));
  if (classes.length > 0)
    quotaReport.warn(
      `Kueue admits no work that claims devices of class ${list(classes)}, since no queue covers them.`,
      "Grant the GPUs of a pool instead, or use a cluster without queueing.",
    );
  if (spec.weight !== undefined && !bundleFacts.kueue?.fairSharing)
    report
      .at("weight")
      .warn(
        `Kueue on ${cluster} ignores this unless fair sharing is on.`,
        "Give the bundle kueue: { fairSharing: true }, or turn it on in your own Kueue.",
      );
  const preempting = isQuotaByPool(bundleFacts, clusterGpus) ? preemptingUndeclared(name, bundleFacts.scheduling) : [];
  if (preempting.length > 0)
    quotaReport.warn(
      `Kueue preempts for all of a queue's priorities or for none, so class ${list(preempting)} also evicts this project's lower work.`,
      "Give the class preempts: true, or keep it from this project with projects.",
    );
}

export function planPoolUse(cluster: string, wanted: Quota, site: TenantCluster, tenant: Tenant): PoolUse {
  const { name: project, spec, namespace, report } = tenant;
  const { organization, weight } = spec;
  const { clusterGpus, poolsReport, bundleFacts: settings = {} } = site;
  const rules = { clusterGpus, user: { project, organization }, obstacle: obstacleTo(site) };
  const quota = planQuota(wanted, rules, site.quotaReport, poolsReport);
  const lender = schedulersOf(settings).find(({ lendsQuota }) => lendsQuota);
  const toBorrow = getOwn(spec.borrowing, cluster);
  const here = report.at("borrowing", cluster);
  if (toBorrow && !lender) here.error("This cluster has no queues to borrow from.", "Give it queueing: kueue.");
  else if (toBorrow && organization === undefined)
    here
      .dependsOn(report.at("organization"))
      .error("Projects borrow within their organization.", "Set the project's organization.");
  const borrowing = readQuota((lender && toBorrow) ?? {}, rules, here, poolsReport);
  const shares = poolShares(quota.byPool, organization === undefined ? undefined : borrowing.byPool);
  const pools = usablePools(rules, [...quota.grants, ...borrowing.grants]);
  const use = { quota, pools, shares, implied: impliedLimits(pools, clusterGpus, quota.hard) };
  if (!lender) return use;
  checkQueueing(cluster, use, site, tenant);
  const request = { ...use, project, namespace, organization, weight, clusterGpus, settings };
  return { ...use, queue: lender.planQueue?.({ ...request, hard: quota.hard, borrowing: borrowing.hard }, here) };
}
