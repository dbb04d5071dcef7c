/** A report is sums over lines, each of which is one holder's part of one pool. */
import { canonicalJson, compareText, groupBy } from "../base/data";
import { sum } from "../base/numbers";

/** Cards are physical: a slice or share counts as its fraction. */
export interface Measures {
  /** Granted; or on a line of `ungranted`, free. */
  readonly gpus?: number;
  readonly monthlyCost?: number;
  /** Held by pods, and asked for by work that waits. Only with a stack. */
  readonly inUse?: number;
  readonly queued?: number;
  /** Only for a period. */
  readonly gpuHours?: number;
  readonly usageCost?: number;
}

const MEASURES = ["gpus", "monthlyCost", "inUse", "queued", "gpuHours", "usageCost"] as const;

export interface Line extends Measures {
  /** `shared` is for machines without GPUs that no project has to itself, such as control planes. */
  readonly holder: "project" | "ungranted" | "shared";
  /** A namespace that is no project's is `namespace:NAME`. */
  readonly project?: string;
  readonly cluster?: string;
  readonly pool?: string;
}

/** A measure that no line has stays unset, which is not the same as 0. */
export function addedUp(lines: readonly Measures[]): Measures {
  const totals = MEASURES.flatMap((key) => {
    const amounts = lines.flatMap((line) => line[key] ?? []);
    return amounts.length > 0 ? [[key, sum(amounts)] as const] : [];
  });
  return Object.fromEntries(totals);
}

export function merged(lines: readonly Line[]): Line[] {
  const groups = groupBy(lines, ({ holder, project, cluster, pool }) =>
    canonicalJson([holder, project, cluster, pool]),
  );
  return [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, same]) => ({ ...(same[0] as Line), ...addedUp(same) }));
}

/** As in `train/h100`. A compute pool has no cluster. */
export const poolName = ({ cluster, pool }: Pick<Line, "cluster" | "pool">): string =>
  [cluster, pool].filter(Boolean).join("/");
