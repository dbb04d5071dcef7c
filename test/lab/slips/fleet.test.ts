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
