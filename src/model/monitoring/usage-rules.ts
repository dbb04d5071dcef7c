/**
 * The recording rules behind the dashboards and the report. Use is what running pods request, from kube-state-metrics,
 * so it needs no vendor's exporter. Users' Prometheus keeps these series for months: never rename one.
 */
import { POOL_LABEL } from "../../kubernetes/labels";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import { HAMI_CORES, HAMI_MEMORY, type Offer } from "../gpu/offers";

export const SERIES = {
  /** By `namespace` and `pool`. A slice or share counts as its fraction of a card. */
  held: "gpu_platform:namespace_pool:cards",
  /** 1 in each minute in which use could be measured. */
  measured: "gpu_platform:usage:measured",
  present: "gpu_platform:pool:cards",
  /** From 0 to 1, by `node`, `pool`, `gpu` and, where the exporter knows it, `workload_namespace`. */
  busy: "gpu_platform:gpu:busy",
} as const;

/** Each sample of `held` stands for this long. */
export const SAMPLE_SECONDS = 60;

/** As kube-state-metrics spells a label's key or a resource. */
const sanitized = (name: string) => name.replace(/\W/g, "_");
const POOL = `label_${sanitized(POOL_LABEL)}`;

const copied = (expr: string, to: string, from: string) => `label_replace(${expr}, "${to}", "$1", "${from}", "(.+)")`;
const constant = (value: number, labels: Record<string, string>) =>
  Object.entries(labels).reduce(
    (expr, [key, text]) => `label_replace(${expr}, "${key}", "${text}", "", "")`,
    `vector(${value})`,
  );
const anyOf = (expressions: readonly string[]) => `(${expressions.join(" or ")})`;

/** Every `max by` drops the labels of the scrape, which differ for a while when the exporter restarts. */
export const NODE_POOLS = `max by (node, pool) (${copied(`kube_node_labels{${POOL}!=""}`, "pool", POOL)})`;
const LIVE_PODS = 'max by (namespace, pod) (kube_pod_status_phase{phase=~"Pending|Running"} == 1)';
const CONTAINER = "namespace, pod, container, pool";

function requested(resources: readonly string[]): string {
  const requests = `kube_pod_container_resource_requests{node!="", resource=~"${[...new Set(resources.map(sanitized))].join("|")}"}`;
  return `(max by (namespace, pod, container, node, resource) (${requests}) * on (namespace, pod) group_left () ${LIVE_PODS} * on (node) group_left (pool) ${NODE_POOLS})`;
}

function inCards(offers: readonly Offer[]): string {
  const sizes = offers.map(({ pool, resource, cardsPerUnit }) =>
    constant(cardsPerUnit, { pool: pool.label, resource: sanitized(resource) }),
  );
  return `(${requested(offers.map(({ resource }) => resource))} * on (pool, resource) group_left () ${anyOf(sizes)})`;
}

/** HAMi's memory and cores are asked for each card. The larger share counts, and no memory means all of it. */
function hamiCards({ offers, hamiResource }: ClusterGpus): string[] {
  const shares = offers.filter(({ pool }) => pool.gpus?.hami);
  if (shares.length === 0) return [];
  const shareOf = (wanted: string) => inCards(shares.filter(({ resource }) => resource === wanted));
  const count = `max by (${CONTAINER}) (${inCards(shares.filter((it) => it.resource === hamiResource).map((it) => ({ ...it, cardsPerUnit: 1 })))})`;
  const memory = anyOf([`max by (${CONTAINER}) (${shareOf(HAMI_MEMORY)})`, `sgn(${count})`]);
  return [`(${count} * max by (${CONTAINER}) (${memory} or ${shareOf(HAMI_CORES)}))`];
}

/** The exporter can be configured to put a prefix before its names. */
export const amdMetric = (name: string): string => `{__name__=~"(amd_)?${name}"}`;

/** Newer NVIDIA exporters spell the label in lower case. */
const BUSY = [
  copied(copied("DCGM_FI_PROF_GR_ENGINE_ACTIVE or DCGM_FI_DEV_GPU_UTIL / 100", "node", "Hostname"), "node", "hostname"),
  copied(copied(`${amdMetric("gpu_gfx_activity")} / 100`, "node", "hostname"), "gpu", "gpu_id"),
  copied("npu_chip_info_utilization / 100", "gpu", "id"),
];

/** None reads another, so each can be backfilled alone. */
export function usageRules(clusterGpus: ClusterGpus): { record: string; expr: string }[] {
  const plain = clusterGpus.offers.filter(({ pool, cardsPerUnit }) => cardsPerUnit > 0 && !pool.gpus?.hami);
  const held = [...(plain.length > 0 ? [inCards(plain)] : []), ...hamiCards(clusterGpus)];
  const perNode = clusterGpus.pools.flatMap(({ label, gpus }) => (gpus ? constant(gpus.count, { pool: label }) : []));
  if (held.length === 0) return [];
  const busy = copied(anyOf(BUSY), "workload_namespace", "exported_namespace");
  return [
    { record: SERIES.held, expr: `sum by (namespace, pool) ${anyOf(held)}` },
    { record: SERIES.measured, expr: "sgn(count(kube_node_labels) and count(kube_pod_status_phase))" },
    { record: SERIES.present, expr: `count by (pool) (${NODE_POOLS}) * on (pool) ${anyOf(perNode)}` },
    {
      record: SERIES.busy,
      expr: `avg by (node, gpu, workload_namespace) (${busy}) * on (node) group_left (pool) ${NODE_POOLS}`,
    },
  ];
}
