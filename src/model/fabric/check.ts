import { isIpv4Cidr, overlaps, spanOf } from "../../base/addresses";
import { getOwn, sortedEntries } from "../../base/data";
import { count, list, quote, suggest } from "../../base/messages";
import { sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import type { ClusterSpec, FabricSpec } from "../../spec";
import { NO_FABRIC, type Pool } from "../gpu/pool";
import type { FabricFacts } from "./fabric";
import { FABRIC_DEFAULTS } from "./schema";

/** An address range that no rail may overlap, and what it belongs to. */
export type TakenRange = readonly [range: string, holder: string];

function checkRails(
  name: string,
  { rails, addressesPerNode = FABRIC_DEFAULTS.addressesPerNode }: FabricSpec,
  nodes: number,
  taken: TakenRange[],
  report: ProblemReport,
): void {
  const entries = sortedEntries(rails);
  if (entries.length === 0)
    report
      .dependsOn(report.at("rails"))
      .error(
        "RoCE finds its peers by IP address, so pods need a network on each rail.",
        "Add rails: { INTERFACE: CIDR }.",
      );
  for (const [master, cidr] of entries) {
    const here = report.at("rails", master);
    const clash = taken.find(([range]) => isIpv4Cidr(range) && overlaps(range, cidr));
    if (clash) here.error(`${cidr} overlaps ${clash[1]} (${clash[0]}).`, "Give the rail a range of its own.");
    taken.push([cidr, `rail ${master} of fabric ${name}`]);
    const { first, last } = spanOf(cidr);
    // Neither the network's address nor its broadcast address is handed out.
    const blocks = Math.max(0, Math.floor((last - first - 1) / addressesPerNode));
    if (blocks < nodes)
      here.error(
        `${cidr} has ${addressesPerNode} addresses each for ${count(blocks, "node")}, and the fabric's pools can have ${nodes}.`,
        "Use a larger range, or lower addressesPerNode.",
      );
  }
}

function checkFabric(name: string, spec: FabricSpec, facts: FabricFacts, report: ProblemReport): void {
  if (name === NO_FABRIC) report.error("This name is reserved.", "Use another.");
  if (spec.type === "roce" && !facts.hasRoce)
    report.at("type").error("This cloud's machines have no RoCE.", "Use type: infiniband.");
  for (const key of spec.type === "roce" ? [] : (["rails", "mtu", "addressesPerNode"] as const))
    if (spec[key] !== undefined)
      report.at(key).error("This is for RoCE: InfiniBand needs no IP network.", "Remove it.");
}

/** `report` is scoped to the cluster. */
export function checkFabrics(
  pools: readonly Pool[],
  declared: ClusterSpec["fabrics"],
  facts: FabricFacts,
  otherRanges: readonly TakenRange[],
  report: ProblemReport,
): void {
  const taken = [...otherRanges];
  for (const [name, spec] of sortedEntries(declared)) {
    const here = report.at("fabrics", name);
    const members = pools.filter(({ fabric }) => fabric === name);
    checkFabric(name, spec, facts, here);
    if (spec.type === "roce") checkRails(name, spec, sum(members.map(({ size }) => size.max)), taken, here);
    if (members.length === 0)
      here
        .dependsOn(report.at("pools"))
        .warn("No pool is on this fabric.", `Give a pool fabric: ${name}, or remove it.`);
  }
  for (const { name, fabric } of pools) {
    if (fabric === undefined || getOwn(declared, fabric)) continue;
    const remedy = suggest(fabric, Object.keys(declared ?? {}), "Declare it under the cluster's fabrics.");
    report
      .at("pools", name, "fabric")
      .dependsOn(report.at("fabrics"))
      .error(`The cluster has no fabric ${quote(fabric)}.`, remedy);
  }
  const limited = pools.filter(({ rdma, unlimitedMemlock }) => rdma && !unlimitedMemlock).map(({ name }) => name);
  if (limited.length > 0)
    report
      .at("pools", limited[0] ?? "")
      .warn(
        `RDMA needs unlimited locked memory, or NCCL silently falls back to TCP. Only a privileged project can lift containerd's limit of 8 MiB on pool ${list(limited)}.`,
        "Give containerd's systemd unit LimitMEMLOCK=infinity on the nodes, and say so with the pool's unlimitedMemlock: true.",
      );
}
