/** Pairs the components of two platform files, and predicts what the engine would delete or replace. */
import { canonicalJson, compareText, sortedUnique } from "../../base/data";
import type { Asset } from "../../model/infra/assets";
import type { Declaration } from "../../platform/declarations";
import { idOf } from "../../state/record";
import { projectsOf } from "../../state/users";
import type { Casualty, Change } from "../changes";
import { changedSettings } from "../settings";
import type { Layout } from "./layout";

/** All that is kept of a file, so that two large ones need not be in memory at once. */
export interface DeclaredPlatform {
  readonly declarations: readonly Declaration[];
  readonly layout?: Layout;
}

export interface FileChange extends Change {
  readonly before?: Declaration;
  readonly after?: Declaration;
  /** Its part before and after. */
  readonly holders: readonly [string | undefined, string | undefined];
}

const byKey = (assets: readonly Asset[]) => new Map(assets.map((it) => [`${it.type} ${it.key ?? it.name}`, it]));

function casualtiesOf(before: readonly Asset[], after: ReadonlyMap<string, Asset>): Casualty[] {
  return [...byKey(before)].flatMap(([key, { type, name, role, builtFrom = {}, isToReplace, isRetained = false }]) => {
    const next = after.get(key);
    const reasons = sortedUnique(Object.keys({ ...builtFrom, ...next?.builtFrom })).filter(
      (setting) => next && canonicalJson(builtFrom[setting]) !== canonicalJson(next.builtFrom?.[setting]),
    );
    if (next && reasons.length === 0 && (isToReplace || !next.isToReplace)) return [];
    return { action: next ? "replace" : "delete", type, name, role, isRetained, reasons };
  });
}

/** A virtual cluster may share a cluster's name, and both can have a bundle. The platform may change its own. */
const identityOf = ({ kind, entry }: Declaration, name: string) =>
  `${entry[0]} ${kind} ${kind === "platform" ? "" : name}`;

function pairsOf(
  old: readonly Declaration[],
  next: readonly Declaration[],
): { before?: Declaration; after?: Declaration }[] {
  const unpaired = new Map(old.map((it) => [identityOf(it, it.identities[0] ?? ""), it]));
  const pairs = next.map((after) => {
    const identity = after.identities.map((name) => identityOf(after, name)).find((it) => unpaired.has(it));
    const before = unpaired.get(identity ?? "");
    unpaired.delete(identity ?? "");
    return { before, after };
  });
  return [...pairs, ...[...unpaired.values()].map((before) => ({ before }))];
}

export function fileChanges(old: DeclaredPlatform, next: DeclaredPlatform): FileChange[] {
  const holderOf = ({ layout }: DeclaredPlatform, it?: Declaration) => it && layout?.holders.get(it.entry.join("."));
  const changes = pairsOf(old.declarations, next.declarations).map(({ before, after }): FileChange => {
    const { kind, name } = (after ?? before) as Declaration;
    const holders = [holderOf(old, before), holderOf(next, after)] as const;
    const movesPart = holders.every(Boolean) && holders[0] !== holders[1];
    // Both sides come from the same code, so equal data gives equal text.
    const isChanged = movesPart || JSON.stringify(before) !== JSON.stringify(after);
    const [were, are] = isChanged ? [before?.assets ?? [], movesPart ? [] : (after?.assets ?? [])] : [[], []];
    const [known, kept] = [byKey(were), byKey(are)];
    const moved = { action: "delete", type: "component", name, isRetained: false, isPointer: true, reasons: [] };
    return {
      kind,
      name,
      before,
      after,
      holders,
      isChanged,
      changesResources: isChanged,
      settings: changedSettings(before, after),
      casualties: [...(movesPart ? [moved] : []), ...casualtiesOf(were, kept)],
      cause: movesPart ? `it moves from part ${holders[0]} to ${holders[1]}` : undefined,
      addsMachines: movesPart || [...kept].some(([key, { role }]) => role?.startsWith("machine") && !known.has(key)),
      impacts: [],
      mismatches: [],
      projects: () => (before ? projectsOf(before, old.declarations) : []),
    };
  });
  return changes.sort((a, b) => compareText(idOf(a), idOf(b)));
}
