import assert from "node:assert/strict";
import { parse } from "yaml";
import { startKueue } from "../../lab/kubernetes/kueue";
import { amountOf } from "../../src/kubernetes/quantity";
import { planned } from "../support/bundles";
import { removeCrds } from "../support/charts";
import { alpha, beta, pod } from "../support/kubectl";
import { lab } from "../support/lab";
import { lifecycle } from "../support/lifecycle";
import { eventually } from "../support/process";
import { statusOf } from "../support/review";
import { TestStack } from "../support/stack";

const GPU = "nvidia.com/gpu";
const cluster = (context, node, settings) => ({
  existing: { context },
  bundle: "1.0.0",
  apps: { "metrics-server": "off", "gpu-operator": "off" },
  pools: { h100: { nodes: [node], gpu: { model: "H100-80GB", count: 8 } } },
  ...settings,
});
const MANAGER = { queueing: "kueue", kueue: { frameworks: ["batch/job"] } };
const PLATFORM = {
  clusters: { alpha: cluster("alpha", "a1", { queueing: "kueue" }), beta: cluster("beta", "b1", MANAGER) },
  organizations: { research: {} },
  projects: {
    vision: {
      organization: "research",
      clusters: { alpha: { [GPU]: 2, cpu: 2 }, beta: { [GPU]: 1 } },
      borrowing: { alpha: { [GPU]: 3 } },
    },
    speech: { organization: "research", clusters: { alpha: { [GPU]: 4 } } },
    outsider: { clusters: { alpha: { [GPU]: 2 } } },
  },
  targets: { batch: { project: "vision", from: "beta", to: ["alpha"], scheduler: "kueue" } },
};

function job(namespace, name, gpus, labels) {
  const { spec } = pod(name, { [GPU]: gpus, cpu: 1.5 }, { restartPolicy: "Never" });
  const template = { metadata: { labels: { "lab/endless": "" } }, spec };
  return { apiVersion: "batch/v1", kind: "Job", metadata: { name, namespace, labels }, spec: { template } };
}

const runs = (namespace, jobs) =>
  eventually(async () => {
    const { items } = await alpha.get(`pods -n ${namespace} --field-selector status.phase=Running`);
    assert.deepEqual(items.map(({ metadata }) => metadata.labels["job-name"]).sort(), jobs);
  });

/** What Kueue says of the work with this name. */
const isTold = (namespace, name, reason) =>
  eventually(async () => {
    const { items } = await alpha.get(`workloads -n ${namespace}`);
    const workload = items.find(({ metadata }) => metadata.ownerReferences?.[0].name === name);
    assert.match(JSON.stringify(workload?.status?.conditions ?? ""), reason);
  });

describe("projects that queue under the real Kueue", () => {
  const stops = [];
  before(async () => {
    for (const [name, settings] of Object.entries({ alpha: {}, beta: MANAGER })) {
      const { apps } = planned({ shares: { sharing: { hami: {} } } }, { queueing: "kueue", ...settings });
      const configuration = parse(apps.kueue.chart.values.managerConfig.controllerManagerConfigYaml);
      stops.push(await startKueue(lab.folder, name, configuration));
    }
  });
  after(async () => {
    for (const stop of stops) await stop();
    await Promise.all([alpha, beta].map(removeCrds));
  });

  lifecycle(
    () => TestStack.ofPlatform(PLATFORM),
    (life) => {
      it("borrow idle GPUs, and the CPUs that go with them, past their own quota", async () => {
        await alpha.create(job("vision", "own", 2));
        await runs("vision", ["own"]);
        await alpha.create(job("vision", "borrowing", 3));
        await runs("vision", ["borrowing", "own"]);
      });

      it("cannot delete or change their queue, even with the right to", async () => {
        await alpha.run("create role queues -n vision --verb=* --resource=localqueues");
        await alpha.run("create rolebinding queues -n vision --role=queues --user=lead");
        const says = /LocalQueue default is managed by the platform/;
        await eventually(() => alpha.refuses("delete localqueue default -n vision --as lead", says));
        await alpha.refuses(
          'patch localqueue default -n vision --as lead --type merge -p {"spec":{"stopPolicy":"Hold"}}',
          says,
        );
        const own = {
          apiVersion: "kueue.x-k8s.io/v1beta2",
          kind: "LocalQueue",
          metadata: { name: "own" },
          spec: { clusterQueue: "project-vision" },
        };
        await alpha.run("create --dry-run=server -n vision --as lead -f -", own);
      });

      it("borrow no more than their limit, and only in their organization", async () => {
        await alpha.create(job("vision", "greedy", 1));
        await isTold("vision", "greedy", /insufficient unused quota for nvidia.com\/gpu/);
        await alpha.run("delete job greedy -n vision");
        await alpha.create(job("outsider", "alone", 3));
        await isTold("outsider", "alone", /insufficient quota for nvidia.com\/gpu/);
      });

      it("give borrowed GPUs back when their owner submits, and keep their own", async () => {
        await alpha.create(job("speech", "owner", 4));
        await isTold("vision", "borrowing", /InCohortReclamation/);
        await runs("speech", ["owner"]);
        await runs("vision", ["own"]);
      });

      it("hold a bare pod in the queue too", async () => {
        await alpha.run("create -n vision -f -", pod("bare", { [GPU]: 1 }));
        await isTold("vision", "bare", /insufficient unused quota/);
        assert.equal((await alpha.get("pod bare -n vision")).spec.nodeName, undefined);
        await alpha.run("delete pod bare -n vision");
      });

      it("are charged a HAMi pod's memory for each of its cards", async () => {
        const sharing = job("outsider", "sharing", 2);
        sharing.spec.template.spec.containers[0].resources.limits["nvidia.com/gpumem"] = 8192;
        await alpha.create(sharing);
        await eventually(async () => {
          const { items } = await alpha.get("workloads -n outsider");
          const { status } = items.find(({ metadata }) => metadata.ownerReferences[0].name === "sharing");
          assert.equal(amountOf(status.resourceRequests[0].resources["nvidia.com/gpumem"]), 16384);
        });
        await alpha.run("delete job sharing -n outsider");
      });

      it("burst from a queued cluster: a job that names the target's queue is sent, and another stays", async () => {
        for (const kind of ["multikueueclusters", "admissionchecks", "clusterqueues"])
          await beta.run(`wait ${kind} --all --for=condition=Active --timeout=60s`);
        await alpha.run("delete jobs --all -n vision");
        await beta.create(job("vision", "sent", 2, { "kueue.x-k8s.io/queue-name": "batch" }));
        await runs("vision", ["sent"]);
        await beta.create(job("vision", "stays", 1));
        await eventually(async () =>
          assert.match(
            (await beta.names("pods -n vision --field-selector status.phase=Running")).join(),
            /^stays-\w+$/,
          ),
        );
        await beta.run("delete job stays -n vision");
      });

      it("are known to status", async () => {
        const { code, rows, gpus } = await statusOf(life.stack);
        assert.deepEqual([code, rows["target/batch"], rows["project/vision"]], [0, "healthy", "healthy"]);
        const { granted, mayBorrow, used } = gpus.find(
          ({ project, cluster }) => project === "vision" && cluster === "alpha",
        );
        assert.deepEqual([granted, mayBorrow, used], [2, 3, 2]);
      });

      it("are told which job holds a queue back, where its removal would hang", async () => {
        const sent = /Queue "batch-vision" cannot be deleted while it runs Job vision\/sent/;
        await life.stack.declare({ ...PLATFORM, targets: {} }).fails("up", sent);
        await beta.run("delete job sent -n vision");
        await runs("vision", []);
        await life.stack.declare(PLATFORM).up();
      });
    },
  );
});
