import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { lab } from "../../support/lab";
import {
  admin,
  cloudNow,
  needsOpenStack,
  neutron,
  regionWith,
  serverIds,
  servers,
  setServerQuota,
  UBUNTU,
} from "../../support/openstack";
import { eventually } from "../../support/process";
import { TestStack } from "../../support/stack";

const platform = (pool = {}) => ({
  regions: regionWith(),
  networks: { core: { region: "lon", cidr: "10.10.0.0/24" } },
  computePools: {
    work: {
      network: "core",
      flavor: "gpu.small",
      size: 1,
      image: UBUNTU,
      publicIps: true,
      antiAffinity: "soft",
      firewall: [{ protocol: "icmp", from: ["0.0.0.0/0"] }],
      ...pool,
    },
  },
});

/** Takes every GPU that a host has left, and returns the way to give them back. */
async function hog(host) {
  const left = 64 - (await servers()).filter((it) => it["OS-EXT-SRV-ATTR:host"] === host).length;
  const { flavor } = await admin().request("Nova", "POST", "/flavors", {
    flavor: { name: host, vcpus: 1, ram: 64, disk: 1 },
  });
  await admin().request("Nova", "POST", `/flavors/${flavor.id}/os-extra_specs`, {
    extra_specs: { "pci_passthrough:alias": `gpu:${left}` },
  });
  const [image] = await admin().list("Glance", "/images");
  const wanted = {
    name: host,
    flavorRef: flavor.id,
    imageRef: image.id,
    networks: "none",
    availability_zone: `nova:${host}`,
  };
  const { server } = await admin().request("Nova", "POST", "/servers", { server: wanted });
  const status = async () => (await admin().find("Nova", `/servers/${server.id}`))?.server.status;
  await eventually(async () => assert.equal(await status(), "ACTIVE"));
  return async () => {
    await admin().remove("Nova", `/servers/${server.id}`);
    await eventually(async () => assert.equal(await status(), undefined));
    await admin().remove("Nova", `/flavors/${flavor.id}`);
  };
}

describe("an OpenStack environment that meets trouble", () => {
  needsOpenStack();
  let stack, before, whole;
  const statuses = async () => (await servers()).map(({ status }) => status);

  it("is made once, although its runs are killed at a network, a port and a server", async () => {
    before = await cloudNow();
    stack = await TestStack.ofPlatform(platform());
    stack.env.PULUMI_SKIP_CHECKPOINTS = "false";
    const exists = (list) => async () => assert.ok((await list()).some(({ name }) => name.startsWith("test-")));
    await stack.kill(
      stack.startUp(),
      exists(() => neutron("networks")),
    );
    await stack.kill(
      stack.startAdoption(),
      exists(() => neutron("ports")),
    );
    await stack.kill(stack.startAdoption(), exists(servers));
    await stack.adopt();
    await stack.isSettled();
    whole = await cloudNow();
    const added = whole.filter((line) => line.includes(" test-")).map((line) => line.split(" ")[0]);
    assert.deepEqual(added, [
      "floatingips",
      "groups",
      "networks",
      "ports",
      "routers",
      "security-groups",
      "servers",
      "subnets",
    ]);
  });

  it("gets back a server and a network that were deleted by hand", async () => {
    await admin().remove("Nova", `/servers/${(await servers())[0].id}`);
    await eventually(async () => assert.deepEqual(await servers(), []));
    const [[port], [router], [subnet]] = [
      await neutron("ports", { tags: "gpu-platform=test" }),
      await neutron("routers"),
      await neutron("subnets", { name: "test-core" }),
    ];
    await admin().remove("Neutron", `/ports/${port.id}`);
    await admin().request("Neutron", "PUT", `/routers/${router.id}/remove_router_interface`, { subnet_id: subnet.id });
    await admin().remove("Neutron", `/networks/${subnet.network_id}`);
    await stack.refresh();
    await stack.up();
    assert.deepEqual(await cloudNow(), whole);
    assert.equal(
      (await neutron("floatingips"))[0].port_id,
      (await neutron("ports", { tags: "gpu-platform=test" }))[0].id,
    );
  });

  it("names a quota that is exceeded, at preview too", async () => {
    await setServerQuota(1);
    try {
      assert.match(
        await stack.declare(platform({ size: 2 })).run("preview"),
        /exceed Nova's quota: they need 1 instances with 0 left/,
      );
      await stack.fails("up", /Quota exceeded for instances/);
    } finally {
      await setServerQuota(-1);
    }
  });

  it("names a lack of GPU hosts, and then builds that server anew", async () => {
    const kept = await serverIds();
    const hogs = await Promise.all(
      (await admin().list("Nova", "/os-hypervisors")).map(({ hypervisor_hostname: host }) => hog(host)),
    );
    try {
      await stack.fails("up", /Nova could not build test-work-\w+: No valid host was found/);
    } finally {
      for (const release of hogs) await release();
    }
    await stack.up();
    assert.deepEqual(await statuses(), ["ACTIVE", "ACTIVE"]);
    assert.deepEqual({ ...(await serverIds()), ...kept }, await serverIds());
  });

  it("names an API that has stopped answering", async () => {
    const pid = Number(readFileSync(join(lab.folder, "openstack/run/nova-api.pid"), "utf8").split(" ")[0]);
    process.kill(-pid, "SIGSTOP");
    try {
      await stack.fails("up", /Nova at http:\/\/127.0.0.1:\d+ cannot be reached \(no answer in 20 s\)/);
    } finally {
      process.kill(-pid, "SIGCONT");
    }
  });

  it("replaces a server that it adopted, with the user data of today", async () => {
    await stack.declare(platform({ flavor: "cpu.small", userData: "today" })).up();
    const [server, ...others] = await servers();
    assert.deepEqual(
      [server.flavor.original_name, atob(server["OS-EXT-SRV-ATTR:user_data"]), others],
      ["cpu.small", "today", []],
    );
  });

  describe("with a port on its network that is not in the state", () => {
    let port;
    const startDestroy = () => stack.start(["destroy", "--yes", "--skip-preview"]);
    const waitsAtSubnet = (run) => async () => {
      assert.match(run.result.output, /Router platform\/core deleted/);
      assert.equal((await neutron("subnets", { name: "test-core" })).length, 1);
    };

    it("gets its router and servers back after a destroy that was killed at the subnet", async () => {
      const [{ id }] = await neutron("networks", { name: "test-core" });
      ({ port } = await admin().request("Neutron", "POST", "/ports", { port: { name: "by-hand", network_id: id } }));
      const withPort = await cloudNow();
      const run = startDestroy();
      await stack.kill(run, waitsAtSubnet(run));
      await stack.adopt();
      assert.deepEqual(await cloudNow(), withPort);
    });

    it("goes on with a waiting destroy once the port is deleted, and leaves nothing behind", async () => {
      const run = startDestroy();
      await eventually(waitsAtSubnet(run), 120);
      await admin().request("Neutron", "DELETE", `/ports/${port.id}`);
      const { code, output } = await run.done;
      assert.equal(code, 0, output);
      assert.deepEqual(await cloudNow(), before);
    });
  });
});
