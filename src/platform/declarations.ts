/** What a platform file's components would record and make, without Pulumi. `diff` compares two files by these. */
import { cloudById } from "../../clouds/rules";
import { getOwn, type Path, valueAt } from "../base/data";
import { contentHash } from "../base/names";
import { exceeds, sum } from "../base/numbers";
import { firstName, formerNames } from "../base/renaming";
import type { KubeObject } from "../kubernetes/object";
import type { BundleTarget } from "../model/bundle/app";
import type { AppPlan } from "../model/bundle/app-plan";
import type { BundlePlans } from "../model/bundle/plan";
import type { Asset } from "../model/infra/assets";
import type { ClusterPlan } from "../model/infra/cluster";
import type { ComputePoolPlan } from "../model/infra/compute-pool";
import type { NetworkPlan } from "../model/infra/network";
import type { PlannedPool } from "../model/infra/pool";
import type { RegionPlan } from "../model/infra/region";
import { gpusIn } from "../model/quota/ledger";
import type { TargetPlan } from "../model/targets/dispatcher";
import type { NamespacePlan, ProjectPlan } from "../model/tenancy/project";
import type { VirtualClusterPlan } from "../model/virtual-cluster/plan";
import type { VmPlan } from "../model/vm/plan";
import { nameOfComponent, type SummarizedComponent } from "../state/record";
import type { Summary } from "../state/summary";
import type { ComponentKind } from "./effects";
import { settingsOf } from "./settings";
import type * as Spec from "../spec";
import * as summaries from "./summaries";

export interface Declaration extends SummarizedComponent {
  /** The entry of the file that it comes from, such as `clusters`, `train` for a pool of that cluster. */
  readonly entry: Path;
  /** The names under which state may hold it, the present one first. A cluster goes by its first name there. */
  readonly identities: readonly string[];
  /** The organization that it counts against, where its summary does not say. */
  readonly organization?: string;
  readonly assets: readonly Asset[];
}

/** What a project holds of one pool, itself or through a virtual cluster. Cards behind a device class have no pool. */
export interface GrantedCards {
  readonly project: string;
  readonly cluster: string;
  readonly pool?: string;
  readonly cards: number;
}

function grantedCards(
  project: string,
  { cluster, gpus, cardsByPool }: NamespacePlan,
  only?: readonly string[],
): GrantedCards[] {
  const inPools = cardsByPool(only);
  const rest = gpusIn(gpus) - sum(inPools.map(({ cards }) => cards));
  return [...inPools, ...(exceeds(rest, 0) ? [{ cards: rest }] : [])].map((it) => ({ project, cluster, ...it }));
}

type Details = Partial<Pick<Declaration, "identities" | "organization" | "assets">>;

/** As in `metadata.annotations["a.b/c"]`. */
const keysIn = (path: string) => [...path.matchAll(/"([^"]+)"|[^.[\]"]+/g)].map(([whole, quoted]) => quoted ?? whole);

function objectAsset(object: KubeObject, place: Asset["builtFrom"] = {}): Asset {
  const { kind, metadata, immutable = [] } = object;
  const fixed = immutable.map(
    (path) => [path, contentHash(valueAt({ ...object, ...object.body }, keysIn(path)) ?? null)] as const,
  );
  return {
    type: kind,
    name: metadata.name,
    builtFrom: { ...place, namespace: metadata.namespace, ...Object.fromEntries(fixed) },
  };
}

function appAssets({ name, namespace, ownNamespace, chart, manifest, objects }: AppPlan): Asset[] {
  return [
    ...(chart || manifest ? [{ type: chart ? "Release" : "Manifest", name, builtFrom: { namespace } }] : []),
    ...(ownNamespace ? [{ type: "Namespace", name: namespace }] : []),
    ...objects.filter(({ immutable }) => immutable).map((object) => objectAsset(object)),
  ];
}

function onNetwork(network: NetworkPlan | undefined, assets: readonly Asset[] = []): Asset[] {
  if (!network) return [];
  const place = contentHash([network.name, networkAsset(network).builtFrom]);
  return assets.map((it) => ({ ...it, builtFrom: { ...it.builtFrom, network: place } }));
}

function networkAsset(plan: NetworkPlan): Asset {
  const { name, cidr, region } = plan;
  const builtFrom = { cidr, region: region.name, ...cloudById(region.cloud).assets?.networkBuiltFrom(plan) };
  return { type: "Network", name, builtFrom };
}

/** Each method takes a component's plan, as the rules over a whole platform make them. */
export class Declarations {
  readonly all: Declaration[] = [];
  readonly grants: GrantedCards[] = [];

  constructor(private readonly spec: Spec.PlatformSpec) {
    this.add("platform", [], { name: spec.name }, spec);
  }

  organization(name: string, spec: Spec.OrganizationSpec): void {
    this.add("organization", ["organizations", name], summaries.organizationSummary(name, spec), spec);
  }

  region(plan: RegionPlan, spec: Spec.RegionSpec): void {
    const assets = cloudById(plan.cloud).assets?.ofRegion?.(plan);
    this.add("region", ["regions", plan.name], summaries.regionSummary(plan, spec), spec, { assets });
  }

  network(plan: NetworkPlan, spec: Spec.NetworkSpec, organization?: string): void {
    const settings = { ...spec, connectedTo: plan.connected.map(({ cidr }) => cidr) };
    const details = { organization, assets: [networkAsset(plan)] };
    this.add("network", ["networks", plan.name], summaries.networkSummary(plan, spec), settings, details);
  }

  computePool(plan: ComputePoolPlan, spec: Spec.ComputePoolSpec, network: NetworkPlan, organization?: string): void {
    this.add(
      "compute-pool",
      ["computePools", plan.name],
      summaries.computePoolSummary(plan, spec, organization),
      spec,
      {
        identities: [plan.name, ...formerNames(spec.renamedFrom)],
        assets: onNetwork(network, cloudById(network.region.cloud).assets?.ofComputePool?.(plan)),
      },
    );
  }

  cluster(name: string, spec: Spec.ClusterSpec, plan: ClusterPlan, network?: NetworkPlan, organization?: string): void {
    this.add("cluster", ["clusters", name], summaries.clusterSummary(name, spec, plan), spec, {
      identities: [this.firstNameOf(name)],
      organization,
      assets: onNetwork(network, cloudById(plan.cloud).assets?.ofCluster(plan.details)),
    });
  }

  pool(cluster: string, plan: PlannedPool, spec: Spec.GpuPoolSpec, host: ClusterPlan, network?: NetworkPlan): void {
    const names = [plan.pool.name, ...formerNames(spec.renamedFrom)];
    this.add("pool", ["clusters", cluster], summaries.poolSummary(cluster, plan, spec), spec, {
      identities: names.map((name) => `${this.firstNameOf(cluster)}/${name}`),
      assets: onNetwork(network, cloudById(host.cloud).assets?.ofPool(plan.details, host.details)),
    });
  }

  bundle(section: "clusters" | "virtualClusters", name: string, plans: BundlePlans, target: BundleTarget): void {
    const settings = { ...target.settings, bundle: plans.declared.version };
    this.add("bundle", [section, name], summaries.bundleSummary(name, plans, target), settings, {
      identities: [section === "clusters" ? this.firstNameOf(name) : name],
      assets: plans.declared.apps.filter(({ isExternal }) => !isExternal).flatMap(appAssets),
    });
  }

  dataset(name: string, spec: Spec.DatasetSpec): void {
    this.add("dataset", ["datasets", name], summaries.datasetSummary(name, spec), spec);
  }

  project(name: string, spec: Spec.ProjectSpec, plan: ProjectPlan): void {
    const { namespace } = plan;
    this.grants.push(...plan.namespaces.flatMap((it) => grantedCards(name, it)));
    this.add("project", ["projects", name], summaries.projectSummary(name, spec, plan), spec, {
      identities: [name, ...formerNames(spec.renamedFrom)],
      assets: plan.namespaces.map(({ cluster, isAdopted }) => ({
        type: "Namespace",
        name: `${namespace} on ${cluster}`,
        key: this.firstNameOf(cluster),
        builtFrom: { namespace },
        isRetained: isAdopted,
      })),
    });
  }

  virtualCluster(plan: VirtualClusterPlan, spec: Spec.VirtualClusterSpec, organization?: string): void {
    const { name, tenant } = plan;
    this.grants.push(...grantedCards(spec.project, plan.namespace, spec.pools));
    const builtFrom = { cluster: this.firstNameOf(spec.cluster), namespace: tenant.namespace };
    this.add(
      "virtual-cluster",
      ["virtualClusters", name],
      summaries.virtualClusterSummary(plan, spec, organization),
      spec,
      {
        assets: [{ type: "Namespace", name: tenant.namespace, key: name, builtFrom }],
      },
    );
  }

  target(plan: TargetPlan, spec: Spec.TargetSpec): void {
    this.add("target", ["targets", plan.name], summaries.targetSummary(plan, spec), spec);
  }

  vm(name: string, plan: VmPlan, spec: Spec.AutoscalingVmSpec): void {
    this.add("autoscaling-vm", ["autoscalingVms", name], summaries.vmSummary(name, plan, spec), spec, {
      assets: [objectAsset(plan.object, { cluster: this.firstNameOf(spec.cluster) })],
    });
  }

  private firstNameOf(cluster: string): string {
    return firstName(cluster, getOwn(this.spec.clusters, cluster)?.renamedFrom);
  }

  private add(kind: ComponentKind, entry: Path, summary: Summary, spec: object, details: Details = {}): void {
    // Paths are still as the file has them, and so the same in every checkout.
    const settings = settingsOf(kind, spec, (path) => path);
    const name = nameOfComponent(kind, summary);
    const { identities = [name], organization, assets = [] } = details;
    this.all.push({ kind, name, summary: { ...summary, settings }, entry, identities, organization, assets });
  }
}
