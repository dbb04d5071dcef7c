import { getOwn } from "../../../base/data";
import { list } from "../../../base/messages";
import type { KubeObject } from "../../../kubernetes/object";
import { VENDOR_RESOURCES } from "../../gpu/vendors";
import { daemonSetWith, OPERATOR_RESTART } from "../app";
import { type ChartPins, defineApp } from "../app-definition";

export const ASCEND = "ascend-mindcluster";

/** Huawei publishes the chart only inside a download. A mirror serves it under this address. */
const REPOSITORY = "https://gitcode.com/Ascend/mind-cluster";
const IMAGES = "swr.cn-south-1.myhuaweicloud.com/ascendhub";
/** The chart's DaemonSets select this, and have no value for it or for their tolerations. */
const [NODE_LABEL, WORKER] = ["workerselector", "dls-worker-node"];
/** One of them is a Volcano of Huawei's own. */
const OTHER_PARTS = ["clusterd", "noded", "ascend-operator", "ascend-for-volcano", "infer-operator"];

export const npuMonitor = (namespace: string | undefined, labels: Record<string, string> | undefined): KubeObject => ({
  apiVersion: "monitoring.coreos.com/v1",
  kind: "PodMonitor",
  metadata: { name: "npu-exporter", namespace, labels },
  spec: {
    namespaceSelector: { matchNames: ["npu-exporter"] },
    selector: { matchLabels: { app: "npu-exporter" } },
    podMetricsEndpoints: [
      { portNumber: 8082, relabelings: [{ sourceLabels: ["__meta_kubernetes_pod_node_name"], targetLabel: "node" }] },
    ],
  },
});

export const ascend = defineApp<ChartPins>({
  upgradeEffect: OPERATOR_RESTART,
  pins: { "1.1.0": { chart: "26.1.0" } },
  build: (pins) => ({
    spec: {
      repository: REPOSITORY,
      chart: "mindcluster-deploy-tool",
      version: pins.chart,
      privileged: true,
      images: {
        "ascend-device-plugin.image.repository": `${IMAGES}/ascend-k8sdeviceplugin`,
        "npu-exporter.image.repository": `${IMAGES}/npu-exporter`,
      },
    },
    pullSecrets: { references: [] },
    probe: daemonSetWith("app=npu-exporter"),
    values: () => ({
      ...Object.fromEntries(OTHER_PARTS.map((part) => [part, { enabled: false }])),
      "ascend-device-plugin": { volcanoType: false },
    }),
    check({ clusterGpus, chosen, image }, report) {
      if (chosen(ASCEND)?.spec.repository === REPOSITORY && image(IMAGES) === IMAGES)
        report
          .at("apps", ASCEND)
          .error(
            "Huawei has no repository for this chart.",
            "Host the one from its release, and set the app's repository or chart, or a mirror.",
          );
      for (const { name, labels, taints } of clusterGpus.pools.filter(({ gpus }) => gpus?.model.vendor === "ascend")) {
        const here = report.at("pools", name);
        if (getOwn(labels, NODE_LABEL) !== WORKER)
          here
            .at("labels")
            .error("Ascend's device plugin runs only on nodes with its label.", `Add ${NODE_LABEL}: ${WORKER}.`);
        const others = taints.filter(({ key }) => key !== VENDOR_RESOURCES.ascend).map(({ key }) => key);
        if (others.length > 0)
          here.warn(
            `Ascend's chart may not tolerate the taint ${list(others)}.`,
            "Add that to the DaemonSets in your copy of the chart.",
          );
      }
    },
  }),
});
