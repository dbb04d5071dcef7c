/**
 * What a cloud's folder implements to declare resources. It imports no cloud SDK: those load only when a region uses
 * them.
 */
import * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../components/connection/connection";
import type { PartOutputs } from "../components/kit/part-outputs";
import type { DynamicTransforms, OptionsTransform, Transform } from "../components/kit/transform";
import type { Membership } from "../src/model/gpu/selector";
import type { CloudCluster, ClusterPlan } from "../src/model/infra/cluster";
import type { ComputePoolPlan } from "../src/model/infra/compute-pool";
import type { Health } from "../src/model/infra/health";
import type { NetworkInfo, NetworkPlan } from "../src/model/infra/network";
import type { PlannedPool } from "../src/model/infra/pool";
import type { RegionPlan } from "../src/model/infra/region";

/** Importing a cloud's entry, such as `pulumi-gpu-platform/openstack`, adds a key of its name with typed transforms. */
export interface CloudTransforms extends DynamicTransforms {
  /** For the resources of whichever cloud it is. A function written inline here gets no types. */
  readonly cloud?: Readonly<Record<string, Transform<never, never>>>;
}

/** A project's own identity in a cloud. */
export interface Tenant {
  readonly projectId: pulumi.Output<string>;
  /** For the project's own resources. */
  readonly provider: pulumi.ProviderResource;
  /** A clouds.yaml whose entry `cloud` has the project's application credential. A secret. */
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
export interface ParentComponent {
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
  /** Set where this stack declares a firewall for the whole network, which its clusters add rules to. */
  readonly firewall?: pulumi.Resource;
}

/** @internal */
export type BuiltNetwork<Info extends NetworkInfo = NetworkInfo> = Info &
  NetworkIds & {
    /** Unset for a network that the library did not build. */
    readonly cloudName?: string;
  };

/** @internal */
export interface BuiltPool {
  /** The resources that must exist before the pool's nodes do. */
  readonly resources: pulumi.Resource[];
  /** By the name of what the cloud made for the pool. */
  readonly cloudIds?: Readonly<Record<string, pulumi.Output<string>>>;
  /** Machine IDs by node name, if the names are known. */
  readonly machines?: Readonly<Record<string, pulumi.Output<string>>>;
  /** The names of the nodes that an exclusive pool's selector found in this run. */
  readonly selected?: pulumi.Output<readonly string[] | undefined>;
}

/** @internal */
export interface PoolBuilder {
  /** `origin` is the `PoolOrigin` to depend on, which refuses a rename that would replace the machines. */
  declarePool(owner: ParentComponent, plan: PlannedPool, connection: Connection, origin: pulumi.Resource): BuiltPool;
}

/** @internal */
export interface BuiltCluster extends PoolBuilder {
  /** A resource that is deleted exactly when the cluster is. */
  readonly clusterResource: pulumi.Resource;
  readonly kubeconfig: pulumi.Output<string>;
  /** By the role of what the cloud made for the cluster. */
  readonly cloudIds?: Readonly<Record<string, pulumi.Output<string>>>;
  /** The cloud's plan of the cluster, with the outputs that its apps need. */
  readonly details: unknown;
  /** Declares what needs both the cloud and the cluster's Kubernetes API. */
  onConnected?(connection: Connection): void;
}

/** @internal */
export interface RegionBuilder {
  cluster(owner: ParentComponent, plan: ClusterPlan, network: BuiltNetwork): BuiltCluster;
  readonly provider: pulumi.ProviderResource;
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** By project: the credentials with which another part of a split platform acts as that tenant. */
  readonly tenantCredentials?: Readonly<Record<string, object>>;
  network(owner: ParentComponent, plan: NetworkPlan): NetworkIds & { vlan?: pulumi.Output<number> };
  computePool?(owner: ParentComponent, plan: ComputePoolPlan, network: BuiltNetwork): Record<string, ServerInfo>;
  /** Adds pools to a cluster that the library did not build. */
  poolsOf?(cluster: CloudCluster): PoolBuilder;
}

/** @internal */
export interface CloudBuilder {
  /** Given `otherPartOutputs`, the outputs of the part that owns the region, it creates nothing. */
  region?(owner: ParentComponent, plan: RegionPlan, otherPartOutputs?: PartOutputs): RegionBuilder;
  /** For a cloud whose pools consist of existing nodes. */
  adoptNodes?(
    owner: Omit<ParentComponent, "transform">,
    plan: PlannedPool,
    connection: Connection,
    /** Includes those that the program declares later. */
    otherPools: () => readonly Membership[],
    transform?: OptionsTransform,
  ): BuiltPool;
}
