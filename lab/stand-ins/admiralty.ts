/** Stands in for Admiralty in one respect: each Target gets its virtual node. No pod is ever sent. */
import type { V1ObjectMeta } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import { KubernetesApi, NODES } from "../../src/clients/kubernetes/api";
import type { KubeAccess } from "../../src/clients/kubernetes/kubeconfig";
import { virtualNode } from "../kubernetes/nodes";

const GROUP = "multicluster.admiralty.io";

export async function addVirtualNodes(access: KubeAccess): Promise<void> {
  const api = await KubernetesApi.connect(access);
  for (const target of await api.listIfKnown<{ metadata: V1ObjectMeta }>(`/apis/${GROUP}/v1alpha1/targets`)) {
    const { namespace = "", name = "" } = target.metadata;
    const { metadata, ...node } = virtualNode(`${namespace}-${name}`);
    if (await api.find(`${NODES}/${metadata?.name}`)) continue;
    const labels = { ...metadata?.labels, [`${GROUP}/target-name`]: name, [`${GROUP}/target-namespace`]: namespace };
    await api.request("POST", NODES, { ...node, metadata: { ...metadata, labels } });
  }
}
