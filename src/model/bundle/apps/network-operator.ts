import { hasPool } from "../../gpu/cluster-gpus";
import { deploymentWith } from "../app";
import { type ChartPins, defineApp } from "../app-definition";
import { hasFabrics, hasRails, networkObjects, type OperandPins } from "./network-objects";
import { NFD, nfdUnlessDisabled } from "./node-feature-discovery";

const REPOSITORY = "https://helm.ngc.nvidia.com/nvidia";

const PINS = { chart: "26.4.1", doca: "doca3.4.1-26.04-1.1.0.0-1" };

export const networkOperator = defineApp<ChartPins & OperandPins>({
  pins: { "1.0.0": PINS, "1.1.0": { ...PINS, kubernetes: ["1.34", "1.35"] } },
  build: (pins) => ({
    spec: {
      repository: REPOSITORY,
      version: pins.chart,
      kubernetes: pins.kubernetes,
      privileged: true,
      // One of them brings node feature discovery.
      after: ["gpu-operator", "amd-gpu-operator"],
      images: {
        "operator.repository": "nvcr.io/nvidia/cloud-native",
        "operator.ofedDriver.initContainer.repository": "nvcr.io/nvidia/mellanox",
        "node-feature-discovery.image.repository": "nvcr.io/nvidia/mellanox/node-feature-discovery",
      },
    },
    isWanted: ({ clusterGpus }) => hasPool(clusterGpus, "rdma"),
    pullSecrets: { names: ["imagePullSecrets"], references: ["node-feature-discovery.imagePullSecrets"] },
    probe: deploymentWith("app.kubernetes.io/name=network-operator"),
    subcharts: nfdUnlessDisabled("nfd"),
    values: (context) => ({
      nfd: {
        enabled: ![NFD, "gpu-operator", "amd-gpu-operator"].some(context.has),
        ...(hasFabrics(context) && context.clusterPlan.facts.fabric.pciDevices && { deployNodeFeatureRules: false }),
      },
    }),
    nodeTolerations: ["node-feature-discovery.worker.tolerations"],
    daemonSetAffinities: ["node-feature-discovery.worker.affinity"],
    updateStrategies: ["node-feature-discovery.worker.updateStrategy"],
    controllerTolerations: [
      "operator.tolerations",
      "node-feature-discovery.master.tolerations",
      "node-feature-discovery.gc.tolerations",
    ],
    objects: (context, namespace) => networkObjects(context, namespace, pins),
    check(context, report) {
      const others = Object.keys(context.settings.apps ?? {}).filter((app) => app.includes("multus"));
      for (const app of hasRails(context) && !context.has("multus") ? others.filter(context.has) : [])
        report
          .at("apps", app)
          .error("A RoCE fabric brings Multus, and a cluster can run only one.", "Remove this app, or name it multus.");
    },
  }),
});
