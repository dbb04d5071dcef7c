import { getOwn, merge, sortedUnique } from "../../base/data";
import { list, quote, suggest } from "../../base/messages";
import { safeName } from "../../base/names";
import { sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import { secondsOf } from "../../base/time";
import { POOL_LABEL } from "../../kubernetes/labels";
import { PULL_SECRET } from "../../kubernetes/pull-secret";
import { amountOf } from "../../kubernetes/quantity";
import { exactKubernetes } from "../../kubernetes/version-skew";
import type { ExposureSpec, PlatformSpec, VirtualClusterSpec } from "../../spec";
import type { Values } from "../bundle/app";
import type { ChartPlan } from "../bundle/app-plan";
import { Mirror } from "../bundle/mirror";
import { mayUse } from "../gpu/exclusivity";
import type { Pool } from "../gpu/pool";
import { namedPeers } from "../tenancy/isolation";
import type { TenantCluster } from "../tenancy/pool-use";
import { type NamespacePlan, planProject, type ProjectPlan } from "../tenancy/project";
import { VIRTUAL_CLUSTER_DEFAULTS } from "./schema";
import { vclusterValues } from "./values";

export type VirtualSettings = Omit<VirtualClusterSpec, "cluster" | "bundle" | "apps">;

export interface VirtualClusterPlan {
  readonly name: string;
  readonly version: string;
  /** Its namespace is planned as a project's, with no members. */
  readonly tenant: ProjectPlan;
  readonly namespace: NamespacePlan;
  readonly release: string;
  readonly chart: ChartPlan;
  /** Unset where a load balancer's address decides it. */
  readonly server?: string;
  readonly isExposed: boolean;
  readonly isHighlyAvailable: boolean;
}

const VCLUSTER = VIRTUAL_CLUSTER_DEFAULTS.chart;
const NAMESPACE_PREFIX = "vcluster-";
/** Leaves room for what the chart appends to name its pods. */
const MAX_RELEASE = 36;

/** vcluster selects nodes by equal labels only, so several pools must share one. */
export const sharedPoolLabel = (name: string): string => `vcluster.gpu-platform/${safeName(name)}`;

function choosePools(
  name: string,
  { pools: wanted, project }: VirtualSettings,
  organization: string | undefined,
  { clusterGpus, poolsReport }: TenantCluster,
  report: ProblemReport,
) {
  const isOpen = (pool: Pool) => mayUse(pool, { project, organization });
  if (!wanted) return { pools: clusterGpus.pools.filter(isOpen), selector: undefined };
  if (wanted.length === 0) report.error("It would have no nodes.", "Name a pool, or remove this.");
  const pools = sortedUnique(wanted).flatMap((key) => {
    const pool = clusterGpus.pools.find((it) => it.name === key);
    const here = report.at(wanted.indexOf(key));
    if (!pool)
      here.dependsOn(poolsReport).error(
        `The cluster has no pool ${quote(key)}.`,
        suggest(
          key,
          clusterGpus.pools.map((it) => it.name),
        ),
      );
    else if (!isOpen(pool)) here.error(`Pool ${quote(key)} is exclusive to another project.`, "Use another.");
    return pool ?? [];
  });
  const label = sharedPoolLabel(name);
  const unlabelled = pools.length > 1 ? pools.filter(({ labels }) => getOwn(labels, label) !== "true") : [];
  if (unlabelled.length > 0)
    report.error(
      "vcluster can only select several pools by a label that they share.",
      `Give pool ${list(unlabelled.map((it) => it.name))} the label ${label}: "true".`,
    );
  return { pools, selector: pools.length > 1 ? { [label]: "true" } : { [POOL_LABEL]: pools[0]?.label ?? "" } };
}

function checkExposure({ by, host, gateway, ingressClass }: ExposureSpec, report: ProblemReport): void {
  const here = report.dependsOn(report);
  if (by !== "loadBalancer" && host === undefined)
    here.error(`Traffic through ${by === "ingress" ? "an ingress" : "a Gateway"} is routed by name.`, "Add host.");
  if ((by === "gateway") !== (gateway !== undefined))
    here.error("gateway goes with by: gateway.", "Give both, or neither.");
  if (ingressClass !== undefined && by !== "ingress")
    here.at("ingressClass").error("This goes with by: ingress.", "Remove it.");
}

function planChart(spec: VirtualSettings, ours: Values, mirror: Mirror | undefined, report: ProblemReport): ChartPlan {
  const { repository = VCLUSTER.repository, chart = VCLUSTER.chart, version, valuesUnder, values } = spec.chart ?? {};
  if (version === undefined && (repository !== VCLUSTER.repository || chart !== VCLUSTER.chart)) {
    report.dependsOn(report).error("The chart's version is missing.", "Add version, to pin the chart.");
  }
  const { username, password, caFile } = mirror?.spec ?? {};
  return {
    repository: mirror?.repository(repository) ?? repository,
    username,
    password,
    caFile,
    chart,
    version: version ?? VCLUSTER.version,
    values: merge(valuesUnder ? { [valuesUnder]: ours } : ours, values),
    timeoutSeconds: secondsOf(spec.timeout ?? VIRTUAL_CLUSTER_DEFAULTS.timeout),
    leavesCrdsStale: false,
  };
}

/** What the chart's control plane and DNS need of such a quota, with these defaults. */
const CONTROL_PLANE_LIMITS = {
  cpu: { perContainer: "2", needed: "3" },
  memory: { perContainer: "2Gi", needed: "4266Mi" },
};

/** A quota on limits refuses each container that has none, and the chart sets only some. */
function defaultLimitsFor({ quota, chart }: VirtualSettings, report: ProblemReport): Record<string, string> {
  const limits = Object.entries(CONTROL_PLANE_LIMITS).flatMap(([kind, { perContainer, needed }]) => {
    const granted = getOwn(quota, `limits.${kind}`);
    if (granted === undefined) return [];
    if (!chart && amountOf(granted) < amountOf(needed))
      report
        .at(`limits.${kind}`)
        .warn(`The control plane and its DNS need ${needed} of this, and would not start.`, "Raise it.");
    return [[kind, perContainer] as const];
  });
  return Object.fromEntries(limits);
}

export function planVirtualCluster(
  name: string,
  spec: VirtualSettings,
  host: TenantCluster & { readonly cluster: string },
  {
    organization,
    mirror: mirrorSpec,
    registries,
  }: Pick<PlatformSpec, "mirror" | "registries"> & { organization?: string },
  report: ProblemReport,
): VirtualClusterPlan | undefined {
  const {
    project,
    expose,
    highAvailability = false,
    namespace = NAMESPACE_PREFIX + safeName(name, 63 - NAMESPACE_PREFIX.length),
  } = spec;
  const { pools, selector } = choosePools(name, spec, organization, host, report.at("pools"));
  if (expose) checkExposure(expose, report.at("expose"));
  // The chart's own policies isolate it, and know which of its pods may talk to what.
  const asProject = {
    organization,
    namespace,
    networkIsolation: false,
    exemptFrom: spec.exemptFrom,
    containerDefaults: { limits: defaultLimitsFor(spec, report.at("quota")) },
    clusters: { [host.cluster]: spec.quota ?? {} },
  };
  const tenant = planProject(project, asProject, () => host, report, {
    holder: `virtual cluster ${quote(name)}`,
    registries,
  });
  const [here] = tenant.namespaces;
  for (const { resource, amount, report: at } of spec.pools ? (here?.quota.grants ?? []) : []) {
    const offered = sum(
      host.clusterGpus.offers
        .filter((it) => it.resource === resource && pools.includes(it.pool))
        .map((it) => it.perNode * it.pool.size.max),
    );
    if (amount > offered) at.error(`Its own pools offer ${offered} of ${resource}.`, "Lower this, or add a pool.");
  }
  const version = exactKubernetes(spec.version ?? VIRTUAL_CLUSTER_DEFAULTS.version, report.at("version"));
  if (!here || version === undefined) return undefined;

  const release = /^[a-z]/.test(safeName(name, MAX_RELEASE))
    ? safeName(name, MAX_RELEASE)
    : `v${safeName(name, MAX_RELEASE)}`;
  const inside = `${release}.${namespace}`;
  const server = expose && expose.host === undefined ? undefined : `https://${expose?.host ?? inside}`;
  const mirror = mirrorSpec === undefined ? undefined : new Mirror(mirrorSpec);
  const peersOf = (allowed: readonly string[] = []) => namedPeers(allowed, host.tenancy.settings.namespaces);
  const values = vclusterValues({
    version,
    highAvailability,
    expose,
    server,
    inside,
    selector,
    pools,
    registry: mirror?.registry,
    pullSecret: tenant.logins.length > 0 ? PULL_SECRET : undefined,
    peers: { from: peersOf(spec.allowFrom), to: peersOf(spec.allowTo) },
  });
  const chart = planChart(spec, values, mirror, report.at("chart"));
  return {
    name,
    version,
    tenant,
    namespace: here,
    release,
    chart,
    server,
    isExposed: expose !== undefined,
    isHighlyAvailable: highAvailability,
  };
}
