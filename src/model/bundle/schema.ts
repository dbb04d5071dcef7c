/** The settings of a cluster that its bundle acts on. */
import { isAddressRange, isCidr } from "../../base/addresses";
import { WEEKDAYS } from "../../base/time";
import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  addressing,
  cidr,
  cron,
  cronUpTo,
  dnsLabel,
  duration,
  either,
  flag,
  labels,
  listOf,
  matching,
  named,
  objectName,
  oneOf,
  secret,
  section,
  text,
  url,
  wholeNumber,
} from "../../schema/values";
import { fabrics } from "../fabric/schema";
import { maxTemperature, monitoring, nodeHealth } from "../monitoring/schema";
import { kueue, queueing, quotaBy, scheduling, topology } from "../scheduling/schema";
import { snapshotClasses, storageClasses } from "../storage/schema";
import { neonvm } from "../vm/schema";
import type { BundleSettings } from "./app";
import { apps } from "./app-schema";

const window = section({
  days: listOf(oneOf(...WEEKDAYS)).describe("The days on which it opens."),
  start: wholeNumber(0, 23).describe("The hour at which it opens, in UTC."),
  end: wholeNumber(0, 24).describe("The hour at which it closes; if not after `start`, on the next day."),
}).meta({ id: "WindowSpec" });

/** What `autoUpgrade: true` means. */
export const DEFAULT_WINDOW = { days: WEEKDAYS.slice(1, 6), start: 0, end: 7 };

const gpuHosts = section({
  runtime: withDefault(
    oneOf("containerd", "k3s", "rke2", "microk8s"),
    "containerd",
    "The distribution, which decides containerd's paths.",
  ),
  driver: withDefault(
    oneOf("compiled", "precompiled", "preinstalled"),
    "compiled",
    "Built on each node, taken from an image for its kernel, or already on the host.",
  ),
  driverImage: matching(/^[a-z0-9][\w.:-]*(\/[\w.-]+)+:[\w.-]+$/, "REGISTRY/PATH/NAME:VERSION, without the OS suffix")
    .optional()
    .describe("A driver image of your own, as RHEL needs without a subscription. Changing it evicts GPU pods."),
  toolkit: withDefault(oneOf("operator", "preinstalled"), "operator", "Who installs the container toolkit."),
  packageSources: text.optional().describe("An apt or yum source file, for building the driver offline."),
  rebootForMig: flag
    .optional()
    .describe("Lets a node reboot to switch MIG on or off, as cloud VMs need. Default: only on Azure."),
}).meta({ id: "GpuHostsSpec" });

const gpuMetrics = section({
  labels: labels.optional().describe("The labels by which your Prometheus selects monitors and rules."),
  maxTemperature,
}).meta({ id: "GpuMetricsSpec" });

export const bucketKeys = {
  bucket: passThrough(matching(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "an S3 bucket's name")).describe(
    "An S3 bucket that exists.",
  ),
  prefix: passThrough(matching(/^[\w.-]+(\/[\w.-]+)*$/, "a path such as backups/train"))
    .optional()
    .describe("Default: the cluster's name."),
  endpoint: passThrough(url("https", "http")).optional().describe("For stores other than AWS."),
  region: withDefault(passThrough(matching(/^[\w.-]+$/, "a region's name")), "us-east-1"),
  accessKey: secret.describe("The access key's ID."),
  secretKey: secret.describe("The secret access key."),
};

const backupSchedule = section({
  cron: cron.describe("When to back up, in UTC."),
  keep: withDefault(duration, "30d"),
  namespaces: listOf(dnsLabel).optional().describe("Default: all."),
}).meta({ id: "BackupScheduleSpec" });

const backup = section({
  ...bucketKeys,
  volumes: optIn("Copies the files in volumes too."),
  schedules: named(backupSchedule, objectName)
    .optional()
    .describe("Schedules by name. Removing one keeps its backups."),
}).meta({ id: "BackupSpec" });

const scans = section({
  cis: cronUpTo(7).optional().describe("When to check the cluster against the CIS benchmark. Default: never."),
  vulnerabilities: duration.optional().describe("How often to scan running images. Default: never."),
}).meta({ id: "ScansSpec" });

const addresses = addressing(
  (it) => isCidr(it) || isAddressRange(it),
  "a network such as 10.0.8.0/28, or a range such as 10.0.8.5-10.0.8.9",
);

export const bundleKeys = {
  autoUpgrade: either("true, false, or a list of windows", flag, listOf(window))
    .optional()
    .describe(
      `Moves to newer bundles of the same major, in one hour of these windows. \`true\`: ${DEFAULT_WINDOW.days.join(", ")}, from ${DEFAULT_WINDOW.start} to ${DEFAULT_WINDOW.end}.`,
    ),
  allowDowngrade: optIn("Permits a bundle older than the one installed."),
  apps: apps.optional().describe("Turns apps on or off, changes them, or adds your own."),
  gpuHosts: gpuHosts.optional().describe("How the NVIDIA hosts differ from stock Ubuntu with containerd."),
  scheduling: scheduling.optional().describe("How GPU pods are placed."),
  queueing,
  quotaBy,
  topology,
  fabrics: fabrics.optional(),
  kueue: kueue.optional().describe("Settings of the bundle's Kueue."),
  gpuMetrics: gpuMetrics
    .optional()
    .describe(
      "Only scrapes GPU metrics and adds alert rules, for your own Prometheus operator. `monitoring` does more.",
    ),
  monitoring: monitoring
    .optional()
    .describe("Prometheus and Grafana, with dashboards, alerts and the usage that reports read."),
  nodeHealth: nodeHealth.optional().describe("Marks a node with a failing NVIDIA card, by NVSentinel."),
  storageClasses: storageClasses.optional(),
  snapshotClasses: snapshotClasses.optional(),
  backup: backup.optional().describe("Scheduled backups, by Velero."),
  neonvm: neonvm.optional(),
  apiServerCidrs: listOf(cidr)
    .optional()
    .describe("On an existing cluster with Admiralty: where its API servers connect from, for logs and exec."),
  loadBalancerAddresses: listOf(addresses)
    .optional()
    .describe("Addresses for LoadBalancer services, announced by MetalLB."),
  scans: scans.optional().describe("Scheduled security scans, by Trivy."),
} satisfies Partial<Record<keyof BundleSettings, unknown>>;

export const BUNDLE_DEFAULTS = defaultsOf(bundleKeys);
export const BACKUP_SCHEDULE_DEFAULTS = defaultsOf(backupSchedule);
