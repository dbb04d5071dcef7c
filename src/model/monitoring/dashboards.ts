/** Grafana's dashboards for the fleet, a pool and a project. */
import { FAILING_NODES } from "./alerts";
import { NODE_POOLS, SERIES } from "./usage-rules";

const { held, present, busy } = SERIES;
const SOURCE = { type: "prometheus", uid: "${datasource}" };
/** Below this share of the time, a card counts as doing nothing. */
const IDLE = 0.05;

type Panel = readonly [title: string, expr: string, legend?: string, unit?: string];

function dashboard(
  uid: string,
  title: string,
  variable: readonly [string, string] | undefined,
  figures: Panel[],
  graphs: Panel[],
) {
  const panel = (type: string, [title, expr, legendFormat = "", unit = "none"]: Panel, gridPos: object) => ({
    type,
    title,
    gridPos,
    datasource: SOURCE,
    fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
    targets: [{ refId: "A", expr, legendFormat, instant: type === "stat" }],
  });
  const w = 24 / figures.length;
  const [name, series] = variable ?? [];
  const chooser = name
    ? [{ type: "query", name, datasource: SOURCE, query: `label_values(${series}, ${name})`, refresh: 2, sort: 1 }]
    : [];
  const panels = [
    ...figures.map((it, index) => panel("stat", it, { x: index * w, y: 0, w, h: 4 })),
    ...graphs.map((it, index) =>
      panel("timeseries", it, { x: (index % 2) * 12, y: 4 + 8 * Math.floor(index / 2), w: 12, h: 8 }),
    ),
  ];
  return {
    uid,
    title,
    tags: ["gpu-platform"],
    schemaVersion: 39,
    time: { from: "now-24h", to: "now" },
    templating: { list: [{ type: "datasource", name: "datasource", query: "prometheus" }, ...chooser] },
    panels: panels.map((it, index) => ({ id: index + 1, ...it })),
  };
}

const orZero = (expr: string) => `${expr} or vector(0)`;
const POOL = '{pool="$pool"}';
const HELD_BY_PROJECT = `${held}{namespace="$namespace"}`;
const BUSY_FOR_PROJECT = `${busy}{workload_namespace="$namespace"}`;

export const DASHBOARDS = [
  dashboard(
    "gpu-platform-fleet",
    "GPU fleet",
    undefined,
    [
      ["Cards", `sum(${present})`],
      ["Held by pods", orZero(`sum(${held})`)],
      ["Held, but idle", orZero(`count(${busy}{workload_namespace!=""} < ${IDLE})`)],
      ["Failing nodes", orZero(`count(count by (node) (${FAILING_NODES}))`)],
    ],
    [
      ["Cards held, by pool", `sum by (pool) (${held})`, "{{pool}}"],
      ["Cards held, by project", `sum by (namespace) (${held})`, "{{namespace}}"],
      ["Utilization, by pool", `avg by (pool) (${busy})`, "{{pool}}", "percentunit"],
      ["Faults", FAILING_NODES, "{{node}} {{condition}}"],
    ],
  ),
  dashboard(
    "gpu-platform-pool",
    "GPU pool",
    ["pool", present],
    [
      ["Cards", `sum(${present}${POOL})`],
      ["Held by pods", orZero(`sum(${held}${POOL})`)],
      ["Utilization", `avg(${busy}${POOL})`, "", "percentunit"],
    ],
    [
      ["Cards held, by project", `${held}${POOL}`, "{{namespace}}"],
      ["Utilization, by node", `avg by (node) (${busy}${POOL})`, "{{node}}", "percentunit"],
      [
        "Faults",
        `(${FAILING_NODES}) and on (node) (${NODE_POOLS} and on (pool) ${present}${POOL})`,
        "{{node}} {{condition}}",
      ],
    ],
  ),
  dashboard(
    "gpu-platform-project",
    "GPU project",
    ["namespace", held],
    [
      ["Cards held", orZero(`sum(${HELD_BY_PROJECT})`)],
      ["GPU-hours in this range", `sum(sum_over_time(${HELD_BY_PROJECT}[$__range])) / 60`],
      ["Utilization", `avg(${BUSY_FOR_PROJECT})`, "", "percentunit"],
    ],
    [
      ["Cards held, by pool", HELD_BY_PROJECT, "{{pool}}"],
      ["Utilization, by card", BUSY_FOR_PROJECT, "{{node}} {{gpu}}", "percentunit"],
    ],
  ),
];
