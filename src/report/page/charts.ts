/** Charts by Observable Plot, drawn here as SVG so that the page needs no script. */
import { groupBy, sortedUnique } from "../../base/data";
import { sum } from "../../base/numbers";
import type { Report } from "../report";
import { figure } from "../tables";
import { Html, markup } from "./html";

const MOST_PROJECTS = 12;
const MOST_SERIES = 6;
const LONGEST_NAME = 18;
const OTHERS = "all others";

const short = (name: string) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);

export async function charts({ projects, totals, usage }: Report): Promise<{ cost?: Html; use?: Html }> {
  const [Plot, { parseHTML }] = await Promise.all([import("@observablehq/plot"), import("linkedom")]);
  const { document } = parseHTML("<html></html>") as unknown as { document: never };

  /** Text in an SVG shrinks with it, so a phone gets a drawing of its own. */
  function drawn(ariaLabel: string, options: Parameters<typeof Plot.plot>[0]): Html {
    const svg = (width: number) => {
      const plot: unknown = Plot.plot({ document, width, ariaLabel, ...options });
      return new Html(String(plot));
    };
    return markup`<div class="wide">${svg(1020)}</div><div class="narrow">${svg(360)}</div>`;
  }

  function cost(): Html {
    const priced = projects.filter(({ monthlyCost }) => monthlyCost);
    const rows = [
      ...priced
        .slice(0, MOST_PROJECTS)
        .map(({ project, monthlyCost = 0 }) => ({ name: project, cost: monthlyCost, isProject: true })),
      {
        name: OTHERS,
        cost: sum(priced.slice(MOST_PROJECTS).map(({ monthlyCost = 0 }) => monthlyCost)),
        isProject: true,
      },
      { name: "not granted", cost: totals.ungrantedCost, isProject: false },
      { name: "shared machines", cost: totals.sharedCost, isProject: false },
    ].filter(({ cost }) => cost > 0);
    const place = { x: "cost", y: "name" };
    return drawn("Monthly cost by project", {
      height: 28 * rows.length + 10,
      marginLeft: 125,
      marginRight: 80,
      x: { axis: null },
      y: { domain: rows.map(({ name }) => name), label: null, tickSize: 0, tickFormat: short },
      marks: [
        Plot.barX(
          rows.filter((it) => it.isProject),
          { ...place, fill: "var(--accent)", rx: 3 },
        ),
        Plot.barX(
          rows.filter((it) => !it.isProject),
          { ...place, stroke: "var(--quiet)", strokeDasharray: "3 2", rx: 3 },
        ),
        Plot.text(rows, {
          ...place,
          text: rows.map(({ cost }) => figure(Math.round(cost))),
          textAnchor: "start",
          dx: 6,
        }),
      ],
    });
  }

  function use({ from, to, steps, stepHours, gaps }: NonNullable<Report["usage"]>): Html {
    const users = projects.filter(({ gpuHours }) => gpuHours).toSorted((a, b) => (b.gpuHours ?? 0) - (a.gpuHours ?? 0));
    const names = users.slice(0, MOST_SERIES).map(({ project }) => project);
    const bars = steps.map(({ project, from, gpuHours }) => ({
      name: names.includes(project) ? project : OTHERS,
      x1: new Date(from),
      x2: new Date(Math.min(Date.parse(from) + stepHours * 3_600_000, Date.parse(to))),
      gpuHours,
    }));
    const merged = [...groupBy(bars, ({ name, x1 }) => `${+x1} ${name}`).values()].map((same) => ({
      ...same[0],
      gpuHours: sum(same.map((it) => it.gpuHours)),
    }));
    const domain = users.length > names.length ? [...names, OTHERS] : names;
    const bands = sortedUnique(gaps.map(({ from, to }) => ({ from, to }))).map((it) => ({
      x1: new Date(it.from),
      x2: new Date(it.to),
    }));
    return drawn("GPU-hours by project over time", {
      height: 84 * domain.length + 50,
      marginTop: 24,
      marginLeft: 48,
      x: { type: "utc", domain: [new Date(from), new Date(to)], ticks: 5, label: null },
      y: { grid: true, ticks: 2, label: null },
      fy: { domain, axis: null, padding: 0.3 },
      marks: [
        Plot.rectY(merged, { x1: "x1", x2: "x2", y: "gpuHours", fy: "name", fill: "var(--accent)", insetRight: 1 }),
        Plot.rect(bands, {
          ariaDescription: "Gaps in the data",
          x1: "x1",
          x2: "x2",
          fill: "var(--alarm)",
          fillOpacity: 0.25,
          stroke: "var(--alarm)",
          strokeDasharray: "2 2",
        }),
        Plot.ruleY([0]),
        Plot.text(domain, { fy: domain, text: domain.map(short), frameAnchor: "top-left", dy: -16, fontWeight: 600 }),
      ],
    });
  }

  return { cost: totals.monthlyCost > 0 ? cost() : undefined, use: usage?.steps.length ? use(usage) : undefined };
}
