import { capacity, destructive, each, type Effects, TAGS } from "../../schema/effects";
import type { autoscalingVm } from "./schema";

const bounds = { min: capacity, max: capacity };
const atBoot = destructive.holding("freeText");

export const VM_EFFECTS: Effects<typeof autoscalingVm> = {
  project: destructive,
  cluster: destructive,
  pool: destructive,
  image: destructive,
  diskSize: destructive,
  cpus: bounds,
  memory: bounds,
  computeUnits: bounds,
  ceiling: { cpus: destructive, memory: destructive },
  memorySlot: destructive,
  loadTarget: capacity,
  memoryTarget: capacity,
  command: atBoot,
  env: each(atBoot),
  ports: each({ port: destructive, protocol: destructive }),
  disks: each({
    mountPath: destructive,
    size: destructive,
    inMemory: destructive,
    configMap: destructive,
    fromSecret: destructive,
  }),
  initContainers: atBoot,
  migration: destructive,
  acceleration: destructive,
  architecture: destructive,
  tags: TAGS,
};
