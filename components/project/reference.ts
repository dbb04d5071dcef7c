import type * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../src/base/data";
import type { ProblemReport } from "../../src/base/problems";
import type { Pool } from "../../src/model/gpu/pool";
import type { ClusterPlan } from "../../src/model/infra/cluster";
import { dnsLabel } from "../../src/schema/values";
import type { NeonVmSpec, PoolFacts } from "../../src/spec";
import type { AnyCluster } from "../any-cluster";
import { AppBundle } from "../app-bundle/app-bundle";
import type { GpuPool } from "../gpu-pool/gpu-pool";
import { resolvePools } from "../gpu-pool/reference";
import { parseArguments } from "../kit/arguments";
import { type ClusterReference, resolveCluster, stableKey } from "../references/cluster";
import { Project } from "./project";

/** A namespace that another stack, or someone else, made in some clusters. */
export interface ProjectFacts {
  readonly namespace: string;
  readonly clusters: Readonly<
    Record<
      string,
      { readonly cluster: AnyCluster; readonly pools?: readonly (GpuPool | PoolFacts)[]; readonly bundle?: AppBundle }
    >
  >;
}

/** The details of a project's namespace in one cluster that VMs and targets need. @internal */
export interface ProjectNamespace extends Pick<ClusterReference, "connect" | "tenancy"> {
  /** The cluster's key in Pulumi and object names. */
  readonly key: string;
  readonly after: pulumi.Resource[];
  readonly pools: readonly Pool[];
  readonly bundle?: AppBundle;
  readonly neonvm?: NeonVmSpec;
  readonly plan?: ClusterPlan;
  readonly project?: {
    readonly name: string;
    readonly organization?: string;
    readonly podSecurity?: string;
    readonly quota: Readonly<Record<string, string>>;
    readonly forwardsTo: readonly string[];
    readonly isQueued: boolean;
    readonly isIsolated: boolean;
    readonly clusterQueue?: string;
  };
}

/** @internal */
export function resolveProject(
  given: Project | ProjectFacts | undefined,
  opts: pulumi.ComponentResourceOptions | undefined,
  report: ProblemReport,
): { namespace: string; projectNamespaces: Readonly<Record<string, ProjectNamespace>> } {
  if (given instanceof Project) return given;
  const namespace = parseArguments(dnsLabel, given?.namespace, report.at("namespace")) ?? "";
  const projectNamespaces = mapValues(given?.clusters, ({ cluster, pools = [], bundle }, key) => {
    const here = report.at("clusters", key);
    const reference = resolveCluster(cluster, key, opts, here.at("cluster"));
    return {
      ...reference,
      key: stableKey(key, reference),
      pools: resolvePools(pools, here.at("pools")).pools,
      bundle,
      neonvm: bundle?.neonvm,
      after: bundle instanceof AppBundle ? [bundle.guard] : [],
    };
  });
  return { namespace, projectNamespaces };
}
