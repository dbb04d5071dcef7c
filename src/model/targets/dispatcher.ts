import type { ProblemReport } from "../../base/problems";
import type { TargetSpec } from "../../spec";
import type { TokenPolicy } from "../tenancy/access";

export type TargetSettings = Omit<TargetSpec, "project">;

export interface Edge {
  readonly from: string;
  readonly to: string;
  /** The two clusters' keys in Pulumi resource names. */
  readonly fromKey: string;
  readonly toKey: string;
  /** Of its objects in the source. */
  readonly sourceName: string;
  /** Of its objects in the target. */
  readonly targetName: string;
  readonly isOptional: boolean;
  readonly address?: string;
}

export interface TargetPlan {
  readonly name: string;
  readonly namespace: string;
  readonly dispatcher: Dispatcher;
  /** The target's `from`. */
  readonly source: string;
  readonly isMutual: boolean;
  readonly isClusterWide: boolean;
  readonly edges: readonly Edge[];
  readonly token: TokenPolicy;
  readonly excludeLabels: readonly string[];
}

export interface Election {
  /** The only clusters to run in. Default: all of the target's. */
  readonly clusters?: readonly string[];
  /** The cluster to try first. */
  readonly prefer?: string;
  /** Picks the cluster first, as a pod with a scheduler of its own needs. It then scales no pool up from zero. */
  readonly noReservation?: boolean;
  /** Label keys that stay as they are in the target. Admiralty puts a prefix on all others. */
  readonly keepLabels?: readonly string[];
}

/** What the core asks of the systems that send work to other clusters: Admiralty and MultiKueue. */
export interface Dispatcher {
  /** The value of `scheduler` that chooses it, and the app that installs it. */
  readonly app: NonNullable<TargetSpec["scheduler"]>;
  /** Whether a pod that it sends leaves a proxy pod behind, which counts against the source's quota. */
  readonly usesProxyPods: boolean;
  /** The RBAC rules of a source's account in its target. */
  readonly rules: { readonly inNamespace: readonly object[]; readonly everywhere: readonly object[] };
  /** What the account must be able to create, for an edge to work. */
  readonly creates: { readonly group: string; readonly resource: string };
  /**
   * Where an edge's account and kubeconfig live. A project's editors must not get one that reaches past their
   * namespace.
   */
  credentialsNamespace(plan: TargetPlan): string;
  checkSettings?(spec: TargetSettings, report: ProblemReport): void;
  /** `isQueued` says whether the project has a Kueue queue in a cluster. */
  checkPlan(plan: TargetPlan, isQueued: (cluster: string) => boolean, report: ProblemReport): void;
  /** What a workload must carry to be sent. */
  elect(
    plan: TargetPlan,
    election: Election,
    report: ProblemReport,
  ): Record<"labels" | "annotations", Record<string, string>>;
}
