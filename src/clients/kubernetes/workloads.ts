/** Kueue's record of each job and pod that it queues. */
import { KUEUE_API } from "../../model/scheduling/kueue-objects";
import type { KubernetesApi, V1ObjectMeta } from "./api";

export interface KueueWorkload {
  readonly metadata: V1ObjectMeta;
  readonly spec: {
    readonly podSets: readonly {
      readonly topologyRequest?: Readonly<
        Partial<Record<"required" | "preferred" | "podSetSliceRequiredTopology", string>>
      >;
    }[];
  };
  readonly status?: {
    readonly admission?: {
      readonly clusterQueue: string;
      readonly podSetAssignments?: readonly { readonly flavors?: Readonly<Record<string, string>> }[];
    };
    readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  };
}

export async function unfinishedWorkloads(api: KubernetesApi): Promise<KueueWorkload[]> {
  const all = await api.listIfKnown<KueueWorkload>(`/apis/${KUEUE_API}/workloads`);
  return all.filter(({ status }) => !status?.conditions?.some((it) => it.type === "Finished" && it.status === "True"));
}

/** That of its job or pod. */
export function workloadName({ metadata: { namespace, name, ownerReferences } }: KueueWorkload): string {
  const [owner] = ownerReferences ?? [];
  return `${owner?.kind ?? "Workload"} ${namespace}/${owner?.name ?? name}`;
}
