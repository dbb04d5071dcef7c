/** Joins the effects of the core's keys and of the clouds', for each kind of component and for the whole file. */
import type { CloudEffects } from "../../clouds/contract";
import { CLOUDS } from "../../clouds/rules";
import { APP_EFFECTS, BUNDLE_EFFECTS, MIRROR_EFFECTS, OWN_BUNDLE_EFFECTS } from "../model/bundle/effects";
import { GPU_MODEL_EFFECTS, POOL_EFFECTS } from "../model/gpu/effects";
import type { computePool } from "../model/infra/compute-pool-schema";
import { PORT_EFFECTS, SERVER_EFFECTS } from "../model/infra/effects";
import { ORGANIZATION_EFFECTS } from "../model/quota/effects";
import { TARGET_EFFECTS } from "../model/targets/effects";
import { DATASET_EFFECTS, gainsEveryone, PROJECT_EFFECTS, REGISTRY_EFFECTS } from "../model/tenancy/effects";
import { VIRTUAL_CLUSTER_EFFECTS } from "../model/virtual-cluster/effects";
import type { virtualCluster } from "../model/virtual-cluster/schema";
import { VM_EFFECTS } from "../model/vm/effects";
import {
  access,
  always,
  capacity,
  cost,
  destructive,
  disruptive,
  each,
  type Effects,
  type EffectTable,
  gains,
  grant,
  harmless,
  isSet,
  loses,
  RENAME,
  Shorthand,
  TAGS,
  turnsOff,
  turnsOn,
} from "../schema/effects";
import type { cluster as clusterSchema, clusterKeys } from "./cluster-schema";
import type { network as networkSchema } from "./network";
import type { poolKeys } from "./pool";
import type { regionKeys } from "./region";
import type { platformKeys } from "./schema";

const ofClouds = (kind: Exclude<keyof CloudEffects, "region">): object =>
  Object.fromEntries(CLOUDS.flatMap(({ effects }) => Object.entries(effects[kind] ?? {})));

const region: Effects<typeof regionKeys> = {
  ...Object.fromEntries(CLOUDS.flatMap(({ id, effects }) => (effects.region ? [[id, effects.region]] : []))),
  flavors: each({
    cpus: harmless,
    memory: harmless,
    gpu: { model: capacity, count: capacity },
    architecture: destructive,
    bareMetal: destructive,
    hourlyPrice: cost,
  }),
  tags: TAGS,
};

const network: Effects<typeof networkSchema> = {
  ...ofClouds("network"),
  region: destructive,
  cidr: destructive,
  project: destructive,
  dns: disruptive.felt("Servers get the new name servers with their next lease.").holding("sequence"),
  storageRange: capacity,
  connectedTo: harmless,
  tags: TAGS,
};

const reboots = disruptive.felt("Running servers reboot.", isSet);
const power = { power: disruptive, reboot: { trigger: reboots, hard: disruptive } };

const computePoolEffects: Effects<typeof computePool> = {
  ...SERVER_EFFECTS,
  ...power,
  network: destructive,
  project: grant,
  flavor: destructive,
  size: capacity,
  evict: destructive,
  ports: PORT_EFFECTS,
  firewall: access.widensIf(gains).felt("Connections that a removed rule allowed end.", loses),
  publicIps: access.widensIf(turnsOn).felt("Its public addresses are released.", turnsOff),
  allowedAddresses: access.widensIf(gains),
  userData: access.holding("freeText").widensIf(isSet),
  keyPair: access.widensIf(isSet),
  servers: each(power),
  renamedFrom: RENAME,
  tags: TAGS,
};

const login = access.widensIf(always);
const namespaces = access.widensIf(always);

const cluster: Effects<typeof clusterKeys> & { network: typeof destructive } = {
  ...ofClouds("cluster"),
  network: destructive,
  version: destructive,
  renamedFrom: RENAME,
  oidc: {
    issuer: login,
    clientId: login,
    usernameClaim: login,
    groupsClaim: login,
    scopes: access,
    ca: login.holding("freeText"),
  },
  project: grant,
  optional: harmless,
  overcommit: capacity,
  members: { admins: access.widensIf(gains), viewers: access.widensIf(gainsEveryone) },
  deviceClasses: each({ gpusPerDevice: capacity }),
  namespaces: { ingress: namespaces, monitoring: namespaces },
  tags: TAGS,
};

const { gpu: _, ...poolSettings } = POOL_EFFECTS;

const pool: Effects<typeof poolKeys> = {
  ...ofClouds("pool"),
  ...poolSettings,
  drainTimeout: harmless,
  maintenance: disruptive,
  hourlyPrice: cost,
  tags: TAGS,
};

const bundle = { ...ofClouds("bundle"), ...BUNDLE_EFFECTS, bundle: disruptive };
const virtual = { ...VIRTUAL_CLUSTER_EFFECTS, cluster: destructive };

const shared = {
  name: destructive,
  gpuModels: GPU_MODEL_EFFECTS,
  bundles: OWN_BUNDLE_EFFECTS,
  mirror: MIRROR_EFFECTS,
  registries: REGISTRY_EFFECTS,
  parts: each(new Shorthand("holds", { holds: destructive, shards: destructive, per: destructive })),
};

const wholeCluster: Effects<typeof clusterSchema> = { ...cluster, ...bundle, pools: each(pool) };
const wholeVirtualCluster: Effects<typeof virtualCluster> = { ...virtual, bundle: bundle.bundle, apps: APP_EFFECTS };

export const FILE_EFFECTS: Effects<typeof platformKeys> = {
  ...shared,
  regions: each(region),
  networks: each(network),
  computePools: each(computePoolEffects),
  clusters: each(wholeCluster),
  organizations: each(ORGANIZATION_EFFECTS),
  projects: each(PROJECT_EFFECTS),
  datasets: each(DATASET_EFFECTS),
  virtualClusters: each(wholeVirtualCluster),
  targets: each(TARGET_EFFECTS),
  autoscalingVms: each(VM_EFFECTS),
};

/** The keys that each kind of component records. */
export const EFFECTS_BY_KIND = {
  platform: shared,
  region,
  network,
  "compute-pool": computePoolEffects,
  cluster,
  pool,
  bundle,
  organization: ORGANIZATION_EFFECTS,
  project: PROJECT_EFFECTS,
  dataset: DATASET_EFFECTS,
  "virtual-cluster": virtual,
  target: TARGET_EFFECTS,
  "autoscaling-vm": VM_EFFECTS,
} as const satisfies Record<string, EffectTable>;

export type ComponentKind = keyof typeof EFFECTS_BY_KIND;
