import * as pulumi from "@pulumi/pulumi";
import type { InputsOf } from "../../../components/kit/dynamic-resource";
import { withInputs } from "../../../components/kit/inputs";
import { nodeLabelsAndTaints } from "../../../components/objects/node-labels";
import type { KubeAccess } from "../../../src/lookups/cluster";
import type { Pool } from "../../../src/model/gpu/pool";
import type { BuiltPool, NetworkIds } from "../../builder-contract";
import { checkQuorum } from "../handlers/quorum";
import { etcdPeerOf } from "../kubeadm/config";
import { sshRule } from "../kubeadm/firewall";
import { type ClusterKeys, joinToken } from "../kubeadm/keys";
import type { KubeadmPlan, NodeSetPlan } from "../kubeadm/plan";
import { nodeRevision } from "../kubeadm/revisions";
import { nodeUserData } from "../kubeadm/user-data";
import type { Children } from "./children";
import type { DeclareContext } from "./context";
import { declareRules, declareSecurityGroup } from "./firewall";
import { addressOf, ServerSet } from "./server-set";
import { settled } from "./waiting";

/** What a node needs in order to join. */
export interface JoinContext {
  readonly host: pulumi.Output<string>;
  readonly keys: pulumi.Output<ClusterKeys>;
  readonly access: pulumi.Output<KubeAccess>;
  /** Deleted with the cluster, in which case no node needs draining. */
  readonly clusterResource: pulumi.Resource;
  readonly after: pulumi.Resource[];
}

export type Role =
  | { readonly pool: Pool }
  | { readonly isBootstrapped: pulumi.Output<boolean>; readonly founding: InputsOf<"Founding"> };

/**
 * The servers of a control plane or of a pool. Ports are declared first, since the API's address may depend on them.
 */
export class NodeSet {
  readonly servers: ServerSet;
  private readonly children: Children;

  constructor(
    context: DeclareContext,
    private readonly cluster: KubeadmPlan,
    private readonly plan: NodeSetPlan,
    network: NetworkIds,
    groupIds: pulumi.Output<string>[],
    /** Set for a control plane with kube-vip. */
    private readonly virtualAddress?: pulumi.Output<string>,
  ) {
    this.children = context.children;
    this.servers = new ServerSet(context, plan, network, {
      groupIds: [...groupIds, ...this.declareSshGroup()],
      virtualAddress,
      revision: nodeRevision(cluster, plan),
      isRolling: true,
    });
  }

  /**
   * Declares each server and its node membership. A server waits for the node `maxUnavailable` positions before it,
   * which makes replacements roll.
   */
  declareNodes(joinContext: JoinContext, role: Role): BuiltPool {
    const { children, cluster, plan, virtualAddress } = this;
    const { host, keys, access, clusterResource, after } = joinContext;
    const pool = "pool" in role ? role.pool : undefined;
    const given = withInputs({ oidc: cluster.oidc, sshKeys: plan.settings.sshKeys });
    const memberships: pulumi.Resource[] = [];
    const machines: Record<string, pulumi.Output<string>> = {};
    for (const [index, { server, port }] of this.servers.serverPorts.entries()) {
      const { key, name } = server;
      const foundsCluster =
        index === 0 && "isBootstrapped" in role ? role.isBootstrapped.apply((it) => !it) : pulumi.output(false);
      const userData = pulumi
        .all([host, keys, addressOf(port), foundsCluster, virtualAddress, given])
        .apply(([host, keys, address, foundsCluster, virtualAddress, { oidc, sshKeys }]) =>
          nodeUserData(
            { ...cluster, oidc },
            { ...plan, settings: { ...plan.settings, sshKeys } },
            {
              name,
              address,
              host,
              virtualAddress,
              keys,
              foundsCluster,
              isControlPlane: !pool,
              labels: pool?.labels ?? {},
              taints: pool?.taints ?? [],
            },
          ),
        );
      const before = memberships.filter((_, earlier) => earlier === index - plan.maxUnavailable);
      // Adding servers to a pool removes no capacity, so new ones need not wait for each other.
      const isNew = pool
        ? children.account.query(port.id, async (cloud, id) => !(await cloud.serverOn(id)))
        : pulumi.output(false);
      const quorumChecks =
        "founding" in role
          ? before.map((it) => this.quorumChecked(access, role.founding, { node: name, after: it }))
          : [];
      const boot = {
        userData,
        configDrive: true,
        after: isNew.apply((it) => [...after, ...(it ? [] : before), ...quorumChecks]),
      };
      const serverId = this.servers.declareServer(server, port, boot).id;
      machines[name] = serverId;
      const etcdMember = "founding" in role && {
        founding: role.founding,
        etcdPeer: addressOf(port).apply(etcdPeerOf),
      };
      const departing = { access, node: name, serverId, drainSeconds: plan.drainSeconds, ...etcdMember };
      const options = { key, deleteBeforeReplace: true, deletedWith: clusterResource };
      const guards = etcdMember ? [children.dynamic("ControlPlaneGuard", departing, [], options)] : [];
      const inputs = {
        ...departing,
        token: keys.apply((it) => joinToken(it, name)),
        marks: pool && nodeLabelsAndTaints(children.owner.name, pool),
        joinSeconds: cluster.joinSeconds,
        ...(virtualAddress && { runsKubeVip: true }),
      };
      memberships.push(children.dynamic("Member", inputs, [], { ...options, after: guards }));
    }
    if (pool) children.dynamic("Protection", {}, [], { after: memberships, protect: cluster.isProtected || undefined });
    return { resources: memberships, machines, cloudIds: machines };
  }

  /**
   * For `dependsOn`: checks etcd's quorum before a control-plane server is deleted: the first one to be deleted, or
   * `node` when its turn comes. The node's membership resource checks too, but not in a preview, and not after a failed
   * destroy has deleted it.
   */
  quorumChecked(
    access: JoinContext["access"],
    bootstrapMarker: InputsOf<"Founding">,
    turn?: { readonly node: string; readonly after: pulumi.Resource },
  ): pulumi.Input<pulumi.Resource> {
    const about = { access, founding: bootstrapMarker, changes: this.servers.changes, after: turn?.after.urn };
    const checked = this.children.account.query(about, async (_, { changes, ...known }) => {
      const going = changes.find(({ name, deletes }) => deletes && name === (turn?.node ?? name));
      // A preview cannot know the state of the cluster after the earlier replacements.
      if (going && !(turn && pulumi.runtime.isDryRun())) await checkQuorum({ ...known, node: going.name });
    });
    return settled(checked);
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
