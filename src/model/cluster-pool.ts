/** Plans a pool on either kind of cluster. */
import { refuseKeys, type ClusterPlan } from "./cluster";
import { asSet, entries, own } from "./data";
import { findGpuModel, type GpuModels } from "./gpu/catalog";
import { planPool, type Pool } from "./gpu/pool";
import { planPoolServers, type KubeadmPlan, type NodeSetPlan } from "./kubeadm/plan";
import { quote, Report, suggest } from "./problems";
import { poolSettings } from "./schema/gpu";
import { builtPoolKeys } from "./schema/kubeadm";
import type { GpuPoolSpec, PoolFacts } from "./spec";
import type { PoolHost } from "./azure/pool-host";
import { planAgentPool, type AgentPoolPlan } from "./azure/pool";
import { azurePoolKeys } from "./schema/azure";
import { firstName } from "./renaming";
import { secondsOf } from "./units";

export interface PlannedPool {
  readonly facts: PoolFacts;
  readonly pool: Pool;
  readonly hourlyPrice?: number;
  readonly flavor?: string;
  /** The nodes to keep empty, and how long their pods get to leave. */
  readonly maintenance: { readonly nodes: readonly string[]; readonly drainSeconds: number };
  /** On OpenStack. */
  readonly servers?: NodeSetPlan;
  /** On Azure. */
  readonly agentPool?: AgentPoolPlan;
}

/** What follows from where the nodes come from. */
type Nodes = Omit<PoolFacts, "name"> & Omit<PlannedPool, "facts" | "pool" | "maintenance">;
type Host = Pick<ClusterPlan, "kubeadm"> & { readonly aks?: PoolHost };
type SizedSpec = GpuPoolSpec & Required<Pick<GpuPoolSpec, "flavor" | "size">>;

function namedNodes(spec: GpuPoolSpec, gpuModels: GpuModels | undefined, report: Report): Nodes | undefined {
  const { nodes, gpu, hourlyPrice } = spec;
  refuseKeys(
    spec,
    ["flavor", "size", ...Object.keys({ ...builtPoolKeys, ...azurePoolKeys }).filter((key) => key !== "drainTimeout")],
    "This is for pools of a cluster that is built on a network.",
    report,
  );
  if (!nodes)
    return report
      .given(report.at("nodes"))
      .error("A pool of an existing cluster must name its nodes.", "Add nodes: [NAME, ...].");
  nodes.forEach((node, index) => {
    if (nodes.indexOf(node) < index) report.at("nodes", index).error(`${quote(node)} is listed twice.`, "Keep one.");
  });
  return { nodes: asSet(nodes), size: asSet(nodes).length, gpu, gpuModels, hourlyPrice };
}

function openStackNodes(name: string, spec: SizedSpec, cluster: KubeadmPlan, report: Report): Nodes | undefined {
  refuseKeys(spec, Object.keys(azurePoolKeys), "This is for pools on Azure.", report);
  const servers = planPoolServers(name, spec, cluster, report);
  if (!servers) return undefined;
  const { gpu, hourlyPrice, name: flavor } = servers.flavor;
  const nodes = asSet(servers.servers.map((it) => it.name));
  return {
    nodes,
    size: nodes.length,
    gpu,
    gpuModels: cluster.network.region.gpuModels,
    hourlyPrice,
    flavor,
    servers,
    kvm: spec.kvm ?? servers.flavor.bareMetal,
  };
}

function azureNodes(name: string, spec: SizedSpec, cluster: PoolHost, report: Report): Nodes | undefined {
  const agentPool = planAgentPool(name, spec, cluster, report);
  if (!agentPool) return undefined;
  const {
    size: { gpu, hourlyPrice, name: flavor },
    marks,
  } = agentPool;
  const [labels, taints] = [{ ...spec.labels, ...marks.labels }, [...(spec.taints ?? []), ...marks.taints]];
  return {
    size: spec.size,
    gpu,
    gpuModels: cluster.network.region.gpuModels,
    labels,
    taints,
    hourlyPrice,
    flavor,
    agentPool,
  };
}

function nodesOf(
  name: string,
  spec: GpuPoolSpec,
  { kubeadm, aks }: Host,
  gpuModels: GpuModels | undefined,
  report: Report,
): Nodes | undefined {
  const { flavor, size } = spec;
  if (!kubeadm && !aks) return namedNodes(spec, gpuModels, report);
  refuseKeys(spec, ["nodes", "gpu"], "On a network, this follows from flavor and size.", report);
  if (flavor === undefined || size === undefined) {
    return report
      .given(report.at("flavor"), report.at("size"))
      .error("A pool on a network needs flavor and size.", "Add both.");
  }
  const sized = { ...spec, flavor, size };
  // No cloud can rename a node.
  const inCloud = firstName(name, spec.renamedFrom);
  return kubeadm ? openStackNodes(inCloud, sized, kubeadm, report) : aks && azureNodes(inCloud, sized, aks, report);
}

/** Azure names its nodes itself, so there `known` is unset, and the preview asks the cluster. */
function planMaintenance(spec: GpuPoolSpec, known: readonly string[] | undefined, report: Report) {
  const { maintenance = [], drainTimeout = "10m" } = spec;
  maintenance.forEach((node, index) => {
    if (known && !known.includes(node))
      report.at(index).error(`The pool has no node ${quote(node)}.`, suggest(node, known));
  });
  return { nodes: asSet(maintenance), drainSeconds: secondsOf(drainTimeout) };
}

/** `catalogReport` stands at the user's own GPU models. */
export function planClusterPool(
  name: string,
  spec: GpuPoolSpec,
  cluster: Host,
  gpuModels: GpuModels | undefined,
  report: Report,
  catalogReport = report.at("gpuModels"),
): PlannedPool | undefined {
  const found = nodesOf(name, spec, cluster, gpuModels, report);
  if (!found) return report.unusable();
  const { hourlyPrice, flavor, servers, agentPool, gpuModels: models, ...derived } = found;
  const settings = Object.fromEntries(entries({ ...spec }).filter(([key]) => Object.hasOwn(poolSettings, key)));
  const facts = { name, ...settings, ...derived, ...modelUsed(derived.gpu?.model, models) };
  const pool = planPool(facts, report, catalogReport);
  const maintenance = planMaintenance(spec, derived.nodes, report.at("maintenance"));
  return pool
    ? { facts, pool, maintenance, hourlyPrice: spec.hourlyPrice ?? hourlyPrice, flavor, servers, agentPool }
    : report.unusable();
}

/** The facts carry the pool's own model alone, so that a change to another model changes nothing here. */
function modelUsed(typed: string | undefined, gpuModels: GpuModels | undefined): Pick<PoolFacts, "gpuModels"> {
  if (typed === undefined) return {};
  const name = findGpuModel(typed, gpuModels, new Report())?.name;
  if (name === undefined) return { gpuModels };
  const model = own(gpuModels, name);
  return model ? { gpuModels: { [name]: model } } : {};
}
