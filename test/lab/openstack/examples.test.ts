import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { GpuPool, Region } from "pulumi-gpu-platform";
import { parse } from "yaml";
import { ROOT } from "../../../lab/paths";
import { offers } from "../../support/charts";
import { needsKubernetesImages } from "../../support/kubeadm";
import { lab } from "../../support/lab";
import { declared, unknownKubeconfig } from "../../support/mocks";
import { ownAzure } from "../../support/own-azure";
import { ownCluster } from "../../support/own-cluster";
import { ProjectStack, projectWith } from "../../support/project";
import { CLI, execute } from "../../support/process";

const EXAMPLES = readdirSync(join(ROOT, "examples"), { withFileTypes: true }).flatMap((it) =>
  it.isDirectory() ? it.name : [],
);
/** Any other folder of examples/ gets a first run here. */
const WITH_TESTS_OF_THEIR_OWN = ["aks-gpu-pool", "own-stack", "split-stacks"];
/** Some of the types that each first run must make. */
const EXPECTED = {
  "platform-file": ["Platform", "ServiceAccountToken"],
  components: ["NodeMarks", "Deployment"],
  "openstack-servers": ["Instance"],
};

const lacking = (expected, made) => expected.filter((type) => !made.includes(type));

async function exampleStack(name, env) {
  const stack = await ProjectStack.in(projectWith({ [`examples/${name}`]: "." }), env);
  appendFileSync(
    join(stack.folder, "Pulumi.dev.yaml"),
    `config: { "${name}:mirror": "${lab.env.GPU_PLATFORM_MIRROR}" }\n`,
  );
  return stack;
}

describe("projects to start from", () => {
  const cluster = ownCluster(["train", "shop"], ["gpu-1", "gpu-2", "gpu-3"]);

  for (const name of EXAMPLES.filter((name) => !WITH_TESTS_OF_THEIR_OWN.includes(name))) {
    describe(`examples/${name}`, () => {
      if (readFileSync(join(ROOT, "examples", name, "package.json"), "utf8").includes("@pulumi/openstack"))
        needsKubernetesImages();

      it("runs", async () => {
        const made = await (await exampleStack(name, { ...cluster.env, OS_CLOUD: "lab" })).firstRun();
        assert.ok(EXPECTED[name], `Say in EXPECTED what it makes: ${[...new Set(made)]}`);
        assert.deepEqual(lacking(EXPECTED[name], made), []);
      });
    });
  }

  describe("examples/aks-gpu-pool", () => {
    let arm, stack, owned, subnet;
    const pools = () => arm.list().filter(({ type }) => type === "AgentPool");

    function withSecondPool(name, keys = {}) {
      const example = readFileSync(join(ROOT, "examples/aks-gpu-pool/index.ts"), "utf8");
      const args = JSON.stringify({ flavor: "Standard_D4s_v5", size: 2, ...keys });
      const second = `new GpuPool("${name}", { cluster, aksCluster: { region, name: "shop" }, ...${args} });`;
      return stack.write("index.ts", example + second);
    }

    it("takes only a region with a resource group, and no key that needs a cluster of ours", async () => {
      const poolWith = (azure, keys = {}) =>
        declared(() => {
          const aksCluster = {
            region: new Region("weu", { azure: { location: "westeurope", ...azure } }),
            name: "shop",
          };
          new GpuPool("t4", {
            cluster: unknownKubeconfig(),
            aksCluster,
            flavor: "Standard_NC4as_T4_v3",
            size: 1,
            ...keys,
          });
        });
      await assert.rejects(
        poolWith({}),
        /aksCluster.region: It names no Azure resource group. Set azure.resourceGroup/,
      );
      await assert.rejects(
        poolWith({ resourceGroup: "shop" }, { version: "1.34", placementGroup: "near", nodes: ["a"] }),
        /has 3 problems:\n {2}version: .*\n {2}placementGroup: .*\n {2}nodes: /,
      );
    });

    it("stops at preview while Azure has no such cluster", async () => {
      const azure = await ownAzure(cluster);
      [arm, stack] = [azure.arm, await exampleStack("aks-gpu-pool", { ...cluster.env, ...azure.env })];
      await stack.fails("preview", /no AKS cluster "shop" in resource group "shop".*Check both names/);
    });

    it("adds a pool in the cluster's subnet, whose node offers shares", async () => {
      const group = { resourceGroupName: "shop", location: "westeurope" };
      await arm.create("ResourceGroup", group);
      await arm.create("VirtualNetwork", { ...group, virtualNetworkName: "shop" });
      await arm.create("Subnet", { ...group, virtualNetworkName: "shop", subnetName: "nodes" });
      const { outputs } = await arm.create("UserAssignedIdentity", { ...group, resourceName: "shop" });
      const idOf = (wanted) => arm.list().find(({ type }) => type === wanted).id;
      subnet = idOf("Subnet");
      await arm.create("RoleAssignment", {
        ...outputs,
        scope: subnet,
        principalType: "ServicePrincipal",
        roleAssignmentName: "shop",
      });
      await arm.create("ManagedCluster", {
        ...group,
        resourceName: "shop",
        kubernetesVersion: "1.34",
        identity: { type: "UserAssigned", userAssignedIdentities: [idOf("UserAssignedIdentity")] },
        agentPoolProfiles: [{ name: "system", mode: "System", vnetSubnetID: subnet }],
      });
      owned = structuredClone(arm.list());

      // Azure refuses two writes at once, so a second pool shows that they are ordered.
      await withSecondPool("cpu").up();
      const [{ inputs }, ...others] = pools();
      assert.equal(others.length, 1);
      assert.deepEqual([inputs.vnetSubnetID, inputs.orchestratorVersion, inputs.maxCount], [subnet, undefined, 4]);
      await offers(cluster.kubectl, `aks-${inputs.agentPoolName}-0`, { "nvidia.com/gpu.shared": "2" });
    });

    it("renames a pool in place, drains one of its nodes and replaces the other", async () => {
      const { agentPoolName } = pools()[1].inputs;
      const [drained, replaced] = [0, 1].map((place) => `aks-${agentPoolName}-${place}`);
      await withSecondPool("batch", { renamedFrom: "cpu", maintenance: [drained], replace: [replaced] }).up();
      const { items } = await cluster.kubectl.get(`nodes -l kubernetes.azure.com/agentpool=${agentPoolName}`);
      const isCordoned = Object.fromEntries(items.map(({ metadata, spec }) => [metadata.name, !!spec.unschedulable]));
      assert.deepEqual([items.length, isCordoned[drained], isCordoned[replaced]], [2, true, undefined]);
    });

    it("leaves what its owner had, as it was", async () => {
      await stack.destroy();
      assert.deepEqual(arm.list(), owned);
    });
  });

  // install.test.ts deploys the third kind, for an existing cluster.
  describe("gpu-platform init", () => {
    async function initialized(flags, env = {}) {
      const folder = projectWith();
      const args = [CLI, "init", folder, "--name", "starter", ...flags.split(" ")];
      const { code, output } = await execute(process.execPath, args);
      assert.equal(code, 0, output);
      appendFileSync(join(folder, "dev.yaml"), `mirror: ${lab.env.GPU_PLATFORM_MIRROR}\n`);
      return ProjectStack.in(folder, env);
    }

    it("writes a project that runs on Azure", async () => {
      const stack = await initialized("--on azure", (await ownAzure(cluster)).env);
      assert.deepEqual(
        lacking(["ManagedCluster", "AgentPool", "Release", "ResourceQuota"], await stack.firstRun()),
        [],
      );
    });

    describe("for OpenStack", () => {
      needsKubernetesImages();

      it("writes a project that runs", async () => {
        const stack = await initialized(
          "--on openstack --cloud lab --control-plane-flavor cpu.medium --flavor gpu.small --gpus-per-node 1",
        );
        // The lab's guests serve the API on loopback.
        const platform = parse(readFileSync(join(stack.folder, "dev.yaml"), "utf8"));
        platform.clusters.main.api = { address: "127.8.255.1", names: ["127.8.255.1"] };
        stack.write("dev.yaml", JSON.stringify(platform));
        assert.deepEqual(lacking(["Instance", "Member", "Release", "ResourceQuota"], await stack.firstRun()), []);
      });
    });
  });
});
