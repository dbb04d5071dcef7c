import { Provider } from "@pulumi/azure-native/provider";
import { ResourceGroup } from "@pulumi/azure-native/resources/resourceGroup";
import type * as pulumi from "@pulumi/pulumi";
import { azureTags } from "../../src/model/azure/cluster";
import type { PoolHost } from "../../src/model/azure/pool-host";
import { cloudIdentity } from "../../src/model/cloud/identity";
import type { NetworkPlan } from "../../src/model/cloud/network";
import type { RegionPlan } from "../../src/model/cloud/region";
import type { ClusterPlan } from "../../src/model/cluster";
import type { BuiltNetwork, Cloud, Owner } from "../support/cloud";
import { transformed } from "../support/transform";
import { AddedPools } from "./added-pools";
import { Children, transformsOf, type Group } from "./children";
import { AksCluster } from "./cluster";
import { declareNetwork } from "./network";
import type { PartOutputs } from "../parts/outputs";

export class AzureRegion implements Cloud {
  readonly provider: pulumi.ProviderResource;
  readonly tenants = {};
  private readonly group: Group;
  private readonly addedPools = new Map<string, AddedPools>();

  constructor(owner: Owner, { name, platform, azure }: RegionPlan, elsewhere?: PartOutputs) {
    const { location = "", subscriptionId, tenantId, resourceGroup: existing } = azure ?? {};
    const { parent } = owner;
    const transform = transformsOf(owner);
    const provider = new Provider(
      ...transformed(transform.provider, owner.name, { location, subscriptionId, tenantId }, { parent }),
    );
    const identity = cloudIdentity(platform, "region", name);
    const args = { resourceGroupName: identity.cloudName, location, tags: azureTags(identity) };
    // Deleting a group deletes all in it, so a replacement must fail on its name before it gets that far.
    const opts = { parent, provider, deleteBeforeReplace: false };
    const resource =
      existing || elsewhere
        ? undefined
        : new ResourceGroup(...transformed(transform.resourceGroup, owner.name, args, opts));
    this.provider = provider;
    this.group = { provider, name: existing ?? identity.cloudName, location, resource };
  }

  network(owner: Owner, plan: NetworkPlan) {
    return declareNetwork(new Children(owner, this.group), plan);
  }

  cluster(owner: Owner, { aks }: ClusterPlan, network: BuiltNetwork) {
    return aks && new AksCluster(new Children(owner, this.group), aks, network);
  }

  poolsOf(host: PoolHost) {
    const pools = this.addedPools.get(host.cloudName) ?? new AddedPools(this.group, host);
    this.addedPools.set(host.cloudName, pools);
    return pools;
  }
}
