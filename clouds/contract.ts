import type { z } from "zod";
import type { ProblemReport } from "../src/base/problems";
import type { CredentialPlugin, ExecCommand } from "../src/kubernetes/kubeconfig";
import type { BundleSettings } from "../src/model/bundle/app";
import type { AppDefinitions, AppOverlay } from "../src/model/bundle/app-definition";
import type { ClusterGpus } from "../src/model/gpu/cluster-gpus";
import type { Asset } from "../src/model/infra/assets";
import type { CloudCluster, ClusterRequest } from "../src/model/infra/cluster";
import type { CloudComputePool, ComputePoolPlan, ComputePoolRequest } from "../src/model/infra/compute-pool";
import type { NamedRange, NetworkInfo, NetworkPlan, NetworkRequest } from "../src/model/infra/network";
import type { CloudPool, PoolRequest } from "../src/model/infra/pool";
import type { Starter } from "../src/model/infra/starter";
import type { EffectTable } from "../src/schema/effects";
import type { GpuPoolSpec, GpuSpec, PlatformSpec } from "../src/spec";

/** What a cloud tells the core. All of it is pure, so `check` loads neither Pulumi nor an SDK. */

/** Keys of the platform file. The core refuses those that only other clouds list. */
export type CloudKeys = Readonly<Record<"network" | "cluster" | "pool", z.ZodRawShape>>;

/** What a change to each of those keys does. `region` is for the value under the cloud's ID, `bundle` for `appKeys`. */
export type CloudEffects = Readonly<
  Record<keyof CloudKeys, EffectTable> & Partial<Record<"region" | "bundle", EffectTable>>
>;

/** What a change can destroy. The core adds that a cluster and its machines go with their network. */
export interface CloudAssets<Network extends NetworkInfo, Cluster, Pool> {
  ofRegion?(region: Network["region"]): Asset[];
  /** The settings whose change replaces a network. */
  networkBuiltFrom(network: NetworkPlan<Network>): Record<string, unknown>;
  ofCluster(cluster: Cluster): Asset[];
  ofPool(pool: Pool, cluster: Cluster): Asset[];
  ofComputePool?(plan: ComputePoolPlan): Asset[];
}

/** Pulumi type tokens, or their last parts, by what the loss of such a resource means to `review`. */
export interface ResourceTypes {
  readonly cluster: readonly string[];
  /** A single node or server. */
  readonly machine: readonly string[];
  /** All the nodes of a pool in one resource. */
  readonly machineSet: readonly string[];
  /** Guards and markers, whose deletion destroys nothing. */
  readonly bookkeeping: readonly string[];
}

/** A replacement in a preview. */
export interface Replacement {
  readonly type: string;
  /** A property that forces it. */
  readonly property: string;
  readonly before: Readonly<Record<string, unknown>>;
  readonly after: Readonly<Record<string, unknown>>;
}

/** The vCPUs of one machine family that the cloud's quota must allow. */
export interface QuotaNeed {
  readonly region: string;
  readonly family: string;
  readonly vcpus: number;
}

export interface RegionRules<Network extends NetworkInfo = NetworkInfo> {
  /** Of the value under the cloud's ID in a region. */
  readonly schema: z.ZodType;
  /** The shortest such value, for messages. */
  readonly example: string;
  /** No network may overlap these. */
  readonly reservedRanges: readonly NamedRange[];
  checkRegion?(settings: Network["region"]["settings"], report: ProblemReport): void;
  /** The projects that the settings list under `tenants`. */
  tenantsOf?(settings: Network["region"]["settings"]): string[];
  planNetwork(request: NetworkRequest, report: ProblemReport): Network["details"];
  planComputePool?(request: ComputePoolRequest<Network>, report: ProblemReport): CloudComputePool | undefined;
  /** For adding a pool to a cluster in the region that someone else built. `report` is scoped to the pool. */
  planForeignCluster?(
    request: { readonly name: string; readonly region: Network["region"]; readonly pool: GpuPoolSpec },
    report: ProblemReport,
  ): CloudCluster | undefined;
}

/** `Cluster` and `Pool` are the cloud's own plans, which the core hands back unread. */
export interface CloudRules<
  Network extends NetworkInfo | undefined = NetworkInfo | undefined,
  Cluster = unknown,
  Pool = unknown,
> {
  /** Its key in a region, or in a cluster if it has no regions. Summaries store it. */
  readonly id: string;
  /** As in "pools on Azure". */
  readonly title: string;
  /** The npm packages of its SDK, which are optional peers. */
  readonly packages: readonly string[];
  readonly keys: CloudKeys;
  readonly effects: CloudEffects;
  /** Unset if it builds nothing. */
  readonly assets: CloudAssets<NonNullable<Network>, Cluster, Pool> | undefined;
  /** Its keys that hold a file's path. `*` stands for any name. */
  readonly pathKeys: readonly (readonly string[])[];
  /** Set where the cloud drains nodes itself during an upgrade, with its own default for `drainTimeout`. */
  readonly upgradeDrainTimeout?: string;
  readonly regions: RegionRules<NonNullable<Network>> | undefined;
  readonly resourceTypes: ResourceTypes;
  readonly starter: Starter;
  /** Apps that it adds to the bundles, by name, and the cluster keys that configure them. */
  readonly apps?: AppDefinitions;
  readonly appKeys?: z.ZodRawShape;
  /** What shared apps do differently on its clusters. */
  readonly appOverlays?: Readonly<Record<string, AppOverlay<Cluster>>>;
  planCluster(request: ClusterRequest<Network>, report: ProblemReport): CloudCluster<Cluster> | undefined;
  planPool(request: PoolRequest<Cluster>, report: ProblemReport): CloudPool<Pool> | undefined;
  /** Fills in the settings that follow from other sections of a platform. */
  withImplied?(platform: PlatformSpec): PlatformSpec;
  /** The cards of one of its machine types, for a node whose labels do not name them. */
  readonly gpuOfMachine?: (type: string) => GpuSpec | undefined;
  checkWithoutBundle?(cluster: Cluster, gpus: ClusterGpus, report: ProblemReport): void;
  quotaNeeds?(cluster: Cluster, pools: readonly Pool[], settings: BundleSettings): QuotaNeed[];
  /** The settings behind a replacement, in the platform file's words. Nothing for a property that it does not know. */
  explainReplacement?(replacement: Replacement): string[] | undefined;
  /** How a person logs in, if the stack's own credential plugin shows the cluster to be in this cloud. */
  personalLogin?(stackLogin: ExecCommand): CredentialPlugin | undefined;
}
