import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { merge } from "../../../src/base/data";
import { gamma, pod } from "../../support/kubectl";
import { eventually } from "../../support/process";
import { reviewOf, statusOf } from "../../support/review";
import { TestStack } from "../../support/stack";

const NODE = "g1";
const PLATFORM = {
  clusters: {
    gamma: {
      existing: { context: "gamma" },
      bundle: "1.1.0",
      monitoring: {},
      nodeHealth: { cordon: true },
      storageClasses: { fast: { provisioner: "csi.weka.io", parameters: { tier: "hot" } } },
      snapshotClasses: { weka: { driver: "csi.weka.io" } },
      pools: {
        h100: { nodes: [NODE], gpu: { model: "H100-80GB", count: 8 }, scratch: { path: "/mnt/nvme" }, hourlyPrice: 16 },
      },
    },
  },
  datasets: {
    corpus: { clusters: ["gamma"], size: "1Ti", csi: { driver: "csi.weka.io", volumeHandle: "weka/v2/corpus" } },
  },
  projects: { vision: { clusters: { gamma: { "nvidia.com/gpu": 8 } }, datasets: { corpus: "readOnly" } } },
};
const FAULT = {
  type: "GpuMemWatch",
  status: "True",
  reason: "GpuMemWatchIsNotHealthy",
  message: "ErrorCode:DCGM_FR_VOLATILE_DBE_DETECTED GPU:3",
};

describe("a fleet with monitoring, node health and storage", () => {
  let stack;
  const changed = (gamma) => stack.declare(merge(PLATFORM, { clusters: { gamma } }));
  const setCondition = (condition) =>
    gamma.run([
      "patch",
      "node",
      NODE,
      "--subresource",
      "status",
      "-p",
      JSON.stringify({ status: { conditions: [condition] } }),
    ]);

  before(async () => {
    stack = await TestStack.ofPlatform(PLATFORM);
    await stack.up();
  });
  after(async () => {
    await setCondition({ type: FAULT.type, $patch: "delete" });
    await gamma.try(`annotate node ${NODE} quarantineHealthEvent-`);
    await gamma.run(`uncordon ${NODE}`);
    await gamma.try("delete pods --all -n vision");
    await stack?.destroy();
    await gamma.try("delete crd prometheusrules.monitoring.coreos.com podmonitors.monitoring.coreos.com");
  });

  it("has its rules, its classes and a bound claim for the dataset, whose driver no pod may name", async () => {
    assert.deepEqual(await gamma.names("prometheusrules -n monitoring"), ["gpu-platform"]);
    assert.deepEqual(await gamma.names("volumesnapshotclasses"), ["weka"]);
    assert.deepEqual((await gamma.get("storageclass scratch-h100")).parameters, { nodePath: "/mnt/nvme" });
    await eventually(async () => assert.equal((await gamma.get("pvc corpus -n vision")).status.phase, "Bound"));
    const inline = pod("inline", {}, { volumes: [{ name: "data", csi: { driver: "csi.weka.io" } }] });
    await eventually(() =>
      gamma.refuses("create --dry-run=server -n vision -f -", /This driver holds dataset corpus/, inline),
    );
  });

  it("shows a failing node in status and on the page, with its fault, its work and the line to add", async () => {
    await gamma.place(merge(pod("train", { "nvidia.com/gpu": 2 }), { metadata: { namespace: "vision" } }));
    await setCondition(FAULT);
    const { code, rows } = await statusOf(stack);
    const expected = `Node ${NODE} is failing: GpuMemWatch (${FAULT.message}). It runs pod vision/train. To empty it, give the pool \`maintenance: [${NODE}]\`.`;
    assert.deepEqual([code, rows["pool/gamma/h100"]], [3, `error ${expected}`]);
    const { stdout, output } = await stack.command("report", "platform.yaml", "--json", "--html", "page.html");
    const { totals, projects } = JSON.parse(stdout || assert.fail(output));
    assert.deepEqual([totals.now.broken, projects[0].inUse], [8, 2]);
    assert.match(
      readFileSync(join(stack.folder, "page.html"), "utf8"),
      new RegExp(`<b>${NODE}</b> in gamma/h100 is failing. GpuMemWatch`),
    );
  });

  it("keeps the cordon after maintenance while NVSentinel wants it, and replaces a class whose parameters change", async () => {
    changed({ pools: { h100: { maintenance: [NODE] } }, storageClasses: { fast: { parameters: { tier: "cold" } } } });
    assert.match(JSON.stringify((await reviewOf(stack)).destructive), /"replace","type":"StorageClass"/);
    await stack.up();
    assert.deepEqual((await gamma.get("storageclass fast")).parameters, { tier: "cold" });
    await gamma.run(`annotate node ${NODE} quarantineHealthEvent=[]`);
    await changed({}).up();
    assert.equal((await gamma.get(`node ${NODE}`)).spec.unschedulable, true);
  });
});

describe("a platform in parts, by a rule", () => {
  const program = `
    const pulumi = require("@pulumi/pulumi");
    const { Platform } = require("pulumi-gpu-platform");
    const outputsOf = (part) => new pulumi.StackReference("organization/test/fleet-" + part).getOutput("partOutputs");
    const part = pulumi.getStack().replace("fleet-", "");
    exports.partOutputs = new Platform("platform", { file: "platform.yaml", part, outputsOf }).partOutputs;`;
  const spec = {
    parts: { base: ["clusters"], team: { holds: ["projects"], per: "entry" } },
    bundles: { "9.0.0": { apps: { extras: { manifest: "./extras.yaml" } } } },
    clusters: { gamma: { existing: { context: "gamma" }, bundle: "9.0.0" } },
    projects: { speech: { clusters: { gamma: { cpu: 1 } } } },
  };
  const inStack = (command, part) => stack.run(command, "--yes", "--skip-preview", "--stack", `fleet-${part}`);
  let stack;

  before(async () => {
    stack = await TestStack.ofPlatform(spec, program);
    stack.write("extras.yaml", "{ apiVersion: v1, kind: ConfigMap, metadata: { name: extra } }");
    for (const part of ["base", "team-speech"]) {
      await stack.run("stack", "init", `fleet-${part}`);
      await inStack("up", part);
    }
  });
  after(() => inStack("destroy", "base"));

  it("has one status for all its stacks, which finds what a manifest has lost", async () => {
    await gamma.run("delete configmap extra");
    const { stdout, output } = await stack.cli("status", "platform.yaml", "--stack", "fleet-{part}", "--json").done;
    const rows = Object.fromEntries(
      JSON.parse(stdout || assert.fail(output)).components.map(({ id, health, problems }) => [
        id,
        `${health} ${problems}`,
      ]),
    );
    assert.match(rows["bundle/gamma"], /^error App extras lacks configmaps\/extra/);
    assert.deepEqual([rows["cluster/gamma"], rows["project/speech"]], ["healthy ", "healthy "]);
  });

  it("removes the last project of a part in that part's own run", async () => {
    stack.declare({ ...spec, projects: {} });
    assert.match(await inStack("up", "team-speech"), /Part "team-speech" holds nothing/);
    await eventually(async () => assert.ok(!(await gamma.names("namespaces")).includes("speech")));
  });
});
