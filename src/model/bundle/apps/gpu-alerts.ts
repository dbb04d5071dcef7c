import { hasPool } from "../../gpu/cluster-gpus";
import { cardAlerts } from "../../monitoring/alerts";
import { defineApp } from "../app-definition";
import { BUNDLE_DEFAULTS } from "../schema";

export const gpuAlerts = defineApp({
  setting: "gpuMetrics",
  pins: { "1.0.0": {} },
  build: () => ({
    spec: { namespace: "kube-system" },
    isWanted: ({ settings }) => settings.gpuMetrics !== undefined && settings.monitoring === undefined,
    needs: ["prometheus-operator"],
    objects({ clusterGpus, settings: { gpuMetrics } }, namespace) {
      const rules = cardAlerts(clusterGpus, gpuMetrics?.maxTemperature ?? BUNDLE_DEFAULTS.gpuMetrics.maxTemperature);
      const metadata = { name: "gpu-alerts", namespace, labels: gpuMetrics?.labels };
      return [
        {
          apiVersion: "monitoring.coreos.com/v1",
          kind: "PrometheusRule",
          metadata,
          spec: { groups: [{ name: "gpus", rules }] },
        },
      ];
    },
    check({ clusterGpus }, report) {
      if (hasPool(clusterGpus, "nvidia") || hasPool(clusterGpus, "amd")) return;
      report
        .at("gpuMetrics")
        .dependsOn(report.at("pools"))
        .error("The cluster has no NVIDIA or AMD pool to watch.", "Remove this.");
    },
  }),
});
