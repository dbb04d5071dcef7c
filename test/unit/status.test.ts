import assert from "node:assert/strict";
import { endOfLifeFindings, expiryFindings } from "../../src/model/status/findings";
import { driverFindings, maintenanceFinding, poolNodeFinding } from "../../src/model/status/nodes";
import { DAY_MS } from "../../src/model/units";

const node = (allocatable, labels = {}, status = "True") => ({
  metadata: { name: "n", labels },
  status: { allocatable, conditions: [{ type: "Ready", status }] },
});
const pool = (sharing) => ({ gpu: { model: "H100", perNode: 2, resource: "nvidia.com/gpu" }, sharing });

describe("status", () => {
  it("holds what a node offers against its pool", () => {
    const mig = pool({ mig: [{ "1g.10gb": 7 }, {}], replicas: 2 });
    const offers = { "nvidia.com/mig-1g.10gb.shared": "14", "nvidia.com/gpu.shared": "2" };
    const hami = { "nvidia.com/gpu": "10", "nvidia.com/gpumem": "8000" };
    assert.equal(poolNodeFinding(node(offers), mig).health, "healthy");
    assert.match(poolNodeFinding(node({ "nvidia.com/gpu": "1" }), pool()).problem, /offers 1 of 2/);
    assert.match(poolNodeFinding(node(hami), pool({ hami: { tasksPerGpu: 10 } })).problem, /offers 10 of 20/);
    assert.match(poolNodeFinding(node(offers, { "nvidia.com/mig.config.state": "failed" }), mig).problem, /MIG change/);
    assert.match(poolNodeFinding(node(offers, {}, "Unknown"), mig).problem, /not ready/);
  });

  it("follows a driver's roll-out", () => {
    const told = (running, state, driver) => {
      const labels = { "nvidia.com/cuda.driver-version.full": running, "nvidia.com/gpu-driver-upgrade-state": state };
      return driverFindings(node({}, labels), { driver })
        .map(({ health, problem }) => `${health} ${problem}`)
        .join();
    };
    const version = "580.95.05";
    assert.deepEqual(
      [told(version, "", { version }), told(version, "", { version: "580" }), told(version)],
      ["", "", ""],
    );
    assert.match(told("570.1.2", "wait-for-jobs-required", { version }), /^degraded .*570.1.2.*waiting for its jobs/);
    assert.match(told("570.1.2", "", { version, paused: true }), /is paused/);
    assert.match(told("570.1.2", "upgrade-failed", { version }), /^error .*go back/);
  });

  it("takes an empty, cordoned node in maintenance for healthy", () => {
    const closed = { ...node({}), spec: { unschedulable: true } };
    const agent = { metadata: { name: "agent", namespace: "a", ownerReferences: [{ kind: "DaemonSet" }] } };
    assert.equal(maintenanceFinding(closed, [agent]).health, "healthy");
    assert.match(maintenanceFinding(node({}), []).problem, /not cordoned/);
  });

  it("tells of credentials and bundles near their end", () => {
    const health = (days, issuedAt) => expiryFindings("It", days * DAY_MS, 0, issuedAt)[0]?.health;
    assert.deepEqual(
      [health(31), health(29), health(-1), health(1, 0), health(Infinity)],
      [undefined, "degraded", "error", undefined, undefined],
    );
    const bundle = (endOfLife) => endOfLifeFindings({ bundle: "1.0.0", endOfLife }, Date.parse("2027-01-01")).length;
    assert.deepEqual([bundle("2027-02-01"), bundle("2027-06-01"), bundle(undefined)], [1, 0, 0]);
  });
});
