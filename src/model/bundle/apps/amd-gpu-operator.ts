import { hasPool } from "../../gpu/cluster-gpus";
import { scrapeLabels } from "../../monitoring/prometheus";
import { type BundleSettings, deploymentWith, OPERATOR_RESTART } from "../app";
import { defineApp } from "../app-definition";
import { NFD, nfdUnlessDisabled } from "./node-feature-discovery";

const SPEC = "deviceConfig.spec";

function monitorValues(settings: BundleSettings) {
  const { monitoring, gpuMetrics } = settings;
  // The rules find a workload's namespace under `exported_namespace`, as with NVIDIA's exporter.
  const monitor = monitoring
    ? { labels: scrapeLabels(settings), honorLabels: false }
    : gpuMetrics && { labels: gpuMetrics.labels };
  return monitor && { prometheus: { serviceMonitor: { enable: true, ...monitor } } };
}

export const amdGpuOperator = defineApp({
  upgradeEffect: OPERATOR_RESTART,
  pins: { "1.0.0": { chart: "v1.5.1", busybox: "1.36", rbacProxy: "v0.18.1" } },
  build: (pins) => ({
    spec: {
      repository: "https://rocm.github.io/gpu-operator",
      chart: "gpu-operator-charts",
      version: pins.chart,
      privileged: true,
      after: ["gpu-operator"],
      images: {
        "controllerManager.manager.image.repository": "docker.io/rocm/amd-gpu-operator",
        [`${SPEC}.commonConfig.initContainerImage`]: `busybox:${pins.busybox}`,
        [`${SPEC}.commonConfig.utilsContainer.image`]: "rocm/amd-gpu-operator-utils:latest",
        [`${SPEC}.devicePlugin.devicePluginImage`]: "rocm/k8s-device-plugin:latest",
        [`${SPEC}.devicePlugin.nodeLabellerImage`]: "rocm/k8s-device-plugin:labeller-latest",
        [`${SPEC}.metricsExporter.image`]: "rocm/device-metrics-exporter:latest",
        [`${SPEC}.metricsExporter.rbacConfig.image`]: `quay.io/brancz/kube-rbac-proxy:${pins.rbacProxy}`,
        [`${SPEC}.testRunner.image`]: "rocm/test-runner:latest",
        [`${SPEC}.configManager.image`]: "rocm/device-config-manager:latest",
        [`${SPEC}.draDriver.image`]: "rocm/k8s-gpu-dra-driver:latest",
        [`${SPEC}.remediationWorkflow.testerImage`]: "rocm/test-runner:latest",
        "node-feature-discovery.image.repository": "registry.k8s.io/nfd/node-feature-discovery",
      },
    },
    isWanted: ({ clusterGpus }) => hasPool(clusterGpus, "amd"),
    needs: ["cert-manager"],
    pullSecrets: { references: ["global.imagePullSecrets", "node-feature-discovery.imagePullSecrets"] },
    probe: deploymentWith("app.kubernetes.io/part-of=amd-gpu"),
    subcharts: nfdUnlessDisabled(NFD),
    values: ({ has, settings }) => ({
      [NFD]: { enabled: ![NFD, "gpu-operator"].some(has) },
      // The driver comes with the host, so nothing builds kernel modules.
      kmm: { enabled: false, watch: false },
      remediation: { enabled: false, installCRDs: false },
      // Without this, later changes to the values would never reach the DeviceConfig.
      crds: { defaultCR: { upgrade: true } },
      deviceConfig: {
        spec: {
          metricsExporter: {
            serviceType: "ClusterIP",
            ...monitorValues(settings),
          },
        },
      },
    }),
    nodeTolerations: [
      "node-feature-discovery.worker.tolerations",
      `${SPEC}.devicePlugin.devicePluginTolerations`,
      `${SPEC}.devicePlugin.nodeLabellerTolerations`,
      `${SPEC}.metricsExporter.tolerations`,
    ],
    daemonSetAffinities: ["node-feature-discovery.worker.affinity"],
    updateStrategies: ["node-feature-discovery.worker.updateStrategy"],
    controllerTolerations: [
      "controllerManager.manager.tolerations",
      "node-feature-discovery.master.tolerations",
      "node-feature-discovery.gc.tolerations",
    ],
  }),
});
