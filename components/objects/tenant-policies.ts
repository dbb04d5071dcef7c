import type * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { childName, contentHash } from "../../src/base/names";
import { hasAdmissionPolicies, OLDEST_KUBERNETES, tenantPolicies } from "../../src/model/admission/policies";
import type { ApiEndpoint } from "../../src/model/tenancy/isolation";
import type { Connection } from "../connection/connection";
import { DynamicResource } from "../kit/dynamic-resource";
import { ownerName } from "../kit/owner";
import type { DynamicTransforms } from "../kit/transform";
import { declareAdmissionPolicy, type ExclusionTransforms } from "./admission-policy";

/** @internal */
export type PolicyTransforms = ExclusionTransforms & DynamicTransforms;

/** @internal */
export interface PolicyOwner {
  readonly name: string;
  /** The Pulumi name before any rename. */
  readonly firstName?: string;
  readonly parent: () => pulumi.Resource;
  readonly transform?: ExclusionTransforms;
  /** The cluster's Kubernetes version, if declared. */
  readonly kubernetes?: string;
}

const NO_POLICIES = `Kubernetes before ${OLDEST_KUBERNETES} has no admission policies, which keep tenants inside their grants.`;

/**
 * The policies that a stack's tenants in one cluster share. Each is declared when the first tenant needs it, so a stack
 * without tenants needs no permission to create them. @internal
 */
export class TenantPolicies {
  /** The value of the label by which the policies select their namespaces. */
  readonly id: string;
  private declared?: pulumi.Resource[];
  private endpoints?: pulumi.Output<readonly ApiEndpoint[]>;

  constructor(private readonly owner: PolicyOwner) {
    this.id = contentHash(ownerName(owner.firstName ?? owner.name));
  }

  /** The resources that a tenant's namespace must depend on. */
  inForce(connection: Connection): pulumi.Resource[] {
    return (this.declared ??= this.declare(connection));
  }

  apiEndpoints(connection: Connection): pulumi.Output<readonly ApiEndpoint[]> {
    return (this.endpoints ??= this.findEndpoints(connection));
  }

  private declare(connection: Connection): pulumi.Resource[] {
    const { name, transform, kubernetes } = this.owner;
    const parent = this.owner.parent();
    if (kubernetes !== undefined && !hasAdmissionPolicies(kubernetes)) {
      connection.warn(parent, () => Promise.resolve([`${NO_POLICIES} Upgrade cluster ${connection.cluster}.`]));
      return [];
    }
    const isSupported = connection.precondition(async (cluster) => {
      const version = await cluster.version();
      if (hasAdmissionPolicies(version)) return;
      throw new Failure(`${NO_POLICIES} Upgrade it, or go without them by giving its Cluster version: ${version}.`);
    });
    // They are deleted with the last tenant, even under a protected Cluster.
    const own = { parent, protect: false };
    const opts = { ...own, ...connection.objectOptions, dependsOn: [isSupported] };
    // Named after the object, a policy is never replaced, and so never left pending deletion.
    const objects = tenantPolicies(this.id).flatMap(({ name: policy, spec }) =>
      declareAdmissionPolicy(childName(name, policy), { metadata: { name: policy }, spec }, opts, transform),
    );
    const guards = connection.guardRemoval(childName(name, "tenant-policies"), objects, own);
    return guards.length > 0 ? guards : objects;
  }

  private findEndpoints(connection: Connection): pulumi.Output<readonly ApiEndpoint[]> {
    const { name } = this.owner;
    const parent = this.owner.parent();
    const { access } = connection;
    connection.warn(parent, async (cluster) =>
      (await cluster.ciliumSetting("policy-cidr-match-mode"))?.includes("nodes") === false
        ? [
            `Cilium on ${connection.cluster} matches no node by its address. If the API server runs on a node, projects with allowTo cannot reach it until Cilium's chart has the value policyCIDRMatchMode: [nodes].`,
          ]
        : [],
    );
    return new DynamicResource("ApiEndpoints", childName(name, "api"), { access }, { parent, protect: false }, [
      "endpoints",
    ]).output("endpoints");
  }
}
