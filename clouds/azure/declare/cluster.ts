import { getProximityPlacementGroup } from "@pulumi/azure-native/compute/getProximityPlacementGroup";
import { ProximityPlacementGroup } from "@pulumi/azure-native/compute/proximityPlacementGroup";
import { getMaintenanceConfiguration } from "@pulumi/azure-native/containerservice/getMaintenanceConfiguration";
import { getManagedCluster } from "@pulumi/azure-native/containerservice/getManagedCluster";
import { listManagedClusterUserCredentials } from "@pulumi/azure-native/containerservice/listManagedClusterUserCredentials";
import { MaintenanceConfiguration } from "@pulumi/azure-native/containerservice/maintenanceConfiguration";
import { ManagedCluster } from "@pulumi/azure-native/containerservice/managedCluster";
import { FederatedIdentityCredential } from "@pulumi/azure-native/managedidentity/federatedIdentityCredential";
import { getFederatedIdentityCredential } from "@pulumi/azure-native/managedidentity/getFederatedIdentityCredential";
import * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../../../components/connection/connection";
import { withPlainFailure } from "../../../components/kit/failures";
import { isMocked, unknownOutput } from "../../../components/kit/mocks";
import { Failure } from "../../../src/base/failure";
import { capitalized, errorMessage, list, quote } from "../../../src/base/messages";
import { joinedName } from "../../../src/base/names";
import type { PlannedPool } from "../../../src/model/infra/pool";
import type { BuiltCluster, BuiltNetwork, BuiltPool, ParentComponent } from "../../builder-contract";
import type { AksDetails, ProvisionerOutputs } from "../apps/cluster-details";
import { NODE_CLAIMS, PROVISIONER } from "../apps/gpu-provisioner";
import { type AksPlan, azureTags } from "../rules/cluster";
import {
  clusterProblem,
  leftoverPools,
  type LiveCluster,
  rangeWarnings,
  removalProblem,
  systemPoolWarning,
} from "../rules/live";
import { withLoginMode } from "../rules/login";
import type { AzureNetwork } from "../rules/network";
import type { AgentPoolPlan } from "../rules/pool";
import { AKS_DEFAULTS } from "../rules/schema";
import { declareAgentPool } from "./agent-pool";
import { Children } from "./children";
import { declareIdentity } from "./identity";
import { unlessMissing } from "./look-up";
import { FORCES_NEW, managedClusterArgs } from "./managed-cluster";
import { declareInboundRule } from "./network";
import { cliAddress } from "./replacements";
import { refusingStaleInputs } from "./stale-inputs";
import { subscriptionOf } from "./subscription";
import { WriteOrder } from "./write-order";

const MAINTENANCE_SCHEDULES = ["aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"];

export class AksCluster implements BuiltCluster {
  readonly clusterResource: ManagedCluster;
  readonly kubeconfig: pulumi.Output<string>;
  readonly details: AksDetails;
  readonly cloudIds: BuiltCluster["cloudIds"];
  private readonly rules: pulumi.CustomResource;
  private readonly address: { resourceGroupName: string; resourceName: string };
  /** The cluster as it was before this run. */
  private readonly live: Promise<LiveCluster | undefined>;
  private readonly writes: WriteOrder;
  private readonly placementGroups = new Map<string, ProximityPlacementGroup>();

  constructor(
    private readonly children: Children,
    private readonly plan: AksPlan,
    private readonly network: BuiltNetwork<AzureNetwork>,
  ) {
    const { transform, located, group } = children;
    this.address = { ...children.inGroup, resourceName: plan.cloudName };
    this.live = (isMocked() ? Promise.resolve(undefined) : unlessMissing(this.lookUp())).catch((error: unknown) => {
      throw new Failure(
        `Looking it up in Azure failed (${errorMessage(error).trim()}). Check the credentials and the subscription.`,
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
    // AKS returns all pools in `agentPoolProfiles`, and mishandles any edit to that list.
    const ignoreChanges = [
      "agentPoolProfiles",
      ...FORCES_NEW,
      ...(plan.isVersionFloating ? ["kubernetesVersion"] : []),
    ];
    const options = {
      after: [...roles, ...this.declarePodTraffic()],
      foundBy: getManagedCluster,
      ignoreChanges,
      // If the provider still wants a replacement, creating first fails on the taken name instead of deleting the
      // cluster.
      deleteBeforeReplace: false,
      hooks: refusingStaleInputs(`${children.owner.name}:${group.name}/${plan.cloudName}`, () => this.lookUp()),
      protect: plan.isProtected || undefined,
    };
    this.clusterResource = new ManagedCluster(...children.of(transform.managedCluster, undefined, args, options));
    this.cloudIds = { managedCluster: this.clusterResource.id, identity: identity.id };
    this.writes = new WriteOrder(children, this.rules, "writes");
    this.declareMaintenance();

    // The ID is unknown until the cluster exists, and stays known while it is updated.
    const onceBuilt = isMocked() ? unknownOutput<string>() : this.clusterResource.id;
    const kubeconfig = onceBuilt.apply(async () => {
      const { kubeconfigs } = await listManagedClusterUserCredentials(this.address, { provider: group.provider });
      const text = Buffer.from(kubeconfigs[0]?.value ?? "", "base64").toString();
      return plan.entra ? withLoginMode(text, plan.entra.login ?? AKS_DEFAULTS.entra.login) : text;
    });
    this.kubeconfig = pulumi.secret(kubeconfig);
    const provisioner = plan.gpuProvisioner && this.declareProvisioner(onceBuilt);
    this.details = { ...plan, ...provisioner?.outputs };
    this.writes.addLast([this.clusterResource, ...(provisioner?.resources ?? [])]);
  }

  declarePool(
    owner: ParentComponent,
    planned: PlannedPool<AgentPoolPlan>,
    connection: Connection,
    origin: pulumi.Resource,
  ): BuiltPool {
    const { plan, writes, clusterResource } = this;
    const children = new Children(owner, this.children.group);
    const { placementGroup } = planned.details.createOnly;
    const made = declareAgentPool(children, { host: plan, writes, live: () => this.live, connection }, planned, {
      args: {
        vnetSubnetID: this.network.subnetId,
        proximityPlacementGroupID: placementGroup === undefined ? undefined : this.placementGroup(placementGroup).id,
      },
      after: [clusterResource, origin],
      // A placement group must be empty to be deleted, and it is deleted before the cluster.
      deletedWith: placementGroup === undefined ? clusterResource : undefined,
      dependents: (pool) => [
        children.dynamic("Protection", {}, { after: [pool], protect: plan.isProtected || undefined }),
      ],
    });
    return { resources: [made], cloudIds: { agentPool: made.id } };
  }

  onConnected(connection: Connection): void {
    const { removeLeftoverPools: asked = [] } = this.plan;
    const checked = connection.query(async (cluster) => {
      const live = (await this.live) ?? {};
      const leftovers = leftoverPools(live, await cluster.namesIn(NODE_CLAIMS));
      const problem = removalProblem(asked, leftovers, live);
      if (problem) throw new Failure(problem);
      const staying = leftovers.filter((name) => !asked.includes(name));
      const warning = `These agent pools have no claim any more, and still cost money: ${list(staying)}. To delete them, name them under aks.removeLeftoverPools.`;
      if (staying.length > 0) await pulumi.log.warn(warning, this.children.owner.parent);
      return this.clusterResource;
    }, this.clusterResource);
    if (asked.length === 0) return;
    const { children, plan, clusterResource, writes } = this;
    const inputs = { ...cliAddress(children, plan.cloudName, clusterResource), pools: asked };
    writes.add(children.dynamic("LeftoverRemoval", inputs, { after: [checked, writes.turn()] }));
  }

  private lookUp() {
    return getManagedCluster(this.address, { provider: this.children.group.provider });
  }

  /** Stops the program if the cluster's present state rules the plan out. */
  private failIf(subject: string, problemWith: (live: LiveCluster | undefined) => string | undefined): Promise<void> {
    return withPlainFailure(subject, async () => {
      const problem = problemWith(await this.live);
      if (problem) throw new Failure(problem);
    });
  }

  /** Records the settings that cannot change on an existing cluster. */
  private declareRules(): pulumi.CustomResource {
    const { plan, children, network } = this;
    const fixed = {
      "name in the cloud": plan.cloudName,
      location: children.group.location,
      "resource group": children.group.name,
      network: `${network.cidr} in ${network.region.name}`,
      subnet: network.details.subnet.cidr,
      podCidr: plan.podCidr,
      serviceCidr: plan.serviceCidr,
      "api.public": String(plan.isPublic),
    };
    const checked = this.failIf(`Cluster ${quote(plan.name)}`, (live) => {
      for (const warning of live ? [systemPoolWarning(plan, live), ...rangeWarnings(plan, live)] : [])
        if (warning) void pulumi.log.warn(warning, children.owner.parent);
      return live && clusterProblem(plan, live);
    });
    return children.dynamic("ClusterRules", { cluster: checked.then(() => plan.name), fixed });
  }

  /** A subnet's security group sees pods' own addresses, which Azure's default rules do not cover. */
  private declarePodTraffic(): pulumi.Resource[] {
    const { plan, network } = this;
    const securityGroup = network.cloudName && { name: network.cloudName, resource: network.firewall };
    const ranges = [network.details.subnet.cidr, plan.podCidr];
    const traffic = {
      protocol: "*",
      sourceAddressPrefixes: ranges,
      destinationAddressPrefixes: ranges,
      destinationPortRange: "*",
    };
    return securityGroup
      ? [
          declareInboundRule(this.children, securityGroup, "pods", {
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
    const { day, start, hours = AKS_DEFAULTS.maintenance.hours } = maintenance;
    const schedule = { weekly: { dayOfWeek: capitalized(day), intervalWeeks: 1 } };
    const maintenanceWindow = {
      schedule,
      startTime: `${String(start).padStart(2, "0")}:00`,
      utcOffset: "+00:00",
      durationHours: hours,
    };
    const made: pulumi.Resource[] = [];
    for (const configName of MAINTENANCE_SCHEDULES) {
      const args = { ...this.address, configName, maintenanceWindow };
      const options = {
        after: [this.clusterResource, ...made],
        deletedWith: this.clusterResource,
        foundBy: getMaintenanceConfiguration,
      };
      made.push(
        new MaintenanceConfiguration(...children.of(children.transform.maintenance, configName, args, options)),
      );
    }
    this.writes.addGuarded("maintenance", made);
  }

  private declareProvisioner(onceBuilt: pulumi.Output<string>): {
    outputs: ProvisionerOutputs;
    resources: pulumi.Resource[];
  } {
    const { children, clusterResource } = this;
    const { name, identity, roles } = declareIdentity(
      children,
      this.plan,
      PROVISIONER,
      { contributor: clusterResource.id, "network-contributor": this.network.subnetId },
      [],
    );
    const args = {
      ...children.inGroup,
      resourceName: name,
      federatedIdentityCredentialResourceName: PROVISIONER,
      issuer: onceBuilt.apply(async () => (await this.lookUp()).oidcIssuerProfile?.issuerURL ?? ""),
      subject: `system:serviceaccount:${PROVISIONER}:${PROVISIONER}`,
      audiences: ["api://AzureADTokenExchange"],
    };
    const credential = new FederatedIdentityCredential(
      ...children.of(children.transform.federatedCredential, PROVISIONER, args, {
        after: [identity],
        foundBy: getFederatedIdentityCredential,
      }),
    );
    // Makes the controller and its node claims depend on the roles, so that they are deleted while it still has them.
    const clientId = pulumi
      .all([identity.clientId, credential.urn, ...roles.map(({ urn }) => urn)])
      .apply(([id]) => id);
    const outputs = {
      clientId,
      tenantId: identity.tenantId,
      subscriptionId: identity.id.apply((id) => subscriptionOf(id) ?? ""),
      resourceGroup: children.group.name,
    };
    return { outputs, resources: [credential, ...roles] };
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
      new ProximityPlacementGroup(
        ...children.of(children.transform.placementGroup, name, args, { foundBy: getProximityPlacementGroup }),
      );
    this.placementGroups.set(name, group);
    return group;
  }
}
