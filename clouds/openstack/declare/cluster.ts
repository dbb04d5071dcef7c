import * as pulumi from "@pulumi/pulumi";
import { orUnknown } from "../../../components/kit/mocks";
import { quote } from "../../../src/base/messages";
import type { PlannedPool } from "../../../src/model/infra/pool";
import type { BuiltCluster, NetworkIds } from "../../builder-contract";
import type { CloudOutputs, KubeadmDetails } from "../apps/cluster-details";
import { cloudConfig, cloudConfigId } from "../kubeadm/cloud-config";
import { clusterConfiguration } from "../kubeadm/config";
import { fixedSettings } from "../kubeadm/facts";
import { clusterFirewall } from "../kubeadm/firewall";
import { API_PORT, groupIdentity, GROUPS, type KubeadmPlan, type NodeSetPlan } from "../kubeadm/plan";
import type { Octavia } from "../rules/load-balancers";
import { declareApiEndpoint, declareVirtualPort, lookUpOctavia } from "./api-endpoint";
import { Children } from "./children";
import { declareClusterCredential } from "./cluster-credential";
import type { DeclareContext } from "./context";
import { declareRules, declareSecurityGroup } from "./firewall";
import { type JoinContext, NodeSet } from "./node-set";

const LOST_STATE = "restore it from a backup, since it alone holds the cluster's keys";

function declareClusterRules(children: Children, plan: KubeadmPlan): pulumi.Resource {
  const unrecorded = { "controlPlane.loadBalancer": "octavia" };
  return children.dynamic("ClusterRules", { cluster: plan.name, fixed: fixedSettings(plan), unrecorded });
}

function declareCloudUser(
  context: DeclareContext,
  plan: KubeadmPlan,
  network: NetworkIds,
  octavia: pulumi.Output<Octavia>,
  after: pulumi.Resource[],
): Omit<CloudOutputs, "apiHost"> {
  const { credentialId, secret } = declareClusterCredential(context, plan, after);
  const cloudUser = pulumi.output({
    credentialId,
    secret,
    externalNetworkId: context.external.id,
    subnetId: network.subnetId,
    octavia,
  });
  const text = pulumi
    .all([context.guestEndpoint(), cloudUser])
    .apply(([endpoint, rest]) => cloudConfig({ ...endpoint, ...rest }));
  const cloudCa = context.endpoint.apply(({ ca = "" }) => ca);
  return {
    cloudConfig: text,
    cloudCa,
    volumeTopology: context.admin.query({}, async (cloud) => String(await cloud.sharesZones())),
    cloudConfigId: pulumi.unsecret(pulumi.all([text, cloudCa]).apply(([conf, ca]) => cloudConfigId(conf, ca))),
  };
}

export function declareCluster(given: DeclareContext, plan: KubeadmPlan, network: NetworkIds): BuiltCluster {
  const duplicateCheck = {
    what: `Cluster ${quote(plan.name)}`,
    service: "Neutron",
    path: "/security-groups",
    tags: [...plan.ownerTags],
    remedy: LOST_STATE,
  } as const;
  const children = given.children.unlessDuplicate(duplicateCheck);
  const context = { ...given, children };
  const { account } = children;
  const clusterResource = children.dynamic("ClusterKeys", {}, ["keys"], {
    additionalSecretOutputs: ["keys"],
  });
  const keys = orUnknown(clusterResource.output("keys"));

  const groupOf = (name: (typeof GROUPS)[number]) =>
    declareSecurityGroup(children.under(name), groupIdentity(plan, name));
  const groups = { nodes: groupOf("nodes"), control: groupOf("control"), workers: groupOf("workers") };
  const rules = declareClusterRules(children, plan);
  const virtualPort = plan.hasKubeVip ? declareVirtualPort(children.after(rules), plan, network) : undefined;
  const control = new NodeSet(
    // After the rules, or a refused run without a preview would still take the virtual address off the ports.
    { ...context, children: children.after(rules).under("control") },
    plan,
    plan.controlPlane,
    network,
    [groups.nodes.id, groups.control.id],
    virtualPort?.address,
  );
  const router = account
    .query([network.id, network.subnetId], (cloud, [id = ""]) => (plan.allowedCidrs ? cloud.routerAddress(id) : ""))
    .apply((it) => `${it}/32`);
  const octavia = lookUpOctavia(context, plan);
  const host = declareApiEndpoint(
    { ...context, children: children.after(rules) },
    plan,
    network,
    control.servers.serverPorts.map(({ port }) => port),
    router,
    octavia,
    virtualPort,
  );
  const sources = { ...groups, router, self: pulumi.interpolate`${host}/32` };
  const firewallRules = GROUPS.flatMap((name) =>
    declareRules(children.under(name), groups[name], clusterFirewall(plan)[name], sources),
  );

  const { apiAddress, credentials } = plan;
  const address = apiAddress?.includes(":") ? apiAddress : pulumi.interpolate`${apiAddress ?? host}:${API_PORT}`;
  const adminInputs = {
    cluster: plan.name,
    address,
    ca: keys.ca,
    rotation: credentials.rotation ?? "",
    kubeconfig: pulumi.secret(""),
  };
  const kubeconfig = children
    .dynamic("AdminKubeconfig", adminInputs, [], { additionalSecretOutputs: ["kubeconfig"] })
    .output("kubeconfig");
  const access = pulumi.output({ text: kubeconfig });
  const bootstrapMarker = { access: account.access, groupId: groups.control.id };
  const configuration = host.apply((it) => clusterConfiguration(plan, it));
  const stored = children
    .after(control.quorumChecked(access, bootstrapMarker))
    .dynamic("StoredConfiguration", { access, founding: bootstrapMarker, configuration }, [], { after: [rules] });

  const joinContext: JoinContext = { host, keys, access, clusterResource, after: [stored, ...firewallRules] };
  const isBootstrapped = account.query(groups.control.id, (cloud, id) => cloud.isBootstrapped(id));
  const { resources: members } = control.declareNodes(joinContext, { isBootstrapped, founding: bootstrapMarker });
  const bootstrapped = children.dynamic("Founding", bootstrapMarker, [], { after: members });
  // On removal the credential is deleted first, so that the cloud controller cannot recreate the load balancers.
  const loadBalancerCleanup = children.dynamic(
    "ServiceLoadBalancers",
    { access: account.access, cloudName: plan.cloudName },
    [],
    {
      after: [bootstrapped],
      protect: plan.isProtected || undefined,
    },
  );

  return {
    clusterResource,
    cloudIds: {
      nodesSecurityGroup: groups.nodes.id,
      controlSecurityGroup: groups.control.id,
      workersSecurityGroup: groups.workers.id,
    },
    // Unknown until the cluster is bootstrapped, so that no preview queries an API that does not exist yet.
    kubeconfig: pulumi.all([kubeconfig, bootstrapped.id]).apply(([text]) => text),
    details: {
      ...plan,
      apiHost: host,
      ...declareCloudUser(context, plan, network, octavia, [loadBalancerCleanup]),
    } satisfies KubeadmDetails,
    declarePool(owner, { details: servers, pool }: PlannedPool<NodeSetPlan>, _, origin) {
      // Depth 0, because the cluster's own depth already allows for its pools.
      return context.guards.around(new Children(owner, account).after(rules).after(origin), 0, (children) => {
        const nodes = new NodeSet({ ...context, children }, plan, servers, network, [
          groups.nodes.id,
          groups.workers.id,
        ]);
        return nodes.declareNodes({ ...joinContext, after: [bootstrapped] }, { pool });
      });
    },
  };
}
