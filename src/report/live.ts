/** What a cluster's nodes and pods say of its cards, now. */
import { getOwn, groupBy } from "../base/data";
import { sum } from "../base/numbers";
import { POOL_LABEL } from "../kubernetes/labels";
import { faultsOf, isReady, type KubeNode, nameOf } from "../kubernetes/node";
import type { Container, KubePod } from "../kubernetes/pod";
import { amountOf } from "../kubernetes/quantity";
import type { ClusterGpus } from "../model/gpu/cluster-gpus";
import { HAMI_CORES, HAMI_MEMORY, type Offer } from "../model/gpu/offers";
import type { Fleet } from "./fleet";
import type { Line } from "./lines";

export type NodeState = "healthy" | "cordoned" | "failing" | "not ready";

export interface FleetNode {
  readonly cluster: string;
  readonly pool: string;
  readonly node: string;
  /** Its values of the cluster's `topology`, widest first. */
  readonly domain: readonly string[];
  readonly state: NodeState;
  readonly faults: readonly string[];
  readonly gpus: number;
  readonly inUse: number;
}

/** Kueue's. */
export interface QueuedWorkload {
  readonly metadata: { readonly namespace: string };
  readonly spec: {
    readonly active?: boolean;
    readonly podSets: readonly { count: number; template: Pick<KubePod, "spec"> }[];
  };
  readonly status?: { readonly conditions?: readonly { type: string; status: string }[] };
}

export interface ClusterSnapshot {
  readonly nodes: readonly KubeNode[];
  /** Those that have not ended. */
  readonly pods: readonly KubePod[];
  readonly workloads: readonly QueuedWorkload[];
}

/** As the recording rules count them. Where pools give a resource different sizes, the largest counts. */
function cardsOf({ spec }: Pick<KubePod, "spec">, offers: readonly Offer[], { hamiResource }: ClusterGpus): number {
  const sizes = new Map(
    offers.toSorted((a, b) => a.cardsPerUnit - b.cardsPerUnit).map((it) => [it.resource, it.cardsPerUnit]),
  );
  const ofContainer = ({ resources }: Container) => {
    const units = (resource: string) => amountOf(getOwn(resources?.limits, resource) ?? 0);
    const cards = (resource: string) => units(resource) * (sizes.get(resource) ?? 0);
    const shared =
      sizes.get(hamiResource) === 0 ? units(hamiResource) * Math.max(cards(HAMI_MEMORY) || 1, cards(HAMI_CORES)) : 0;
    return shared + sum([...sizes.keys()].filter((it) => it !== HAMI_MEMORY && it !== HAMI_CORES).map(cards));
  };
  return sum(spec.containers.map(ofContainer));
}

function stateOf(node: KubeNode): NodeState {
  if (faultsOf(node).length > 0) return "failing";
  return !isReady(node) ? "not ready" : node.spec?.unschedulable ? "cordoned" : "healthy";
}

const isWaiting = ({ spec, status }: QueuedWorkload) =>
  spec.active !== false &&
  !status?.conditions?.some((it) => ["QuotaReserved", "Finished"].includes(it.type) && it.status === "True");

/** Kueue has a workload for such a pod. */
const isHeldByKueue = ({ spec }: KubePod) =>
  spec.schedulingGates?.some(({ name }) => name === "kueue.x-k8s.io/admission");

export function liveUse(fleet: Fleet, cluster: string, { nodes, pods, workloads }: ClusterSnapshot) {
  const gpus = fleet.gpusOn(cluster) as ClusterGpus;
  const levels = getOwn(fleet.spec.clusters, cluster)?.topology ?? [];
  const podsByNode = groupBy(pods, ({ spec }) => spec.nodeName);
  const ofProject = (namespace: string) =>
    ({ holder: "project", project: fleet.projectIn(cluster, namespace), cluster }) as const;
  const onNodes = nodes.flatMap((node) => {
    const labels = node.metadata?.labels;
    const pool = gpus.pools.find(({ label }) => label === getOwn(labels, POOL_LABEL));
    if (!pool?.gpus) return [];
    const offers = gpus.offers.filter((it) => it.pool === pool);
    const lines = (podsByNode.get(nameOf(node)) ?? []).map((pod) => ({
      ...ofProject(pod.metadata.namespace),
      pool: pool.name,
      inUse: cardsOf(pod, offers, gpus),
    }));
    const described: FleetNode = {
      cluster,
      pool: pool.name,
      node: nameOf(node),
      domain: levels.map((level) => getOwn(labels, level) ?? "unknown"),
      state: stateOf(node),
      faults: faultsOf(node).map(({ type, message }) => [type, message].filter(Boolean).join(": ")),
      gpus: pool.gpus.count,
      inUse: sum(lines.map(({ inUse }) => inUse)),
    };
    return { described, lines };
  });
  const waiting = [
    ...(podsByNode.get(undefined) ?? [])
      .filter((pod) => !isHeldByKueue(pod))
      .map((pod) => ({ ...ofProject(pod.metadata.namespace), queued: cardsOf(pod, gpus.offers, gpus) })),
    ...workloads.filter(isWaiting).map(({ metadata, spec }) => ({
      ...ofProject(metadata.namespace),
      queued: sum(spec.podSets.map(({ count, template }) => count * cardsOf(template, gpus.offers, gpus))),
    })),
  ];
  const lines: Line[] = [...onNodes.flatMap(({ lines }) => lines), ...waiting];
  return {
    nodes: onNodes.map(({ described }) => described),
    lines: lines.filter(({ inUse, queued }) => inUse ?? queued),
  };
}
