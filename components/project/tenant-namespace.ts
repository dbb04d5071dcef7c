import { LimitRange } from "@pulumi/kubernetes/core/v1/limitRange";
import { Namespace } from "@pulumi/kubernetes/core/v1/namespace";
import { ResourceQuota } from "@pulumi/kubernetes/core/v1/resourceQuota";
import { NetworkPolicy } from "@pulumi/kubernetes/networking/v1/networkPolicy";
import type * as pulumi from "@pulumi/pulumi";
import { childName } from "../../src/model/names";
import type { NamespacePlan, ProjectPlan } from "../../src/model/tenancy/project";
import { HandledResource } from "../../src/providers/resource";
import type { Connection } from "../support/connection";
import { declareExclusion } from "../support/exclusion";
import { declareOwnNamespace } from "../support/namespace";
import { optionsOf, transformed } from "../support/transform";
import type { ProjectTransforms } from "./transforms";
import { queueOf } from "../../src/model/bundle/scheduling";
import { declareObject } from "../support/objects";
import { PersistentVolume } from "@pulumi/kubernetes/core/v1/persistentVolume";
import { PersistentVolumeClaim } from "@pulumi/kubernetes/core/v1/persistentVolumeClaim";
import { asSet } from "../../src/model/data";
import { TENANT_OBJECT } from "../../src/model/labels";
import { quote, suggest } from "../../src/model/problems";
import { mountObjects, type MountObjects } from "../../src/model/tenancy/datasets";
import { storageClassIn } from "../../src/model/tenancy/quota";
import { labelList } from "../support/marks";
import { ownerName } from "../support/owner";
import { TenantAccess, type Credential } from "./tenant-access";
import { gpusIn } from "../../src/model/tenancy/ledger";

/** @internal */
export interface TenantOwner {
  /** The Pulumi name of these objects, and those that they had before a rename. */
  readonly name: string;
  readonly formerNames?: readonly string[];
  readonly parent: pulumi.Resource;
  readonly transform?: ProjectTransforms;
  /** What a queue waits for. */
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

  /** What `ProjectGuard` needs to know of the datasets. */
  readonly datasets: { name: string; volume: string }[];
  private readonly name: string;
  private readonly parent: pulumi.Resource;
  private readonly transform: ProjectTransforms;
  /** Everything in the namespace comes after these. */
  private readonly first: pulumi.Resource[];

  constructor(
    private readonly owner: TenantOwner,
    private readonly project: ProjectPlan,
    readonly plan: NamespacePlan,
    readonly connection: Connection,
  ) {
    ({ name: this.name, parent: this.parent, transform: this.transform = {} } = owner);
    const mounts = plan.mounts.map((mount) => mountObjects(mount, project.namespace));
    this.datasets = mounts.map(({ claim, volume }) => ({ name: claim.metadata.name, volume: volume.metadata.name }));
    // Kubernetes holds a volume or a ClusterQueue back while pods use it, so these must outlive the namespace.
    const outside = [...mounts.map(({ volume }) => this.declareVolume(volume)), ...this.declareClusterQueue()];
    [this.namespace, this.first] = plan.isAdopted ? this.adoptNamespace(outside) : this.makeNamespace(outside);
    const limits = this.declareLimits();
    const access = new TenantAccess(owner, project, plan.cluster, connection, this.options.bind(this), limits);
    const claims = mounts.map(({ claim }) => this.declareClaim(claim, limits));
    this.resources = [...outside, ...this.first, ...limits, ...access.resources, ...claims];
    this.credentials = access.credentials;
    connection.warnOfImpact(this.parent, (impact) => impact.ofProject(project, plan));
    this.warnOfUnknownStorageClasses();
  }

  /** `project` is the name that it had first, which running pods give. */
  declareVolcanoQueue(project: string): void {
    const { quota, gpus } = this.plan;
    const queue = queueOf(project, quota.grants, gpusIn(gpus));
    this.resources.push(
      declareObject(this.name, queue, this.options(...(this.owner.appsReady ?? [])), this.transform.queue),
    );
  }

  private outsideOptions(dependsOn: pulumi.Resource[] = []): pulumi.CustomResourceOptions {
    return { parent: this.parent, ...this.connection.objectOptions, dependsOn };
  }

  private options(...after: pulumi.Resource[]): pulumi.CustomResourceOptions {
    return this.outsideOptions([...this.first, ...after]);
  }

  private makeNamespace(after: pulumi.Resource[]): [Namespace, pulumi.Resource[]] {
    const { name, project, connection, parent, transform, owner } = this;
    const metadata = { name: project.namespace, labels: project.labels };
    const made = declareOwnNamespace(name, metadata, connection, parent, transform.namespace, after, owner.formerNames);
    return [made, [made]];
  }

  private adoptNamespace(after: pulumi.Resource[]): [Namespace, pulumi.Resource[]] {
    const { name, parent, project, connection } = this;
    const inputs = {
      cluster: this.plan.cluster,
      access: connection.access,
      namespace: project.namespace,
      owners: [name, ...(this.owner.formerNames ?? [])].map(ownerName),
      labels: labelList(project.labels),
      defaults: project.defaultLabels,
      additions: [
        ...project.serviceAccounts.map((account) => `serviceaccounts/${account.name}`),
        ...this.datasets.map((claim) => `persistentvolumeclaims/${claim.name}`),
      ],
    };
    const opts = optionsOf(this.transform.namespaceMarks, name, {
      parent,
      deletedWith: connection.deletedWith,
      dependsOn: after,
    });
    const marks = new HandledResource("NamespaceMarks", name, inputs, opts);
    // Under the name of a namespace that we make, so that Pulumi lets go of one that the project made earlier.
    return [
      Namespace.get(name, project.namespace, { parent, provider: connection.provider, dependsOn: marks }),
      [marks],
    ];
  }

  private declareClusterQueue(): pulumi.Resource[] {
    const { queue } = this.plan;
    if (!queue) return [];
    const {
      name,
      parent,
      transform,
      connection: { access, deletedWith },
    } = this;
    const declared = declareObject(
      name,
      queue.clusterQueue,
      this.outsideOptions(this.owner.appsReady),
      transform.queue,
    );
    const opts = optionsOf(transform.guard, name, { parent, deletedWith, dependsOn: declared });
    return [
      declared,
      new HandledResource("QueueGuard", name, { access, queue: queue.clusterQueue.metadata.name }, opts),
    ];
  }

  private declareVolume(args: MountObjects["volume"]): pulumi.Resource {
    const name = childName(this.name, args.spec.claimRef.name);
    return new PersistentVolume(...transformed(this.transform.datasetVolume, name, args, this.outsideOptions()));
  }

  private declareClaim(args: MountObjects["claim"], limits: pulumi.Resource[]): pulumi.Resource {
    const opts = { ...this.options(...limits), replaceOnChanges: ["spec"], deleteBeforeReplace: true };
    // Alone, it could not go before the pods that mount it.
    if (!this.plan.isAdopted) opts.deletedWith = this.namespace;
    const name = childName(this.name, args.metadata.name);
    return new PersistentVolumeClaim(...transformed(this.transform.datasetClaim, name, args, opts));
  }

  private warnOfUnknownStorageClasses(): void {
    const named = asSet(Object.keys(this.plan.enforced).flatMap((key) => storageClassIn(key) ?? []));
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

  private declareLimits(): pulumi.Resource[] {
    const { name, plan, transform } = this;
    const [metadata, opts] = [{ name: TENANT_OBJECT, namespace: this.project.namespace }, this.options()];
    const { requests, limits } = this.project.containerDefaults;
    const defaults = {
      type: "Container",
      defaultRequest: requests,
      ...(Object.keys(limits).length > 0 && { default: limits }),
    };
    const isolation = plan.peers && { podSelector: {}, policyTypes: ["Ingress"], ingress: [{ from: plan.peers }] };
    // The quota has room for borrowing only while the queue keeps others from taking it for granted.
    const queue = plan.queue ? [declareObject(name, plan.queue.localQueue, opts, transform.queue)] : [];
    const quota = { metadata, spec: { hard: plan.enforced } };
    return [
      ...queue,
      new ResourceQuota(...transformed(transform.resourceQuota, name, quota, this.options(...queue))),
      new LimitRange(...transformed(transform.limitRange, name, { metadata, spec: { limits: [defaults] } }, opts)),
      ...(isolation
        ? [new NetworkPolicy(...transformed(transform.networkPolicy, name, { metadata, spec: isolation }, opts))]
        : []),
      ...plan.exclusions.flatMap((it) => declareExclusion(childName(name, it.name), it, opts, transform)),
    ];
  }
}
