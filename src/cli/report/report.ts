import { writeFileSync } from "node:fs";
import { Failure } from "../../base/failure";
import { errorMessage } from "../../base/messages";
import { reportCsv } from "../../report/csv";
import { Fleet } from "../../report/fleet";
import { reportPage } from "../../report/page/page";
import { type Report, reportOf } from "../../report/report";
import { caveatsOf, cellText, figure, tablesOf } from "../../report/tables";
import { EXIT } from "../exit-codes";
import { deploymentsOf } from "../stacks";
import { table } from "../table";
import { checkedPlatform } from "../valid-platform";
import { periodOf, prometheusUrlsOf, type ReportOptions } from "./arguments";
import { observe } from "./observe";

function reportText(result: Report): string {
  const { offered, granted, free, monthlyCost, grantedCost, ungrantedCost, sharedCost } = result.totals;
  const tables = Object.values(tablesOf(result)).filter(({ rows }) => rows.length > 0);
  const broken = (result.nodes ?? []).filter(({ state }) => state !== "healthy");
  const sentences = [
    `${figure(offered)} GPUs: ${figure(granted)} granted, ${figure(free)} free.`,
    `Monthly cost ${figure(monthlyCost)}: ${figure(grantedCost)} granted, ${figure(ungrantedCost)} for cards that nobody was granted, ${figure(sharedCost)} for shared machines.`,
    ...broken.map(({ node, cluster, state, faults }) => `Node ${node} of ${cluster} is ${state}. ${faults.join(" ")}`),
    ...caveatsOf(result),
  ];
  return [
    ...tables.map(({ head, rows }) =>
      table([head.map((it) => it.toUpperCase()), ...rows.map((row) => row.map(cellText))]),
    ),
    table(sentences.map((it) => [it])),
  ].join("\n\n");
}

/** Floating point leaves fractions of cards with long tails. */
const toFourDecimals = (_: string, value: unknown) => (typeof value === "number" ? Number(value.toFixed(4)) : value);

export async function report(file: string, options: ReportOptions): Promise<number> {
  const { stack, prometheus = [], json, csv, html } = options;
  const fleet = new Fleet(checkedPlatform(file, { withDeclarations: true }));
  const prometheusUrls = prometheusUrlsOf(prometheus, fleet.clusters);
  const deployments = stack === undefined ? undefined : deploymentsOf(stack, fleet.spec);
  const result = reportOf(fleet, await observe(fleet, { deployments, period: periodOf(options), prometheusUrls }));
  if (html !== undefined) {
    if (!/\.html?$/i.test(html))
      throw new Failure(`--html overwrites its file, so that must end in .html, unlike ${html}.`);
    const page = await reportPage(result, new Date());
    try {
      writeFileSync(html, page);
    } catch (error) {
      throw new Failure(`${html} cannot be written (${errorMessage(error)}). Check its folder.`);
    }
  }
  if (json) console.log(JSON.stringify(result, toFourDecimals, 2));
  else if (csv) process.stdout.write(reportCsv(result));
  else if (html === undefined) console.log(reportText(result));
  if (!json && (csv ?? html)) for (const caveat of caveatsOf(result)) console.error(table([[caveat]]));
  return result.problems.length > 0 ? EXIT.alarm : EXIT.fine;
}
