import assert from "node:assert/strict";
import { bootedCluster, CONTROL, NEWEST, WORKER } from "../../support/booted";
import { serverIds } from "../../support/openstack";
import { eventually } from "../../support/process";

describe("a small cluster whose servers boot", function () {
  const cluster = bootedCluster(this, [NEWEST]);

  it("is built by a member of the project, without kube-proxy", async () => {
    cluster.allowSsh();
    await cluster.build();
    const { kubectl, guests } = cluster;
    assert.deepEqual(await kubectl.names("nodes"), [CONTROL[0], WORKER]);
    // The add-ons are the boot's last step.
    await eventually(() => guests.run(CONTROL[0], "! systemctl is-active gpu-platform-boot"));
    assert.deepEqual(await kubectl.names("daemonsets -n kube-system"), []);
    const { capacity, allocatable } = (await kubectl.get(`node ${WORKER}`)).status;
    assert.equal(allocatable.cpu, `${capacity.cpu * 1000 - 200}m`);
  });

  it("hands a card to a container, whose log can be read", async () => {
    await cluster.startJob();
    assert.equal(await cluster.jobLog(), "GPU-0");
  });

  it("lets containers on the GPU node lock any amount of memory", async () => {
    const limitOn = async (node) =>
      (await cluster.guests.run(node, "systemctl show containerd --property LimitMEMLOCK")).trim();
    assert.equal(await limitOn(WORKER), "LimitMEMLOCK=infinity");
    assert.notEqual(await limitOn(CONTROL[0]), "LimitMEMLOCK=infinity");
  });

  it("encrypts Secrets in etcd", async () => {
    await cluster.kubectl.run("create secret generic weights --from-literal key=plain-text");
    const stored = await cluster.etcdctl("get /registry/secrets/default/weights");
    assert.match(stored, /k8s:enc:secretbox/);
    assert.doesNotMatch(stored, /plain-text/);
  });

  it("keeps the metadata service closed when that unit restarts", async () => {
    const onWorker = (line) => cluster.guests.run(WORKER, line);
    await onWorker("sudo systemctl restart gpu-platform-close-metadata && systemctl is-active kubelet");
    // These only read the guest's rules, and send nothing.
    assert.equal((await onWorker("ip rule list")).match(/prohibit/g).length, 1);
    assert.equal((await onWorker("sudo iptables -t raw -S OUTPUT")).match(/-j DROP/g).length, 1);
  });

  it("keeps its only control-plane server when told to replace it", async () => {
    const built = await serverIds();
    await cluster.change({ controlPlane: { replace: [CONTROL[0]] } }).fails("up", /only control-plane node/);
    assert.deepEqual(await serverIds(), built);
  });

  it("leaves nothing behind when destroyed", () => cluster.destroy());
});
