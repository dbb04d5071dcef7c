/** Kueue never again admits work that names a topology level which its flavor has lost. */
import { Failure } from "../../base/failure";
import { list } from "../../base/messages";
import { type KueueWorkload, unfinishedWorkloads, workloadName } from "../../clients/kubernetes/workloads";
import type { KubeAccess } from "../../clients/kubernetes/kubeconfig";
import { HOSTNAME_LEVEL } from "../../model/scheduling/topology";
import { clusterNameIn, inspect } from "../cluster/connect";
import { forceHint, guardOf, isForced } from "../runtime/force";

const levelsNamedBy = ({ spec }: KueueWorkload) =>
  spec.podSets.flatMap(({ topologyRequest: { required, preferred, podSetSliceRequiredTopology } = {} }) => [
    required,
    preferred,
    podSetSliceRequiredTopology,
  ]);

const runsIn = (flavor: string, { status }: KueueWorkload) =>
  status?.admission?.podSetAssignments?.some(({ flavors = {} }) => Object.values(flavors).includes(flavor));

export async function refuseLostLevels(access: KubeAccess, flavor: string, lost: readonly string[]): Promise<void> {
  if (lost.length === 0) return;
  const stranded = (await inspect(access, unfinishedWorkloads)).filter((workload) => {
    const named = lost.filter((level) => levelsNamedBy(workload).includes(level));
    // Waiting work has no flavor yet. Every flavor with a topology has the node's level, so another may still take it.
    return workload.status?.admission
      ? named.length > 0 && runsIn(flavor, workload)
      : named.some((it) => it !== HOSTNAME_LEVEL);
  });
  const guard = guardOf("topology-level", [clusterNameIn(access), flavor]);
  if (stranded.length === 0 || isForced(guard)) return;
  throw new Failure(
    `Flavor ${flavor} would lose the topology level ${list(lost)}, which ${list(stranded.map(workloadName), 30)} ask for. Kueue would never admit these again. Let them end, or keep the level until then. To go on, run ${forceHint(guard)}.`,
  );
}
