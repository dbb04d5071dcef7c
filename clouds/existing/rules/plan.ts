import type { ProblemReport } from "../../../src/base/problems";
import { USUAL_FABRIC_FACTS } from "../../../src/model/fabric/fabric";
import { checkAccess } from "../../../src/model/infra/access";
import type { CloudCluster, ClusterFacts, ClusterRequest } from "../../../src/model/infra/cluster";
import type { ClusterAccess } from "../../../src/spec";
import { type Distribution, type ExistingCluster, factsOf } from "./distributions";

/** Clusters that already run. */

/** Only its maker is known of such a cluster, so the user's settings decide what else its bundle installs. */
export function existingCluster(
  access: ClusterAccess | undefined,
  distribution?: Distribution,
): CloudCluster<ExistingCluster> {
  const facts: ClusterFacts = {
    access,
    isBuiltHere: false,
    cloudName: undefined,
    addressRanges: [],
    api: undefined,
    systemNodes: undefined,
    cni: "provided",
    fabric: USUAL_FABRIC_FACTS,
    ...factsOf(distribution),
  };
  return { facts, details: distribution && { distribution } };
}

export function planExistingCluster(
  { spec: { existing = {}, distribution }, hasProvider }: ClusterRequest<undefined>,
  report: ProblemReport,
) {
  if (!hasProvider) checkAccess(existing, report.at("existing"));
  return existingCluster(existing, distribution);
}
