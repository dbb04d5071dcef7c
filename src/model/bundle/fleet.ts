/** The rules for the keys that watch and equip a fleet, which only newer bundles have apps for. */
import type { Path } from "../../base/data";
import type { ProblemReport } from "../../base/problems";
import { PROMETHEUS_APP } from "../monitoring/prometheus";
import { checkClasses } from "../storage/classes";
import type { BundleTarget } from "./app";
import { type AppPlan, installedApp } from "./app-plan";

const APPS_BY_KEY = {
  monitoring: "gpu-monitoring",
  nodeHealth: "nvsentinel",
  storageClasses: "storage-classes",
  snapshotClasses: "snapshot-classes",
} as const;

export function checkFleetApps(
  apps: readonly AppPlan[],
  { settings, clusterGpus }: BundleTarget,
  report: ProblemReport,
): void {
  const requireApp = (app: string, ...path: Path) => {
    if (!installedApp(apps, app))
      report
        .dependsOn(report.at("apps"))
        .at(...path)
        .error(`This needs the app ${app}.`, "Use bundle 1.1.0 or later, and leave the app on.");
  };
  for (const [key, app] of Object.entries(APPS_BY_KEY))
    if (settings[key as keyof typeof APPS_BY_KEY]) requireApp(app, key);
  const needsPrometheus =
    settings.monitoring && !settings.monitoring.external && apps.some(({ name }) => name === APPS_BY_KEY.monitoring);
  if (needsPrometheus && !installedApp(apps, PROMETHEUS_APP))
    report.at("monitoring").error("The bundle installs no Prometheus here.", "Name the cluster's own under external.");
  for (const { name, scratch } of clusterGpus.pools)
    if (scratch) requireApp("local-path-provisioner", "pools", name, "scratch");
  checkClasses(settings, clusterGpus.pools, report);
}
