/** Runs every rule over a whole platform. The components run the same rules, each over its own part. */
import type { QuotaNeed } from "../../clouds/contract";
import { cloudById } from "../../clouds/rules";
import { getOwn, isMap, mapValues, sortedEntries } from "../base/data";
import { quote } from "../base/messages";
import { type Problem, ProblemReport } from "../base/problems";
import { NamedEntries } from "../base/references";
import { firstName, formerNames, NameClaims } from "../base/renaming";
import { hasDefaultFrameworks } from "../model/bundle/apps/kueue";
import { BundleCatalog } from "../model/bundle/catalog";
import { type BundlePlan, checkPoolsWithoutOperator, planBundle } from "../model/bundle/plan";
import { bundleFactsOf } from "../model/bundle/training";
import { type FabricFacts, USUAL_FABRIC_FACTS } from "../model/fabric/fabric";
import { type ClusterGpus, planClusterGpus } from "../model/gpu/cluster-gpus";
import type { ClusterPlan } from "../model/infra/cluster";
import type { NetworkPlan } from "../model/infra/network";
import { ClusterCapacity } from "../model/quota/capacity";
import { type LedgerEntry, OrganizationLedger } from "../model/quota/ledger";
import type { BundleFacts } from "../model/tenancy/bundle-facts";
import { ClusterTenancy } from "../model/tenancy/cluster-tenancy";
import { checkDataset, planMounts } from "../model/tenancy/datasets";
import { projectIn } from "../model/tenancy/isolation";
import { planProject } from "../model/tenancy/project";
import { parse } from "../schema/parse";
import type { ClusterSpec, ExclusiveTo, PlatformSpec, PoolFacts, ProjectSpec, RenamedFrom } from "../spec";
import { splitBundleSettings } from "./bundle-keys";
import { checkComputePools, checkNetworks } from "./check-networks";
import { checkParts } from "./check-parts";
import { type CheckedCluster, checkTargets, checkVirtualClusters, checkVms } from "./check-workloads";
import { clusterAllocation, planCluster } from "./cluster";
import { type Declaration, Declarations, type GrantedCards } from "./declarations";
import { checkExpansionLimits } from "./expansion-limit";
import { withImplied } from "./implied";
import { planClusterPool, poolAllocation, warnOfMaintenance } from "./pool";
import { addedUp, type QuotaNeeds } from "./quota-needs";
import { warnOfSameCluster } from "./same-cluster";
import { platformName, platformSections } from "./schema";
import { SHIPPED_BUNDLES } from "./shipped-bundles";

export interface TenantSite {
  readonly clusterGpus: ClusterGpus;
  readonly bundleFacts: BundleFacts;
  readonly fabric: FabricFacts;
}

export interface CheckedPlatform {
  /** As much of the platform as is well formed. Use it only if no problem is an error. */
  readonly spec?: PlatformSpec;
  readonly problems: readonly Problem[];
  readonly quotaNeeds?: QuotaNeeds;
  /** By cluster. */
  readonly poolFacts?: Readonly<Record<string, readonly PoolFacts[]>>;
  /** By cluster, what its tenants are planned from. */
  readonly sites?: Readonly<Record<string, TenantSite>>;
  /** Only on request. */
  readonly declarations?: readonly Declaration[];
  readonly grants?: readonly GrantedCards[];
  /** By organization. */
  readonly holdings?: Readonly<Record<string, readonly LedgerEntry[]>>;
}

export interface CheckOptions {
  readonly withDeclarations?: boolean;
}

export function checkPlatform(
  data: unknown,
  now = Date.now(),
  { withDeclarations = false }: CheckOptions = {},
): CheckedPlatform {
  const report = new ProblemReport();
  // The name is the one required key, and is checked apart so that an error in it hides no other problem.
  const { name, ...sections } = isMap(data) ? data : {};
  const named = parse(platformName, { name }, report);
  const rest = parse(platformSections, isMap(data) ? sections : data, report);
  const rules =
    rest && checkExpansionLimits(rest, report)
      ? new PlatformRules(withImplied({ ...rest, name: named?.name ?? "" }), report, now, withDeclarations)
      : undefined;
  rules?.run();
  return {
    spec: named && rest && { ...named, ...rest },
    problems: report.problems,
    quotaNeeds: mapValues(rules?.quotaNeeds, addedUp),
    poolFacts: rules?.poolFacts,
    sites: rules?.sites,
    declarations: rules?.declarations?.all,
    grants: rules?.declarations?.grants,
    holdings: mapValues(rules?.ledgers, ({ holdings }) => holdings),
  };
}

class PlatformRules {
  readonly quotaNeeds: Record<string, QuotaNeed[]> = {};
  readonly poolFacts: Record<string, PoolFacts[]> = {};
  readonly sites: Record<string, TenantSite> = {};
  readonly ledgers: Record<string, OrganizationLedger>;
  readonly declarations: Declarations | undefined;
  private readonly projects: NamedEntries<ProjectSpec>;
  private readonly catalog: BundleCatalog;

  constructor(
    private readonly spec: PlatformSpec,
    private readonly report: ProblemReport,
    private readonly now: number,
    withDeclarations: boolean,
  ) {
    this.declarations = withDeclarations ? new Declarations(spec) : undefined;
    this.catalog = new BundleCatalog(SHIPPED_BUNDLES, spec.bundles, report.at("bundles"));
    this.projects = new NamedEntries("project", spec.projects, report.at("projects"));
    this.ledgers = mapValues(
      spec.organizations,
      (it, name) => new OrganizationLedger(name, it, report.at("organizations", name), "atEnd"),
    );
  }

  run(): void {
    const { spec, report, declarations } = this;
    for (const [name, organization] of sortedEntries(spec.organizations))
      declarations?.organization(name, organization);
    for (const [version] of sortedEntries(spec.bundles)) this.catalog.find(version, report.at("bundles", version));
    const ledgerOf = this.ledgerOf.bind(this);
    const networks = checkNetworks(spec, ledgerOf, report, declarations);
    checkComputePools(spec, networks, ledgerOf, report, declarations);
    const checkedClusters = mapValues(spec.clusters, (cluster, name) =>
      this.checkCluster(name, cluster, networks, report.at("clusters", name)),
    );
    const clusters = new NamedEntries("cluster", checkedClusters, report.at("clusters"));
    warnOfSameCluster(checkedClusters, clusters.report);
    for (const [name, { clusterGpus, bundleFacts, plan }] of sortedEntries(checkedClusters))
      this.sites[name] = { clusterGpus, bundleFacts, fabric: plan?.facts.fabric ?? USUAL_FABRIC_FACTS };
    for (const [name, dataset] of sortedEntries(spec.datasets)) {
      checkDataset(dataset, report.at("datasets", name));
      declarations?.dataset(name, dataset);
      dataset.clusters.forEach((cluster, index) =>
        clusters.find(cluster, report.at("datasets", name, "clusters", index)),
      );
    }
    for (const [host, { projects = [] }] of sortedEntries(spec.registries))
      projects.forEach((project, index) =>
        this.projects.find(project, report.at("registries", host, "projects", index)),
      );
    for (const section of ["clusters", "projects", "computePools"] as const) {
      const all = sortedEntries<{ renamedFrom?: RenamedFrom }>(spec[section]);
      const names = new NameClaims(all.map(([name]) => name));
      for (const [name, { renamedFrom }] of all) names.claim(name, formerNames(renamedFrom), report.at(section, name));
    }
    for (const [name, project] of sortedEntries(spec.projects)) {
      this.checkProject(name, project, clusters, report.at("projects", name));
    }
    const checked = {
      spec,
      clusters,
      projects: this.projects,
      ledgerOf,
      catalog: this.catalog,
      now: this.now,
      declarations,
    };
    for (const check of [checkVirtualClusters, checkTargets, checkVms]) check(checked, report);
    for (const [name, { tenancy, poolsReport, inMaintenance }] of sortedEntries(checkedClusters)) {
      tenancy.capacity.checkSums(poolsReport.dependsOn(poolsReport, report.at("clusters", name, "overcommit")));
      warnOfMaintenance(inMaintenance, tenancy.capacity, poolsReport);
    }
    for (const ledger of Object.values(this.ledgers)) ledger.checkSums();
    checkParts(spec, report);
  }

  private ledgerOf(project: string | undefined, from: ProblemReport): OrganizationLedger | undefined {
    const organization = this.projects.find(project, from)?.organization;
    return organization === undefined ? undefined : getOwn(this.ledgers, organization);
  }

  private checkCluster(
    name: string,
    cluster: ClusterSpec,
    networks: NamedEntries<NetworkPlan | undefined>,
    report: ProblemReport,
  ): CheckedCluster {
    const network = networks.find(cluster.network, report.at("network"));
    const ledger = this.ledgerOf(cluster.project ?? network?.project, report.at("project"));
    const plan = planCluster(
      name,
      cluster,
      { isOnNetwork: cluster.network !== undefined, network, organization: ledger?.name, now: this.now },
      report,
    );
    if (plan) ledger?.charge(`cluster ${name}`, clusterAllocation(plan), report.at("project"));
    if (plan) this.declarations?.cluster(name, cluster, plan, network, ledger?.name);

    for (const [key, { projects = [] }] of sortedEntries(cluster.scheduling?.priorityClasses))
      projects.forEach((project, index) =>
        this.projects.find(project, report.at("scheduling", "priorityClasses", key, "projects", index)),
      );

    const poolsReport = report.at("pools");
    const pools = sortedEntries(cluster.pools).flatMap(([key, spec]) => {
      const here = poolsReport.at(key);
      this.checkExclusiveTo(spec.exclusiveTo, name, here.at("exclusiveTo"));
      const planned = plan
        ? planClusterPool(key, spec, plan, this.spec.gpuModels, here, this.report.at("gpuModels"))
        : here.markInvalid();
      if (planned) ledger?.charge(`pool ${name}/${key}`, poolAllocation(planned.pool), here);
      if (plan && planned) this.declarations?.pool(name, planned, spec, plan, network);
      return planned ?? [];
    });
    this.poolFacts[name] = pools.map(({ facts }) => facts);
    const checked = {
      clusterGpus: planClusterGpus(
        pools.map(({ pool }) => pool),
        poolsReport,
      ),
      tenancy: new ClusterTenancy(cluster, new ClusterCapacity(cluster.overcommit, true, "atEnd")),
      poolsReport,
      plan,
      inMaintenance: new Map(pools.map(({ pool, maintenance }) => [pool.name, maintenance.nodes.length])),
      bundleFacts: bundleFactsOf(cluster),
    };
    if (!plan) return checked;
    const poolDetails = pools.map(({ details }) => details);
    const needs = cloudById(plan.cloud).quotaNeeds?.(plan.details, poolDetails, cluster);
    if (needs) (this.quotaNeeds[plan.cloud] ??= []).push(...needs);
    const bundle = this.checkBundle(name, cluster, plan, checked, report);
    if (!bundle) return checked;
    return {
      ...checked,
      apps: bundle.apps.map((app) => app.name),
      bundleFacts: bundleFactsOf(cluster, bundle.apps),
      hasDefaultFrameworks: hasDefaultFrameworks(bundle, cluster),
    };
  }

  private checkBundle(
    name: string,
    cluster: ClusterSpec,
    clusterPlan: ClusterPlan,
    { clusterGpus, tenancy }: CheckedCluster,
    report: ProblemReport,
  ): BundlePlan | undefined {
    const [settings] = splitBundleSettings(cluster);
    const { bundle: version, version: kubernetes } = cluster;
    if (version !== undefined) {
      const { catalog, now } = this;
      const request = {
        cluster: firstName(name, cluster.renamedFrom),
        presentName: name,
        clusterGpus,
        settings,
        clusterPlan,
        isReachable: true,
        version,
        catalog,
        mirror: this.spec.mirror,
        registries: this.spec.registries,
        kubernetes,
        tenancy,
        now,
      };
      const plans = planBundle(request, report, report.at("bundle"));
      if (plans) this.declarations?.bundle("clusters", name, plans, request);
      return plans?.declared;
    }
    const lacking = report.dependsOn(report.at("bundle"));
    for (const key of Object.keys(settings))
      lacking.at(key).error("This needs a bundle.", "Add bundle: 1.1.0 to the cluster.");
    checkPoolsWithoutOperator(clusterGpus, lacking.at("pools"));
    for (const pool of clusterGpus.pools)
      for (const key of (["fabric", "nvlinkDomain", "provisioningClass", "scratch"] as const).filter(
        (it) => pool[it] !== undefined,
      ))
        lacking.at("pools", pool.name, key).error("This needs a bundle.", "Add bundle: 1.1.0 to the cluster.");
    cloudById(clusterPlan.cloud).checkWithoutBundle?.(clusterPlan.details, clusterGpus, lacking);
    return undefined;
  }

  private checkExclusiveTo(given: ExclusiveTo | undefined, cluster: string, report: ProblemReport): void {
    if (typeof given === "object" && !Array.isArray(given)) {
      const { organization } = given;
      const organizations = new NamedEntries("organization", this.ledgers, this.report.at("organizations"));
      const isThere = (it: ProjectSpec) => it.organization === organization && getOwn(it.clusters, cluster);
      if (
        organizations.find(organization, report.at("organization")) &&
        !Object.values(this.spec.projects ?? {}).some(isThere)
      )
        report
          .dependsOn(this.projects.report)
          .warn(
            `No project of ${quote(organization)} is on this cluster, so nobody can use the pool.`,
            "Add the cluster to one.",
          );
      return;
    }
    [given ?? []].flat().forEach((name, index) => {
      const here = Array.isArray(given) ? report.at(index) : report;
      const project = this.projects.find(name, here);
      if (!project || getOwn(project.clusters, cluster)) return;
      here
        .dependsOn(this.projects.report.at(name, "clusters"))
        .error(
          `Project ${quote(name)} is not on this cluster, so ${Array.isArray(given) ? "it could not" : "nobody could"} use the pool.`,
          "Add the cluster to the project.",
        );
    });
  }

  private checkProject(
    name: string,
    project: ProjectSpec,
    clusters: NamedEntries<CheckedCluster>,
    report: ProblemReport,
  ): void {
    for (const key of ["allowFrom", "allowTo"] as const)
      project[key]?.forEach((peer, index) => this.projects.find(projectIn(peer), report.at(key, index)));
    const findCluster = (cluster: string) => {
      const quotaReport = report.at("clusters", cluster);
      const found = clusters.find(cluster, quotaReport);
      return found && { ...found, quotaReport };
    };
    const datasets = new NamedEntries("dataset", this.spec.datasets, this.report.at("datasets"));
    const mounts = planMounts(
      project.datasets,
      Object.keys(project.clusters ?? {}),
      datasets.find.bind(datasets),
      report,
    );
    const plan = planProject(name, project, findCluster, report, { mounts, registries: this.spec.registries });
    this.declarations?.project(name, project, plan);
    new NamedEntries("organization", this.ledgers, this.report.at("organizations"))
      .find(project.organization, report.at("organization"))
      ?.charge(`project ${name}`, { gpus: plan.gpus }, report.at("clusters"));
  }
}
