import assert from "node:assert/strict";
import { parse } from "yaml";
import { BUCKET, everyApp, KUBEADM, planned } from "../support/bundles";
import { movePoolToPinnedDriver } from "../../src/providers/nodes/driver-owner";
import { withEdits } from "../../src/model/bundle/manifest";
import { awaitRollouts } from "../../src/clients/kubernetes/rollout";
import { policyFor } from "../../src/model/vm/network-policy";
import { ProblemReport } from "../../src/base/problems";
import { ClusterTenancy } from "../../src/model/tenancy/cluster-tenancy";
import { planVirtualCluster } from "../../src/model/virtual-cluster/plan";
import { clusterWith, expectProblems } from "../support/problems";

const daemonSet = (spec = {}, more = {}) => ({
  kind: "DaemonSet",
  metadata: { name: "a" },
  spec: { template: { spec }, ...more },
});
const edited = (object, edits) => withEdits([object], edits, "")[0].spec;
const valuesOf = (app, ...args) => planned(...args).apps[app].chart.values;

describe("a roll-out of the bundle's driver", () => {
  it("evicts pods with an emptyDir, and none without a controller", () =>
    assert.deepEqual(valuesOf("gpu-operator", { a: {} }).driver.upgradePolicy, {
      gpuPodDeletion: { deleteEmptyDir: true },
    }));
});

describe("a roll-out that waits for jobs", () => {
  it("waits for no static pod, and for no Deployment's pod that Admiralty brought", () => {
    const { spec } = planned({ a: { driver: "580.95.05", driverRollout: { waitForJobs: true } } }).apps[
      "gpu-operator"
    ].objects.find(({ kind }) => kind === "NVIDIADriver");
    const terms = spec.upgradePolicy.waitForCompletion.podSelector.split(",");
    for (const term of ["!pod-template-hash", "!multicluster.admiralty.io/pod-template-hash", "tier!=control-plane"])
      assert.ok(terms.includes(term), term);
  });
});

describe("an alert on an NVIDIA card", () => {
  it("names the node under either spelling of the exporter's label", () => {
    const [{ spec }] = planned({ a: {} }, { gpuMetrics: {} }).apps["gpu-alerts"].objects;
    assert.match(spec.groups[0].rules[0].annotations.summary, /or \$labels.hostname \$labels.Hostname/);
  });
});

describe("Koordinator", () => {
  it("leaves the cards to the device plugin", () =>
    assert.match(
      valuesOf("koordinator", { a: {} }, { scheduling: { scheduler: "koordinator" } }).koordlet.features,
      /Accelerators=false/,
    ));
});

describe("an AMD pool", () => {
  const LABEL = "feature.node.kubernetes.io/amd-gpu";
  const labelOf = (pool) => planned({ a: pool }).clusterGpus.pools[0].labels[LABEL];
  const gpu = { model: "MI300X", count: 8 };

  it("has the label that the operator selects, which node discovery withholds from virtual functions", () =>
    assert.deepEqual([labelOf({ gpu }), labelOf({})], ["true", undefined]));
  it("may set that label itself", () => assert.equal(labelOf({ gpu, labels: { [LABEL]: "false" } }), "false"));
});

describe("a node on the default driver", () => {
  const OWNER = "nvidia.com/gpu-operator.driver.owner";
  async function ownerAfterJoining(pool) {
    const node = { metadata: { name: "n", labels: { [OWNER]: "default" } } };
    const api = {
      list: async (_, selector) => (selector === `gpu-platform/pool=${pool},${OWNER}=default` ? [node] : []),
      find: async () => ({ items: [{ spec: {} }, { spec: { nodeSelector: { "gpu-platform/pool": "pinned" } } }] }),
      modify: async (_, change) => change(node),
    };
    await movePoolToPinnedDriver(api, [{ key: "gpu-platform/pool", value: pool }]);
    return node.metadata.labels[OWNER];
  }

  it("is handed back to the operator when it joins a pinned pool", async () =>
    assert.equal(await ownerAfterJoining("pinned"), undefined));
  it("keeps its driver running when it joins another", async () =>
    assert.equal(await ownerAfterJoining("plain"), "default"));
});

describe("the bundle's DaemonSets", () => {
  const NOT_VIRTUAL = { key: "virtual-kubelet.io/provider", operator: "DoesNotExist" };
  const termsOf = ({ nodeAffinity }) => nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
  const appsWith = (apps) =>
    planned(
      { a: {} },
      { apps: { metallb: "on", ...apps }, neonvm: {}, backup: BUCKET, scheduling: { scheduler: "koordinator" } },
      { clusterPlan: KUBEADM },
    ).apps;

  it("keep off Admiralty's virtual nodes", () => {
    const apps = appsWith({ admiralty: "on" });
    const values = (app) => apps[app].chart.values;
    for (const affinity of [
      values("gpu-operator")["node-feature-discovery"].worker.affinity,
      values("cilium").affinity,
      values("cilium").envoy.affinity,
      values("openstack-cinder-csi").csi.plugin.nodePlugin.affinity,
      values("metallb").speaker.affinity,
      values("velero").nodeAgent.affinity,
      values("koordinator").koordlet.nodeAffinity,
      values("koordinator").deviceDaemon.nodeAffinity,
      edited(daemonSet(), apps.whereabouts.manifest.edits).template.spec.affinity,
    ])
      assert.deepEqual(termsOf(affinity)[0].matchExpressions.at(-1), NOT_VIRTUAL);
  });

  it("are not restarted for that in a cluster without Admiralty", () =>
    assert.doesNotMatch(JSON.stringify(appsWith({})), /virtual-kubelet/));

  it("keep each alternative of a manifest's own affinity", () => {
    const terms = ["a", "b"].map((key) => ({ matchExpressions: [{ key }] }));
    const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } } };
    assert.deepEqual(
      termsOf(edited(daemonSet({ affinity }), { daemonSetRequirement: NOT_VIRTUAL }).template.spec.affinity),
      ["a", "b"].map((key) => ({ matchExpressions: [{ key }, NOT_VIRTUAL] })),
    );
  });
});

describe("a DaemonSet with one pod missing", () => {
  function awaitWith(node, status = {}) {
    const counts = { observedGeneration: 1, desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberAvailable: 2 };
    const pod = { metadata: { ownerReferences: [{ uid: "u" }] }, spec: { nodeName: "n" } };
    const api = {
      find: async () => ({
        metadata: { name: "agent", uid: "u", generation: 1 },
        spec: {},
        status: { ...counts, ...status },
      }),
      list: async (path) => [path.endsWith("/nodes") ? { metadata: { name: "n" }, ...node } : pod],
    };
    return awaitRollouts(api, ["/apis/apps/v1/namespaces/a/daemonsets/agent"], 0);
  }
  const ready = (status) => ({ status: { conditions: [{ type: "Ready", status }] } });

  it("has rolled out if that pod's node is unreachable or virtual", async () => {
    await assert.doesNotReject(awaitWith(ready("Unknown")));
    await assert.doesNotReject(
      awaitWith({ metadata: { name: "n", labels: { "virtual-kubelet.io/provider": "admiralty" } } }),
    );
  });

  it("has not if the node answers, or if the missing pod is another", async () => {
    for (const [node, status] of [
      [ready("True")],
      [ready("False")],
      [ready("Unknown"), { numberMisscheduled: 1 }],
      [ready("Unknown"), { numberAvailable: 1 }],
    ])
      await assert.rejects(awaitWith(node, status), /agent has not rolled out/);
  });

  it("still updates its other pods, unless it has a strategy of another kind", () => {
    const { edits } = planned({}, { neonvm: {} }).apps.whereabouts.manifest;
    const updateStrategy = { type: "OnDelete" };
    assert.equal(edited(daemonSet(), edits).updateStrategy.rollingUpdate.maxUnavailable, "34%");
    assert.deepEqual(edited(daemonSet({}, { updateStrategy }), edits).updateStrategy, updateStrategy);
    const strategyWith = (nodeAgent) =>
      valuesOf("velero", {}, { backup: BUCKET, apps: { velero: { values: { nodeAgent } } } }).nodeAgent.updateStrategy;
    assert.equal(strategyWith({}).rollingUpdate.maxUnavailable, "34%");
    assert.deepEqual(strategyWith({ updateStrategy }), updateStrategy);
  });
});

describe("NeonVM's Multus", () => {
  const containers = [{ image: "docker.io/bitnami/multus-cni:3.9.3" }];
  function imagesWith(platform) {
    const { edits } = planned({}, { neonvm: {} }, platform).apps.multus.manifest;
    const { spec } = edited(daemonSet({ containers, initContainers: containers }), edits).template;
    return [...new Set([...spec.containers, ...spec.initContainers].map(({ image }) => image))];
  }

  it("comes from where its image has moved", () =>
    assert.deepEqual(imagesWith({}), ["docker.io/bitnamilegacy/multus-cni:3.9.3"]));
  it("keeps its name on a mirror", () =>
    assert.deepEqual(imagesWith({ mirror: "https://m.example.com" }), [containers[0].image]));
});

describe("NeonVM's own pods", () => {
  const editsOf = (app) => ({ ...planned({ a: {} }, { neonvm: {} }).apps[app].manifest.edits, json: undefined });

  it("find room on a full node, if they must run on each", () =>
    assert.equal(
      edited(daemonSet(), editsOf("autoscaler-agent")).template.spec.priorityClassName,
      "system-node-critical",
    ));

  it("may run on GPU nodes where there are no others", () => {
    for (const app of ["neonvm-controller", "autoscale-scheduler"]) {
      const { tolerations } = edited({ ...daemonSet(), kind: "Deployment" }, editsOf(app)).template.spec;
      assert.ok(
        tolerations.some(({ key }) => key === "nvidia.com/gpu"),
        app,
      );
    }
  });
});

describe("Kueue", () => {
  const configOf = (kueue) => valuesOf("kueue", {}, { apps: { kueue } }).managerConfig?.controllerManagerConfigYaml;

  it("intercepts the pods of no built-in app, even one that is added later", () => {
    const { chart } = planned({}, { bundle: "1.1.0", apps: { kueue: "on" } }).apps.kueue;
    const [{ operator, values }] = parse(chart.values.managerConfig.controllerManagerConfigYaml)
      .managedJobsNamespaceSelector.matchExpressions;
    const charts = everyApp().flatMap(({ declared }) => declared.apps.filter(({ chart }) => chart));
    assert.deepEqual([operator, values.includes("default")], ["NotIn", false]);
    for (const { namespace } of charts) assert.ok(values.includes(namespace), namespace);
  });

  it("gives admitted work two hours to get ready", () =>
    assert.deepEqual(parse(configOf("on")).waitForPodsReady, { timeout: "2h" }));

  it("keeps its chart's configuration in another minor", () =>
    assert.equal(configOf({ version: "0.14.0" }), undefined));
});

describe("a VM's network policy", () => {
  it("admits NeonVM's two pods, each on its own ports", () => {
    const { podSelector, ingress } = policyFor({ metadata: { name: "db", namespace: "data" } }).spec;
    assert.deepEqual(podSelector.matchLabels, { "vm.neon.tech/name": "db" });
    assert.deepEqual(
      ingress.map(({ from, ports }) => [from.map((it) => it.podSelector.matchLabels), ports.map(({ port }) => port)]),
      [
        [[{ "control-plane": "controller" }], [20183, 25183]],
        [[{ name: "autoscaler-agent" }], [9100, 10301]],
      ],
    );
  });
});

describe("a virtual cluster's workloads", () => {
  function rulesWith(settings) {
    const report = new ProblemReport();
    const host = {
      cluster: "c",
      clusterGpus: planned({}).clusterGpus,
      tenancy: new ClusterTenancy({}),
      poolsReport: report,
      quotaReport: report,
    };
    return planVirtualCluster("v", { project: "p", ...settings }, host, {}, report).chart.values.policies.networkPolicy
      .workload;
  }

  it("are open to what it names", () =>
    assert.deepEqual(rulesWith({ allowFrom: ["10.1.0.0/16"], allowTo: ["10.2.0.0/16"] }), {
      ingress: [{ from: [{ ipBlock: { cidr: "10.1.0.0/16" } }] }],
      egress: [{ to: [{ ipBlock: { cidr: "10.2.0.0/16" } }] }],
    }));

  it("are not opened to everyone by an empty list", () =>
    assert.equal(rulesWith({ allowFrom: [], allowTo: [] }), undefined));

  it("cannot be opened to a project that does not exist", () => {
    const virtualClusters = { v: { project: "p", cluster: "c", allowFrom: ["project:other"] } };
    expectProblems(
      { clusters: { c: clusterWith({}) }, projects: { p: { clusters: { c: {} } } }, virtualClusters },
      /allowFrom.*"other"/,
    );
  });
});

describe("Volcano", () => {
  const objectsWith = (priorityClasses) =>
    planned({}, { scheduling: { scheduler: "volcano", priorityClasses } }, { projects: { p: { clusters: { c: {} } } } })
      .apps.volcano.objects;

  it("lets editors create its Jobs and PodGroups", () => {
    const { body } = objectsWith({}).find(
      ({ metadata }) => metadata.labels?.["rbac.authorization.k8s.io/aggregate-to-edit"],
    );
    assert.deepEqual(
      body.rules.filter(({ verbs }) => verbs.includes("create")).flatMap(({ resources }) => resources),
      ["jobs", "podgroups"],
    );
  });

  it("holds those to the reserved priority classes", () => {
    const [{ spec }] = objectsWith({ urgent: { value: 1, projects: ["p"] } });
    assert.match(spec.validations.at(-1).message, /reserved for other projects/);
  });
});
