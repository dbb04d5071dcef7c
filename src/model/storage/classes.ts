/** Storage and snapshot classes: the declared ones, and one for each pool's scratch disks. */
import { getOwn, groupBy, sortedEntries, sortedUnique } from "../../base/data";
import { list } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { POOL_LABEL } from "../../kubernetes/labels";
import type { KubeObject } from "../../kubernetes/object";
import type { ClusterSpec, SnapshotClassSpec, StorageClassSpec } from "../../spec";
import type { Pool } from "../gpu/pool";
import { SNAPSHOT_CLASS_DEFAULTS, STORAGE_CLASS_DEFAULTS } from "./schema";

export const SCRATCH_PROVISIONER = "gpu-platform/scratch";

const STORAGE_CLASS = {
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  isAppliedClientSide: true,
  immutable: ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
};

export const scratchClassName = ({ label }: Pick<Pool, "label">): string => `scratch-${label}`;

export const scratchClass = (pool: Pool): KubeObject => ({
  ...STORAGE_CLASS,
  metadata: { name: scratchClassName(pool), annotations: { defaultVolumeType: "local" } },
  body: {
    provisioner: SCRATCH_PROVISIONER,
    parameters: { nodePath: pool.scratch?.path },
    reclaimPolicy: "Delete",
    volumeBindingMode: "WaitForFirstConsumer",
    allowedTopologies: [{ matchLabelExpressions: [{ key: POOL_LABEL, values: [pool.label] }] }],
  },
});

const metadataOf = (name: string, group: string, isDefault = false) => ({
  name,
  ...(isDefault && { annotations: { [`${group}.kubernetes.io/is-default-class`]: "true" } }),
});

export function storageClass(name: string, spec: StorageClassSpec): KubeObject {
  const { provisioner, parameters, allowVolumeExpansion, mountOptions } = spec;
  const {
    reclaimPolicy = STORAGE_CLASS_DEFAULTS.reclaimPolicy,
    volumeBindingMode = STORAGE_CLASS_DEFAULTS.volumeBindingMode,
  } = spec;
  return {
    ...STORAGE_CLASS,
    metadata: metadataOf(name, "storageclass", spec.default),
    body: {
      provisioner,
      parameters,
      reclaimPolicy,
      volumeBindingMode,
      allowVolumeExpansion,
      mountOptions: mountOptions && sortedUnique(mountOptions),
    },
  };
}

export function snapshotClass(name: string, spec: SnapshotClassSpec): KubeObject {
  const { driver, parameters, deletionPolicy = SNAPSHOT_CLASS_DEFAULTS.deletionPolicy } = spec;
  return {
    apiVersion: "snapshot.storage.k8s.io/v1",
    kind: "VolumeSnapshotClass",
    metadata: metadataOf(name, "snapshot.storage", spec.default),
    body: { driver, parameters, deletionPolicy },
  };
}

export function checkClasses(
  { storageClasses, snapshotClasses }: Pick<ClusterSpec, "storageClasses" | "snapshotClasses">,
  pools: readonly Pool[],
  report: ProblemReport,
): void {
  const refuseRivals = (key: string, names: readonly string[]) => {
    if (names.length > 1)
      report.at(key, names[1] ?? "", "default").error(`${list(names)} are each the default.`, "Keep one.");
  };
  refuseRivals(
    "storageClasses",
    sortedEntries(storageClasses).flatMap(([name, it]) => (it.default ? name : [])),
  );
  const defaults = sortedEntries(snapshotClasses).filter(([, it]) => it.default);
  for (const rivals of groupBy(defaults, ([, { driver }]) => driver).values())
    refuseRivals(
      "snapshotClasses",
      rivals.map(([name]) => name),
    );
  for (const pool of pools.filter((it) => it.scratch && getOwn(storageClasses, scratchClassName(it))))
    report
      .at("storageClasses", scratchClassName(pool))
      .error(`Pool ${pool.name} has this class for its scratch.`, "Choose another name.");
}
