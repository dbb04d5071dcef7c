import { getManagedCluster } from "@pulumi/azure-native/containerservice/getManagedCluster";
import * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../../../components/connection/connection";
import { withPlainFailure } from "../../../components/kit/failures";
import { isMocked } from "../../../components/kit/mocks";
import { Failure } from "../../../src/base/failure";
import { errorMessage, quote } from "../../../src/base/messages";
import type { PlannedPool } from "../../../src/model/infra/pool";
import type { BuiltPool, ParentComponent, PoolBuilder } from "../../builder-contract";
import type { AgentPoolPlan } from "../rules/pool";
import type { PoolHost } from "../rules/pool-host";
import { declareAgentPool } from "./agent-pool";
import { Children, type Group } from "./children";
import { WriteOrder } from "./write-order";

/** The pools that a program adds to an AKS cluster which it does not own. */
export class AddedPools implements PoolBuilder {
  private readonly group: Group;
  private readonly writes: WriteOrder;
  private live?: ReturnType<typeof getManagedCluster>;

  /** `regionChildren` declares resources as children of the region. */
  constructor(
    regionChildren: Children,
    private readonly host: PoolHost,
  ) {
    this.group = regionChildren.group;
    this.writes = new WriteOrder(regionChildren, this.group.subscription.gate, host.cloudName);
  }

  declarePool(
    owner: ParentComponent,
    planned: PlannedPool<AgentPoolPlan>,
    connection: Connection,
    origin: pulumi.Resource,
  ): BuiltPool {
    const { pool } = planned;

    const { group, host, writes } = this;
    const live = () => (this.live ??= this.lookUp());
    const system = pulumi
      .output(isMocked() ? undefined : withPlainFailure(`Pool ${quote(pool.name)}`, live))
      .apply((cluster) => cluster?.agentPoolProfiles?.find(({ mode }) => mode === "System"));
    const made = declareAgentPool(new Children(owner, group), { host, writes, live, connection }, planned, {
      args: {
        // Left unset, AKS uses the control plane's version.
        orchestratorVersion: undefined,
        // If one pool of a cluster names its subnets, AKS requires all pools to.
        vnetSubnetID: system.apply((it) => it?.vnetSubnetID),
        podSubnetID: system.apply((it) => it?.podSubnetID),
      },
      // The cluster's owner may move the system pool to another subnet, which must not move this pool.
      ignoreChanges: ["vnetSubnetID", "podSubnetID"],
      after: [origin],
    });
    return { resources: [made], cloudIds: { agentPool: made.id } };
  }

  private async lookUp() {
    const { name: resourceGroupName, provider } = this.group;
    const { cloudName: resourceName } = this.host;
    const live = await getManagedCluster({ resourceGroupName, resourceName }, { provider }).catch((error: unknown) => {
      throw new Failure(
        `Azure shows no AKS cluster ${quote(resourceName)} in resource group ${quote(resourceGroupName)} (${errorMessage(error).trim()}). Check both names, the credentials and the subscription.`,
      );
    });
    if (live.powerState?.code === "Stopped")
      throw new Failure("Its cluster is stopped, and AKS accepts no change to a stopped cluster. Run `az aks start`.");
    return live;
  }
}
