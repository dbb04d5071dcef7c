import { merge } from "../../../base/data";
import type { KubeObject } from "../../../kubernetes/object";
import { hasPool } from "../../gpu/cluster-gpus";
import { scrapeLabels } from "../../monitoring/prometheus";
import { type AppContext, atEach, deploymentWith, OPERATOR_RESTART } from "../app";
import { defineApp } from "../app-definition";
import { ROLLING_UPDATE } from "../daemon-sets";
import { BUNDLE_DEFAULTS } from "../schema";
import { checkGpuDirect } from "./gpu-direct";
import { NFD, nfdUnlessDisabled } from "./node-feature-discovery";
import { checkDrivers, DRIVER, driverObjects, type DriverPins, driverValues } from "./nvidia-driver";
import { checkMigStrategy, expectedSharingValues, sharingValues } from "./nvidia-sharing";
import { checkToolkit, withToolkitEnv } from "./nvidia-toolkit";

const REPOSITORY = "https://helm.ngc.nvidia.com/nvidia";

const PULLING_PARTS = [
  ...["operator", "validator", "driver", "toolkit", "devicePlugin", "gfd", "migManager", "dcgm", "dcgmExporter"],
  ...["nodeStatusExporter", "gds", "gdrcopy"],
];

function operatorValues(context: AppContext, pins: DriverPins) {
  const { settings } = context;
  const { toolkit = BUNDLE_DEFAULTS.gpuHosts.toolkit, rebootForMig = context.clusterPlan.facts.rebootsForMig } =
    settings.gpuHosts ?? {};
  const additionalLabels = scrapeLabels(settings) ?? {};
  return merge(sharingValues(context), {
    ...(context.has(NFD) && { nfd: { enabled: false } }),
    ...(rebootForMig && { migManager: { env: [{ name: "WITH_REBOOT", value: "true" }] } }),
    // At the chart's 1, a dead node keeps the MIG managers of all others on their old layouts.
    daemonsets: ROLLING_UPDATE,
    driver: driverValues(context, pins),
    toolkit: { enabled: toolkit !== "preinstalled" },
    ...(Object.keys(additionalLabels).length > 0 && { dcgmExporter: { serviceMonitor: { additionalLabels } } }),
    // NVSentinel reads the cards through this service.
    ...(settings.nodeHealth && { dcgm: { enabled: true } }),
  });
}

const repositoriesOf = (parts: string[], registry: string) =>
  atEach(
    parts.map((part) => `${part}.repository`),
    registry,
  );

/** Outside kube-system, GKE admits pods of the system priority classes only where a quota covers them. */
export function criticalPodsQuota(namespace: string): KubeObject {
  const scope = {
    scopeName: "PriorityClass",
    operator: "In",
    values: ["system-node-critical", "system-cluster-critical"],
  };
  return {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { name: "gpu-platform-critical-pods", namespace },
    spec: { hard: { pods: "1M" }, scopeSelector: { matchExpressions: [scope] } },
  };
}

export const gpuOperator = defineApp({
  setting: "gpuHosts",
  upgradeEffect: OPERATOR_RESTART,
  pins: { "1.0.0": { chart: "v26.7.0", driver: "595.91.07", driverManager: "v0.12.0" } },
  build: (pins) => ({
    spec: {
      repository: REPOSITORY,
      version: pins.chart,
      privileged: true,
      images: {
        ...repositoriesOf(
          ["operator", "validator", "devicePlugin", "gfd", "nodeStatusExporter", "sandboxDevicePlugin", "draDriver"],
          "nvcr.io/nvidia",
        ),
        ...repositoriesOf(["toolkit", "dcgmExporter"], "nvcr.io/nvidia/k8s"),
        ...repositoriesOf(
          ["driver.manager", "dcgm", "migManager", "gds", "gdrcopy", "ccManager", "kataSandboxDevicePlugin"],
          "nvcr.io/nvidia/cloud-native",
        ),
        ...repositoriesOf(
          ["vgpuManager.driverManager", "vgpuDeviceManager", "vfioManager", "vfioManager.driverManager"],
          "nvcr.io/nvidia/cloud-native",
        ),
        "driver.repository": DRIVER.repository,
        "node-feature-discovery.image.repository": "registry.k8s.io/nfd/node-feature-discovery",
      },
    },
    // A NodeClaim's node comes with a driver, but with no device plugin.
    isWanted: ({ clusterGpus, settings }) => hasPool(clusterGpus, "nvidia") || settings.nodeClaims !== undefined,
    pullSecrets: {
      names: PULLING_PARTS.map((part) => `${part}.imagePullSecrets`),
      references: ["node-feature-discovery.imagePullSecrets"],
    },
    probe: deploymentWith("app.kubernetes.io/component=gpu-operator"),
    subcharts: nfdUnlessDisabled("nfd"),
    values: (context) => operatorValues(context, pins),
    completeValues: withToolkitEnv,
    expectedValues: expectedSharingValues,
    nodeTolerations: ["daemonsets.tolerations", "node-feature-discovery.worker.tolerations"],
    daemonSetAffinities: ["node-feature-discovery.worker.affinity"],
    updateStrategies: ["node-feature-discovery.worker.updateStrategy"],
    controllerTolerations: [
      "operator.tolerations",
      "node-feature-discovery.master.tolerations",
      "node-feature-discovery.gc.tolerations",
    ],
    objects: (context, namespace, values) => [
      ...(context.clusterPlan.facts.isBuiltHere ? [] : [criticalPodsQuota(namespace)]),
      ...driverObjects(context, namespace, values, pins),
    ],
    check(context, report, values) {
      checkDrivers(context, report, values);
      checkMigStrategy(context, report, values);
      checkToolkit(context, report);
      checkGpuDirect(context, report, values);
    },
  }),
});
