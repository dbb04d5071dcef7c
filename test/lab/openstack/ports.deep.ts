import assert from "node:assert/strict";
import { merge } from "../../../src/base/data";
import { lifecycle } from "../../support/lifecycle";
import {
  admin,
  cloudNow,
  needsOpenStack,
  neutron,
  regionWith,
  serverIds,
  serverName,
  UBUNTU,
} from "../../support/openstack";
import { reviewOf } from "../../support/review";
import { TestStack } from "../../support/stack";

const PORTS = { rail0: { network: "rail0", vnicType: "direct", portSecurity: false }, storage: { network: "storage" } };
const PLATFORM = {
  regions: regionWith(),
  networks: { core: { region: "lon", cidr: "10.10.0.0/24" } },
  computePools: {
    slurm: {
      network: "core",
      flavor: "cpu.small",
      size: 1,
      image: UBUNTU,
      ports: PORTS,
      userData: "#!/bin/sh\necho own\n",
    },
  },
};
const SERVER = serverName("test-slurm", 0);
const withPorts = (ports) => merge(PLATFORM, { computePools: { slurm: { ports } } });

async function furtherPorts() {
  const ports = await neutron("ports", { device_id: (await serverIds())[SERVER] });
  return ports.filter(({ name }) => name !== SERVER).sort((a, b) => a.name.localeCompare(b.name));
}

describe("a pool's further ports", () => {
  needsOpenStack();
  const networks = [];
  before(async () => {
    for (const [index, name] of ["rail0", "storage"].entries()) {
      const segment = {
        "provider:network_type": "vlan",
        "provider:physical_network": "physnet1",
        "provider:segmentation_id": 400 + index,
      };
      const { network } = await admin().request("Neutron", "POST", "/networks", { network: { name, ...segment } });
      const subnet = {
        network_id: network.id,
        cidr: `192.168.${index}.0/24`,
        ip_version: 4,
        ...(index === 0 && { gateway_ip: null }),
      };
      await admin().request("Neutron", "POST", "/subnets", { subnet });
      networks.push(network.id);
    }
  });
  after(async () => {
    for (const id of networks) await admin().remove("Neutron", `/networks/${id}`);
  });

  lifecycle(
    () => TestStack.ofPlatform(PLATFORM),
    (life) => {
      it("are bound to the server, the SR-IOV one to a virtual function and without security groups", async () => {
        const [rail, storage] = await furtherPorts();
        assert.deepEqual(
          [rail["binding:vnic_type"], rail.port_security_enabled, rail.security_groups],
          ["direct", false, []],
        );
        assert.equal(rail["binding:profile"].pci_vendor_info, "15b3:101e");
        assert.deepEqual([storage["binding:vnic_type"], storage.security_groups.length], ["normal", 1]);
        assert.match(life.stack.log, /Subnet 192.168.1.0\/24 of network "storage" has a gateway/);
        assert.doesNotMatch(life.stack.log, /"rail0" has a gateway/);
      });

      it("come with user data that lifts the limit on locked memory, beside the user's own", async () => {
        const { server } = await admin().request("Nova", "GET", `/servers/${(await serverIds())[SERVER]}`);
        assert.match(atob(server["OS-EXT-SRV-ATTR:user_data"]), /memlock unlimited[^]*echo own/);
      });

      it("keep the server when a network's name is misspelt", async () => {
        const before = await serverIds();
        await life.stack
          .declare(withPorts({ rail0: { network: "rial0" } }))
          .fails("up", /no network "rial0".*Did you mean "rail0"/);
        await life.stack.declare(PLATFORM).up();
        assert.deepEqual(await serverIds(), before);
      });

      it("replace the server when they change, as the review says", async () => {
        life.stack.declare(withPorts({ rail0: { vnicType: "normal" } }));
        const [{ headline, cause }] = (await reviewOf(life.stack)).destructive;
        assert.match(`${headline} ${cause}`, /Replaces compute pool slurm.*further ports/);
        await life.stack.up();
        assert.deepEqual(
          (await furtherPorts()).map((it) => it["binding:vnic_type"]),
          ["normal", "normal"],
        );
      });

      it("return after one was deleted by hand", async () => {
        await admin().remove("Neutron", `/ports/${(await furtherPorts())[1].id}`);
        await life.stack.up("--refresh");
        assert.equal((await furtherPorts()).length, 2);
      });
    },
    cloudNow,
  );
});
