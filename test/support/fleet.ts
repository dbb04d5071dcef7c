/** A small hall with every way of sharing a card. */
import assert from "node:assert/strict";
import { isError } from "../../src/base/problems";
import { checkPlatform } from "../../src/platform/check";
import { Fleet } from "../../src/report/fleet";

export const HALL = {
  name: "acme",
  clusters: {
    hall: {
      existing: { context: "hall" },
      bundle: "1.1.0",
      monitoring: {},
      pools: {
        h100: { nodes: ["h1", "h2"], gpu: { model: "H100-80GB", count: 8 }, hourlyPrice: 16 },
        slices: {
          nodes: ["s1"],
          gpu: { model: "A100-80GB", count: 2 },
          sharing: { mig: { "1g.10gb": 7 } },
          hourlyPrice: 7,
        },
        shares: { nodes: ["t1"], gpu: { model: "L4", count: 1 }, sharing: { timeSlice: 4 }, hourlyPrice: 1 },
        hami: { nodes: ["v1"], gpu: { model: "H100-80GB", count: 2 }, sharing: { hami: { besideDevicePlugin: true } } },
        amd: { nodes: ["m1"], gpu: { model: "MI300X", count: 1 } },
        npus: { nodes: ["n1"], gpu: { model: "Ascend910B3", count: 1 }, sharing: { vnpu: { vir05_1c_16g: 4 } } },
      },
    },
  },
  organizations: { research: { quota: { gpus: 20 } } },
  projects: {
    vision: { organization: "research", labels: { center: "cc-1" }, clusters: { hall: { "nvidia.com/gpu": 12 } } },
    speech: {
      organization: "research",
      namespace: "voices",
      labels: { center: "cc-1" },
      clusters: { hall: { "nvidia.com/mig-1g.10gb": 7, "nvidia.com/gpu.shared": 2 } },
    },
  },
};

export function fleetOf(data) {
  const checked = checkPlatform(data, Date.now(), { withDeclarations: true });
  assert.deepEqual(checked.problems.filter(isError), []);
  return new Fleet(checked);
}
