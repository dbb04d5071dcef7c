/** A dataset reaches a project as a volume that is reserved for one claim, and whose data is never deleted. */
import { sortedEntries, sortedUnique } from "../../base/data";
import { list, quote } from "../../base/messages";
import { contentHash, joinedName, safeName } from "../../base/names";
import { derived } from "../../base/placeholders";
import type { ProblemReport } from "../../base/problems";
import { DATASET_LABEL } from "../../kubernetes/labels";
import type { Volume } from "../../kubernetes/pod";
import { amountOf } from "../../kubernetes/quantity";
import type { DatasetAccess, DatasetSpec, NfsSpec } from "../../spec";
import type { Exclusion } from "../admission/exclusion";
import type { QuotaLimits } from "../quota/quota";

export interface Mount extends DatasetSpec {
  readonly name: string;
  readonly access: DatasetAccess;
}

/** A claim counts against the project's storage by what it asks for, and shows the size of the volume that it gets. */
const REQUEST = "1Mi";
export const CLAIM_ROOM: QuotaLimits = { "requests.storage": REQUEST, persistentvolumeclaims: "1" };

const folderOf = (path: string) => path.replace(/\/?$/, "/");

export type DatasetSource = Pick<DatasetSpec, "nfs" | "csi">;

export const addressOf = ({ nfs, csi }: DatasetSource): string =>
  nfs ? `${nfs.server}:${nfs.path}` : `${csi?.driver}:${csi?.volumeHandle}`;

/** The keys of each source are hashed into its volumes' names, and so are frozen. */
function volumeSource({ nfs, csi }: DatasetSource, readOnly: boolean) {
  if (nfs) return { nfs: { server: nfs.server, path: nfs.path, readOnly } };
  return { csi: derived(csi, (it) => csiSource(it, readOnly)) };
}

function csiSource(csi: DatasetSource["csi"], readOnly: boolean) {
  const { driver = "", volumeHandle = "", volumeAttributes, secretRef } = csi ?? {};
  const [namespace, name] = secretRef?.split("/") ?? [];
  const secret = name === undefined ? undefined : { namespace, name };
  return { driver, volumeHandle, volumeAttributes, readOnly, nodeStageSecretRef: secret, nodePublishSecretRef: secret };
}

export function checkDataset({ size, clusters, nfs, csi }: DatasetSpec, report: ProblemReport): void {
  if (!nfs === !csi)
    report
      .dependsOn(report.at("nfs"), report.at("csi"))
      .error("A dataset is either on nfs or on csi.", "Give one of the two.");
  if (amountOf(size) < amountOf(REQUEST))
    report.at("size").error(`${size} is less than ${REQUEST}.`, "Write it with a unit, as in 2Ti.");
  if (clusters.length === 0) report.at("clusters").error("The dataset is in no cluster.", "Name one.");
}

/** `report` is scoped to the project. */
export function planMounts(
  grants: Readonly<Record<string, DatasetAccess>> | undefined,
  clusters: readonly string[],
  find: (name: string, from: ProblemReport) => DatasetSpec | undefined,
  report: ProblemReport,
): Mount[] {
  return sortedEntries(grants).flatMap(([name, access]) => {
    const here = report.at("datasets", name);
    const dataset = find(name, here);
    if (!dataset) return [];
    if (dataset.clusters.some((cluster) => clusters.includes(cluster))) return { ...dataset, name, access };
    here
      .dependsOn(report.at("clusters"))
      .error(
        `Dataset ${quote(name)} is on ${list(dataset.clusters)}, and the project is not.`,
        "Add a cluster to one of the two.",
      );
    return [];
  });
}

export function mountObjects({ name, access, size, nfs, csi }: Mount, namespace: string) {
  const claim = safeName(name);
  const readOnly = access === "readOnly";
  const source = volumeSource({ nfs, csi }, readOnly);
  const { mountOptions = [] } = nfs ?? csi ?? {};
  // A volume's source cannot change, so another source is another volume.
  const volumeName = `dataset-${joinedName([name, namespace])}-${derived(source.nfs ?? source.csi, contentHash)}`;
  const labels = { [DATASET_LABEL]: claim };
  // The empty class keeps the cluster's default from provisioning anything.
  const common = { accessModes: [readOnly ? "ReadOnlyMany" : "ReadWriteMany"], storageClassName: "" };
  return {
    volume: {
      metadata: { name: volumeName, labels },
      spec: {
        ...common,
        ...source,
        capacity: { storage: String(size) },
        mountOptions: [...(readOnly ? ["ro"] : []), ...sortedUnique(mountOptions)],
        persistentVolumeReclaimPolicy: "Retain",
        claimRef: { namespace, name: claim },
      },
    },
    claim: {
      metadata: { name: claim, namespace, labels },
      spec: { ...common, volumeName, resources: { requests: { storage: REQUEST } } },
    },
  };
}

export type MountObjects = ReturnType<typeof mountObjects>;

/** Whether a pod's own volume would show any of a dataset. NFS's CSI driver takes its attributes in any case. */
export function exposes({ nfs, csi }: Volume, source: DatasetSource): boolean {
  if (!source.nfs) return csi !== undefined && csi.driver === source.csi?.driver;
  const { server, path } = source.nfs;
  const isDetour = (theirs: string) => /\/\.{0,2}\//.test(folderOf(theirs));
  const overlaps = (theirs: string) =>
    isDetour(theirs) || folderOf(theirs).startsWith(folderOf(path)) || folderOf(path).startsWith(folderOf(theirs));
  const attributes = (name: string) =>
    sortedEntries(csi?.volumeAttributes).flatMap(([key, value]) => (key.toLowerCase() === name ? value : []));
  if (nfs) return nfs.server.toLowerCase() === server && overlaps(nfs.path);
  return (
    attributes("server").some((it) => it.toLowerCase() === server) &&
    (attributes("share").some((it) => overlaps(it.replace(/^\/?/, "/"))) ||
      attributes("subdir").some((it) => it.includes("..")))
  );
}

function exposesExport({ server, path }: NfsSpec): string {
  const ours = JSON.stringify(folderOf(path));
  const isOurs = (theirs: string) => `${theirs}.lowerAscii() == ${JSON.stringify(server)}`;
  const overlaps = (theirs: string) =>
    `[${theirs}].map(p, p.endsWith("/") ? p : p + "/").exists(p, p.matches("/[.]{0,2}/") || p.startsWith(${ours}) || ${ours}.startsWith(p))`;
  const hasAttribute = (key: string, test: string) =>
    `v.csi.?volumeAttributes.orValue({}).exists(k, k.lowerAscii() == "${key}" && [v.csi.volumeAttributes[k]].exists(a, ${test}))`;
  return [
    `has(v.nfs) && ${isOurs("v.nfs.server")} && ${overlaps("v.nfs.path")}`,
    `has(v.csi) && ${hasAttribute("server", isOurs("a"))} && (${hasAttribute("share", overlaps('a.startsWith("/") ? a : "/" + a'))} || ${hasAttribute("subdir", 'a.contains("..")')})`,
  ].join(" || ");
}

/**
 * Pod Security's `baseline` lets any pod mount an export by its address, which would bypass the grants. Mirrors
 * `exposes`. Only a CSI driver knows what its attributes mean, so all its inline volumes are refused.
 */
export function datasetExclusion(name: string, { nfs, csi }: DatasetSource): Exclusion {
  const isExposed = nfs ? derived(nfs, exposesExport) : `has(v.csi) && v.csi.driver == ${JSON.stringify(csi?.driver)}`;
  return {
    name: `gpu-platform-dataset-${safeName(name)}`,
    resource: "pods",
    allowedIf: `request.operation != "CREATE" || !object.spec.?volumes.orValue([]).exists(v, ${isExposed})`,
    message: `This ${nfs ? "export" : "driver"} holds dataset ${name}. Mount the claim ${safeName(name)}, which a project gets under datasets.`,
  };
}
