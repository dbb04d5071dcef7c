import assert from "node:assert/strict";
import { parse } from "yaml";
import { OpenStackApi } from "../../../clouds/openstack/client/api";
import { merge } from "../../../src/base/data";
import { lifecycle } from "../../support/lifecycle";
import {
  addImage,
  admin,
  adminAuth,
  assertGuardedFirst,
  cloudNow,
  needsOpenStack,
  neutron,
  regionWith,
  serverIds,
  serverName,
  servers,
  UBUNTU,
} from "../../support/openstack";
import { TestStack } from "../../support/stack";

const PROGRAM = `
const { Platform } = require("pulumi-gpu-platform");
const { computePools, networks, regions } = new Platform("platform", { file: "platform.yaml" });
exports.pools = Object.fromEntries(Object.values(computePools).map(({ name, servers, health }) => [name, { servers, health }]));
exports.vlans = Object.values(networks).map(({ vlan }) => vlan);
exports.cloudsYaml = regions.lon.tenants.vision.cloudsYaml;
`;

const SSH = { protocol: "tcp", port: 22, from: ["10.0.0.0/8", "network"] };
const PEERS = { protocol: "any", from: ["pool"] };
const [FIRST, SECOND, THIRD] = [0, 1, 2].map((place) => serverName("test-slurm", place));
const LOGIN = serverName("test-login", 0);

const PLATFORM = {
  regions: regionWith({ vlans: { physicalNetwork: "physnet1", ranges: ["100-199"] }, tenants: { vision: {} } }),
  networks: {
    core: { region: "lon", cidr: "10.10.0.0/22", dns: ["10.0.0.53"] },
    own: { region: "lon", cidr: "10.20.0.0/24", project: "vision" },
  },
  organizations: { research: { quota: { servers: 5, publicIps: 2 } } },
  projects: { vision: { organization: "research" } },
  computePools: {
    slurm: {
      network: "core",
      flavor: "gpu.small",
      size: 2,
      image: UBUNTU,
      firewall: [SSH, PEERS],
      antiAffinity: "hard",
      allowedAddresses: ["10.10.3.9"],
      userData: "abcd",
    },
    login: {
      network: "own",
      flavor: "cpu.small",
      size: 1,
      image: UBUNTU,
      publicIps: true,
      bootVolume: { size: "10Gi" },
      userData: { secret: "userData" },
    },
  },
};

describe("a region with two networks and two compute pools", () => {
  needsOpenStack();
  const USER_DATA = "#cloud-config\npassword: in-user-data";

  lifecycle(
    async () => {
      const stack = await TestStack.ofPlatform(PLATFORM, PROGRAM);
      await stack.setSecret("userData", USER_DATA);
      assert.equal((await stack.plan()).filter((step) => step.startsWith("create Instance")).length, 3);
      return stack;
    },
    (life) => {
      let spec = PLATFORM;
      const change = (over) => life.stack.declare((spec = merge(spec, over)));
      const slurm = (settings) => change({ computePools: { slurm: settings } });
      const server = async (name) => (await servers()).find((it) => it.name === name);
      const userDataOf = async (name) => atob((await server(name))["OS-EXT-SRV-ATTR:user_data"]);
      const tenantLogin = async () =>
        OpenStackApi.connect({ auth: parse((await life.stack.outputs()).cloudsYaml).clouds.cloud.auth });

      it("has the login checked before any object would be deleted", async () =>
        assertGuardedFirst(await life.stack.resources()));

      it("lays out the networks on the lowest VLANs", async () => {
        assert.deepEqual((await life.stack.outputs()).vlans.sort(), [100, 101]);
        const [subnet] = await neutron("subnets", { name: "test-core" });
        assert.deepEqual(subnet.allocation_pools, [{ start: "10.10.0.2", end: "10.10.2.255" }]);
        assert.deepEqual(subnet.dns_nameservers, ["10.0.0.53"]);
        assert.deepEqual(subnet.tags.sort(), ["gpu-platform:owner=network-core", "gpu-platform=test"]);
      });

      it("builds the servers as declared", async () => {
        const { pools } = await life.stack.outputs();
        assert.deepEqual(
          [pools.slurm.health, Object.keys(pools.slurm.servers).sort()],
          ["healthy", [FIRST, SECOND].sort()],
        );
        assert.match(pools.login.servers[LOGIN].publicAddress, /^203\.0\.113\./);
        assert.notEqual((await server(FIRST))["OS-EXT-SRV-ATTR:host"], (await server(SECOND))["OS-EXT-SRV-ATTR:host"]);
        assert.equal((await server(LOGIN))["os-extended-volumes:volumes_attached"].length, 1);
        assert.deepEqual([await userDataOf(FIRST), await userDataOf(LOGIN)], ["abcd", USER_DATA]);
        assert.equal((await neutron("ports", { name: FIRST }))[0].allowed_address_pairs[0].ip_address, "10.10.3.9");
      });

      it("gives the tenant a credential that sees its own servers, under the organization's quota", async () => {
        const tenant = await tenantLogin();
        assert.deepEqual(
          (await tenant.list("Nova", "/servers")).map(({ name }) => name),
          [LOGIN],
        );
        assert.equal((await tenant.request("Nova", "GET", "/limits")).limits.absolute.maxTotalInstances, 5);
        const { quota } = await admin().request("Neutron", "GET", `/quotas/${(await tenant.session()).project.id}`);
        assert.equal(quota.floatingip, 2);
      });

      it("only records the settings for reordered rules, a newer image and edited user data", async () => {
        await addImage("newer", { os_distro: "ubuntu", os_version: "24.04", "unikorn:gpu_vendor": "NVIDIA" });
        const plan = await slurm({ firewall: [PEERS, SSH, { ...SSH, port: "22-22" }], userData: "edited" }).plan();
        assert.deepEqual(plan, ["update ComputePool platform/slurm"]);
      });

      it("grows by one server, with the pinned image and the new user data", async () => {
        const before = await serverIds();
        await slurm({ size: 3 }).up();
        const { [THIRD]: added, ...rest } = await serverIds();
        assert.deepEqual(rest, before);
        assert.deepEqual([await userDataOf(FIRST), await userDataOf(THIRD)], ["abcd", "edited"]);
        assert.equal((await server(THIRD)).image.id, (await server(FIRST)).image.id);
      });

      it("previews another flavor or image as a replacement", async () => {
        for (const settings of [{ flavor: "cpu.small" }, { image: { repin: "1" } }]) {
          const plan = await life.stack.declare(merge(spec, { computePools: { slurm: settings } })).plan();
          assert.deepEqual(
            plan.filter((step) => step.includes(" Instance ")).map((step) => step.split(" ")[0]),
            ["replace", "replace", "replace"],
          );
        }
      });

      it("stops one server, reboots the others once, and rotates the tenant's credential", async () => {
        const [before, old] = [await serverIds(), await tenantLogin()];
        change({ regions: { lon: { openstack: { tenants: { vision: { rotation: "1", overlap: "0s" } } } } } });
        await slurm({
          reboot: { trigger: "1" },
          servers: { [FIRST]: { power: "off" }, [THIRD]: { reboot: { trigger: "1", hard: true } } },
        }).up();
        const reboots = async (name) =>
          (await admin().request("Nova", "GET", `/servers/${before[name]}/os-instance-actions`)).instanceActions.filter(
            ({ action }) => action === "reboot",
          ).length;
        assert.deepEqual(await Promise.all([FIRST, SECOND, THIRD].map(reboots)), [0, 1, 1]);
        assert.equal((await server(FIRST)).status, "SHUTOFF");
        assert.deepEqual(await serverIds(), before);
        await assert.rejects(old.session(await old.session()), /refused the login/);
        await (await tenantLogin()).session();
      });

      it("evicts exactly the server named, and shrinks by the last", async () => {
        const { [FIRST]: evicted, [THIRD]: last, ...rest } = await serverIds();
        await slurm({ evict: [FIRST], size: 2, servers: null }).up();
        assert.deepEqual(await serverIds(), rest);
      });

      it("keeps its servers through a rename", async () => {
        const { slurm: pool, login } = spec.computePools;
        const [before, renamed] = [await serverIds(), { ...pool, evict: [serverName("test-batch", 0)] }];
        await life.stack
          .declare({ ...spec, computePools: { login, batch: { ...renamed, renamedFrom: "slurm" } } })
          .up();
        assert.deepEqual(await serverIds(), { [LOGIN]: before[LOGIN], [serverName("test-batch", 1)]: before[SECOND] });
        life.stack.declare({ ...spec, computePools: { login, batch: renamed } });
      });

      it("keeps every secret out of state and log", async () => {
        const revealed = (await life.stack.run("stack", "export", "--show-secrets")).deployment.resources;
        const secretOf = (type, key) =>
          JSON.parse(revealed.find((it) => it.type.endsWith(type)).outputs[key].plaintext);
        const secrets = [
          adminAuth().password,
          secretOf("RandomPassword", "result"),
          secretOf("ApplicationCredential", "secret"),
          "in-user-data",
          btoa(USER_DATA),
        ];
        const readable = JSON.stringify(await life.stack.resources()) + life.stack.log;
        assert.deepEqual(
          secrets.filter((secret) => readable.includes(secret)),
          [],
        );
        assert.doesNotMatch(readable, /gAAAAA/);
      });

      it("is not made twice once its state is lost, and is adopted as it stands", async () => {
        const [names, ids] = [await cloudNow(), await serverIds()];
        await life.stack.loseState();
        await life.stack.fails("preview", /exists in the cloud, but not in this stack's state.*gpu-platform adopt/);
        await life.stack.adopt();
        assert.deepEqual([await cloudNow(), await serverIds()], [names, ids]);
      });
    },
    cloudNow,
  );
});
