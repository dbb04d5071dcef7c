import assert from "node:assert/strict";
import { formatProblem, ProblemReport } from "../../src/base/problems";
import { planQuota } from "../../src/model/quota/quota";
import { kueueScheduler } from "../../src/model/scheduling/kueue";
import { planned } from "../support/bundles";
import { clusterWith, expectProblems } from "../support/problems";

const withQuota = (quota, project = {}) => ({
  clusters: { c: clusterWith({ p: {} }, { queueing: "kueue" }) },
  projects: { v: { clusters: { c: quota }, ...project } },
});

/** The limits of a quota that draws no problem, and what its queue lists. */
function plan(quota) {
  expectProblems(withQuota(quota));
  const [{ clusterGpus }, report] = [planned({ p: {} }), new ProblemReport()];
  const { hard } = planQuota(quota, { clusterGpus, user: {}, obstacle: ["", ""] }, report, report);
  const queue = kueueScheduler.planQueue(
    { project: "v", namespace: "v", hard, borrowing: {}, clusterGpus, shares: [], settings: {} },
    report,
  );
  assert.deepEqual(report.problems.map(formatProblem), []);
  const [{ resources }] = queue.queues[0].clusterQueue.spec.resourceGroups[0].flavors;
  return { hard, queue: Object.fromEntries(resources.map(({ name, nominalQuota }) => [name, nominalQuota])) };
}

describe("a quota's keys", () => {
  it("limit devices that no pool declares, in the ResourceQuota and in the queue", () => {
    const { hard, queue } = plan({ "vpc.amazonaws.com/efa": 32, "requests.rdma/rdma_shared_device_a": 8 });
    assert.deepEqual([hard["requests.vpc.amazonaws.com/efa"], hard["requests.rdma/rdma_shared_device_a"]], ["32", "8"]);
    assert.deepEqual([queue["vpc.amazonaws.com/efa"], queue["rdma/rdma_shared_device_a"]], ["32", "8"]);
  });

  it("put huge pages of any size in the queue", () =>
    assert.equal(plan({ "hugepages-32Mi": "1Gi" }).queue["hugepages-32Mi"], String(2 ** 30)));

  it("are all that Kubernetes has, with its forms of a quantity", () => {
    const quota = { replicationcontrollers: "20", resourcequotas: "1", "requests.nvidia.com/mig-1g.10gb": "0" };
    const { hard } = plan({ ...quota, pods: "1e3", cpu: ".5", storage: "1Ei" });
    assert.deepEqual(hard, { ...hard, ...quota, pods: "1e3", "requests.cpu": ".5", "requests.storage": "1Ei" });
    const deviceClass = { "gpu.nvidia.com.deviceclass.resource.k8s.io/devices": 0 };
    expectProblems({ ...withQuota(deviceClass), clusters: { c: clusterWith({ p: {} }) } });
  });

  const REFUSED = [
    [{ "nvidia.com/mig-1g.10gb": 1 }, /No pool of this cluster offers/],
    [{ "nvida.com/mig-1g.10gb": 1 }, /No pool of this cluster offers/],
    [{ "rdma/shared_ib": 1 }, /No pool of this cluster offers/],
    [{ "storag/fast": "1Ti" }, /No pool of this cluster offers/],
    [{ "limits.vpc.amazonaws.com/efa": 1 }, /does not limit what pods get\. Write "vpc.amazonaws.com\/efa"/],
    [{ "vpc.amazonaws.com/efa": "500m" }, /not a whole number/],
  ];
  for (const [quota, reason] of REFUSED)
    it(`do not include ${JSON.stringify(quota)}`, () => expectProblems(withQuota(quota), reason));
});

describe("a quota that nothing fits in", () => {
  it("draws a warning for bytes without a unit", () => {
    expectProblems(withQuota({ memory: 64 }), /^warning.*64 means 64 bytes.*64Gi/);
    expectProblems(withQuota({ "storage/fast": "500m" }), /^warning.*0.5 bytes.*500Mi/);
    expectProblems(withQuota({}, { containerDefaults: { limits: { memory: "512m" } } }), /^warning.*512Mi/);
    expectProblems(withQuota({ memory: 2 ** 36, storage: 0, cpu: "500m" }));
  });

  it("is refused if it has no room for the Secrets of tokens", () => {
    const serviceAccounts = { ci: { role: "editor" } };
    expectProblems(withQuota({ secrets: 0 }, { serviceAccounts }), /^projects.*secrets: .*need 1 Secret/);
    expectProblems(withQuota({ "count/secrets": 1 }, { serviceAccounts }), /^warning.*while they are renewed/);
    expectProblems(withQuota({ secrets: 2 }, { serviceAccounts }));
    expectProblems(withQuota({ secrets: 0 }));
  });
});
