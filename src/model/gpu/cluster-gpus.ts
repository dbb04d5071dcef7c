import { canonicalJson, compareText, groupBy, sortedUnique } from "../../base/data";
import { list, quote } from "../../base/messages";
import { ProblemReport } from "../../base/problems";
import { formerNames, NameClaims } from "../../base/renaming";
import { mayUse } from "./exclusivity";
import { nodesAre } from "./node-ranges";
import { type Naming, type Offer, offersOf } from "./offers";
import type { Pool } from "./pool";
import { PoolSelectors } from "./selector";
import { isUniformMig, type NodeGpus } from "./sharing";
import { type Vendor, VENDOR_RESOURCES } from "./vendors";

/** All pools of one cluster, and the cluster-wide GPU settings derived from them. */
export interface ClusterGpus extends Naming {
  readonly pools: readonly Pool[];
  readonly offers: readonly Offer[];
}

/**
 * Starts with `nvidia.com/gpu`, which the operator's validator looks for, and leaves that name to the device plugin.
 */
const HAMI_RESOURCE_BESIDE_PLUGIN = "nvidia.com/gpualloc";

/** `report` is scoped to the map of pools. */
export function planClusterGpus(unordered: readonly Pool[], report: ProblemReport): ClusterGpus {
  const pools = unordered.toSorted((a, b) => compareText(a.name, b.name));
  checkNodesAreInOnePool(pools, report);
  const selectors = new PoolSelectors();
  for (const pool of pools) selectors.add(pool, report.at(pool.name));
  const names = new NameClaims(pools.map(({ name }) => name));
  for (const { name, renamedFrom } of pools) names.claim(name, formerNames(renamedFrom), report.at(name));
  const naming = { migStrategy: chooseMigStrategy(pools, report), hamiResource: chooseHamiResource(pools, report) };
  const offers = pools.flatMap((pool) => offersOf(pool, naming));
  checkSharesUnderOneName(offers, report);
  return { ...naming, pools, offers };
}

/** The resources that a pool offers in a cluster with these other pools. */
export const resourcesOf = (pool: Pool, others: readonly Pool[]): string[] =>
  sortedUnique(offersOf(pool, planClusterGpus([pool, ...others], new ProblemReport())).map(({ resource }) => resource));

export function hasPool({ pools }: ClusterGpus, trait: Vendor | "mig" | "hami" | "rdma"): boolean {
  if (trait === "rdma") return pools.some(({ rdma }) => rdma);
  return pools.some(({ gpus }) => (trait === "mig" || trait === "hami" ? gpus?.[trait] : gpus?.model.vendor === trait));
}

const namesOf = (pools: readonly Pool[]) => list(pools.map(({ name }) => name));

function checkNodesAreInOnePool(pools: readonly Pool[], report: ProblemReport): void {
  const poolOf = new Map<string, string>();
  for (const { name, nodes } of pools) {
    for (const [other, taken] of groupBy(nodes, (node) => poolOf.get(node))) {
      if (other === undefined) for (const node of taken) poolOf.set(node, name);
      else
        report.at(name, "nodes").error(`${nodesAre(taken)} also in pool ${quote(other)}.`, "Keep a node in one pool.");
    }
  }
}

/** Kubernetes tells resources apart by name alone, in quotas and in the scheduler. */
function checkSharesUnderOneName(offers: readonly Offer[], report: ProblemReport): void {
  const unshared = offers.filter(({ pool: { gpus } }) => !(gpus?.timeSlice ?? gpus?.mps));
  for (const { pool, resource, cardsPerUnit } of offers) {
    if (!pool.gpus?.keepsName || cardsPerUnit === 0) continue;
    const haveOneProject = ({ exclusiveTo }: Pool) =>
      !exclusiveTo?.projects.length ||
      !pool.exclusiveTo?.projects.length ||
      exclusiveTo.projects.some((project) => mayUse(pool, { project }));
    const others = unshared.flatMap((it) => (it.resource === resource && haveOneProject(it.pool) ? it.pool : []));
    if (others.length === 0) continue;
    report
      .at(pool.name, "sharing", "renameByDefault")
      .warn(
        `These shares are offered as ${resource}, which is unshared in pool ${namesOf(others)}. One quota counts both, so a grant meant for shares can be spent there, and a pod that selects no pool may get either.`,
        "Have pods select their pool, or remove this to give shares a name and a quota of their own.",
      );
  }
}

/** That of the bundle's operator, which does not serve external pools. */
function chooseMigStrategy(all: readonly Pool[], report: ProblemReport): Naming["migStrategy"] {
  const pools = all.filter(({ gpus }) => !gpus?.isExternal);
  const mps = pools.filter(({ gpus }) => gpus?.mps);
  const single = pools.filter(({ gpus }) => gpus?.hasSingleStrategy);
  // `mixed` costs a cluster without MIG nothing, and its first MIG pool then restarts no other pool's plugin.
  if (mps.length === 0 && single.length === 0) return "mixed";
  const source = mps.length > 0 ? `MPS (pool ${namesOf(mps)})` : `Pool ${namesOf(single)}`;
  const cause = `${source} forces the cluster's MIG strategy to "single"`;
  const wayOut = mps.length > 0 ? "timeSlice instead of mps" : "the mixed strategy on every pool";
  for (const { name, gpus } of pools) {
    if (!gpus?.mig || gpus.hasSingleStrategy) continue;
    const here = report.at(name, "sharing", "mig");
    if (isUniformMig(gpus)) {
      here.warn(
        `${cause}, so these slices are offered as nvidia.com/gpu, like whole cards.`,
        `Select pools by label, or use ${wayOut} to give slices their own names and quotas.`,
      );
    } else {
      here.error(`${cause}, which needs one profile on every card of a node.`, `Use one profile, or ${wayOut}.`);
    }
  }
  return pools.some(({ gpus }) => gpus?.mig) ? "single" : "none";
}

function chooseHamiResource(pools: readonly Pool[], report: ProblemReport): string {
  const hami = pools.filter((pool) => pool.gpus?.hami);
  const plain = pools.filter((pool) => pool.gpus?.model.vendor === "nvidia" && !pool.gpus.hami);
  const settingsOf = (pool?: Pool) => canonicalJson({ ...pool?.gpus?.hami, besideDevicePlugin: undefined });
  for (const pool of hami) {
    const here = report.at(pool.name, "sharing", "hami");
    if (plain.length > 0 && !pool.gpus?.hami?.besideDevicePlugin) {
      here.error(
        `Pool ${namesOf(plain)} uses NVIDIA's device plugin, and the label that keeps it off HAMi's nodes can be lost when node discovery restarts.`,
        `Use HAMi on every NVIDIA pool, or accept that with besideDevicePlugin: true; HAMi pods then ask for ${HAMI_RESOURCE_BESIDE_PLUGIN}.`,
      );
    }
    if (settingsOf(pool) !== settingsOf(hami[0])) {
      here.error(
        `These settings differ from those of pool ${namesOf(hami.slice(0, 1))}, and HAMi has one set per cluster.`,
        "Give every HAMi pool the same tasksPerGpu, memoryOvercommit and coreOvercommit.",
      );
    }
  }
  return plain.length > 0 ? HAMI_RESOURCE_BESIDE_PLUGIN : VENDOR_RESOURCES.nvidia;
}

/** The NVIDIA pools whose cards the platform configures. */
export const managedNvidiaPools = ({ pools }: ClusterGpus): Pool[] =>
  pools.filter(({ gpus }) => gpus?.model.vendor === "nvidia" && !gpus.isExternal);

export function nvidiaGpus({ pools }: ClusterGpus): NodeGpus[] {
  return pools.flatMap(({ gpus }) => (gpus?.model.vendor === "nvidia" ? gpus : []));
}
