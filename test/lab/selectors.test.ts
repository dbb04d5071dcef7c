import assert from "node:assert/strict";
import { simulatedNode } from "../../lab/kubernetes/nodes";
import { offers } from "../support/charts";
import { pod } from "../support/kubectl";
import { ownCluster } from "../support/own-cluster";
import { eventually } from "../support/process";
import { reviewOf, reviewThenUp, statusOf } from "../support/review";
import { TestStack } from "../support/stack";

const [GPU, SLICE, GROUP] = ["nvidia.com/gpu", "nvidia.com/mig-1g.10gb", "example.com/group"];
const gpu = { model: "H100-80GB", count: 1 };

const PROGRAM = `
const { Platform } = require("pulumi-gpu-platform");
const { projects, pools } = new Platform("platform", { file: "platform.yaml", mirror: process.env.GPU_PLATFORM_MIRROR });
exports.whole = projects.vision.workload("hall", { pool: "whole" });
exports.template = pools.hall.slices.nodeTemplate;
`;

const SETTINGS = {
  whole: { gpu },
  slices: { gpu, sharing: { mig: { "1g.10gb": 7 } }, exclusiveTo: "vision" },
  shares: { gpu, sharing: { timeSlice: 2, renameByDefault: false } },
};
const NAMED = { whole: { nodes: ["whole-[1-2]"] }, slices: { nodes: ["slices-1"] }, shares: { nodes: ["shares-1"] } };
const SELECTED = {
  whole: { selector: { [GROUP]: "whole" }, size: { min: 1, max: 4 } },
  slices: { selector: { [GROUP]: "slices" }, size: { min: 0, max: 4 } },
  shares: NAMED.shares,
};

const platform = (members) => ({
  clusters: {
    hall: {
      existing: { context: "hall" },
      bundle: "1.0.0",
      pools: Object.fromEntries(Object.entries(SETTINGS).map(([name, it]) => [name, { ...it, ...members[name] }])),
    },
  },
  projects: {
    vision: { clusters: { hall: { [GPU]: 2, [SLICE]: 1 } } },
    speech: { clusters: { hall: { [GPU]: 1 } } },
  },
});

const inProject = (namespace, it) => ({ ...it, metadata: { ...it.metadata, namespace } });
const onNode = (name) => ({ nodeSelector: { "kubernetes.io/hostname": name } });

describe("pools by selector, whose nodes come and go", () => {
  const cluster = ownCluster(["hall"], []);
  let stack;

  /** Registers a node as its maker would, in the group that its name starts with. */
  async function join(name, { labels = {}, taints = [] } = {}) {
    const node = simulatedNode(name);
    const cards = { "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3", "nvidia.com/gpu.count": "1" };
    Object.assign(node.metadata.labels, { [GROUP]: name.split("-")[0], ...cards, ...labels });
    await cluster.kubectl.create({ ...node, spec: { taints } });
    await cluster.kubectl.run(`wait node/${name} --for=condition=Ready`);
    // The node controller takes its own taint off a moment later.
    await eventually(async () => assert.doesNotMatch((await marks())[name].taints.join(), /not-ready/));
  }

  async function marks() {
    const { items } = await cluster.kubectl.get("nodes");
    const marksOf = ({ metadata: { labels, annotations }, spec }) => ({
      labels,
      record: annotations?.["gpu-platform/marks"],
      taints: (spec.taints ?? []).map(({ key }) => key),
    });
    return Object.fromEntries(items.map((node) => [node.metadata.name, marksOf(node)]));
  }

  const poolsOfNodes = async () =>
    Object.entries(await marks()).map(([name, { labels }]) => `${name}:${labels["gpu-platform/pool"] ?? ""}`);

  before(async () => {
    await Promise.all(["whole-1", "whole-2", "slices-1", "shares-1"].map((name) => join(name)));
    stack = await TestStack.ofPlatform(platform(NAMED), PROGRAM);
    Object.assign(stack.env, cluster.env);
    await stack.up();
  });

  it("offers shares as nvidia.com/gpu, within the same quota", async () => {
    const { kubectl } = cluster;
    await offers(kubectl, "shares-1", { [GPU]: "2" });
    assert.equal(await kubectl.place(inProject("speech", pod("share", { [GPU]: 1 }, onNode("shares-1")))), "shares-1");
    await kubectl.refusesToCreate(inProject("speech", pod("second", { [GPU]: 1 })), /exceeded quota/);
  });

  it("moves from nodes to selector without touching a node, or any other object", async () => {
    const before = await marks();
    const { destructive, disruptive, mismatches, updated } = await reviewThenUp(stack.declare(platform(SELECTED)));
    assert.deepEqual([destructive, disruptive, mismatches], [[], [], []]);
    assert.deepEqual(
      updated.filter((it) => !/^(GpuPool|NodeMarks) /.test(it)),
      [],
    );
    assert.deepEqual(await marks(), before);
  });

  it("runs a pod on a node that joined since the last up, and names the nodes that are not marked", async () => {
    const { kubectl } = cluster;
    const { whole, template } = await stack.outputs();
    await kubectl.run("delete node whole-1 whole-2");
    await Promise.all([join("whole-3"), join("slices-2"), join("slices-3", template)]);
    await offers(kubectl, "slices-3", { [SLICE]: "7" });
    assert.equal(await kubectl.place(inProject("vision", pod("job", whole.resources.limits, whole.spec))), "whole-3");

    const { rows } = await statusOf(stack);
    assert.match(rows["pool/hall/whole"], /^healthy Not marked yet, but taking work: whole-3\. [^.]+\.$/);
    assert.match(
      rows["pool/hall/slices"],
      /^degraded Not marked yet, and not working as declared: slices-2\. .*mig\.config=/,
    );
  });

  it("reviews what marking does to a late node's pods, and a node with other cards", async () => {
    await cluster.kubectl.place(inProject("vision", pod("early", { [GPU]: 1 }, onNode("slices-2"))));
    await join("whole-1", { labels: { "nvidia.com/gpu.product": "NVIDIA-H200" } });
    const { disruptive, mismatches } = await reviewOf(stack);
    assert.match(disruptive.map(({ effect }) => effect).join(), /another MIG layout, which evicts vision\/early\./);
    assert.deepEqual(
      mismatches.map(({ id, difference }) => [id, /but (.*?)\. /.exec(difference)[1]]),
      [["pool/hall/whole", "whole-1 reports 1 card of nvidia.com/gpu.product=NVIDIA-H200"]],
    );
  });

  it("marks the nodes that joined or returned, and releases one that is no longer selected", async () => {
    const { kubectl } = cluster;
    await kubectl.run(`label node slices-1 ${GROUP}-`);
    assert.match(
      (await statusOf(stack)).rows["pool/hall/slices"],
      /Still marked, but no longer selected .*: slices-1\./,
    );
    await stack.up();
    assert.deepEqual(await poolsOfNodes(), [
      ...["shares-1:shares", "slices-1:", "slices-2:slices", "slices-3:slices"],
      ...["whole-1:whole", "whole-3:whole"],
    ]);
    await offers(kubectl, "slices-2", { [SLICE]: "7" });
    // The API server reloads its policies once a second, and this one has just gained the node.
    const pushy = inProject("speech", pod("pushy", {}, { nodeName: "slices-2" }));
    await eventually(() => kubectl.refuses("create --dry-run=server -f -", /is exclusive to/, pushy), 10);
    const { rows } = await statusOf(stack);
    assert.deepEqual([rows["pool/hall/whole"], rows["pool/hall/slices"]], ["healthy", "healthy"]);
  });

  it("has nothing to change when a node leaves", async () => {
    await cluster.kubectl.run("delete node whole-1");
    await stack.isSettled();
  });

  it("refuses a node that two pools would have, even without a preview", async () => {
    await cluster.kubectl.run(`label node shares-1 ${GROUP}=whole --overwrite`);
    const before = await marks();
    await stack.fails("up", /Node "shares-1" is in both pool "shares" \(by name\) and pool "whole"/);
    assert.deepEqual(await marks(), before);
  });

  it("restores every node when destroyed, to what it registered with", async () => {
    await cluster.kubectl.run("delete pods --all --all-namespaces --force");
    await stack.destroy();
    assert.deepEqual(await poolsOfNodes(), ["shares-1:", "slices-1:", "slices-2:", "slices-3:slices", "whole-3:"]);
    assert.deepEqual(
      Object.values(await marks()).flatMap(({ record }) => record ?? []),
      [],
    );
  });
});
