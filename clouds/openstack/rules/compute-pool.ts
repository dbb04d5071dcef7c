import { sortedEntries, sortedUnique } from "../../../src/base/data";
import type { ProblemReport } from "../../../src/base/problems";
import type { CloudComputePool, ComputePoolRequest } from "../../../src/model/infra/compute-pool";
import { COMPUTE_POOL_DEFAULTS } from "../../../src/model/infra/compute-pool-schema";
import { cloudIdentity } from "../../../src/model/infra/identity";
import { findFlavor } from "../../../src/model/infra/region";
import type { ComputePoolSpec, RebootSpec } from "../../../src/spec";
import { type FirewallRule, planFirewall } from "./firewall";
import { canUnlockMemory, withUnlockedMemory } from "./locked-memory";
import type { OpenStackNetwork } from "./region";
import { findServer, namesToReplace, planServerSet, type Server, type ServerSetPlan } from "./servers";

export interface ComputeServer extends Server {
  readonly power: "on" | "off";
  readonly poolReboot?: RebootSpec;
  readonly ownReboot?: RebootSpec;
}

export interface ComputeServersPlan extends ServerSetPlan, Pick<ComputePoolSpec, "userData" | "keyPair"> {
  readonly name: string;
  readonly servers: readonly ComputeServer[];
  readonly firewall: readonly FirewallRule[];
  readonly publicIps: boolean;
  readonly allowedAddresses: readonly string[];
}

/** Nova takes 65,535 bytes of base64. */
const MAX_USER_DATA = 49_149;

export function planComputeServers(
  { name, spec, network, organization }: ComputePoolRequest<OpenStackNetwork>,
  report: ProblemReport,
): CloudComputePool<ComputeServersPlan> | undefined {
  const { userData, keyPair, publicIps = false } = spec;

  const firewall = planFirewall(spec.firewall ?? [], network.cidr, report.at("firewall"));
  if (spec.image?.id === undefined && spec.image?.distro === undefined) {
    report
      .at("image")
      .dependsOn(report.at("image"))
      .error("The pool does not say what to boot.", "Write image: { distro: ubuntu, version: 24.04 }, or an id.");
  }
  const hasPorts = Object.keys(spec.ports ?? {}).length > 0;
  if (hasPorts && typeof userData === "string" && !canUnlockMemory(userData))
    report
      .at("userData")
      .warn(
        "Nothing can be added to this kind of user data, so the servers keep their limit on locked memory, which RDMA needs lifted.",
        "Lift it there, or write a #cloud-config or a script.",
      );
  if (
    typeof userData === "string" &&
    new TextEncoder().encode(hasPorts ? withUnlockedMemory(userData) : userData).length > MAX_USER_DATA
  ) {
    report.at("userData").error(`Nova takes ${MAX_USER_DATA} bytes at most.`, "Let the servers fetch the rest.");
  }

  const flavor = findFlavor(network.region, spec.flavor, report.at("flavor"));
  if (!flavor) return undefined;
  network.details?.take(name, spec.size, report.at("size"));
  const set = planServerSet(
    cloudIdentity(network.region.platform, "pool", name),
    spec.size,
    flavor,
    spec,
    { organization },
    report,
  );
  const own = new Map(
    sortedEntries(spec.servers).map(([typed, it]) => [findServer(typed, set.servers, report.at("servers", typed)), it]),
  );
  const servers = set.servers.map((server) => {
    const { power = spec.power ?? COMPUTE_POOL_DEFAULTS.power, reboot } = own.get(server) ?? {};
    return { ...server, power, poolReboot: spec.reboot, ownReboot: reboot };
  });
  const allowedAddresses = sortedUnique(spec.allowedAddresses ?? []);
  const stopped = servers.filter(({ power }) => power === "off").length;
  return {
    facts: { flavor, size: servers.length, stopped, hasPublicIps: publicIps, toReplace: namesToReplace(set) },
    details: { ...set, name, servers, firewall, publicIps, allowedAddresses, userData, keyPair },
  };
}
