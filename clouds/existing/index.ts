import type { CloudRules } from "../contract";
import { OVERLAYS } from "./apps/overlays";
import type { ExistingCluster } from "./rules/distributions";
import { EXISTING_EFFECTS } from "./rules/effects";
import { planExistingCluster } from "./rules/plan";
import { planExistingPool } from "./rules/pool";
import { existingClusterKeys, existingPoolKeys } from "./rules/schema";
import { existingStarter } from "./rules/starter";

export const existing: CloudRules<undefined, ExistingCluster, undefined> = {
  id: "existing",
  title: "existing infrastructure",
  packages: [],
  keys: { network: {}, cluster: existingClusterKeys, pool: existingPoolKeys },
  effects: EXISTING_EFFECTS,
  assets: undefined,
  pathKeys: [["clusters", "*", "existing", "kubeconfig"]],
  regions: undefined,
  resourceTypes: { cluster: [], machine: [], machineSet: [], bookkeeping: [] },
  starter: existingStarter,
  appOverlays: OVERLAYS,
  planCluster: planExistingCluster,
  planPool: planExistingPool,
};
