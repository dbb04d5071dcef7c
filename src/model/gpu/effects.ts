/** What a change does to the keys of GPU models and pools. A pool's summary tells what most of it does to pods. */
import {
  access,
  allowsMore,
  becomes,
  capacity,
  disruptive,
  each,
  type Effects,
  gains,
  harmless,
  RENAME,
  turnsOff,
  wasSet,
} from "../../schema/effects";
import type { gpuModels, poolSettings } from "./schema";

const renames = disruptive.felt(
  "Its cards are offered under another name, so pods that ask for the former do not start.",
  wasSet,
);

export const GPU_MODEL_EFFECTS: Effects<typeof gpuModels> = each({
  vendor: renames,
  memory: capacity,
  resource: renames,
  minDriver: harmless,
  maxDriver: harmless,
  maxMpsClients: harmless,
  multiNodeNvlink: harmless,
  vnpu: { cores: capacity, templates: harmless },
  mig: {
    computeSlices: capacity,
    memorySlices: capacity,
    profiles: each({ computeSlices: capacity, memorySlices: capacity, maxCount: harmless, mediaExclusive: harmless }),
  },
});

export const POOL_EFFECTS: Effects<typeof poolSettings> = {
  gpu: { model: capacity, count: capacity },
  sharing: {
    mig: disruptive.holding("sequence"),
    migStrategy: disruptive,
    timeSlice: disruptive,
    mps: disruptive,
    vnpu: each(disruptive.felt("Make the same vNPUs on its hosts, which ends the work on those chips.")),
    renameByDefault: disruptive,
    hami: {
      tasksPerGpu: disruptive,
      memoryOvercommit: disruptive,
      coreOvercommit: disruptive,
      besideDevicePlugin: harmless,
    },
  },
  gpuConfig: disruptive,
  fabric: disruptive,
  rdma: disruptive.felt("Pods that ask for its RDMA cards no longer start.", turnsOff),
  unlimitedMemlock: harmless,
  nvlinkDomain: disruptive,
  provisioningClass: capacity,
  scratch: {
    path: disruptive.felt(
      "Volumes that exist stay in the former folder, and are not removed with their claims if the class goes.",
      wasSet,
    ),
  },
  kvm: capacity.felt("VMs no longer start on its nodes.", turnsOff),
  labels: each(disruptive.felt("Pods that select the former label do not start there again.", wasSet)),
  taints: disruptive.felt(
    "Pods that do not tolerate a new taint do not start there again, and NoExecute evicts them.",
    gains,
  ),
  gpuTaint: access.widensIf(becomes(false)),
  exclusiveTo: access.widensIf(allowsMore),
  driver: disruptive,
  driverRollout: { waitForJobs: disruptive, jobSelector: disruptive, parallel: disruptive, paused: disruptive },
  renamedFrom: RENAME,
};
