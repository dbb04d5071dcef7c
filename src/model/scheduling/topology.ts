/** Which pools Kueue places by topology, and over which levels. */
import { list, quote } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import type { ClusterSpec } from "../../spec";
import { NVLINK_LEVEL } from "../fabric/compute-domains";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import type { Pool } from "../gpu/pool";
import { KUEUE_GROUP } from "./kueue-objects";

export type TopologySettings = Pick<ClusterSpec, "queueing" | "quotaBy" | "topology">;

export const HOSTNAME_LEVEL = "kubernetes.io/hostname";
const MOST_LEVELS = 16;

/** On a pod template. */
export const TOPOLOGY_ANNOTATIONS = {
  preferred: `${KUEUE_GROUP}/podset-preferred-topology`,
  required: `${KUEUE_GROUP}/podset-required-topology`,
  sliceLevel: `${KUEUE_GROUP}/podset-slice-required-topology`,
  sliceSize: `${KUEUE_GROUP}/podset-slice-size`,
};

export const hasTopology = ({ queueing, topology }: TopologySettings, { pools }: ClusterGpus): boolean =>
  queueing === "kueue" && (topology !== undefined || pools.some(({ nvlinkDomain }) => nvlinkDomain));

export const isQuotaByPool = (settings: TopologySettings, clusterGpus: ClusterGpus): boolean =>
  (settings.queueing === "kueue" && settings.quotaBy === "pool") || hasTopology(settings, clusterGpus);

/** Kueue places work only on nodes that exist, so an autoscaler would never see a pod that waits. */
const growsUnasked = ({ size, provisioningClass }: Pool) => size.min < size.max && provisioningClass === undefined;

/** The levels that a pool's nodes have, widest first. */
export function levelsOf({ nvlinkDomain }: Pool, { topology = [] }: TopologySettings): string[] {
  const declared = topology.filter((it) => it !== HOSTNAME_LEVEL && (nvlinkDomain || it !== NVLINK_LEVEL));
  return [...new Set([...declared, ...(nvlinkDomain ? [NVLINK_LEVEL] : []), HOSTNAME_LEVEL])];
}

/** HAMi's nodes do not report the memory and cores that its pods ask for, so Kueue would find no room on them. */
export const isPlacedByKueue = (pool: Pool, settings: TopologySettings, clusterGpus: ClusterGpus): boolean =>
  hasTopology(settings, clusterGpus) && !growsUnasked(pool) && !pool.gpus?.hami;

function checkLevels(levels: readonly string[], report: ProblemReport): void {
  levels.forEach((level, index) => {
    if (levels.indexOf(level) < index) report.at(index).error(`${quote(level)} is listed twice.`, "Keep one.");
    else if (level === HOSTNAME_LEVEL && index < levels.length - 1)
      report.at(index).error("A node is the narrowest level.", "List the widest first. This one is added by itself.");
  });
}

/** `report` is scoped to the cluster. */
export function checkTopology(settings: TopologySettings, clusterGpus: ClusterGpus, report: ProblemReport): void {
  const { queueing, quotaBy, topology } = settings;
  const { pools } = clusterGpus;
  const here = report.dependsOn(report.at("queueing"));
  if (queueing !== "kueue" && topology)
    here.at("topology").error("Only Kueue places jobs by topology.", "Add queueing: kueue.");
  if (queueing !== "kueue" && quotaBy === "pool")
    here.at("quotaBy").error("Only Kueue can count quota by pool.", "Add queueing: kueue.");
  if (quotaBy === "resource" && hasTopology(settings, clusterGpus))
    here.at("quotaBy").error("With topology or nvlinkDomain, quota is by pool.", "Remove this.");
  checkLevels(topology ?? [], report.at("topology"));
  if (pools.some((pool) => levelsOf(pool, settings).length > MOST_LEVELS))
    report
      .at("topology")
      .error(`Kueue takes ${MOST_LEVELS} levels, the node's and the rack's included.`, "List fewer.");
  for (const { name, provisioningClass } of isQuotaByPool(settings, clusterGpus) ? [] : pools)
    if (provisioningClass)
      here
        .at("pools", name, "provisioningClass")
        .error(
          "This needs a Kueue flavor for the pool.",
          "Give the cluster queueing: kueue, and topology or quotaBy: pool.",
        );
  const growing = hasTopology(settings, clusterGpus) ? pools.filter((it) => it.gpus && growsUnasked(it)) : [];
  if (growing[0])
    report
      .at("pools", growing[0].name, "size")
      .warn(
        `Kueue cannot place work on nodes that an autoscaler has yet to add, so jobs on pool ${list(growing.map(({ name }) => name))} only prefer close nodes, and their pods may start one by one.`,
        "If the autoscaler takes ProvisioningRequests, give the pool provisioningClass: best-effort-atomic-scale-up.autoscaling.x-k8s.io.",
      );
}
