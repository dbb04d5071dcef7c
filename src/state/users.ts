/** Which projects use a component, as far as the summaries tell. */
import { getOwn, sortedUnique } from "../base/data";
import { amountOf } from "../kubernetes/quantity";
import { mayUse } from "../model/gpu/exclusivity";
import { migResource } from "../model/gpu/mig";
import { HAMI_MEMORY, quotaKey } from "../model/gpu/offers";
import { isWholeCard } from "../model/gpu/sharing";
import { vnpuResource } from "../model/gpu/vnpu";
import { gpusIn } from "../model/quota/ledger";
import type { SummarizedComponent } from "./record";
import type { NamespaceSummary, Summary } from "./summary";

type Grant = Partial<NamespaceSummary>;

/** What a pod asks for to get a pool's cards. Unset if the summary does not say. */
function resourcesOf({ gpu, sharing }: Summary): string[] | undefined {
  const whole = gpu?.resource;
  if (whole === undefined) return undefined;
  if (sharing?.vnpu) return Object.keys(sharing.vnpu).map((template) => vnpuResource(whole, template));
  if (sharing?.hami) return [HAMI_MEMORY];
  const devices = (sharing?.mig ?? [{}]).flatMap((layout) =>
    isWholeCard(layout) || sharing?.singleStrategy ? whole : Object.keys(layout).map(migResource),
  );
  return devices.map((device) => (sharing?.replicas && !sharing.keepsName ? `${device}.shared` : device));
}

function mayRunOn(pool: Summary, { quota, gpus, pools, queue }: Grant): boolean {
  if (!pool.gpu) return true;
  if (pools) return pools.some((it) => it.pool === pool.name && it.amount + it.mayBorrow > 0);
  const amounts = resourcesOf(pool)?.map((it) => [getOwn(quota, quotaKey(it)), getOwn(queue?.borrowing, it)]);
  // Under the cluster's single strategy, slices have another name than the summary implies.
  if (!amounts?.some(([amount]) => amount !== undefined)) return gpusIn(gpus) > 0;
  return amounts.flat().some((amount) => amountOf(amount ?? 0) > 0);
}

function isConfinedElsewhere({ settings = "{}" }: Summary, pool = ""): boolean {
  const { pools } = JSON.parse(settings) as { pools?: string[] };
  return pools?.includes(pool) === false;
}

/** The projects that lose something when this component does. */
export function projectsOf(
  { kind, name, summary }: SummarizedComponent,
  all: readonly SummarizedComponent[],
): string[] {
  const only = kind === "project" ? name : (summary.exclusiveTo ?? (kind === "cluster" ? undefined : summary.project));
  if (only !== undefined) return [only];
  if (kind === "dataset") {
    const mounts = ({ datasets }: NamespaceSummary) => datasets?.some((it) => it.name === name);
    return all.flatMap((it) => (it.summary.clusters?.some(mounts) ? it.name : [])).sort();
  }
  if (!["cluster", "pool", "bundle"].includes(kind)) return [];
  const cluster = kind === "cluster" ? name : summary.cluster;
  const uses = (grant: Grant) => grant.cluster === cluster && (kind !== "pool" || mayRunOn(summary, grant));
  const names = all.flatMap((it) => {
    const { project = it.name, organization, clusters } = it.summary;
    if (!mayUse({ exclusiveTo: summary.exclusiveToGroup }, { project, organization })) return [];
    if (it.kind === "project") return clusters?.some(uses) ? [it.name] : [];
    if (it.kind !== "virtual-cluster" || !uses(it.summary)) return [];
    return kind === "pool" && isConfinedElsewhere(it.summary, summary.name) ? [] : project;
  });
  return sortedUnique(names);
}
