/** Finds the networks of servers' further ports. */
import { Failure } from "../../../src/base/failure";
import { list, quote, suggest } from "../../../src/base/messages";
import type { OpenStackApi } from "../client/api";

interface Network {
  readonly id: string;
  readonly name: string;
  readonly port_security_enabled?: boolean;
}

interface Subnet {
  readonly cidr: string;
  readonly gateway_ip: string | null;
}

export interface PortNetwork {
  readonly id: string;
  readonly hasPortSecurity: boolean;
  readonly warnings: readonly string[];
}

export async function findPortNetwork(api: OpenStackApi, wanted: string): Promise<PortNetwork> {
  const all = await api.list<Network>("Neutron", "/networks");
  const [network, ...namesakes] = all.filter(({ id, name }) => id === wanted || name === wanted);
  if (!network) {
    const remedy = suggest(
      wanted,
      all.map(({ name }) => name),
      "Have the cloud's operator share it with the project.",
    );
    throw new Failure(`the project sees no network ${quote(wanted)} for a port. ${remedy}`);
  }
  if (namesakes.length > 0)
    throw new Failure(
      `several networks are named ${quote(wanted)}. Write one of these IDs: ${list([network, ...namesakes].map(({ id }) => id))}.`,
    );
  const subnets = await api.list<Subnet>("Neutron", "/subnets", { network_id: network.id });
  const warnings = subnets
    .filter(({ gateway_ip }) => gateway_ip)
    .map(
      ({ cidr }) =>
        `Subnet ${cidr} of network ${quote(wanted)} has a gateway, which can take over the servers' default route. Remove it with \`openstack subnet set --gateway none\`.`,
    );
  return { id: network.id, hasPortSecurity: network.port_security_enabled ?? false, warnings };
}
