import { cloudById, CLOUDS } from "../../clouds/rules";
import { valueAt } from "../base/data";
import { ProblemReport } from "../base/problems";
import { checkRename, firstName } from "../base/renaming";
import type { ClusterPlan } from "../model/infra/cluster";
import { type NetworkInfo, projectOn } from "../model/infra/network";
import { type Allocation, committed } from "../model/quota/ledger";
import { checkClusterMembers } from "../model/tenancy/cluster-access";
import type { ClusterAccess, ClusterSpec } from "../spec";
import { refuseOtherCloudsKeys } from "./cloud-keys";

/** Plans a cluster in the cloud that it names, or that its network is in. */

export interface Placement {
  /** Whether a network was named, valid or not. */
  readonly isOnNetwork: boolean;
  readonly network?: NetworkInfo;
  readonly organization?: string;
  readonly hasProvider?: boolean;
  readonly now: number;
}

/** A cluster chooses one of these by the key that is its ID. */
const REGIONLESS_CLOUDS = CLOUDS.filter(({ regions }) => !regions);

function cloudOf(spec: ClusterSpec, { isOnNetwork, network }: Placement, report: ProblemReport) {
  const named = REGIONLESS_CLOUDS.find(({ id }) => valueAt(spec, [id]) !== undefined);
  if (named && isOnNetwork)
    return report.at("network").error("The cluster cannot both exist and be built.", `Keep ${named.id} or network.`);
  if (named || isOnNetwork) return named ?? (network && cloudById(network.region.cloud));
  return report
    .dependsOn(report.at("network"), ...REGIONLESS_CLOUDS.map(({ id }) => report.at(id)))
    .error("The cluster does not say where it runs.", "Add network: NAME, or existing: { context: NAME }.");
}

export function planCluster(
  name: string,
  spec: ClusterSpec,
  placement: Placement,
  report: ProblemReport,
): ClusterPlan | undefined {
  checkRename(name, spec.renamedFrom, report);
  checkClusterMembers(spec.members, report.at("members"));
  const cloud = cloudOf(spec, placement, report);
  if (!cloud) return undefined;
  const { network, organization, hasProvider, now } = placement;
  const project = network ? projectOn(network, spec.project, report.at("project")) : spec.project;
  refuseOtherCloudsKeys("cluster", cloud.id, spec, report);
  const request = { name: firstName(name, spec.renamedFrom), spec, network, organization, hasProvider, now };
  const planned = cloud.planCluster(request, report);
  return planned && { ...planned, cloud: cloud.id, project };
}

/** What a cluster counts against an organization. Its system nodes count for nothing. */
export function clusterAllocation({ facts }: ClusterPlan): Allocation {
  return { clusters: committed(1), publicIps: committed(facts.api?.isPublic ? 1 : 0) };
}

/** The credentials that a valid file gives for a cluster which someone else built. */
export function declaredAccess(spec: ClusterSpec): ClusterAccess | undefined {
  if (spec.network !== undefined) return undefined;
  return planCluster("", spec, { isOnNetwork: false, now: 0 }, new ProblemReport())?.facts.access;
}
