/** What a cloud's folder provides. Nothing here names a cloud's SDK, which is loaded only when a region uses it. */
import * as pulumi from "@pulumi/pulumi";
import type { PoolHost } from "../../src/model/azure/pool-host";
import type { ComputePoolPlan } from "../../src/model/cloud/compute-pool";
import type { Health } from "../../src/model/cloud/health";
import type { NetworkPlan, NetworkSite } from "../../src/model/cloud/network";
import type { RegionPlan } from "../../src/model/cloud/region";
import type { Transform } from "./transform";
import type { BundleTarget } from "../../src/model/bundle/app";
import type { ClusterPlan } from "../../src/model/cluster";
import type { PlannedPool } from "../../src/model/cluster-pool";
import type { Connection } from "./connection";
import type { PartOutputs } from "../parts/outputs";

export interface CloudTransforms {
  /** For the cloud's own resources. `pulumi-gpu-platform/openstack` and `/azure` export their types. */
  readonly cloud?: Readonly<Record<string, Transform<never, never>>>;
}

/** A project's own identity in a cloud. */
export interface Tenant {
  readonly projectId: pulumi.Output<string>;
  /** For the project's own resources. */
  readonly provider: pulumi.ProviderResource;
  /** With its application credential, as the entry `cloud`. A secret. */
  readonly cloudsYaml: pulumi.Output<string>;
}

export interface ServerInfo {
  readonly id: pulumi.Output<string>;
  readonly address: pulumi.Output<string>;
  readonly publicAddress?: pulumi.Output<string>;
  /** As of the last `up`. */
  readonly health: pulumi.Output<Health>;
}

/** @internal */
export interface Owner {
  /** The component's Pulumi name. */
  readonly name: string;
  readonly parent: pulumi.Resource;
  readonly transform: CloudTransforms | undefined;
}

/** @internal */
export interface NetworkIds {
  readonly id: pulumi.Output<string>;
  /** Known once the subnet has its router. */
  readonly subnetId: pulumi.Output<string>;
  /** On Azure: the subnet's security group, if we made it. */
  readonly securityGroup?: { readonly name: string; readonly resource?: pulumi.Resource };
}

/** @internal */
export type BuiltNetwork = NetworkSite & NetworkIds;

/** @internal */
export interface BuiltPool {
  /** What must stand before its nodes do. */
  readonly resources: pulumi.Resource[];
  /** By node, where their names are known: the ID of its machine. */
  readonly machines?: Readonly<Record<string, pulumi.Output<string>>>;
}

/** @internal */
export interface PoolBuilder {
  declarePool(owner: Owner, plan: PlannedPool, connection: Connection, origin: pulumi.Resource): BuiltPool;
}

/** @internal */
export interface BuiltCluster extends PoolBuilder {
  /** A resource that is deleted exactly when the cluster is. */
  readonly anchor: pulumi.Resource;
  readonly kubeconfig: pulumi.Output<string>;
  readonly forBundle: Pick<BundleTarget, "kubeadm" | "aks">;
  /** For what needs both the cloud and the cluster's own API. */
  onConnected?(connection: Connection): void;
}

/** @internal */
export interface Cloud {
  cluster(owner: Owner, plan: ClusterPlan, network: BuiltNetwork): BuiltCluster | undefined;
  readonly provider: pulumi.ProviderResource;
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** By project: what the same region in another part needs to act as that tenant. */
  readonly tenantLogins?: Readonly<Record<string, object>>;
  network(owner: Owner, plan: NetworkPlan): NetworkIds & { vlan?: pulumi.Output<number> };
  computePool?(owner: Owner, plan: ComputePoolPlan, network: BuiltNetwork): Record<string, ServerInfo>;
  /** For a cluster that the library did not build. */
  poolsOf?(host: PoolHost): PoolBuilder;
}

/**
 * With `elsewhere`, the outputs of the part that holds the region, it creates nothing.
 * @internal
 */
export function loadCloud(plan: RegionPlan): new (owner: Owner, plan: RegionPlan, elsewhere?: PartOutputs) => Cloud {
  try {
    /* eslint-disable @typescript-eslint/no-require-imports -- A constructor cannot wait for import(). */
    if (plan.azure) return (require("../azure/region") as typeof import("../azure/region")).AzureRegion;
    return (require("../openstack/region") as typeof import("../openstack/region")).OpenStackRegion;
    /* eslint-enable @typescript-eslint/no-require-imports */
  } catch (error) {
    if (!(error instanceof Error && error.message.startsWith("Cannot find module '@pulumi/"))) throw error;
    const packages = plan.azure ? "@pulumi/azure-native" : "@pulumi/openstack @pulumi/random";
    throw new pulumi.RunError(`Region "${plan.name}" needs its cloud's SDK. Run \`npm install ${packages}\`.`);
  }
}
