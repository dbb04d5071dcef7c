import { Release } from "@pulumi/kubernetes/helm/v3/release";
import * as pulumi from "@pulumi/pulumi";
import { childName } from "../../src/base/names";
import { readManifest } from "../../src/file/local-apps";
import type { KubeObject } from "../../src/kubernetes/object";
import { renamableCluster } from "../../src/kubernetes/ownership";
import type { AppPlan, ChartPlan, ManifestPlan } from "../../src/model/bundle/app-plan";
import { isLocal } from "../../src/model/bundle/local-source";
import type { BundlePlan } from "../../src/model/bundle/plan";
import { pullSecretName } from "../../src/model/bundle/pulling";
import type { Inputs as KueueObjectInputs } from "../../src/providers/kueue/kueue-object";
import { selectorText } from "../../src/model/gpu/selector";
import type { Connection } from "../connection/connection";
import { DynamicResource } from "../kit/dynamic-resource";
import { ownerName } from "../kit/owner";
import { dockerConfigOf } from "../kit/secrets";
import { optionsOf, transformed } from "../kit/transform";
import { declareOwnNamespace, ifNamespaceIsFree } from "../objects/namespace";
import { declareObject, NEVER_PENDING } from "../objects/objects";
import { loginArgs, releaseArgs } from "../objects/release";
import type { AppBundleTransforms } from "./transforms";

const PRIVILEGED = { "pod-security.kubernetes.io/enforce": "privileged" };
const isPrerequisite = ({ kind }: KubeObject) => ["Secret", "ConfigMap", "ResourceQuota"].includes(kind);

/** Declares a bundle's apps, each after those that it depends on. @internal */
export class Installer {
  readonly releases = new Map<string, Release>();
  /** By app, the resources that must exist before it counts as installed. */
  readonly installed = new Map<string, pulumi.Resource[]>();
  readonly guards: pulumi.Resource[] = [];
  private readonly namespaces = new Map<string, pulumi.Resource>();
  /** The namespaces that are deleted with their apps. */
  readonly guarded: { namespace: string; owners: string[] }[] = [];

  constructor(
    private readonly name: string,
    private readonly connection: Connection,
    private readonly parent: pulumi.Resource,
    private readonly gate: pulumi.Resource,
    private readonly pools: readonly pulumi.Resource[],
    /** Set if the bundle upgrades automatically. */
    private readonly current: pulumi.Output<{ get(): BundlePlan }> | undefined,
    private readonly transform: AppBundleTransforms = {},
  ) {}

  install(apps: readonly AppPlan[]): void {
    for (const { namespace } of apps.filter(({ ownNamespace }) => ownNamespace)) {
      if (this.namespaces.has(namespace)) continue;
      const isPrivileged = apps.some((app) => app.namespace === namespace && app.ownNamespace?.isPrivileged);
      this.declareNamespace(namespace, isPrivileged ? PRIVILEGED : {});
    }
    for (const app of apps) {
      const resources = this.declareApp(app);
      this.installed.set(app.name, resources);
      this.guards.push(...this.declareGuard(app, resources));
    }
  }

  private declareNamespace(namespace: string, labels: Record<string, string>): void {
    const { connection, parent, gate } = this;
    const name = childName(this.name, namespace);
    const ownership = { names: [name], renamable: [renamableCluster(connection.cluster, -2)] } as const;
    const after = [gate, ifNamespaceIsFree(namespace, ownership, connection)];
    const request = {
      ownership,
      metadata: { name: namespace, labels },
      parent,
      transform: this.transform.namespace,
      after,
    };
    const made = declareOwnNamespace(request, connection);
    this.namespaces.set(namespace, made.namespace);
    if (made.deletedBy) this.guarded.push({ namespace, owners: [ownerName(name)] });
  }

  /** Each app has its own guard, since the bundle's is not created while any app fails. */
  private declareGuard({ name: app, namespace, selfMade, chart, objects }: AppPlan, dependsOn: pulumi.Resource[]) {
    const { connection, parent } = this;
    const name = childName(this.name, app);
    const opts = optionsOf(this.transform.guard, name, { parent, deletedWith: connection.deletedWith, dependsOn });
    if (!chart) return objects.length > 0 ? connection.guardRemoval(name, dependsOn, opts) : [];
    const inputs = { access: connection.access, releases: [{ name: app, namespace, selfMade }] };
    return [new DynamicResource("BundleGuard", name, inputs, opts)];
  }

  private declareApp(app: AppPlan): pulumi.Resource[] {
    const name = childName(this.name, app.name);
    const byName = new Map<string, pulumi.Resource>();
    const declare = (objects: KubeObject[], dependsOn: pulumi.Resource[]) =>
      objects.map((it) => {
        const siblings = (it.after ?? []).flatMap((other) => byName.get(other) ?? []);
        const declared = this.declareAppObject(name, app, it, [...dependsOn, ...siblings]);
        byName.set(it.metadata.name, declared);
        return declared;
      });
    const namespace = this.namespaces.get(app.namespace);
    const earlier = [
      this.gate,
      ...(namespace ? [namespace] : []),
      ...app.after.flatMap((it) => this.installed.get(it) ?? []),
    ];
    const before = [...earlier, ...declare(app.objects.filter(isPrerequisite), earlier)];
    const { chart, manifest } = app;
    const main = chart
      ? this.declareChart(name, app, chart, before)
      : manifest
        ? this.declareManifest(name, app, manifest, before)
        : before;
    return [
      ...main,
      ...declare(
        app.objects.filter((it) => !isPrerequisite(it)),
        main,
      ),
    ];
  }

  private declareAppObject(
    appName: string,
    app: AppPlan,
    object: KubeObject,
    earlier: pulumi.Resource[],
  ): pulumi.Resource {
    const { parent, transform } = this;
    const { access, deletedWith } = this.connection;
    const name = childName(appName, object.metadata.name);
    const { heldByKueue, lateCrd } = object;
    if (heldByKueue) {
      const { apiVersion, kind, metadata, spec } = object;
      const [, args, opts] = transformed(
        transform.object,
        name,
        { apiVersion, kind, metadata, spec },
        { parent, deletedWith, dependsOn: earlier },
      );
      return new DynamicResource(
        "KueueObject",
        name,
        { access, object: args as KueueObjectInputs["object"], levels: heldByKueue.levels },
        opts,
      );
    }
    const dependsOn = this.withPools(appName, app, object, earlier);
    if (lateCrd !== undefined && app.chart) {
      const opts = optionsOf(transform.crdWait, name, { parent, deletedWith, dependsOn: earlier });
      dependsOn.push(
        new DynamicResource(
          "CrdWait",
          name,
          { access, crd: lateCrd, app: app.name, seconds: app.chart.timeoutSeconds },
          opts,
        ),
      );
    }
    return declareObject(
      name,
      object,
      {
        ...this.options(dependsOn),
        ...(isPrerequisite(object) && NEVER_PENDING),
        ...(object.isAppliedClientSide && { provider: this.connection.clientSideProvider }),
      },
      transform.object,
    );
  }

  /** Adds the pools, and the wait for their nodes, to the dependencies of an object that needs them. */
  private withPools(appName: string, app: AppPlan, object: KubeObject, earlier: pulumi.Resource[]): pulumi.Resource[] {
    const { apiVersion, kind, metadata, afterPools } = object;
    const dependsOn = [...earlier, ...(afterPools ? this.pools : [])];
    if (!afterPools?.nodes || !app.chart) return dependsOn;
    const { access, deletedWith } = this.connection;
    const name = childName(appName, metadata.name);
    const inputs = {
      access,
      object: { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } },
      selector: selectorText(afterPools.nodes.selector),
      reportedLabel: afterPools.nodes.reportedLabel,
      seconds: app.chart.timeoutSeconds,
    };
    const opts = optionsOf(this.transform.nodeWait, name, { parent: this.parent, deletedWith, dependsOn });
    return [...dependsOn, new DynamicResource("NodeWait", name, inputs, opts)];
  }

  private options(dependsOn: pulumi.Resource[]): pulumi.CustomResourceOptions {
    return { parent: this.parent, ...this.connection.objectOptions, dependsOn };
  }

  private declareChart(name: string, app: AppPlan, chart: ChartPlan, dependsOn: pulumi.Resource[]): pulumi.Resource[] {
    const current = this.current?.apply((plan) => ({
      get: () => plan.get().apps.find((it) => it.name === app.name)?.chart ?? chart,
    }));
    const args = releaseArgs(app.name, app.namespace, chart, current);
    // Two releases of one chart would fight over its cluster-wide objects.
    const release = new Release(
      ...transformed(this.transform.release, name, args, { ...this.options(dependsOn), deleteBeforeReplace: true }),
    );
    this.releases.set(app.name, release);
    if (!chart.leavesCrdsStale) return [release];
    const inputs = {
      access: this.connection.access,
      release: app.name,
      namespace: app.namespace,
      // A local chart's CRDs may change under the same version.
      version:
        chart.repository === undefined ? pulumi.interpolate`${release.version} (${args.description})` : release.version,
    };
    return [
      release,
      new DynamicResource(
        "ChartCrds",
        name,
        inputs,
        optionsOf(this.transform.chartCrds, name, { parent: this.parent }),
      ),
    ];
  }

  private declareManifest(
    name: string,
    { name: app, namespace }: AppPlan,
    plan: ManifestPlan,
    dependsOn: pulumi.Resource[],
  ): pulumi.Resource[] {
    const { url, registry, edits, logins, timeoutSeconds } = plan;
    const { sha256 } = isLocal(url) ? readManifest(url) : plan;
    const inputs = {
      access: this.connection.access,
      source: { url, ...loginArgs(plan) },
      sha256,
      registry,
      namespace,
      edits,
      logins:
        logins.length > 0
          ? { secret: pullSecretName(app), hosts: logins.map(({ host }) => host), dockerConfig: dockerConfigOf(logins) }
          : undefined,
      timeoutSeconds,
    };
    return [
      new DynamicResource(
        "Manifest",
        name,
        inputs,
        optionsOf(this.transform.manifest, name, {
          parent: this.parent,
          dependsOn,
          deletedWith: this.connection.deletedWith,
        }),
      ),
    ];
  }
}
