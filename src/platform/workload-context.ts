import { getOwn, sortedEntries } from "../base/data";
import { ProblemReport } from "../base/problems";
import { ClusterTenancy } from "../model/tenancy/cluster-tenancy";
import { planMounts } from "../model/tenancy/datasets";
import { planProject } from "../model/tenancy/project";
import { type TenantContext, workloadContextOf } from "../model/workload/request";
import type { PlatformSpec, ProjectSpec } from "../spec";
import type { CheckedPlatform } from "./check";

/** What a valid platform says about a project's work in one of its clusters. */
export function workloadContextIn(
  spec: PlatformSpec,
  sites: NonNullable<CheckedPlatform["sites"]>,
  project: string,
  cluster: string,
): TenantContext | undefined {
  const site = getOwn(sites, cluster);
  const report = new ProblemReport();
  const contextOf = (name: string, its: ProjectSpec) => {
    const here = site && { ...site, tenancy: new ClusterTenancy({}), poolsReport: report, quotaReport: report };
    const mounts = planMounts(its.datasets, Object.keys(its.clusters ?? {}), (it) => getOwn(spec.datasets, it), report);
    const plan = planProject(name, its, (it) => (it === cluster ? here : undefined), report, {
      mounts,
      registries: spec.registries,
    });
    const [namespace] = plan.namespaces;
    return site && namespace && workloadContextOf(name, its, plan, namespace, site);
  };
  const own = getOwn(spec.projects, project);
  const context = own && contextOf(project, own);
  if (!context || own.organization === undefined) return context;
  const cohort = sortedEntries(spec.projects)
    .filter(([, { organization }]) => organization === own.organization)
    .flatMap(([name, its]) => contextOf(name, its)?.tenant.plan.quota.grants ?? []);
  return { ...context, tenant: { ...context.tenant, cohort } };
}
