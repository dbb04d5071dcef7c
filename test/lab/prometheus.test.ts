import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { startPrometheus } from "../../lab/prometheus";
import { run } from "../../lab/shell";
import { obstacleTo, prometheusTool } from "../../lab/tools/debian";
import { SERIES } from "../../src/model/monitoring/usage-rules";
import { planned } from "../support/bundles";
import { folderWith } from "../support/files";
import { HALL } from "../support/fleet";
import { CLI, execute } from "../support/process";
import { unlessHindered } from "../support/shared";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const START = Date.parse("2025-06-01T00:00:00Z") / 1000;
const day = (n, hour = 0, minute = 0) => START + (n - 1) * DAY + hour * HOUR + minute * MINUTE;
const END = day(31);
/** kube-state-metrics moves, and both of its pods are scraped for ten minutes. Later, nothing is for 2.5 hours. */
const RESTART = [day(10, 12), day(10, 12, 10)];
const OUTAGE = [day(20, 3, 15), day(20, 5, 45)];
const BUSY_HOUR = [day(5), day(5, 1)];

const { pools } = HALL.clusters.hall;
const [RULES, DASHBOARDS] = planned(pools, { bundle: "1.1.0", monitoring: {} }).apps["gpu-monitoring"].objects;

/** Each series is a name, its labels, a value, and the span in which it exists. */
function pod(namespace, pod, node, requests, span, phase = "Running") {
  return [
    ["kube_pod_status_phase", { namespace, pod, phase }, 1, span],
    ...Object.entries(requests).map(([resource, amount]) => [
      "kube_pod_container_resource_requests",
      { namespace, pod, container: "main", node, resource, unit: "integer" },
      amount,
      span,
    ]),
  ];
}
const node = (node, pool, span) => [["kube_node_labels", { node, label_gpu_platform_pool: pool }, 1, span]];
const [MONTH, TEN_DAYS, TEN_HOURS] = [
  [START - MINUTE, END],
  [day(5), day(15)],
  [day(5), day(5, 10)],
];
const CLUSTER_SERIES = [
  ...[node("h1", "h100", MONTH), node("s1", "slices", TEN_DAYS)],
  ...[
    node("t1", "shares", TEN_HOURS),
    node("v1", "hami", TEN_HOURS),
    node("m1", "amd", TEN_HOURS),
    node("n1", "npus", TEN_HOURS),
  ],
  pod("vision", "train", "h1", { nvidia_com_gpu: 8 }, MONTH),
  pod("vision", "ended", "h1", { nvidia_com_gpu: 4 }, TEN_HOURS, "Succeeded"),
  pod("vision", "unscheduled", "", { nvidia_com_gpu: 4 }, TEN_HOURS, "Pending"),
  pod("voices", "notebook", "s1", { nvidia_com_mig_1g_10gb: 2 }, TEN_DAYS),
  pod("voices", "server", "t1", { nvidia_com_gpu_shared: 1 }, TEN_HOURS),
  pod(
    "left",
    "quarter",
    "v1",
    { nvidia_com_gpualloc: 2, nvidia_com_gpumem: 20_480, nvidia_com_gpucores: 10 },
    TEN_HOURS,
  ),
  pod("left", "all-memory", "v1", { nvidia_com_gpualloc: 1 }, TEN_HOURS),
  pod("left", "npu", "n1", { huawei_com_Ascend910_5c_1cpu_16g: 1 }, TEN_HOURS),
  [["kube_node_status_condition", { node: "h1", condition: "GpuMemWatch", status: "true" }, 1, BUSY_HOUR]],
].flat();
const EXPORTER_SERIES = [
  ["DCGM_FI_DEV_GPU_UTIL", { gpu: "0", Hostname: "h1", exported_namespace: "vision" }, 80, BUSY_HOUR],
  ["DCGM_FI_PROF_GR_ENGINE_ACTIVE", { gpu: "0", Hostname: "h1", exported_namespace: "vision" }, 0.75, BUSY_HOUR],
  ["DCGM_FI_DEV_GPU_UTIL", { gpu: "1", hostname: "h1", exported_namespace: "vision" }, 1, BUSY_HOUR],
  ["amd_gpu_gfx_activity", { gpu_id: "0", hostname: "m1" }, 50, BUSY_HOUR],
  ["npu_chip_info_utilization", { id: "0", node: "n1" }, 25, BUSY_HOUR],
];

const selector = (name, labels) =>
  `${name}{${Object.entries(labels)
    .filter(([, it]) => it)
    .map(([key, it]) => `${key}="${it}"`)}}`;

function openMetrics() {
  const scraped = CLUSTER_SERIES.flatMap(([name, labels, value, [from, to]]) => [
    [name, { ...labels, instance: "first" }, value, [from, Math.min(to, RESTART[1])]],
    [name, { ...labels, instance: "second" }, value, [Math.max(from, RESTART[0]), to]],
  ]);
  const lines = [];
  for (const [name, labels, value, [from, to]] of [...scraped, ...EXPORTER_SERIES])
    for (let time = from + MINUTE, series = selector(name, labels); time <= to; time += MINUTE)
      if (time <= OUTAGE[0] || time > OUTAGE[1]) lines.push(`${series} ${value} ${time - 1}`);
  return `${lines.join("\n")}\n# EOF\n`;
}

describe("monitoring, on a real Prometheus", () => {
  unlessHindered(() => obstacleTo("prometheus") ?? obstacleTo("promtool"));
  const folder = folderWith({ "rules.json": JSON.stringify(RULES.spec), "platform.yaml": stringify(HALL) });
  const promtool = async (...args) => run(await prometheusTool("promtool"), args, { cwd: folder });
  let prometheus;
  const get = async (path) => (await fetch(`${prometheus.url}/api/v1/${path}`)).json();
  const query = async (expr) => {
    const { data, error } = await get(`query?${new URLSearchParams({ query: expr, time: day(5, 0, 30) })}`);
    assert.equal(error, undefined, expr);
    return data.result;
  };
  const report = (...args) => execute(process.execPath, [CLI, "report", "platform.yaml", ...args], { cwd: folder });

  before(async () => {
    const backfill = ["tsdb", "create-blocks-from", "--quiet", "--max-block-duration=162h"];
    writeFileSync(join(folder, "series.txt"), openMetrics());
    await promtool(...backfill, "openmetrics", "series.txt", "data");
    prometheus = await startPrometheus(folder);
    await promtool(
      ...backfill,
      "rules",
      `--url=${prometheus.url}`,
      `--start=${START}`,
      `--end=${END + MINUTE}`,
      "--output-dir=data",
      "rules.json",
    );
    await prometheus.stop();
    prometheus = await startPrometheus(folder, ["rules.json"]);
  });
  after(() => prometheus?.stop());

  it("loads every rule", async () => {
    const names = (groups) => groups.flatMap(({ rules }) => rules.map((it) => it.name ?? it.record ?? it.alert)).sort();
    assert.deepEqual(names((await get("rules")).data.groups), names(RULES.spec.groups));
  });

  it("pages for hardware and not for an application's fault, and promtool tries every alert", async () => {
    const [card, amd, npu] = [
      { gpu: "0", Hostname: "h1" },
      { gpu_id: "0", hostname: "m1" },
      { id: "0", node: "n1" },
    ];
    const xid = "DCGM_FI_DEV_XID_ERRORS";
    /** An alert, a series with a value that fires it and some that do not, and its severity and text. */
    const cases = [
      ["GpuTooHot", "DCGM_FI_DEV_GPU_TEMP", card, 90, [85], "warning", "GPU 0 of h1 is at 90 C."],
      [
        "GpuXidError",
        xid,
        card,
        79,
        [0, 13, 31, 43, 45, 63, 68, 109],
        "critical",
        "GPU 0 of h1 reports Xid 79, a hardware fault.",
      ],
      ["GpuXidNotice", xid, card, 63, [0, 13, 31, 43, 45, 68, 79, 109], "warning", "GPU 0 of h1 reports Xid 63."],
      [
        "GpuMemoryFailing",
        "DCGM_FI_DEV_ROW_REMAP_FAILURE",
        card,
        1,
        [0],
        "critical",
        "GPU 0 of h1 cannot remap a bad memory row.",
      ],
      ["AmdGpuTooHot", "gpu_junction_temperature", amd, 90, [85], "warning", "GPU 0 of m1 is at 90 C."],
      ["AmdGpuUnhealthy", "amd_gpu_health", amd, 0, [1], "critical", "GPU 0 of m1 is unhealthy."],
      ["NpuTooHot", "npu_chip_info_temperature", npu, 90, [85], "warning", "NPU 0 of n1 is at 90 C."],
      ["NpuUnhealthy", "npu_chip_info_health_status", npu, 0, [1], "critical", "NPU 0 of n1 is unhealthy."],
      [
        "GpuNodeFailing",
        "kube_node_status_condition",
        { node: "h1", condition: "GpuMemWatch", status: "true" },
        1,
        [0],
        "critical",
        "Node h1 has the fault GpuMemWatch.",
      ],
    ];
    const test = (alertname, series, exp_alerts) => ({
      interval: "1m",
      input_series: series.map(([name, labels, value]) => ({
        series: selector(name, labels),
        values: `${value}+0x30`,
      })),
      alert_rule_test: [{ eval_time: "20m", alertname, exp_alerts }],
    });
    const firing = ({ status, ...labels }, severity, summary) => [
      { exp_labels: { ...labels, severity }, exp_annotations: { summary } },
    ];
    const gap = "Reports will show a gap. Check that kube-state-metrics runs, and exports the nodes' pool label.";
    const tests = [
      ...cases.flatMap(([alert, name, labels, bad, fine, severity, summary]) => [
        test(alert, [[name, labels, bad]], firing(labels, severity, summary)),
        ...fine.map((value) => test(alert, [[name, labels, value]], [])),
      ]),
      test("GpuUsageNotRecorded", pod("vision", "train", "h1", {}), firing({}, "warning", gap)),
      test("GpuUsageNotRecorded", [...pod("vision", "train", "h1", {}), ...node("h1", "h100")], []),
    ];
    writeFileSync(join(folder, "tests.json"), JSON.stringify({ rule_files: ["rules.json"], tests }));
    assert.match(await promtool("test", "rules", "tests.json"), /SUCCESS/);
    const alerts = RULES.spec.groups.flatMap(({ rules }) => rules.flatMap(({ alert }) => alert ?? []));
    assert.deepEqual(alerts, [...new Set(tests.map((it) => it.alert_rule_test[0].alertname))]);
  });

  it("answers every dashboard's queries from the exporters' series", async () => {
    const dashboards = Object.values(DASHBOARDS.data).map((it) => JSON.parse(it));
    const queries = dashboards.flatMap(({ panels, templating }) => [
      ...panels.flatMap(({ targets }) => targets.map(({ expr }) => expr)),
      ...templating.list.flatMap(({ query }) => /^label_values\((.*),/.exec(query)?.[1] ?? []),
    ]);
    assert.equal(dashboards.length, 3);
    for (const expr of queries) {
      const filled = expr.replaceAll("$pool", "h100").replaceAll("$namespace", "vision").replace("$__range", "1h");
      assert.ok(
        (await query(filled)).some(({ value }) => Number(value[1]) > 0),
        filled,
      );
    }
    const busy = (await query(SERIES.busy)).map(({ metric, value }) => `${metric.pool} ${metric.gpu} ${value[1]}`);
    assert.deepEqual(busy.sort(), ["amd 0 0.5", "h100 0 0.75", "h100 1 0.01", "npus 0 0.25"]);
  });

  it("gives a report the month's GPU-hours and cost, counting the restart once and the gap not at all", async () => {
    const { code, stdout, output } = await report(
      "--json",
      "--from",
      "2025-06-01",
      "--to",
      "2025-07-01",
      "--prometheus",
      prometheus.url,
    );
    assert.equal(code, 0, output);
    const { lines, usage } = JSON.parse(stdout);
    const whole = 8 * (720 - 2.5);
    assert.deepEqual(
      lines.filter(({ gpuHours }) => gpuHours).map((it) => [it.project, it.pool, it.gpuHours, it.usageCost]),
      [
        ["namespace:left", "hami", (2 / 4 + 1) * 10, undefined],
        ["namespace:left", "npus", 10 / 4, undefined],
        ["speech", "shares", 10 / 4, 2.5],
        ["speech", "slices", Number(((2 / 7) * 240).toFixed(4)), (2 * 240 * 7) / 14],
        ["vision", "h100", whole, 2 * whole],
      ],
    );
    assert.deepEqual(usage.gaps, [
      { cluster: "hall", from: "2025-06-20T03:00Z", to: "2025-06-20T06:00Z", missingMinutes: 150 },
    ]);
  });

  it("leaves a report with one gap and an alarm when it is not there", async () => {
    const { code, stdout } = await report(
      "--from",
      "2025-06-01",
      "--to",
      "2025-06-02",
      "--prometheus",
      `${prometheus.url}/elsewhere`,
    );
    assert.equal(code, 3);
    assert.match(stdout, /past use of cluster hall is unknown.*status 404[^]*for 1440 minutes/);
  });
});
