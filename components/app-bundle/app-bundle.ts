import type { Release } from "@pulumi/kubernetes/helm/v3/release";
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { isError, ProblemReport } from "../../src/base/problems";
import { checkAllLocalApps, checkLocalApps } from "../../src/file/local-apps";
import type { BundleSettings } from "../../src/model/bundle/app";
import type { AppPlan } from "../../src/model/bundle/app-plan";
import { bundles, bundleVersion, mirror } from "../../src/model/bundle/app-schema";
import { hasDefaultFrameworks } from "../../src/model/bundle/apps/kueue";
import { BundleCatalog } from "../../src/model/bundle/catalog";
import { type BundlePlan, type BundlePlans, checkKubernetes, planBundle, planToRun } from "../../src/model/bundle/plan";
import { bundleFactsOf } from "../../src/model/bundle/training";
import { describeHour } from "../../src/model/bundle/upgrade";
import type { BundleFacts } from "../../src/model/tenancy/bundle-facts";
import { registries } from "../../src/model/tenancy/registry-schema";
import { allBundleKeys } from "../../src/platform/bundle-keys";
import { SHIPPED_BUNDLES } from "../../src/platform/shipped-bundles";
import { bundleSummary } from "../../src/platform/summaries";
import { section } from "../../src/schema/values";
import type { NeonVmSpec, PlatformSpec, PoolFacts, SchedulingSpec } from "../../src/spec";
import type { AnyCluster } from "../any-cluster";
import type { Connection } from "../connection/connection";
import { GpuPool } from "../gpu-pool/gpu-pool";
import { resolvePools } from "../gpu-pool/reference";
import { parseArguments } from "../kit/arguments";
import { Component, throwIfErrors } from "../kit/component";
import { DynamicResource } from "../kit/dynamic-resource";
import { ownerName } from "../kit/owner";
import { checkTransforms, optionsOf } from "../kit/transform";
import { resolveCluster } from "../references/cluster";
import { Installer } from "./installer";
import { checkAgainstCluster } from "./live-checks";
import { declarePriorityClasses } from "./priority-classes";
import { type AppBundleTransforms, BUNDLE_TRANSFORMS } from "./transforms";

export interface AppBundleArgs<Text = pulumi.Input<string>>
  extends BundleSettings<Text>, Pick<PlatformSpec<Text>, "bundles" | "mirror" | "registries"> {
  /** Default: the cluster of the Kubernetes provider in the options. */
  readonly cluster?: AnyCluster;
  /** The bundle's version, such as `1.1.0`. */
  readonly version: string;
  /** All the cluster's pools. They decide which GPU apps are installed, and how. */
  readonly pools?: readonly (GpuPool | PoolFacts)[];
  readonly transform?: AppBundleTransforms;
}

const schema = section({
  ...allBundleKeys,
  version: bundleVersion.optional(),
  bundles: bundles.optional(),
  mirror: mirror.optional(),
  registries: registries.optional(),
});

const kindOf = ({ isExternal, chart }: AppPlan) => (isExternal ? "external" : chart ? "chart" : "manifest");

/** A versioned, pinned set of apps, chosen and configured from what the cluster is. A cluster has one. */
export class AppBundle extends Component {
  /** The version that the cluster runs, which `autoUpgrade` may have moved past the declared one. */
  readonly version: pulumi.Output<string>;
  /** As plain data, for a `Project` in another stack. */
  readonly scheduling: SchedulingSpec;
  /** As plain data, for a `Project` in another stack. */
  readonly queueing: BundleSettings["queueing"];
  /** All that a `Project` in another stack needs of it, as plain data. */
  readonly facts: BundleFacts;
  /** By app. */
  readonly releases: Readonly<Record<string, Release>>;
  /** When the cluster upgrades automatically, as in `tuesday 03:00 UTC`. */
  readonly upgradeSlot?: string;
  /** What it was given, for a `Project` that is given only the bundle. @internal */
  readonly site: { readonly cluster: AnyCluster; readonly pools: readonly (GpuPool | PoolFacts)[] };
  /** @internal */
  readonly guard: pulumi.Resource;
  /** @internal */
  readonly apps: readonly string[];
  /** @internal */
  readonly neonvm?: NeonVmSpec;
  /** @internal */
  readonly hasDefaultFrameworks: boolean;

  constructor(resourceName: string, args: AppBundleArgs, opts?: pulumi.ComponentResourceOptions) {
    const { cluster: given, pools = [], transform = {}, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, BUNDLE_TRANSFORMS, report.at("transform"));
    const cluster = resolveCluster(given, resourceName, opts, report.at("cluster"));
    const { version = "", bundles, mirror, registries, ...settings } = parseArguments(schema, data, report) ?? {};
    const clusterGpus = resolvePools(pools, report.at("pools"));
    const catalog = new BundleCatalog(SHIPPED_BUNDLES, bundles, report.at("bundles"));
    const { name, firstName = name, tenancy, kubernetes } = cluster;
    const request = {
      cluster: firstName,
      presentName: name,
      clusterGpus,
      settings,
      clusterPlan: cluster.plan,
      isReachable: !cluster.isUnreachable,
      version,
      catalog,
      mirror,
      registries,
      kubernetes,
      tenancy,
      now: Date.now(),
    };
    const planned = planBundle(request, report, report.at("version").dependsOn(report.at("version")));
    checkLocalApps(settings.apps, report.at("apps"));
    checkAllLocalApps({ bundles }, report);
    const plans = throwIfErrors("AppBundle", resourceName, report.problems, planned);
    super(
      "AppBundle",
      resourceName,
      {
        summary: bundleSummary(name, plans, request),
        settings: { ...settings, bundle: version },
        problems: report.problems,
        transform,
      },
      opts,
    );

    const connection = cluster.connect(resourceName, this, transform);
    const { access, deletedWith } = connection;
    const { apps } = plans.declared;
    // A cluster that is yet to be built has a declared version, and cannot be queried.
    const current =
      plans.upgrades.length > 0 || kubernetes === undefined
        ? this.queryPlanToRun(connection, plans, catalog, kubernetes)
        : undefined;
    const autoUpgraded = plans.upgrades.length > 0 ? current : undefined;
    this.version = autoUpgraded ? autoUpgraded.apply((plan) => plan.get().version) : pulumi.output(version);

    const gateInputs = {
      access,
      owner: ownerName(resourceName),
      version: this.version,
      allowDowngrade: settings.allowDowngrade ?? false,
      apps: apps.map(
        (app) =>
          ({
            name: app.name,
            namespace: app.namespace,
            kind: kindOf(app),
            probe: app.probe,
            subcharts: app.subcharts,
            selfMade: app.selfMade,
          }) as const,
      ),
    };
    const preconditions = checkAgainstCluster(request, apps, connection, this);
    const gateOpts = {
      parent: this,
      deletedWith,
      dependsOn: current ? current.apply(() => preconditions) : preconditions,
    };
    const gate = new DynamicResource(
      "BundleGate",
      resourceName,
      gateInputs,
      optionsOf(transform.gate, resourceName, gateOpts),
    );
    const poolResources = pools.filter((pool) => pool instanceof GpuPool);
    const installer = new Installer(resourceName, connection, this, gate, poolResources, autoUpgraded, transform);
    installer.install(apps);

    const classes = declarePriorityClasses(
      resourceName,
      settings.scheduling,
      connection,
      { parent: this, dependsOn: gate },
      transform,
    );
    const installed = [gate, ...new Set([...installer.installed.values()].flat()), ...installer.guards];
    const removalGuard = new DynamicResource(
      "RemovalGuard",
      resourceName,
      { cluster: connection.cluster, access, namespaces: installer.guarded },
      optionsOf(transform.guard, resourceName, {
        parent: this,
        deletedWith: connection.guardsDeletedWith,
        dependsOn: [...installed, ...classes],
      }),
    );
    const releases = apps
      .filter(({ chart }) => chart)
      .map(({ name, namespace, selfMade }) => ({ name, namespace, selfMade }));
    const guardOpts = {
      parent: this,
      deletedWith,
      protect: connection.isProtected || undefined,
      dependsOn: [...installed, removalGuard],
    };
    this.guard = new DynamicResource(
      "BundleGuard",
      resourceName,
      { access, releases },
      optionsOf(transform.guard, resourceName, guardOpts),
    );

    this.site = { cluster: cluster.given ?? given ?? {}, pools };
    this.apps = apps.map((app) => app.name);
    this.neonvm = settings.neonvm;
    this.hasDefaultFrameworks = hasDefaultFrameworks(plans.declared, settings);
    this.scheduling = settings.scheduling ?? {};
    this.queueing = settings.queueing;
    this.facts = bundleFactsOf(settings, apps);
    this.releases = Object.fromEntries(installer.releases);
    this.upgradeSlot = plans.upgradeHour === undefined ? undefined : describeHour(plans.upgradeHour);
    this.registerOutputs({ version: this.version, upgradeSlot: this.upgradeSlot });
  }

  /** The plan is behind a function, which keeps Pulumi from unwrapping the outputs and secrets in it. */
  private queryPlanToRun(
    connection: Connection,
    plans: BundlePlans,
    catalog: BundleCatalog,
    declared: string | undefined,
  ) {
    return connection.query(
      async (cluster): Promise<{ get(): BundlePlan }> => {
        const running = await cluster.version();
        const plan = planToRun(plans, await cluster.bundleVersion(), running, new Date());
        const report = new ProblemReport();
        if (declared === undefined) checkKubernetes(plan, running, catalog, report);
        for (const problem of report.problems) {
          const text = `${problem.message} ${problem.remedy}`;
          if (isError(problem)) throw new Failure(text);
          await pulumi.log.warn(text, this);
        }
        return { get: () => plan };
      },
      { get: () => plans.declared },
    );
  }
}
