import assert from "node:assert/strict";
import { resourcesOf } from "../../lab/stand-ins/device-plugin";
import { formatProblem, ProblemReport } from "../../src/base/problems";
import { planWorkload } from "../../src/model/workload/pod";
import { planned } from "../support/bundles";
import { assertProblems, clusterWith, expectProblems } from "../support/problems";

const SEVEN = { mig: { "1g.10gb": 7 } };
const shared = (sharing, model = "H100-80GB") => ({ gpu: { model, count: 2 }, sharing });

describe("sharing", () => {
  const REFUSED = [
    [{ a: shared(SEVEN, "L40S") }, /L40S has no MIG. Use timeSlice/],
    [{ a: shared({ timeSlice: 2 }, "MI300X") }, /not an NVIDIA card/],
    [{ a: shared({ ...SEVEN, mps: 2 }) }, /mig and mps cannot be combined/],
    [{ a: shared({ timeSlice: 2, hami: {} }) }, /HAMi replaces the device plugin/],
    [{ a: shared({ mps: 20 }, "V100-16GB") }, /serves 16 MPS clients/],
    [{ a: shared({ mig: [SEVEN.mig] }) }, /2 cards, and this list has 1 layout/],
    [{ a: shared({ mig: { "1g.11gb": 1 } }) }, /no MIG profile "1g.11gb". It has: 1g.10gb, /],
    [{ a: shared({}, "H100") }, /comes in several sizes/],
    [{ a: shared({ mps: 2 }), b: shared({ mig: [SEVEN.mig, {}] }) }, /pools.b.sharing.mig: MPS \(pool a\) forces/],
    [{ a: shared({ hami: {} }), b: shared({}) }, /besideDevicePlugin/],
    [{ a: shared({ hami: {} }), b: shared({ hami: { tasksPerGpu: 2 } }) }, /one set per cluster/],
    [{ a: { labels: { "nvidia.com/mig.config": "all-1g.10gb" } } }, /derives this label/],
  ];
  for (const [pools, reason] of REFUSED) {
    it(`refuses with ${reason}`, () => expectProblems({ clusters: { c: clusterWith(pools) } }, reason));
  }

  const OFFERED = [
    [{}, { "nvidia.com/gpu": 2 }],
    [SEVEN, { "nvidia.com/mig-1g.10gb": 14 }],
    [
      { mig: [{ "3g.40gb": 1, "1g.10gb+me": 1 }, {}] },
      { "nvidia.com/gpu": 1, "nvidia.com/mig-3g.40gb": 1, "nvidia.com/mig-1g.10gb.me": 1 },
    ],
    [{ timeSlice: 4 }, { "nvidia.com/gpu.shared": 8 }],
    [{ ...SEVEN, timeSlice: 2 }, { "nvidia.com/mig-1g.10gb.shared": 28 }],
    [{ timeSlice: 4, renameByDefault: false }, { "nvidia.com/gpu": 8 }],
    [{ ...SEVEN, timeSlice: 2, renameByDefault: false }, { "nvidia.com/mig-1g.10gb": 28 }],
    [{ mps: 3, renameByDefault: false }, { "nvidia.com/gpu": 6 }],
    [{ mps: 3 }, { "nvidia.com/gpu.shared": 6 }],
    [
      { hami: { memoryOvercommit: 1.5 } },
      { "nvidia.com/gpu": 20, "nvidia.com/gpumem": 245_760, "nvidia.com/gpucores": 200 },
    ],
  ];
  for (const [sharing, resources] of OFFERED) {
    it(`counts what the chart values make of ${JSON.stringify(sharing)}`, () => {
      const { clusterGpus, apps } = planned({ a: shared(sharing) });
      const installed = { "gpu-operator": apps["gpu-operator"].chart.values, hami: apps.hami?.chart.values };
      assert.deepEqual(Object.fromEntries(clusterGpus.offers.map((it) => [it.resource, it.perNode])), resources);
      assert.deepEqual(resourcesOf(clusterGpus.pools[0].labels, installed), resources);
    });
  }

  it("derives the MIG strategy", () => {
    const strategyOf = (pools) => planned(pools).apps["gpu-operator"].chart.values.mig.strategy;
    assert.equal(strategyOf({ a: shared(SEVEN), b: shared({}) }), "mixed");
    assert.equal(strategyOf({ a: shared(SEVEN), b: shared({ mps: 2 }) }), "single");
    assert.equal(strategyOf({ b: shared({ mps: 2 }) }), "none");
  });

  it("gives every mode labels of its own", () => {
    const modes = [{}, SEVEN, { mig: { "1g.10gb": 6 } }, { timeSlice: 2 }, { timeSlice: 3 }, { mps: 2 }];
    const labels = modes.map((mode) => JSON.stringify(planned({ a: shared(mode) }).clusterGpus.pools[0].labels));
    assert.equal(new Set(labels).size, modes.length);
  });

  it("takes a model that the user adds", () => {
    const gpuModels = { X1: { vendor: "metax", resource: "example.com/x1" } };
    const { offers } = planned({ a: shared({}, "x1") }, {}, { gpuModels }).clusterGpus;
    assert.deepEqual(
      offers.map(({ resource }) => resource),
      ["example.com/x1"],
    );
  });
});

describe("the workload helper", () => {
  const { clusterGpus } = planned({
    whole: shared({}),
    slices: shared(SEVEN),
    l4: shared({ timeSlice: 4 }, "L4"),
    vgpu: shared({ hami: { besideDevicePlugin: true } }, "T4"),
    theirs: { ...shared({}), taints: [{ key: "team", value: "a" }] },
  });
  const ask = (request, { scheduling, granted, ...site } = {}, report = new ProblemReport()) =>
    planWorkload(
      request,
      { clusterGpus, bundleFacts: { scheduling }, tenant: granted && { plan: { enforced: granted } }, ...site },
      report,
    );
  const refuses = (request, reason, site = {}) => {
    const report = new ProblemReport();
    ask(request, site, report);
    assertProblems(report.problems.map(formatProblem), reason);
  };

  it("asks for the resource that the request means", () => {
    assert.deepEqual(ask({ count: 2 }).resources.limits, { "nvidia.com/gpu": "2" });
    assert.deepEqual(ask({ slice: "1g.10gb" }).resources.limits, { "nvidia.com/mig-1g.10gb": "1" });
    assert.deepEqual(ask({ model: "l4", shared: true }).resources.limits, { "nvidia.com/gpu.shared": "1" });
    assert.deepEqual(ask({ memory: "2Gi" }).resources.limits, {
      "nvidia.com/gpualloc": "1",
      "nvidia.com/gpumem": "2048",
    });
  });

  it("tolerates the taints of the pools that fit", () => {
    assert.deepEqual(
      ask({ pool: "theirs" }).spec.tolerations.map(({ key }) => key),
      ["nvidia.com/gpu", "team"],
    );
  });

  it("names the scheduler and the project's queue", () => {
    const { spec, metadata } = ask({}, { scheduling: { scheduler: "volcano" }, project: "vision" });
    assert.deepEqual([spec.schedulerName, Object.values(metadata.annotations)], ["volcano", ["project-vision"]]);
    assert.equal(ask({ pool: "vgpu" }).spec.schedulerName, "hami-scheduler");
  });

  it("refuses a pod that could never run", () => {
    refuses({ count: 3 }, /One pod can have 2 units/);
    refuses({ slice: "3g.40gb" }, /No pool that this project may use fits/);
    refuses({ shared: true }, /fits different resources/);
    refuses({ memory: "20Gi" }, /a card's 15360Mi/);
    refuses({}, /quota of nvidia.com\/gpu is 0/, { granted: { "requests.nvidia.com/gpu": "0" } });
  });
});
