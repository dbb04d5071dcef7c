/** What a bundle's fabrics and topology need of the cluster as it is. */
import type * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { list } from "../../src/base/messages";
import { POOL_LABEL } from "../../src/kubernetes/labels";
import type { ClusterLookups } from "../../src/lookups/cluster";
import type { BundleTarget } from "../../src/model/bundle/app";
import { type AppPlan, installedApp } from "../../src/model/bundle/app-plan";
import { hasRails } from "../../src/model/bundle/apps/network-objects";
import { membersOf } from "../../src/model/gpu/selector";
import { placedPools } from "../../src/model/scheduling/flavors";
import { topologyMismatches } from "../../src/model/scheduling/live-topology";
import { isQuotaByPool, levelsOf } from "../../src/model/scheduling/topology";
import { mismatchWarning } from "../../src/state/impact-warning";
import type { Connection } from "../connection/connection";

const PROVISIONING_REQUESTS = "provisioningrequests.autoscaling.x-k8s.io";

async function warningsOf(target: BundleTarget, apps: readonly AppPlan[], cluster: ClusterLookups): Promise<string[]> {
  const { settings, clusterGpus } = target;
  const nodes = await cluster.impact.nodes();
  const warnings = placedPools(settings, clusterGpus).flatMap((pool) => {
    const members =
      pool.selector || pool.nodes.length > 0
        ? membersOf(pool, nodes)
        : membersOf({ nodes: [], selector: { [POOL_LABEL]: pool.label } }, nodes);
    return topologyMismatches({ ...pool, levels: levelsOf(pool, settings) }, members);
  });
  const provisioned = clusterGpus.pools.filter(({ provisioningClass }) => provisioningClass).map(({ name }) => name);
  if (provisioned.length > 0 && !(await cluster.serves(PROVISIONING_REQUESTS, "v1")))
    warnings.push(
      `The cluster has no ProvisioningRequests, so the queue of each project on pool ${list(provisioned)} would admit nothing. Turn them on in the autoscaler, or remove provisioningClass.`,
    );
  if (hasRails(target) && !installedApp(apps, "cilium") && (await cluster.ciliumSetting("cni-exclusive")) === "true")
    warnings.push(
      "The cluster's Cilium removes Multus's configuration, so pods would get no rails. Give its chart the value cni.exclusive: false.",
    );
  return warnings.map(mismatchWarning);
}

/** Logs warnings, and returns what the bundle's gate must depend on. @internal */
export function checkAgainstCluster(
  target: BundleTarget,
  apps: readonly AppPlan[],
  connection: Connection,
  bundle: pulumi.Resource,
): pulumi.Input<pulumi.Resource>[] {
  const { settings, clusterGpus } = target;
  if (isQuotaByPool(settings, clusterGpus) || hasRails(target))
    connection.warn(bundle, (cluster) => warningsOf(target, apps, cluster));
  const operator = installedApp(apps, "network-operator");
  if (!operator || !hasRails(target) || apps.some(({ name }) => name === "multus")) return [];
  return [
    connection.precondition(async (cluster) => {
      const other = (await cluster.othersDaemonSets(/multus/)).find(
        ({ namespace }) => namespace !== operator.namespace,
      );
      if (other)
        throw new Failure(
          `a RoCE fabric would install a second Multus, beside DaemonSet ${other.namespace}/${other.name}. Write apps: { multus: external }.`,
        );
    }),
  ];
}
