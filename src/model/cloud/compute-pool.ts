import { asSet, entries } from "../data";
import type { Report } from "../problems";
import type { ComputePoolSpec, RebootSpec } from "../spec";
import { committed, type Allocation } from "../tenancy/ledger";
import { planFirewall, type FirewallRule } from "./firewall";
import { cloudIdentity } from "./identity";
import { projectOn, type NetworkSite } from "./network";
import { findFlavor } from "./region";
import { findServer, planServerSet, type Server, type ServerSetPlan } from "./servers";
import { checkRename } from "../renaming";

export interface ComputeServer extends Server {
  readonly power: "on" | "off";
  readonly poolReboot?: RebootSpec;
  readonly ownReboot?: RebootSpec;
}

export interface ComputePoolPlan extends ServerSetPlan, Pick<ComputePoolSpec, "project" | "userData" | "keyPair"> {
  readonly name: string;
  readonly servers: readonly ComputeServer[];
  readonly firewall: readonly FirewallRule[];
  readonly publicIps: boolean;
  readonly allowedAddresses: readonly string[];
}

/** Nova takes 65,535 bytes of base64. */
const MAX_USER_DATA = 49_149;

export function planComputePool(
  name: string,
  spec: Omit<ComputePoolSpec, "network">,
  network: NetworkSite,
  organization: string | undefined,
  report: Report,
): ComputePoolPlan | undefined {
  if (network.region.azure)
    return report
      .at("network")
      .error("Compute pools exist only on OpenStack.", "Use a network there, or a cluster's pool.");
  const { userData, keyPair, publicIps = false } = spec;
  const project = projectOn(network, spec.project, report.at("project"));
  const firewall = planFirewall(spec.firewall ?? [], network.cidr, report.at("firewall"));
  if (spec.image?.id === undefined && spec.image?.distro === undefined) {
    report
      .at("image")
      .given(report.at("image"))
      .error("The pool does not say what to boot.", "Write image: { distro: ubuntu, version: 24.04 }, or an id.");
  }
  if (typeof userData === "string" && new TextEncoder().encode(userData).length > MAX_USER_DATA) {
    report.at("userData").error(`Nova takes ${MAX_USER_DATA} bytes at most.`, "Let the servers fetch the rest.");
  }
  checkRename(name, spec.renamedFrom, report);

  const flavor = findFlavor(network.region, spec.flavor, report.at("flavor"));
  if (!flavor) return undefined;
  const set = planServerSet(
    cloudIdentity(network.region.platform, "pool", name),
    spec.size,
    flavor,
    spec,
    { organization },
    report,
  );
  const own = new Map(
    entries(spec.servers).map(([typed, it]) => [findServer(typed, set.servers, report.at("servers", typed)), it]),
  );
  const servers = set.servers.map((server) => {
    const { power = spec.power ?? "on", reboot } = own.get(server) ?? {};
    return { ...server, power, poolReboot: spec.reboot, ownReboot: reboot };
  });
  return {
    ...set,
    name,
    project,
    servers,
    firewall,
    publicIps,
    allowedAddresses: asSet(spec.allowedAddresses ?? []),
    userData,
    keyPair,
  };
}

export function computePoolAllocation({ servers: { length }, flavor, publicIps }: ComputePoolPlan): Allocation {
  return {
    servers: committed(length),
    gpus: committed(length * (flavor.gpu?.count ?? 0)),
    publicIps: committed(publicIps ? length : 0),
  };
}
