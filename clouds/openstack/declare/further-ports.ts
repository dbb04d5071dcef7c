import { Port } from "@pulumi/openstack/networking/port";
import * as pulumi from "@pulumi/pulumi";
import { childName } from "../../../src/base/names";
import { portHash } from "../rules/revisions";
import type { Server, ServerSetPlan } from "../rules/servers";
import { type Children, inNeutron } from "./children";

/** Looks each network up once, and returns what declares one server's further ports. */
export function furtherPortsOf(
  children: Children,
  { ports, ownerTags }: Pick<ServerSetPlan, "ports" | "ownerTags">,
  groupIds: pulumi.Input<string>[],
): (server: Server) => Port[] {
  const networks = ports.map((port) => {
    const network = children.account.query(port.network, async (cloud, wanted) => {
      const found = await cloud.portNetwork(wanted);
      for (const warning of found.warnings) await pulumi.log.warn(warning, children.owner.parent);
      return found;
    });
    return { port, network };
  });
  return (server) =>
    networks.map(({ port, network }) => {
      const { vnicType, portSecurity } = port;
      // With the hash in its names, a changed port is a new one. The old one goes once its server has.
      const suffix = `${port.name}-${portHash(port)}`;
      const name = `${server.name}.${suffix}`;
      // Security groups act neither on SR-IOV nor without port security, where Neutron refuses them.
      const isFiltered = network.apply((it) => vnicType === "normal" && (portSecurity ?? it.hasPortSecurity));
      const args = {
        name,
        networkId: network.id,
        adminStateUp: true,
        ...(vnicType !== "normal" && { binding: { vnicType } }),
        portSecurityEnabled: portSecurity,
        securityGroupIds: isFiltered.apply((it) => (it ? groupIds : undefined)) as pulumi.Input<pulumi.Input<string>[]>,
        noSecurityGroups: isFiltered.apply((it) => (it ? undefined : true)) as pulumi.Input<boolean>,
        tags: [...ownerTags],
      };
      // Nova writes the host and the card's address into the binding.
      const options = { foundBy: inNeutron("ports", name, { network_id: network.id }), ignoreChanges: ["binding"] };
      return new Port(...children.of(children.transform.furtherPort, childName(server.key, suffix), args, options));
    });
}
