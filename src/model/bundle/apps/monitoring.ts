import { secondsOf } from "../../../base/time";
import { POOL_LABEL } from "../../../kubernetes/labels";
import type { KubeObject } from "../../../kubernetes/object";
import { cardAlerts, NODE_ALERT, USAGE_ALERT } from "../../monitoring/alerts";
import { DASHBOARDS } from "../../monitoring/dashboards";
import { MONITORING_NAMESPACE, prometheusOf, scrapeLabels } from "../../monitoring/prometheus";
import { MONITORING_DEFAULTS } from "../../monitoring/schema";
import { SAMPLE_SECONDS, usageRules } from "../../monitoring/usage-rules";
import { type AppContext, atEach, deploymentWith } from "../app";
import { type ChartPins, defineApp } from "../app-definition";
import { ASCEND, npuMonitor } from "./ascend";

const OPERATOR = "prometheusOperator";
const registries = (images: string[], host: string) =>
  atEach(
    images.map((image) => `${image}.registry`),
    host,
  );

function stackValues({ settings: { monitoring }, has }: AppContext, namespace: string) {
  const { retention = MONITORING_DEFAULTS.retention, size = MONITORING_DEFAULTS.size, storageClass } = monitoring ?? {};
  const claim = {
    accessModes: ["ReadWriteOnce"],
    storageClassName: storageClass,
    resources: { requests: { storage: String(size) } },
  };
  return {
    // They are a subchart's, which Helm never upgrades.
    crds: { upgradeJob: { enabled: true } },
    prometheus: {
      prometheusSpec: {
        retention: `${secondsOf(retention)}s`,
        storageSpec: { volumeClaimTemplate: { spec: claim } },
        // The network policy of Ascend's exporter admits only such pods.
        ...(has(ASCEND) && { podMetadata: { labels: { app: "prometheus" } } }),
      },
    },
    "kube-state-metrics": { metricLabelsAllowlist: [`nodes=[${POOL_LABEL}]`] },
    // By default any tenant's ConfigMap could become a dashboard.
    grafana: { sidecar: { dashboards: { searchNamespace: namespace } } },
  };
}

export const kubePrometheusStack = defineApp<ChartPins>({
  stage: "crds",
  upgradeEffect: "Prometheus restarts, which leaves a short gap in recorded use.",
  pins: { "1.1.0": { chart: "88.5.3" } },
  build: (pins) => ({
    spec: {
      repository: "https://prometheus-community.github.io/helm-charts",
      version: pins.chart,
      namespace: MONITORING_NAMESPACE,
      privileged: true,
      images: {
        ...registries(
          [`${OPERATOR}.image`, `${OPERATOR}.prometheusConfigReloader.image`, `${OPERATOR}.thanosImage`],
          "quay.io",
        ),
        ...registries(["prometheus.prometheusSpec.image", "alertmanager.alertmanagerSpec.image"], "quay.io"),
        ...registries(["prometheus-node-exporter.image", "grafana.sidecar.image"], "quay.io"),
        ...registries(["grafana.image", "crds.upgradeJob.image.busybox"], "docker.io"),
        ...registries(["kube-state-metrics.image", "crds.upgradeJob.image.kubectl"], "registry.k8s.io"),
        ...registries([`${OPERATOR}.admissionWebhooks.patch.image`], "ghcr.io"),
      },
    },
    isWanted: ({ settings: { monitoring } }) => monitoring !== undefined && !monitoring.external,
    isNamespaceFixed: true,
    pullSecrets: { references: ["global.imagePullSecrets"] },
    probe: deploymentWith("app.kubernetes.io/component=prometheus-operator"),
    values: stackValues,
    nodeTolerations: ["prometheus-node-exporter.tolerations"],
    daemonSetAffinities: ["prometheus-node-exporter.affinity"],
    controllerTolerations: [
      ...[OPERATOR, `${OPERATOR}.admissionWebhooks.patch`, "crds.upgradeJob", "grafana", "kube-state-metrics"],
      ...["prometheus.prometheusSpec", "alertmanager.alertmanagerSpec"],
    ].map((part) => `${part}.tolerations`),
  }),
});

function monitoringObjects({ clusterGpus, settings, has }: AppContext): KubeObject[] {
  const { namespace } = prometheusOf(settings) ?? {};
  const labels = scrapeLabels(settings);
  const usage = usageRules(clusterGpus);
  const alerts = [
    ...cardAlerts(clusterGpus, settings.monitoring?.maxTemperature ?? MONITORING_DEFAULTS.maxTemperature),
    NODE_ALERT,
    ...(usage.length > 0 ? [USAGE_ALERT] : []),
  ];
  const groups = [
    { name: "gpu-platform-usage", interval: `${SAMPLE_SECONDS}s`, rules: usage },
    { name: "gpu-platform-alerts", rules: alerts },
  ];
  return [
    {
      apiVersion: "monitoring.coreos.com/v1",
      kind: "PrometheusRule",
      metadata: { name: "gpu-platform", namespace, labels },
      spec: { groups: groups.filter(({ rules }) => rules.length > 0) },
    },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "gpu-platform-dashboards", namespace, labels: { grafana_dashboard: "1" } },
      data: Object.fromEntries(DASHBOARDS.map((it) => [`${it.uid}.json`, JSON.stringify(it)])),
    },
    ...(has(ASCEND) ? [npuMonitor(namespace, labels)] : []),
  ];
}

/** The rules and dashboards, for either Prometheus. */
export const gpuMonitoring = defineApp({
  pins: { "1.1.0": {} },
  build: () => ({
    spec: { namespace: "kube-system" },
    isWanted: ({ settings }) => settings.monitoring !== undefined,
    objects: monitoringObjects,
    check({ settings: { monitoring } }, report) {
      for (const key of ["retention", "size", "storageClass"] as const)
        if (monitoring?.external && monitoring[key] !== undefined)
          report.at("monitoring", key).warn("This has no effect on the cluster's own Prometheus.", "Set it there.");
    },
  }),
});
