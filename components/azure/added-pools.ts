import { AgentPool } from "@pulumi/azure-native/containerservice/agentPool";
import { getManagedCluster } from "@pulumi/azure-native/containerservice/getManagedCluster";
import * as pulumi from "@pulumi/pulumi";
import { poolProblem } from "../../src/model/azure/live";
import type { AgentPoolPlan } from "../../src/model/azure/pool";
import type { PoolHost } from "../../src/model/azure/pool-host";
import type { PlannedPool } from "../../src/model/cluster-pool";
import { Failure } from "../../src/model/failure";
import { quote, reasonOf } from "../../src/model/problems";
import type { BuiltPool, Owner, PoolBuilder } from "../support/cloud";
import type { Connection } from "../support/connection";
import { orStopCleanly } from "../support/failures";
import { agentPoolArgs, agentPoolOptions } from "./agent-pool";
import { Children, type Group } from "./children";
import { subscriptionOf } from "./identity";
import { declareReplacements } from "./replacements";

/** The pools that a program adds to an AKS cluster which it does not own. */
export class AddedPools implements PoolBuilder {
  /** AKS refuses a write while another runs, so each comes after all before it. */
  private readonly writes: pulumi.Resource[] = [];
  private live?: ReturnType<typeof getManagedCluster>;

  constructor(
    private readonly group: Group,
    private readonly host: PoolHost,
  ) {}

  declarePool(owner: Owner, planned: PlannedPool, { access }: Connection, origin: pulumi.Resource): BuiltPool {
    const { agentPool, pool } = planned;
    if (!agentPool) return { resources: [] };
    const { group, host } = this;
    const children = new Children(owner, group);
    const system = pulumi.output(orStopCleanly(`Pool ${quote(pool.name)}`, () => this.systemPoolFor(agentPool)));
    const args = {
      ...children.inGroup,
      ...agentPoolArgs(host, agentPool, pool),
      // AKS then takes the control plane's.
      orchestratorVersion: undefined,
      // Where one pool of a cluster names its subnets, all must.
      vnetSubnetID: system.apply((it) => it?.vnetSubnetID) as pulumi.Output<string>,
      podSubnetID: system.apply((it) => it?.podSubnetID) as pulumi.Output<string>,
    };
    const { ignoreChanges = [], ...options } = agentPoolOptions(host, agentPool);
    const made = new AgentPool(
      ...children.of(children.transform.agentPool, undefined, args, {
        ...options,
        // The owner may move the system pool, and that must not move this one.
        ignoreChanges: [...ignoreChanges, "vnetSubnetID", "podSubnetID"],
        after: [origin, ...this.writes],
      }),
    );
    this.writes.push(made);
    const address = {
      subscriptionId: made.id.apply(subscriptionOf),
      resourceGroup: group.name,
      cluster: host.cloudName,
    };
    declareReplacements(children, planned, { ...address, access }, this.writes);
    return { resources: [made] };
  }

  /** Fails if the cluster's present state rules the pool out. */
  private async systemPoolFor(agentPool: AgentPoolPlan) {
    const live = await (this.live ??= this.lookUp());
    if (live.powerState?.code === "Stopped")
      throw new Failure("Its cluster is stopped, and then takes no change. Run `az aks start`.");
    const problem = poolProblem(agentPool, this.host, live);
    if (problem) throw new Failure(problem);
    return live.agentPoolProfiles?.find(({ mode }) => mode === "System");
  }

  private lookUp() {
    const { name: resourceGroupName, provider } = this.group;
    const { cloudName: resourceName } = this.host;
    return getManagedCluster({ resourceGroupName, resourceName }, { provider }).catch((error: unknown) => {
      throw new Failure(
        `Azure shows no AKS cluster ${quote(resourceName)} in resource group ${quote(resourceGroupName)} (${reasonOf(error).trim()}). Check both names, the login and the subscription.`,
      );
    });
  }
}
