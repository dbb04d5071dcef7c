import { sortedEntries, sortedUnique } from "../../../src/base/data";
import { quote } from "../../../src/base/messages";
import { contentHash } from "../../../src/base/names";
import type { ProblemReport } from "../../../src/base/problems";
import { secondsOf } from "../../../src/base/time";
import { plainVersion } from "../../../src/base/versions";
import { gibibytes } from "../../../src/kubernetes/quantity";
import { checkPoolVersion } from "../../../src/kubernetes/version-skew";
import { NO_OPERATOR_DRIVER } from "../../../src/model/gpu/driver";
import { TAINT_DEFAULTS } from "../../../src/model/gpu/schema";
import { cloudIdentity } from "../../../src/model/infra/identity";
import { BUILT_POOL_DEFAULTS } from "../../../src/model/infra/machine-schema";
import type { SizedPoolSpec } from "../../../src/model/infra/pool";
import type { GpuPoolSpec, SpotSpec } from "../../../src/spec";
import { azureTags } from "./cluster";
import { checkInfiniband } from "./infiniband";
import { checkNodeLabels, SPOT_KEY } from "./labels";
import type { PoolHost } from "./pool-host";
import { AKS_DEFAULTS, AKS_DRAIN_TIMEOUT, AZURE_POOL_DEFAULTS, REGULAR_PRICE, SPOT_DEFAULTS } from "./schema";
import { findSize, type Size } from "./sizes";
import { checkTags } from "./tags";

/**
 * What AKS cannot change on a pool, by its own names. Each key belongs in `hashedSettings`, so a default must stay
 * unset.
 */
export interface CreateOnly {
  readonly vmSize: string;
  readonly osSKU?: "AzureLinux";
  readonly osDiskSizeGB?: number;
  readonly osDiskType?: "Managed" | "Ephemeral";
  readonly maxPods?: number;
  readonly availabilityZones?: string[];
  readonly scaleSetPriority?: "Spot";
  readonly scaleSetEvictionPolicy?: "Delete" | "Deallocate";
  readonly spotMaxPrice?: number;
  readonly gpuProfile?: { readonly driver: "Install" | "None" };
  readonly placementGroup?: string;
}

/** The same among the provider's inputs. It would show most of these as an update, which AKS then refuses. */
export const CREATE_ONLY = [
  ...(["vmSize", "osSKU", "osDiskSizeGB", "osDiskType", "maxPods", "availabilityZones", "gpuProfile"] as const),
  ...(["scaleSetPriority", "scaleSetEvictionPolicy", "spotMaxPrice", "proximityPlacementGroupID"] as const),
  "gpuInstanceProfile" as const,
];

export interface AgentPoolPlan {
  /** The name that it was built under, which a rename keeps. */
  readonly firstName: string;
  readonly azureName: string;
  readonly size: Size;
  readonly min: number;
  readonly max: number;
  readonly isAutoscaled: boolean;
  readonly version: string;
  readonly createOnly: CreateOnly;
  readonly surge: number;
  readonly upgradeSettings: {
    readonly maxSurge?: string;
    readonly maxUnavailable?: string;
    readonly drainTimeoutInMinutes?: number;
  };
  readonly deletesFirst: boolean;
  /** The nodes to replace. */
  readonly replace: readonly string[];
  readonly isStopped: boolean;
  readonly tags: Readonly<Record<string, string>>;
  /** Labels and taints in addition to the pool's own. */
  readonly addedByAks: Required<Pick<GpuPoolSpec, "labels" | "taints">>;
}

const SPOT_LABEL = { [SPOT_KEY]: "spot" };
const NAME_LENGTH = 12;
const HASH_LENGTH = 6;
export const DISK_GIGABYTES = { min: 30, max: 2048 };

/** What a pool's name is a hash of. Users' pools bear these names, so no key here may ever be renamed. */
const hashedSettings = (it: CreateOnly) => ({
  vmSize: it.vmSize,
  osSKU: it.osSKU,
  osDiskSizeGB: it.osDiskSizeGB,
  osDiskType: it.osDiskType,
  maxPods: it.maxPods,
  availabilityZones: it.availabilityZones,
  scaleSetPriority: it.scaleSetPriority,
  scaleSetEvictionPolicy: it.scaleSetEvictionPolicy,
  spotMaxPrice: it.spotMaxPrice,
  gpuProfile: it.gpuProfile && { driver: it.gpuProfile.driver },
  placementGroup: it.placementGroup,
});

/** A replacement has another name, so it can coexist with the pool that it replaces. */
export function agentPoolName(pool: string, createOnly: CreateOnly): string {
  const readable = pool
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "")
    .replace(/^(?![a-z])/, "p");
  return readable.slice(0, NAME_LENGTH - HASH_LENGTH) + contentHash([pool, hashedSettings(createOnly)], HASH_LENGTH);
}

/** A pool from OpenStack moves here with only its flavor changed, so keys that AKS ignores only draw a warning. */
function warnOfIgnoredKeys({ image, antiAffinity, evict, nodeSettings }: GpuPoolSpec, report: ProblemReport): void {
  const ignored = [
    ...sortedEntries({ image, antiAffinity, evict }).map(([key]) => [key]),
    ...sortedEntries({ ...nodeSettings, maxPods: undefined }).map(([key]) => ["nodeSettings", key]),
  ];
  for (const path of ignored) report.at(...path).warn("This has no effect on Azure.", "Remove it.");
}

function diskOf({ bootVolume }: GpuPoolSpec, report: ProblemReport): Partial<CreateOnly> {
  if (!bootVolume) return {};
  const osDiskSizeGB = gibibytes(bootVolume.size);
  if (osDiskSizeGB < DISK_GIGABYTES.min || osDiskSizeGB > DISK_GIGABYTES.max)
    report.at("size").error(`AKS takes no disk of ${bootVolume.size}.`, "Use 30Gi to 2048Gi.");
  const osDiskType = (["Managed", "Ephemeral"] as const).find(
    (type) => type.toLowerCase() === bootVolume.type?.toLowerCase(),
  );
  if (bootVolume.type && !osDiskType)
    report
      .at("type")
      .warn(
        `Azure has no type ${quote(bootVolume.type)}, and chooses one.`,
        "Write managed or ephemeral, or remove it.",
      );
  return { osDiskSizeGB, osDiskType };
}

function spotOf(
  { maxPrice = SPOT_DEFAULTS.maxPrice, eviction = SPOT_DEFAULTS.eviction }: SpotSpec,
  report: ProblemReport,
): Partial<CreateOnly> {
  if (maxPrice <= 0 && maxPrice !== REGULAR_PRICE)
    report.at("maxPrice").error(`${maxPrice} is no price.`, "Write one above 0, or -1 for the regular price.");
  else if (Number(maxPrice.toFixed(5)) !== maxPrice)
    report.at("maxPrice").error("Azure takes five decimals at most.", "Round it.");
  return {
    scaleSetPriority: "Spot",
    scaleSetEvictionPolicy: eviction === "delete" ? "Delete" : "Deallocate",
    spotMaxPrice: maxPrice,
  };
}

function zonesOf(
  { zone, zones, size, placementGroup }: GpuPoolSpec,
  { room }: PoolHost,
  report: ProblemReport,
): string[] | undefined {
  const isAzureZone = zone !== undefined && /^[123]$/.test(zone);
  if (zone !== undefined && zones) report.at("zones").error("The pool has a zone too.", "Keep one.");
  else if (zone !== undefined && !isAzureZone)
    report
      .at("zone")
      .warn(`Azure has no zone ${quote(zone)}, so the pool is in none.`, "Write 1, 2 or 3, or remove it.");
  const all = sortedUnique(zones ?? (isAzureZone ? [zone] : []));
  if (all.length > 1 && typeof size === "object")
    report.at("zones").warn("The autoscaler cannot choose a zone.", "Make one pool for each.");
  if (placementGroup !== undefined) {
    if (all.length > 1 || (room.placementZones.get(placementGroup) ?? all.join()) !== all.join()) {
      report
        .at("placementGroup")
        .error("A placement group lies in one zone.", "Give all its pools the same single zone, or none.");
    }
    room.placementZones.set(placementGroup, all.join());
  }
  return all.length > 0 ? all : undefined;
}

const isDriverFromAks = ({ azureDriver }: GpuPoolSpec, { gpuModel, needsGridDriver = false }: Size) =>
  gpuModel !== undefined && (azureDriver ?? needsGridDriver);

function driverOf(spec: GpuPoolSpec, size: Size, report: ProblemReport): CreateOnly["gpuProfile"] {
  const { azureDriver, driver, os = AZURE_POOL_DEFAULTS.os, sharing } = spec;
  checkInfiniband(spec, size, report);
  const { name, gpuModel, needsGridDriver = false } = size;
  if (sharing?.mig && size.isMigUnconfirmed)
    report.at("sharing", "mig").warn(`AKS does not list MIG for ${name}.`, "Try it on one node first.");
  if (sharing?.hami && size.isFraction)
    report
      .at("sharing", "hami")
      .error(
        `${name} has only a part of a card, so HAMi's figures would be wrong.`,
        "Use timeSlice, or a size with whole cards.",
      );
  const isNvidia = gpuModel?.vendor === "nvidia";
  if (azureDriver && !isNvidia) report.at("azureDriver").error("AKS installs only NVIDIA's driver.", "Remove this.");
  if (azureDriver === false && needsGridDriver)
    report.at("azureDriver").error(`${name} runs only with the driver that AKS installs.`, "Remove this.");
  if (gpuModel?.vendor === "amd")
    report
      .at("flavor")
      .warn(
        "AKS installs no AMD driver, and the bundle builds none by itself.",
        "Turn on kmm and deviceConfig.spec.driver in the values of amd-gpu-operator.",
      );
  const isInstalledByAks = isDriverFromAks(spec, size);
  if (isInstalledByAks && driver !== undefined)
    report.at("driver").error("AKS installs this pool's driver, and chooses its version.", "Remove this.");
  if (os === "azureLinux" && (size.isUbuntuOnly || (isNvidia && !isInstalledByAks))) {
    report
      .at("os")
      .error(
        size.isUbuntuOnly ? `${name} runs only Ubuntu.` : "NVIDIA's operator has no driver for Azure Linux.",
        size.isUbuntuOnly ? "Remove this." : "Set azureDriver: true, or use ubuntu.",
      );
  }
  // AKS installs the driver by default, and saying so would rename the pool.
  if (size.wasUnknown && isInstalledByAks) return undefined;
  return gpuModel && { driver: isInstalledByAks ? "Install" : "None" };
}

/** Without surge by default, since spare GPUs are rare. AKS takes neither setting on a spot pool. */
function upgradeOf(
  { maxSurge, maxUnavailable, drainTimeout, spot }: GpuPoolSpec,
  report: ProblemReport,
): AgentPoolPlan["upgradeSettings"] {
  if (maxSurge && (spot || maxUnavailable))
    report
      .at("maxSurge")
      .error(spot ? "AKS takes no surge on a spot pool." : "AKS takes this or maxUnavailable.", "Remove it.");
  const minutes = Math.ceil(secondsOf(drainTimeout ?? AKS_DRAIN_TIMEOUT) / 60);
  if (minutes < 1 || minutes > 1440)
    report.at("drainTimeout").error("AKS waits between a minute and a day.", "Write 1m to 24h.");
  const pace = maxSurge
    ? { maxSurge: String(maxSurge), maxUnavailable: "0" }
    : { maxSurge: "0", maxUnavailable: String(maxUnavailable ?? BUILT_POOL_DEFAULTS.maxUnavailable) };
  return { ...(!spot && pace), drainTimeoutInMinutes: minutes };
}

function versionOf({ version: typed }: GpuPoolSpec, cluster: PoolHost, report: ProblemReport): string {
  if (typed === undefined) return cluster.version;
  const version = plainVersion(typed);
  if ((cluster.upgradeChannel ?? AKS_DEFAULTS.upgradeChannel) !== "none")
    report.error("With an upgrade channel, AKS moves all pools with the control plane.", "Remove this.");
  else checkPoolVersion(version, cluster.version, report);
  return version;
}

export function planAgentPool(
  name: string,
  spec: SizedPoolSpec,
  cluster: PoolHost,
  report: ProblemReport,
): AgentPoolPlan | undefined {
  const { spot, placementGroup, maxSurge: surge = 0 } = spec;
  const {
    os = AZURE_POOL_DEFAULTS.os,
    replacement = AZURE_POOL_DEFAULTS.replacement,
    power = AZURE_POOL_DEFAULTS.power,
  } = spec;
  const { min, max } = typeof spec.size === "number" ? { min: spec.size, max: spec.size } : spec.size;
  warnOfIgnoredKeys(spec, report);
  checkNodeLabels(spec.labels, report.at("labels"), spot ? SPOT_LABEL : {});
  checkTags(spec.tags, report.at("tags"));
  if (max > 1000) report.at("size").error("An AKS pool has 1000 nodes at most.", "Make several pools.");
  if (spot && typeof spec.size === "number")
    report.at("size").warn("Only the autoscaler brings evicted spot nodes back.", "Write { min, max }.");
  for (const room of cluster.room.nodes) room.take(`${cluster.name}/${name}`, max + surge, report.at("size"));
  cluster.room.pools.take(name, 1, report);
  const size = findSize(cluster.network.region, spec.flavor, report.at("flavor"));
  if (!size) return undefined;

  const createOnly: CreateOnly = {
    vmSize: size.name,
    osSKU: os === "azureLinux" ? "AzureLinux" : undefined,
    ...diskOf(spec, report.at("bootVolume")),
    maxPods: spec.nodeSettings?.maxPods,
    availabilityZones: zonesOf(spec, cluster, report),
    ...(spot && spotOf(spot === true ? {} : spot, report.at("spot"))),
    gpuProfile: driverOf(spec, size, report),
    placementGroup,
  };
  // AKS adds the spot label and taint itself, and an update that leaves them out fails or drops them.
  const labels = {
    ...(spot && SPOT_LABEL),
    ...(isDriverFromAks(spec, size) && NO_OPERATOR_DRIVER),
  };
  const hasSpotTaint = spec.taints?.some(
    ({ key, value, effect = TAINT_DEFAULTS.effect }) => key === SPOT_KEY && value === "spot" && effect === "NoSchedule",
  );
  return {
    firstName: name,
    azureName: agentPoolName(name, createOnly),
    size,
    min,
    max,
    isAutoscaled: typeof spec.size === "object",
    version: versionOf(spec, cluster, report.at("version")),
    createOnly,
    surge,
    upgradeSettings: upgradeOf(spec, report),
    deletesFirst: replacement === "deleteFirst",
    replace: sortedUnique(spec.replace ?? []),
    isStopped: power === "off",
    tags: azureTags(cloudIdentity(cluster.network.region.platform, "cluster", cluster.name, name), spec.tags),
    addedByAks: { labels, taints: spot && !hasSpotTaint ? [{ key: SPOT_KEY, value: "spot" }] : [] },
  };
}
