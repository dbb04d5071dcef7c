import assert from "node:assert/strict";
import { checkPlatform } from "../../src/platform/check";
import { workloadContextIn } from "../../src/platform/workload-context";
import { planned } from "../support/bundles";
import { clusterWith, expectProblems } from "../support/problems";

const GPU = "nvidia.com/gpu";
const MIG = { sharing: { mig: { "1g.10gb": 7 } } };
const QUEUED = { queueing: "kueue", bundle: "1.1.0" };
const platform = (quotas, pools = { a: {}, b: {} }, settings = QUEUED, project = {}) => ({
  clusters: { c: clusterWith(pools, settings) },
  organizations: { o: {}, other: {} },
  projects: Object.fromEntries(
    Object.entries(quotas).map(([name, c]) => [name, { organization: "o", clusters: { c }, ...project }]),
  ),
});

function planOf(data, project = "p") {
  const { spec, sites, problems } = checkPlatform({ name: "test", ...data });
  assert.deepEqual(
    problems.filter(({ severity }) => severity === "error"),
    [],
  );
  return workloadContextIn(spec, sites, project, "c").tenant.plan;
}

/** By flavor, a resource's guarantee and what may be borrowed. */
const quotasOf = ({ clusterQueue }, resource = GPU) =>
  Object.fromEntries(
    clusterQueue.spec.resourceGroups
      .flatMap(({ flavors }) => flavors)
      .flatMap(({ name, resources }) =>
        resources.filter((it) => it.name === resource).map((it) => [name, `${it.nominalQuota}+${it.borrowingLimit}`]),
      ),
  );

describe("quota by pool", () => {
  it("gives each pool a flavor with its grant, and borrows by pool", () => {
    const pools = { a: {}, b: {}, idle: {}, closed: {} };
    const { queue, enforced, gpus } = planOf(
      platform({ p: { "pool/a": 8, "pool/b": 4, cpu: 12 } }, pools, QUEUED, {
        weight: 2.5,
        borrowing: { c: { "pool/b": 0, "pool/idle": 16 } },
      }),
    );
    assert.deepEqual(quotasOf(queue.queues[0]), { "pool-a": "8+8", "pool-b": "4+0", "pool-idle": "0+16" });
    assert.deepEqual(quotasOf(queue.queues[0], "cpu"), { "gpu-platform": "36+0" });
    assert.deepEqual([enforced[`requests.${GPU}`], enforced["requests.cpu"], gpus.committed], ["36", "36", 12]);
    assert.deepEqual(queue.queues[0].clusterQueue.spec.fairSharing, { weight: "2500m" });
  });

  it("counts a shared pool's grant in cards, or in one of its resources", () => {
    const pools = { a: MIG, b: MIG, c: { sharing: { timeSlice: 4 } } };
    const { quota, gpus } = planOf(
      platform({ p: { "pool/a": 2, "pool/b/nvidia.com/mig-1g.10gb": 7, "nvidia.com/gpu.shared": 4 } }, pools),
    );
    assert.deepEqual(
      quota.grants.map(({ pool, amount }) => [pool.name, amount]),
      [
        ["c", 4],
        ["a", 14],
        ["b", 7],
      ],
    );
    assert.equal(Math.round(gpus.committed), 4);
    const hami = planOf(platform({ p: { "pool/a": 2 } }, { a: { sharing: { hami: {} } } })).quota.hard;
    assert.deepEqual([hami[`requests.${GPU}`], hami["limits.nvidia.com/gpucores"]], ["20", "200"]);
  });

  it("keeps a renamed pool's flavor", () =>
    assert.deepEqual(
      quotasOf(planOf(platform({ p: { "pool/new": 8 } }, { new: { renamedFrom: "old" } })).queue.queues[0]),
      { "pool-old": "8+8" },
    ));

  it("leaves a file that names no pool with one flavor", () => {
    assert.deepEqual(quotasOf(planOf(platform({ p: { [GPU]: 8 } })).queue.queues[0]), { "gpu-platform": "8+8" });
    assert.deepEqual(
      planned({ a: {} }, QUEUED).apps.kueue.objects.map(({ metadata }) => metadata.name),
      ["gpu-platform"],
    );
  });

  const mixed = { a: { gpu: { model: "A100-80GB", count: 2 }, sharing: { mig: [{ "1g.10gb": 7 }, {}] } } };
  const classes = (priorityClasses) => ({ ...QUEUED, scheduling: { priorityClasses } });
  for (const [data, ...patterns] of [
    [platform({ p: { "pool/a": 8 } }, undefined, {}), /only Kueue can hold a project to a pool.*queueing: kueue/],
    [platform({ p: { "pool/a": 8 } }, undefined, { ...QUEUED, quotaBy: "resource" }), /counts quota by resource/],
    [platform({ p: { "pool/h10": 8 } }, { h100: {} }), /no pool "h10". Did you mean "h100"/],
    [platform({ p: { "pool/old": 8 } }, { new: { renamedFrom: "old" } }), /Write pool\/new, its new name/],
    [platform({ p: { "pool/a": 1.5 } }), /not a whole number/],
    [platform({ p: { "pool/a": 1 } }, mixed), /different layouts.*multiple of 2/],
    [platform({ p: { "pool/a": 1 } }, { a: { gpu: undefined } }), /no cards to grant/],
    [platform({ p: { "pool/a/amd.com/gpu": 1 } }), /does not offer "amd.com\/gpu"/],
    [platform({ p: { "pool/a": 8, [GPU]: 8 } }, { a: {} }), /Another key already sets nvidia.com\/gpu of pool a/],
    [platform({ p: { "pool/a": 8 }, q: { [GPU]: 8 } }), /several pools offer nvidia.com\/gpu.*pool\/a, pool\/b/],
    [platform({ p: { "pool/a": 17 } }), /projects.p.clusters.c.pool\/a: 17 is more than the 16 that pool a/],
    [
      platform({ p: { "pool/a": 10 }, q: { "pool/a": 10, "pool/b": 1 } }),
      /add up to 20 nvidia.com\/gpu .* and pool a offers 16/,
    ],
    [platform({ p: { "pool/a": 8 }, q: {} }, { a: { exclusiveTo: "q" } }), /exclusive to project q/],
    [platform({ p: {} }, undefined, {}, { weight: 2 }), /warning.*borrows nowhere/],
    [
      platform({ p: {} }, undefined, { ...QUEUED, apps: { kueue: "external" } }, { weight: 2 }),
      /warning.*unless fair sharing is on/,
    ],
    [
      platform(
        { p: { "pool/a": 8 } },
        undefined,
        classes({ low: { value: 1, default: true }, mid: { value: 5 }, top: { value: 9, preempts: true } }),
      ),
      /warning.*class mid also evicts/,
    ],
    [
      {
        ...platform({ p: { "pool/a": 8 } }),
        virtualClusters: { v: { cluster: "c", project: "p", quota: { "pool/b": 1 } } },
      },
      /virtual cluster has no queue to count/,
    ],
    [
      {
        ...platform({ p: { "pool/a": 8 } }),
        virtualClusters: { v: { cluster: "c", project: "p", quota: { [GPU]: 1 } } },
      },
      /warning.*can take cards of pool a, b/,
    ],
    [platform({}, undefined, { ...QUEUED, kueue: { readyTimeout: "5m" } }), /warning.*model server .* is evicted/],
    [platform({}, undefined, { ...QUEUED, kueue: { readyTimeout: "0s" } }), /evict all work at once/],
  ])
    it(`gives ${patterns[0]}`, () => expectProblems(data, ...patterns));

  it("preempts within a queue only where the project has a class that preempts", () => {
    const data = platform(
      { p: { "pool/a": 8 }, q: { "pool/a": 8 } },
      undefined,
      classes({ top: { value: 9, preempts: true, projects: ["q"] } }),
    );
    const policyOf = (project) => planOf(data, project).queue.queues[0].clusterQueue.spec.preemption.withinClusterQueue;
    assert.deepEqual([policyOf("p"), policyOf("q")], [undefined, "LowerPriority"]);
  });
});

describe("a pool that is exclusive to several projects", () => {
  const grants = (amounts) =>
    Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, { [GPU]: amount }]));
  const pools = {
    shared: {},
    left: { exclusiveTo: ["p", "q"] },
    right: { exclusiveTo: ["q", "r"] },
    far: { exclusiveTo: ["s", "t"] },
  };
  const check = (amounts, ...patterns) =>
    expectProblems(platform(grants({ s: 0, t: 0, ...amounts }), pools, {}), ...patterns);

  it("takes quotas that its members can meet together", () => check({ p: 16, q: 16, r: 16, s: 16 }));
  it("is not counted for others", () => check({ p: 0, q: 0, r: 0, u: 17 }, /17 is more than the 16 that pool shared/));
  it("refuses quotas that fit one by one, and not together", () =>
    check({ p: 30, q: 0, r: 30 }, /add up to 60 nvidia.com\/gpu .* offer 48/));

  it("may be an organization's", () => {
    const owned = (organization) => platform(grants({ p: 8 }), { a: { exclusiveTo: { organization } } }, {});
    expectProblems(owned("o"));
    expectProblems(owned("other"), /warning.*No project of "other"/, /exclusive to another project/);
    expectProblems(owned("oo"), /no organization "oo"/i, /exclusive to another project/);
  });

  it("keeps its taint when the list changes, and that of one project for a list of one", () => {
    const projects = Object.fromEntries(["p", "q", "r"].map((name) => [name, { clusters: { c: {} } }]));
    const taintOf = (exclusiveTo) =>
      planned({ a: { exclusiveTo } }, {}, { projects }).clusterGpus.pools[0].taints.find(({ key }) =>
        key.endsWith("exclusive-to"),
      ).value;
    assert.deepEqual([["p", "q"], ["r", "q", "p"], ["p"], "p"].map(taintOf), ["pool.a", "pool.a", "p", "p"]);
  });

  it("names someone", () => expectProblems(platform({}, { a: { exclusiveTo: [] } }, {}), /Nobody could use the pool/));
});
