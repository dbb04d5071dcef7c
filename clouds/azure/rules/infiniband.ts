import type { ProblemReport } from "../../../src/base/problems";
import type { GpuPoolSpec } from "../../../src/spec";
import { AZURE_POOL_DEFAULTS } from "./schema";
import type { Size } from "./sizes";

export function checkInfiniband(spec: GpuPoolSpec, size: Size, report: ProblemReport): void {
  const { fabric, rdma, os = AZURE_POOL_DEFAULTS.os } = spec;
  if (fabric === undefined && !rdma) return;
  const here = report.at(fabric === undefined ? "rdma" : "fabric");
  if (size.isKnown && !size.infiniband)
    return here.error(
      `${size.name} has no InfiniBand.`,
      "Use a size with an r in its name, such as Standard_ND96isr_H100_v5.",
    );
  here.warn(
    "Nodes share a fabric only with the subscription's feature AKSInfinibandSupport, and only within a pool.",
    "Register it before the pool is made.",
  );
  if (fabric === undefined) return;
  if (!/^ubuntu/i.test(os)) here.warn("Azure's guide to InfiniBand covers only Ubuntu.", "Remove os.");
  if ((typeof spec.size === "object" ? spec.size.max : spec.size) === 1)
    here.warn("The fabric ends at the pool, and the pool has one node.", "Give it two or more.");
}
