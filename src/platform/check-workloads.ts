/** Runs the rules over a platform's virtual clusters, targets and VMs. */
import { UNMANAGED_CLUSTER } from "../../clouds/rules";
import { getOwn, sortedEntries } from "../base/data";
import { list, quote } from "../base/messages";
import type { ProblemReport } from "../base/problems";
import type { NamedEntries } from "../base/references";
import type { BundleCatalog } from "../model/bundle/catalog";
import { planBundle, requireApp } from "../model/bundle/plan";
import { planClusterGpus } from "../model/gpu/cluster-gpus";
import { soleUserOf } from "../model/gpu/exclusivity";
import type { ClusterPlan } from "../model/infra/cluster";
import { isQueued, schedulersOf } from "../model/scheduling/schedulers";
import { isQuotaByPool } from "../model/scheduling/topology";
import { checkTargetClusters, type TargetClusterFacts } from "../model/targets/cluster-rules";
import { clustersOf, planTarget } from "../model/targets/edges";
import type { BundleFacts } from "../model/tenancy/bundle-facts";
import { ClusterTenancy } from "../model/tenancy/cluster-tenancy";
import { projectIn } from "../model/tenancy/isolation";
import type { TenantCluster } from "../model/tenancy/pool-use";
import { namespaceOf } from "../model/tenancy/project";
import { planVirtualCluster, type VirtualClusterPlan } from "../model/virtual-cluster/plan";
import { planVm } from "../model/vm/plan";
import type { ClusterSpec, PlatformSpec, ProjectSpec, VirtualClusterSpec } from "../spec";
import type { LedgerOf } from "./check-networks";
import type { Declarations } from "./declarations";

export interface CheckedCluster extends Omit<TenantCluster, "quotaReport"> {
  readonly bundleFacts: BundleFacts;
  readonly plan?: ClusterPlan;
  /** By pool, how many of its nodes. */
  readonly inMaintenance: ReadonlyMap<string, number>;
  /** Unset without a valid bundle. */
  readonly apps?: readonly string[];
  readonly hasDefaultFrameworks?: boolean;
}

export interface Checked {
  readonly spec: PlatformSpec;
  readonly clusters: NamedEntries<CheckedCluster>;
  readonly projects: NamedEntries<ProjectSpec>;
  readonly ledgerOf: LedgerOf;
  readonly catalog: BundleCatalog;
  readonly now: number;
  readonly declarations?: Declarations;
}

/** A program may have the bundle in another stack, but a platform file describes the whole platform. */
function requireBundle({ spec, clusters }: Checked, name: string, app: string, report: ProblemReport): void {
  const cluster = getOwn(spec.clusters, name);
  if (!cluster || cluster.bundle !== undefined) return;
  report
    .dependsOn(clusters.report.at(name, "bundle"))
    .error(`Cluster ${quote(name)} has no bundle to install ${app}.`, "Add bundle: 1.1.0 to it.");
}

/** vcluster copies a pod with its own API's preemption policy, which the host refuses if its default class has another. */
function warnOfDefaultClass(host: ClusterSpec | undefined, report: ProblemReport): void {
  for (const [name, priorityClass] of sortedEntries(host?.scheduling?.priorityClasses)) {
    if (!priorityClass.default || priorityClass.preempts) continue;
    report.warn(
      `The host's default priority class ${quote(name)} never preempts, so the host refuses every pod that vcluster copies to it.`,
      "Give that class preempts: true, or make no class the default.",
    );
  }
}

function warnOfUnqueuedCards(
  { pools, project }: VirtualClusterSpec,
  { namespace }: VirtualClusterPlan,
  host: CheckedCluster,
  report: ProblemReport,
): void {
  if (!isQuotaByPool(host.bundleFacts, host.clusterGpus)) return;
  const shared = namespace.pools.filter(
    (it) => it.gpus && (pools?.includes(it.name) ?? true) && soleUserOf(it) !== project,
  );
  if (shared.length > 0)
    report.warn(
      `A virtual cluster has no queue, so its pods can take cards of pool ${list(shared.map(({ name }) => name))} that projects are guaranteed.`,
      "Leave that many cards of each such pool ungranted, or give it a pool that is exclusive to its project.",
    );
}

export function checkVirtualClusters(
  { spec, clusters, projects, ledgerOf, catalog, now, declarations }: Checked,
  report: ProblemReport,
): void {
  for (const [name, virtual] of sortedEntries(spec.virtualClusters)) {
    const here = report.at("virtualClusters", name);
    if (getOwn(spec.clusters, name))
      here.warn(
        `A cluster is named ${quote(name)} too, so messages and reviews about the two are easy to mix up.`,
        `Give a new virtual cluster another name. To the commands, this one is virtual-cluster/${name}.`,
      );
    for (const key of ["allowFrom", "allowTo"] as const)
      virtual[key]?.forEach((peer, index) => projects.find(projectIn(peer), here.at(key, index)));
    const cluster = clusters.find(virtual.cluster, here.at("cluster"));
    const ledger = ledgerOf(virtual.project, here.at("project"));
    const host = cluster && {
      ...cluster,
      bundleFacts: undefined,
      cluster: virtual.cluster,
      quotaReport: here.at("quota"),
    };
    const plan =
      host && planVirtualCluster(name, virtual, host, { organization: ledger?.name, mirror: spec.mirror }, here);
    if (plan) ledger?.charge(`virtual cluster ${name}`, { gpus: plan.tenant.gpus }, here.at("quota"));
    if (plan) declarations?.virtualCluster(plan, virtual, ledger?.name);
    warnOfDefaultClass(getOwn(spec.clusters, virtual.cluster), here.at("cluster"));
    if (cluster && plan) warnOfUnqueuedCards(virtual, plan, cluster, here.at("quota"));
    const { bundle: version, apps } = virtual;
    if (version === undefined && apps)
      here.at("apps").dependsOn(here.at("bundle")).error("This needs a bundle.", "Add bundle: 1.1.0.");
    if (version === undefined || !plan) continue;
    const inside = {
      cluster: name,
      clusterPlan: UNMANAGED_CLUSTER,
      isReachable: plan.isExposed,
      clusterGpus: planClusterGpus([], here),
      tenancy: new ClusterTenancy({}),
      kubernetes: plan.version,
    };
    const request = { ...inside, settings: { apps }, version, catalog, mirror: spec.mirror, now };
    const plans = planBundle(request, here, here.at("bundle"));
    if (plans) declarations?.bundle("virtualClusters", name, plans, request);
  }
}

export function checkTargets(checked: Checked, report: ProblemReport): void {
  const { spec, clusters, projects } = checked;

  for (const [name, target] of sortedEntries(spec.targets)) {
    const here = report.at("targets", name);
    const project = projects.find(target.project, here.at("project"));
    const targetReport = here.dependsOn(projects.report.at(target.project, "clusters"));
    const plan =
      project &&
      planTarget(name, target, namespaceOf(target.project, project), Object.keys(project.clusters ?? {}), targetReport);
    if (!plan) continue;
    checked.declarations?.target(plan, target);
    for (const cluster of clustersOf(target)) requireBundle(checked, cluster, plan.dispatcher.app, here);
    const factsOf = (cluster: string): TargetClusterFacts | undefined => {
      const found = clusters.peek(cluster);
      const schedulers = schedulersOf(getOwn(spec.clusters, cluster));
      if (!found) return undefined;
      const { plan, tenancy, apps, hasDefaultFrameworks = false } = found;
      return { plan, tenancy, apps, hasDefaultFrameworks, isQueued: isQueued(schedulers) };
    };
    checkTargetClusters(plan, factsOf, here);
  }
}

export function checkVms(checked: Checked, report: ProblemReport): void {
  const { spec, clusters, projects } = checked;
  for (const [name, vm] of sortedEntries(spec.autoscalingVms)) {
    const here = report.at("autoscalingVms", name);
    const project = projects.find(vm.project, here.at("project"));
    const cluster = clusters.find(vm.cluster, here.at("cluster"));
    if (!project || !cluster) continue;
    if (!getOwn(project.clusters, vm.cluster)) {
      here
        .at("cluster")
        .dependsOn(projects.report.at(vm.project, "clusters"))
        .error("The project has no namespace on this cluster.", "Add the cluster to the project.");
    }
    requireBundle(checked, vm.cluster, "neonvm", here);
    requireApp("neonvm", vm.cluster, cluster.apps, here.dependsOn(clusters.report.at(vm.cluster, "apps")));
    const { neonvm, queueing } = getOwn(spec.clusters, vm.cluster) ?? {};
    const plan = planVm(
      name,
      vm,
      {
        namespace: namespaceOf(vm.project, project),
        pools: cluster.clusterGpus.pools,
        neonvm,
        project: {
          name: vm.project,
          organization: project.organization,
          podSecurity: project.podSecurity,
          isQueued: isQueued(schedulersOf({ queueing })),
        },
      },
      here.dependsOn(cluster.poolsReport),
    );
    if (plan) checked.declarations?.vm(name, plan, vm);
  }
}
