import Ajv from "ajv/dist/2020";
import fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { SHARED, upstreamFile } from "../../lab/upstream";
import { merge } from "../../src/base/data";
import { formatProblem, isError, ProblemReport } from "../../src/base/problems";
import { loadPlatform } from "../../src/file/load";
import { admiraltyDispatcher, targetObject } from "../../src/model/targets/admiralty";
import { planTarget } from "../../src/model/targets/edges";
import { withProxyRoom } from "../../src/model/targets/proxy-room";
import { vclusterValues } from "../../src/model/virtual-cluster/values";
import { assertProblems, clusterWith, problemsOf } from "../support/problems";
import { needsSharedData } from "../support/shared";

const GPU = "nvidia.com/gpu";
const BASE = {
  clusters: {
    a: clusterWith({ one: {}, two: {}, vms: { gpu: undefined, kvm: true } }, { apiServerCidrs: [] }),
    b: clusterWith({}, { apiServerCidrs: [] }),
  },
  organizations: { research: { quota: { gpus: 24 } } },
  projects: { vision: { organization: "research", podSecurity: "privileged", clusters: { a: { [GPU]: 8 }, b: {} } } },
  virtualClusters: { sandbox: { project: "vision", cluster: "a", pools: ["one"], quota: { [GPU]: 16 } } },
  targets: { overflow: { project: "vision", from: "a", to: ["a", "b"] } },
  autoscalingVms: {
    db: {
      project: "vision",
      cluster: "a",
      pool: "vms",
      image: "vm",
      cpus: { min: "250m", max: 4 },
      memory: { min: "1Gi", max: "16Gi" },
    },
  },
};
const sandbox = (it) => ({ virtualClusters: { sandbox: it } });
const overflow = (it) => ({ targets: { overflow: it } });
const db = (it) => ({ autoscalingVms: { db: it } });
const ROOM = /gains room for Admiralty's proxy pods/;

describe("virtual clusters, targets and VMs", () => {
  const CASES = [
    [{}],
    [sandbox({ quota: { [GPU]: 17 } }), /Its own pools offer 16/, /would hold 25 gpus/],
    [sandbox({ quota: { "limits.cpu": 16 } })],
    [sandbox({ quota: { "limits.memory": "2Gi" } }), /^warning.*control plane and its DNS need 4266Mi/],
    [
      { clusters: { a: { scheduling: { priorityClasses: { usual: { value: 1, default: true } } } } } },
      /^warning.*refuses every pod that vcluster copies/,
    ],
    [{ clusters: { b: { apps: { admiralty: { version: "0.14.1" } } } } }, /^warning.*needs a cert-manager API/],
    [sandbox({ pools: ["one", "too"] }), /no pool "too"/],
    [sandbox({ namespace: "vision" }), /already belongs to project "vision"/],
    [sandbox({ expose: { by: "ingress" } }), /Add host/],
    [sandbox({ bundle: "1.0.0" }), /not exposed/],
    [sandbox({ chart: { chart: "mine" } }), /version is missing/],
    [overflow({ to: ["a"] }), /sends nothing to another cluster/],
    [overflow({ optional: ["c"] }), /not a cluster that this sends to/],
    [
      { targets: { again: { project: "vision", from: "a", to: ["b"], mutual: true } } },
      /already sends from a to a/,
      /already sends from a to b/,
    ],
    [{ clusters: { b: { apps: { admiralty: "off" } } } }, /has no app admiralty/],
    [db({ pool: "one" }), /has no KVM/, /cannot use GPUs/],
    [db({ cpus: { min: "10m", max: 17 } }), /no less than 50m/, /never have more than 16 CPUs/],
    [db({ memory: { min: "1500Mi" } }), /only whole slots/],
    [db({ memorySlot: "4Gi", memory: { min: "4Gi" } }), /units of 1Gi, which 4Gi does not divide/],
    [db({ computeUnits: { min: 1, max: 2 } }), /one set of bounds/],
    [
      db({ ports: { qmp: { port: 1 } }, disks: { swapdisk: { mountPath: "/a" } } }),
      /uses this name or number/,
      /has a disk of this name/,
      /one source/,
    ],
    [{ projects: { vision: { podSecurity: "baseline" } } }, /podSecurity: privileged/],
  ];
  for (const [change, ...reasons] of CASES) {
    it(`give ${reasons[0] ?? "only the warning about proxies"}`, () => {
      const problems = problemsOf(merge(BASE, change));
      assertProblems(
        problems.filter((line) => !ROOM.test(line)),
        ...reasons,
      );
      assert.ok(problems.some((line) => ROOM.test(line)));
    });
  }

  it("refuse a VM of another architecture than its pool's", () => {
    const flavors = { small: {}, metal: { architecture: "aarch64", bareMetal: true } };
    const built = {
      existing: undefined,
      network: "n",
      version: "1.34.3",
      controlPlane: { flavor: "small" },
      pools: { vms: { flavor: "metal", size: 1 } },
    };
    const errorsOf = (architecture) =>
      problemsOf({
        regions: { r: { openstack: {}, flavors } },
        networks: { n: { region: "r", cidr: "10.0.0.0/22" } },
        clusters: { a: clusterWith({}, built) },
        projects: { vision: { podSecurity: "privileged", clusters: { a: {} } } },
        ...db({ ...BASE.autoscalingVms.db, architecture }),
      }).filter((line) => !line.startsWith("warning"));
    assertProblems(errorsOf(undefined), /is arm64 and the VM amd64/);
    assertProblems(errorsOf("arm64"));
  });

  it("refuse a manager that is its own worker", () =>
    assertProblems(
      problemsOf(merge(BASE, overflow({ scheduler: "kueue" }))),
      /MultiKueue connects/,
      /cannot be a worker too.* Or use Admiralty/,
    ));

  it("warn that MultiKueue needs six operators on each worker, until the manager names its kinds of job", () => {
    const sending = (a) =>
      problemsOf(merge(merge(BASE, overflow({ scheduler: "kueue", to: ["b"] })), { clusters: { a } }));
    assertProblems(
      sending({}),
      /^warning: targets.overflow: MultiKueue connects only .* cluster "a" kueue: \{ frameworks/,
    );
    assertProblems(sending({ kueue: { frameworks: ["batch/job"] } }));
    assertProblems(sending({ apps: { kueue: "external" } }));
    assertProblems(
      sending({ kueue: { frameworks: [] }, apps: { kueue: { version: "0.17.0" } } }),
      /kueue: This has no effect/,
    );
  });

  it("warn of a target whose API the source may not reach", () => {
    const inAzure = (api) => ({
      regions: { weu: { azure: { location: "westeurope" } } },
      networks: { net: { region: "weu", cidr: "10.20.0.0/22" } },
      clusters: { a: BASE.clusters.a, b: { network: "net", version: "1.35", bundle: "1.0.0", api } },
    });
    const about = (api) => problemsOf({ ...BASE, ...inAzure(api) }).filter((line) => line.includes("may not reach"));
    assertProblems(about({ public: false }), /which is private/);
    assertProblems(about({ allowedCidrs: ["198.51.100.0/24"] }), /admits only some ranges/);
    assertProblems(about({ allowedCidrs: ["0.0.0.0/0"] }));
  });
});

describe("a target", () => {
  const planOf = (name, clusters, more = {}) =>
    planTarget(name, { from: clusters[0], to: clusters, ...more }, "ns", clusters, new ProblemReport());

  it("has valid and distinct names for its edges, however long the user's are", () => {
    const name = fc.oneof(fc.constantFrom("a", "a-b", "b", "b-c", "c"), fc.string({ minLength: 1, maxLength: 300 }));
    fc.assert(
      fc.property(
        fc.uniqueArray(name, { minLength: 2, maxLength: 3 }),
        fc.uniqueArray(name, { minLength: 2, maxLength: 4 }),
        (targets, clusters) => {
          const edges = targets.flatMap((it) => planOf(it, clusters, { mutual: true }).edges);
          for (const { sourceName, targetName } of edges)
            for (const it of [sourceName, targetName]) assert.match(it, /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);
          assert.equal(new Set(edges.map(({ from, sourceName }) => `${from} ${sourceName}`)).size, edges.length);
          assert.equal(new Set(edges.map(({ to, targetName }) => `${to} ${targetName}`)).size, edges.length);
        },
      ),
    );
  });

  it("keeps labels off the virtual node by their start, taken as text", () => {
    const plan = planOf("t", ["a", "b"], { excludeLabels: ["a.b/"] });
    const excluded = new RegExp(targetObject(plan, plan.edges[0]).spec.excludedLabelsRegexp);
    assert.deepEqual(
      ["kubernetes.azure.com/cluster=x", "nvidia.com/gpu.present=true", "a.b/c=d", "aXb/c=d"].map((it) =>
        excluded.test(it),
      ),
      [true, true, true, false],
    );
  });

  it("elects a pod for the clusters named", () => {
    const { annotations } = admiraltyDispatcher.elect(
      planOf("t", ["a", "b"]),
      { clusters: ["b"], noReservation: true, keepLabels: ["app"] },
      new ProblemReport(),
    );
    const value = (key) => annotations[`multicluster.admiralty.io/${key}`];
    assert.deepEqual([value("elect"), value("no-reservation"), value("no-prefix-label-regexp")], ["", "", "^(app=)"]);
    const { nodeSelectorTerms } = parse(value("proxy-pod-scheduling-constraints")).affinity.nodeAffinity
      .requiredDuringSchedulingIgnoredDuringExecution;
    assert.deepEqual(nodeSelectorTerms[0].matchExpressions[0].values, ["t-b"]);
  });

  describe("makes room for proxy pods", () => {
    const hard = { "requests.cpu": "500m", "requests.storage": "1Gi", pods: "2", [`requests.${GPU}`]: "2" };
    const plans = Object.entries({ a: hard, b: hard, hub: { [`requests.${GPU}`]: "0" } }).map(
      ([cluster, enforced]) => ({ cluster, enforced }),
    );
    const forwardings = Object.entries({ a: ["b"], b: ["a"], hub: ["a"] }).map(([cluster, forwardsTo]) => ({
      cluster,
      key: cluster,
      forwardsTo,
    }));
    const [a, b, hub] = plans.map((plan) => withProxyRoom(plan, "ns", plans, forwardings));

    it("only in what a pod counts against, and holds other pods to the grant", () => {
      assert.deepEqual(a.enforced, { ...hard, "requests.cpu": "1", pods: "4", [`requests.${GPU}`]: "4" });
      assert.deepEqual(a.localQuota.hard, { "requests.cpu": "500m", pods: "2", [`requests.${GPU}`]: "2" });
    });

    it("under a class for each source, so that a peer's pods count where they run", () => {
      assert.deepEqual([a.localQuota.proxyClass, b.localQuota.proxyClass], ["gpu-platform.ns.a", "gpu-platform.ns.b"]);
      assert.deepEqual(a.proxyClasses, ["gpu-platform.ns.a", "gpu-platform.ns.b", "gpu-platform.ns.hub"]);
    });

    it("that a hub's pods can use without a class", () =>
      assert.deepEqual([hub.enforced, hub.localQuota], [{ [`requests.${GPU}`]: "2" }, undefined]));
  });
});

describe("with upstream's data", () => {
  needsSharedData();

  it("vcluster's values are valid under its schema, which refuses unknown keys", () => {
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(
      JSON.parse(upstreamFile("vcluster", "values.schema.json")),
    );
    const common = { version: "1.35.0", inside: "a.b", pools: [{ taints: [{ key: GPU, effect: "NoSchedule" }] }] };
    const exposures = [
      { by: "ingress", host: "a", ingressClass: "b" },
      { by: "gateway", host: "a", gateway: "b/c" },
      { by: "loadBalancer" },
    ];
    const variants = [
      {},
      { highAvailability: true, selector: { a: "b" }, registry: "m.example.com" },
      {
        peers: {
          from: [{ ipBlock: { cidr: "10.1.0.0/16" } }],
          to: [{ namespaceSelector: { matchLabels: { a: "b" } } }],
        },
      },
      ...exposures.map((expose) => ({ expose })),
    ];
    for (const variant of variants)
      assert.ok(
        validate(JSON.parse(JSON.stringify(vclusterValues({ ...common, ...variant })))),
        JSON.stringify(validate.errors),
      );
    assert.ok(!validate({ telemetri: {} }));
  });

  for (const [file, name] of Object.entries({ "platform.yaml": "acme", "overlay.yaml": "acme-prod" }))
    it(`the sample ${file} has no error`, () => {
      const { spec, problems } = loadPlatform(join(SHARED, "samples", file));
      assert.deepEqual([spec.name, problems.filter(isError).map(formatProblem)], [name, []]);
    });
});
