import assert from "node:assert/strict";
import { merge } from "../../src/base/data";
import { formatProblem, ProblemReport } from "../../src/base/problems";
import { quantityOf } from "../../src/kubernetes/quantity";
import { withLogins } from "../../src/model/bundle/pulling";
import { kueueScheduler } from "../../src/model/scheduling/kueue";
import { planned } from "../support/bundles";
import { clusterWith, expectProblems, problemsOf } from "../support/problems";

const GPU = "nvidia.com/gpu";
const login = { username: "robot", password: { secret: "registry" } };
const dataset = { clusters: ["c"], size: "1Ti", nfs: { server: "10.0.0.5", path: "/data" } };
const BASE = { clusters: { c: clusterWith({ a: {} }) }, projects: { p: { clusters: { c: { [GPU]: 2 } } } } };
const cluster = (c) => ({ clusters: { c } });
const pool = (a) => cluster({ pools: { a } });
const project = (p) => ({ projects: { p } });

describe("day-two settings", () => {
  const refused = [
    [project({ adopt: ["d"] }), /adopt\[0\]: The project is not on this cluster/],
    [project({ renamedFrom: "p" }), /This is the present name/],
    [{ projects: { q: { renamedFrom: "p" } } }, /"p" also uses the name "p"/],
    [cluster({ pools: { b: { nodes: ["b-1"], renamedFrom: "a" } } }), /"a" also uses the name "a"/],
    [project({ datasets: { imagnet: "readOnly" } }), /no dataset "imagnet"/],
    [{ datasets: { d: { ...dataset, clusters: ["x"] } } }, /no cluster "x"/],
    [{ datasets: { d: { ...dataset, size: 2 } } }, /Write it with a unit/],
    [{ datasets: { d: { ...dataset, nfs: { server: "a", path: "/a/../b" } } } }, /nfs.path/],
    [{ registries: { "r.example.com": { ...login, password: "hunter2" } } }, /^(?!.*hunter2).*secret/],
    [{ registries: { "https://r.example.com": login } }, /registries/],
    [{ registries: { "r.example.com": { ...login, projects: ["q"] } } }, /no project "q"/],
    [pool({ driver: "470.82.01" }), /Driver 470.82.01 is too old for the H100-80GB. Give the pool driver: 525.85.12/],
    [pool({ gpu: { model: "V100-16GB" } }), /no longer supports the V100-16GB/],
    [pool({ gpu: { model: "MI300X" }, driver: "580.95.05", labels: {} }), /Only NVIDIA's driver can be pinned/, /./],
    [pool({ driver: "580" }), /580 is a branch/],
    [pool({ driverRollout: { paused: true } }), /Add driver/],
    [cluster({ gpuHosts: { driver: "preinstalled" }, pools: { a: { driver: "580.95.05" } } }), /install no driver/],
    [pool({ maintenance: ["a-3"] }), /maintenance\[0\]: .*a-3.*Did you mean/],
    [pool({ replace: ["a-1"] }), /replace/],
    [project({ borrowing: { c: { [GPU]: 1 } } }), /Give it queueing: kueue/],
    [merge(cluster({ queueing: "kueue" }), project({ borrowing: { c: { [GPU]: 1 } } })), /within their organization/],
    [cluster({ queueing: "kueue", scheduling: { scheduler: "volcano" } }), /Volcano has queues of its own/],
    [cluster({ oidc: { issuer: "http://login.example.com", clientId: "k" } }), /https/],
  ];
  for (const [change, ...patterns] of refused)
    it(`refuse ${JSON.stringify(change)}`, () => expectProblems(merge(BASE, change), ...patterns));

  it("take the default namespace only by adoption", () => {
    expectProblems(merge(BASE, project({ namespace: "default", adopt: ["c"] })));
    assert.match(problemsOf(merge(BASE, project({ namespace: "default" }))).join(), /reserved/);
  });
});

describe("a pinned driver", () => {
  const driversOf = (...args) =>
    planned(...args).apps["gpu-operator"].objects.filter(({ kind }) => kind === "NVIDIADriver");

  it("stays as it is through a bundle upgrade that moves the default", () => {
    const newer = { version: "v99.0.0", values: { driver: { version: "600.1.2" } } };
    const bundles = { "2.0.0": { basedOn: "1.0.0", apps: { "gpu-operator": newer } } };
    const pools = { a: { driver: "580.95.05" }, b: {} };
    assert.equal(driversOf(pools).length, 1);
    assert.deepEqual(driversOf(pools, { bundle: "2.0.0" }, { bundles }), driversOf(pools));
  });

  it("changes no value of the operator, which would restart other pools", () => {
    const values = (a) => planned({ a }).apps["gpu-operator"].chart.values;
    assert.deepEqual(values({ driver: "580.95.05" }), values({}));
  });

  it("rolls out at the pace given, and can pause", () => {
    const driverRollout = { waitForJobs: "2h", jobSelector: "kind=training", parallel: 2, paused: true };
    assert.deepEqual(driversOf({ a: { driver: "580.95.05", driverRollout } })[0].spec.upgradePolicy, {
      autoUpgrade: false,
      maxParallelUpgrades: 2,
      maxUnavailable: "100%",
      podDeletion: { deleteEmptyDir: true },
      waitForCompletion: { podSelector: "kind=training", timeoutSeconds: 7200 },
    });
  });
});

describe("a registry login", () => {
  it("reaches only the apps that pull from its host", () => {
    const { apps } = planned({ a: {} }, {}, { registries: { "nvcr.io": login } });
    const holders = Object.values(apps).filter((app) => JSON.stringify(app).includes("-registries"));
    assert.deepEqual(
      holders.map(({ name }) => name),
      ["gpu-operator"],
    );
  });

  it("reaches a manifest's workloads, with the Secret before them", () => {
    const workload = (name, image) => ({
      kind: "Deployment",
      metadata: { name, namespace: "app" },
      spec: { template: { spec: { containers: [{ image }] } } },
    });
    const objects = [workload("public", "quay.io/a"), workload("private", "r.example.com/a")];
    const [first, secret, last] = withLogins(
      objects,
      { secret: "s", hosts: ["r.example.com"], dockerConfig: "{}" },
      "x",
    );
    assert.deepEqual(
      [first, secret.metadata, last.spec.template.spec.imagePullSecrets],
      [objects[0], { name: "s", namespace: "app" }, [{ name: "s" }]],
    );
  });
});

describe("a project's queue", () => {
  const hard = { [`requests.${GPU}`]: "4", "requests.cpu": "10", "requests.storage": "1Ti" };
  function queueOf(borrowing, pools = { a: {} }) {
    const [report, projects] = [new ProblemReport(), { p: { clusters: { c: {} } } }];
    const { clusterGpus } = planned(pools, {}, { projects });
    const plan = kueueScheduler.planQueue(
      { project: "p", namespace: "p", organization: "o", hard, borrowing, clusterGpus, shares: [], settings: {} },
      report,
    );
    return { ...plan, problems: report.problems.map(formatProblem) };
  }

  it("may borrow as much again by default, and CPUs in step with GPUs", () => {
    assert.deepEqual(queueOf({}).borrowing, { [`requests.${GPU}`]: "4", "requests.cpu": "10" });
    assert.deepEqual(queueOf({ [`requests.${GPU}`]: "2" }).borrowing, {
      [`requests.${GPU}`]: "2",
      "requests.cpu": "5",
    });
    assert.match(queueOf({ "requests.storage": "1Ti" }).problems.join(), /cannot be borrowed/);
  });

  it("spells its amounts as Kubernetes writes them back", () =>
    assert.deepEqual([0, 1.5, 999, 2000, 1e6, 1500, 2 ** 50].map(quantityOf), [
      "0",
      "1500m",
      "999",
      "2k",
      "1M",
      "1500",
      String(2 ** 50),
    ]));

  it("lends nothing that only it could run on", () => {
    const { resources } = queueOf({}, { a: { exclusiveTo: "p" } }).queues[0].clusterQueue.spec.resourceGroups[0]
      .flavors[0];
    assert.equal(resources.find(({ name }) => name === GPU).lendingLimit, "0");
  });
});
