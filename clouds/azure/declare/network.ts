import { getNetworkSecurityGroup } from "@pulumi/azure-native/network/getNetworkSecurityGroup";
import { getSecurityRule } from "@pulumi/azure-native/network/getSecurityRule";
import { getSubnet } from "@pulumi/azure-native/network/getSubnet";
import { getVirtualNetwork } from "@pulumi/azure-native/network/getVirtualNetwork";
import { NetworkSecurityGroup } from "@pulumi/azure-native/network/networkSecurityGroup";
import { SecurityRule, type SecurityRuleArgs } from "@pulumi/azure-native/network/securityRule";
import { Subnet } from "@pulumi/azure-native/network/subnet";
import { VirtualNetwork } from "@pulumi/azure-native/network/virtualNetwork";
import type * as pulumi from "@pulumi/pulumi";
import { withPlainFailure } from "../../../components/kit/failures";
import { isMocked } from "../../../components/kit/mocks";
import { Failure } from "../../../src/base/failure";
import { errorMessage, list, quote } from "../../../src/base/messages";
import type { NetworkPlan } from "../../../src/model/infra/network";
import type { NetworkIds } from "../../builder-contract";
import { azureTags } from "../rules/cluster";
import type { AzureNetwork } from "../rules/network";
import type { Children } from "./children";
import { unlessMissing } from "./look-up";

const PUBLIC_PORTS_PRIORITY = 500;

type InboundRule = Omit<SecurityRuleArgs, "access" | "direction" | "resourceGroupName" | "networkSecurityGroupName"> & {
  securityRuleName: string;
};

export function declareInboundRule(
  children: Children,
  group: { readonly name: string; readonly resource?: pulumi.Resource },
  key: string,
  rule: InboundRule,
): pulumi.Resource {
  const args = {
    ...children.inGroup,
    networkSecurityGroupName: group.name,
    access: "Allow",
    direction: "Inbound",
    sourcePortRange: "*",
    ...rule,
  };
  return new SecurityRule(
    ...children.of(children.transform.securityRule, key, args, {
      after: group.resource && [group.resource],
      foundBy: getSecurityRule,
    }),
  );
}

const OUR_SUBNETS = ["nodes", "storage"];

/** Why the network cannot be deleted and recreated right now, if it cannot. */
async function obstacleTo({ inGroup, group }: Children, { cloudName }: NetworkPlan): Promise<string | undefined> {
  if (isMocked()) return undefined;
  let live;
  try {
    live = await unlessMissing(
      getVirtualNetwork({ ...inGroup, virtualNetworkName: cloudName }, { provider: group.provider }),
    );
  } catch (error) {
    return `Azure could not be asked what is on it (${errorMessage(error).trim()})`;
  }
  const taken = (live?.subnets ?? [])
    .filter(({ name = "", ipConfigurations }) => !OUR_SUBNETS.includes(name) || ipConfigurations?.length)
    .map(({ name = "" }) => name);
  if (taken.length === 0) return undefined;
  if (live?.location && live.location !== group.location)
    throw new Failure(
      `It is in use in ${live.location}, and cannot move to ${group.location}. Put the region's location back.`,
    );
  return `these of its subnets are in use: ${list(taken)}`;
}

/** Subnets and rules are separate resources. Listing any inline on the parent would make Azure delete the others. */
export function declareNetwork(children: Children, plan: NetworkPlan<AzureNetwork>): NetworkIds {
  const { transform, located, inGroup } = children;
  const { cloudName: name, cidr, dns, storageRange } = plan;
  const { publicPorts } = plan.details;
  const tags = azureTags(plan);
  const networkArgs = {
    ...located,
    virtualNetworkName: name,
    tags,
    addressSpace: { addressPrefixes: [cidr] },
    dhcpOptions: { dnsServers: [...dns] },
  };
  const obstacle = withPlainFailure(`Network ${quote(plan.name)}`, () => obstacleTo(children, plan));
  const gate = children.dynamic("NetworkGate", { network: plan.name, cidr, obstacle });
  // Azure keeps the old range while a subnet uses it, so all subnets are deleted first. A trigger is used because a
  // refresh can change inputs, but not a trigger.
  const network = new VirtualNetwork(
    ...children.of(transform.virtualNetwork, undefined, networkArgs, {
      foundBy: getVirtualNetwork,
      after: [gate],
      replacementTrigger: gate.output("cidr"),
      deleteBeforeReplace: true,
    }),
  );
  const confirmed = children.group.subscription.confirm(network);
  const group = new NetworkSecurityGroup(
    ...children.of(
      transform.securityGroup,
      undefined,
      { ...located, networkSecurityGroupName: name, tags },
      { foundBy: getNetworkSecurityGroup, after: [confirmed] },
    ),
  );
  const securityGroup = { name, resource: group };
  const made: pulumi.Resource[] = [];
  if (publicPorts.length > 0) {
    const ports = {
      protocol: "Tcp",
      sourceAddressPrefix: "Internet",
      destinationAddressPrefix: "*",
      destinationPortRanges: [...publicPorts],
    };
    const rule = { securityRuleName: "public-ports", priority: PUBLIC_PORTS_PRIORITY, ...ports };
    made.push(declareInboundRule(children, securityGroup, "public-ports", rule));
  }

  // Derived from the ID, which unlike other outputs stays known during an update, so that subnets are replaced with
  // their network.
  const virtualNetworkName = network.id.apply(() => name);
  const subnet = (subnetName: string, addressPrefix: string, after: pulumi.Resource[]) => {
    const args = { ...inGroup, virtualNetworkName, subnetName, addressPrefix, networkSecurityGroup: { id: group.id } };
    return new Subnet(...children.of(transform.subnet, subnetName, args, { after, foundBy: getSubnet }));
  };
  const nodes = subnet("nodes", plan.details.subnet.cidr, []);
  if (storageRange) made.push(subnet("storage", storageRange, [nodes]));
  children.guard([nodes, ...made]);
  return { id: network.id, subnetId: nodes.id, firewall: group };
}
