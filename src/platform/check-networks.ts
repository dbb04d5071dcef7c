/** Runs the rules over a platform's regions, networks and compute pools. */
import { isIpv4Cidr } from "../base/addresses";
import { mapValues, sortedEntries } from "../base/data";
import type { ProblemReport } from "../base/problems";
import { NamedEntries } from "../base/references";
import type { NetworkPlan } from "../model/infra/network";
import type { OrganizationLedger } from "../model/quota/ledger";
import type { PlatformSpec } from "../spec";
import { computePoolAllocation, planComputePool } from "./compute-pool";
import type { Declarations } from "./declarations";
import { connectionsOf, NETWORK_ALLOCATION, planNetwork } from "./network";
import { planRegion, tenantsOf } from "./region";

/** Checks that a project exists, and gives its organization's ledger if it has one. */
export type LedgerOf = (project: string | undefined, from: ProblemReport) => OrganizationLedger | undefined;

export function checkNetworks(
  spec: PlatformSpec,
  ledgerOf: LedgerOf,
  report: ProblemReport,
  declarations?: Declarations,
): NamedEntries<NetworkPlan | undefined> {
  const { name: platform, gpuModels, networks = {} } = spec;
  const regionPlans = mapValues(spec.regions, (region, name) => {
    const here = report.at("regions", name);
    const plan = planRegion({ name, platform, gpuModels }, region, here, report.at("gpuModels"));
    if (plan) for (const project of tenantsOf(plan)) ledgerOf(project, here.at(plan.cloud, "tenants", project));
    if (plan) declarations?.region(plan, region);
    return plan;
  });
  const regions = new NamedEntries("region", regionPlans, report.at("regions"));
  const declared = new NamedEntries("network", networks, report.at("networks"));
  const plans = mapValues(networks, (network, name) => {
    const here = report.at("networks", name);
    network.connectedTo?.forEach(
      (other, index) => isIpv4Cidr(other) || declared.find(other, here.at("connectedTo", index)),
    );
    const ledger = ledgerOf(network.project, here.at("project"));
    ledger?.charge(`network ${name}`, NETWORK_ALLOCATION, here.at("project"));
    const region = regions.find(network.region, here.at("region"));
    const plan = region ? planNetwork(name, network, region, connectionsOf(name, networks), here) : here.markInvalid();
    if (plan) declarations?.network(plan, network, ledger?.name);
    return plan;
  });
  return new NamedEntries("network", plans, report.at("networks"));
}

export function checkComputePools(
  { computePools }: PlatformSpec,
  networks: NamedEntries<NetworkPlan | undefined>,
  ledgerOf: LedgerOf,
  report: ProblemReport,
  declarations?: Declarations,
): void {
  for (const [name, pool] of sortedEntries(computePools)) {
    const here = report.at("computePools", name);
    const network = networks.find(pool.network, here.at("network"));
    const ledger = ledgerOf(pool.project ?? network?.project, here.at("project"));
    const plan = network && planComputePool({ name, spec: pool, network, organization: ledger?.name }, here);
    if (plan) ledger?.charge(`compute pool ${name}`, computePoolAllocation(plan), here.at("size"));
    if (plan) declarations?.computePool(plan, pool, network, ledger?.name);
  }
}
