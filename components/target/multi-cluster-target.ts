import type * as pulumi from "@pulumi/pulumi";
import { getOwn, mapValues } from "../../src/base/data";
import { quote, suggest } from "../../src/base/messages";
import { childName } from "../../src/base/names";
import { ProblemReport } from "../../src/base/problems";
import { FOLLOWER_PATHS } from "../../src/model/targets/admiralty";
import { checkTargetClusters, type TargetClusterFacts } from "../../src/model/targets/cluster-rules";
import type { Election, TargetPlan } from "../../src/model/targets/dispatcher";
import { planTarget } from "../../src/model/targets/edges";
import { proxyClassOf } from "../../src/model/targets/proxy-room";
import { targetKeys } from "../../src/model/targets/schema";
import { targetSummary } from "../../src/platform/summaries";
import { section } from "../../src/schema/values";
import type { TargetSpec } from "../../src/spec";
import { type Named, nameOf, parseArguments } from "../kit/arguments";
import { Component, throwIfErrors } from "../kit/component";
import { checkTransforms } from "../kit/transform";
import type { Project } from "../project/project";
import { type ProjectFacts, type ProjectNamespace, resolveProject } from "../project/reference";
import { TargetCluster } from "./target-cluster";
import { TARGET_TRANSFORMS, type TargetTransforms } from "./transforms";
import { WIRING } from "./wiring";

export interface MultiClusterTargetArgs<Text = pulumi.Input<string>> extends Named, Omit<TargetSpec<Text>, "project"> {
  /**
   * The project whose workloads are sent. `from` and `to` name its clusters, whose bundles need the scheduler's app.
   */
  readonly project: Project | ProjectFacts;
  readonly transform?: TargetTransforms;
}

const schema = section(targetKeys);

/** Checks the settings that `Platform` derives from a file, but that a program must pass itself. */
function checkProjectIsPrepared(
  { edges, dispatcher }: TargetPlan,
  projectNamespaces: Readonly<Record<string, ProjectNamespace>>,
  report: ProblemReport,
): void {
  for (const { from, to } of edges) {
    if (!dispatcher.usesProxyPods && !getOwn(projectNamespaces, to)?.project)
      report.error("Kueue's queues are sized by the project's quotas.", "Pass the Project itself.");
    if (dispatcher.usesProxyPods && getOwn(projectNamespaces, from)?.project?.forwardsTo.includes(to) === false) {
      report.error(
        `The quota on ${quote(from)} has no room for the proxies of pods on ${quote(to)}.`,
        "Name that cluster in the project's forwardsTo there.",
      );
    }
  }
}

function factsOf({ plan, tenancy, bundle, project }: ProjectNamespace): TargetClusterFacts {
  return {
    plan,
    tenancy,
    apps: bundle?.apps,
    hasDefaultFrameworks: bundle?.hasDefaultFrameworks ?? false,
    isQueued: project?.isQueued ?? false,
  };
}

/** Lets a project's pods or jobs, submitted in one cluster, run in others. */
export class MultiClusterTarget extends Component {
  readonly name: string;
  /** For a Service, Ingress, ConfigMap or Secret of yours that follows such pods, and that Admiralty therefore edits. */
  readonly followerOptions: pulumi.CustomResourceOptions = { ignoreChanges: FOLLOWER_PATHS };
  /** @internal */
  private readonly plan: TargetPlan;

  constructor(resourceName: string, args: MultiClusterTargetArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, project, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, TARGET_TRANSFORMS, report.at("transform"));
    const name = nameOf(resourceName, args, report);
    const { namespace, projectNamespaces } = resolveProject(project, opts, report.at("project"));
    const spec = parseArguments(schema, data, report);
    const keyOf = (cluster: string) => getOwn(projectNamespaces, cluster)?.key ?? cluster;
    const planned = spec && planTarget(name, spec, namespace, Object.keys(projectNamespaces), report, keyOf);
    if (planned) {
      const clusters = mapValues(projectNamespaces, factsOf);
      checkTargetClusters(planned, (cluster) => getOwn(clusters, cluster), report);
      checkProjectIsPrepared(planned, projectNamespaces, report.at("project"));
    }
    const plan = throwIfErrors("MultiClusterTarget", resourceName, report.problems, planned);
    super(
      "MultiClusterTarget",
      resourceName,
      {
        summary: targetSummary(plan, spec ?? {}),
        settings: { ...spec, project: Object.values(projectNamespaces)[0]?.project?.name },
        problems: report.problems,
        transform,
      },
      opts,
    );

    const targetClusters = new Map<string, TargetCluster>();
    const targetClusterOf = (cluster: string) => {
      const targetCluster =
        targetClusters.get(cluster) ??
        new TargetCluster(
          childName(resourceName, keyOf(cluster)),
          getOwn(projectNamespaces, cluster) as ProjectNamespace,
          plan,
          this,
          transform,
        );
      targetClusters.set(cluster, targetCluster);
      return targetCluster;
    };
    WIRING[plan.dispatcher.app](plan, targetClusterOf);
    for (const targetCluster of targetClusters.values()) targetCluster.guardRemoval();
    this.name = name;
    this.plan = plan;
    this.registerOutputs();
  }

  /**
   * The `priorityClassName` that keeps a pod which Admiralty sends from this cluster from using the project's quota
   * here.
   */
  priorityClassFrom(cluster: string): string {
    const { dispatcher, namespace, edges } = this.plan;
    const report = new ProblemReport();
    const edge = edges.find(({ from }) => from === cluster);
    if (!dispatcher.usesProxyPods) report.error("MultiKueue has no proxy pods.", "Name no class.");
    else if (!edge)
      report.error(
        `Nothing is sent from ${quote(cluster)}.`,
        suggest(
          cluster,
          edges.map(({ from }) => from),
        ),
      );
    return throwIfErrors(
      "MultiClusterTarget",
      this.name,
      report.problems,
      edge && proxyClassOf(namespace, { key: edge.fromKey }),
    );
  }

  /**
   * The labels and annotations that send a workload to other clusters. Add them to a pod template, or with Kueue to a
   * job.
   */
  elect(election: Election = {}): { labels: Record<string, string>; annotations: Record<string, string> } {
    const { plan } = this;
    const report = new ProblemReport();
    const metadata = plan.dispatcher.elect(plan, election, report);
    return throwIfErrors("MultiClusterTarget", this.name, report.problems, metadata);
  }
}
