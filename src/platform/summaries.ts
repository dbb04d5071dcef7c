/** The summary of each kind of component. */
import { sortedEntries, valueAt } from "../base/data";
import type { BundleTarget } from "../model/bundle/app";
import { isLocal } from "../model/bundle/local-source";
import type { BundlePlans } from "../model/bundle/plan";
import { fabricsOf } from "../model/fabric/fabric";
import { soleUserOf } from "../model/gpu/exclusivity";
import { neededMarks, needsTemplate } from "../model/gpu/node-template";
import { sharingMode } from "../model/gpu/sharing";
import type { ClusterPlan } from "../model/infra/cluster";
import type { ComputePoolPlan } from "../model/infra/compute-pool";
import type { NetworkPlan } from "../model/infra/network";
import type { PlannedPool } from "../model/infra/pool";
import type { RegionPlan } from "../model/infra/region";
import { placedPools } from "../model/scheduling/flavors";
import type { QueuePlan } from "../model/scheduling/scheduler";
import { isQuotaByPool, levelsOf } from "../model/scheduling/topology";
import type { TargetPlan } from "../model/targets/dispatcher";
import { addressOf } from "../model/tenancy/datasets";
import type { ProjectPlan } from "../model/tenancy/project";
import type { VirtualClusterPlan } from "../model/virtual-cluster/plan";
import type { VmPlan } from "../model/vm/plan";
import type { ClusterSpec, DatasetSpec, OrganizationSpec, ProjectSpec } from "../spec";
import type { NamespaceSummary, Summary } from "../state/summary";
import { tenantsOf } from "./region";

interface Tagged {
  readonly tags?: Record<string, string>;
}

/** Users' names are values here, never keys: Pulumi's wire format loses a key such as `constructor`. */
const tagsOf = ({ tags }: Tagged) => sortedEntries(tags).map(([key, value]) => `${key}=${value}`);

const unlessEmpty = <T>(items: readonly T[]) => (items.length > 0 ? [...items] : undefined);
export function clusterSummary(
  name: string,
  spec: ClusterSpec,
  { cloud, project, facts: { api, systemNodes } }: ClusterPlan,
): Summary {
  const { version, overcommit } = spec;
  const machines = systemNodes && {
    size: systemNodes.size,
    flavor: systemNodes.flavor.name,
    hourlyPricePerNode: systemNodes.flavor.hourlyPrice,
  };
  return {
    name,
    cloud,
    region: api?.network.region.name,
    controlPlane: systemNodes?.role === "controlPlane" ? machines : undefined,
    systemPool: systemNodes?.role === "systemPool" ? machines : undefined,
    kubernetes: version,
    project,
    overcommit,
    oidc: spec.oidc && { issuer: spec.oidc.issuer, clientId: spec.oidc.clientId },
    replace: unlessEmpty(systemNodes?.toReplace ?? []),
    tags: tagsOf(spec),
  };
}

export function poolSummary(
  cluster: string | undefined,
  { pool, machines, maintenance }: PlannedPool,
  spec: Tagged,
): Summary {
  const { name, size, gpus, exclusiveTo, renamedFrom, label, driver, selector } = pool;
  const needed = needsTemplate(pool) ? neededMarks(pool) : undefined;
  const sharing = gpus && {
    mode: sharingMode(gpus),
    mig: gpus.mig && [...gpus.mig],
    replicas: gpus.timeSlice ?? gpus.mps,
    keepsName: gpus.keepsName,
    singleStrategy: gpus.hasSingleStrategy,
    external: gpus.isExternal,
    hami: gpus.hami,
    vnpu: gpus.vnpu,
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
    exclusiveTo: soleUserOf(pool),
    exclusiveToGroup:
      exclusiveTo && soleUserOf(pool) === undefined
        ? { ...exclusiveTo, projects: [...exclusiveTo.projects] }
        : undefined,
    scratch: pool.scratch?.path,
    fabric: pool.fabric,
    nvlinkDomain: pool.nvlinkDomain,
    label: renamedFrom && label,
    selector: selector && sortedEntries(selector).map(([key, value]) => ({ key, value })),
    neededMarks: needed && { labels: Object.keys(needed.labels), taints: needed.taints.map(({ key }) => key) },
    driver: driver && {
      version: driver.version,
      paused: driver.paused ?? false,
      waitsForJobs: Boolean(driver.waitForJobs),
    },
    maintenance: unlessEmpty(maintenance.nodes),
    replace: unlessEmpty(machines.toReplace),
    flavor: machines.flavor,
    stopped: machines.isStopped || undefined,
    spot: machines.isSpot || undefined,
    hourlyPricePerNode: machines.hourlyPrice,
    tags: tagsOf(spec),
  };
}

export function organizationSummary(name: string, spec: OrganizationSpec): Summary {
  return { name, quota: { ...spec.quota }, heldElsewhere: { ...spec.heldElsewhere }, tags: tagsOf(spec) };
}

function queueSummary({ queues: [main, other], borrowing }: QueuePlan): NamespaceSummary["queue"] {
  return {
    name: main.clusterQueue.metadata.name,
    borrowing,
    noTopology: other && { name: other.clusterQueue.metadata.name, pools: other.pools.map(({ name }) => name) },
    preempts: valueAt(main.clusterQueue.spec, ["preemption", "withinClusterQueue"]) === undefined ? undefined : true,
  };
}

export function projectSummary(name: string, spec: ProjectSpec, plan: ProjectPlan): Summary {
  const clusters = plan.namespaces.map(({ cluster, quota, gpus, isAdopted, mounts, queue, shares }) => ({
    cluster,
    quota: quota.hard,
    gpus,
    adopted: isAdopted || undefined,
    datasets: unlessEmpty(mounts.map(({ name, access }) => ({ name, access }))),
    queue: queue && queueSummary(queue),
    pools: unlessEmpty(shares.map(({ pool, ...share }) => ({ pool: pool.name, label: pool.label, ...share }))),
  }));
  const registries = unlessEmpty(plan.logins.map(({ host }) => host));
  return {
    name,
    organization: spec.organization,
    namespace: plan.namespace,
    clusters,
    registries,
    weight: spec.weight,
    tags: tagsOf(spec),
  };
}

export function datasetSummary(name: string, spec: DatasetSpec): Summary {
  return { name, export: addressOf(spec), mountedOn: spec.clusters, tags: tagsOf(spec) };
}

function trainingSummary({ settings, clusterGpus, clusterPlan }: BundleTarget): Summary {
  const placed = placedPools(settings, clusterGpus);
  const fabrics = fabricsOf(clusterGpus.pools, settings.fabrics).map(
    ({ name, type, driver, rails, mtu, addressesPerNode }) => ({
      name,
      type,
      driver: driver ?? clusterPlan.facts.fabric.driver,
      rails: rails.map(({ master, cidr }) => `${master}=${cidr}`),
      mtu,
      addressesPerNode,
    }),
  );
  return {
    quotaBy: isQuotaByPool(settings, clusterGpus) ? "pool" : undefined,
    fairSharing: settings.kueue?.fairSharing,
    readyTimeout: settings.kueue?.readyTimeout,
    placedPools: unlessEmpty(placed.map((pool) => ({ name: pool.name, levels: levelsOf(pool, settings) }))),
    fabrics: unlessEmpty(fabrics),
  };
}

export function bundleSummary(cluster: string, { declared, upgradeHour }: BundlePlans, target: BundleTarget): Summary {
  const apps = declared.apps.map(({ name, isExternal, chart, manifest }) => {
    const driver = name === "gpu-operator" ? valueAt(chart?.values, ["driver", "version"]) : undefined;
    return {
      name,
      external: isExternal,
      version: chart?.version ?? (isLocal(manifest?.url) ? "local" : manifest?.url),
      ...(typeof driver === "string" && { driver }),
    };
  });
  const { version: bundle, preview, endOfLife } = declared;
  return {
    cluster,
    bundle,
    preview,
    endOfLife,
    apps,
    upgradeHour,
    scheduler: target.settings.scheduling?.scheduler,
    ...trainingSummary(target),
  };
}

export function regionSummary(region: RegionPlan, spec: Tagged): Summary {
  const { name, platform, cloud } = region;
  return { name, platform, cloud, tenants: tenantsOf(region), tags: tagsOf(spec) };
}

export function networkSummary({ name, region, cidr, project }: NetworkPlan, spec: Tagged): Summary {
  return { name, region: region.name, cidr, project, tags: tagsOf(spec) };
}

export function computePoolSummary(plan: ComputePoolPlan, spec: Tagged, organization?: string): Summary {
  const { size, stopped, flavor, hasPublicIps, toReplace } = plan.facts;
  const { gpuModel, hourlyPrice } = flavor;
  const gpu = gpuModel && { vendor: gpuModel.vendor, model: gpuModel.name, perNode: flavor.gpu?.count ?? 0 };
  return {
    name: plan.name,
    project: plan.project,
    organization,
    size: { min: size, max: size },
    stopped,
    flavor: flavor.name,
    gpu,
    publicIps: hasPublicIps,
    replace: unlessEmpty(toReplace),
    hourlyPricePerNode: hourlyPrice,
    tags: tagsOf(spec),
  };
}

export function virtualClusterSummary(
  { name, version, tenant, namespace, isHighlyAvailable }: VirtualClusterPlan,
  spec: Tagged & { project: string },
  organization?: string,
): Summary {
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

export function targetSummary({ name, namespace, dispatcher, edges }: TargetPlan, spec: Tagged): Summary {
  return {
    name,
    namespace,
    scheduler: dispatcher.app,
    edges: edges.map(({ from, to, isOptional }) => ({ from, to, optional: isOptional })),
    tags: tagsOf(spec),
  };
}

export function vmSummary(name: string, { object, bounds }: VmPlan, spec: Tagged & { pool: string }): Summary {
  return { name, namespace: object.metadata.namespace, pool: spec.pool, ...bounds, tags: tagsOf(spec) };
}
