import { Namespace } from "@pulumi/kubernetes/core/v1/namespace";
import { PersistentVolume } from "@pulumi/kubernetes/core/v1/persistentVolume";
import { PersistentVolumeClaim } from "@pulumi/kubernetes/core/v1/persistentVolumeClaim";
import { PriorityClass } from "@pulumi/kubernetes/scheduling/v1/priorityClass";
import * as pulumi from "@pulumi/pulumi";
import { sortedUnique } from "../../src/base/data";
import { quote, suggest } from "../../src/base/messages";
import { childName } from "../../src/base/names";
import { isDeferred } from "../../src/base/placeholders";
import type { KubeObject } from "../../src/kubernetes/object";
import type { Renamable } from "../../src/kubernetes/ownership";
import { type Labels, POLICIES_LABEL } from "../../src/model/admission/labels";
import { storageClassIn } from "../../src/model/quota/quota";
import type { Queue } from "../../src/model/scheduling/scheduler";
import { mountObjects, type MountObjects } from "../../src/model/tenancy/datasets";
import type { NamespacePlan, ProjectPlan } from "../../src/model/tenancy/project";
import type { Connection } from "../connection/connection";
import { DynamicResource } from "../kit/dynamic-resource";
import { ifKnown, withInputs } from "../kit/inputs";
import { ownerName, type Ownership } from "../kit/owner";
import { optionsOf, transformed } from "../kit/transform";
import { declareExclusion } from "../objects/exclusion";
import { declareOwnNamespace, ifNamespaceIsFree, type NamespaceRequest } from "../objects/namespace";
import { labelList } from "../objects/node-labels";
import { declareObject, NEVER_PENDING, type ObjectTransform } from "../objects/objects";
import type { TenantPolicies } from "../objects/tenant-policies";
import { type Credential, TenantAccess } from "./access";
import { declareLimits } from "./limits";
import type { ProjectTransforms } from "./transforms";

/** @internal */
export interface TenantOwner {
  /** The Pulumi name of these objects, and those that they had before a rename. */
  readonly name: string;
  readonly formerNames?: readonly string[];
  readonly renamable?: readonly Renamable[];
  /** What its guards need to know of the namespace's contents. */
  readonly contents: NamespaceRequest["contents"];
  /** A dependency of every object. */
  readonly gate?: pulumi.Resource;
  readonly policies: TenantPolicies;
  readonly parent: pulumi.Resource;
  readonly transform?: ProjectTransforms;
  /** The apps that a queue depends on. */
  readonly appsReady?: pulumi.Resource[];
}

/**
 * A project's objects in one cluster.
 * @internal
 */
export class TenantNamespace {
  readonly namespace: Namespace;
  readonly credentials: Credential[];
  readonly resources: pulumi.Resource[];

  private readonly ownership: Ownership;
  private readonly labels: Labels;
  /** Every object depends on these, so that a refusal comes before any change. */
  private readonly preconditions: pulumi.Input<pulumi.Resource>[];
  /** The resource that deletes the namespace, and with it the objects inside. */
  private deletedBy?: pulumi.Resource;
  private readonly name: string;
  private readonly parent: pulumi.Resource;
  private readonly transform: ProjectTransforms;
  /** Every object in the namespace depends on these. */
  private readonly first: pulumi.Resource[];

  constructor(
    private readonly owner: TenantOwner,
    private readonly project: ProjectPlan,
    readonly plan: NamespacePlan,
    readonly connection: Connection,
  ) {
    ({ name: this.name, parent: this.parent, transform: this.transform = {} } = owner);
    const mounts = plan.mounts.map((mount) => mountObjects(mount, project.namespace));
    this.ownership = { names: [owner.name, ...(owner.formerNames ?? [])], renamable: owner.renamable ?? [] };
    const gate = owner.gate ? [owner.gate] : [];
    const policies = owner.policies.inForce(connection);
    const forPolicies = policies.length > 0 && { ...plan.admissionLabels, [POLICIES_LABEL]: owner.policies.id };
    this.labels = { ...project.labels, ...forPolicies };
    const adoptedLabels = plan.isAdopted ? this.declareAdoptedLabels(mounts, [...gate, ...policies]) : undefined;
    this.preconditions = [...gate, adoptedLabels ?? ifNamespaceIsFree(project.namespace, this.ownership, connection)];
    // Kubernetes blocks deleting a volume or a ClusterQueue while pods use it, so these must outlive the namespace.
    const outside = [
      ...mounts.flatMap(({ volume }) => this.declareVolume(volume)),
      ...(plan.queue?.queues ?? []).flatMap((queue, index) => this.declareClusterQueue(queue, index === 0)),
      ...this.declareExclusions(),
      ...this.declareProxyClasses(),
    ];
    this.namespace = adoptedLabels ? this.readNamespace(adoptedLabels) : this.makeNamespace([...policies, ...outside]);
    this.first = adoptedLabels ? [adoptedLabels, ...outside] : [this.namespace];
    const limits = declareLimits(owner, project, plan, connection, this.options.bind(this));
    const access = new TenantAccess(owner, project, plan.cluster, connection, this.options.bind(this), limits);
    const claims = mounts.map(({ claim }) => this.declareClaim(claim, limits));
    const objects = [...new Set([...outside, ...this.first, ...limits, ...access.resources, ...claims])];
    const guardOpts = optionsOf(this.transform.guard, this.name, { parent: this.parent });
    this.resources = [...objects, ...(this.deletedBy ? [] : connection.guardRemoval(this.name, objects, guardOpts))];
    this.credentials = access.credentials;
    const plainLabels = Object.fromEntries(Object.entries(this.labels).filter(([, value]) => !isDeferred(value)));
    connection.warnOfImpact(this.parent, (impact) => impact.ofProject(project, plan, plainLabels));
    connection.warnAtPreview(this.parent, ({ impact }) => impact.otherQuotas(project, plan));
    this.warnOfUnknownStorageClasses();
    if (plan.podQueue) this.declareForApp(this.name, plan.podQueue.object, this.transform.queue);
    for (const network of plan.networks)
      this.declareForApp(childName(this.name, network.metadata.name), network, this.transform.network);
  }

  /** A cluster-scoped object of a kind that one of the bundle's apps brings. */
  private declareForApp(name: string, object: KubeObject, transform: ObjectTransform | undefined): void {
    const opts = this.outsideOptions([...this.first, ...(this.owner.appsReady ?? [])]);
    this.resources.push(declareObject(name, object, opts, transform));
  }

  /** The options for a cluster-scoped object. */
  private outsideOptions(after: pulumi.Resource[] = []): pulumi.CustomResourceOptions {
    return { parent: this.parent, ...this.connection.objectOptions, dependsOn: [...this.preconditions, ...after] };
  }

  private options(...after: pulumi.Resource[]): pulumi.CustomResourceOptions {
    const { parent, connection, deletedBy: deletedWith = connection.deletedWith } = this;
    return { parent, ...connection.objectOptions, ...NEVER_PENDING, deletedWith, dependsOn: [...this.first, ...after] };
  }

  private makeNamespace(outside: pulumi.Resource[]): Namespace {
    const { ownership, project, parent, owner } = this;
    const request = {
      ownership,
      metadata: { name: project.namespace, labels: this.labels, annotations: project.annotations },
      parent,
      transform: this.transform.namespace,
      after: [...this.preconditions, ...outside],
      contents: owner.contents,
    };
    const { namespace, deletedBy } = declareOwnNamespace(request, this.connection);
    this.deletedBy = deletedBy;
    return namespace;
  }

  private declareAdoptedLabels(mounts: readonly MountObjects[], after: pulumi.Resource[]): pulumi.Resource {
    const { name, parent, project, connection } = this;
    const inputs = {
      cluster: this.plan.cluster,
      access: connection.access,
      namespace: project.namespace,
      owners: this.ownership.names.map(ownerName),
      renamable: this.ownership.renamable,
      labels: labelList(this.labels),
      annotations: project.annotations && labelList(project.annotations),
      defaults: project.defaultLabels,
      additions: [
        ...project.serviceAccounts.map((account) => `serviceaccounts/${account.name}`),
        ...mounts.map(({ claim }) => `persistentvolumeclaims/${claim.metadata.name}`),
      ],
    };
    const opts = optionsOf(this.transform.namespaceMarks, name, {
      parent,
      deletedWith: connection.deletedWith,
      dependsOn: after,
      ...NEVER_PENDING,
    });
    return new DynamicResource("NamespaceMarks", name, inputs, opts);
  }

  /**
   * Uses the same Pulumi name as a namespace that we create, so that Pulumi releases one that the project created
   * earlier.
   */
  private readNamespace(adoptedLabels: pulumi.Resource): Namespace {
    const { name, parent, project, connection } = this;
    return Namespace.get(name, project.namespace, { parent, provider: connection.provider, dependsOn: adoptedLabels });
  }

  private declareExclusions(): pulumi.Resource[] {
    const { ownership, connection, parent, preconditions: dependsOn, transform } = this;
    return this.plan.exclusions.flatMap((it) => {
      const names = [
        childName(this.name, it.name),
        ...ownership.names.map((name) => childName(name, it.name)),
      ] as const;
      return declareExclusion({ names, renamable: [] }, it, connection, { parent, dependsOn }, transform);
    });
  }

  /**
   * A queue or a volume cannot be deleted before its replacement exists. With the object's name in its Pulumi name, it
   * is never replaced at all, and so never left pending deletion. `alias` is its name in older state.
   */
  private namedAfter(
    object: string,
    alias: string | undefined,
    opts: pulumi.CustomResourceOptions,
  ): [string, typeof opts] {
    if (isDeferred(object) && alias !== undefined) {
      // A Pulumi name cannot wait for an output. Each form is the other's alias, so a program may switch between them.
      const known = ifKnown(pulumi.output(withInputs(object)));
      return [
        alias,
        { ...opts, aliases: [known.then((it) => ({ name: it === undefined ? alias : childName(this.name, it) }))] },
      ];
    }
    return [childName(this.name, object), alias === undefined ? opts : { ...opts, aliases: [{ name: alias }] }];
  }

  private declareClusterQueue({ clusterQueue }: Queue, isDefault: boolean): pulumi.Resource[] {
    const { parent, transform, owner } = this;
    const { access, deletedWith } = this.connection;
    const queue = clusterQueue.metadata.name;
    const alias = isDefault ? this.name : undefined;
    const [name, opts] = this.namedAfter(queue, alias, this.outsideOptions(owner.appsReady));
    const declared = declareObject(name, clusterQueue, opts, transform.queue);
    const guardOpts = optionsOf(transform.guard, name, {
      parent,
      deletedWith,
      aliases: opts.aliases,
      dependsOn: declared,
    });
    return [declared, new DynamicResource("QueueGuard", name, { access, queue }, guardOpts)];
  }

  private declareVolume(args: MountObjects["volume"]): pulumi.Resource[] {
    const { parent, transform, connection } = this;
    const volume = args.metadata.name;
    const [name, opts] = this.namedAfter(volume, childName(this.name, args.spec.claimRef.name), this.outsideOptions());
    const declared = new PersistentVolume(...transformed(transform.datasetVolume, name, args, opts));
    const inputs = { access: connection.access, volume };
    const { aliases } = opts;
    return [declared, new DynamicResource("VolumeReservation", name, inputs, { parent, aliases, dependsOn: declared })];
  }

  private declareClaim(args: MountObjects["claim"], limits: pulumi.Resource[]): pulumi.Resource {
    const opts = { ...this.options(...limits), replaceOnChanges: ["spec"] };
    const name = childName(this.name, args.metadata.name);
    return new PersistentVolumeClaim(...transformed(this.transform.datasetClaim, name, args, opts));
  }

  private warnOfUnknownStorageClasses(): void {
    const named = sortedUnique(Object.keys(this.plan.enforced).flatMap((key) => storageClassIn(key) ?? []));
    if (named.length === 0) return;
    this.connection.warnAtPreview(this.parent, async (cluster) => {
      const known = await cluster.namesIn("/apis/storage.k8s.io/v1/storageclasses");
      return named
        .filter((it) => !known.includes(it))
        .map(
          (it) =>
            `Cluster ${quote(this.plan.cluster)} has no storage class ${quote(it)}, so its quota limits nothing. ${suggest(it, known)}`,
        );
    });
  }

  /** They never preempt, as tenants may use them freely in a target. */
  private declareProxyClasses(): pulumi.Resource[] {
    return (this.plan.proxyClasses ?? []).map((name) => {
      const args = { metadata: { name }, value: 0, preemptionPolicy: "Never" };
      const child = childName(this.name, name);
      return new PriorityClass(...transformed(this.transform.priorityClass, child, args, this.outsideOptions()));
    });
  }
}
