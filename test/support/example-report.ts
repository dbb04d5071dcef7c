/** The report of a made-up hall, with made-up nodes, pods and samples. The README's picture is of this. */
import { liveUse } from "../../src/report/live";
import { reportOf } from "../../src/report/report";
import { recordedUse } from "../../src/report/usage";
import { fleetOf } from "./fleet";

const selected = (pool, size, model, count, hourlyPrice) => ({
  selector: { group: pool },
  size,
  gpu: { model, count },
  hourlyPrice,
});
const team = (organization, center, hall) => ({ organization, labels: { "cost-center": center }, clusters: { hall } });
const MIG = [{ "1g.10gb": 7 }, { "1g.10gb": 7 }, { "1g.10gb": 7 }, { "3g.40gb": 1, "2g.20gb": 1 }];
const PLATFORM = {
  name: "acme",
  clusters: {
    hall: {
      existing: { context: "hall" },
      bundle: "1.1.0",
      queueing: "kueue",
      topology: ["example.com/leaf"],
      pools: {
        h100: selected("h100", 32, "H100-80GB", 8, 16),
        h200: selected("h200", 16, "H200", 8, 24),
        notebooks: { ...selected("notebooks", 2, "A100-80GB", 4, 7), sharing: { mig: MIG } },
      },
    },
  },
  organizations: { research: { quota: { gpus: 320 } }, product: {} },
  projects: {
    pretrain: team("research", "cc-100", { "pool/h100": 192, "nvidia.com/mig-1g.10gb": 14 }),
    evals: team("research", "cc-100", { "pool/h100": 32, "pool/h200": 32, "nvidia.com/mig-1g.10gb": 21 }),
    chat: team("product", "cc-200", { "pool/h200": 80 }),
  },
};

const range = (length) => Array.from({ length }, (_, index) => index);
const nameOf = (pool, index) => `${pool}-${String(index).padStart(2, "0")}`;
const FAULT = {
  type: "GpuMemWatch",
  status: "True",
  reason: "GpuMemWatchIsNotHealthy",
  message: "GPU 3 has uncorrectable memory errors.",
};

function snapshot() {
  const nodes = Object.entries(PLATFORM.clusters.hall.pools).flatMap(([pool, { size }]) =>
    range(size).map((index) => ({
      metadata: {
        name: nameOf(pool, index),
        labels: { "gpu-platform/pool": pool, "example.com/leaf": `leaf-${1 + (index >> 3)}` },
      },
      spec: { unschedulable: pool === "h200" && index === 15 },
      status: {
        conditions: [{ type: "Ready", status: "True" }, ...(nameOf(pool, index) === "h100-07" ? [FAULT] : [])],
      },
    })),
  );
  const pod = (namespace, nodeName, limits) => ({
    metadata: { namespace },
    spec: { nodeName, containers: [{ resources: { limits } }] },
  });
  const pods = [
    ...range(16).map((index) => pod("pretrain", nameOf("h100", 8 + index), { "nvidia.com/gpu": "8" })),
    ...range(5).map((index) => pod("evals", nameOf("h100", index), { "nvidia.com/gpu": String(2 + index) })),
    ...range(9).map((index) => pod("chat", nameOf("h200", index), { "nvidia.com/gpu": "8" })),
    pod("evals", "notebooks-00", { "nvidia.com/mig-1g.10gb": "14" }),
  ];
  return {
    nodes,
    pods,
    workloads: [
      {
        metadata: { namespace: "pretrain" },
        spec: { podSets: [{ count: 12, template: pod("", "", { "nvidia.com/gpu": "8" }) }] },
      },
    ],
  };
}

const PERIOD = { from: Date.parse("2026-06-01") / 1000, to: Date.parse("2026-07-01") / 1000 };
const HOURS = range(720).filter((hour) => hour < 460 || hour >= 466);
const series = (metric, cards) => ({
  metric,
  values: HOURS.map((hour) => [PERIOD.from + 3600 * (hour + 1), String(60 * cards(Math.floor(hour / 24)))]),
});

export function exampleReport() {
  const fleet = fleetOf(PLATFORM);
  const held = [
    series({ namespace: "pretrain", pool: "h100" }, (day) => (day < 4 ? 64 : day < 24 ? 192 : 128)),
    series({ namespace: "evals", pool: "h100" }, (day) => (day % 7 > 4 ? 4 : 28)),
    series({ namespace: "chat", pool: "h200" }, (day) => 48 + 8 * (day >> 3)),
  ];
  const usage = {
    period: PERIOD,
    byCluster: [recordedUse(fleet, "hall", PERIOD, { held, measured: [series({}, () => 1)] })],
  };
  return reportOf(fleet, { live: [{ cluster: "hall", ...liveUse(fleet, "hall", snapshot()) }], usage });
}
