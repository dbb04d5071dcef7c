import type { Provider } from "@pulumi/kubernetes/provider";
import type * as pulumi from "@pulumi/pulumi";
import { UNMANAGED_CLUSTER } from "../../clouds/rules";
import type { ProblemReport } from "../../src/base/problems";
import { checkAccess, clusterAccess } from "../../src/model/infra/access";
import type { ClusterPlan } from "../../src/model/infra/cluster";
import type { OrganizationLedger } from "../../src/model/quota/ledger";
import { ClusterTenancy } from "../../src/model/tenancy/cluster-tenancy";
import { Connection, type ConnectionTransforms } from "../connection/connection";
import { type ClusterConnection, splitProvider, warnOfUnusedProvider } from "../connection/user-provider";
import { parseArguments } from "../kit/arguments";
import { Component } from "../kit/component";
import type { PolicyTransforms, TenantPolicies } from "../objects/tenant-policies";
import { BareCluster } from "./bare-cluster";

/** @internal */
export interface ClusterReference {
  readonly name: string;
  /** Set where the cluster may have been renamed. */
  readonly firstName?: string;
  readonly tenancy: ClusterTenancy;
  /** The ledger of the organization that it counts against. */
  readonly ledger?: OrganizationLedger;
  /** Its Kubernetes version, if declared. */
  readonly kubernetes?: string;
  /** Includes its cloud's outputs, if this stack builds it. */
  readonly plan: ClusterPlan;
  /** Set if it has one provider for all who use it. */
  readonly provider?: Provider;
  /** Set for a cluster without a component: how to refer to it again, whatever the options then hold. */
  readonly given?: ClusterConnection;
  /** Set if Pulumi cannot reach its API. */
  readonly isUnreachable?: boolean;
  connect(name: string, parent: pulumi.Resource, transform: ConnectionTransforms | undefined): Connection;
  /** `tenant` is the caller's Pulumi name. Its transforms count only if no component owns the policies. */
  policiesFor(tenant: string, transform: PolicyTransforms | undefined): TenantPolicies;
}

/** A cluster's key in Pulumi and object names. Renaming the cluster does not change it. @internal */
export const stableKey = (key: string, { name, firstName = name }: ClusterReference): string =>
  key === name ? firstName : key;

const isClusterComponent = (given: unknown): given is { readonly reference: ClusterReference } =>
  given instanceof Component && "reference" in given;

/** `fallbackName` names a cluster that is given only as a kubeconfig or a provider. @internal */
export function resolveCluster(
  given: ClusterConnection | { readonly reference: ClusterReference } | undefined,
  fallbackName: string,
  opts: pulumi.ComponentResourceOptions | undefined,
  report: ProblemReport,
): ClusterReference {
  if (isClusterComponent(given)) {
    warnOfUnusedProvider(opts, given.reference.provider, "Pass it to the Cluster instead.", report);
    return given.reference;
  }
  const { provider, access: keys } = splitProvider(given, opts, report);
  const access = parseArguments(clusterAccess, keys, report);
  if (access && !provider) checkAccess(access, report);
  const again = { ...keys, provider };
  const bare = BareCluster.at(again);
  return {
    name: fallbackName,
    given: again,
    plan: UNMANAGED_CLUSTER,
    tenancy: new ClusterTenancy({}, bare.capacity, bare.pools),
    policiesFor: (tenant, transform) => bare.policiesFor(fallbackName, tenant, transform),
    connect: (name, parent, transform) =>
      new Connection(name, fallbackName, { ...access, provider }, parent, transform),
  };
}
