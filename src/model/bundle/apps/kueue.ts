import { valueAt } from "../../../base/data";
import type { ProblemReport } from "../../../base/problems";
import { secondsOf } from "../../../base/time";
import { isSameMinor } from "../../../base/versions";
import type { KubeObject } from "../../../kubernetes/object";
import { POD_RESOURCES } from "../../admission/policies";
import { matching } from "../../admission/policy";
import { forgedOwner } from "../../admission/training-rules";
import { hasPool } from "../../gpu/cluster-gpus";
import { flavorObjects } from "../../scheduling/flavors";
import { kueueScheduler } from "../../scheduling/kueue";
import { SHARED_FLAVOR } from "../../scheduling/kueue-objects";
import { isQuotaByPool } from "../../scheduling/topology";
import { type AppContext, type BundleSettings, deploymentWith } from "../app";
import { defineApp } from "../app-definition";
import { installedApp } from "../app-plan";
import type { BundlePlan } from "../plan";
import { kueueConfig } from "./kueue-config";
import { policyForProjects } from "./tenant-access";

const CONFIG = ["managerConfig", "controllerManagerConfigYaml"];

/** Whether the bundle installs a Kueue that the user has not told which kinds of job to manage. */
export function hasDefaultFrameworks({ apps }: BundlePlan, { kueue, apps: changes }: BundleSettings): boolean {
  const isOurs = installedApp(apps, "kueue") !== undefined;
  return isOurs && !kueue?.frameworks && valueAt(changes, ["kueue", "values", ...CONFIG]) === undefined;
}

/** Kueue's own default, which evicts a job that waits for a new GPU node and a large image. */
const SHORT_TIMEOUT = "30m";

function queueingObjects({ settings, clusterGpus }: AppContext): KubeObject[] {
  if (!kueueScheduler.isChosen(settings)) return [];
  if (!isQuotaByPool(settings, clusterGpus)) return [SHARED_FLAVOR];
  const owned = [
    ...POD_RESOURCES,
    matching("jobset.x-k8s.io", ["jobsets"]),
    matching("ray.io", ["rayclusters", "rayjobs"]),
  ];
  return [
    SHARED_FLAVOR,
    ...flavorObjects(settings, clusterGpus),
    ...policyForProjects("queueing", owned, {}, [forgedOwner]),
  ];
}

function checkTimeout(timeout: string | undefined, report: ProblemReport): void {
  if (timeout === undefined || secondsOf(timeout) >= secondsOf(SHORT_TIMEOUT)) return;
  if (secondsOf(timeout) === 0) report.error("Kueue would evict all work at once.", "To wait for ever, write 365d.");
  else
    report.warn(
      `A model server that takes longer than ${timeout} to pull its image and load is evicted, and starts over for ever.`,
      `Allow ${SHORT_TIMEOUT} or more.`,
    );
}

export const kueue = defineApp({
  setting: "kueue",
  pins: { "1.0.0": { chart: "0.19.2" } },
  build: (pins) => ({
    spec: {
      repository: "oci://registry.k8s.io/kueue/charts",
      version: pins.chart,
      namespace: "kueue-system",
      images: { "controllerManager.manager.image.repository": "registry.k8s.io/kueue/kueue" },
    },
    isNamespaceFixed: true,
    pullSecrets: { references: ["controllerManager.imagePullSecrets"] },
    probe: deploymentWith("app.kubernetes.io/name=kueue"),
    // Another minor may not read this configuration, and keeps its chart's own.
    values: (context) =>
      isSameMinor(context.chosen("kueue")?.spec.version ?? pins.chart, pins.chart)
        ? { managerConfig: { controllerManagerConfigYaml: kueueConfig(context) } }
        : {},
    controllerTolerations: ["controllerManager.tolerations"],
    isWanted: ({ settings }) => kueueScheduler.isChosen(settings),
    isOptional: true,
    objects: queueingObjects,
    hasObjectsIfExternal: true,
    check(context, report, values) {
      const { clusterGpus, settings } = context;
      if (settings.kueue && valueAt(values, CONFIG) !== kueueConfig(context))
        report
          .at("kueue")
          .warn(
            "This has no effect, since the app has another minor version or its own configuration.",
            "Remove one of the two.",
          );
      checkTimeout(settings.kueue?.readyTimeout, report.at("kueue", "readyTimeout"));
      if (!kueueScheduler.isChosen(settings) || !hasPool(clusterGpus, "hami")) return;
      if (String(valueAt(values, CONFIG)).includes("multiplyBy")) return;
      report
        .at("queueing")
        .warn(
          "With this version or configuration, Kueue counts a HAMi pod's memory and cores once, however many cards it asks for, so it can admit more than a queue holds.",
          "Add a resource transformation with multiplyBy, or let HAMi pods ask for one card each.",
        );
    },
  }),
});
