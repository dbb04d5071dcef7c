import assert from "node:assert/strict";
import { mapValues, merge } from "../../../src/base/data";
import { arm, azureNow, ofType, platformWith } from "../../support/azure";
import { kubectlOf, PROGRAM } from "../../support/kubeadm";
import { lifecycle } from "../../support/lifecycle";
import { reviewOf } from "../../support/review";
import { TestStack } from "../../support/stack";
import { parse } from "yaml";

const BASE = { flavor: "Standard_NC24ads_A100_v4", size: 1 };
const AUTOSCALED = { size: { min: 0, max: 4 } };

/** A pool for each field: how it starts, and how it changes. */
const REPLACING = {
  flavor: [{}, { flavor: "Standard_NC40ads_H100_v5" }],
  disk: [{}, { bootVolume: { size: "512Gi" } }],
  diskType: [{ bootVolume: { size: "64Gi" } }, { bootVolume: { size: "64Gi", type: "ephemeral" } }],
  zone: [{}, { zone: "1" }],
  zones: [{ zones: ["1"] }, { zones: ["1", "2"] }],
  spot: [AUTOSCALED, { spot: true }],
  price: [{ ...AUTOSCALED, spot: true }, { spot: { maxPrice: 1.5 } }],
  eviction: [{ ...AUTOSCALED, spot: true }, { spot: { eviction: "deallocate" } }],
  placement: [{}, { placementGroup: "near" }],
  driver: [{}, { azureDriver: true }],
  os: [{ azureDriver: true }, { os: "azureLinux" }],
  maxPods: [{}, { nodeSettings: { maxPods: 50 } }],
  tight: [{ replacement: "deleteFirst" }, { zone: "2" }],
};
const UPDATING = {
  size: [{}, { size: 2 }],
  scaling: [{}, AUTOSCALED],
  fixed: [AUTOSCALED, { size: 2 }],
  sharing: [AUTOSCALED, { sharing: { mig: { "1g.10gb": 7 } } }],
  marks: [{}, { labels: { team: "a" }, taints: [{ key: "team" }], tags: { "example.com/cost": "a" } }],
  surge: [{}, { maxSurge: 1, drainTimeout: "1h" }],
  pace: [{}, { maxUnavailable: 2 }],
  power: [{}, { power: "off" }],
  version: [{ version: "1.34" }, { version: "1.35" }],
};
const CASES = { ...REPLACING, ...UPDATING };

describe("the pools of an AKS cluster", () => {
  const platform = (pools, settings = {}) => platformWith("pools", { pools, ...settings });
  const before = mapValues(CASES, ([first]) => ({ ...BASE, ...first }));
  const after = mapValues(CASES, ([first, second]) => ({ ...BASE, ...first, ...second }));
  const poolNamed = async (name) =>
    (await ofType("AgentPool")).filter(({ inputs }) => inputs.nodeLabels?.["gpu-platform/pool"] === name);

  lifecycle(
    () => TestStack.ofPlatform(platform(before), PROGRAM),
    (life) => {
      const projects = { vision: { clusters: { train: {} } } };
      let spec;
      const stepsOnAzure = async () =>
        (await life.stack.plan()).filter((step) => / (AgentPool|ManagedCluster) /.test(step));

      it("take a change to any field as an update or a replacement, as previewed", async () => {
        life.stack.declare(platform(after));
        const expected = Object.keys(CASES).map(
          (name) => `${name in REPLACING ? "replace" : "update"} AgentPool platform/train/${name}`,
        );
        assert.deepEqual(await stepsOnAzure(), expected.sort());
        assert.ok(life.stack.deployed, "diff is compared with the review");
        const [{ ids }] = (await reviewOf(life.stack, "--fail-on", "pools")).tripped;
        assert.deepEqual(
          ids.toSorted(),
          Object.keys(REPLACING)
            .map((name) => `pool/train/${name}`)
            .sort(),
        );
        const output = await life.stack.up();
        const firstStep = (name) => new RegExp(`AgentPool platform/train/${name} (creating|deleting)`).exec(output)[1];
        assert.deepEqual([firstStep("zone"), firstStep("tight")], ["creating", "deleting"]);
        assert.equal((await poolNamed("zone")).length, 1);
      });

      it("come, go and change order without touching the cluster or each other", async () => {
        const { size, ...rest } = after;
        life.stack.declare(platform({ added: BASE, ...Object.fromEntries(Object.entries(rest).reverse()) }));
        assert.deepEqual(await stepsOnAzure(), [
          "create AgentPool platform/train/added",
          "delete AgentPool platform/train/size",
        ]);
      });

      it("leave the count to the autoscaler", async () => {
        const [{ inputs }] = await poolNamed("scaling");
        await arm("put", "AgentPool", { ...inputs, count: 3 });
        const scaling = merge(after.scaling, { size: { max: 5 } });
        await life.stack.declare(platform({ scaling, size: after.size, version: after.version })).up("--refresh");
        const [{ inputs: now }] = await poolNamed("scaling");
        assert.deepEqual([now.count, now.maxCount], [3, 5]);
      });

      it("are refused what AKS would refuse, and nothing is deleted then", async () => {
        const existing = await azureNow("pools");
        await life.stack
          .declare(platform({ new: { ...BASE, power: "off" } }))
          .fails("up", /can only stop a pool that runs/);
        await life.stack.declare(platform({}, { version: "1.37" })).fails("up", /would skip a minor/);
        await life.stack.declare(platform({}, { podCidr: "100.80.0.0/16" })).fails("up", /podCidr cannot change/);
        assert.deepEqual(await azureNow("pools"), existing);
      });

      it("follow an upgrade, on a cluster that moves to Entra with a kubeconfig that never prompts", async () => {
        const aks = {
          entra: { adminGroups: ["00000000-0000-0000-0000-00000000000a"] },
          nodeOsUpgrades: "securityPatch",
          maintenance: { day: "sunday", start: 2 },
          systemPool: { size: 3 },
        };
        assert.equal((await ofType("ManagedCluster"))[0].inputs.autoUpgradeProfile.nodeOSUpgradeChannel, "None");
        const output = await life.stack
          .declare(
            (spec = { ...platform({ size: after.size, version: after.version }, { version: "1.36", aks }), projects }),
          )
          .up("--refresh");
        assert.match(output, /aks.systemPool counts only when the cluster is made/);
        assert.deepEqual((await ofType("AgentPool")).map(({ inputs }) => inputs.orchestratorVersion).sort(), [
          "1.35",
          "1.36",
        ]);
        assert.match((await life.stack.outputs()).kubeconfig, /azurecli/);
        assert.equal((await (await kubectlOf(life.stack)).names("nodes")).length, 4);
      });

      it("are reached by people through their own Entra login", async () => {
        const { code, stdout, output } = await life.stack.command("kubeconfig", "platform.yaml", "vision");
        assert.equal(code, 0, output);
        const [{ user }] = parse(stdout).users;
        assert.deepEqual([Object.keys(user), user.exec.command, user.exec.env], [["exec"], "kubelogin", undefined]);
        assert.ok(user.exec.args.includes("azurecli"));
      });

      it("give one machine back for another, once, and survive a rename", async () => {
        const kubectl = await kubectlOf(life.stack);
        const nodes = () => kubectl.names("nodes -l gpu-platform/pool=size");
        const [faulty, sound] = await nodes();
        const size = { ...after.size, replace: [faulty] };
        const withPools = (pools) =>
          life.stack.declare({ ...spec, clusters: { train: { ...spec.clusters.train, pools } } });
        await withPools({ size, version: after.version }).up();
        const repaired = await nodes();
        assert.deepEqual([repaired.length, repaired.includes(faulty), repaired.includes(sound)], [2, false, true]);
        await withPools({ big: { ...size, renamedFrom: "size" }, version: after.version }).up();
        assert.deepEqual(await nodes(), repaired);
      });

      it("meet a stand-in that fails as ARM does", async () => {
        const [{ inputs: one }, { inputs: other }] = await ofType("AgentPool");
        await assert.rejects(arm("put", "AgentPool", { ...one, maxPods: 30 }), /PropertyChangeNotAllowed/);
        await assert.rejects(arm("create", "AgentPool", one), /already existing/);
        const [{ inputs: cluster }] = await ofType("ManagedCluster");
        const agentPoolProfiles = [{ name: "unknown" }];
        await assert.rejects(
          arm("put", "ManagedCluster", { ...cluster, agentPoolProfiles }),
          /new agent pool was introduced/,
        );
        const outcomes = await Promise.allSettled([one, other].map((pool) => arm("put", "AgentPool", pool)));
        assert.match(outcomes.map(({ reason }) => reason?.message).join(), /OperationNotAllowed/);
      });
    },
    () => azureNow("pools"),
  );
});
