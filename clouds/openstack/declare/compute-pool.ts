import * as pulumi from "@pulumi/pulumi";
import { secretValue } from "../../../components/kit/secrets";
import { quote } from "../../../src/base/messages";
import type { BuiltNetwork, ServerInfo } from "../../builder-contract";
import type { ComputeServersPlan } from "../rules/compute-pool";
import { serverHealth } from "../rules/health";
import { withUnlockedMemory } from "../rules/locked-memory";
import type { DeclareContext } from "./context";
import { declareRules, declareSecurityGroup } from "./firewall";
import { declareFloatingIp } from "./floating-ip";
import { addressOf, ServerSet } from "./server-set";

export function declareComputePool(
  given: DeclareContext,
  plan: ComputeServersPlan,
  network: BuiltNetwork,
): Record<string, ServerInfo> {
  const { ownerTags, keyPair } = plan;
  const children = given.children.unlessDuplicate({
    what: `Compute pool ${quote(plan.name)}`,
    service: "Neutron",
    path: "/security-groups",
    tags: [...ownerTags],
  });
  const context = { ...given, children };
  const group = declareSecurityGroup(children, plan);
  declareRules(children, group, plan.firewall, { pool: group });
  const set = new ServerSet(context, plan, network, { groupIds: [group.id], allowedAddresses: plan.allowedAddresses });

  const own = typeof plan.userData === "object" ? secretValue(plan.userData) : plan.userData;
  const userData = plan.ports.length > 0 ? pulumi.output(own).apply((text) => withUnlockedMemory(text) ?? "") : own;
  const built = set.serverPorts.map(({ server, port }) => {
    const { id } = set.declareServer(server, port, { userData, keyPair, power: server.power });
    const floating = plan.publicIps
      ? declareFloatingIp(context, server.key, { cloudName: server.name, ownerTags }, port.id)
      : undefined;
    return { ...server, id, address: addressOf(port), publicAddress: floating?.address };
  });

  const { account } = children;
  const targets = built.map(({ id, poolReboot, ownReboot }) => ({ id, poolReboot, ownReboot }));
  const reboots = children.dynamic("Reboots", { access: account.access, servers: targets });
  const live = account.query([reboots.urn, ...built.map(({ id }) => id)], (cloud) =>
    cloud.servers({ tags: ownerTags.join() }),
  );
  return Object.fromEntries(
    built.map(({ name, id, address, publicAddress, power }) => {
      const health = live.apply((servers) =>
        id.apply((own) => serverHealth(servers.find((it) => it.id === own)?.status, power)),
      );
      return [name, { id, address, publicAddress, health }];
    }),
  );
}
