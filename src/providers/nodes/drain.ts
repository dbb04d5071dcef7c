import { list } from "../../base/messages";
import {
  hasStatus,
  type KubernetesApi,
  NAMESPACES,
  NODES,
  untilCluster,
  type V1Node,
} from "../../clients/kubernetes/api";
import { podsOn } from "../../clients/kubernetes/pods";
import { isQuarantined, isReady } from "../../kubernetes/node";
import { belongsToNode, type KubePod, podId } from "../../kubernetes/pod";
import { forceHint, guardOf, isForced } from "../runtime/force";

export const drainGuard = (node: string) => guardOf("drain", [node], node);

/** Says why the pod is still there. */
async function evict(api: KubernetesApi, pod: KubePod): Promise<string> {
  const { name, namespace, deletionTimestamp } = pod.metadata;
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
  try {
    if (!deletionTimestamp) await api.request("POST", `${NAMESPACES}/${namespace}/pods/${name}/eviction`, eviction);
  } catch (error) {
    if (hasStatus(error, 429)) return `${podId(pod)} (held by a disruption budget)`;
    if (!hasStatus(error, 404)) throw error;
  }
  return `${podId(pod)} (ending)`;
}

/** Evicts a node's pods, within their disruption budgets. `outcome` ends the error message about pods that remain. */
export function evictAll(api: KubernetesApi, name: string, seconds: number, outcome: string): Promise<void> {
  return untilCluster(seconds, async () => {
    const isAlive = isReady((await api.find<V1Node>(`${NODES}/${name}`)) ?? {});
    // A dead node has no kubelet to confirm that its pods have terminated.
    const mustLeave = (pod: KubePod) => !belongsToNode(pod) && (isAlive || !pod.metadata.deletionTimestamp);
    const left = await Promise.all((await podsOn(api, name)).filter(mustLeave).map((pod) => evict(api, pod)));
    if (left.length > 0) return `node ${name} still runs ${list(left, 30)}, ${outcome}`;
  });
}

/** Cordons and drains a node whose machine will be deleted. If that fails, the node is uncordoned. */
export async function drainForRemoval(api: KubernetesApi, name: string, seconds: number): Promise<void> {
  const path = `${NODES}/${name}`;
  const before = isForced(drainGuard(name)) ? undefined : await api.find<V1Node>(path);
  if (!before) return;
  const cordon = (unschedulable?: boolean) =>
    api.modify<V1Node>(
      path,
      (node) => (node.spec = { ...node.spec, unschedulable: isQuarantined(node) || unschedulable }),
    );
  await cordon(true);
  try {
    const remedy = `Let them end, raise drainTimeout, or kill them by running ${forceHint(drainGuard(name))}.`;
    await evictAll(api, name, seconds, `so its server stays. ${remedy}`);
  } catch (error) {
    await cordon(before.spec?.unschedulable).catch(() => undefined);
    throw error;
  }
}
