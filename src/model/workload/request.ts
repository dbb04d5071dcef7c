/** What a tenant asks for, what it gets, and what is known of its project. */
import { firstName } from "../../base/renaming";
import type { Toleration } from "../../kubernetes/pod";
import { PULL_SECRET } from "../../kubernetes/pull-secret";
import type { ComputeAmounts, ProjectSpec, Quantity } from "../../spec";
import type { FabricFacts } from "../fabric/fabric";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import type { PoolUser } from "../gpu/exclusivity";
import type { Grant } from "../quota/quota";
import type { BundleFacts } from "../tenancy/bundle-facts";
import type { NamespacePlan, ProjectPlan } from "../tenancy/project";
import type { WORKLOAD_KINDS } from "./schema";

export interface WorkloadRequest {
  /** Only this pool. */
  readonly pool?: string;
  /** Only pools with this model of card. */
  readonly model?: string;
  /** A MIG profile such as `1g.10gb`. Default: no slice, unless the named pool has nothing else. */
  readonly slice?: string;
  /** A share of a card or slice. Default: false, unless the named pool has nothing else. */
  readonly shared?: boolean;
  /** Cards, slices or shares. Default: 1. */
  readonly count?: number;
  /** On a HAMi pool: memory on each card, such as `8Gi`. */
  readonly memory?: Quantity;
  /** On a HAMi pool: percent of each card's cores. */
  readonly cores?: number;
  /** A share of the pool's fabric. Default: only for a job on several nodes. */
  readonly rdma?: boolean;
  readonly priorityClass?: string;
}

/** Parts of a pod template. */
export interface Workload {
  readonly metadata: { labels: Record<string, string>; annotations: Record<string, string> };
  readonly spec: {
    tolerations: Toleration[];
    affinity: object;
    schedulerName?: string;
    runtimeClassName?: string;
    priorityClassName?: string;
    imagePullSecrets?: { name: string }[];
  };
  /** The Kueue queue that the pod, or its job, must name, where the default one does not serve the pool. */
  readonly queue?: string;
  /** For the container that uses the GPUs. */
  readonly resources: { limits: Record<string, string> };
}

export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

/** A request for whole objects. `count` is what each pod gets, and for a job on several nodes defaults to a whole node. */
export interface ManifestRequest extends WorkloadRequest {
  readonly kind: WorkloadKind;
  /** Default: the kind. */
  readonly name?: string;
  /** A job's pods, or a Deployment's replicas. Default: 1; for `nccl-test`, 2. */
  readonly nodes?: number;
  /** On a pool with `nvlinkDomain`: the equal parts of a job, each within one rack. Default: 1. */
  readonly racks?: number;
  /** A level of the topology. The job waits until one such domain has room. Default: it takes the tightest that has. */
  readonly within?: string;
  /** Default: NVIDIA's PyTorch image. */
  readonly image?: string;
  /** Default: the image's own. */
  readonly command?: readonly string[];
  /** CPUs and memory for each pod. Default: the project's `containerDefaults`. */
  readonly requests?: ComputeAmounts;
}

/** A Kubernetes object, as in a manifest. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly labels?: Record<string, string> };
  readonly spec?: unknown;
}

export interface WorkloadManifests extends Workload {
  /** In the order in which to apply them. */
  readonly manifests: Manifest[];
}

/** A project's plan in one cluster. */
export interface WorkloadTenant extends Pick<ProjectPlan, "namespace" | "containerDefaults"> {
  readonly plan: NamespacePlan;
  readonly podSecurity: ProjectSpec["podSecurity"];
  readonly ncclEnv: Readonly<Record<string, string>>;
  /** The quotas of the organization's projects together, where they are known. No more can be borrowed. */
  readonly cohort?: readonly Pick<Grant, "resource" | "amount" | "pool">[];
}

export interface WorkloadContext extends PoolUser {
  readonly clusterGpus: ClusterGpus;
  readonly bundleFacts: BundleFacts;
  /** The project's original name, if it was renamed. */
  readonly firstName?: string;
  readonly pullSecret?: string;
  /** Unknown outside the project's own stack. */
  readonly tenant?: WorkloadTenant;
}

export type TenantContext = WorkloadContext & { readonly project: string; readonly tenant: WorkloadTenant };

export function workloadContextOf(
  name: string,
  spec: ProjectSpec,
  { namespace, containerDefaults, logins }: ProjectPlan,
  plan: NamespacePlan,
  {
    clusterGpus,
    bundleFacts,
    fabric,
  }: Pick<WorkloadContext, "clusterGpus" | "bundleFacts"> & { readonly fabric: FabricFacts },
): TenantContext {
  return {
    clusterGpus,
    bundleFacts,
    project: name,
    organization: spec.organization,
    firstName: firstName(name, spec.renamedFrom),
    pullSecret: logins.length > 0 ? PULL_SECRET : undefined,
    tenant: { namespace, containerDefaults, plan, podSecurity: spec.podSecurity, ncclEnv: fabric.ncclEnv },
  };
}
