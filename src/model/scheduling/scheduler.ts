/** What the core asks of Kueue, Volcano and Koordinator. A cluster may use several: Kueue admits, another places. */
import type { ProblemReport } from "../../base/problems";
import type { KubeObject } from "../../kubernetes/object";
import type { ClusterSpec } from "../../spec";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import type { Pool } from "../gpu/pool";
import type { PoolAmount } from "../quota/pool-grants";
import type { Grant, QuotaLimits } from "../quota/quota";
import type { TopologySettings } from "./topology";

export type SchedulerSettings = Pick<ClusterSpec, "scheduling" | "queueing" | "overcommit">;

/** What a project is guaranteed of a resource in one pool, and may borrow there. */
export interface PoolShare extends PoolAmount {
  readonly mayBorrow: number;
}

export interface QueueRequest {
  readonly project: string;
  readonly namespace: string;
  readonly organization?: string;
  readonly weight?: number;
  readonly hard: QuotaLimits;
  /** The limits that come with its pools, such as that on their fabric. */
  readonly implied: QuotaLimits;
  /** The pools whose cards or fabric it may use. */
  readonly pools: readonly Pool[];
  /** Empty unless quota is by pool. */
  readonly shares: readonly PoolShare[];
  readonly settings: SchedulerSettings & TopologySettings;
  /** The limits that the user wrote. */
  readonly borrowing: QuotaLimits;
  readonly clusterGpus: ClusterGpus;
}

export interface Queue {
  readonly clusterQueue: KubeObject;
  readonly localQueue: KubeObject;
  readonly pools: readonly Pool[];
}

/** The queues that admit all of a namespace's work, and lend what is idle. */
export interface QueuePlan {
  /** What the ResourceQuota must allow beyond the guarantee. */
  readonly borrowing: QuotaLimits;
  /** The default one comes first. */
  readonly queues: readonly [Queue, ...Queue[]];
}

/** A queue that pods name themselves. */
export interface PodQueuePlan {
  readonly object: KubeObject;
  /** The admission policies read from these which queue the namespace's pods may use. */
  readonly namespaceLabels: Readonly<Record<string, string>>;
}

export interface Gang {
  readonly name: string;
  readonly namespace: string;
  /** The project's original name. */
  readonly project: string;
  readonly pods: number;
  readonly priorityClass?: string;
}

export interface Scheduler {
  /** The app that installs it. */
  readonly app: string;
  /** The `schedulerName` of its pods. Unset for one that places no pods. */
  readonly schedulerName: string | undefined;
  /** Whether it carries out `placement` itself, so that pods need no affinity for that. */
  readonly handlesPlacement: boolean;
  /** Whether projects borrow each other's idle quota through `planQueue`. */
  readonly lendsQuota: boolean;
  isChosen(settings: SchedulerSettings): boolean;
  /** Runs whether it is chosen or not. `report` is scoped to the cluster. */
  check?(settings: SchedulerSettings, chosen: readonly Scheduler[], report: ProblemReport): void;
  /** `report` is scoped to the borrowing limits. */
  planQueue?(request: QueueRequest, report: ProblemReport): QueuePlan;
  /** `project` is the original name, which running pods refer to. */
  planPodQueue?(project: string, grants: readonly Grant[], gpus: number): PodQueuePlan;
  podAnnotations?(project: string): Record<string, string>;
  /** What has it start these pods together or not at all. */
  planGang?(gang: Gang): { readonly annotations: Record<string, string>; readonly objects: KubeObject[] };
}
