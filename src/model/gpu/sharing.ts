import { sortedUnique } from "../../base/data";
import { count } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import type { HamiSpec, MigLayout, SharingSpec } from "../../spec";
import type { GpuModel } from "./catalog";
import { checkMigLayout } from "./mig";
import { GPU_MODEL_DEFAULTS, HAMI_DEFAULTS, SHARING_DEFAULTS } from "./schema";
import { checkVnpuLayout, type VnpuLayout } from "./vnpu";

/** The cards of one node, and how pods share them. */
export interface NodeGpus {
  readonly model: GpuModel;
  readonly count: number;
  /** One layout per card; an empty one leaves the card whole. */
  readonly mig?: readonly MigLayout[];
  /** Set where the pool asks for it. MPS can force it on a whole cluster too. */
  readonly hasSingleStrategy?: true;
  readonly timeSlice?: number;
  readonly mps?: number;
  /** Shares are offered under the name of what they share, without `.shared`. */
  readonly keepsName?: true;
  readonly hami?: Required<HamiSpec>;
  /** Of each chip. */
  readonly vnpu?: VnpuLayout;
  /** Someone else configures the cards, and all this only describes them. */
  readonly isExternal?: true;
}

const INSTEAD_OF_MIG = "Use timeSlice, mps or hami, or a MIG model such as A100-80GB or H100-80GB.";

export function planSharing(
  model: GpuModel,
  cards: number,
  sharing: SharingSpec,
  report: ProblemReport,
): NodeGpus | undefined {
  const { timeSlice, mps, hami, renameByDefault } = sharing;
  if (renameByDefault !== undefined && !timeSlice && !mps) {
    report
      .at("renameByDefault")
      .dependsOn(report)
      .error("This names the shares of timeSlice or mps, and the pool has neither.", "Add one, or remove this.");
  }
  const modes = (["mig", "timeSlice", "mps", "hami"] as const).filter((mode) => sharing[mode] !== undefined);
  if (modes.length > 0 && model.vendor !== "nvidia") {
    return report.error(
      `${model.name} is not an NVIDIA card, and only those can be shared this way.`,
      model.vnpu ? "Use vnpu." : "Remove sharing.",
    );
  }
  if (sharing.vnpu) {
    const vnpu = checkVnpuLayout(model, sharing.vnpu, report.at("vnpu"));
    return vnpu && { model, count: cards, vnpu };
  }
  if (modes.length > 1 && (mps || hami)) {
    const why = mps ? "MPS takes whole cards, and a node has one way of sharing" : "HAMi replaces the device plugin";
    return report.error(`${modes.join(" and ")} cannot be combined: ${why}.`, "Keep one, or make two pools.");
  }
  const mostClients = model.maxMpsClients ?? GPU_MODEL_DEFAULTS.maxMpsClients;
  if (mps && mps > mostClients) {
    return report.at("mps").error(`${model.name} serves ${mostClients} MPS clients, not ${mps}.`, "Lower it.");
  }
  if (hami && model.memory === undefined) {
    return report
      .at("hami")
      .error(`HAMi shares memory, and ${model.name} states none.`, "Add memory to it in gpuModels.");
  }
  const gpus: NodeGpus = {
    model,
    count: cards,
    timeSlice,
    mps,
    ...((timeSlice ?? mps) && !(renameByDefault ?? SHARING_DEFAULTS.renameByDefault) && { keepsName: true }),
    hami: hami && { ...HAMI_DEFAULTS, ...definedOf(hami) },
  };
  const strategy = report.at("migStrategy").dependsOn(report.at("mig"));
  if (!sharing.mig) {
    if (sharing.migStrategy)
      strategy.error("This names MIG slices, and the pool has none.", "Add mig, or remove this.");
    return gpus;
  }
  const mig = planMig(model, cards, sharing.mig, report.at("mig"));
  if (!mig || (sharing.migStrategy ?? SHARING_DEFAULTS.migStrategy) === "mixed") return mig && { ...gpus, mig };
  if (isUniformMig({ ...gpus, mig })) return { ...gpus, mig, hasSingleStrategy: true };
  return strategy.error("This strategy needs one profile on every card of a node.", "Use one profile, or remove this.");
}

function definedOf<T extends object>(settings: T): T {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as T;
}

function planMig(model: GpuModel, cards: number, spec: MigLayout | MigLayout[], report: ProblemReport) {
  const geometry = model.mig;
  if (!geometry) return report.error(`${model.name} has no MIG.`, INSTEAD_OF_MIG);
  if (Array.isArray(spec) && spec.length !== cards) {
    const message = `A node has ${count(cards, "card")}, and this list has ${count(spec.length, "layout")}.`;
    return report.error(message, "Give one per card, with {} for a whole card.");
  }
  const layouts = Array.isArray(spec)
    ? spec.map((layout, card) => checkMigLayout(model.name, geometry, layout, report.at(card)))
    : Array.from<MigLayout | undefined>({ length: cards }).fill(checkMigLayout(model.name, geometry, spec, report));
  if (!layouts.every((layout) => layout !== undefined)) return undefined;
  if (layouts.every(isWholeCard)) {
    return report
      .dependsOn(report)
      .error("The layout has no instance.", "Add one, as in { 1g.10gb: 7 }, or remove mig.");
  }
  return layouts;
}

export const isWholeCard = (layout: MigLayout): boolean => Object.keys(layout).length === 0;

export const profilesOf = (gpus: NodeGpus): string[] =>
  sortedUnique((gpus.mig ?? []).flatMap((layout) => Object.keys(layout)));

/** Whether every card of a node carries one and the same profile, as the `single` strategy demands. */
export function isUniformMig(gpus: NodeGpus): boolean {
  return profilesOf(gpus).length === 1 && !gpus.mig?.some(isWholeCard);
}

export function sharingMode({ mig, timeSlice, mps, hami, vnpu }: NodeGpus): string {
  const modes = Object.entries({ mig, timeSlice, mps, hami, vnpu }).filter(([, setting]) => setting);
  return modes.map(([mode]) => mode).join("+") || "whole";
}
