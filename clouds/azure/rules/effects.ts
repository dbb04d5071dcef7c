import { BUILT_CLUSTER_EFFECTS, BUILT_POOL_EFFECTS } from "../../../src/model/infra/effects";
import {
  access,
  capacity,
  cost,
  destructive,
  disruptive,
  each,
  type Effects,
  gains,
  harmless,
} from "../../../src/schema/effects";
import type { kaito, nodeClaims } from "./app-schema";
import type { aks, azureNetworkKeys, azurePoolKeys, azureRegion } from "./schema";

const region: Effects<typeof azureRegion> = {
  location: destructive,
  subscriptionId: destructive.felt("The preview refuses any but the subscription that holds the resources."),
  tenantId: access,
  resourceGroup: destructive,
};

const network: Effects<typeof azureNetworkKeys> = { publicPorts: access.widensIf(gains) };

const upgrades = disruptive.felt(
  "AKS drains and reimages nodes by itself.",
  (_, after) => (after ?? "none") !== "none",
);
const otherWindow = disruptive.felt("AKS's own upgrades, if any, drain nodes at another time.");

const cluster: Effects<typeof aks> = {
  systemPool: { flavor: cost, size: cost, zones: harmless, reserved: harmless },
  entra: { adminGroups: access.widensIf(gains), login: access },
  tier: cost,
  upgradeChannel: upgrades,
  nodeOsUpgrades: upgrades,
  maintenance: { day: otherWindow, start: otherWindow, hours: otherWindow },
  gpuProvisioner: disruptive.felt("gpu-provisioner is installed, reconfigured or removed, and its nodes with it."),
  removeLeftoverPools: destructive,
};

const pool: Effects<typeof azurePoolKeys> = {
  spot: destructive,
  zones: destructive,
  placementGroup: destructive,
  os: destructive,
  azureDriver: destructive,
  maxSurge: capacity,
  replacement: harmless,
  power: capacity,
};

const claims: Effects<typeof nodeClaims> = each({
  flavor: destructive,
  storage: destructive,
  workspace: destructive,
  ragEngine: destructive,
  os: destructive,
  labels: each(destructive),
  taints: destructive,
});

const workspaces: Effects<typeof kaito> = {
  workspaces: each({
    preset: destructive,
    flavor: destructive,
    pool: destructive,
    count: destructive,
    namespace: destructive,
  }),
};

export const AZURE_EFFECTS = {
  region,
  network,
  cluster: { ...BUILT_CLUSTER_EFFECTS, aks: cluster },
  pool: { ...BUILT_POOL_EFFECTS, ...pool },
  bundle: { nodeClaims: claims, kaito: workspaces },
};
