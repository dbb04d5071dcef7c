import { cloudById, CLOUDS } from "../../clouds/rules";
import { getOwn, sortedEntries, sortedUnique } from "../base/data";
import { list, quote, suggest } from "../base/messages";
import { ProblemReport } from "../base/problems";
import { firstName } from "../base/renaming";
import { secondsOf } from "../base/time";
import { findGpuModel, type GpuModels } from "../model/gpu/catalog";
import { expandRanges } from "../model/gpu/node-ranges";
import { planPool, type Pool } from "../model/gpu/pool";
import { nodeRanges, poolSettings } from "../model/gpu/schema";
import type { ClusterPlan } from "../model/infra/cluster";
import { DEFAULT_DRAIN_TIMEOUT, drainTimeoutKey } from "../model/infra/machine-schema";
import type { PlannedPool } from "../model/infra/pool";
import type { ClusterCapacity } from "../model/quota/capacity";
import type { Allocation } from "../model/quota/ledger";
import { number, tags } from "../schema/values";
import type { GpuPoolSpec, PoolFacts } from "../spec";
import { cloudKeys, refuseOtherCloudsKeys } from "./cloud-keys";

/** A pool's keys and its plan. Its cluster's cloud says where the nodes come from. */

const { gpu: _, ...sharedSettings } = poolSettings;

export const poolKeys = {
  ...cloudKeys("pool"),
  ...sharedSettings,
  drainTimeout: drainTimeoutKey(
    ...CLOUDS.flatMap(({ title, upgradeDrainTimeout }) =>
      upgradeDrainTimeout ? `\`${upgradeDrainTimeout}\` for upgrades on ${title}` : [],
    ),
  ),
  maintenance: nodeRanges
    .optional()
    .describe("Cordons and drains these nodes, or ranges of them, until their names are taken out."),
  hourlyPrice: number(0).optional().describe("What one node costs per hour."),
  tags: tags.optional(),
};

/** Each suggestion searches all the pool's nodes. */
const MOST_SUGGESTIONS = 20;

/** `known` is unset where the cloud names the nodes, or a selector finds them. The preview then asks the cluster. */
function planMaintenance(spec: GpuPoolSpec, known: readonly string[] | undefined, report: ProblemReport) {
  const { maintenance = [], drainTimeout = DEFAULT_DRAIN_TIMEOUT } = spec;
  const entries = expandRanges(maintenance, report) ?? [];
  const members = new Set(known);
  let suggestions = 0;
  entries.forEach((names, index) => {
    const strangers = known ? names.filter((name) => !members.has(name)) : [];
    if (strangers[0] === undefined) return;
    const canSuggest = names.length === 1 && suggestions++ < MOST_SUGGESTIONS;
    const remedy = canSuggest ? suggest(strangers[0], members) : "Name only nodes of the pool.";
    report.at(index).error(`The pool has no node ${list(strangers.map(quote), 4)}.`, remedy);
  });
  return { nodes: sortedUnique(entries.flat()), drainSeconds: secondsOf(drainTimeout) };
}

/** The facts carry the pool's own model alone, so that a change to another model changes nothing here. */
function modelUsed(typed: string | undefined, gpuModels: GpuModels | undefined): Pick<PoolFacts, "gpuModels"> {
  if (typed === undefined) return {};
  const name = findGpuModel(typed, gpuModels, new ProblemReport())?.name;
  if (name === undefined) return { gpuModels };
  const model = getOwn(gpuModels, name);
  return model ? { gpuModels: { [name]: model } } : {};
}

/** `catalogReport` is scoped to the user's own GPU models. */
export function planClusterPool(
  name: string,
  spec: GpuPoolSpec,
  cluster: ClusterPlan,
  gpuModels: GpuModels | undefined,
  report: ProblemReport,
  catalogReport = report.at("gpuModels"),
): PlannedPool | undefined {
  refuseOtherCloudsKeys("pool", cluster.cloud, spec, report);
  const request = { name: firstName(name, spec.renamedFrom), spec, cluster: cluster.details, gpuModels };
  const planned = cloudById(cluster.cloud).planPool(request, report);
  if (!planned) return report.markInvalid();
  const { gpuModels: models, ...derived } = planned.derived;
  const settings = Object.fromEntries(sortedEntries({ ...spec }).filter(([key]) => Object.hasOwn(poolSettings, key)));
  const facts = { name, ...settings, ...derived, ...modelUsed(derived.gpu?.model, models) };
  const pool = planPool(facts, report, catalogReport);
  const maintenance = planMaintenance(spec, derived.nodes, report.at("maintenance"));
  const machines = { ...planned.machines, hourlyPrice: spec.hourlyPrice ?? planned.machines.hourlyPrice };
  return pool ? { facts, pool, maintenance, machines, details: planned.details } : report.markInvalid();
}

export function poolAllocation({ size }: Pool): Allocation {
  return { servers: { committed: size.min, reserved: size.max - size.min } };
}

/** `report` is scoped to the cluster's pools. */
export function warnOfMaintenance(
  nodes: ReadonlyMap<string, number>,
  capacity: ClusterCapacity,
  report: ProblemReport,
): void {
  const [pool] = [...nodes].find(([, n]) => n > 0) ?? [];
  // Quotas that do not fit anyway have their own error.
  const shortfall = pool !== undefined && !capacity.shortfallWithout(new Map()) && capacity.shortfallWithout(nodes);
  if (shortfall)
    report
      .at(pool, "maintenance")
      .warn(
        `Maintenance leaves too few cards. ${shortfall}`,
        "Expect granted work to wait, or take fewer nodes out at once.",
      );
}
