import type { Namespace } from "@pulumi/kubernetes/core/v1/namespace";
import * as pulumi from "@pulumi/pulumi";
import { getOwn, mapValues, sortedEntries } from "../../src/base/data";
import { quote, suggest } from "../../src/base/messages";
import { childName } from "../../src/base/names";
import { ProblemReport } from "../../src/base/problems";
import { firstName } from "../../src/base/renaming";
import { renamableCluster, renamed } from "../../src/kubernetes/ownership";
import { bundleKeys } from "../../src/model/bundle/schema";
import { bundleFactsOf } from "../../src/model/bundle/training";
import { quota } from "../../src/model/quota/schema";
import { withProxyRoom } from "../../src/model/targets/proxy-room";
import type { BundleFacts } from "../../src/model/tenancy/bundle-facts";
import { dataset as datasetSchema, datasetAccess } from "../../src/model/tenancy/dataset-schema";
import { type Mount, planMounts } from "../../src/model/tenancy/datasets";
import { planProject } from "../../src/model/tenancy/project";
import { registries } from "../../src/model/tenancy/registry-schema";
import { projectKeys } from "../../src/model/tenancy/schema";
import {
  type ManifestRequest,
  type TenantContext,
  type Workload,
  workloadContextOf,
  type WorkloadManifests,
  type WorkloadRequest,
} from "../../src/model/workload/request";
import { projectSummary } from "../../src/platform/summaries";
import { name as nameSchema, named, section } from "../../src/schema/values";
import type { DatasetAccess, DatasetSpec, PlatformSpec, PoolFacts, ProjectSpec, Quota } from "../../src/spec";
import type { AnyCluster } from "../any-cluster";
import { AppBundle } from "../app-bundle/app-bundle";
import { Dataset, type DatasetArgs } from "../dataset";
import { GpuPool } from "../gpu-pool/gpu-pool";
import { resolvePools } from "../gpu-pool/reference";
import { type Named, nameOf, parseArguments } from "../kit/arguments";
import { Component, throwIfErrors } from "../kit/component";
import { DynamicResource } from "../kit/dynamic-resource";
import { claimFormerNames, withAliases } from "../kit/renaming";
import { checkTransforms, optionsOf } from "../kit/transform";
import { Organization } from "../organization";
import { resolveCluster, stableKey } from "../references/cluster";
import type { Credential } from "../tenant/access";
import { declaredIn, guardEntryOf } from "../tenant/guards";
import { TenantNamespace } from "../tenant/namespace";
import { PROJECT_TRANSFORMS, type ProjectTransforms } from "../tenant/transforms";
import { checkedManifests, checkedWorkload } from "../workload";
import type { ProjectNamespace } from "./reference";

/** A project's settings for one cluster. */
export interface ProjectCluster {
  /** Default: that of `bundle`, with its pools; else that of the Kubernetes provider in the options. */
  readonly cluster?: AnyCluster;
  /** All the cluster's pools: a GPU resource that none of these offers cannot be granted. */
  readonly pools?: readonly (GpuPool | PoolFacts)[];
  /** The cluster's bundle, or its `facts`. Under Volcano or Kueue, the project gets a queue. */
  readonly bundle?: AppBundle | BundleFacts;
  /** A GPU resource left out is 0. */
  readonly quota?: Quota;
  /** The project's clusters to which Admiralty may send pods from here. The quota here gains room for their proxies. */
  readonly forwardsTo?: readonly string[];
}

/** A project's grant of a dataset. */
export interface ProjectDataset<Text = pulumi.Input<string>> {
  readonly dataset: Dataset<DatasetArgs<Text> & DatasetArgs> | DatasetSpec<Text>;
  readonly access: DatasetAccess;
}

export interface ProjectArgs<Text = pulumi.Input<string>>
  extends
    Named,
    Omit<ProjectSpec<Text>, "organization" | "clusters" | "datasets">,
    Pick<PlatformSpec<Text>, "registries"> {
  /** The organization whose quota the project counts against. A name alone only labels the namespaces. */
  readonly organization?: Organization | string;
  /** The project gets a namespace in each. Changing a key replaces that namespace. */
  readonly clusters?: Readonly<Record<string, ProjectCluster>>;
  /** Each becomes a PersistentVolumeClaim of that name, in the clusters that have the dataset. */
  readonly datasets?: Readonly<Record<string, ProjectDataset<Text>>>;
  readonly transform?: ProjectTransforms;
}

const schema = section({ ...projectKeys, organization: nameSchema.optional(), registries: registries.optional() });
const grants = named(section({ dataset: datasetSchema, access: datasetAccess }));

function mountsOf(given: ProjectArgs["datasets"], clusters: readonly string[], report: ProblemReport): Mount[] {
  const plain = mapValues(given, (grant) => ({
    ...grant,
    dataset: grant.dataset instanceof Dataset ? grant.dataset.facts : grant.dataset,
  }));
  const parsed = parseArguments(grants, plain, report.at("datasets"));
  return planMounts(
    mapValues(parsed, ({ access }) => access),
    clusters,
    (name) => getOwn(parsed, name)?.dataset,
    report,
  );
}

/** A whole cluster's settings will do, so other keys are ignored. */
function parseBundleFacts(given: BundleFacts | undefined, report: ProblemReport): BundleFacts {
  const keys = Object.keys(bundleFactsOf({})) as (keyof BundleFacts)[];
  return Object.fromEntries(
    keys.map((key) => [key, parseArguments<unknown>(bundleKeys[key], given?.[key], report.at(key))]),
  );
}

function resolveProjectCluster(
  key: string,
  given: ProjectCluster,
  opts: pulumi.ComponentResourceOptions | undefined,
  report: ProblemReport,
) {
  const site = given.cluster === undefined && given.bundle instanceof AppBundle ? given.bundle.site : undefined;
  const {
    cluster = site?.cluster,
    pools = site?.pools ?? [],
    bundle,
    quota: wanted = {},
    forwardsTo = [],
    ...unknown
  } = given;
  for (const extra of Object.keys(unknown)) {
    report
      .at(extra)
      .error("This key is unknown.", suggest(extra, ["cluster", "pools", "bundle", "quota", "forwardsTo"]));
  }
  const reference = resolveCluster(cluster, key, opts, report.at("cluster"));
  const poolsReport = report.at("pools");
  const quotaReport = report.at("quota");
  const clusterGpus = resolvePools(pools, poolsReport);
  const bundleFacts = bundle instanceof AppBundle ? bundle.facts : parseBundleFacts(bundle, report.at("bundle"));
  const appsReady = bundle instanceof AppBundle ? [bundle.guard] : [];
  return {
    ...reference,
    key: stableKey(key, reference),
    bundleFacts,
    fabric: reference.plan.facts.fabric,
    appsReady,
    poolComponents: pools.filter((pool) => pool instanceof GpuPool),
    forwardsTo,
    bundle: bundle instanceof AppBundle ? bundle : undefined,
    clusterGpus,
    poolsReport,
    quotaReport,
    quota: parseArguments(quota, wanted, quotaReport) ?? {},
  };
}

/** A tenant: a namespace in each of its clusters, with members, limits and isolation. */
export class Project extends Component {
  readonly name: string;
  /** The name of its namespace, the same in every cluster. */
  readonly namespace: string;
  /** By cluster. An adopted one is only read. */
  readonly namespaces: Readonly<Record<string, Namespace>>;
  /** One for each service account in each cluster. */
  readonly credentials: readonly Credential[];
  /** @internal */
  readonly projectNamespaces: Readonly<Record<string, ProjectNamespace>>;
  /** @internal */
  private readonly workloadContexts: Readonly<Record<string, TenantContext>>;

  constructor(resourceName: string, args: ProjectArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, organization, clusters, datasets, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, PROJECT_TRANSFORMS, report.at("transform"));
    const name = nameOf(resourceName, args, report);
    const isCounted = organization instanceof Organization;
    const parsed = parseArguments(
      schema,
      { ...data, organization: isCounted ? organization.name : organization },
      report,
    );
    const resolvedClusters = mapValues(clusters, (resolved, key) =>
      resolveProjectCluster(key, resolved, opts, report.at("clusters", key)),
    );
    const spec = { ...parsed, clusters: mapValues(resolvedClusters, (resolved) => resolved.quota) };
    const context = { mounts: mountsOf(datasets, Object.keys(resolvedClusters), report), registries: spec.registries };
    const plan = planProject(name, spec, (key) => getOwn(resolvedClusters, key), report, context);
    if (isCounted) organization.ledger.charge(`project ${name}`, { gpus: plan.gpus }, report.at("clusters"));
    const former = claimFormerNames(
      { kind: "Project", resourceName, name, renamedFrom: spec.renamedFrom, parent: opts?.parent },
      report,
    );
    throwIfErrors("Project", resourceName, report.problems, parsed);
    super(
      "Project",
      resourceName,
      {
        summary: projectSummary(name, spec, plan),
        settings: { ...spec, datasets: datasets && mapValues(datasets, ({ access }) => access) },
        problems: report.problems,
        transform,
      },
      withAliases(resourceName, former, opts),
    );

    const first = firstName(name, spec.renamedFrom);
    const forwardings = sortedEntries(resolvedClusters).map(([cluster, { key, forwardsTo }]) => ({
      cluster,
      key,
      forwardsTo,
    }));
    const connected = plan.namespaces.map((planned) => {
      const resolved = getOwn(resolvedClusters, planned.cluster) as ReturnType<typeof resolveProjectCluster>;
      const here = withProxyRoom(planned, plan.namespace, plan.namespaces, forwardings);
      const [child = "", ...formerNames] = [resourceName, ...former].map((it) => childName(it, resolved.key));
      const connection = resolved.connect(child, this, transform);
      const guarded = guardEntryOf(plan, here, {
        key: resolved.key,
        access: connection.access,
        names: [child, ...formerNames],
      });
      return {
        here,
        resolved,
        child,
        formerNames,
        connection,
        guarded,
        policies: resolved.policiesFor(child, transform),
      };
    });
    const names = { project: name, firstName: first === name ? undefined : first };
    const guardOptions = (dependsOn: pulumi.Resource[]) =>
      optionsOf(transform?.guard, resourceName, { parent: this, dependsOn });
    const ofGate = { ...names, sites: connected.map(({ guarded }) => guarded) };
    const gate = new DynamicResource("ProjectGate", resourceName, ofGate, guardOptions([]));
    const tenants = connected.map(({ here, resolved, child, formerNames, connection, policies }) => {
      const renamable = [
        renamed("project", name, spec.renamedFrom, -2, spec.namespace ? "" : plan.namespace),
        renamableCluster(here.cluster, -1),
      ];
      const owner = {
        name: child,
        formerNames,
        renamable,
        contents: { project: name },
        gate,
        policies,
        parent: this,
        transform,
        appsReady: resolved.appsReady,
      };
      const tenant = new TenantNamespace(owner, plan, here, connection);

      return { cluster: here.cluster, resolved, tenant };
    });
    // The guard also depends on the apps and nodes, so that it stops a destroy before those are deleted.
    const dependsOn = tenants.flatMap(({ resolved, tenant }) => [
      ...tenant.resources,
      ...resolved.appsReady,
      ...resolved.poolComponents,
    ]);
    const ofGuard = connected.map(({ guarded, here, policies }) => ({
      ...guarded,
      declared: declaredIn(plan, here, policies, transform),
    }));
    new DynamicResource("ProjectGuard", resourceName, { ...names, sites: ofGuard }, guardOptions(dependsOn));

    const byCluster = <T>(pick: (it: (typeof tenants)[number]) => T) =>
      Object.fromEntries(tenants.map((it) => [it.cluster, pick(it)]));

    this.name = name;
    this.workloadContexts = byCluster(({ resolved, tenant }) =>
      workloadContextOf(name, spec, plan, tenant.plan, resolved),
    );
    this.projectNamespaces = byCluster(({ resolved, tenant: { plan: here, connection, resources } }) => ({
      key: resolved.key,
      connect: () => connection,
      after: [...resources, ...resolved.appsReady],
      pools: resolved.clusterGpus.pools,
      bundle: resolved.bundle,
      neonvm: resolved.bundleFacts.neonvm,
      plan: resolved.plan,
      tenancy: resolved.tenancy,
      project: {
        name,
        organization: spec.organization,
        podSecurity: spec.podSecurity,
        quota: here.enforced,
        forwardsTo: resolved.forwardsTo,
        isQueued: here.queue !== undefined,
        isIsolated: here.peers !== undefined,
        clusterQueue: here.queue?.queues[0].clusterQueue.metadata.name,
      },
    }));
    this.namespace = plan.namespace;
    this.namespaces = byCluster(({ tenant }) => tenant.namespace);
    this.credentials = tenants.flatMap(({ tenant }) => tenant.credentials);
    this.registerOutputs();
  }

  /**
   * With `kind`: the objects that `gpu-platform workload` prints, beside the settings of their pods. It throws if the
   * project could never run them.
   */
  workload(cluster: string, request: ManifestRequest): WorkloadManifests;
  /**
   * The pod spec settings that request GPUs in one of the project's clusters. It throws if the quota could never admit
   * the pod.
   */
  workload(cluster: string, request?: WorkloadRequest): Workload;
  workload(cluster: string, request: WorkloadRequest | ManifestRequest = {}): Workload {
    const resolved = getOwn(this.workloadContexts, cluster);
    if (resolved) return "kind" in request ? checkedManifests(request, resolved) : checkedWorkload(request, resolved);
    throw new pulumi.RunError(
      `Project ${quote(this.name)} is not on cluster ${quote(cluster)}. ${suggest(cluster, Object.keys(this.workloadContexts))}`,
    );
  }

  /** A service account's kubeconfig for one cluster, as a secret. */
  kubeconfig(account: string, cluster: string): pulumi.Output<string> {
    const found = this.credentials.find((it) => it.account === account && it.cluster === cluster);
    if (found) return found.kubeconfig;
    const known = this.credentials.map((it) => `${it.account} in ${it.cluster}`);
    const wanted = `${account} in ${cluster}`;
    const remedy = suggest(wanted, known, "Add it under serviceAccounts.");
    throw new pulumi.RunError(`Project ${quote(this.name)} has no service account ${wanted}. ${remedy}`);
  }
}
