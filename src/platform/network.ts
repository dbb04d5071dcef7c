import { addressOf, isIpv4Cidr, overlaps, prefixLengthOf, spanOf } from "../base/addresses";
import { getOwn, sortedEntries } from "../base/data";
import { quote } from "../base/messages";
import { ProblemReport } from "../base/problems";
import { cloudIdentity } from "../model/infra/identity";
import { checkNoOverlap, type NamedRange, type NetworkInfo, type NetworkPlan } from "../model/infra/network";
import type { RegionPlan } from "../model/infra/region";
import { type Allocation, committed } from "../model/quota/ledger";
import { passThrough } from "../schema/pass-through";
import { address, addressing, cidr, listOf, name, section, tags } from "../schema/values";
import type { NetworkSpec } from "../spec";
import { cloudKeys, refuseOtherCloudsKeys } from "./cloud-keys";
import { regionRules } from "./region";

/** A network's keys and its plan. */

export const networkKeys = {
  cidr: cidr.describe("Its addresses, from /8 to /28. Changing it replaces the network and all servers on it."),
  project: name
    .optional()
    .describe("The project that it counts against. A tenant's network, and all on it, is in its OpenStack project."),
  dns: listOf(passThrough(address)).optional().describe("Name servers. Default: the cloud's."),
  storageRange: addressing((it) => it === "none" || isIpv4Cidr(it), "an IPv4 network such as 10.0.3.0/24, or none")
    .optional()
    .describe("Kept out of DHCP, for storage systems; or `none`. Default: the last quarter."),
  ...cloudKeys("network"),
  connectedTo: listOf(
    addressing((it) => isIpv4Cidr(it) || !it.includes("/"), "a network's name, or an IPv4 network such as 10.0.0.0/24"),
  )
    .optional()
    .describe("Networks, by name or CIDR, that you route to this one. Nothing on it may overlap them."),
  tags: tags.optional(),
};

export const network = section({ region: name.describe("Where it is."), ...networkKeys }).meta({ id: "NetworkSpec" });

export const NETWORK_ALLOCATION: Allocation = { networks: committed(1) };

function storageRangeOf(
  { cidr, storageRange }: Pick<NetworkSpec, "cidr" | "storageRange">,
  report: ProblemReport,
): string | undefined {
  const { first, last } = spanOf(cidr);
  if (storageRange === "none") return undefined;
  if (storageRange === undefined) return `${addressOf(last + 1 - (last - first + 1) / 4)}/${prefixLengthOf(cidr) + 2}`;
  if (overlaps(cidr, storageRange) && prefixLengthOf(storageRange) > prefixLengthOf(cidr)) return storageRange;
  return report.error(`${storageRange} is not a part of ${cidr}.`, "Choose a smaller range inside it.");
}

export function planNetwork(
  name: string,
  spec: Omit<NetworkSpec, "region" | "connectedTo">,
  region: RegionPlan,
  connected: readonly NamedRange[],
  report: ProblemReport,
): NetworkPlan | undefined {
  const { cidr, project, dns = [] } = spec;
  if (prefixLengthOf(cidr) < 8 || prefixLengthOf(cidr) > 28) {
    report.at("cidr").error(`${cidr} is not a usable size.`, "Use a prefix from /8 to /28.");
    return report.markInvalid();
  }
  const rules = regionRules(region);
  checkNoOverlap(cidr, [...connected, ...rules.reservedRanges], report.at("cidr"));
  refuseOtherCloudsKeys("network", region.cloud, spec, report);
  const storageRange = storageRangeOf(spec, report.at("storageRange"));
  const details = rules.planNetwork({ ...spec, storageRange }, report);
  const { first, last } = spanOf(cidr);
  const held = storageRange === undefined ? { first: last, last } : spanOf(storageRange);
  // The first two addresses are the network's and the gateway's, and the last is for broadcast.
  const around = [
    { from: first + 2, to: held.first - 1 },
    { from: Math.max(held.last + 1, first + 2), to: last - 1 },
  ];
  const dhcp = around
    .filter(({ from, to }) => from <= to)
    .map(({ from, to }) => ({ start: addressOf(from), end: addressOf(to) }));
  const identity = cloudIdentity(region.platform, "network", name);
  return {
    name,
    ...identity,
    region,
    cidr,
    project,
    connected,
    details,
    gateway: addressOf(first + 1),
    dhcp,
    storageRange,
    dns: [...new Set(dns)],
  };
}

export const connectedRange = (cidr: string): NamedRange => ({ what: "a connected network", cidr });

/** The networks connected to this one, whichever side declares the connection. */
export function connectionsOf(name: string, networks: Readonly<Record<string, NetworkSpec>>): NamedRange[] {
  const named = getOwn(networks, name)?.connectedTo ?? [];
  const peers = sortedEntries(networks).filter(
    ([other, it]) => other !== name && (named.includes(other) || it.connectedTo?.includes(name)),
  );
  return [
    ...peers.map(([other, { cidr }]) => ({ what: `network ${quote(other)}`, cidr })),
    ...named.filter(isIpv4Cidr).map(connectedRange),
  ];
}

/** A network that someone else built, of which only the subnet's range is known. */
export function describeNetwork(region: RegionPlan, cidr: string, project: string | undefined): NetworkInfo {
  const details = regionRules(region).planNetwork({ cidr }, new ProblemReport());
  return { region, cidr, project, connected: [], details };
}
