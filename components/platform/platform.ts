import * as pulumi from "@pulumi/pulumi";
import { getOwn, mapValues, sortedEntries } from "../../src/base/data";
import { childName } from "../../src/base/names";
import { firstName } from "../../src/base/renaming";
import { splitBundleSettings } from "../../src/platform/bundle-keys";
import { forwardingsOf } from "../../src/platform/implied";
import { connectionsOf } from "../../src/platform/network";
import type { PlatformSpec } from "../../src/spec";
import { AppBundle } from "../app-bundle/app-bundle";
import { AutoscalingVm } from "../autoscaling-vm";
import { Cluster } from "../cluster";
import { ComputePool } from "../compute-pool";
import { Dataset } from "../dataset";
import { GpuPool } from "../gpu-pool/gpu-pool";
import { Component } from "../kit/component";
import { type Transform, transformedAsIs } from "../kit/transform";
import { Network } from "../network/network";
import { Organization } from "../organization";
import { Project } from "../project/project";
import { Region } from "../region";
import { MultiClusterTarget } from "../target/multi-cluster-target";
import { VirtualCluster } from "../virtual-cluster";
import { OtherParts } from "./other-parts";
import { outputsOf } from "./part-outputs";
import { checkedScope } from "./scope";
import type { PlatformTransforms } from "./transforms";

export type PlatformArgs = {
  /** Overrides the file's `mirror`. */
  readonly mirror?: PlatformSpec<pulumi.Input<string>>["mirror"];
  /** Which of the file's `parts` this stack deploys. The whole file is still checked. */
  readonly part?: string;
  /** Returns the `partOutputs` that another part's stack exports, usually through a `StackReference`. */
  readonly outputsOf?: (part: string) => pulumi.Input<unknown>;
  readonly transform?: PlatformTransforms;
} & (
  | {
      /** The platform file. A relative path starts at the program's folder. */
      readonly file: string;
    }
  | {
      /** The content of a platform file, as an object. */
      readonly spec: PlatformSpec<pulumi.Input<string>>;
    }
);

export type ByName<T> = Readonly<Record<string, T>>;

/** Looks up a reference that the check has already validated. */
const named = <T>(all: ByName<T>, name: string): T => getOwn(all, name) as T;

/** Everything in a platform file. The whole file is checked before the first resource is declared. */
export class Platform extends Component {
  readonly name: string;
  readonly organizations: ByName<Organization>;
  readonly regions: ByName<Region>;
  readonly networks: ByName<Network>;
  readonly computePools: ByName<ComputePool>;
  readonly clusters: ByName<Cluster>;
  /** By cluster, then by pool. */
  readonly pools: ByName<ByName<GpuPool>>;
  /** By cluster. */
  readonly bundles: ByName<AppBundle>;
  readonly datasets: ByName<Dataset>;
  readonly projects: ByName<Project>;
  readonly virtualClusters: ByName<VirtualCluster>;
  readonly targets: ByName<MultiClusterTarget>;
  readonly autoscalingVms: ByName<AutoscalingVm>;
  /** With `part`: what the other parts need of this one. Export it. The credentials in it are secrets. */
  readonly partOutputs: pulumi.Output<unknown>;

  constructor(resourceName: string, args: PlatformArgs, opts?: pulumi.ComponentResourceOptions) {
    const scope = checkedScope(resourceName, args, opts);
    const { whole, thisPart: spec, problems } = scope;
    const summary = { name: spec.name, part: args.part };
    // Without `parts`, so that a new part changes no other stack.
    super("Platform", resourceName, { summary, settings: { ...spec, parts: undefined }, problems }, opts);

    const { transform = {} } = args;
    const { registries } = spec;
    const child = <Args>(
      change: Transform<Args, pulumi.ComponentResourceOptions> | undefined,
      path: string[],
      childArgs: NoInfer<Args>,
    ) => transformedAsIs(change, childName(resourceName, ...path), childArgs, { parent: this });
    const organizationOf = (project: string | undefined) => {
      const name = project === undefined ? undefined : getOwn(whole.projects, project)?.organization;
      return name === undefined ? undefined : named(this.organizations, name);
    };
    // Pulumi names keep a cluster's first name, so a rename moves no resource and needs no alias.
    const clusterKey = (name: string) => firstName(name, getOwn(whole.clusters, name)?.renamedFrom);
    const others = new OtherParts(scope, args.outputsOf);

    this.name = spec.name;
    this.organizations = mapValues(
      spec.organizations,
      (organization, name) => new Organization(...child(transform.organization, [name], { ...organization, name })),
    );
    this.regions = mapValues(spec.regions, (region, name) => {
      const settings = {
        name,
        platform: spec.name,
        gpuModels: spec.gpuModels,
        otherPartOutputs: others.outputsFor(name),
      };
      const regionArgs = { ...region, ...settings };
      return new Region(...child(transform.region, [name], regionArgs));
    });
    this.networks = mapValues(spec.networks, (network, name) => {
      const connectedTo = connectionsOf(name, whole.networks ?? {}).map(({ cidr }) => cidr);
      const references = {
        region: named(this.regions, network.region),
        organization: organizationOf(network.project),
        connectedTo,
      };
      return new Network(...child(transform.network, [name], { ...network, name, ...references }));
    });
    const networks = { ...this.networks, ...others.networks(this.regions) };
    this.computePools = mapValues(spec.computePools, (pool, name) => {
      const network = named(networks, pool.network);
      const organization = organizationOf(pool.project ?? getOwn(whole.networks, pool.network)?.project);
      return new ComputePool(...child(transform.computePool, [name], { ...pool, name, network, organization }));
    });
    this.clusters = mapValues(spec.clusters, (all, name) => {
      const [, { pools, bundle, ...cluster }] = splitBundleSettings(all);
      const network = cluster.network === undefined ? undefined : named(networks, cluster.network);
      const organization = organizationOf(cluster.project ?? getOwn(whole.networks, cluster.network ?? "")?.project);
      return new Cluster(...child(transform.cluster, [clusterKey(name)], { ...cluster, name, network, organization }));
    });
    this.pools = mapValues(spec.clusters, ({ pools }, key) =>
      mapValues(pools, (pool, name) => {
        const poolArgs = { ...pool, name, cluster: named(this.clusters, key), gpuModels: spec.gpuModels };
        return new GpuPool(...child(transform.pool, [clusterKey(key), name], poolArgs));
      }),
    );
    const clustersWithPools = mapValues(this.clusters, (cluster, key) => ({
      cluster,
      pools: Object.values(named(this.pools, key)),
    }));
    const shared = { bundles: spec.bundles, mirror: scope.mirror ?? spec.mirror, registries };
    const withBundle = sortedEntries(spec.clusters).flatMap(([key, cluster]) => {
      if (cluster.bundle === undefined) return [];
      const [settings] = splitBundleSettings(cluster);
      const bundleArgs = { ...settings, ...named(clustersWithPools, key), ...shared, version: cluster.bundle };
      return [[key, new AppBundle(...child(transform.bundle, [clusterKey(key)], bundleArgs))] as const];
    });
    this.bundles = Object.fromEntries(withBundle);
    const allClusters = {
      ...mapValues(clustersWithPools, (entry, key) => ({ ...entry, bundle: getOwn(this.bundles, key) })),
      ...others.clusters(resourceName, this, { ...transform.partCluster, provider: transform.partProvider }),
    };
    this.datasets = mapValues(spec.datasets, (dataset, name) => {
      const clusters = Object.fromEntries(dataset.clusters.map((key) => [key, named(allClusters, key).cluster]));
      return new Dataset(...child(transform.dataset, [name], { ...dataset, name, clusters }));
    });
    this.projects = mapValues(spec.projects, (project, name) => {
      const clusters = mapValues(project.clusters, (quota, key) => ({
        ...named(allClusters, key),
        quota,
        forwardsTo: forwardingsOf(name, key, whole),
      }));
      const datasets = mapValues(project.datasets, (access, key) => ({
        dataset: getOwn(this.datasets, key) ?? named(whole.datasets ?? {}, key),
        access,
      }));
      const projectArgs = { ...project, name, clusters, datasets, registries, organization: organizationOf(name) };
      return new Project(...child(transform.project, [name], projectArgs));
    });
    this.virtualClusters = mapValues(spec.virtualClusters, ({ bundle: version, apps, ...virtual }, name) => {
      const { cluster, pools: hostPools } = named(allClusters, virtual.cluster);
      const references = {
        cluster,
        hostPools,
        organization: organizationOf(virtual.project),
        mirror: shared.mirror,
        registries,
      };
      const made = new VirtualCluster(
        ...child(transform.virtualCluster, ["virtual", name], { ...virtual, name, ...references }),
      );
      if (version)
        new AppBundle(...child(transform.bundle, ["virtual", name], { ...shared, cluster: made, version, apps }));
      return made;
    });
    this.targets = mapValues(spec.targets, (target, name) => {
      const targetArgs = { ...target, name, project: named(this.projects, target.project) };
      return new MultiClusterTarget(...child(transform.target, [name], targetArgs));
    });
    this.autoscalingVms = mapValues(spec.autoscalingVms, (vm, name) => {
      const vmArgs = { ...vm, name, project: named(this.projects, vm.project) };
      return new AutoscalingVm(...child(transform.autoscalingVm, [name], vmArgs));
    });
    this.partOutputs = pulumi.output(args.part === undefined ? undefined : outputsOf(this, spec.clusters));
    this.registerOutputs();
  }
}
