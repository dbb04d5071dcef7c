/** The parts whose resources a change can touch, in an order in which they can be deployed. */
import { groupBy } from "../../base/data";
import { dependencyOrder } from "../../base/order";
import type { FileChange } from "./file-changes";
import type { EntryKey, Layout } from "./layout";

function entriesOf({ kind, before, after, settings = [] }: FileChange): EntryKey[] {
  if (kind === "platform") return settings.map(({ path }) => path[0] ?? "");
  return [before, after].flatMap((it) => it?.entry.join(".") ?? []);
}

/** What must exist before a part that reads it runs, and may go only after that part has let go. */
const isNeeded = (key: EntryKey) => /^(clusters|networks)\./.test(key);

export function touchedParts(changes: readonly FileChange[], old: Layout | undefined, next: Layout) {
  if (!old) return { order: [...next.order] };
  const changed = changes.filter(({ isChanged }) => isChanged);
  const entries = new Set(changed.flatMap(entriesOf));
  const readers = [old, next].flatMap(({ reads }) =>
    [...reads].filter(([, keys]) => keys.some((key) => entries.has(key))),
  );
  const touched = new Set([...changed.flatMap(({ holders }) => holders), ...readers.map(([part]) => part)]);
  const removed = new Set(
    changed.flatMap((it) => (["cluster", "network"].includes(it.kind) && !it.after ? entriesOf(it) : [])),
  );

  const edgesOf = ({ reads, holders }: Layout, isWanted: (key: EntryKey) => boolean) =>
    [...reads].flatMap(([part, keys]) =>
      keys.filter(isWanted).map((key) => ({ reader: part, holder: holders.get(key) })),
    );
  const lettingGo = edgesOf(old, (key) => removed.has(key)).map(({ reader, holder }) => ({
    first: reader,
    then: holder,
  }));
  const leaving = changed.map(({ holders: [first, then] }) => ({ first, then }));
  const reversed = new Set([...lettingGo, ...leaving].map(({ first, then }) => `${first} ${then}`));
  // What a part already has, it can do without for one run. What is new to it must come first.
  const waiting = [
    ...edgesOf(next, (key) => isNeeded(key) && !old.holders.has(key)),
    ...edgesOf(next, isNeeded).filter(({ reader, holder }) => !reversed.has(`${reader} ${holder}`)),
  ].map(({ reader, holder }) => ({ first: holder, then: reader }));

  const isTouched = (part: string | undefined): part is string => part !== undefined && touched.has(part);
  const edges = groupBy(
    [...lettingGo, ...leaving, ...waiting].filter(({ first, then }) => first !== then),
    ({ then }) => then,
  );
  const names = [...new Set([...next.order, ...old.order])].filter(isTouched);
  return dependencyOrder(names, (part) => (edges.get(part) ?? []).map(({ first }) => first).filter(isTouched));
}
