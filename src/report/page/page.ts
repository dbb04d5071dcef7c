/** A report as one page that loads nothing and runs nothing. */
import type { Report } from "../report";
import { caveatsOf, cellText, figure, type Table, tablesOf, timeOf } from "../tables";
import { charts } from "./charts";
import { type Content, Html, markup } from "./html";
import { nodeGrids } from "./nodes";
import { poolBars } from "./pools";
import { STYLE } from "./style";

const ROWS_IN_VIEW = 25;

function table({ head, rows }: Table): Content {
  const kinds = head.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "number" : "name"));
  const drawn = (some: Table["rows"]) => markup`<div class="scroll"><table>
    <thead><tr>${head.map((it, at) => markup`<th class="${kinds[at]}">${it}</th>`)}</tr></thead>
    ${some.map((row) => markup`<tr>${row.map((cell, at) => markup`<td class="${kinds[at]}">${cellText(cell)}</td>`)}</tr>`)}</table></div>`;
  const rest = rows.slice(ROWS_IN_VIEW);
  return [
    rows.length > 0 && drawn(rows.slice(0, ROWS_IN_VIEW)),
    rest.length > 0 && markup`<details><summary>${figure(rest.length)} more</summary>${drawn(rest)}</details>`,
  ];
}

function headlines({ totals }: Report): Content {
  const { now, gpuHours, usageCost = 0, monthlyCost, ungrantedCost } = totals;
  const item = (amount: number, meaning: string, isAlarm = false) =>
    markup`<div class="${isAlarm ? "alarm" : ""}"><b>${figure(amount)}</b><small>${meaning}</small></div>`;
  const row = (...items: Content[]) => markup`<div class="figures">${items}</div>`;
  return [
    row(
      [item(totals.offered, "GPUs"), item(totals.granted, "granted"), item(totals.free, "free to grant")],
      monthlyCost > 0 && [
        item(Math.round(monthlyCost), "cost a month"),
        item(Math.round(ungrantedCost), "of that for free cards"),
      ],
    ),
    (now ?? gpuHours) !== undefined &&
      row(
        now && [
          item(now.inUse, "in use now"),
          item(now.idle, "idle"),
          item(now.queued, "queued for"),
          item(now.broken, "on broken nodes", now.broken > 0),
        ],
        gpuHours !== undefined && item(Math.round(gpuHours), `GPU-hours, worth ${figure(Math.round(usageCost))}`),
      ),
  ];
}

const section = (title: string, ...contents: Content[]) => markup`<section><h2>${title}</h2>${contents}</section>`;

export async function reportPage(report: Report, now: Date): Promise<string> {
  const { platform, nodes, usage } = report;
  const [tables, caveats, { cost, use }] = [tablesOf(report), caveatsOf(report), await charts(report)];
  const step = usage?.stepHours === 1 ? "hour" : "day";
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>GPUs of ${platform}</title><style>${new Html(STYLE)}</style></head><body>
<h1>GPUs of ${platform}</h1>
<p class="quiet">${timeOf(now.toISOString())} UTC. Pools count at their largest, and a month as 730 hours.</p>
${headlines(report)}
${caveats.length > 0 && markup`<ul class="caveats">${caveats.map((it) => markup`<li>${it}</li>`)}</ul>`}
${section("Pools", poolBars(report), table(tables.pools))}
${nodes && section("Nodes", nodeGrids(nodes))}
${usage && section("Use over time", markup`<p class="quiet">GPU-hours in each ${step} from ${timeOf(usage.from)} to ${timeOf(usage.to)}.${usage.gaps.length > 0 && " Dashed bands are gaps in the data."}</p>`, use ?? markup`<p>No use was recorded.</p>`)}
${section("Cost by team", markup`<p class="quiet">What each project's grants cost a month, whether it uses them or not.</p>`, cost, [tables.projects, tables.organizations, tables.labels].map(table))}
</body></html>
`.markup;
}
