import { stringify } from "yaml";
import { getOwn } from "../base/data";
import { Failure } from "../base/failure";
import { count, list, quote, suggest } from "../base/messages";
import { formatPath, formatProblem, isError, type Problem, ProblemReport } from "../base/problems";
import { planManifests } from "../model/workload/manifests";
import { manifestRequest } from "../model/workload/schema";
import { workloadContextIn } from "../platform/workload-context";
import { parse } from "../schema/parse";
import type { PlatformSpec } from "../spec";
import { EXIT } from "./exit-codes";
import { flagOf } from "./options";
import { checkedPlatform } from "./valid-platform";

/** As typed. The request's schema reads the numbers. */
export type WorkloadOptions = Partial<
  Record<
    | "cluster"
    | "pool"
    | "kind"
    | "name"
    | "nodes"
    | "gpus"
    | "slice"
    | "image"
    | "cpu"
    | "memory"
    | "gpuMemory"
    | "gpuCores"
    | "priorityClass"
    | "within"
    | "racks",
    string
  > &
    Record<"rdma" | "json", boolean>
>;

/** The options whose names differ from the request's keys. */
const OPTIONS: Record<string, string> = {
  count: "gpus",
  memory: "gpuMemory",
  cores: "gpuCores",
  "requests.cpu": "cpu",
  "requests.memory": "memory",
};

function describe(problem: Problem): string {
  const key = formatPath(problem.path);
  return formatProblem({ ...problem, path: key ? [flagOf(getOwn(OPTIONS, key) ?? key)] : [] });
}

function clusterOf({ projects }: PlatformSpec, project: string, wanted: string | undefined): string {
  const spec = getOwn(projects, project);
  if (!spec)
    throw new Failure(
      `There is no project ${quote(project)}. ${suggest(project, Object.keys(projects ?? {}), "Add it to the file.")}`,
    );
  const all = Object.keys(spec.clusters ?? {});
  const cluster = wanted ?? (all.length === 1 ? all[0] : undefined);
  if (cluster !== undefined && all.includes(cluster)) return cluster;
  const remedy = "Add a cluster to the project.";
  if (cluster !== undefined)
    throw new Failure(
      `Project ${quote(project)} is not on cluster ${quote(cluster)}. ${suggest(cluster, all, remedy)}`,
    );
  throw new Failure(
    `Project ${quote(project)} is on ${count(all.length, "cluster")}. ${all.length > 0 ? `Give --cluster with one of: ${list(all)}.` : remedy}`,
  );
}

export function workload(file: string, project: string, command: readonly string[], options: WorkloadOptions): number {
  const { cluster: wanted, json, gpus, cpu, memory, gpuMemory, gpuCores, ...same } = options;
  const usage = new ProblemReport();
  const typed = { ...same, count: gpus, memory: gpuMemory, cores: gpuCores, requests: { cpu, memory }, command };
  const request = parse(manifestRequest, typed, usage);
  for (const problem of usage.problems) console.error(describe(problem));
  if (!request || usage.problems.some(isError)) return EXIT.usage;

  const { spec, sites = {} } = checkedPlatform(file);
  const context = workloadContextIn(spec, sites, project, clusterOf(spec, project, wanted));
  const report = new ProblemReport();
  const planned = context && planManifests(request, context, report);
  for (const problem of report.problems) console.error(describe(problem));
  if (!planned || report.problems.some(isError)) return EXIT.problems;
  const items = planned.manifests;
  if (json) console.log(JSON.stringify({ apiVersion: "v1", kind: "List", items }, null, 2));
  // kubectl reads YAML 1.1, where a bare `on` or `no` is a boolean.
  else process.stdout.write(items.map((it) => stringify(it, { version: "1.1", lineWidth: 0 })).join("---\n"));
  return EXIT.fine;
}
