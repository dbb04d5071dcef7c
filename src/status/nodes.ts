/** Compares a node with its pool's summary. */
import { getOwn, sortedEntries, sortedUnique } from "../base/data";
import { count, list } from "../base/messages";
import { sum } from "../base/numbers";
import { MIG_CONFIG_LABEL } from "../kubernetes/labels";
import { faultsOf, isReady, type KubeNode, nameOf } from "../kubernetes/node";
import { belongsToNode, type KubePod, podId } from "../kubernetes/pod";
import { amountOf } from "../kubernetes/quantity";
import { HAMI_CORES, HAMI_MEMORY, rdmaResourceOf } from "../model/gpu/offers";
import { isWholeCard } from "../model/gpu/sharing";
import type { Summary } from "../state/summary";
import { broken, degraded, type Finding, HEALTHY, noted, REFRESH } from "./findings";

/** NVIDIA's GPU operator sets these labels. */
const RUNNING_DRIVER = "nvidia.com/cuda.driver-version.full";
const UPGRADE_STATE = "nvidia.com/gpu-driver-upgrade-state";

export const nodeReadiness = (node: KubeNode): Finding =>
  isReady(node) ? HEALTHY : broken(`Node ${node.metadata?.name} is not ready.`);

/** `declared` are the node names in the state. It is empty for a pool whose cloud names its nodes, or that selects them. */
export function missingNodeFindings(nodes: readonly KubeNode[], declared: readonly string[], pool: Summary): Finding[] {
  const least = pool.stopped ? 0 : (pool.size?.min ?? 0);
  const present = new Set(nodes.map(nameOf));
  const missing = declared.filter((name) => !present.has(name));
  const sentences = [
    ...(nodes.length < least ? [`It has ${nodes.length} of ${count(least, "node")}.`] : []),
    ...(missing.length > 0 ? [`The cluster lacks ${list(missing, 50)}.`] : []),
  ];
  return sentences.length > 0 ? [broken(sentences.join(" "))] : [];
}

/** The number of cards, slices or shares that a node should offer. */
function declaredDevices({ gpu, sharing }: Summary): number {
  if (sharing?.vnpu) return (gpu?.perNode ?? 0) * sum(Object.values(sharing.vnpu));
  const cards = sharing?.mig?.map((layout) => (isWholeCard(layout) ? 1 : sum(Object.values(layout))));
  return (cards ? sum(cards) : (gpu?.perNode ?? 0)) * (sharing?.hami?.tasksPerGpu ?? sharing?.replicas ?? 1);
}

export function poolNodeFinding(node: KubeNode, pool: Summary): Finding {
  const { name, labels } = node.metadata ?? {};
  const resource = pool.gpu?.resource;
  if (!isReady(node) || resource === undefined) return nodeReadiness(node);
  if (getOwn(labels, `${MIG_CONFIG_LABEL}.state`) === "failed")
    return broken(`The MIG change of node ${name} failed. See the log of its nvidia-mig-manager.`);
  const isDevice = (key: string) =>
    (key.startsWith(resource) || key.startsWith("nvidia.com/mig-")) && key !== HAMI_MEMORY && key !== HAMI_CORES;
  const offered = sum(
    sortedEntries(node.status?.allocatable).map(([key, amount]) => (isDevice(key) ? amountOf(amount) : 0)),
  );
  const declared = declaredDevices(pool);
  return offered < declared ? degraded(`Node ${name} offers ${offered} of ${count(declared, "GPU device")}.`) : HEALTHY;
}

export function driverFindings({ metadata: { name, labels } = {} }: KubeNode, { driver }: Summary): Finding[] {
  const running = getOwn(labels, RUNNING_DRIVER);
  const state = getOwn(labels, UPGRADE_STATE);
  if (state === "upgrade-failed")
    return [
      broken(
        `The driver roll-out failed on node ${name}. A GPU pod without a controller, or a disruption budget, may hold it up: see the node's events. If the new driver fails, go back to the former version.`,
      ),
    ];
  if (!driver || running === undefined || `${running}.`.startsWith(`${driver.version}.`)) return [];
  const progress = driver.paused ? "paused" : state === "wait-for-jobs-required" ? "waiting for its jobs" : "under way";
  return [degraded(`Node ${name} runs driver ${running}, not ${driver.version}. The roll-out is ${progress}.`)];
}

/** A node in maintenance may be off, or lack its GPUs, so only its cordon and pods are checked. */
export function maintenanceFinding({ metadata, spec }: KubeNode, pods: readonly KubePod[]): Finding {
  const subject = `Node ${metadata?.name} is in maintenance`;
  const left = pods.filter((pod) => !belongsToNode(pod));
  if (!spec?.unschedulable) return degraded(`${subject}, but not cordoned. ${REFRESH}`);
  return left.length > 0 ? degraded(`${subject}, but still runs ${list(left.map(podId))}.`) : noted(`${subject}.`);
}

export function fabricFindings(node: KubeNode, { fabric }: Summary): Finding[] {
  const resource = rdmaResourceOf({ fabric });
  if (fabric === undefined || !isReady(node) || amountOf(getOwn(node.status?.allocatable, resource) ?? 0) > 0)
    return [];
  return [
    degraded(
      `Node ${nameOf(node)} offers no ${resource}, so no job that uses fabric ${fabric} starts there. Check its cards, their driver and the network operator.`,
    ),
  ];
}

/** As its owner knows it: by its Job or the like, if it has one. */
const jobOf = (pod: KubePod) => {
  const [owner] = pod.metadata.ownerReferences ?? [];
  return owner ? `${owner.kind} ${pod.metadata.namespace}/${owner.name}` : `pod ${podId(pod)}`;
};

export function faultFinding(
  node: KubeNode,
  pods: readonly KubePod[],
  { maintenance = [], replace = [], flavor }: Summary,
): Finding {
  const name = nameOf(node);
  const faults = faultsOf(node).map(({ type, message }) =>
    message ? `${type} (${message.trim().slice(0, 200)})` : type,
  );
  const jobs = sortedUnique(pods.filter((pod) => !belongsToNode(pod)).map(jobOf));
  const line = (key: string, others: readonly string[]) => `\`${key}: [${[...others, name].join(", ")}]\``;
  const rebuild = flavor === undefined ? "" : `, or to rebuild it ${line("replace", replace)}`;
  return broken(
    `Node ${name} is failing${node.spec?.unschedulable ? ", and cordoned" : ""}: ${list(faults)}. It runs ${list(jobs, 8) || "no job"}. To empty it, give the pool ${line("maintenance", maintenance)}${rebuild}.`,
  );
}

/** For a node that is not in maintenance. */
export const cordonFindings = (node: KubeNode): Finding[] =>
  node.spec?.unschedulable
    ? [noted(`Node ${nameOf(node)} is cordoned, though not by maintenance. Whoever did that must lift it.`)]
    : [];
