/** What a change does to the keys of apps and bundles. Their summaries tell what a move to another version does. */
import {
  access,
  allowsMore,
  capacity,
  cost,
  destructive,
  disruptive,
  each,
  type Effects,
  gains,
  harmless,
  isSet,
  loses,
  Shorthand,
  turnsOn,
  wasSet,
} from "../../schema/effects";
import type { apps, bundles, mirror } from "./app-schema";
import type { bucketKeys, bundleKeys } from "./schema";

const restarts = disruptive.felt("The app is upgraded in place, which can restart its pods.");
const repositoryLogin = { username: access, password: access, caFile: access.holding("path") };

export const APP_EFFECTS: Effects<typeof apps> = each(
  new Shorthand("state", {
    ...repositoryLogin,
    state: destructive,
    repository: restarts,
    chart: restarts.holding("path"),
    version: disruptive,
    manifest: restarts.holding("path"),
    sha256: harmless,
    namespace: destructive,
    createNamespace: destructive,
    privileged: access.widensIf(turnsOn),
    values: restarts.holding("freeText"),
    secretValues: each(restarts),
    images: each(restarts),
    pullSecrets: restarts,
    mirror: restarts,
    after: harmless,
    when: destructive,
    kubernetes: harmless,
    timeout: harmless,
  }),
);

export const OWN_BUNDLE_EFFECTS: Effects<typeof bundles> = each({
  basedOn: disruptive,
  kubernetes: harmless,
  preview: disruptive,
  endOfLife: disruptive,
  apps: APP_EFFECTS,
});

const moves = disruptive.felt("Every app is upgraded in place, and those whose images move restart.");

export const MIRROR_EFFECTS: Effects<typeof mirror> = new Shorthand("url", {
  ...repositoryLogin,
  url: moves,
  manifests: moves,
  images: moves,
});

const destination = access.widensIf(isSet);

/** A backup holds the cluster's Secrets, so its store is as good as an admin. */
export const BUCKET_EFFECTS: Effects<typeof bucketKeys> = {
  bucket: destination,
  prefix: access,
  endpoint: destination,
  region: access,
  accessKey: access,
  secretKey: access,
};

const evicts = disruptive.felt("The GPU operator restarts the driver or the toolkit, which evicts GPU pods.");
const placesOtherwise = disruptive.felt("The scheduler restarts, and new pods are placed by other rules.");
const restartsNeonVm = disruptive.felt(
  "NeonVM's scheduler or agent restarts. VMs keep running, and do not scale meanwhile.",
);

const newVolumes = disruptive.felt(
  "Volumes that exist stay as they are. New claims get others, or wait if the class goes.",
  wasSet,
);

export const BUNDLE_EFFECTS: Effects<typeof bundleKeys> = {
  autoUpgrade: disruptive.felt("An `up` within the window may upgrade every app, and the driver.", (_, after) =>
    Boolean(after),
  ),
  allowDowngrade: disruptive,
  apps: APP_EFFECTS,
  gpuHosts: {
    runtime: evicts,
    driver: evicts,
    driverImage: evicts,
    toolkit: evicts,
    packageSources: evicts.holding("freeText"),
    rebootForMig: disruptive.felt("A node reboots when MIG is switched on or off there.", turnsOn),
  },
  scheduling: {
    placement: placesOtherwise,
    scheduler: placesOtherwise,
    preemption: disruptive.felt("Running pods can be evicted for others.", turnsOn),
    priorityClasses: each({
      value: disruptive.felt(
        "Running pods keep their priority. New ones get another, or are refused if the class goes.",
        wasSet,
      ),
      preempts: disruptive.felt("Its pods can evict running ones.", turnsOn),
      default: disruptive.felt("New pods that name no class get another priority."),
      projects: access.widensIf(allowsMore),
    }),
  },
  queueing: disruptive,
  quotaBy: disruptive,
  topology: disruptive.holding("sequence"),
  fabrics: each({
    type: disruptive,
    rails: each(disruptive),
    mtu: disruptive,
    addressesPerNode: disruptive,
    driver: disruptive,
  }),
  kueue: {
    frameworks: disruptive.felt("Kueue restarts. Jobs of a kind that it no longer manages start without a queue."),
    fairSharing: disruptive,
    readyTimeout: disruptive,
  },
  gpuMetrics: { labels: each(harmless), maxTemperature: harmless },
  monitoring: {
    retention: destructive.felt("Prometheus restarts, and deletes what is older."),
    size: cost,
    storageClass: cost,
    external: { service: destructive, labels: each(harmless) },
    maxTemperature: harmless,
  },
  nodeHealth: { cordon: disruptive.felt("A node with a fatal fault is cordoned from now on.", turnsOn) },
  storageClasses: each({
    provisioner: newVolumes,
    parameters: each(newVolumes.holding("freeText")),
    reclaimPolicy: newVolumes,
    volumeBindingMode: newVolumes,
    allowVolumeExpansion: capacity,
    mountOptions: newVolumes,
    default: disruptive.felt("New claims that name no class get another."),
  }),
  snapshotClasses: each({
    driver: capacity,
    parameters: each(capacity.holding("freeText")),
    deletionPolicy: cost,
    default: capacity,
  }),
  backup: {
    ...BUCKET_EFFECTS,
    volumes: cost,
    schedules: each({ cron: cost, keep: cost, namespaces: cost }),
  },
  neonvm: {
    computeUnit: { cpus: restartsNeonVm, memory: restartsNeonVm },
    watermark: restartsNeonVm,
    scoring: {
      minUsageScore: restartsNeonVm,
      scorePeak: restartsNeonVm,
      maxUsageScore: restartsNeonVm,
      randomize: restartsNeonVm,
    },
    ignoredNamespaces: restartsNeonVm,
    metrics: { labels: each(harmless) },
  },
  apiServerCidrs: access.widensIf(gains),
  loadBalancerAddresses: capacity.felt("Services lose the addresses that are taken out.", loses),
  scans: { cis: cost, vulnerabilities: cost },
};
