/** The rules on fabrics, topology and NVLink racks that need a cluster's settings and its pools together. */
import { isIpv4Cidr } from "../../base/addresses";
import type { ProblemReport } from "../../base/problems";
import { checkFabrics } from "../fabric/check";
import { CHANNEL_CLASS, CHANNEL_RESOURCE } from "../fabric/compute-domains";
import { sharingMode } from "../gpu/sharing";
import { checkFlavors } from "../scheduling/flavors";
import { checkTopology, isQuotaByPool } from "../scheduling/topology";
import type { BundleFacts } from "../tenancy/bundle-facts";
import type { BundleSettings, BundleTarget } from "./app";
import type { AppPlan } from "./app-plan";
import { DRA_DRIVER } from "./apps/dra-driver";
import { JOB_OPERATORS } from "./apps/job-operators";
import { NEONVM_OVERLAY } from "./apps/neonvm";

type Target = Pick<BundleTarget, "settings" | "clusterGpus" | "clusterPlan">;

/** `report` is scoped to the cluster. */
export function checkTraining({ settings, clusterGpus, clusterPlan: { facts } }: Target, report: ProblemReport): void {
  const taken = [
    ...facts.addressRanges.map((range) => [range, "a range of the cluster"] as const),
    ...(settings.neonvm ? [[NEONVM_OVERLAY, "NeonVM's overlay"] as const] : []),
    ...(settings.loadBalancerAddresses ?? [])
      .flatMap((it) => (isIpv4Cidr(it) ? it : it.split("-").map((end) => `${end}/32`)))
      .map((range) => [range, "loadBalancerAddresses"] as const),
  ];
  checkFabrics(clusterGpus.pools, settings.fabrics, facts.fabric, taken, report);
  checkTopology(settings, clusterGpus, report);
  if (!isQuotaByPool(settings, clusterGpus)) return;
  checkFlavors(clusterGpus, report.at("pools"));
  for (const { name, gpus, nvlinkDomain, size } of clusterGpus.pools) {
    if (gpus?.model.multiNodeNvlink && sharingMode(gpus) === "whole" && !nvlinkDomain && size.max > 1)
      report
        .at("pools", name)
        .warn("Its jobs may span racks, and use no NVLink between nodes.", "Add nvlinkDomain: 18 for NVL72 racks.");
  }
}

export function checkTrainingApps(
  plans: readonly AppPlan[],
  { clusterGpus, settings }: Target,
  report: ProblemReport,
): void {
  const apps = plans.map(({ name }) => name);
  const kueue = plans.find(({ name }) => name === "kueue");
  const mapsChannels = () => JSON.stringify(kueue?.chart?.values ?? "").includes(CHANNEL_CLASS);
  const here = report.dependsOn(report.at("apps"));
  for (const { name, fabric, nvlinkDomain } of clusterGpus.pools) {
    if (nvlinkDomain && !apps.includes(DRA_DRIVER))
      here
        .at("pools", name, "nvlinkDomain")
        .error(
          `ComputeDomains need the app ${DRA_DRIVER}.`,
          "Use bundle 1.1.0 or later, and leave the app on or mark it external.",
        );
    if (nvlinkDomain && settings.queueing === "kueue" && !mapsChannels())
      here
        .at("pools", name, "nvlinkDomain")
        .warn(
          "Kueue has a configuration of its own here, and admits no job with a ComputeDomain unless that maps its class.",
          `Under resources.deviceClassMappings, map ${CHANNEL_CLASS} to the name ${CHANNEL_RESOURCE}.`,
        );
    if (fabric !== undefined && !apps.includes("network-operator"))
      here
        .at("pools", name, "fabric")
        .error("A fabric needs the app network-operator.", "Turn it on, or mark it external.");
  }
}

/** The job operators are resolved, since a bundle of the user's or another app may bring one. */
export function bundleFactsOf(settings: BundleSettings, apps: readonly AppPlan[] = []): BundleFacts {
  const { scheduling, queueing, quotaBy, topology, kueue, fabrics, neonvm } = settings;
  const operators = apps.filter(({ name }) => JOB_OPERATORS.includes(name));
  const byName = Object.fromEntries(operators.map(({ name, namespace }) => [name, { namespace }]));
  return { scheduling, queueing, quotaBy, topology, kueue, fabrics, neonvm, apps: byName };
}
