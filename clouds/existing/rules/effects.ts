import { access, capacity, disruptive, each, type Effects, wasSet } from "../../../src/schema/effects";
import type { existingClusterKeys, existingPoolKeys } from "./schema";

const cluster: Effects<typeof existingClusterKeys> = {
  existing: { kubeconfig: access.holding("path"), context: access },
  distribution: disruptive.felt("The bundle's apps follow it, so some may be removed or restarted."),
};

const pool: Effects<typeof existingPoolKeys> = {
  nodes: capacity,
  selector: each(capacity.felt("Nodes that enter or leave the pool get other labels, taints and sharing.", wasSet)),
  size: capacity,
  gpu: { model: capacity, count: capacity },
};

export const EXISTING_EFFECTS = { network: {}, cluster, pool };
