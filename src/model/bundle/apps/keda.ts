import { deploymentWith } from "../app";
import { type ChartPins, defineApp } from "../app-definition";

export const keda = defineApp<ChartPins>({
  pins: { "1.0.0": { chart: "2.20.2" }, "1.1.0": { chart: "2.20.2", kubernetes: ["1.34", "1.35"] } },
  build: (pins) => ({
    spec: {
      repository: "https://kedacore.github.io/charts",
      version: pins.chart,
      kubernetes: pins.kubernetes,
      images: { "global.image.registry": "ghcr.io" },
    },
    probe: deploymentWith("app=keda-operator"),
    values: ({ settings }) => ({
      crds: { additionalAnnotations: { "helm.sh/resource-policy": "keep" } },
      // So that a project's editors can scale on their GPU metrics.
      ...(settings.monitoring && { rbac: { aggregateToDefaultRoles: true } }),
    }),
    controllerTolerations: ["tolerations"],
  }),
});
