/** GPUDirect RDMA. DMA-BUF needs no setting, only the open kernel module. `nvidia-peermem` needs DOCA-OFED. */
import { valueAt } from "../../../base/data";
import type { ProblemReport } from "../../../base/problems";
import { usesDoca } from "../../fabric/fabric";
import type { Pool } from "../../gpu/pool";
import type { AppContext, BundleTarget, Values } from "../app";

export const usesPeermem = (pool: Pool, { settings, clusterPlan }: BundleTarget): boolean =>
  pool.gpus?.model.vendor === "nvidia" && usesDoca(pool, settings.fabrics, clusterPlan.facts.fabric);

/** Whether the bundle's driver, which serves the pools that pin none, loads it. */
export const fallbackUsesPeermem = (target: BundleTarget): boolean =>
  target.clusterGpus.pools.some((pool) => !pool.driver && usesPeermem(pool, target));

export function checkGpuDirect(context: AppContext, report: ProblemReport, values: Values): void {
  const isProprietary = valueAt(values, ["driver", "kernelModuleType"]) === "proprietary";
  const installsDriver = valueAt(values, ["driver", "enabled"]) !== false;
  for (const pool of context.clusterGpus.pools) {
    const { name, gpus, rdma, driver } = pool;
    if (gpus?.model.vendor !== "nvidia") continue;
    const here = report.at("pools", name, pool.fabric === undefined ? "rdma" : "fabric");
    if (usesPeermem(pool, context)) {
      if (!installsDriver)
        here.warn(
          "Nothing loads nvidia-peermem for a preinstalled GPU driver.",
          "Load it on the nodes, or give the fabric driver: host.",
        );
      continue;
    }
    // The cards that newer drivers have dropped are those before Turing, which the open module never ran.
    if (rdma && (gpus.model.maxDriver !== undefined || isProprietary))
      here.warn(
        `GPUDirect by DMA-BUF needs the open kernel module, which ${isProprietary ? "driver.kernelModuleType turns off" : `does not run the ${gpus.model.name}`}. Traffic would pass through the host's memory.`,
        "Put the pool on a fabric with driver: doca.",
      );
    if (installsDriver && !driver && fallbackUsesPeermem(context))
      report
        .at("pools", name)
        .warn(
          "It shares its GPU driver with a pool on a DOCA fabric. On a node with a Mellanox card, that driver waits for DOCA-OFED, which this pool does not get.",
          "Pin a driver on one of the two pools, or give the fabric driver: host.",
        );
  }
}
