import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { permissiveCrd } from "../../lab/charts/crds";
import { merge } from "../../src/base/data";
import { pod } from "../support/kubectl";
import { eventually } from "../support/process";
import { reviewOf, statusOf } from "../support/review";
import { needsSharedData } from "../support/shared";
import { TestStack } from "../support/stack";
import { distinct, hallNode, LEAF, NODES, POOL, RACK, SPINE, trainingHall } from "../support/training";

const GPU = "nvidia.com/gpu";
const SETTINGS = {
  bundle: "1.1.0",
  queueing: "kueue",
  topology: [SPINE, LEAF],
  apps: { jobset: "on", lws: "on", "kubeflow-trainer": "on", "kuberay-operator": "on", "metrics-server": "off" },
};
const namesIn = (pool) =>
  NODES.filter(({ metadata }) => metadata.labels[POOL] === pool).map(({ metadata }) => metadata.name);
const selected = (pool, size, model, count, settings) => ({
  selector: { [POOL]: pool },
  size,
  gpu: { model, count },
  ...settings,
});
const project = (name, hall, settings) => ({
  [name]: { organization: "research", members: { editors: [`group:${name}`] }, clusters: { hall }, ...settings },
});
const BORROWS_ALL = { borrowing: { hall: { "pool/h100": 160 } } };
const PLATFORM = {
  clusters: {
    hall: {
      existing: { context: "hall" },
      ...SETTINGS,
      scheduling: {
        priorityClasses: {
          batch: { value: 100, default: true },
          urgent: { value: 1000, preempts: true, projects: ["evals"] },
        },
      },
      fabrics: {
        ib: { type: "infiniband" },
        rails: { type: "roce", mtu: 9000, rails: { ens1f0: "192.168.0.0/20", ens2f0: "192.168.16.0/20" } },
      },
      pools: {
        // By name, so that its flavor has another label than the others'.
        h100: { nodes: namesIn("h100"), gpu: { model: "H100-80GB", count: 8 }, fabric: "ib" },
        h200: selected("h200", 20, "H200", 8, { fabric: "rails" }),
        gb200: selected("gb200", 8, "GB200", 4, { fabric: "ib", nvlinkDomain: 4, exclusiveTo: ["pretrain", "evals"] }),
        elastic: selected("elastic", { min: 0, max: 2 }, "L40S", 4),
        notebooks: {
          nodes: namesIn("notebooks"),
          gpu: { model: "A100-80GB", count: 4 },
          sharing: { mig: { "1g.10gb": 7 } },
        },
      },
    },
  },
  organizations: { research: {} },
  datasets: { corpus: { clusters: ["hall"], size: "1Ti", nfs: { server: "10.10.3.5", path: "/corpus" } } },
  projects: {
    ...project(
      "pretrain",
      { "pool/h100": 128, "pool/h200": 128, "pool/gb200": 32, "nvidia.com/mig-1g.10gb": 14 },
      { datasets: { corpus: "readOnly" } },
    ),
    ...project(
      "evals",
      { "pool/h100": 32, "pool/h200": 32, "pool/elastic": 8 },
      { podSecurity: "restricted", borrowing: { hall: { "pool/h100": 0, "pool/h200": 0 } } },
    ),
    ...project("heavy", {}, { weight: 3, ...BORROWS_ALL }),
    ...project("light", {}, BORROWS_ALL),
  },
};
const withHall = (hall) => merge(PLATFORM, { clusters: { hall } });

function plainDeployment(name, limits, labels = {}) {
  const { containers } = pod(name, limits).spec;
  const matchLabels = { "app.kubernetes.io/name": name };
  const template = { metadata: { labels: { ...matchLabels, ...labels } }, spec: { containers } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { selector: { matchLabels }, template },
  };
}

describe("a training hall under the real Kueue and JobSet", () => {
  needsSharedData();
  const hall = trainingHall(SETTINGS);
  const { runs, waits, apply } = hall;
  let stack, kubectl;
  const submit = async (project, name, options) =>
    apply(project, ...(await hall.printed(stack, project, `--name ${name} ${options}`)));
  before(async () => {
    ({ kubectl } = hall.cluster);
    await kubectl.run(
      "create -f -",
      JSON.parse(permissiveCrd("autoscaling.x-k8s.io/v1", "ProvisioningRequest", "provisioningrequests")),
    );
    await hall.start({ fairSharing: true });
    stack = await TestStack.ofPlatform(PLATFORM);
    Object.assign(stack.env, hall.cluster.env);
  });
  afterEach(async function () {
    if (!/destroyed/.test(this.currentTest.title)) await hall.clear(...Object.keys(PLATFORM.projects));
  });

  it("comes up, with the fabrics' objects under their real CRDs", async () => {
    await stack.up();
    await kubectl.run("wait clusterqueues --all --for=condition=Active --timeout=60s");
    assert.deepEqual(await kubectl.names("nicnodepolicies"), ["fabric-ib", "fabric-rails"]);
    assert.deepEqual(await kubectl.names("ippools -n network-operator"), ["rails-ens1f0", "rails-ens2f0"]);
    assert.deepEqual(
      await kubectl.names("macvlannetworks"),
      ["evals", "pretrain"].flatMap((it) => [`${it}-rails-ens1f0`, `${it}-rails-ens2f0`]),
    );
    const { spec } = await kubectl.get("crd macvlannetworks.mellanox.com");
    assert.ok(spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.master);
    for (const kind of ["jobsets", "leaderworkersets", "trainjobs", "rayjobs", "computedomains"])
      await eventually(() => kubectl.run(`auth can-i create ${kind} ${hall.as("evals")}`));
  });

  it("runs an 8-node job in one leaf of one pool, as a Job and as a JobSet", async () => {
    await submit("pretrain", "first", "--pool h100 --nodes 8");
    await submit("pretrain", "second", "--pool h200 --nodes 8 --kind jobset");
    const [first, second] = [await runs("pretrain", "first", 8), await runs("pretrain", "second", 8)];
    assert.deepEqual(
      [first, second].map((nodes) => [POOL, LEAF].map((label) => distinct(nodes, label).join())),
      [
        ["h100", "c"],
        ["h200", "b"],
      ],
    );
    const { gpus, code, rows } = await statusOf(stack);
    assert.equal(code, 0, JSON.stringify(rows));
    const { granted, offered, used } = gpus.find((it) => it.project === "pretrain" && it.pool === "h100");
    assert.deepEqual([granted, offered, used], [128, 160, 64]);
  });

  it("gives the pods host names that the first rank's address matches", async () => {
    for (const kind of ["job", "jobset"]) {
      await submit("pretrain", kind, `--pool h100 --nodes 2 --kind ${kind}`);
      await runs("pretrain", kind, 2);
      const pods = await hall.pods("pretrain", kind);
      const { value } = pods[0].spec.containers[0].env.find(({ name }) => name === "MASTER_ADDR");
      assert.ok(
        pods.some(({ spec }) => `${spec.hostname}.${spec.subdomain}` === value),
        value,
      );
      assert.equal((await kubectl.get(`service ${kind} -n pretrain`)).spec.clusterIP, "None");
    }
  });

  it("takes the next level up when no leaf has room, and holds no GPU for a job that must wait", async () => {
    await submit("pretrain", "first", "--pool h100 --nodes 8");
    await runs("pretrain", "first", 8);
    await submit("pretrain", "strict", `--pool h100 --nodes 8 --within ${LEAF}`);
    await waits("pretrain", "strict", /topology .* allows to fit only 4 out of 8/);
    await submit("pretrain", "loose", "--pool h100 --nodes 8");
    assert.deepEqual(distinct(await runs("pretrain", "loose", 8), SPINE), ["left"]);
    await kubectl.run(`delete job first ${hall.as("pretrain")}`);
    assert.deepEqual(distinct(await runs("pretrain", "strict", 8), LEAF), ["c"]);
  });

  it("keeps a GB200 job in one rack, with a channel of its ComputeDomain for each pod", async () => {
    await submit("pretrain", "one", "--pool gb200 --nodes 3 --kind jobset");
    await submit("pretrain", "two", "--pool gb200 --nodes 3");
    for (const name of ["one", "two"]) assert.equal(distinct(await runs("pretrain", name, 3), RACK).length, 1);
    assert.equal(
      (await kubectl.get("resourceclaims -n pretrain")).items.filter(({ status }) => status.allocation).length,
      6,
    );
    await submit("pretrain", "three", "--pool gb200 --nodes 2");
    await waits("pretrain", "three", /allows to fit only 1 out of 2/);
    await hall.clear("pretrain");
    await submit("pretrain", "wide", "--pool gb200 --nodes 8 --racks 2");
    await runs("pretrain", "wide", 8);
  });

  it("runs every other kind, also under Pod Security's restricted level", async () => {
    await submit("evals", "test", "--pool h200 --kind nccl-test");
    await submit("evals", "serve", "--pool h100 --kind deployment --nodes 3 --gpus 2");
    await submit("pretrain", "lab", "--slice 1g.10gb --kind notebook");
    assert.deepEqual(distinct(await runs("evals", "test", 2), POOL), ["h200"]);
    assert.deepEqual(distinct(await runs("evals", "serve", 3), POOL), ["h100"]);
    assert.deepEqual(distinct(await runs("pretrain", "lab", 1), POOL), ["notebooks"]);
  });

  it("runs a plain GPU Deployment, and keeps one without GPUs off the pools", async () => {
    await apply("pretrain", plainDeployment("model", { [GPU]: 1 }), plainDeployment("web", {}));
    await apply(
      "pretrain",
      merge(plainDeployment("database", {}), { metadata: { labels: { "kueue.x-k8s.io/queue-name": "no-topology" } } }),
    );
    await runs("pretrain", "model", 1);
    for (const name of ["web", "database"])
      assert.deepEqual(distinct(await runs("pretrain", name, 1), "kubernetes.io/hostname"), ["cpu-0"]);
  });

  it("lets a project at its limit in one pool run in another, and its higher priority go first", async () => {
    await submit("evals", "full", "--pool h100 --nodes 4");
    await runs("evals", "full", 4);
    await submit("evals", "more", "--pool h100 --nodes 2");
    await waits("evals", "more", /insufficient unused quota for nvidia.com\/gpu in flavor pool-h100/);
    await submit("evals", "other", "--pool h200 --nodes 4");
    assert.deepEqual(distinct(await runs("evals", "other", 4), POOL), ["h200"]);
    await submit("evals", "urgent", "--pool h100 --nodes 4 --priority-class urgent");
    await runs("evals", "urgent", 4);
    await waits("evals", "full", /InClusterQueue/);
  });

  it("shares idle GPUs by weight, until their owner takes them back", async () => {
    const twenty = async (project) => {
      const [job] = await hall.printed(stack, project, "--name one-node --gpus 8");
      await apply(
        project,
        ...Array.from({ length: 20 }, (_, index) => merge(job, { metadata: { name: `one-node-${index}` } })),
      );
    };
    await twenty("light");
    await runs("light", "one-node", 20);
    await twenty("heavy");
    await Promise.all([runs("heavy", "one-node", 15), runs("light", "one-node", 5)]);
    await submit("pretrain", "owner", "--pool h100 --nodes 16");
    await runs("pretrain", "owner", 16);
    await Promise.all([runs("heavy", "one-node", 3), runs("light", "one-node", 1)]);
  });

  it("gives a tenant who pushes no other pool, and no other project's network", async () => {
    const grab = pod("grab", { [GPU]: 8 }, { nodeSelector: { [POOL]: "h200" }, restartPolicy: "Never" });
    await apply("heavy", { ...grab, metadata: { name: "grab", labels: { "app.kubernetes.io/name": "grab" } } });
    await waits("heavy", "grab", /QuotaReserved=False/);
    await submit("heavy", "decoy", "--gpus 1");
    await runs("heavy", "decoy", 1);
    const { uid } = (await kubectl.get("job decoy -n heavy")).metadata;
    const ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name: "decoy", uid, controller: true }];
    const create = `create --dry-run=server ${hall.as("heavy")} -f -`;
    await kubectl.refuses(create, /would run without queueing/, {
      ...grab,
      metadata: { name: "child", ownerReferences },
    });
    await kubectl.refuses(
      create,
      /exclusive to projects evals, pretrain/,
      pod("any", {}, { tolerations: [{ operator: "Exists" }] }),
    );
    const joining = (networks) => ({
      ...pod("net"),
      metadata: { name: "net", annotations: { "k8s.v1.cni.cncf.io/networks": networks } },
    });
    for (const theirs of [
      "own, evals/evals-rails-ens1f0@net1",
      '[{"name": "a", "Namespace": "evals"}]',
      '[{"name":"a","namespac\\u0065":"evals"}]',
    ])
      await kubectl.refuses(create, /a network of another namespace/, joining(theirs));
    for (const own of ["a,heavy/b", '[{"name": "a", "namespace": "heavy"}]', "neonvm-system/overlay"])
      await kubectl.run(create, joining(own));
    await kubectl.refuses(create, /exceeded quota.*rdma\/rails/, pod("card", { "rdma/rails": 1 }));
  });

  it("replaces a gang's node that is gone", async () => {
    await submit("pretrain", "long", "--pool h200 --nodes 3 --kind jobset");
    const [{ "kubernetes.io/hostname": lost }] = await runs("pretrain", "long", 3);
    const { metadata, spec } = await kubectl.get(`node ${lost}`);
    await kubectl.run(`delete node ${lost}`);
    await eventually(
      async () => assert.ok(!distinct(await runs("pretrain", "long", 3), "kubernetes.io/hostname").includes(lost)),
      150,
    );
    await kubectl.create({ ...hallNode(lost, metadata.labels), spec: { taints: spec.taints } });
    await stack.up("--refresh");
  });

  it("leaves pods pending for the autoscaler of a pool at zero, or asks it for the nodes", async () => {
    await submit("evals", "grow", "--pool elastic --nodes 2");
    await eventually(async () => {
      const pods = await hall.pods("evals", "grow");
      assert.deepEqual(
        pods.map(({ status }) => status.conditions?.[0].reason),
        ["Unschedulable", "Unschedulable"],
      );
    });
    await hall.clear("evals");
    await stack
      .declare(
        withHall({ pools: { elastic: { provisioningClass: "best-effort-atomic-scale-up.autoscaling.x-k8s.io" } } }),
      )
      .up();
    await submit("evals", "ask", "--pool elastic --nodes 2");
    const [request] = await eventually(async () => {
      const { items } = await kubectl.get("provisioningrequests -n evals");
      assert.equal(items[0]?.spec.podSets[0].count, 2);
      return items;
    });
    assert.deepEqual(await hall.pods("evals", "ask"), []);
    const labels = { [POOL]: "elastic", [SPINE]: "left", [LEAF]: "a", "nvidia.com/gpu.count": "4" };
    for (const name of ["new-0", "new-1"]) await kubectl.create(hallNode(name, labels));
    await eventually(async () => assert.equal((await kubectl.get("node new-1")).status.allocatable[GPU], "4"));
    const conditions = [
      {
        type: "Provisioned",
        status: "True",
        reason: "Grown",
        message: "",
        lastTransitionTime: new Date().toISOString(),
      },
    ];
    await kubectl.run([
      "patch",
      "provisioningrequest",
      request.metadata.name,
      "-n",
      "evals",
      "--type=merge",
      "-p",
      JSON.stringify({ status: { conditions } }),
    ]);
    await runs("evals", "ask", 2);
    await hall.clear("evals");
    await kubectl.run("delete node new-0 new-1");
    await stack.declare(PLATFORM).up();
  });

  it("keeps running work, and its quota and nodes, through an edit of the topology", async () => {
    await submit("evals", "full", "--pool h100 --nodes 4");
    await submit("pretrain", "strict", `--pool h100 --nodes 8 --within ${LEAF}`);
    await Promise.all([runs("evals", "full", 4), runs("pretrain", "strict", 8)]);
    const uids = async () =>
      (await kubectl.get("pods -A -l gpu-platform/gpu-workload")).items.map(({ metadata }) => metadata.uid);
    const before = await uids();

    stack.declare(withHall({ topology: [SPINE] }));
    for (const command of ["preview", "up"])
      await stack.fails(command, /lose the topology level example.com\/leaf, which Job pretrain\/strict ask for/);
    stack.declare(withHall({ topology: [LEAF, "example.com/row"] }));
    assert.match(
      (await reviewOf(stack)).mismatches.map(({ difference }) => difference).join(),
      /without the label example.com\/row/,
    );
    stack.declare(withHall({ topology: [LEAF] }));
    const { destructive, disruptive } = await reviewOf(stack);
    assert.deepEqual(destructive, []);
    assert.match(
      disruptive.map(({ effect }) => effect).join(),
      /by example.com\/leaf, kubernetes.io\/hostname. Running work stays/,
    );
    await stack.up();

    assert.deepEqual(await uids(), before);
    assert.equal((await kubectl.names("topologies")).length, 3);
    await submit("evals", "more", "--pool h100 --nodes 2");
    await waits("evals", "more", /insufficient unused quota/);
    await submit("pretrain", "crowding", `--pool h100 --nodes 8 --within ${LEAF}`);
    await waits("pretrain", "crowding", /allows to fit only 4 out of 8/);
    await kubectl.run("delete job strict -n pretrain");
    assert.deepEqual(distinct(await runs("pretrain", "crowding", 8), LEAF), ["c"]);
    await stack.declare(PLATFORM).up();
  });

  it("reports a node without a level, and restores flavors that were edited or deleted by hand", async () => {
    await kubectl.run(`label node h200-a-0 ${LEAF}-`);
    await kubectl.run("delete resourceflavor pool-h100 --wait=false");
    await kubectl.run([
      "patch",
      "resourceflavor",
      "pool-elastic",
      "--type=merge",
      "-p",
      '{"spec":{"nodeLabels":{"a":"b"}}}',
    ]);
    assert.match(
      (await statusOf(stack)).rows["pool/hall/h200"],
      /degraded .*h200-a-0.* without the label example.com\/leaf/,
    );
    await kubectl.run(`label node h200-a-0 ${LEAF}=a`);
    await stack.up("--refresh");
    assert.equal((await kubectl.get("resourceflavor pool-h100")).metadata.deletionTimestamp, undefined);
    assert.deepEqual((await kubectl.get("resourceflavor pool-elastic")).spec.nodeLabels, { [POOL]: "elastic" });
    await submit("pretrain", "after", "--pool h100 --nodes 2");
    await runs("pretrain", "after", 2);
  });

  it("evicts a server that is not ready by the timeout, and leaves one that loads within it", async () => {
    await hall.startKueue({ readyTimeout: "20s" });
    const loading = (name) => plainDeployment(name, { [GPU]: 1 }, { "lab/loading": "" });
    await apply("pretrain", loading("slow"), loading("stuck"));
    await sleep(8000);
    const [[slow], [stuck]] = [await hall.pods("pretrain", "slow"), await hall.pods("pretrain", "stuck")];
    await kubectl.run(`label pod ${slow.metadata.name} -n pretrain lab/loading-`);
    await eventually(async () => assert.ok(!(await kubectl.names("pods -n pretrain")).includes(stuck.metadata.name)));
    assert.equal((await kubectl.get(`pod ${slow.metadata.name} -n pretrain`)).status.phase, "Running");
  });

  it("has nothing to change after a refresh, and leaves no object of Kueue's when destroyed", async () => {
    await stack.refresh();
    await stack.isSettled();
    await stack.destroy();
    const kinds = "resourceflavors,topologies,clusterqueues,admissionchecks,macvlannetworks,nicnodepolicies,ippools";
    assert.deepEqual(await kubectl.names(`${kinds} -A`), []);
  });
});
