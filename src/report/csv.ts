/** A report's lines for a spreadsheet. Each number is in one row only, so a column can be summed. */
import { stringify } from "csv-stringify/sync";
import { getOwn, groupBy, sortedUnique } from "../base/data";
import { sum } from "../base/numbers";
import type { Report } from "./report";

export function reportCsv({ lines, projects, usage }: Report): string {
  const labelKeys = sortedUnique(projects.flatMap(({ labels }) => Object.keys(labels)));
  const byName = new Map<string | undefined, (typeof projects)[number]>(projects.map((it) => [it.project, it]));
  const gaps = groupBy(usage?.gaps ?? [], ({ cluster }): string | undefined => cluster);
  const head = [
    ...["holder", "project", "organization", "cluster", "pool", "gpus", "monthly_cost", "in_use", "queued"],
    ...["gpu_hours", "usage_cost", "cluster_minutes_not_recorded", ...labelKeys.map((key) => `label:${key}`)],
  ];
  const rows = lines.map(
    ({ holder, project, cluster, pool, gpus, monthlyCost, inUse, queued, gpuHours, usageCost }) => {
      const { organization, labels } = byName.get(project) ?? {};
      const missing = usage && sum((gaps.get(cluster) ?? []).map(({ missingMinutes }) => missingMinutes));
      const numbers = [gpus, monthlyCost, inUse, queued, gpuHours, usageCost, missing].map(
        (n) => n && Number(n.toFixed(4)),
      );
      return [holder, project, organization, cluster, pool, ...numbers, ...labelKeys.map((key) => getOwn(labels, key))];
    },
  );
  return stringify([head, ...rows], { escape_formulas: true, quoted_string: true });
}
