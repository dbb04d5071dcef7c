import assert from "node:assert/strict";
import { parseAllDocuments, stringify } from "yaml";
import { formatProblem, ProblemReport } from "../../src/base/problems";
import { planManifests } from "../../src/model/workload/manifests";
import { checkPlatform } from "../../src/platform/check";
import { workloadContextIn } from "../../src/platform/workload-context";
import { Platform } from "../../src/index";
import { fileWith } from "../support/files";
import { declared, unknownKubeconfig } from "../support/mocks";
import { assertProblems, clusterWith } from "../support/problems";
import { CLI, execute } from "../support/process";

const selected = (pool, size, settings) => ({ nodes: undefined, selector: { pool }, size, ...settings });
const platform = (settings = {}, project = {}) => ({
  name: "test",
  clusters: {
    c: clusterWith(
      {
        h100: selected("h100", 8, { fabric: "ib" }),
        racks: selected("racks", 8, { gpu: { model: "GB200", count: 4 }, nvlinkDomain: 4 }),
        theirs: {},
      },
      {
        bundle: "1.1.0",
        queueing: "kueue",
        topology: ["spine", "leaf"],
        fabrics: { ib: { type: "infiniband" } },
        ...settings,
      },
    ),
  },
  organizations: { o: {} },
  datasets: { Corpus: { clusters: ["c"], size: "1Ti", nfs: { server: "10.0.0.1", path: "/corpus" } } },
  projects: {
    p: {
      organization: "o",
      clusters: { c: { "pool/h100": 32, "pool/racks": 32, cpu: 100 } },
      datasets: { Corpus: "readOnly" },
      ...project,
    },
    q: { organization: "o", clusters: { c: { [settings.queueing === "none" ? "nvidia.com/gpu" : "pool/h100"]: 16 } } },
  },
});

function print(request, data = platform()) {
  const { spec, sites } = checkPlatform(data);
  const report = new ProblemReport();
  const planned = planManifests(
    { kind: "job", pool: "h100", ...request },
    workloadContextIn(spec, sites, "p", "c"),
    report,
  );
  return {
    manifests: planned?.manifests,
    template: planned?.manifests.at(-1).spec.template,
    problems: report.problems.map(formatProblem),
  };
}

describe("a printed workload", () => {
  it("has whole nodes, the fabric, shared memory and the project's datasets", () => {
    const { template, problems } = print({ nodes: 4 });
    const [{ resources, volumeMounts, securityContext }] = template.spec.containers;
    assert.deepEqual(
      [problems, resources.limits, securityContext],
      [[], { "nvidia.com/gpu": "8", "rdma/ib": "1" }, undefined],
    );
    assert.deepEqual(
      volumeMounts.map(({ mountPath, readOnly }) => [mountPath, readOnly]),
      [
        ["/dev/shm", undefined],
        ["/datasets/Corpus", true],
      ],
    );
  });

  it("locks memory by a capability only where that is needed and allowed", () =>
    assert.deepEqual(
      print({ nodes: 2 }, platform({}, { podSecurity: "privileged" })).template.spec.containers[0].securityContext,
      { capabilities: { add: ["IPC_LOCK"] } },
    ));

  it("has the limits that a quota on limits demands", () => {
    const data = platform({}, { clusters: { c: { "pool/h100": 8, "limits.memory": "1Ti" } } });
    assert.equal(
      print({ requests: { memory: "64Gi" } }, data).template.spec.containers[0].resources.limits.memory,
      "64Gi",
    );
  });

  it("is a gang under Volcano, and stays in its rack by affinity", () => {
    const unqueued = (settings) =>
      platform({ queueing: "none", topology: undefined, ...settings }, { clusters: { c: { "nvidia.com/gpu": 32 } } });
    const { manifests, template, problems } = print(
      { nodes: 2, pool: "racks" },
      unqueued({ scheduling: { scheduler: "volcano" } }),
    );
    assert.deepEqual(
      [problems, manifests.map(({ kind }) => kind)],
      [[], ["PodGroup", "ComputeDomain", "Service", "Job"]],
    );
    assert.equal(
      template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey,
      "nvidia.com/gpu.clique",
    );
    assertProblems(print({ nodes: 2 }, unqueued()).problems, /warning.*holds GPUs while it waits/);
  });

  for (const [request, ...patterns] of [
    [{ nodes: 6 }, /warning.*granted 32 .* needs 48. It starts only while others' GPUs are idle/],
    [{ nodes: 7 }, /granted 32 of nvidia.com\/gpu in pool h100 and can borrow 16 more, and this job needs 56/],
    [{ nodes: 9, count: 5 }, /room for 8 pods/, /warning/],
    [{ count: 9 }, /One pod can have 8 units/],
    [{ pool: "theirs" }, /granted no cards of pool "theirs". This project may use: h100, racks/],
    [{ pool: "h10" }, /no pool "h10". Did you mean "h100"/],
    [{ pool: undefined }, /Pools h100, racks fit, and a workload stays in one/],
    [{ pool: "racks", nodes: 5 }, /rack of pool "racks" has 4 nodes, not 5.*set racks/],
    [{ pool: "racks", nodes: 7, racks: 2 }, /do not divide into 2/],
    [{ pool: "racks", nodes: 2, count: 2 }, /take whole nodes/],
    [{ nodes: 2, racks: 2 }, /no NVLink racks/],
    [{ nodes: 2, within: "lef" }, /no level .* Did you mean "leaf"/],
    [{ within: "leaf" }, /for a job on several nodes/],
    [{ kind: "jobset" }, /no JobSet operator/],
    [{ kind: "notebook", nodes: 2 }, /runs on one node/],
    [{ kind: "nccl-test", count: 1 }, /would not test the network/],
    [{ nodes: 4, requests: { cpu: 60 } }, /quota of cpu is 200, and this job needs 240/],
    [{ priorityClass: "system-node-critical" }, /cluster's own pods/],
  ])
    it(`gives ${patterns[0]}`, () => assertProblems(print(request).problems, ...patterns));
});

describe("gpu-platform workload", () => {
  const run = (...args) =>
    execute(process.execPath, [CLI, "workload", fileWith(stringify(platform()), "platform.yaml"), ...args]);

  it("prints what a program gets, and keeps the command's words as text", async () => {
    const command = ["echo", "on", "1.10", "a: #b\n---"];
    const { code, stdout } = await run("p", "--pool", "h100", "--nodes", "2", "--name", "no", "--", ...command);
    let manifests;
    await declared(() => {
      const transform = { cluster: (args) => void (args.existing = unknownKubeconfig()) };
      const { projects } = new Platform("platform", { spec: platform(), transform });
      ({ manifests } = projects.p.workload("c", { kind: "job", pool: "h100", nodes: 2, name: "no", command }));
    });
    assert.deepEqual([code, parseAllDocuments(stdout, { version: "1.1" }).map((it) => it.toJS())], [0, manifests]);
  });

  for (const [args, exit, pattern] of [
    [["p", "--pool", "h100", "--gpus", "9"], 1, /^--gpus: One pod can have 8/],
    [["p", "--nodes", "many"], 2, /^--nodes: .*whole number/],
    [["pp"], 1, /no project "pp". Did you mean "p"/],
    [["p", "--cluster", "far"], 1, /not on cluster "far"/],
  ])
    it(`prints nothing, and exits with ${exit}, for ${args.join(" ")}`, async () => {
      const { code, stdout, output } = await run(...args);
      assert.deepEqual([code, stdout], [exit, ""]);
      assert.match(output, pattern);
    });
});
