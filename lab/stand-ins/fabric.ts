/**
 * Stands in for the network operator, its RDMA device plugin and NVIDIA's DRA driver. It acts on their objects, and not
 * on the library's plans. Every node counts as having the cards that a policy selects, and no traffic flows.
 */
import { parse } from "yaml";
import { canonicalJson, mapValues, sortedEntries } from "../../src/base/data";
import { KubernetesApi, type V1Node } from "../../src/clients/kubernetes/api";
import { applyObject, CRDS, type KubernetesObject } from "../../src/clients/kubernetes/objects";
import { CHANNEL_CLASS, NVLINK_LEVEL } from "../../src/model/fabric/compute-domains";
import { MELLANOX_API } from "../../src/model/fabric/fabric";
import { RDMA_LABEL } from "../../src/model/gpu/pool";
import { selects } from "../../src/model/gpu/selector";
import { type ControlPlane, kubeconfigOf } from "../kubernetes/control-plane";
import { afterChanges, NODES } from "../kubernetes/watch";
import { referenceCrds } from "../upstream";

interface Listed<Spec> {
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly uid: string };
  readonly spec: Spec;
}

interface NicPolicy {
  readonly nodeSelector?: Record<string, string>;
  readonly nodeAffinity?: object;
  readonly nvIpam?: object;
  readonly rdmaSharedDevicePlugin?: { readonly config: string };
}

const POLICIES = ["nicclusterpolicies", "nicnodepolicies"].map((kind) => `/apis/${MELLANOX_API}/${kind}`);
const DOMAINS = "/apis/resource.nvidia.com/v1beta1/computedomains";
const DRA = "resource.k8s.io/v1";
const DRIVER = "compute-domain.nvidia.com";

function rdmaOf(node: V1Node, policies: readonly NicPolicy[]): Record<string, string> {
  const labels = node.metadata?.labels ?? {};
  const serving = policies.filter(({ nodeSelector }) =>
    nodeSelector ? selects(nodeSelector, node) : RDMA_LABEL in labels,
  );
  const entries = serving.flatMap(
    ({ rdmaSharedDevicePlugin: { config } = { config: '{"configList":[]}' } }) =>
      (JSON.parse(config) as { configList: Record<"resourcePrefix" | "resourceName" | "rdmaHcaMax", string>[] })
        .configList,
  );
  return Object.fromEntries(entries.map((it) => [`${it.resourcePrefix}/${it.resourceName}`, String(it.rdmaHcaMax)]));
}

async function serveFabrics(api: KubernetesApi, nodes: readonly V1Node[]): Promise<void> {
  const policies = (await Promise.all(POLICIES.map((path) => api.listIfKnown<Listed<NicPolicy>>(path))))
    .flat()
    .map(({ spec }) => spec);
  if (policies.some(({ nvIpam }) => nvIpam) && !(await api.find(`${CRDS}/ippools.nv-ipam.nvidia.com`)))
    for (const crd of referenceCrds("nv-ipam")) await applyObject(api, parse(crd) as KubernetesObject, "");
  for (const node of nodes) {
    const present = Object.fromEntries(
      sortedEntries(node.status?.capacity).filter(([name]) => name.startsWith("rdma/")),
    );
    const wanted = rdmaOf(node, policies);
    if (canonicalJson(present) === canonicalJson(wanted)) continue;
    const patch = { ...mapValues(present, () => null), ...wanted };
    const body = { status: { capacity: patch, allocatable: patch } };
    await api.request("PATCH", `${NODES.path}/${node.metadata?.name}/status`, body, "application/merge-patch+json");
  }
}

/** Each node in a rack has one channel, and each ComputeDomain gets its template. */
async function serveComputeDomains(api: KubernetesApi, nodes: readonly V1Node[], made: Set<string>): Promise<void> {
  const apply = async (kind: string, metadata: KubernetesObject["metadata"], spec: object) => {
    const key = JSON.stringify([kind, metadata]);
    if (!made.has(key)) await applyObject(api, { apiVersion: DRA, kind, metadata, spec } as KubernetesObject, "");
    made.add(key);
  };
  for (const { metadata: { name, labels = {} } = {} } of nodes) {
    if (!(NVLINK_LEVEL in labels)) continue;
    await apply(
      "DeviceClass",
      { name: CHANNEL_CLASS },
      { selectors: [{ cel: { expression: `device.driver == "${DRIVER}"` } }] },
    );
    const pool = { name, generation: 1, resourceSliceCount: 1 };
    await apply("ResourceSlice", { name }, { driver: DRIVER, nodeName: name, pool, devices: [{ name: "channel-0" }] });
  }
  type Domain = Listed<{ channel: { resourceClaimTemplate: { name: string } } }>;
  for (const {
    metadata: { name, namespace, uid },
    spec,
  } of await api.listIfKnown<Domain>(DOMAINS)) {
    const ownerReferences = [{ apiVersion: "resource.nvidia.com/v1beta1", kind: "ComputeDomain", name, uid }];
    const requests = [{ name: "channel", exactly: { deviceClassName: CHANNEL_CLASS } }];
    await apply(
      "ResourceClaimTemplate",
      { ...spec.channel.resourceClaimTemplate, namespace, ownerReferences },
      { spec: { devices: { requests } } },
    );
  }
}

export async function startFabricStandIns(plane: ControlPlane, isOver: () => boolean): Promise<void> {
  const api = await KubernetesApi.connect({ text: kubeconfigOf([plane]) });
  const made = new Set<string>();
  const act = async () => {
    const nodes = await api.list<V1Node>(NODES.path);
    await serveFabrics(api, nodes);
    await serveComputeDomains(api, nodes, made);
  };
  await afterChanges(plane, [NODES, ...[...POLICIES, DOMAINS].map((path) => ({ path }))], act, isOver);
}
