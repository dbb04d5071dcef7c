import * as pulumi from "@pulumi/pulumi";
import { formatProblem, isError, ProblemReport } from "../src/base/problems";
import { planManifests } from "../src/model/workload/manifests";
import { planWorkload } from "../src/model/workload/pod";
import type {
  ManifestRequest,
  TenantContext,
  Workload,
  WorkloadContext,
  WorkloadManifests,
  WorkloadRequest,
} from "../src/model/workload/request";
import { manifestRequest, workloadRequest } from "../src/model/workload/schema";
import type { PoolFacts, SchedulingSpec } from "../src/spec";
import type { GpuPool } from "./gpu-pool/gpu-pool";
import { resolvePools } from "./gpu-pool/reference";
import { parseArguments } from "./kit/arguments";
import { throwIfErrors } from "./kit/component";

export interface GpuWorkloadArgs extends WorkloadRequest {
  /** All the cluster's pools. */
  readonly pools: readonly (GpuPool | PoolFacts)[];
  /** The `scheduling` of the cluster's bundle. */
  readonly scheduling?: SchedulingSpec;
  /** The pod's project, for its queue and its exclusive pools. */
  readonly project?: string;
  /** That project's organization, for the pools that are exclusive to it. */
  readonly organization?: string;
}

/** @internal */
export function checkedWorkload(
  request: WorkloadRequest,
  context: WorkloadContext,
  report = new ProblemReport(),
): Workload {
  const parsed = parseArguments(workloadRequest, request, report);
  const workload = parsed && planWorkload(parsed, context, report);
  return throwIfErrors("Workload", context.project ?? "request", report.problems, workload);
}

/** @internal */
export function checkedManifests(request: ManifestRequest, context: TenantContext): WorkloadManifests {
  const report = new ProblemReport();
  const parsed = parseArguments(manifestRequest, request, report);
  const workload = throwIfErrors("Workload", context.project, report.problems, parsed);
  const planned = planManifests(workload, context, report);
  for (const problem of report.problems.filter((it) => !isError(it)))
    void pulumi.log.warn(`Workload ${workload.name ?? workload.kind}: ${formatProblem(problem)}`);
  return throwIfErrors("Workload", context.project, report.problems, planned);
}

/**
 * The pod spec settings that request a pool, a GPU model or a slice. In a project's own stack, `Project.workload` is
 * shorter.
 */
export function gpuWorkload({ pools, scheduling, project, organization, ...request }: GpuWorkloadArgs): Workload {
  const report = new ProblemReport();
  return checkedWorkload(
    request,
    { clusterGpus: resolvePools(pools, report.at("pools")), bundleFacts: { scheduling }, project, organization },
    report,
  );
}
