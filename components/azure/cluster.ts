import { ProximityPlacementGroup } from "@pulumi/azure-native/compute/proximityPlacementGroup";
import { AgentPool } from "@pulumi/azure-native/containerservice/agentPool";
import { getManagedCluster } from "@pulumi/azure-native/containerservice/getManagedCluster";
import { listManagedClusterUserCredentials } from "@pulumi/azure-native/containerservice/listManagedClusterUserCredentials";
import { MaintenanceConfiguration } from "@pulumi/azure-native/containerservice/maintenanceConfiguration";
import { ManagedCluster } from "@pulumi/azure-native/containerservice/managedCluster";
import { FederatedIdentityCredential } from "@pulumi/azure-native/managedidentity/federatedIdentityCredential";
import * as pulumi from "@pulumi/pulumi";
import { azureTags, type AksPlan } from "../../src/model/azure/cluster";
import {
  clusterProblem,
  leftoverPools,
  poolProblem,
  removalProblem,
  systemPoolWarning,
  type LiveCluster,
} from "../../src/model/azure/live";
import { withLoginMode } from "../../src/model/azure/login";
import type { ProvisionerOutputs } from "../../src/model/bundle/app";
import { NODE_CLAIMS, PROVISIONER } from "../../src/model/bundle/apps/on-demand";
import type { PlannedPool } from "../../src/model/cluster-pool";
import { Failure } from "../../src/model/failure";
import { joinedName } from "../../src/model/names";
import { list, quote, reasonOf } from "../../src/model/problems";
import type { BuiltCluster, BuiltNetwork, BuiltPool, Owner } from "../support/cloud";
import type { Connection } from "../support/connection";
import { orStopCleanly } from "../support/failures";
import { agentPoolArgs, agentPoolOptions } from "./agent-pool";
import { Children } from "./children";
import { declareIdentity, subscriptionOf } from "./identity";
import { capitalized, managedClusterArgs } from "./managed-cluster";
import { declareOpening } from "./network";
import { declareReplacements } from "./replacements";

const MAINTENANCE_SCHEDULES = ["aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"];

export class AksCluster implements BuiltCluster {
  readonly anchor: ManagedCluster;
  readonly kubeconfig: pulumi.Output<string>;
  readonly forBundle: BuiltCluster["forBundle"];
  private readonly rules: pulumi.Resource;
  private readonly address: { resourceGroupName: string; resourceName: string };
  /** As it was before this run. */
  private readonly live: Promise<LiveCluster | undefined>;
  /** AKS refuses a write while another runs, so each comes after all before it. */
  private readonly writes: pulumi.Resource[];
  private readonly placementGroups = new Map<string, ProximityPlacementGroup>();

  constructor(
    private readonly children: Children,
    private readonly plan: AksPlan,
    private readonly network: BuiltNetwork,
  ) {
    const { transform, located, group } = children;
    this.address = { ...children.inGroup, resourceName: plan.cloudName };
    this.live = this.lookUp().catch((error: unknown) => {
      if (/Resource(Group)?NotFound/.test(reasonOf(error))) return undefined;
      throw new Failure(
        `Azure could not be asked about it (${reasonOf(error).trim()}). Check the login and the subscription.`,
      );
    });
    this.rules = this.declareRules();

    const { identity, roles } = declareIdentity(
      children,
      plan,
      "control-plane",
      { "network-contributor": network.subnetId },
      [this.rules],
    );
    const args = { ...located, ...managedClusterArgs(plan, identity.id, network.subnetId) };
    // AKS answers with all pools in this list, and mistreats any edit to it.
    const ignoreChanges = ["agentPoolProfiles", ...(plan.isVersionFloating ? ["kubernetesVersion"] : [])];
    const options = {
      after: [...roles, ...this.declarePodTraffic()],
      ignoreChanges,
      protect: plan.isProtected || undefined,
    };
    this.anchor = new ManagedCluster(...children.of(transform.managedCluster, undefined, args, options));
    this.writes = [this.anchor];
    this.declareMaintenance();

    // The ID is unknown until the cluster exists, and stays known while it is updated.
    const kubeconfig = this.anchor.id.apply(async () => {
      const { kubeconfigs } = await listManagedClusterUserCredentials(this.address, { provider: group.provider });
      const text = Buffer.from(kubeconfigs[0]?.value ?? "", "base64").toString();
      return plan.entra ? withLoginMode(text, plan.entra.login ?? "azurecli") : text;
    });
    this.kubeconfig = pulumi.secret(kubeconfig);
    this.forBundle = { aks: { ...plan, ...(plan.gpuProvisioner && this.declareProvisioner()) } };
  }

  declarePool(owner: Owner, planned: PlannedPool, { access }: Connection, origin: pulumi.Resource): BuiltPool {
    const { agentPool, pool } = planned;
    if (!agentPool) return { resources: [] };
    const { plan } = this;
    const children = new Children(owner, this.children.group);
    const { placementGroup } = agentPool.createOnly;
    const args = {
      ...children.inGroup,
      ...agentPoolArgs(plan, agentPool, pool),
      vnetSubnetID: this.network.subnetId,
      proximityPlacementGroupID: placementGroup === undefined ? undefined : this.placementGroup(placementGroup).id,
    };
    const checked = this.unless(`Pool ${quote(pool.name)}`, (live) => poolProblem(agentPool, plan, live));
    // A placement group can go only when it is empty, and it goes before the cluster does.
    const deletedWith = placementGroup === undefined ? this.anchor : undefined;
    const options = {
      ...agentPoolOptions(plan, agentPool),
      after: [checked.then(() => this.anchor), origin, ...this.writes],
      deletedWith,
    };
    const made = new AgentPool(...children.of(children.transform.agentPool, undefined, args, options));
    this.writes.push(made);
    children.dynamic("Protection", {}, { after: [made], protect: plan.isProtected || undefined });
    declareReplacements(children, planned, { ...this.forCli(), access }, this.writes);
    return { resources: [made] };
  }

  onConnected(connection: Connection): void {
    const { removeLeftoverPools: asked = [] } = this.plan;
    const checked = connection.ask(async (cluster) => {
      const live = (await this.live) ?? {};
      const leftovers = leftoverPools(live, await cluster.namesIn(NODE_CLAIMS));
      const problem = removalProblem(asked, leftovers, live);
      if (problem) throw new Failure(problem);
      const staying = leftovers.filter((name) => !asked.includes(name));
      const warning = `These agent pools have no claim any more, and still cost money: ${list(staying)}. To delete them, name them under aks.removeLeftoverPools.`;
      if (staying.length > 0) await pulumi.log.warn(warning, this.children.owner.parent);
      return this.anchor;
    }, this.anchor);
    if (asked.length === 0) return;
    const inputs = { ...this.forCli(), pools: asked };
    this.writes.push(this.children.dynamic("LeftoverRemoval", inputs, { after: [checked, ...this.writes] }));
  }

  private forCli() {
    const { resourceGroupName: resourceGroup, resourceName: cluster } = this.address;
    return { subscriptionId: this.anchor.id.apply(subscriptionOf), resourceGroup, cluster };
  }

  private lookUp() {
    return getManagedCluster(this.address, { provider: this.children.group.provider });
  }

  /** Stops the program if the cluster's present state rules the plan out. */
  private unless(subject: string, problemWith: (live: LiveCluster | undefined) => string | undefined): Promise<void> {
    return orStopCleanly(subject, async () => {
      const problem = problemWith(await this.live);
      if (problem) throw new Failure(problem);
    });
  }

  /** The provider would replace the cluster for any of these, and delete it first. */
  private declareRules(): pulumi.Resource {
    const { plan, children, network } = this;
    const fixed = {
      "name in the cloud": plan.cloudName,
      location: children.group.location,
      "resource group": children.group.name,
      network: `${network.cidr} in ${network.region.name}`,
      subnet: network.subnet?.cidr ?? network.cidr,
      podCidr: plan.podCidr,
      serviceCidr: plan.serviceCidr,
      "api.public": String(plan.isPublic),
    };
    const checked = this.unless(`Cluster ${quote(plan.name)}`, (live) => {
      const warning = live && systemPoolWarning(plan, live);
      if (warning) void pulumi.log.warn(warning, children.owner.parent);
      return live && clusterProblem(plan, live);
    });
    return children.dynamic("ClusterRules", { cluster: checked.then(() => plan.name), fixed });
  }

  /** A subnet's security group sees pods' own addresses, which Azure's default rules do not cover. */
  private declarePodTraffic(): pulumi.Resource[] {
    const {
      plan,
      network: { securityGroup, subnet, cidr },
    } = this;
    const ranges = [subnet?.cidr ?? cidr, plan.podCidr];
    const traffic = {
      protocol: "*",
      sourceAddressPrefixes: ranges,
      destinationAddressPrefixes: ranges,
      destinationPortRange: "*",
    };
    return securityGroup
      ? [
          declareOpening(this.children, securityGroup, "pods", {
            securityRuleName: `${plan.cloudName}_pods`,
            priority: plan.rulePriority,
            ...traffic,
          }),
        ]
      : [];
  }

  private declareMaintenance(): void {
    const {
      children,
      plan: { maintenance },
    } = this;
    if (!maintenance) return;
    const { day, start, hours = 4 } = maintenance;
    const schedule = { weekly: { dayOfWeek: capitalized(day), intervalWeeks: 1 } };
    const maintenanceWindow = {
      schedule,
      startTime: `${String(start).padStart(2, "0")}:00`,
      utcOffset: "+00:00",
      durationHours: hours,
    };
    for (const configName of MAINTENANCE_SCHEDULES) {
      const options = { after: [...this.writes], deletedWith: this.anchor };
      this.writes.push(
        new MaintenanceConfiguration(
          ...children.of(
            children.transform.maintenance,
            configName,
            { ...this.address, configName, maintenanceWindow },
            options,
          ),
        ),
      );
    }
  }

  private declareProvisioner(): ProvisionerOutputs {
    const { children, anchor } = this;
    const { name, identity, roles } = declareIdentity(
      children,
      this.plan,
      PROVISIONER,
      { contributor: anchor.id, "network-contributor": this.network.subnetId },
      [],
    );
    const args = {
      ...children.inGroup,
      resourceName: name,
      federatedIdentityCredentialResourceName: PROVISIONER,
      issuer: anchor.id.apply(async () => (await this.lookUp()).oidcIssuerProfile?.issuerURL ?? ""),
      subject: `system:serviceaccount:${PROVISIONER}:${PROVISIONER}`,
      audiences: ["api://AzureADTokenExchange"],
    };
    const credential = new FederatedIdentityCredential(
      ...children.of(children.transform.federatedCredential, PROVISIONER, args, { after: [identity] }),
    );
    // So the controller, and the claims that come after it, are deleted while it can still act.
    const clientId = pulumi
      .all([identity.clientId, credential.urn, ...roles.map(({ urn }) => urn)])
      .apply(([id]) => id);
    return {
      clientId,
      tenantId: identity.tenantId,
      subscriptionId: identity.id.apply(subscriptionOf),
      resourceGroup: children.group.name,
    };
  }

  private placementGroup(name: string): ProximityPlacementGroup {
    const { children, plan } = this;
    const args = {
      ...children.located,
      proximityPlacementGroupName: joinedName([plan.network.region.platform, plan.name, name], 80),
      tags: azureTags(plan),
    };
    const group =
      this.placementGroups.get(name) ??
      new ProximityPlacementGroup(...children.of(children.transform.placementGroup, name, args));
    this.placementGroups.set(name, group);
    return group;
  }
}
