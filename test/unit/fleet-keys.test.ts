import assert from "node:assert/strict";
import { merge } from "../../src/base/data";
import { declaredPlatform } from "../../src/file/declared-platform";
import { loadPlatform } from "../../src/file/load";
import { vnpuResource } from "../../src/model/gpu/vnpu";
import { checkPlatform } from "../../src/platform/check";
import { reviewFiles } from "../../src/review/files/review-files";
import { planned } from "../support/bundles";
import { clusterWith, expectProblems } from "../support/problems";

const H100 = { model: "H100-80GB", count: 8 };
const cluster = (pools, settings) => ({ clusters: { c: clusterWith(pools, { bundle: "1.1.0", ...settings }) } });

describe("the keys of a fleet", () => {
  it("need bundle 1.1.0", () => {
    const old = cluster({ a: { scratch: { path: "/mnt" } } }, { bundle: "1.0.0", monitoring: {}, nodeHealth: {} });
    expectProblems(
      old,
      /monitoring: This needs the app gpu-monitoring. Use bundle 1.1.0/,
      /nodeHealth: This needs/,
      /scratch: This needs/,
    );
  });

  it("point the exporter and the rules at the cluster's own Prometheus, and install none", () => {
    const monitoring = { external: { service: "metrics/main:9090", labels: { release: "own" } } };
    const { apps } = planned({ a: {} }, { bundle: "1.1.0", monitoring });
    assert.deepEqual([apps["kube-prometheus-stack"], apps["prometheus-operator"].isExternal], [undefined, true]);
    assert.deepEqual(apps["gpu-monitoring"].objects[0].metadata, {
      name: "gpu-platform",
      namespace: "metrics",
      labels: { release: "own" },
    });
    assert.deepEqual(apps["gpu-operator"].chart.values.dcgmExporter.serviceMonitor.additionalLabels, {
      release: "own",
    });
  });

  it("warn when maintenance leaves too few cards for the quotas, and not before", () => {
    const withOut = (maintenance) => ({
      ...cluster({ a: { nodes: ["n1", "n2", "n3"], gpu: H100, maintenance } }),
      projects: { p: { clusters: { c: { "nvidia.com/gpu": 16 } } } },
    });
    expectProblems(withOut(["n1"]));
    expectProblems(withOut(["n1", "n2"]), /maintenance: .*Maintenance leaves too few cards. 16 is more than the 8/);
  });

  it("refuse two default classes, and a dataset with two sources or none", () => {
    const storageClasses = { a: { provisioner: "x", default: true }, b: { provisioner: "x", default: true } };
    expectProblems(cluster({}, { storageClasses }), /a, b are each the default/);
    expectProblems({ ...cluster({}), datasets: { d: { clusters: ["c"], size: "1Ti" } } }, /either on nfs or on csi/);
  });

  it("make a review say that replacing nodes loses their scratch volumes", () => {
    const spec = JSON.parse(JSON.stringify(loadPlatform("test/changes/spare.yaml").spec));
    const withPool = (l4) => merge(spec, { clusters: { built: { bundle: "1.1.0", pools: { l4 } } } });
    const replaced = (pool) => {
      const sides = [pool, { ...pool, zone: "b" }].map((it) =>
        declaredPlatform(checkPlatform(withPool(it), 0, { withDeclarations: true })),
      );
      const [{ headline, losses }] = reviewFiles(...sides).destructive;
      return [headline, losses];
    };
    assert.deepEqual(replaced({}), ["Replaces pool built/l4: 1 node, 1 L4 GPU", ["pools"]]);
    assert.deepEqual(replaced({ scratch: { path: "/mnt" } }), [
      "Replaces pool built/l4: 1 node, 1 L4 GPU, and their scratch volumes",
      ["data", "pools"],
    ]);
  });
});

describe("Ascend", () => {
  const npus = (vnpu, model = "Ascend910B3") => ({
    gpu: { model, count: 8 },
    sharing: { vnpu },
    labels: { workerselector: "dls-worker-node" },
  });
  const apps = { "ascend-mindcluster": { repository: "https://charts.example.com" } };

  it("names vNPUs as its device plugin does", () => {
    const names = ["vir02", "vir04_3c", "vir04_3c_ndvpp", "vir12_3c_32g", "vir10_4c_16g_m"].map((it) =>
      vnpuResource("", it),
    );
    assert.deepEqual(names, ["-2c", "-4c.3cpu", "-4c.3cpu.ndvpp", "-12c.3cpu.32g", "-10c.4cpu.16g.dvpp"]);
  });

  it("holds templates against the chip, and grants against the templates", () => {
    expectProblems(
      cluster({ a: npus({ vir06_1c_16g: 1 }) }, { apps }),
      /has no template "vir06_1c_16g". Use one of: vir05_1c_16g/,
    );
    expectProblems(
      cluster({ a: npus({ vir05_1c_16g: 3, vir10_3c_32g: 1 }) }, { apps }),
      /take 25 AI cores, and a chip of Ascend910B3 has 20/,
    );
    expectProblems(cluster({ a: npus({ vir02: 1 }, "L4") }), /L4 has no vNPUs/);
    const projects = { p: { clusters: { c: { "huawei.com/Ascend910-5c.1cpu.16g": 33 } } } };
    expectProblems(
      { ...cluster({ a: { ...npus({ vir05_1c_16g: 4 }), nodes: ["n1"] } }, { apps }), projects },
      /33 is more than the 32/,
    );
  });

  it("needs a source for its chart, and its label on the nodes", () => {
    const pool = { gpu: { model: "Ascend910", count: 8 } };
    expectProblems(
      cluster({ a: pool }, { apps: { "ascend-mindcluster": "on" } }),
      /Huawei has no repository/,
      /Add workerselector: dls-worker-node/,
    );
  });
});
