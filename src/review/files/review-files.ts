/** Reviews a change from two platform files alone. */
import { list } from "../../base/messages";
import type { Declaration } from "../../platform/declarations";
import { idOf } from "../../state/record";
import type { Gate } from "../gates";
import { type Review, reviewChanges } from "../review";
import { type DeclaredPlatform, type FileChange, fileChanges } from "./file-changes";
import { touchedParts } from "./touched-parts";

const ALWAYS =
  "Which pods are affected, what has drifted, and what the guards refuse. What secrets, CA files, transforms or another release of the library change.";

/** An image can be private to one. */
const organizationOf = ({ organization, summary }: Declaration) => organization ?? summary.organization;

/** The limits that matter to this change. */
function limitsOf(changes: readonly FileChange[]): string[] {
  const about = (test: (change: FileChange) => unknown, sentence: (ids: string) => string) => {
    const ids = changes.filter(test).map(idOf);
    return ids.length > 0 ? [sentence(list(ids, 4))] : [];
  };
  return [
    ALWAYS,
    ...about(
      ({ after }) => after?.summary.upgradeHour !== undefined,
      (ids) => `Whether an automatic upgrade of ${ids} is due.`,
    ),
    ...about(
      ({ isChanged, before, after }) => isChanged && (before?.summary.selector ?? after?.summary.selector),
      (ids) => `Which nodes the selector of ${ids} finds.`,
    ),
    ...about(
      ({ casualties, before, after }) =>
        casualties.some(({ reasons }) => reasons.join() === "image") ||
        (after &&
          before?.assets.some(({ role }) => role === "machine") &&
          organizationOf(before) !== organizationOf(after)),
      (ids) =>
        `Whether the image that ${ids} runs still matches. If so, its servers stay, and otherwise they are replaced.`,
    ),
  ];
}

export function reviewFiles(
  old: DeclaredPlatform,
  next: DeclaredPlatform,
  gates: readonly Gate[] = [],
  allowed: readonly string[] = [],
): Review {
  const changes = fileChanges(old, next);
  const { order = null, cycle = undefined } = next.layout
    ? { cycle: undefined, ...touchedParts(changes, old.layout, next.layout) }
    : {};
  const isSplitAnew = old.declarations.length > 0 && !old.layout !== !next.layout;
  return {
    stack: changes.find(({ kind }) => kind === "platform")?.name ?? "",
    counts: null,
    ...reviewChanges(changes, true, gates, allowed),
    parts: order,
    needsPreview: [
      ...limitsOf(changes),
      ...(cycle
        ? [
            `Whether the parts can run in this order. Each of ${cycle.join(", ")} waits for the next, so make this two changes.`,
          ]
        : []),
      ...(isSplitAnew
        ? ["Which stack holds what today. An entry that moves to another stack is deleted in the former."]
        : []),
    ],
  };
}
