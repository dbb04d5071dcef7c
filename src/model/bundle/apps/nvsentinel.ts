import { hasPool } from "../../gpu/cluster-gpus";
import { scrapeLabels } from "../../monitoring/prometheus";
import { type AppContext, daemonSetWith } from "../app";
import { type ChartPins, defineApp } from "../app-definition";

const IMAGES = "ghcr.io/nvidia/nvsentinel";
const PARTS = ["labeler", "gpu-health-monitor", "syslog-health-monitor", "metadata-collector", "fault-quarantine"];

function sentinelValues({ settings, chosen }: AppContext) {
  // Not the drainer or the janitor: when a node is emptied or rebuilt is for `maintenance` and `replace` to say.
  const cordoning = { enabled: settings.nodeHealth?.cordon ?? false };
  const operator = chosen("gpu-operator")?.spec.namespace ?? "gpu-operator";
  return {
    global: {
      dcgm: { service: { endpoint: `nvidia-dcgm.${operator}.svc` } },
      mongodbStore: cordoning,
      faultQuarantine: cordoning,
    },
    labeler: { assumeDriverInstalled: settings.gpuHosts?.driver === "preinstalled" },
    podMonitor: { enabled: scrapeLabels(settings) !== undefined },
  };
}

export const nvSentinel = defineApp<ChartPins>({
  pins: { "1.1.0": { chart: "v1.19.0" } },
  build: (pins) => ({
    spec: {
      repository: "oci://ghcr.io/nvidia",
      version: pins.chart,
      privileged: true,
      after: ["gpu-operator"],
      images: {
        "global.initContainerImage.repository": "docker.io/bitnamilegacy/os-shell",
        "platformConnector.image.repository": `${IMAGES}/platform-connectors`,
        ...Object.fromEntries(PARTS.map((part) => [`${part}.image.repository`, `${IMAGES}/${part}`])),
      },
    },
    isWanted: ({ settings }) => settings.nodeHealth !== undefined,
    needs: ["cert-manager"],
    pullSecrets: { references: ["global.imagePullSecrets"] },
    probe: daemonSetWith("app.kubernetes.io/name=nvsentinel"),
    values: sentinelValues,
    daemonSetAffinities: ["platformConnector.affinity"],
    controllerTolerations: ["global.systemNodeTolerations"],
    check({ clusterGpus, chosen }, report) {
      const here = report.at("nodeHealth").dependsOn(report.at("pools"));
      if (!hasPool(clusterGpus, "nvidia")) here.error("The cluster has no NVIDIA pool to watch.", "Remove this.");
      else if (chosen("gpu-operator")?.isExternal !== false)
        here.warn(
          "NVSentinel reads the GPU operator's DCGM service, which is off by default.",
          "Give your operator dcgm.enabled: true.",
        );
    },
  }),
});
