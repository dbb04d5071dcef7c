import { stringify } from "yaml";
import { sortedUnique } from "../../../base/data";
import { isFabricOffer } from "../../gpu/offers";
import { SCHEDULING_DEFAULTS } from "../../scheduling/schema";
import { volcanoScheduler } from "../../scheduling/volcano";
import { type AppContext, deploymentWith } from "../app";
import { type ChartPins, defineApp } from "../app-definition";
import { volcanoAccess } from "./volcano-access";

/** Makes GPUs outweigh CPU and memory, which count 1 each. */
const GPU_WEIGHT = 10;

function volcanoConfig({ clusterGpus, settings: { scheduling } }: AppContext): string {
  const preempts = scheduling?.preemption ?? false;
  const gpus = sortedUnique(
    clusterGpus.offers.filter((it) => !it.pool.gpus?.hami && !isFabricOffer(it)).map(({ resource }) => resource),
  );
  // Binpack ignores resources that are not listed here.
  const weights = Object.fromEntries(gpus.map((resource) => [`binpack.resources.${resource}`, GPU_WEIGHT]));
  const binpack = {
    name: "binpack",
    arguments: { "binpack.weight": GPU_WEIGHT, "binpack.resources": gpus.join(", "), ...weights },
  };
  // Left on, these two would overrule priorities when victims are chosen.
  const [gang, drf] = ["gang", "drf"].map((name) => ({ name, enablePreemptable: false }));
  const placing = [
    { name: "predicates" },
    { name: "proportion" },
    { name: "nodeorder" },
    ...((scheduling?.placement ?? SCHEDULING_DEFAULTS.placement) === "spread" ? [] : [binpack]),
  ];
  return stringify({
    actions: ["enqueue", "allocate", ...(preempts ? ["preempt", "reclaim"] : []), "backfill"].join(", "),
    // Overcommit keeps jobs out of the queue of a full cluster, where they could then never preempt.
    tiers: [
      { plugins: [{ name: "priority" }, gang, { name: "conformance" }] },
      { plugins: [...(preempts ? [] : [{ name: "overcommit" }]), drf, ...placing] },
    ],
  });
}

export const volcano = defineApp<ChartPins>({
  pins: { "1.0.0": { chart: "1.15.1" }, "1.1.0": { chart: "1.15.1", kubernetes: ["1.34", "1.35"] } },
  build: (pins) => ({
    spec: {
      repository: "https://volcano-sh.github.io/helm-charts",
      version: pins.chart,
      kubernetes: pins.kubernetes,
      namespace: "volcano-system",
      images: { "basic.image_registry": "docker.io" },
    },
    isWanted: ({ settings }) => volcanoScheduler.isChosen(settings),
    pullSecrets: { name: ["basic.image_pull_secret"] },
    probe: deploymentWith("app=volcano-scheduler"),
    values: (context) => ({
      custom: { scheduler_config_override: volcanoConfig(context) },
    }),
    controllerTolerations: ["custom.default_tolerations"],
    objects: volcanoAccess,
    selfMade: ["Queue/default", "Queue/root", "Numatopology", "NodeShard"],
  }),
});
