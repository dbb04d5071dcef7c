/**
 * Summarizes a change's effect on GPUs, tenants and cost. This is the output of `review --json` and `diff --json`: add
 * keys, and change none.
 */
import { idOf } from "../state/record";
import type { Change } from "./changes";
import { destructionOf } from "./destruction";
import { disruptionsOf, movesOf } from "./disruption";
import { type Gate, trippedGates } from "./gates";
import { listedSettings } from "./listed-settings";
import { nodeMoves } from "./node-moves";
import type { Action, Preview } from "./preview";
import { changesOf } from "./preview-changes";
import { gpuHeadroom, gpuTotals, monthlyCost } from "./totals";

/** `isWhole` says that the unchanged components are among the changes. */
export function reviewChanges(
  changes: readonly Change[],
  isWhole: boolean,
  gates: readonly Gate[],
  allowed: readonly string[],
) {
  const idsWhere = (test: (change: Change) => unknown) => changes.filter(test).map(idOf);
  const destructive = changes
    .flatMap((change) => destructionOf(change) ?? [])
    .sort((a, b) => b.losses.length - a.losses.length);
  const disruptive = [...nodeMoves(changes), ...changes.flatMap(disruptionsOf)];
  const { access, settings } = listedSettings(changes);
  const changed = idsWhere((it) => it.isChanged);
  const isGated = ({ id }: { id: string }) => !allowed.includes(id);
  const tripped = trippedGates(gates, {
    changes: changes.filter((change) => !allowed.includes(idOf(change))),
    destructive: destructive.filter(isGated),
    disruptive: disruptive.filter(isGated),
    access: access.filter(isGated),
  });
  const excusable = new Set([...changed, ...disruptive.map(({ id }) => id)]);
  return {
    complete: isWhole,
    tripped,
    allowed: allowed.filter((id) => excusable.has(id)),
    unusedExceptions: allowed.filter((id) => !excusable.has(id)),
    destructive,
    disruptive,
    access,
    settings,
    changed,
    added: idsWhere((it) => it.after && !it.before && it.kind !== "reference"),
    unrecorded: idsWhere((it) => !it.settings && it.changesResources),
    mismatches: changes.flatMap((change) => change.mismatches.map((difference) => ({ id: idOf(change), difference }))),
    gpus: gpuTotals(changes, isWhole),
    gpuHeadroom: isWhole ? gpuHeadroom(changes) : null,
    monthlyCost: monthlyCost(changes, isWhole),
    versions: changes.flatMap(movesOf),
  };
}

export interface Review extends ReturnType<typeof reviewChanges> {
  /** For two files, the platform's name. */
  readonly stack: string;
  /** Null for two files, since only the engine knows its steps. */
  readonly counts: Readonly<Record<Exclude<Action, "same">, number>> | null;
  /** Only for two files: the parts to deploy, in order; null if the platform has none. */
  readonly parts?: readonly string[] | null;
  /** Only for two files: what they cannot show. */
  readonly needsPreview?: readonly string[];
}

export function reviewPreview(preview: Preview, gates: readonly Gate[] = [], allowed: readonly string[] = []): Review {
  const { steps, isWhole } = preview;
  const counted = (action: Action) => steps.filter((step) => step.action === action).length;
  return {
    stack: steps[0]?.urn.split("::")[0]?.replace("urn:pulumi:", "") ?? "",
    counts: {
      create: counted("create"),
      import: counted("import"),
      update: counted("update"),
      replace: counted("replace"),
      delete: counted("delete"),
    },
    ...reviewChanges(changesOf(preview), isWhole, gates, allowed),
  };
}
