import { Provider, type ProviderArgs } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { errorMessage } from "../../src/base/messages";
import { childName } from "../../src/base/names";
import { ClusterLookups, isOutage, type KubeAccess } from "../../src/lookups/cluster";
import { impactWarning } from "../../src/state/impact-warning";
import { DynamicResource } from "../kit/dynamic-resource";
import { withPlainFailure } from "../kit/failures";
import { isMocked } from "../kit/mocks";
import { secretValue } from "../kit/secrets";
import { type DynamicTransforms, type Transform, transformed } from "../kit/transform";
import { withPatchForce } from "./patch-force";
import { type ClusterConnection, UserProvider } from "./user-provider";

export interface ConnectionTransforms extends DynamicTransforms {
  /** The Kubernetes provider, where this component makes one. */
  readonly provider?: Transform<ProviderArgs, pulumi.ResourceOptions>;
}

/** @internal */
export const CONNECTION_TRANSFORMS = ["provider", "dynamic"] as const;

/** The provider's default of 50 requests a second makes a refresh three times as slow. */
const CLIENT_SETTINGS = { qps: 1000, burst: 1000 };

/** @internal */
export interface ConnectionSettings extends ClusterConnection {
  /** The cluster's original name, if it was renamed. */
  readonly firstName?: string;
  readonly isOptional?: boolean;
  /** The cluster's UID, as recorded by the part that owns it. */
  readonly expectedUid?: pulumi.Output<string | undefined>;
  readonly after?: pulumi.Output<void>;
}

/** @internal */
export interface ClusterLifetime {
  /** Is deleted exactly when the cluster is. */
  readonly clusterResource: pulumi.Resource;
  readonly isProtected: boolean;
  /** Set for a virtual cluster, whose data is in its host and is protected by the guards there. */
  readonly isHosted?: boolean;
}

/** A cluster's provider, and the same credentials for our own handlers and look-ups. @internal */
export class Connection {
  readonly provider: Provider;
  /** Includes the cluster's recorded identity, which every handler and look-up verifies first. */
  readonly access: pulumi.Output<KubeAccess>;
  /**
   * Set for a cluster that we built. When it is deleted, its objects need no deleting, so it may be unreachable by
   * then.
   */
  readonly deletedWith?: pulumi.Resource;
  /** `deletedWith` for data guards. Deleting a cluster must not skip them, unless its host's guards take over. */
  readonly guardsDeletedWith?: pulumi.Resource;
  readonly firstName: string;
  readonly isBuiltHere: boolean;
  readonly isProtected: boolean;
  /** Whether the kubeconfig's content is in the state, so that it cannot come to point at another cluster. */
  private readonly isPinned: boolean;
  private readonly isOptional: boolean;
  private readonly makeProvider: (key: string, settings: ProviderArgs) => Provider;
  /** What objects must wait for, where we cannot make their provider do so. */
  private readonly waitsForIdentity: pulumi.ResourceTransformation[];
  private clientSide?: Provider;
  private isDown = false;
  private readonly lookups: pulumi.Output<{ get(): Promise<ClusterLookups> }>;

  constructor(
    name: string,
    readonly cluster: string,
    { kubeconfig, context, provider, firstName = cluster, isOptional, expectedUid, after }: ConnectionSettings,
    private readonly parent: pulumi.Resource,
    transform: ConnectionTransforms = {},
    built?: ClusterLifetime,
  ) {
    this.isProtected = built?.isProtected ?? false;
    // If `protect` stopped a destroy halfway, `deletedWith` would have dropped objects from the state that still exist.
    this.deletedWith = this.isProtected ? undefined : built?.clusterResource;
    this.guardsDeletedWith = built?.isHosted ? built.clusterResource : undefined;
    this.firstName = firstName;
    this.isBuiltHere = built !== undefined;
    this.isOptional = isOptional ?? false;
    this.isPinned = typeof kubeconfig === "object";
    const text = typeof kubeconfig === "object" ? secretValue(kubeconfig) : undefined;
    const path = typeof kubeconfig === "string" ? kubeconfig : undefined;
    const users = provider && new UserProvider(provider, name, `Cluster "${cluster}"`, parent);
    const isDerived = users && kubeconfig === undefined && context === undefined;
    const credentials = isDerived ? users.credentials() : ({ text, path, context } as KubeAccess);
    const access = pulumi.all([credentials, after]).apply(([value]): KubeAccess => ({ ...value, isOptional }));
    const identity = new DynamicResource(
      "ClusterIdentity",
      childName(name, "identity"),
      { cluster, access, expectedUid },
      { parent },
      ["uid"],
    );
    this.access = pulumi
      .all([access, identity.output("uid")])
      .apply(([value, uid]): KubeAccess => (uid ? { ...value, identity: { cluster, uid } } : value));
    this.lookups = pulumi.unsecret(this.access).apply((value) => {
      let connected: Promise<ClusterLookups> | undefined;
      return { get: () => (connected ??= ClusterLookups.connect(value)) };
    });
    const args = {
      // Empty, since the SDK would otherwise store this machine's KUBECONFIG in state.
      kubeconfig: isDerived ? access.apply((it) => it.text ?? it.path ?? "") : (text ?? path ?? ""),
      context: isDerived ? (pulumi.unsecret(access).context as pulumi.Output<string>) : context,
      clusterIdentifier: firstName,
      enableConfigMapMutable: true,
      enableSecretMutable: true,
      kubeClientSettings: CLIENT_SETTINGS,
    };
    // The engine does not check the identity in a run that targets other resources, so the program does.
    const isVerified = this.precondition(() => Promise.resolve());
    this.makeProvider = (key, settings) =>
      new Provider(
        ...transformed(
          transform.provider,
          childName(name, key),
          { ...args, ...settings },
          { parent, dependsOn: [identity, isVerified] },
        ),
      );
    this.provider = provider ?? this.makeProvider("kubernetes", {});
    const dependsOn = users && [identity, isVerified, this.ifSameCluster(users)];
    this.waitsForIdentity = dependsOn
      ? [({ props, opts }) => ({ props, opts: pulumi.mergeOptions(opts, { dependsOn }) })]
      : [];
  }

  /** For `dependsOn`. The guards would protect nothing if they looked at another cluster than the provider writes to. */
  private ifSameCluster(users: UserProvider): pulumi.Input<pulumi.Resource> {
    const checked = pulumi.all([users.uid, pulumi.unsecret(this.access)]).apply(([uid, { identity }]) =>
      withPlainFailure(`Cluster "${this.cluster}"`, (): unknown => {
        if (isMocked() || !identity || uid === identity.uid) return [];
        throw new Failure(
          "its provider reaches another cluster than its kubeconfig and context do. Beside provider, give a kubeconfig and a context for the same cluster.",
        );
      }),
    );
    return checked as pulumi.Output<pulumi.Resource>;
  }

  /** For kinds whose schema server-side apply cannot work with. */
  get clientSideProvider(): Provider {
    return (this.clientSide ??= this.makeProvider("client-side", { enableServerSideApply: false }));
  }

  /** The options for a Kubernetes object in this cluster. */
  get objectOptions(): pulumi.CustomResourceOptions {
    return {
      provider: this.provider,
      deletedWith: this.deletedWith,
      transformations: [withPatchForce, ...this.waitsForIdentity],
    };
  }

  /** Keeps the provider from deleting these objects in another cluster. */
  guardRemoval(name: string, objects: pulumi.Resource[], opts: pulumi.CustomResourceOptions): pulumi.Resource[] {
    if (this.isPinned || objects.length === 0) return [];
    const { cluster, access } = this;
    return [new DynamicResource("RemovalGuard", name, { cluster, access }, { ...opts, dependsOn: objects })];
  }

  warnAtPreview(about: pulumi.Resource, lookUp: (cluster: ClusterLookups) => Promise<string[]>): void {
    if (pulumi.runtime.isDryRun()) this.warn(about, lookUp);
  }

  /** Logs the warnings that `lookUp` derives from the live cluster. */
  warn(about: pulumi.Resource, lookUp: (cluster: ClusterLookups) => Promise<string[]>): void {
    void this.query(async (cluster) => {
      const warnings = await lookUp(cluster).catch((error: unknown) => {
        if (!(error instanceof Failure) || isOutage(error)) throw error;
        return [`The workloads on ${this.cluster} could not be checked against this change: ${error.message}`];
      });
      for (const warning of warnings) await pulumi.log.warn(warning, about);
    }, undefined);
  }

  /** In a preview, warns about the running pods that a change affects. `review` reads these warnings. */
  warnOfImpact(about: pulumi.Resource, lookUp: (impact: ClusterLookups["impact"]) => Promise<string[]>): void {
    this.warnAtPreview(about, async ({ impact }) =>
      (await lookUp(impact)).map((it) => impactWarning(this.cluster, it)),
    );
  }

  /** For `dependsOn`: holds a resource back until `check` has passed. */
  precondition(check: (cluster: ClusterLookups) => Promise<void>): pulumi.Input<pulumi.Resource> {
    // Resolves to `[]`, which `dependsOn` awaits and then ignores. Resolving to a Resource would make the SDK walk its
    // whole object graph for unknowns.
    return this.query<unknown>((cluster) => check(cluster).then(() => []), []) as pulumi.Output<pulumi.Resource>;
  }

  /**
   * Queries the cluster. Unknown while the credentials are. A `Failure` stops the program, but an outage of an optional
   * cluster returns `whileDown`, and so does every query under mocks.
   */
  query<T>(lookUp: (cluster: ClusterLookups) => Promise<T> | T, whileDown: T): pulumi.Output<T> {
    const answer = async (lookups: { get(): Promise<ClusterLookups> }) => {
      if (isMocked()) return whileDown;
      try {
        return await lookUp(await lookups.get());
      } catch (error) {
        if (!this.isOptional || !isOutage(error)) throw error;
        const isNews = !this.isDown;
        this.isDown = true;
        if (isNews)
          await pulumi.log.warn(
            `Cluster "${this.cluster}" is down, and stays as declared: ${errorMessage(error)}`,
            this.parent,
          );
        return whileDown;
      }
    };
    return this.lookups.apply<T>((lookups) => withPlainFailure(`Cluster "${this.cluster}"`, () => answer(lookups)));
  }
}
