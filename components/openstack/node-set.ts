import type { Port } from "@pulumi/openstack/networking/port";
import * as pulumi from "@pulumi/pulumi";
import type { Server } from "../../src/model/cloud/servers";
import type { Pool } from "../../src/model/gpu/pool";
import { sshRule } from "../../src/model/kubeadm/firewall";
import { joinToken, type ClusterKeys } from "../../src/model/kubeadm/keys";
import { revisionOf, type KubeadmPlan, type NodeSetPlan } from "../../src/model/kubeadm/plan";
import { nodeUserData } from "../../src/model/kubeadm/user-data";
import type { KubeAccess } from "../../src/providers/kubernetes/lookups";
import type { BuiltPool, NetworkIds } from "../support/cloud";
import { marksOf } from "../support/marks";
import type { Children } from "./children";
import { declareRules, declareSecurityGroup } from "./firewall";
import { addressOf, ServerSet } from "./server-set";
import type { Site } from "./site";

/** What a node needs in order to join. */
export interface Joining {
  readonly host: pulumi.Output<string>;
  readonly keys: pulumi.Output<ClusterKeys>;
  readonly access: pulumi.Output<KubeAccess>;
  /** Goes with the cluster, and then no node needs draining. */
  readonly anchor: pulumi.Resource;
  readonly after: pulumi.Resource[];
}

export type Role = { readonly pool: Pool } | { readonly isFounded: pulumi.Output<boolean>; readonly revision: unknown };

const ETCD_PEER_PORT = 2380;

/** The servers of a control plane or of a pool. Their ports come first, since the API's address may rest on them. */
export class NodeSet {
  readonly servers: ServerSet;
  readonly nodes: readonly { server: Server; port: Port }[];
  private readonly children: Children;

  constructor(
    site: Site,
    private readonly cluster: KubeadmPlan,
    private readonly plan: NodeSetPlan,
    network: NetworkIds,
    groupIds: pulumi.Output<string>[],
  ) {
    this.children = site.children;
    this.servers = new ServerSet(site, plan, network);
    const groups = [...groupIds, ...this.declareSshGroup()];
    this.nodes = plan.servers.map((server) => ({ server, port: this.servers.declarePort(server, groups) }));
  }

  /** Its resources are the members. Each server waits for the member `maxUnavailable` places before it, which makes a change roll. */
  declareNodes(joining: Joining, role: Role): BuiltPool {
    const { children, cluster, plan } = this;
    const { host, keys, access, anchor, after } = joining;
    const pool = "pool" in role ? role.pool : undefined;
    const members: pulumi.Resource[] = [];
    const machines: Record<string, pulumi.Output<string>> = {};
    for (const [place, { server, port }] of this.nodes.entries()) {
      const { key, name } = server;
      const foundsCluster =
        place === 0 && "isFounded" in role ? role.isFounded.apply((it) => !it) : pulumi.output(false);
      const userData = pulumi
        .all([host, keys, addressOf(port), foundsCluster])
        .apply(([host, keys, address, foundsCluster]) =>
          nodeUserData(cluster, plan, {
            name,
            address,
            host,
            keys,
            foundsCluster,
            isControlPlane: !pool,
            labels: pool?.labels ?? {},
            taints: pool?.taints ?? [],
          }),
        );
      const before = members.filter((_, earlier) => earlier === place - plan.maxUnavailable);
      // A pool's new servers take nothing away, so they need not wait for each other.
      const isNew = pool
        ? children.account.ask(port.id, async (cloud, id) => !(await cloud.serverOn(id)))
        : pulumi.output(false);
      const revision = [revisionOf(plan), "revision" in role ? role.revision : undefined];
      const boot = {
        userData,
        configDrive: true,
        revision,
        after: isNew.apply((it) => [...after, ...(it ? [] : before)]),
      };
      const inputs = {
        access,
        node: name,
        serverId: this.servers.declareServer(server, port, boot).id,
        token: keys.apply((it) => joinToken(it, name)),
        etcdPeer: pool ? undefined : pulumi.interpolate`https://${addressOf(port)}:${ETCD_PEER_PORT}`,
        marks: pool && marksOf(children.owner.name, pool),
        joinSeconds: cluster.joinSeconds,
        drainSeconds: plan.drainSeconds,
      };
      machines[name] = inputs.serverId;
      members.push(children.dynamic("Member", inputs, [], { key, deleteBeforeReplace: true, deletedWith: anchor }));
    }
    if (pool) children.dynamic("Protection", {}, [], { after: members, protect: cluster.isProtected || undefined });
    return { resources: members, machines };
  }

  private declareSshGroup(): pulumi.Output<string>[] {
    const { cloudName, ownerTags, settings } = this.plan;
    if (!settings.sshKeys?.length) return [];
    const children = this.children.under("ssh");
    const group = declareSecurityGroup(children, { cloudName: `${cloudName}.ssh`, ownerTags });
    declareRules(children, group, [sshRule(this.cluster)], {});
    return [group.id];
  }
}
