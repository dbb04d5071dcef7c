import { entries, mapValues, own, sum } from "../data";
import type { Amounts, PlatformSpec, RegionSpec } from "../spec";

/** Control planes cost an organization nothing, but Nova counts them. */
function controlPlaneNodesOf(project: string, { clusters, networks }: PlatformSpec): number {
  const inProject = entries(clusters).filter(([, { network = "" }]) => own(networks, network)?.project === project);
  return sum(inProject.map(([, { controlPlane }]) => controlPlane?.size ?? 3));
}

function quotaOf(project: string, platform: PlatformSpec): Amounts {
  const { projects, organizations } = platform;
  const organization = own(projects, project)?.organization;
  const quota = (organization === undefined ? undefined : own(organizations, organization)?.quota) ?? {};
  return quota.servers === undefined
    ? quota
    : { ...quota, servers: quota.servers + controlPlaneNodesOf(project, platform) };
}

/** The region, with each tenant following its project's renames, and limited to what its organization may hold. */
export function withTenantDefaults(region: RegionSpec, platform: PlatformSpec): RegionSpec {
  if (!region.openstack?.tenants) return region;
  const tenants = mapValues(region.openstack.tenants, (tenant, project) => ({
    renamedFrom: own(platform.projects, project)?.renamedFrom,
    ...tenant,
    quota: { ...quotaOf(project, platform), ...tenant.quota },
  }));
  return { ...region, openstack: { ...region.openstack, tenants } };
}
