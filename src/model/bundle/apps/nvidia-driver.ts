/**
 * NVIDIA's driver: the bundle's, which the chart declares as the fallback, and one NVIDIADriver for each pool that pins
 * its own.
 */
import { isMap, sortedEntries, valueAt } from "../../../base/data";
import { safeName } from "../../../base/names";
import type { ProblemReport } from "../../../base/problems";
import { secondsOf } from "../../../base/time";
import { POOL_LABEL } from "../../../kubernetes/labels";
import type { KubeObject } from "../../../kubernetes/object";
import { driverProblem, NO_OPERATOR_DRIVER, type PinnedDriver } from "../../gpu/driver";
import { DRIVER_ROLLOUT_DEFAULTS } from "../../gpu/driver-schema";
import type { AppContext, Values } from "../app";
import { BUNDLE_DEFAULTS } from "../schema";
import { fallbackUsesPeermem, usesPeermem } from "./gpu-direct";

export interface DriverPins {
  /** Pinned, since a new driver evicts every GPU pod. */
  readonly driver: string;
  /** Left unset, it would follow the chart, and a bundle upgrade would restart each pool's own driver. */
  readonly driverManager: string;
}

export const DRIVER = { repository: "nvcr.io/nvidia", image: "driver" };
const MANAGER = { repository: "nvcr.io/nvidia/cloud-native", image: "k8s-driver-manager" };
const PACKAGE_SOURCES = "package-sources";
/** In a URL, or as a key of a yum repository. */
const LOGIN_IN_SOURCES = /:\/\/[^\s/:]*:[^\s/]*@|^\s*(proxy_)?password\s*=/m;
/**
 * Selects pods that run to completion: Deployments put the first label on theirs, StatefulSets and DaemonSets the
 * second. Admiralty puts a prefix before both, and the static pods of kubeadm and RKE2 have that tier.
 */
const JOBS = [
  ...["", "multicluster.admiralty.io/"].flatMap((prefix) => [
    `!${prefix}pod-template-hash`,
    `!${prefix}controller-revision-hash`,
  ]),
  "tier!=control-plane",
].join();
/** The chart's driver values that an NVIDIADriver takes under the same names. */
const SHARED_VALUES = [
  ...["repository", "image", "usePrecompiled", "kernelModuleType", "kernelModuleConfig", "certConfig"],
  ...["env", "secretEnv", "resources", "hostNetwork", "startupProbe", "imagePullSecrets"],
];

/** Most GPU pods have an emptyDir for /dev/shm. `force` stays off: nothing would recreate a pod without a controller. */
const POD_DELETION = { deleteEmptyDir: true };

const pinnedDriverName = (label: string): string => safeName(`pool-${label}`);

export function driverValues(context: AppContext, pins: DriverPins) {
  const { settings, image } = context;
  const { driver = BUNDLE_DEFAULTS.gpuHosts.driver, driverImage, packageSources } = settings.gpuHosts ?? {};
  if (driver === "preinstalled") return { enabled: false };
  const [, repository, name, version] = /^(.*)\/([^/:]+):([^/:]+)$/.exec(driverImage ?? "") ?? [];
  // Precompiled images are tagged with the driver's branch alone.
  const stock = {
    repository: image(DRIVER.repository),
    version: driver === "precompiled" ? pins.driver.split(".")[0] : pins.driver,
  };
  return {
    ...(driverImage ? { repository, image: name, version } : stock),
    usePrecompiled: driver === "precompiled",
    // Always on: switching it on for the first pin would restart the driver of every pool.
    nvidiaDriverCRD: { enabled: true },
    upgradePolicy: { gpuPodDeletion: POD_DELETION },
    ...(fallbackUsesPeermem(context) && { rdma: { enabled: true } }),
    ...(packageSources && { repoConfig: { configMapName: PACKAGE_SOURCES } }),
  };
}

function upgradePolicy({
  waitForJobs = DRIVER_ROLLOUT_DEFAULTS.waitForJobs,
  jobSelector = JOBS,
  parallel = DRIVER_ROLLOUT_DEFAULTS.parallel,
  paused = DRIVER_ROLLOUT_DEFAULTS.paused,
}: PinnedDriver) {
  const timeoutSeconds = typeof waitForJobs === "string" ? Math.max(1, secondsOf(waitForJobs)) : 0;
  return {
    autoUpgrade: !paused,
    maxParallelUpgrades: parallel,
    // Nodes in maintenance count as unavailable, and would stall the roll-out at the default of 25%.
    maxUnavailable: "100%",
    podDeletion: POD_DELETION,
    ...(waitForJobs && { waitForCompletion: { podSelector: jobSelector, timeoutSeconds } }),
  };
}

function pinnedDrivers(context: AppContext, values: Values, pins: DriverPins): KubeObject[] {
  const { clusterGpus, image, chosen } = context;
  const shared = sortedEntries(isMap(values.driver) ? values.driver : {}).filter(([key]) =>
    SHARED_VALUES.includes(key),
  );
  const sources = valueAt(values, ["driver", "repoConfig", "configMapName"]);
  const common = {
    default: false,
    driverType: "gpu",
    image: DRIVER.image,
    ...Object.fromEntries(shared),
    manager: { ...MANAGER, version: pins.driverManager, repository: image(MANAGER.repository) },
    tolerations: valueAt(values, ["daemonsets", "tolerations"]),
    ...(sources !== undefined && { repoConfig: { name: sources } }),
  };
  return clusterGpus.pools.flatMap((pool) => {
    const { label, driver } = pool;
    if (!driver) return [];
    const own = {
      // Only the user's own setting is shared: a pool off the fabric would wait for DOCA-OFED.
      rdma: usesPeermem(pool, context)
        ? { enabled: true }
        : valueAt(chosen("gpu-operator")?.spec.values, ["driver", "rdma"]),
      version: driver.version,
      nodeSelector: { [POOL_LABEL]: label },
      upgradePolicy: upgradePolicy(driver),
    };
    return {
      apiVersion: "nvidia.com/v1alpha1",
      kind: "NVIDIADriver",
      metadata: { name: pinnedDriverName(label) },
      spec: { ...common, ...own },
      immutable: ["spec.usePrecompiled"],
    };
  });
}

function packageSources({ settings }: AppContext, namespace: string): KubeObject[] {
  const sources = settings.gpuHosts?.packageSources;
  if (!sources) return [];
  // Package managers choose the format by the file's extension.
  const ending = /^\[.+\]\s*$/m.test(sources) ? "repo" : /^Types:/m.test(sources) ? "sources" : "list";
  const data = { [`offline.${ending}`]: sources };
  return [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: PACKAGE_SOURCES, namespace }, data }];
}

export const driverObjects = (
  context: AppContext,
  namespace: string,
  values: Values,
  pins: DriverPins,
): KubeObject[] => [...packageSources(context, namespace), ...pinnedDrivers(context, values, pins)];

function checkPin(version: string, values: Values, report: ProblemReport): void {
  const setting = (...path: string[]) => valueAt(values, ["driver", ...path]);
  if (setting("enabled") === false || setting("nvidiaDriverCRD", "enabled") === false)
    report.error("The operator is set to install no driver for single pools.", "Remove this, or that setting.");
  else if (setting("usePrecompiled") && version.includes("."))
    report.error("Precompiled drivers are named by their branch alone.", `Write ${version.split(".")[0]}.`);
  else if (!setting("usePrecompiled") && !version.includes("."))
    report.error(
      `${version} is a branch, and only precompiled drivers are named by branch.`,
      "Write the full version.",
    );
}

export function checkDrivers(
  { clusterGpus, settings: { gpuHosts = {} } }: AppContext,
  report: ProblemReport,
  values: Values,
): void {
  for (const key of ["driverImage", "packageSources"] as const) {
    if ((gpuHosts.driver ?? BUNDLE_DEFAULTS.gpuHosts.driver) !== "preinstalled" || gpuHosts[key] === undefined)
      continue;
    report.at("gpuHosts", key).error("This has no use with a preinstalled driver.", "Remove one of the two.");
  }
  if (LOGIN_IN_SOURCES.test(gpuHosts.packageSources ?? ""))
    report
      .at("gpuHosts", "packageSources")
      .warn(
        "This holds a password, which would be readable in a ConfigMap and in the stack's state.",
        "Use a source without a login, or make the ConfigMap yourself and name it in gpu-operator's driver.repoConfig.",
      );
  const installsDriver = valueAt(values, ["driver", "enabled"]) !== false;
  const fallback = /^\d{3}(\.\d+)*/.exec(String(valueAt(values, ["driver", "version"])))?.[0];
  for (const { name, gpus, driver, labels } of clusterGpus.pools) {
    const here = report.at("pools", name, "driver");
    if (driver) checkPin(driver.version, values, here);
    const isLeftAlone = sortedEntries(NO_OPERATOR_DRIVER).every(([key, value]) => labels[key] === value);
    const problem =
      installsDriver &&
      !driver &&
      !isLeftAlone &&
      gpus &&
      fallback !== undefined &&
      driverProblem(fallback, gpus.model);
    if (problem) here.dependsOn(here).error(...problem);
  }
}
