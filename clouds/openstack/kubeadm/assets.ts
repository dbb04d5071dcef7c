/** What a change can destroy on OpenStack. */
import { getOwn, sortedEntries } from "../../../src/base/data";
import { firstName } from "../../../src/base/renaming";
import type { Asset } from "../../../src/model/infra/assets";
import type { CloudAssets } from "../../contract";
import type { OpenStackNetwork } from "../rules/region";
import { settingsHash } from "../rules/revisions";
import type { ServerSetPlan } from "../rules/servers";
import { fixedSettings } from "./facts";
import type { KubeadmPlan, NodeSetPlan } from "./plan";
import { nodeRevision } from "./revisions";

/** Another query replaces the servers unless the pinned image matches it too, which only Glance can tell. */
function serversOf(plan: ServerSetPlan, revision?: unknown): Asset[] {
  const { kubernetes, organization: _, ...image } = plan.image;
  const builtFrom = {
    flavor: plan.flavor.name,
    image,
    "Kubernetes version": kubernetes,
    "boot settings": settingsHash(plan, revision),
  };
  return plan.servers.map(({ key, name, isToReplace }) => ({
    type: "Instance",
    role: "machine",
    key,
    name,
    builtFrom,
    isToReplace,
  }));
}

/** A node cannot be renamed. */
const nodesOf = (nodes: NodeSetPlan, cluster: KubeadmPlan): Asset[] =>
  serversOf(nodes, nodeRevision(cluster, nodes)).map((it) => ({ ...it, key: it.name }));

export const OPENSTACK_ASSETS: CloudAssets<OpenStackNetwork, KubeadmPlan, NodeSetPlan> = {
  ofRegion: ({ settings }) =>
    sortedEntries(settings.tenants).map(([name, { renamedFrom }]) => ({
      type: "Project",
      name,
      key: firstName(name, renamedFrom),
    })),
  networkBuiltFrom: ({ project, region: { settings } }) => {
    const tenant = getOwn(settings.tenants, project ?? "");
    return { vlans: settings.vlans?.physicalNetwork, project: tenant && firstName(project ?? "", tenant.renamedFrom) };
  },
  ofCluster: (cluster) => [
    { type: "ClusterKeys", role: "cluster", name: cluster.name, builtFrom: fixedSettings(cluster) },
    ...nodesOf(cluster.controlPlane, cluster),
  ],
  ofPool: nodesOf,
  ofComputePool: ({ details }) => serversOf(details as ServerSetPlan),
};
