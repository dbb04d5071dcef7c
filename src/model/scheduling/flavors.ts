/** The cluster's side of quota by pool: a ResourceFlavor for each pool, with its Topology and its admission check. */
import { sortedUnique } from "../../base/data";
import { contentHash } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import { POOL_LABEL } from "../../kubernetes/labels";
import type { KubeObject } from "../../kubernetes/object";
import type { Toleration } from "../../kubernetes/pod";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import { placementLabels } from "../gpu/node-template";
import type { Pool } from "../gpu/pool";
import { KUEUE_GROUP, kueueObject } from "./kueue-objects";
import { hasTopology, HOSTNAME_LEVEL, isPlacedByKueue, levelsOf, type TopologySettings } from "./topology";

/** Kueue's limit on a flavor's labels, and on its tolerations. */
const MOST_ENTRIES = 8;

/** For work without GPUs. Kueue places unannotated work by topology only if all of a queue's flavors have one. */
export const ANY_NODE_FLAVOR = "gpu-platform-nodes";

/** It never changes, since running work holds its quota and its nodes under this name. */
export const flavorName = ({ label }: Pick<Pool, "label">): string => `pool-${label}`;
export const admissionCheckName = ({ label }: Pool): string => `provision-${label}`;

export const hasFlavor = ({ gpus, rdma }: Pool): boolean => gpus !== undefined || rdma;

export function flavorLabels(pool: Pool): Pool["labels"] {
  const labels = placementLabels(pool);
  return Object.keys(labels).length > MOST_ENTRIES ? { [POOL_LABEL]: pool.label } : labels;
}

export const tolerationsOf = ({ taints }: Pool): Toleration[] =>
  taints.map(({ key, value = "", effect }) => ({ key, operator: "Equal", value, effect }));

/** A Topology cannot change, so other levels make another. */
const topologyName = (levels: readonly string[]) => `gpu-platform-${contentHash(levels)}`;

const finalized = (object: KubeObject, levels: readonly string[] = []): KubeObject => ({
  ...object,
  heldByKueue: { levels },
});

const topologyObject = (levels: readonly string[]) =>
  finalized(kueueObject("Topology", topologyName(levels), { levels: levels.map((nodeLabel) => ({ nodeLabel })) }));

function flavorObject(name: string, spec: object, levels: readonly string[] | undefined): KubeObject {
  const object = kueueObject("ResourceFlavor", name, {
    ...spec,
    ...(levels && { topologyName: topologyName(levels) }),
  });
  return { ...finalized(object, levels), after: levels && [topologyName(levels)] };
}

function provisioningObjects(pool: Pool): KubeObject[] {
  if (pool.provisioningClass === undefined) return [];
  const name = admissionCheckName(pool);
  const parameters = { apiGroup: KUEUE_GROUP, kind: "ProvisioningRequestConfig", name };
  return [
    kueueObject("ProvisioningRequestConfig", name, { provisioningClassName: pool.provisioningClass }),
    finalized(
      kueueObject("AdmissionCheck", name, { controllerName: `${KUEUE_GROUP}/provisioning-request`, parameters }),
    ),
  ];
}

export function flavorObjects(settings: TopologySettings, clusterGpus: ClusterGpus): KubeObject[] {
  const pools = clusterGpus.pools.filter(hasFlavor);
  const ofPools = pools.map((pool) => {
    const tolerations = tolerationsOf(pool).map(({ value, ...rest }) => ({ ...rest, ...(value && { value }) }));
    return flavorObject(
      flavorName(pool),
      { nodeLabels: flavorLabels(pool), ...(tolerations.length > 0 && { tolerations }) },
      isPlacedByKueue(pool, settings, clusterGpus) ? levelsOf(pool, settings) : undefined,
    );
  });
  const anyNode = flavorObject(ANY_NODE_FLAVOR, { nodeLabels: { "kubernetes.io/os": "linux" } }, [HOSTNAME_LEVEL]);
  const flavors = [...(hasTopology(settings, clusterGpus) ? [anyNode] : []), ...ofPools];
  const topologies = sortedUnique(flavors.map(({ heldByKueue }) => heldByKueue?.levels ?? []));
  return [
    ...topologies.filter((levels) => levels.length > 0).map(topologyObject),
    ...flavors,
    ...pools.flatMap(provisioningObjects),
  ];
}

/** `report` is scoped to the pools. */
export function checkFlavors({ pools }: ClusterGpus, report: ProblemReport): void {
  for (const { name, taints } of pools.filter(hasFlavor)) {
    if (taints.length > MOST_ENTRIES)
      report
        .at(name, "taints")
        .error(`The pool has ${taints.length} taints, and a Kueue flavor tolerates ${MOST_ENTRIES}.`, "Remove some.");
  }
}

/** The pools whose flavors have a topology. */
export const placedPools = (settings: TopologySettings, clusterGpus: ClusterGpus): Pool[] =>
  clusterGpus.pools.filter((pool) => hasFlavor(pool) && isPlacedByKueue(pool, settings, clusterGpus));
