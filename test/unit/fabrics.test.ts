import assert from "node:assert/strict";
import { parse } from "yaml";
import { withUnlockedMemory } from "../../clouds/openstack/rules/locked-memory";
import { topologyMismatches } from "../../src/model/scheduling/live-topology";
import { checkPlatform } from "../../src/platform/check";
import { workloadContextIn } from "../../src/platform/workload-context";
import { trainingEffects } from "../../src/review/training-effects";
import { KUBEADM, planned } from "../support/bundles";
import { assertProblems, clusterWith, expectProblems, problemsOf } from "../support/problems";

const IB = { type: "infiniband" };
const ROCE = { type: "roce", rails: { ens1f0: "192.168.0.0/20" } };
const on = (fabric, settings) => ({ fabric, unlimitedMemlock: true, ...settings });
const RACKS = { gpu: { model: "GB200", count: 4 }, nvlinkDomain: 2 };
const cluster = (pools, settings) => ({ clusters: { c: clusterWith(pools, { bundle: "1.1.0", ...settings }) } });
const objectsOf = ({ apps }, kind) => apps["network-operator"].objects.filter((it) => it.kind === kind);
const pluginOf = ({ spec }) => JSON.parse(spec.rdmaSharedDevicePlugin.config).configList[0];

describe("fabrics", () => {
  it("offer only their own cards, each on its own nodes", () => {
    const plan = planned(
      { a: on("ib"), b: on("fast-rails"), c: { rdma: true } },
      { fabrics: { ib: IB, "fast-rails": ROCE } },
    );
    assert.deepEqual(
      objectsOf(plan, "NicNodePolicy").map((it) => [
        it.spec.nodeSelector["gpu-platform/rdma"],
        pluginOf(it).resourceName,
        pluginOf(it).selectors,
      ]),
      [
        ["true", "shared_ib", { vendors: ["15b3"] }],
        ["fast-rails", "fast_rails", { vendors: ["15b3"], linkTypes: ["ether"], ifNames: ["ens1f0"] }],
        ["ib", "ib", { vendors: ["15b3"], linkTypes: ["infiniband"] }],
      ],
    );
    assert.equal(objectsOf(plan, "NicClusterPolicy")[0].spec.rdmaSharedDevicePlugin, undefined);
  });

  it("bring Multus for RoCE, unless NeonVM does, and have Cilium leave it alone", () => {
    const plan = (settings) => planned({ a: on("r") }, { fabrics: { r: ROCE }, ...settings }, { clusterPlan: KUBEADM });
    const parts = (settings) => Object.keys(objectsOf(plan(settings), "NicClusterPolicy")[0].spec.secondaryNetwork);
    assert.deepEqual([parts({}), parts({ neonvm: {} })], [["cniPlugins", "multus"], ["cniPlugins"]]);
    assert.deepEqual(plan({}).apps.cilium.chart.values.cni, { exclusive: false });
  });

  it("load nvidia-peermem only for the pools on a DOCA driver", () => {
    const pinned = { driver: "580.95.05" };
    const { apps } = planned(
      { a: on("ib"), b: pinned, c: on("ib", pinned) },
      { fabrics: { ib: { ...IB, driver: "doca" } } },
    );
    assert.deepEqual(apps["gpu-operator"].chart.values.driver.rdma, { enabled: true });
    assert.deepEqual(
      apps["gpu-operator"].objects.filter(({ kind }) => kind === "NVIDIADriver").map(({ spec }) => spec.rdma),
      [undefined, { enabled: true }],
    );
    assert.equal(
      planned({ a: on("ib") }, { fabrics: { ib: IB } }).apps["gpu-operator"].chart.values.driver.rdma,
      undefined,
    );
  });

  it("follow Azure's recipe on AKS", () => {
    const aks = (fabric, pool) => ({
      regions: { eu: { azure: { location: "westeurope" } } },
      networks: { n: { region: "eu", cidr: "10.20.0.0/22" } },
      clusters: {
        c: {
          network: "n",
          version: "1.34",
          api: { public: false },
          bundle: "1.1.0",
          fabrics: { f: fabric },
          pools: { p: on("f", { flavor: "Standard_ND96isr_H100_v5", size: 2, ...pool }) },
        },
      },
    });
    const errorsOf = (data) => problemsOf(data).filter((it) => !/AKSInfinibandSupport|private/.test(it));
    assertProblems(errorsOf(aks(IB)));
    assertProblems(errorsOf(aks(IB, { size: 1 })), /has one node/);
    assertProblems(errorsOf(aks(ROCE)), /have no RoCE/);
    const { fabric } = checkPlatform({ name: "test", ...aks(IB) }).sites.c;
    const plan = planned(
      { p: on("f") },
      { fabrics: { f: IB } },
      { clusterPlan: { ...KUBEADM, facts: { ...KUBEADM.facts, fabric } } },
    );
    assert.equal(objectsOf(plan, "NicNodePolicy")[0].spec.ofedDriver.env[0].name, "OFED_BLACKLIST_MODULES_FILE");
    assert.deepEqual(
      objectsOf(plan, "NodeFeatureRule")[0].spec.rules[0].matchFeatures[0].matchExpressions.device.value,
      ["101c", "101e"],
    );
    assert.equal(plan.apps["network-operator"].chart.values.nfd.deployNodeFeatureRules, false);
  });

  it("come with a pool's grant, with rdma: true too, and are closed to other projects", () => {
    const projects = {
      user: { clusters: { c: { "nvidia.com/gpu": 8 } } },
      other: { clusters: { c: {} } },
      capped: { clusters: { c: { "nvidia.com/gpu": 1, "rdma/shared_ib": 2 } } },
    };
    const { spec, sites } = checkPlatform({ name: "test", ...cluster({ a: { rdma: true } }), projects });
    const limitOf = (name) => workloadContextIn(spec, sites, name, "c").tenant.plan.enforced["requests.rdma/shared_ib"];
    assert.deepEqual(Object.keys(projects).map(limitOf), ["126", "0", "2"]);
  });

  const roce = (rails, settings) => cluster({ a: on("r") }, { fabrics: { r: { type: "roce", rails } }, ...settings });
  const queued = (pools, settings) => cluster(pools, { queueing: "kueue", ...settings });
  const operator = (values) => ({ apps: { "gpu-operator": { values } } });
  for (const [data, ...patterns] of [
    [roce(undefined), /pods need a network on each rail/],
    [roce({ a: "192.168.0.0/27" }), /16 addresses each for 1 node, and the fabric's pools can have 2/],
    [roce({ a: "192.168.0.0/20", b: "192.168.8.0/24" }), /overlaps rail a of fabric r/],
    [roce({ a: "10.0.8.0/24" }, { loadBalancerAddresses: ["10.0.8.5-10.0.8.9"] }), /overlaps loadBalancerAddresses/],
    [roce({ a: "10.100.0.0/20" }, { neonvm: {} }), /overlaps NeonVM's overlay/],
    [
      roce(ROCE.rails, { apps: { "my-multus": { manifest: "https://example.com/v1/multus.yaml" } } }),
      /can run only one/,
    ],
    [cluster({ a: on("ib") }, { fabrics: { ib: { ...IB, mtu: 9000 } } }), /This is for RoCE/],
    [
      cluster({ a: on("id") }, { fabrics: { ib: IB } }),
      /warning.*No pool is on this fabric/,
      /no fabric "id". Did you mean "ib"/,
    ],
    [cluster({ a: on("ib", { rdma: true }) }, { fabrics: { ib: IB } }), /already decides/],
    [
      cluster({ a: on("ib") }, { fabrics: { ib: IB }, apps: { "network-operator": "off" } }),
      /needs the app network-operator/,
    ],
    [cluster({ a: on("ib") }, { bundle: undefined }), /fabric: This needs a bundle/],
    [cluster({ a: { rdma: true } }), /warning.*NCCL silently falls back to TCP/],
    [
      cluster({ a: on("ib", { gpu: { model: "V100-32GB", count: 8 }, driver: "580.95.05" }) }, { fabrics: { ib: IB } }),
      /warning.*DMA-BUF .* does not run the V100/,
    ],
    [
      cluster({ a: on("ib"), b: {} }, { fabrics: { ib: { ...IB, driver: "doca" } } }),
      /warning.*pools.b: .*waits for DOCA-OFED/,
    ],
    [cluster({ a: {} }, { topology: ["leaf"] }), /Only Kueue places jobs/],
    [queued({ a: {} }, { topology: ["leaf", "leaf"] }), /listed twice/],
    [queued({ a: {} }, { topology: ["kubernetes.io/hostname", "leaf"] }), /narrowest level/],
    [queued({ a: {} }, { topology: Array.from({ length: 16 }, (_, n) => `l${n}`) }), /takes 16 levels/],
    [queued({ a: {} }, { topology: [], quotaBy: "resource" }), /quota is by pool/],
    [queued({ a: { provisioningClass: "x" } }), /needs a Kueue flavor/],
    [queued({ a: { taints: Array.from({ length: 8 }, (_, n) => ({ key: `t${n}` })) } }, { topology: [] }), /9 taints/],
    [
      queued({ a: { nodes: undefined, selector: { a: "b" }, size: { min: 0, max: 4 } } }, { topology: [] }),
      /warning.*provisioningClass: best-effort/,
    ],
    [queued({ a: { gpu: RACKS.gpu } }, { topology: [] }), /warning.*Add nvlinkDomain: 18/],
    [cluster({ a: { nvlinkDomain: 2 } }), /NVLink does not join H100-80GB/],
    [cluster({ a: { ...RACKS, sharing: { timeSlice: 2 } } }), /one ComputeDomain, with whole cards/],
    [cluster({ a: RACKS }, { bundle: "1.0.0" }), /Use bundle 1.1.0/],
    [cluster({ a: RACKS }, { version: "1.34.1" }), /needs Kubernetes 1.34.2/],
    [cluster({ a: { ...RACKS, driver: "570.133.20" } }), /need driver 570.158.01/],
    [cluster({ a: RACKS }, { gpuHosts: { driver: "preinstalled" } }), /warning.*nvidia-imex/],
    [cluster({ a: RACKS }, operator({ gpuCluster: { deployCR: true } })), /second DRA driver/],
    [
      cluster(
        { a: RACKS },
        { apps: { "dra-driver-nvidia-gpu": { values: { resources: { gpus: { enabled: true } } } } } },
      ),
      /both hand out each card/,
    ],
    [queued({ a: RACKS }, { apps: { kueue: "external" } }), /warning.*deviceClassMappings/],
  ])
    it(`gives ${patterns.at(-1)}`, () => expectProblems(data, ...patterns));
});

describe("a pool's live topology", () => {
  const RACK = "nvidia.com/gpu.clique";
  const node = (name, leaf, rack) => ({ metadata: { name, labels: { leaf, [RACK]: rack } } });
  const pool = { name: "p", levels: ["leaf", RACK], nvlinkDomain: 2 };

  it("is as declared", () => assertProblems(topologyMismatches(pool, [node("a", "1", "x"), node("b", "1", "x")])));
  it("lacks a level, and so has a smaller rack", () =>
    assertProblems(
      topologyMismatches(pool, [node("a", "1", "x"), node("b", "1")]),
      /"b" is without the label nvidia/,
      /has 1 node, and nvlinkDomain is 2/,
    ));
  it("has a rack that a wider level cuts", () =>
    assertProblems(
      topologyMismatches(pool, [node("a", "1", "x"), node("b", "2", "x")]),
      /spans several values of leaf/,
    ));
});

describe("a review of training settings", () => {
  const fabric = { name: "r", type: "roce", driver: "host", rails: ["a=10.0.0.0/20"] };
  for (const [was, is, ...patterns] of [
    [{}, { quotaBy: "pool" }, /counted by pool from now on/],
    [{}, { fairSharing: true, readyTimeout: "1h" }, /Fair sharing starts/, /after 1h, not 2h/],
    [
      { fabrics: [fabric] },
      { fabrics: [{ ...fabric, driver: "doca", mtu: 9000 }] },
      /ends all GPU work/,
      /keep their interfaces/,
    ],
    [{}, { fabrics: [fabric] }, /Multus/],
    [{ fabric: "r" }, {}, /ask for rdma\/r no longer start/],
    [{ exclusiveTo: "a" }, { exclusiveToGroup: { projects: ["a", "b"] } }, /new value of its taint/],
    [{ exclusiveToGroup: { projects: ["a", "b"] } }, { exclusiveToGroup: { projects: ["a", "b", "c"] } }],
  ])
    it(`says ${patterns[0] ?? "nothing of a further project"}`, () =>
      assertProblems(trainingEffects(was, is), ...patterns));
});

describe("job operators", () => {
  it("are known to a Kueue whose kinds of job were narrowed", () => {
    const { apps } = planned(
      {},
      {
        bundle: "1.1.0",
        queueing: "kueue",
        kueue: { frameworks: [], readyTimeout: "1d" },
        apps: { "kubeflow-trainer": "on" },
      },
    );
    const { integrations, waitForPodsReady } = parse(apps.kueue.chart.values.managerConfig.controllerManagerConfigYaml);
    assert.deepEqual(integrations.frameworks.slice(4), ["jobset.x-k8s.io/jobset", "trainer.kubeflow.org/trainjob"]);
    assert.deepEqual(waitForPodsReady, { timeout: "86400s" });
  });

  it("include KubeRay's, which may call a project's pods", () => {
    const { spec, sites } = checkPlatform({
      name: "test",
      ...cluster({}, { apps: { "kuberay-operator": { namespace: "ray" } } }),
      projects: { p: { clusters: { c: {} } } },
    });
    assert.deepEqual(workloadContextIn(spec, sites, "p", "c").tenant.plan.peers.at(-1).namespaceSelector.matchLabels, {
      "kubernetes.io/metadata.name": "ray",
    });
  });

  const bursting = (target, apps = {}) => ({
    clusters: {
      a: clusterWith({}, { bundle: "1.1.0", queueing: "kueue", kueue: { frameworks: [] }, apps }),
      b: clusterWith({}, { bundle: "1.1.0" }),
    },
    projects: { p: { clusters: { a: {}, b: {} } } },
    targets: { t: { project: "p", from: "a", ...target } },
  });

  it("must be on a MultiKueue manager's workers too", () =>
    expectProblems(bursting({ scheduler: "kueue", to: ["b"] }, { jobset: "on" }), /"b", which lacks the jobset/));

  it("burst from a queued cluster as the one message says, whichever scheduler was tried", () => {
    const errorsOf = (target) => problemsOf(bursting(target)).filter((it) => !it.startsWith("warning"));
    for (const scheduler of ["admiralty", "kueue"])
      assertProblems(errorsOf({ scheduler, to: ["a", "b"] }), /Write scheduler: kueue and to: \[b\].* to \[a, b\].$/);
    expectProblems(bursting({ scheduler: "kueue", to: ["b"] }));
  });
});

describe("a compute pool's user data, with further ports", () => {
  it("keeps the user's text as a part of its own", () => {
    const own = "#cloud-config\nruncmd: ['echo: \"on\"']\n";
    const [hook, part] = parse(withUnlockedMemory(own), { version: "1.1" });
    assert.match(hook.content, /memlock unlimited/);
    assert.deepEqual(part, { type: "text/cloud-config", content: own });
  });

  it("leaves Ignition alone", () => assert.equal(withUnlockedMemory('{"ignition":{}}'), '{"ignition":{}}'));
});
