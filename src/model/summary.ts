/**
 * What each component records about itself in state and previews, for `review` to read. A summary holds no secret,
 * and nothing about a sibling. Stored summaries stay readable, so add keys and never change one.
 */
import type { BundleSettings } from "./bundle/app";
import type { BundlePlans } from "./bundle/plan";
import { entries, valueAt } from "./data";
import { sharingMode } from "./gpu/sharing";
import type { ClusterSpec, DatasetSpec, OrganizationSpec, ProjectSpec } from "./spec";
import type { ProjectPlan } from "./tenancy/project";
import type { ComputePoolPlan } from "./cloud/compute-pool";
import type { NetworkPlan } from "./cloud/network";
import type { RegionPlan } from "./cloud/region";
import type { ClusterPlan } from "./cluster";
import type { PlannedPool } from "./cluster-pool";
import type { TargetPlan } from "./targets/edges";
import type { VirtualClusterPlan } from "./virtual/plan";
import type { VmPlan } from "./vm/plan";
import type { ServerSetPlan } from "./cloud/servers";

export const SUMMARY_VERSION = 1;

interface Tagged {
  readonly tags?: Record<string, string>;
}

/** Users' names are values here, never keys: Pulumi's wire format loses a key such as `constructor`. */
const tagsOf = ({ tags }: Tagged) => entries(tags).map(([key, value]) => `${key}=${value}`);

const unlessEmpty = <T>(items: readonly T[]) => (items.length > 0 ? items : undefined);
const toReplace = ({ servers }: ServerSetPlan) =>
  unlessEmpty(servers.filter((it) => it.isToReplace).map(({ name }) => name));

export function clusterSummary(name: string, spec: ClusterSpec, { project, kubeadm, aks }: ClusterPlan) {
  const { version, overcommit } = spec;
  const managed = aks && {
    region: aks.network.region.name,
    systemPool: {
      size: aks.systemPool.count,
      flavor: aks.systemPool.size.name,
      hourlyPricePerNode: aks.systemPool.size.hourlyPrice,
    },
  };
  const built = kubeadm && {
    region: kubeadm.network.region.name,
    controlPlane: {
      size: kubeadm.controlPlane.servers.length,
      flavor: kubeadm.controlPlane.flavor.name,
      hourlyPricePerNode: kubeadm.controlPlane.flavor.hourlyPrice,
    },
  };
  return {
    name,
    cloud: kubeadm ? "openstack" : aks ? "azure" : "existing",
    ...managed,
    ...built,
    kubernetes: version,
    project,
    overcommit,
    oidc: spec.oidc && { issuer: spec.oidc.issuer, clientId: spec.oidc.clientId },
    replace: kubeadm && toReplace(kubeadm.controlPlane),
    tags: tagsOf(spec),
  };
}

export function poolSummary(
  cluster: string | undefined,
  { pool, hourlyPrice, flavor, servers, agentPool, maintenance }: PlannedPool,
  spec: Tagged,
) {
  const { name, size, gpus, exclusiveTo, renamedFrom, label, driver } = pool;
  const sharing = gpus && {
    mode: sharingMode(gpus),
    mig: gpus.mig,
    replicas: gpus.timeSlice ?? gpus.mps,
    hami: gpus.hami,
  };
  const gpu = gpus && {
    vendor: gpus.model.vendor,
    model: gpus.model.name,
    resource: gpus.model.resource,
    perNode: gpus.count,
  };
  return {
    name,
    cluster,
    size,
    gpu,
    sharing,
    exclusiveTo,
    label: renamedFrom && label,
    driver: driver && {
      version: driver.version,
      paused: driver.paused ?? false,
      waitsForJobs: Boolean(driver.waitForJobs),
    },
    maintenance: unlessEmpty(maintenance.nodes),
    replace: servers ? toReplace(servers) : unlessEmpty(agentPool?.replace ?? []),
    flavor,
    stopped: agentPool?.isStopped || undefined,
    spot: agentPool?.createOnly.scaleSetPriority && true,
    hourlyPricePerNode: hourlyPrice,
    tags: tagsOf(spec),
  };
}

export function organizationSummary(name: string, spec: OrganizationSpec) {
  return { name, quota: spec.quota ?? {}, heldElsewhere: spec.heldElsewhere ?? {}, tags: tagsOf(spec) };
}

export function projectSummary(name: string, spec: ProjectSpec, plan: ProjectPlan) {
  const clusters = plan.namespaces.map(({ cluster, quota, gpus, isAdopted, mounts, queue }) => ({
    cluster,
    quota: quota.hard,
    gpus,
    adopted: isAdopted || undefined,
    datasets: unlessEmpty(mounts.map(({ name, access }) => ({ name, access }))),
    queue: queue && { name: queue.clusterQueue.metadata.name, borrowing: queue.borrowing },
  }));
  const registries = unlessEmpty(plan.logins.map(({ host }) => host));
  return { name, organization: spec.organization, namespace: plan.namespace, clusters, registries, tags: tagsOf(spec) };
}

export function datasetSummary(name: string, spec: DatasetSpec) {
  return { name, export: `${spec.nfs.server}:${spec.nfs.path}`, mountedOn: spec.clusters, tags: tagsOf(spec) };
}

export function bundleSummary(cluster: string, { declared, upgradeHour }: BundlePlans, settings: BundleSettings) {
  const apps = declared.apps.map(({ name, isExternal, chart, manifest }) => {
    const driver = name === "gpu-operator" ? valueAt(chart?.values, ["driver", "version"]) : undefined;
    return {
      name,
      external: isExternal,
      version: chart?.version ?? manifest?.url,
      ...(typeof driver === "string" && { driver }),
    };
  });
  const { version: bundle, preview, endOfLife } = declared;
  return { cluster, bundle, preview, endOfLife, apps, upgradeHour, scheduler: settings.scheduling?.scheduler };
}

export function regionSummary({ name, platform, openstack }: RegionPlan, spec: Tagged) {
  return {
    name,
    platform,
    cloud: openstack ? "openstack" : "azure",
    tenants: entries(openstack?.tenants).map(([project]) => project),
    tags: tagsOf(spec),
  };
}

export function networkSummary({ name, region, cidr, project }: NetworkPlan, spec: Tagged) {
  return { name, region: region.name, cidr, project, tags: tagsOf(spec) };
}

export function computePoolSummary(plan: ComputePoolPlan, spec: Tagged, organization?: string) {
  const { name, project, servers, flavor, publicIps } = plan;
  const { gpuModel, hourlyPrice } = flavor;
  const gpu = gpuModel && { vendor: gpuModel.vendor, model: gpuModel.name, perNode: flavor.gpu?.count };
  const size = { min: servers.length, max: servers.length };
  const stopped = servers.filter(({ power }) => power === "off").length;
  return {
    name,
    project,
    organization,
    size,
    stopped,
    flavor: flavor.name,
    gpu,
    publicIps,
    replace: toReplace(plan),
    hourlyPricePerNode: hourlyPrice,
    tags: tagsOf(spec),
  };
}

export function virtualClusterSummary(
  { name, version, tenant, namespace, isHighlyAvailable }: VirtualClusterPlan,
  spec: Tagged & { project: string },
  organization?: string,
) {
  const { cluster, quota, gpus } = namespace;
  return {
    name,
    project: spec.project,
    organization,
    cluster,
    namespace: tenant.namespace,
    kubernetes: version,
    highAvailability: isHighlyAvailable,
    quota: quota.hard,
    gpus,
    tags: tagsOf(spec),
  };
}

export function targetSummary({ name, namespace, scheduler, edges }: TargetPlan, spec: Tagged) {
  return {
    name,
    namespace,
    scheduler,
    edges: edges.map(({ from, to, isOptional }) => ({ from, to, optional: isOptional })),
    tags: tagsOf(spec),
  };
}

export function vmSummary(name: string, { object, bounds }: VmPlan, spec: Tagged & { pool: string }) {
  return { name, namespace: object.metadata.namespace, pool: spec.pool, ...bounds, tags: tagsOf(spec) };
}
