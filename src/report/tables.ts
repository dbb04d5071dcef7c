/** A report's tables, which the terminal and the page both show. */
import { count, list } from "../base/messages";
import { type Measures, poolName } from "./lines";
import type { Report } from "./report";

export type Cell = string | number | undefined;

export interface Table {
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

export const figure = (n: number): string =>
  n.toLocaleString("en-US", { maximumFractionDigits: Math.abs(n) < 1000 ? 2 : 0 });
export const timeOf = (iso: string): string => iso.slice(0, 16).replace("T", " ");
export const cellText = (cell: Cell): string => (typeof cell === "number" ? figure(cell) : (cell ?? ""));

export function tablesOf({ pools, projects, organizations, labels, totals, usage }: Report) {
  const columns: readonly (readonly [keyof Measures, string])[] = [
    ["gpus", "GPUs"],
    ["monthlyCost", "Monthly cost"],
    ...(totals.now
      ? ([
          ["inUse", "In use"],
          ["queued", "Queued"],
        ] as const)
      : []),
    ...(usage
      ? ([
          ["gpuHours", "GPU-hours"],
          ["usageCost", "Their cost"],
        ] as const)
      : []),
  ];
  const heads = columns.map(([, head]) => head);
  const measures = (row: Measures) => columns.map(([key]) => row[key] ?? 0);
  return {
    pools: {
      head: [
        "Pool",
        "Model",
        "Offered",
        "Granted",
        "Free",
        "Monthly cost",
        ...(totals.now ? ["In use", "Idle", "Cordoned", "Broken"] : []),
      ],
      rows: pools.map(({ now, ...it }) => [
        ...[poolName(it), it.model, it.offered, it.granted, it.free, it.monthlyCost],
        ...(totals.now ? [now?.inUse, now?.idle, now?.cordoned, now?.broken] : []),
      ]),
    },
    projects: {
      head: ["Project", "Organization", ...heads],
      rows: projects.map((it) => [it.project, it.organization, ...measures(it)]),
    },
    organizations: {
      head: ["Organization", ...heads, "Can still grant"],
      rows: organizations.map((it) => [it.organization, ...measures(it), it.headroom]),
    },
    labels: { head: ["Label", ...heads], rows: labels.map((it) => [`${it.label}=${it.value}`, ...measures(it)]) },
  } satisfies Record<string, Table>;
}

const MOST_GAPS = 20;

/** What a reader must know before trusting the figures. */
export function caveatsOf({ problems, usage, unpriced }: Report): string[] {
  const gaps = usage?.gaps ?? [];
  return [
    ...problems,
    ...gaps
      .slice(0, MOST_GAPS)
      .map(
        (it) =>
          `No use was recorded on ${it.cluster} for ${count(it.missingMinutes, "minute")} between ${timeOf(it.from)} and ${timeOf(it.to)} UTC. They are not counted.`,
      ),
    ...(gaps.length > MOST_GAPS ? [`The JSON lists ${count(gaps.length - MOST_GAPS, "more gap")}.`] : []),
    ...(unpriced.length > 0 ? [`No price is given for ${list(unpriced, 5)}, so the costs leave that out.`] : []),
  ];
}
