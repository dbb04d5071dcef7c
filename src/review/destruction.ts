/** Summarizes a component's deletions and replacements, and their cause. */
import { sortedUnique } from "../base/data";
import { count, list } from "../base/messages";
import { idOf } from "../state/record";
import { type Casualty, type Change, newlyNamed } from "./changes";

export type Loss = "data" | "clusters" | "pools";

export interface Destruction {
  readonly id: string;
  readonly headline: string;
  readonly cause?: string;
  readonly projects: readonly string[];
  readonly losses: readonly Loss[];
  readonly steps: readonly { action: string; type: string; name: string; retained: boolean }[];
}

/** Matches the last part of a type, so that other providers' storage counts too. */
const HOLDS_DATA =
  /^(Namespace(Owner)?|PersistentVolume(Claim)?|CustomResourceDefinition|ResourceGroup|Cluster|VirtualMachine|Volume|Disk|Snapshot|Bucket|(Blob)?Container|StorageAccount|(File)?Share|FileSystem|Database|Table)(V\d)?$/;
const isMachine = ({ role }: Casualty) => role === "machine" || role === "machineSet";
const isMachineSet = ({ role }: Casualty) => role === "machineSet";

function causeOf({ before, after, casualties, cause }: Change): string | undefined {
  if (cause) return cause;
  if (before && !after) return "it is no longer declared";
  const was = before?.summary;
  const is = after?.summary;
  if (was?.flavor !== is?.flavor) return `its flavor changes from ${was?.flavor} to ${is?.flavor}`;
  const rebuilt = newlyNamed("replace", was, is);
  if (rebuilt.length > 0) return `replace names ${list(rebuilt, 4)}`;
  const machines = casualties.filter((it) => it.action === "replace" && isMachine(it));
  const properties = sortedUnique((machines.length > 0 ? machines : casualties).flatMap(({ reasons }) => reasons));
  if (properties.length > 0) return `its ${list(properties, 4)} changed`;
  if (was?.size && is?.size && is.size.max < was.size.max) return `it shrinks from ${was.size.max} to ${is.size.max}`;
  if (was?.kubernetes !== is?.kubernetes) return "its Kubernetes version changes";
  return casualties.every(({ action }) => action === "delete") ? "these are no longer declared" : undefined;
}

/** How many of a pool's nodes are lost. Those of an existing cluster only lose their labels. */
function nodesLost({ before, after }: Change, gone: readonly Casualty[]): number {
  const whole = before?.summary.size?.max ?? 0;
  return gone.some(isMachineSet) || (before && !after) ? whole : gone.filter(isMachine).length;
}

function lossesOf({ kind, before, after, addsMachines }: Change, gone: readonly Casualty[]): Loss[] {
  const isPool = kind === "pool" || kind === "compute-pool";
  const isRebuilt = gone.some((it) => isMachine(it) && (it.action === "replace" || addsMachines));
  const has = (types: RegExp) => gone.some(({ type }) => types.test(type));
  const losesCluster =
    gone.some(({ role }) => role === "cluster") ||
    // Its control plane moves to another network, where no new node can join the old ones.
    (kind === "cluster" && gone.some(({ type, action }) => type === "Port" && action === "replace")) ||
    (kind === "virtual-cluster" && has(/^(Namespace(Owner)?|Release)$/));
  const found = {
    // But for scratch volumes, a cluster's nodes hold nothing that outlives a pod.
    data:
      losesCluster ||
      (before?.summary.scratch !== undefined && gone.some(isMachine)) ||
      has(HOLDS_DATA) ||
      (kind !== "pool" && kind !== "cluster" && has(/^Instance$/)),
    clusters: losesCluster,
    pools: isPool && (isRebuilt || gone.some(isMachineSet) || (before !== undefined && !after)),
  };
  return (["data", "clusters", "pools"] as const).filter((loss) => found[loss]);
}

export function destructionOf(change: Change): Destruction | undefined {
  const { kind, name, before, after, casualties } = change;
  const isRemoved = kind === "resource" ? casualties[0]?.action === "delete" : before !== undefined && !after;
  if (casualties.length === 0 && !isRemoved) return undefined;
  const gone = casualties.filter(({ isRetained, isPointer }) => !isRetained && !isPointer);
  const losses = lossesOf(change, gone);

  const isReplaced = kind === "resource" || losses.includes("pools") || losses.includes("clusters");
  const verb = isRemoved ? "Removes" : isReplaced ? "Replaces" : "Destroys part of";
  const nodes = nodesLost(change, gone);
  const gpu = before?.summary.gpu;
  const size = [count(nodes, "node"), ...(gpu ? [count(nodes * gpu.perNode, `${gpu.model} GPU`)] : [])].join(", ");
  const adopted = before?.summary.clusters?.flatMap(({ cluster, adopted }) => (adopted ? cluster : [])) ?? [];
  const staying = kind === "dataset" ? "its data" : adopted.length > 0 && `its namespace on ${list(adopted)}`;
  const scratch = kind === "pool" && losses.includes("data") ? ", and their scratch volumes" : "";
  const extent = nodes > 0 ? `: ${size}${scratch}` : isRemoved && staying ? `, but not ${staying}` : "";
  return {
    id: idOf(change),
    headline: `${verb} ${kind.replaceAll("-", " ")} ${name}${extent}`,
    cause: kind === "resource" && isRemoved ? "it is no longer declared" : causeOf(change),
    projects: kind === "project" ? [] : change.projects(),
    losses,
    steps: casualties.map(({ action, type, name, isRetained }) => ({ action, type, name, retained: isRetained })),
  };
}
