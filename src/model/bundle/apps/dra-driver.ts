/** NVIDIA's DRA driver, for ComputeDomains alone. The GPUs stay with the device plugin, which Kueue's topology counts. */
import { valueAt } from "../../../base/data";
import type { ProblemReport } from "../../../base/problems";
import { isOlder } from "../../../base/versions";
import { COMPUTE_DOMAIN_GROUP } from "../../fabric/compute-domains";
import { type AppContext, type BundleTarget, daemonSetWith } from "../app";
import { defineApp } from "../app-definition";
import { criticalPodsQuota } from "./gpu-operator";
import { openToEditors } from "./tenant-access";

export const DRA_DRIVER = "dra-driver-nvidia-gpu";
export const OLDEST_KUBERNETES_FOR_DRA = "1.34.2";
const OLDEST_DRIVER = "570.158.01";

const racksOf = ({ clusterGpus }: BundleTarget) => clusterGpus.pools.filter(({ nvlinkDomain }) => nvlinkDomain);
const operatorValue = ({ chosen }: AppContext, ...path: string[]) => valueAt(chosen("gpu-operator")?.spec.values, path);

const hasHostDriver = (context: AppContext) =>
  context.settings.gpuHosts?.driver === "preinstalled" ||
  operatorValue(context, "driver", "enabled") === false ||
  !context.has("gpu-operator");

function checkDriver(context: AppContext, report: ProblemReport): void {
  const fallback =
    operatorValue(context, "driver", "version") ?? context.settings.gpuHosts?.driverImage?.split(":").at(-1);
  for (const { name, driver } of racksOf(context)) {
    const here = report.at("pools", name, "nvlinkDomain");
    const version = driver?.version ?? (typeof fallback === "string" ? fallback : undefined);
    if (hasHostDriver(context))
      here.warn(
        "With the hosts' own driver, ComputeDomains need the package nvidia-imex, and its service must not run.",
        `Install it with driver ${OLDEST_DRIVER} or later, and run \`systemctl mask --now nvidia-imex\`.`,
      );
    else if (version !== undefined && isOlder(version, OLDEST_DRIVER))
      here.error(`ComputeDomains need driver ${OLDEST_DRIVER}, not ${version}.`, "Give the pool a later driver.");
  }
}

export const draDriver = defineApp({
  pins: { "1.1.0": { chart: "0.4.1" } },
  build: (pins) => ({
    spec: {
      repository: "oci://registry.k8s.io/dra-driver-nvidia/charts",
      version: pins.chart,
      privileged: true,
      // Both charts carry the ComputeDomain CRDs. The operator's are newer, and it upgrades them.
      after: ["gpu-operator", "kueue"],
      images: { "image.repository": "registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu" },
    },
    isWanted: (target) => racksOf(target).length > 0,
    probe: daemonSetWith(`app.kubernetes.io/name in (${DRA_DRIVER},nvidia-dra-driver-gpu)`),
    nodeTolerations: ["kubeletPlugin.tolerations"],
    controllerTolerations: ["controller.tolerations"],
    values: (context) => ({
      nvidiaDriverRoot: hasHostDriver(context) ? "/" : "/run/nvidia/driver",
      resources: { gpus: { enabled: false } },
    }),
    objects: (context, namespace) => [
      ...openToEditors("compute-domains", { [COMPUTE_DOMAIN_GROUP]: ["computedomains"] }),
      ...(context.chosen(DRA_DRIVER)?.isExternal || context.clusterPlan.facts.isBuiltHere
        ? []
        : [criticalPodsQuota(namespace)]),
    ],
    hasObjectsIfExternal: true,
    check(context, report, values) {
      checkDriver(context, report);
      if (racksOf(context).length === 0) return;
      if (valueAt(values, ["resources", "gpus", "enabled"]) !== false)
        report
          .at("apps", DRA_DRIVER, "values", "resources", "gpus", "enabled")
          .error(
            "This driver and the device plugin would both hand out each card, and Kueue's topology does not count claimed ones.",
            "Remove this.",
          );
      if (operatorValue(context, "gpuCluster", "deployCR") === true)
        report
          .at("apps", "gpu-operator", "values", "gpuCluster", "deployCR")
          .error(
            "A GPUCluster runs a second DRA driver, and neither the device plugin nor the labels by which racks are found.",
            "Remove this, or nvlinkDomain.",
          );
    },
  }),
});
