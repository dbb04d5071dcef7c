/**
 * Kueue blocks deleting a ClusterQueue that has admitted workloads, so the run would hang. This fails at once instead.
 */
import { Failure } from "../../base/failure";
import { list, quote } from "../../base/messages";
import type { KubeAccess } from "../../clients/kubernetes/kubeconfig";
import { unfinishedWorkloads, workloadName } from "../../clients/kubernetes/workloads";
import { inspect } from "../cluster/connect";
import { type Handler, stateOnly } from "../runtime/handler";

export interface Inputs {
  readonly access: KubeAccess;
  readonly queue: string;
}

export const queueGuard: Handler<Inputs> = {
  ...stateOnly,
  inputs: { access: "update", queue: "replace" },
  async delete({ access, queue }) {
    const all = await inspect(access, unfinishedWorkloads);
    const running = all.filter((it) => it.status?.admission?.clusterQueue === queue);
    if (running.length === 0) return;
    throw new Failure(
      `Queue ${quote(queue)} cannot be deleted while it runs ${list(running.map(workloadName), 30)}. Let these end, or delete them, and run again.`,
    );
  },
};
