/**
 * The settings that quotas, targets, VMs and virtual clusters need on their clusters. A platform file gets them automatically.
 */
import { CLOUDS } from "../../clouds/rules";
import { getOwn, mapValues, sortedEntries } from "../base/data";
import { isPoolKey } from "../model/quota/pool-grants";
import { clustersOf, dispatcherOf, pairsOf } from "../model/targets/edges";
import { sharedPoolLabel } from "../model/virtual-cluster/plan";
import type { ClusterSpec, PlatformSpec } from "../spec";

function withNeeds(
  name: string,
  cluster: ClusterSpec,
  { targets, autoscalingVms, virtualClusters }: PlatformSpec,
): ClusterSpec {
  const related = sortedEntries(targets)
    .map(([, target]) => target)
    .filter((target) => clustersOf(target).includes(name));
  const guests = sortedEntries(virtualClusters).filter(([, it]) => it.cluster === name && new Set(it.pools).size > 1);
  const labelsFor = (pool: string) =>
    Object.fromEntries(
      guests.filter(([, it]) => it.pools?.includes(pool)).map(([key]) => [sharedPoolLabel(key), "true"]),
    );
  const hasBundle = cluster.bundle !== undefined;
  return {
    ...cluster,
    ...(hasBundle &&
      related.length > 0 && {
        apps: {
          ...Object.fromEntries(related.map((target) => [dispatcherOf(target).app, "on" as const])),
          ...cluster.apps,
        },
      }),
    ...(hasBundle &&
      sortedEntries(autoscalingVms).some(([, vm]) => vm.cluster === name) && { neonvm: cluster.neonvm ?? {} }),
    ...(related.some(({ optional }) => optional?.includes(name)) && { optional: cluster.optional ?? true }),
    ...(guests.length > 0 && {
      pools: mapValues(cluster.pools, (pool, key) => ({ ...pool, labels: { ...pool.labels, ...labelsFor(key) } })),
    }),
  };
}

/** The clusters on which a project names a pool, and those on which one has a weight. */
function queueNeedsOf({ projects }: PlatformSpec) {
  const all = Object.values(projects ?? {});
  const quotas = all.flatMap(({ clusters, borrowing }) => [...sortedEntries(clusters), ...sortedEntries(borrowing)]);
  return {
    byPool: new Set(quotas.flatMap(([cluster, quota]) => (Object.keys(quota).some(isPoolKey) ? cluster : []))),
    weighted: new Set(all.flatMap(({ weight, clusters }) => (weight === undefined ? [] : Object.keys(clusters ?? {})))),
  };
}

function withQueueNeeds(name: string, cluster: ClusterSpec, needs: ReturnType<typeof queueNeedsOf>): ClusterSpec {
  if (cluster.queueing !== "kueue" || cluster.bundle === undefined) return cluster;
  const setting = getOwn(cluster.apps, "kueue");
  const isConfiguredHere = (typeof setting === "object" ? setting.state : setting) !== "external";
  return {
    ...cluster,
    ...(needs.byPool.has(name) && { quotaBy: cluster.quotaBy ?? "pool" }),
    ...(needs.weighted.has(name) && isConfiguredHere && { kueue: { fairSharing: true, ...cluster.kueue } }),
  };
}

export function withImplied(spec: PlatformSpec): PlatformSpec {
  const needs = queueNeedsOf(spec);
  const clusters = mapValues(spec.clusters, (cluster, name) =>
    withNeeds(name, withQueueNeeds(name, cluster, needs), spec),
  );
  return CLOUDS.reduce<PlatformSpec>((platform, cloud) => cloud.withImplied?.(platform) ?? platform, {
    ...spec,
    clusters,
  });
}

/** The clusters to which Admiralty may send a project's pods from one cluster. */
export function forwardingsOf(project: string, cluster: string, { targets }: PlatformSpec): string[] {
  const sending = sortedEntries(targets).filter(([, it]) => it.project === project && dispatcherOf(it).usesProxyPods);
  return sending
    .flatMap(([, target]) => pairsOf(target))
    .filter(({ from }) => from === cluster)
    .map(({ to }) => to);
}
