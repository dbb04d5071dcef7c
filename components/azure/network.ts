import { NetworkSecurityGroup } from "@pulumi/azure-native/network/networkSecurityGroup";
import { SecurityRule, type SecurityRuleArgs } from "@pulumi/azure-native/network/securityRule";
import { Subnet } from "@pulumi/azure-native/network/subnet";
import { VirtualNetwork } from "@pulumi/azure-native/network/virtualNetwork";
import type * as pulumi from "@pulumi/pulumi";
import { azureTags } from "../../src/model/azure/cluster";
import type { NetworkPlan } from "../../src/model/cloud/network";
import type { NetworkIds } from "../support/cloud";
import type { Children } from "./children";

const PUBLIC_PORTS_PRIORITY = 500;

type Opening = Omit<SecurityRuleArgs, "access" | "direction" | "resourceGroupName" | "networkSecurityGroupName"> & {
  securityRuleName: string;
};

export function declareOpening(
  children: Children,
  group: NonNullable<NetworkIds["securityGroup"]>,
  key: string,
  opening: Opening,
): pulumi.Resource {
  const args = {
    ...children.inGroup,
    networkSecurityGroupName: group.name,
    access: "Allow",
    direction: "Inbound",
    sourcePortRange: "*",
    ...opening,
  };
  return new SecurityRule(
    ...children.of(children.transform.securityRule, key, args, { after: group.resource && [group.resource] }),
  );
}

/** Subnets and rules are resources of their own, and never listed on their parent, which would delete the others. */
export function declareNetwork(children: Children, plan: NetworkPlan): NetworkIds {
  const { transform, located, inGroup } = children;
  const { cloudName: name, cidr, dns, storageRange, publicPorts } = plan;
  const tags = azureTags(plan);
  const networkArgs = {
    ...located,
    virtualNetworkName: name,
    tags,
    addressSpace: { addressPrefixes: [cidr] },
    dhcpOptions: { dnsServers: [...dns] },
  };
  // Azure keeps the old range while a subnet uses it, so all of them go first.
  const network = new VirtualNetwork(
    ...children.of(transform.virtualNetwork, undefined, networkArgs, {
      replaceOnChanges: ["addressSpace"],
      deleteBeforeReplace: true,
    }),
  );
  const group = new NetworkSecurityGroup(
    ...children.of(transform.securityGroup, undefined, { ...located, networkSecurityGroupName: name, tags }),
  );
  const securityGroup = { name, resource: group };
  if (publicPorts.length > 0) {
    const ports = {
      protocol: "Tcp",
      sourceAddressPrefix: "Internet",
      destinationAddressPrefix: "*",
      destinationPortRanges: [...publicPorts],
    };
    declareOpening(children, securityGroup, "public-ports", {
      securityRuleName: "public-ports",
      priority: PUBLIC_PORTS_PRIORITY,
      ...ports,
    });
  }

  // Through the ID, which unlike other outputs stays known during an update, and ties a subnet to its network's replacement.
  const virtualNetworkName = network.id.apply(() => name);
  const subnet = (subnetName: string, addressPrefix: string, after: pulumi.Resource[]) => {
    const args = { ...inGroup, virtualNetworkName, subnetName, addressPrefix, networkSecurityGroup: { id: group.id } };
    return new Subnet(...children.of(transform.subnet, subnetName, args, { after }));
  };
  const nodes = subnet("nodes", plan.subnet?.cidr ?? cidr, []);
  if (storageRange) subnet("storage", storageRange, [nodes]);
  return { id: network.id, subnetId: nodes.id, securityGroup };
}
