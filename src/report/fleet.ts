/** What a platform file says of its pools and projects. It counts as a review does: each pool at its largest. */
import { getOwn, groupBy, sortedEntries } from "../base/data";
import { sum } from "../base/numbers";
import type { CheckedPlatform } from "../platform/check";
import type { Declaration, GrantedCards } from "../platform/declarations";
import { gpusOf, monthlyCostOf, nodesOf, unpricedNodes } from "../review/totals";
import type { PlatformSpec } from "../spec";
import { idOf } from "../state/record";
import { type Line, poolName } from "./lines";

export interface FleetPool {
  readonly cluster?: string;
  readonly pool: string;
  readonly model: string;
  readonly nodes: number;
  readonly offered: number;
  readonly sharing?: string;
  /** For each card of a node, its slices, with the part of the card that each takes. */
  readonly layout?: readonly (readonly { readonly profile: string; readonly share: number }[])[];
  readonly hourlyPricePerGpu?: number;
}

const isPool = ({ kind }: Declaration) => kind === "pool" || kind === "compute-pool";
const placeOf = ({ kind, name, summary }: Declaration) =>
  kind === "cluster" ? { cluster: name } : { cluster: summary.cluster, pool: summary.name ?? "" };

/** An overcommitted pool costs no more for that, so its projects divide the cost. */
function linesOf(it: Declaration, grants: readonly GrantedCards[]): Line[] {
  const [place, offered, cost] = [placeOf(it), gpusOf(it), monthlyCostOf(it)];
  const owner = it.kind === "cluster" ? undefined : (it.summary.project ?? it.summary.exclusiveTo);
  if (!it.summary.gpu)
    return cost > 0 ? [{ holder: owner ? "project" : "shared", project: owner, ...place, monthlyCost: cost }] : [];
  const held = it.kind === "compute-pool" && owner ? [{ project: owner, cards: offered }] : grants;
  const granted = sum(held.map(({ cards }) => cards));
  const part = (gpus: number) => ({ ...place, gpus, monthlyCost: cost && (cost * gpus) / Math.max(offered, granted) });
  return [
    ...held.map(({ project, cards }): Line => ({ holder: "project", project, ...part(cards) })),
    { holder: "ungranted", ...part(Math.max(0, offered - granted)) },
  ];
}

export class Fleet {
  readonly spec: PlatformSpec;
  readonly pools: readonly FleetPool[];
  readonly lines: readonly Line[];
  readonly unpriced: readonly string[];
  private readonly projectsByNamespace = new Map<string, string>();

  /** `checked` must have its declarations. */
  constructor(private readonly checked: CheckedPlatform & { readonly spec: PlatformSpec }) {
    const { spec, declarations = [], grants = [] } = checked;
    const byPool = groupBy(grants, poolName);
    const machines = declarations.filter((it) => isPool(it) || it.kind === "cluster");
    this.spec = spec;
    this.pools = machines.filter(({ summary }) => summary.gpu).map((it) => this.poolOf(it));
    this.unpriced = machines.filter((it) => unpricedNodes(it) > 0).map(idOf);
    this.lines = [
      ...machines.flatMap((it) => linesOf(it, it.kind === "pool" ? (byPool.get(it.name) ?? []) : [])),
      ...grants.flatMap(({ project, cluster, pool, cards }): Line[] =>
        pool ? [] : [{ holder: "project", project, cluster, gpus: cards }],
      ),
    ];
    for (const { kind, name, summary } of declarations.filter(
      ({ kind }) => kind === "project" || kind === "virtual-cluster",
    ))
      for (const { cluster } of summary.clusters ?? [summary])
        this.projectsByNamespace.set(
          `${cluster}/${summary.namespace}`,
          kind === "project" ? name : (summary.project ?? name),
        );
  }

  /** Those that have GPUs. */
  get clusters(): string[] {
    return [...new Set(this.pools.flatMap(({ cluster }) => cluster ?? []))];
  }

  gpusOn(cluster: string) {
    return getOwn(this.checked.sites, cluster)?.clusterGpus;
  }

  projectIn(cluster: string, namespace: string): string {
    return this.projectsByNamespace.get(`${cluster}/${namespace}`) ?? `namespace:${namespace}`;
  }

  private poolOf(it: Declaration): FleetPool {
    const { cluster, name: pool = "", gpu, sharing, hourlyPricePerNode } = it.summary;
    const offers = this.gpusOn(cluster ?? "")?.offers.filter((offer) => offer.pool.name === pool) ?? [];
    const slicesOf = (layout: Record<string, number>) =>
      sortedEntries(layout).flatMap(([profile, length]) => {
        const share = (offers.find((offer) => offer.profile === profile)?.cardsPerUnit ?? 0) * (sharing?.replicas ?? 1);
        return Array.from({ length }, () => ({ profile, share }));
      });
    const { model = "", perNode = 1 } = gpu ?? {};
    const layouts = sharing?.mig ?? (sharing?.vnpu && Array.from({ length: perNode }, () => sharing.vnpu ?? {}));
    return {
      cluster,
      pool,
      model,
      nodes: nodesOf(it),
      offered: gpusOf(it),
      sharing: sharing?.mode,
      layout: layouts?.map(slicesOf),
      hourlyPricePerGpu: hourlyPricePerNode === undefined ? undefined : hourlyPricePerNode / perNode,
    };
  }
}
