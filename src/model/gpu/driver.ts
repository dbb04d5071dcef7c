/** A pool's own NVIDIA driver. */
import type { Report } from "../problems";
import type { DriverRolloutSpec, PoolFacts } from "../spec";
import type { GpuModel } from "./catalog";

export interface PinnedDriver extends DriverRolloutSpec {
  readonly version: string;
}

/** Over the parts that both have, so that a branch alone stands for all its releases. */
function compare(a: string, b: string): number {
  const others = b.split(".");
  const differences = a.split(".").map((part, index) => Number(part) - Number(others[index] ?? part));
  return differences.find((difference) => difference !== 0) ?? 0;
}

/** Why a driver cannot run a card, and the way out. */
export function driverMisfit(version: string, { name, minDriver, maxDriver }: GpuModel): [string, string] | undefined {
  if (minDriver !== undefined && compare(version, minDriver) < 0)
    return [`Driver ${version} is too old for the ${name}.`, `Give the pool driver: ${minDriver} or later.`];
  if (maxDriver !== undefined && compare(version, maxDriver) > 0)
    return [`Driver ${version} no longer supports the ${name}.`, `Give the pool a driver up to ${maxDriver}.`];
  return undefined;
}

export function planDriver(
  { driver: version, driverRollout, gpu }: PoolFacts,
  model: GpuModel | undefined,
  report: Report,
): PinnedDriver | undefined {
  const [here, rollout] = [report.at("driver"), report.at("driverRollout")];
  if (version === undefined)
    return driverRollout && rollout.given(here).error("This is for a pool with a driver of its own.", "Add driver.");
  if (gpu && !model) return undefined;
  if (model?.vendor !== "nvidia")
    return here
      .given(report.at("gpu"))
      .error("Only NVIDIA's driver can be pinned, and the pool has no such cards.", "Remove this.");
  const misfit = driverMisfit(version, model);
  if (misfit) here.error(...misfit);
  if (driverRollout?.jobSelector !== undefined && !driverRollout.waitForJobs)
    rollout.at("jobSelector").given(rollout).error("Nothing waits for these pods.", "Add waitForJobs.");
  return { version, ...driverRollout };
}
