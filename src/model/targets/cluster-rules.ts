/** What a target needs of its clusters. `check` and the component both run these rules. */
import { overlaps } from "../../base/addresses";
import { sortedUnique } from "../../base/data";
import { list, quote } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { JOB_OPERATORS } from "../bundle/apps/job-operators";
import { requireApp } from "../bundle/plan";
import type { ApiFacts, ClusterPlan } from "../infra/cluster";
import type { ClusterTenancy } from "../tenancy/cluster-tenancy";
import type { Edge, TargetPlan } from "./dispatcher";

export interface TargetClusterFacts {
  readonly plan: ClusterPlan | undefined;
  readonly tenancy: ClusterTenancy;
  /** The apps of its bundle, where that is known. */
  readonly apps: readonly string[] | undefined;
  /** Whether its bundle's Kueue is known to manage the kinds of job that its chart turns on. */
  readonly hasDefaultFrameworks: boolean;
  /** Whether the project has a Kueue queue there. */
  readonly isQueued: boolean;
}

function warnIfUnreachable(
  { from, to, address }: Edge,
  source: ApiFacts | undefined,
  target: ApiFacts | undefined,
  report: ProblemReport,
): void {
  if (from === to || !target || address !== undefined) return;
  const { network, isPublic, allowedCidrs, overriddenAddress } = target;
  const isSameNetwork = source?.network.region.name === network.region.name && source.network.cidr === network.cidr;
  const isConnected =
    isSameNetwork || (source && network.connected.some(({ cidr }) => overlaps(cidr, source.network.cidr)));
  const isRestricted = allowedCidrs.length > 0 && !allowedCidrs.includes("0.0.0.0/0");
  const cause = `Cluster ${quote(from)} may not reach the API of ${quote(to)}`;
  if (!isPublic && !isConnected)
    report.warn(`${cause}, which is private.`, "Route their networks to each other, and say so under connectedTo.");
  if (isPublic && isRestricted && !(isSameNetwork && target.allowsOwnNetwork))
    report.warn(
      `${cause}, which admits only some ranges.`,
      "Check that api.allowedCidrs includes the source's egress address.",
    );
  if (overriddenAddress)
    report.warn(`${cause} at ${overriddenAddress}, where Pulumi does.`, "Give its address under addresses.");
}

export function checkTargetClusters(
  plan: TargetPlan,

  factsOf: (cluster: string) => TargetClusterFacts | undefined,
  report: ProblemReport,
): void {
  const { dispatcher, edges, isClusterWide, namespace } = plan;
  for (const cluster of sortedUnique(edges.flatMap(({ from, to }) => [from, to])))
    requireApp(dispatcher.app, cluster, factsOf(cluster)?.apps, report);
  for (const edge of edges) {
    const source = factsOf(edge.from);
    warnIfUnreachable(edge, source?.plan?.facts.api, factsOf(edge.to)?.plan?.facts.api, report.at("to"));
    const route = JSON.stringify([dispatcher.app, isClusterWide || namespace, edge.to]);
    const other = source?.tenancy.otherHolderOf(route, plan.name);
    if (other !== undefined)
      report.at("to").error(`Target ${quote(other)} already sends from ${edge.from} to ${edge.to}.`, "Keep one.");
  }
  const manager = edges[0]?.from ?? "";
  if (dispatcher.app === "kueue" && factsOf(manager)?.hasDefaultFrameworks)
    report.warn(
      "MultiKueue connects only to workers that have the CRD of every kind of job that the manager's Kueue manages. By default, those of six operators are among them.",
      `Give cluster ${quote(manager)} kueue: { frameworks: [batch/job] }, and add the kinds that all workers have.`,
    );
  for (const { to } of dispatcher.app === "kueue" ? edges : []) {
    const lacking = JOB_OPERATORS.filter(
      (app) => factsOf(manager)?.apps?.includes(app) && factsOf(to)?.apps?.includes(app) === false,
    );
    if (lacking.length > 0)
      report
        .at("to")
        .error(
          `MultiKueue would not connect to ${quote(to)}, which lacks the ${list(lacking)} that ${quote(manager)} has.`,
          "Turn each on there, or mark it external.",
        );
  }
  dispatcher.checkPlan(plan, (cluster) => factsOf(cluster)?.isQueued ?? false, report);
}
