import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { CLI_SUBSCRIPTION_VARIABLE } from "../../../lab/stand-ins/azure/login";
import { SUBSCRIPTION } from "../../../lab/stand-ins/azure/resource-types";
import { merge } from "../../../src/base/data";
import { run } from "../../../src/handlers";
import { platformWith } from "../../support/azure";
import { folderWith } from "../../support/files";
import { volumeClaim } from "../../support/kubectl";
import { lab } from "../../support/lab";
import { ownAzure } from "../../support/own-azure";
import { ownCluster } from "../../support/own-cluster";
import { TestStack } from "../../support/stack";

const [A100, H100] = ["Standard_NC24ads_A100_v4", "Standard_NC40ads_H100_v5"];
const ELSEWHERE = "00000000-0000-0000-0000-000000000002";
const POOLS = {
  busy: { flavor: A100, size: { min: 0, max: 4 } },
  small: { flavor: "Standard_D4s_v5", size: 1 },
  tight: { flavor: A100, size: 2, replacement: "deleteFirst" },
};

describe("what is never lost on Azure", () => {
  const cluster = ownCluster(["aks"], []);
  let [arm, stack] = [];
  let spec = platformWith("kept", { pools: POOLS });

  const withCluster = (train) => merge(spec, { clusters: { train } });
  const change = (train) => stack.declare((spec = withCluster(train)));
  const one = (type) => arm.list().find((it) => it.type === type);
  const pools = (name) =>
    arm.list().filter(({ inputs }) => inputs.nodeLabels && (!name || inputs.nodeLabels["gpu-platform/pool"] === name));
  const urnOf = async (type, name) =>
    (await stack.resources()).find(({ urn }) => urn.endsWith(`:${type}::platform/train/${name}`)).urn;

  /** Expects a run to fail, and to leave Azure as it was. */
  async function refused(args, reason, env = {}) {
    const before = structuredClone(arm.list());
    const { code, output } = await stack.start([...args, "--yes", "--skip-preview"], { env }).done;
    assert.notEqual(code, 0, output);
    assert.match(output, reason);
    assert.deepEqual(arm.list(), before);
    return output;
  }

  /** Calls a handler in this process, with the lab's `az` at hand. */
  async function withAz(call) {
    const saved = { ...process.env };
    Object.assign(process.env, { PATH: lab.env.PATH }, stack.env);
    try {
      return await call();
    } finally {
      for (const key of Object.keys(stack.env)) delete process.env[key];
      Object.assign(process.env, saved);
    }
  }

  before(async () => {
    const azure = await ownAzure(cluster);
    arm = azure.arm;
    // Only a pool that deletes first may need these rights.
    arm.limit({ isHidden: true });
    stack = await TestStack.ofPlatform(spec);
    Object.assign(stack.env, azure.env);
    await stack.up();
  });

  it("replaces nothing for a change made outside, and starts a pool's successor at its present count", async () => {
    const networkProfile = { outboundType: "userAssignedNATGateway", podCidr: "100.64.0.0/15" };
    const linuxProfile = { adminUsername: "admin", ssh: { publicKeys: [{ keyData: "key" }] } };
    arm.edit(one("ManagedCluster").id, { networkProfile, linuxProfile });
    arm.edit(one("VirtualNetwork").id, { addressSpace: { addressPrefixes: ["10.20.0.0/21"] } });
    arm.edit(one("ResourceGroup").id, { location: "northeurope" });
    arm.edit(pools("tight")[0].id, { osSKU: "AzureLinux" });
    arm.edit(pools("small")[0].id, { vmSize: "Standard_D8s_v5" });
    await arm.scale(pools("busy")[0].id, 3);
    const output = await change({ pools: { busy: { flavor: H100 } } }).up("--refresh");
    const replaced = [...output.matchAll(/azure-native:\w+:(\w+ \S+) replaced/g)].map(([, what]) => what);
    assert.deepEqual(replaced, ["AgentPool platform/train/busy"]);
    assert.deepEqual(
      pools("busy").map(({ inputs }) => [inputs.vmSize, inputs.count]),
      [[H100, 3]],
    );
    assert.equal(one("ManagedCluster").inputs.networkProfile.outboundType, "userAssignedNATGateway");
    assert.match(output, /podCidr counts only when the cluster is made, and Azure has 100.64.0.0\/15/);
  });

  it("sends no stale pool with an update of the cluster", async () => {
    const { id, inputs } = one("ManagedCluster");
    arm.edit(id, { agentPoolProfiles: [{ ...inputs.agentPoolProfiles[0], count: 3 }] });
    change({ api: { allowedCidrs: ["198.51.100.0/24"] } });
    await refused(["up"], /changed or gone: system, busy\w+\. Run `pulumi up --refresh`/);
    await stack.up("--refresh");
    const { apiServerAccessProfile, agentPoolProfiles, networkProfile } = one("ManagedCluster").inputs;
    assert.deepEqual(
      [apiServerAccessProfile.authorizedIPRanges, agentPoolProfiles[0].count, networkProfile.outboundType],
      [["198.51.100.0/24"], 3, "userAssignedNATGateway"],
    );
  });

  it("deletes a pool first only once its successor is known to fit, counting what it frees", async () => {
    change({ pools: { tight: { flavor: "Standard_NC48ads_A100_v4" } } });
    await refused(["up"], /can build its replacement failed .*AuthorizationFailed.*or use replacement: createFirst/);
    arm.limit({ quotas: { StandardNCADSA100v4Family: 95 } });
    await refused(["up"], /needs 96 vCPUs of the quota StandardNCADSA100v4Family in westeurope, and 95 would be free/);
    arm.limit({ quotas: { StandardNCADSA100v4Family: 96 } });
    await stack.up();
    assert.deepEqual(
      pools("tight").map(({ inputs }) => inputs.vmSize),
      ["Standard_NC48ads_A100_v4"],
    );
  });

  it("deletes no part of a network that is in use for a new range", async () => {
    stack.declare(merge(spec, { networks: { burst: { cidr: "10.30.0.0/22" } } }));
    // The cluster's own rule would race with the network's.
    const env = { GPU_PLATFORM_FORCE: "cluster-rules/train" };
    await refused(["up"], /subnets are in use: nodes\. Put cidr back/, env);
    // The overridden rule may have recorded the new range before the run stopped, so going back takes the override too.
    const before = structuredClone(arm.list());
    const { code, output } = await stack.declare(spec).start(["up", "--yes", "--skip-preview"], { env }).done;
    assert.equal(code, 0, output);
    assert.deepEqual(arm.list(), before);
    await stack.run("preview");
  });

  it("changes and forgets nothing with a login for another subscription", async () => {
    const urns = async () => (await stack.resources()).map(({ urn }) => urn).sort();
    const before = await urns();
    const pool = before.find((urn) => urn.endsWith("GpuPool::platform/train/small"));
    const reason = new RegExp(`are for subscription ${ELSEWHERE}, and this stack deployed to ${SUBSCRIPTION}`);
    const [byCli, byVariable] = [{ [CLI_SUBSCRIPTION_VARIABLE]: ELSEWHERE }, { ARM_SUBSCRIPTION_ID: ELSEWHERE }];
    await refused(["destroy"], reason, byCli);
    await refused(["destroy", "--target", pool, "--target-dependents"], reason, byVariable);
    const { small, ...others } = spec.clusters.train.pools;
    stack.declare({ ...spec, clusters: { train: { ...spec.clusters.train, pools: others } } });
    await refused(["up", "--target", pool, "--target-dependents"], reason, byCli);
    assert.deepEqual(await urns(), before);
    // As for state that has no gate yet, the resources' own IDs tell.
    const force = { GPU_PLATFORM_FORCE: "region-project/weu" };
    const output = await refused(["up"], reason, { ...byVariable, ...force });
    assert.match(output, /and run with GPU_PLATFORM_FORCE=region-project\/weu/);
    const again = await stack.declare(spec).start(["up", "--yes", "--skip-preview"], { env: force }).done;
    assert.equal(again.code, 0, again.output);
  });

  it("lets the Azure CLI drain and delete only what it has found in the cluster's subscription", async () => {
    const address = { subscriptionId: SUBSCRIPTION, resourceGroup: "kept-weu", cluster: "kept-train" };
    const agentPool = pools("small")[0].inputs.agentPoolName;
    const removal = { handler: "LeftoverRemoval", ...address, pools: [agentPool] };
    await assert.rejects(
      withAz(() => run("create", removal)),
      { message: /was not made for a claim/ },
    );
    const [node] = await cluster.kubectl.names("nodes -l gpu-platform/pool=small");
    const access = { text: cluster.kubeconfig };
    const replacement = { handler: "MachineReplacement", ...address, access, node, agentPool, drainSeconds: 1 };
    await assert.rejects(
      withAz(() => run("create", { ...replacement, subscriptionId: ELSEWHERE })),
      {
        message: new RegExp(`az login\` for subscription ${ELSEWHERE}`),
      },
    );
    assert.equal((await cluster.kubectl.get(`node ${node}`)).spec.unschedulable, undefined);
  });

  it("keeps a replaced pool until the new one offers GPUs", async () => {
    const node = (name, agentPool, gpus) => ({
      apiVersion: "v1",
      kind: "Node",
      metadata: { name, labels: { "gpu-platform/pool": "moving", "kubernetes.azure.com/agentpool": agentPool } },
      status: { allocatable: { "amd.com/gpu": gpus }, conditions: [{ type: "Ready", status: "True" }] },
    });
    const inputs = { access: { text: cluster.kubeconfig }, pool: "moving", agentPool: "new", seconds: 0 };
    const handOver = () => run("create", { handler: "PoolHandover", ...inputs });
    await cluster.kubectl.create(node("new-0", "new", "0"));
    await handOver();
    await cluster.kubectl.create(node("old-0", "old", "1"));
    await assert.rejects(handOver(), { message: /offers no GPUs on new-0, so the old nodes of pool moving stay/ });
    await cluster.kubectl.run("delete node new-0");
    await cluster.kubectl.create(node("new-1", "new", "1"));
    await handOver();
  });

  it("destroys a targeted pool alone", async () => {
    await stack.run(
      "destroy",
      "--yes",
      "--skip-preview",
      "--target-dependents",
      "--target",
      await urnOf("GpuPool", "busy"),
    );
    assert.deepEqual([pools("busy").length, pools().length], [0, 2]);
  });

  it("takes all back after the state is lost", async () => {
    const before = arm.list().map(({ id }) => id);
    await stack.loseState();
    await stack.adopt();
    const ids = (await stack.resources()).map(({ id }) => id);
    assert.deepEqual([before.filter((id) => !ids.includes(id)), pools().length], [[], 3]);
  });

  it("deletes several pools one at a time", async () => {
    const { pools: _, ...train } = spec.clusters.train;
    const aks = { entra: { adminGroups: ["00000000-0000-0000-0000-00000000000a"] } };
    const projects = { vision: { clusters: { train: {} } } };
    await stack.declare({ ...spec, clusters: { train: { ...train, aks } }, projects }).up("--refresh");
    assert.deepEqual(pools(), []);
  });

  it("stops a destroy in another subscription before it reaches what is in the cluster", async () => {
    const { length } = await stack.resources();
    await refused(["destroy"], /are for subscription/, { ARM_SUBSCRIPTION_ID: ELSEWHERE });
    assert.equal((await stack.resources()).length, length);
  });

  it("stops a destroy that cannot log in to look for claims", async () => {
    const claim = volumeClaim("results");
    await cluster.kubectl.create({ ...claim, metadata: { ...claim.metadata, namespace: "vision" } });
    const broken = folderWith({ kubelogin: "#!/bin/sh\necho 'token expired' >&2\nexit 1\n" });
    chmodSync(join(broken, "kubelogin"), 0o755);
    await refused(["destroy"], /token expired/, { PATH: broken + delimiter + lab.env.PATH });
    assert.deepEqual(await cluster.kubectl.names("pvc -n vision"), ["results"]);
  });
});
