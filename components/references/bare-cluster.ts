/** Components that are given the same kubeconfig and context, or provider, and no `Cluster`, still share one cluster. */
import { childName } from "../../src/base/names";
import { isSecretKey } from "../../src/base/secrets";
import { PoolSelectors } from "../../src/model/gpu/selector";
import { ClusterCapacity } from "../../src/model/quota/capacity";
import type { ClusterConnection } from "../connection/user-provider";
import { Component } from "../kit/component";
import { perProgram } from "../kit/program-state";
import { type PolicyTransforms, TenantPolicies } from "../objects/tenant-policies";

/** The parent of the tenants' shared resources, which must outlive any single tenant. */
class Reference extends Component {
  constructor(resourceName: string, cluster: string, transform: PolicyTransforms | undefined) {
    super("Reference", resourceName, { summary: { name: `cluster/${cluster}` }, problems: [], transform });
  }
}

const known = perProgram(() => ({ clusters: [] as BareCluster[], names: new Set<string>() }));

/** What identifies a kubeconfig. Outputs are compared by identity. */
const sourceOf = ({ kubeconfig }: ClusterConnection) =>
  isSecretKey(kubeconfig) ? `secret\n${kubeconfig.secret}` : kubeconfig;

/** @internal */
export class BareCluster {
  readonly capacity = new ClusterCapacity(1, false);
  readonly pools = new PoolSelectors();
  private readonly policies = new Map<string, TenantPolicies>();

  private constructor(private readonly access: ClusterConnection) {}

  static at(access: ClusterConnection): BareCluster {
    const { clusters } = known();
    const found = clusters.find(
      (it) =>
        it.access.provider === access.provider &&
        it.access.context === access.context &&
        sourceOf(it.access) === sourceOf(access),
    );
    if (found) return found;
    clusters.push(new BareCluster(access));
    return BareCluster.at(access);
  }

  /**
   * `key` is the tenant's name for the cluster. The Pulumi name includes no path, since paths differ between machines.
   */
  policiesFor(key: string, tenant: string, transform: PolicyTransforms | undefined): TenantPolicies {
    const found = this.policies.get(key);
    if (found) return found;
    const { names } = known();
    const usual = childName("cluster", key, ...(this.access.context === undefined ? [] : [this.access.context]));
    const name = names.has(usual) ? childName(usual, tenant) : usual;
    let parent: Reference | undefined;
    const made = new TenantPolicies({
      name,
      transform,
      parent: () => (parent ??= new Reference(name, key, transform)),
    });
    names.add(name);
    this.policies.set(key, made);
    return made;
  }
}
