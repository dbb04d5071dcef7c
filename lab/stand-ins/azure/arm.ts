/** Stands in for Azure Resource Manager. A managed cluster is a real control plane of the lab, and its pools are KWOK nodes. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../../src/model/failure";
import { coreApiOf, kubeconfigOf } from "../../kubernetes/control-plane";
import type { RunningCluster } from "../../kubernetes/cluster";
import { simulatedNode } from "../../kubernetes/nodes";
import { idOf, type Props } from "./resource-types";
import { ruleFault, type Stored } from "./rules";
import { schemaFault } from "./schema";

/** Long enough for writes that are not ordered to meet. */
const WRITE_MS = 300;
const POOL_LABEL = "kubernetes.azure.com/agentpool";

const clusterIdIn = (id: string) => /^.*\/managedClusters\/[^/]+(?=$|\/agentPools\/)/.exec(id)?.[0];
const parentIdOf = (id: string) => id.replace(/(\/providers\/[^/]+)?\/[^/]+\/[^/]+$/, "");
const patched = (version: unknown) => String(version).replace(/^(\d+\.\d+)$/, "$1.1");

/** Its methods are what the stand-in provider, the stand-in CLI and the tests call. */
export class Arm {
  private readonly resources = new Map<string, Stored>();
  private readonly clusters = new Map<string, RunningCluster>();
  private readonly busy = new Set<string>();

  constructor(private readonly startCluster: (name: string) => Promise<RunningCluster>) {}

  list(): ({ id: string } & Stored)[] {
    return [...this.resources].map(([id, stored]) => ({ id, ...stored }));
  }

  get(id: string): Stored | undefined {
    return this.resources.get(id);
  }

  create(type: string, inputs: Props): Promise<Stored> {
    if (this.resources.has(idOf(type, inputs)))
      throw new Failure(`cannot create already existing resource '${idOf(type, inputs)}'`);
    return this.put(type, inputs);
  }

  put(type: string, inputs: Props): Promise<Stored> {
    const id = idOf(type, inputs);
    const [old, parent] = [this.get(id), this.get(parentIdOf(id))];
    const identity = type === "UserAssignedIdentity" && {
      principalId: randomUUID(),
      clientId: randomUUID(),
      tenantId: randomUUID(),
    };
    const stored = { type, inputs, outputs: old?.outputs ?? { ...identity } };
    const fault =
      !parent && type !== "ResourceGroup"
        ? "ParentResourceNotFound"
        : (schemaFault(type, inputs) ?? ruleFault(stored, old, parent, this.resources));
    if (fault) throw new Failure(`Status=400 ${fault}`);
    return this.writing(id, async () => {
      if (type === "ManagedCluster" && !old)
        this.clusters.set(id, await this.startCluster(`${String(inputs.resourceName)}-${randomUUID().slice(0, 8)}`));
      this.resources.set(id, stored);
      if (type === "AgentPool") await this.setNodes(id, inputs);
      return stored;
    });
  }

  async delete(id: string): Promise<void> {
    const isInside = (other: string) => `${other}/`.startsWith(`${id}/`);
    const user = this.list().find((it) => !isInside(it.id) && JSON.stringify(it.inputs).includes(`"${id}"`));
    if (user) throw new Failure(`Status=400 InUseResourceCannotBeDeleted: ${user.id} uses ${id}`);
    const { type, inputs } = this.get(id) ?? {};
    await this.writing(id, async () => {
      if (type === "AgentPool") await this.setNodes(id, { ...inputs, count: 0 });
      await this.clusters.get(id)?.stop();
      for (const other of [...this.resources.keys()].filter(isInside)) this.resources.delete(other);
    });
  }

  getManagedCluster(address: Props): Props {
    const id = idOf("ManagedCluster", address);
    const cluster = this.get(id)?.inputs;
    if (!cluster) throw new Failure('Status=404 Code="ResourceNotFound"');
    const pools = this.list().filter((it) => it.type === "AgentPool" && clusterIdIn(it.id) === id);
    const profiles = pools.map(({ inputs }) => ({
      ...inputs,
      name: inputs.agentPoolName,
      currentOrchestratorVersion: patched(inputs.orchestratorVersion ?? cluster.kubernetesVersion),
    }));
    return {
      ...cluster,
      currentKubernetesVersion: patched(cluster.kubernetesVersion),
      oidcIssuerProfile: { enabled: true, issuerURL: `https://issuer.example.com/${String(address.resourceName)}/` },
      agentPoolProfiles: [...(cluster.agentPoolProfiles as Props[]), ...profiles],
    };
  }

  listManagedClusterUserCredentials(address: Props): Props {
    const { aadProfile } = this.getManagedCluster(address);
    const plane = this.clusters.get(idOf("ManagedCluster", address))?.plane;
    const config = JSON.parse(kubeconfigOf(plane ? [plane] : [])) as Props;
    const args = ["get-token", "--server-id", "any", "--client-id", "device-code-app", "--login", "devicecode"];
    const exec = {
      apiVersion: "client.authentication.k8s.io/v1beta1",
      command: "kubelogin",
      args,
      env: [{ name: "LAB_TOKEN", value: plane?.token }],
    };
    return {
      kubeconfigs: [
        {
          name: "clusterUser",
          value: btoa(
            JSON.stringify(aadProfile ? { ...config, users: [{ name: plane?.name, user: { exec } }] } : config),
          ),
        },
      ],
    };
  }

  /** The pool is that much smaller afterwards. */
  async deleteMachine(id: string, node: string): Promise<void> {
    const [pool, plane] = [this.get(id), this.clusters.get(clusterIdIn(id) ?? "")?.plane];
    if (!pool || !plane) throw new Failure("Status=404 NotFound");
    await this.writing(id, async () => {
      await (await coreApiOf(plane)).deleteNode({ name: node });
      this.resources.set(id, { ...pool, inputs: { ...pool.inputs, count: Number(pool.inputs.count) - 1 } });
    });
  }

  /** Only upwards. The new nodes get new names, and the others stay. */
  async scale(id: string, count: number): Promise<void> {
    const pool = this.get(id);
    const present = Number(pool?.inputs.count);
    if (!pool || count <= present) throw new Failure("The new node count is not above the current one.");
    await this.writing(id, async () => {
      await this.addNodes(
        id,
        pool.inputs,
        Array.from({ length: count - present }, () => randomUUID().slice(0, 6)),
      );
      this.resources.set(id, { ...pool, inputs: { ...pool.inputs, count } });
    });
  }

  private async writing<T>(id: string, write: () => Promise<T>): Promise<T> {
    const cluster = clusterIdIn(id);
    if (cluster === undefined) return write();
    if (this.busy.has(cluster))
      throw new Failure("Status=409 OperationNotAllowed: another operation on this cluster is in progress");
    this.busy.add(cluster);
    try {
      await sleep(WRITE_MS);
      return await write();
    } finally {
      this.busy.delete(cluster);
    }
  }

  private async setNodes(id: string, inputs: Props): Promise<void> {
    const plane = this.clusters.get(clusterIdIn(id) ?? "")?.plane;
    if (!plane) return;
    await (
      await coreApiOf(plane)
    ).deleteCollectionNode({ labelSelector: `${POOL_LABEL}=${String(inputs.agentPoolName)}` });
    const length = (inputs.powerState as Props | undefined)?.code === "Stopped" ? 0 : Number(inputs.count);
    await this.addNodes(
      id,
      inputs,
      Array.from({ length }, (_, index) => String(index)),
    );
  }

  private async addNodes(
    id: string,
    { agentPoolName, nodeLabels, nodeTaints = [] }: Props,
    endings: readonly string[],
  ): Promise<void> {
    const plane = this.clusters.get(clusterIdIn(id) ?? "")?.plane;
    if (!plane) return;
    const [api, pool] = [await coreApiOf(plane), String(agentPoolName)];
    const taints = (nodeTaints as string[])
      .map((taint) => taint.split(/[=:]/))
      .map(([key = "", value, effect = ""]) => ({ key, value, effect }));
    for (const ending of endings) {
      const { metadata, ...node } = simulatedNode(`aks-${pool}-${ending}`);
      await api.createNode({
        body: {
          ...node,
          metadata: { ...metadata, labels: { ...metadata?.labels, ...(nodeLabels as object), [POOL_LABEL]: pool } },
          spec: { taints },
        },
      });
    }
  }
}
