/** The switch that overrides a guard. It is in the environment because `destroy` hands providers the old config. */
import { quote } from "../../base/messages";

const VARIABLE = "GPU_PLATFORM_FORCE";

/** Users type these, so they never change. docs/guards.md says what each one accepts. */
export type GuardKind =
  | "app-data"
  | "app-owner"
  | "cluster-identity"
  | "cluster-rules"
  | "control-plane"
  | "dataset-mounts"
  | "drain"
  | "namespace-data"
  | "namespace-move"
  | "namespace-owner"
  | "node-owner"
  | "region-project"
  | "target-pods"
  | "topology-level";

/** One guard on one object. */
export interface Guard {
  /** As in `namespace-data/train/vision`. */
  readonly id: string;
  /** The object's name alone, if that overrides the guard too. */
  readonly bareName?: string;
  /** What the bare name covers. A project's name covers its namespace in every cluster. */
  readonly meaning: string;
}

export function guardOf(kind: GuardKind, path: readonly string[], bareName?: string): Guard {
  const id = [kind, ...path].join("/");
  return { id, bareName, meaning: id };
}

const sharedNames = new Set<string>();
/** By bare name, the guards that it has overridden in this run. */
const spent = new Map<string, Guard[]>();

/** Names that several components of the stack share. As bare names, they override nothing. */
export function noteSharedNames(names: readonly string[]): void {
  for (const name of names) sharedNames.add(name);
}

const forced = () => (process.env[VARIABLE] ?? "").split(",").flatMap((word) => word.trim() || []);

/** Call only when the guard would refuse: a bare name is used up by the first guard that it overrides in a run. */
export function isForced(guard: Guard): boolean {
  const { id, bareName, meaning } = guard;
  if (forced().includes(id)) return true;
  if (bareName === undefined || !forced().includes(bareName) || sharedNames.has(bareName)) return false;
  const earlier = spent.get(bareName) ?? [];
  if (earlier.some((it) => it.meaning !== meaning)) return false;
  spent.set(bareName, [...earlier, guard]);
  return true;
}

/**
 * The override to suggest. It includes this run's overrides, so that two guards cannot send the user back and forth.
 */
export function forceHint(...guards: readonly Guard[]): string {
  const ambiguous = forced().filter((word) => guards.some(({ bareName }) => bareName === word));
  const needed = [...[...spent.values()].flat(), ...guards].map(({ id }) => id);
  const ids = new Set([...forced().filter((word) => word.includes("/")), ...needed]);
  const note = ambiguous.map((word) => ` (${quote(word)} alone could mean more than one guard)`).join("");
  return `with ${VARIABLE}=${[...ids].join(",")}${note}`;
}
