import { dirname, isAbsolute, join } from "node:path";
import { CLOUDS } from "../../clouds/rules";
import { compareText, isMap, type Path, sortedEntries } from "../base/data";
import { foldRepeats, formatProblem, type Problem, ProblemReport } from "../base/problems";
import { isLocal } from "../model/bundle/local-source";
import type { CheckedPlatform, CheckOptions } from "../platform/check";
import { checkAllLocalApps } from "./local-apps";
import { checkWithLayouts } from "./mig-layouts";
import { readMerged } from "./overlay";
import { Reading } from "./reading";
import { positionOf, type SourcePosition, Unreadable } from "./tree";

export interface LoadedPlatform extends CheckedPlatform {
  /** Where the value at a path was written. */
  readonly locate: (path: Path) => SourcePosition;
}

/** Reads a platform file with its overlays and runs every rule. Bad input gives problems, never an exception. */
export function loadPlatform(file: string, options?: CheckOptions): LoadedPlatform {
  const reading = new Reading();
  try {
    const { tree, checked } = checkWithLayouts(readMerged(file, reading), reading, options);
    const locate = (path: Path) => positionOf(tree, path);
    for (const keys of PATH_KEYS) resolvePaths(checked.spec, keys, locate, fromFolder);
    for (const keys of SOURCE_KEYS) resolvePaths(checked.spec, keys, locate, sourceFromFolder);
    const ofLocalApps = new ProblemReport();
    checkAllLocalApps(checked.spec, ofLocalApps);
    const located = [...checked.problems, ...ofLocalApps.problems].map((problem) => ({
      ...problem,
      ...locate(problem.path),
    }));
    return { ...checked, problems: inFileOrder([...reading.problems, ...oncePerPlace(located)]), locate };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { problems: inFileOrder([...reading.problems, ...error.problems]), locate: () => ({ file }) };
  }
}

/** A value under an anchor is checked wherever an alias puts it, but is mended in one place. */
function oncePerPlace(problems: readonly Problem[]): Problem[] {
  return foldRepeats(
    problems.map((problem) => ({ problem })),
    // A key that is missing has its parent's position, which it shares with its siblings.
    ({ problem: { file, line, column, path } }) => [file, line, column, path.at(-1)].join(),
  );
}

const ofApps = (key: string) => ["bundles", "clusters", "virtualClusters"].map((it) => [it, "*", "apps", "*", key]);

/** The keys that hold a file's path. `*` stands for any name. */
const PATH_KEYS = [
  ["clusters", "*", "apps", "*", "caFile"],
  ["bundles", "*", "apps", "*", "caFile"],
  ["mirror", "caFile"],
  ...CLOUDS.flatMap(({ pathKeys }) => pathKeys),
];

/** The keys that hold a path, or else a name or a URL. */
const SOURCE_KEYS = ["chart", "manifest"].flatMap(ofApps);

const fromFolder = (path: string, folder: string) =>
  isAbsolute(path) || path.startsWith("~/") ? path : join(folder, path);

function sourceFromFolder(source: string, folder: string): string {
  if (!isLocal(source)) return source;
  const path = fromFolder(source, folder);
  return isLocal(path) ? path : `./${path}`;
}

/** A path is relative to the file that gives it. */
function resolvePaths(
  data: unknown,
  [wanted, ...rest]: readonly string[],
  locate: LoadedPlatform["locate"],
  resolve: (path: string, folder: string) => string,
  at: Path = [],
): void {
  if (!isMap(data)) return;
  for (const [key, value] of sortedEntries(data).filter(([key]) => wanted === "*" || key === wanted)) {
    if (rest.length > 0) resolvePaths(value, rest, locate, resolve, [...at, key]);
    else if (typeof value === "string") data[key] = resolve(value, dirname(locate([...at, key]).file));
  }
}

function inFileOrder(problems: readonly Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort(
    (a, b) =>
      compareText(a.file ?? "", b.file ?? "") || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
  );
}
