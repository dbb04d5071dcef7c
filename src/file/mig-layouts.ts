/**
 * An overlay's MIG layout replaces the one below it. Earlier releases added the two up, and nodes may run such a sum, so
 * it stands wherever it fits the card: another layout would evict every GPU pod there.
 */
import { list } from "../base/messages";
import { formatPath, isError } from "../base/problems";
import { type CheckedPlatform, type CheckOptions, checkPlatform } from "../platform/check";
import type { Reading } from "./reading";
import { dataOf, fieldsAt, type MapTree, type SourcePosition, TreeEditor } from "./tree";

/** A layout that has profiles from files below the last one that gives any. */
interface Sum {
  readonly keys: readonly string[];
  readonly at: SourcePosition;
  readonly inherited: readonly string[];
}

function sumsIn(tree: MapTree): Sum[] {
  return [...fieldsAt(tree, "clusters")].flatMap(([cluster, settings]) =>
    [...fieldsAt(settings, "pools")].flatMap(([pool, poolSettings]) => {
      const layout = fieldsAt(poolSettings, "sharing").get("mig");
      const profiles = [...fieldsAt(layout)];
      const inherited = profiles.filter(([, { at }]) => at.file !== layout?.at.file).map(([profile]) => profile);
      // An empty section never deletes anything.
      if (!layout || inherited.length === 0 || inherited.length === profiles.length) return [];
      return { keys: ["clusters", cluster, "pools", pool, "sharing", "mig"], at: layout.at, inherited };
    }),
  );
}

/** Checks the platform, and gives the tree with the layouts that apply. */
export function checkWithLayouts(
  merged: MapTree,
  reading: Reading,
  options?: CheckOptions,
): { tree: MapTree; checked: CheckedPlatform } {
  const sums = sumsIn(merged);
  const checked = checkPlatform(dataOf(merged), Date.now(), options);
  const refused = new Set(checked.problems.filter(isError).map(({ path }) => formatPath(path.slice(0, 6))));
  const editor = new TreeEditor(merged);
  for (const { keys, at, inherited } of sums) {
    if (refused.has(formatPath(keys))) {
      for (const profile of inherited) editor.remove([...keys, profile]);
    } else if (!refused.has(formatPath(keys.slice(0, -1)))) {
      const message = `This layout fits a card together with ${list(inherited)} from the extended files, so the card gets both.`;
      reading.warn(at, message, `Repeat that here to keep it, or add ${keys.join(".")} to remove.`, keys);
    }
  }
  const { tree } = editor;
  return { tree, checked: tree === merged ? checked : checkPlatform(dataOf(tree), Date.now(), options) };
}
