/** Checks that the objects which isolate tenants still match their declarations. */
import { getOwn, sortedEntries, valueAt } from "../../base/data";
import { memoized } from "../../base/memoize";
import { DECLARED_LABEL, LOCAL_QUOTA, TENANT_OBJECT } from "../../kubernetes/labels";
import { amountOf } from "../../kubernetes/quantity";
import { type Permits, POLICIES_LABEL, undeclaredPermits } from "../../model/admission/labels";
import { tenantPolicyNames } from "../../model/admission/policies";
import { extendedResourceIn } from "../../model/quota/quota";
import { type GuardedNamespace, guardEntriesOf, type StackCluster } from "../../state/clusters";
import type { Deployment } from "../../state/deployment";
import type { StateResource } from "../../state/export";
import { dynamicType, type RecordedComponent, shortTypeOf, typeOf } from "../../state/record";
import type { NamespaceSummary } from "../../state/summary";
import {
  goneFinding,
  isSameQuantity,
  type LiveObject,
  objectFindings,
  objectId,
  pathOfKind,
  watchedKindOf,
} from "../../status/drift";
import { degraded, type Finding, REFRESH } from "../../status/findings";
import { adoptedNamespaceFindings } from "../../status/label-drift";
import { probe } from "../../status/probe";
import type { LiveClusters } from "../live-clusters";

type Grant = Pick<NamespaceSummary, "cluster" | "quota" | "queue">;

const ADMISSION_KINDS = ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];

export class DriftProbes {
  /** Any component, or the user's own program, may declare a binding in a project's namespace. */
  private readonly bindings = new Map<string | undefined, StateResource[]>();

  constructor(
    private readonly deployment: Deployment,
    private readonly live: LiveClusters,
  ) {
    for (const binding of deployment.resources.filter(({ urn }) => shortTypeOf(urn) === "RoleBinding"))
      this.bindings.set(binding.id, [...(this.bindings.get(binding.id) ?? []), binding]);
  }

  async findings(component: RecordedComponent): Promise<Finding[]> {
    const { kind, summary } = component;
    if (kind === "cluster" && (await this.isUnreachable(component))) return [];
    const { cluster = "", quota = {} } = summary;
    const grants: Grant[] = kind === "virtual-cluster" ? [{ cluster, quota }] : (summary.clusters ?? []);
    const parts = [
      ...this.deployment.childrenOf(component).map((it) => probe(() => this.declared(component, it))),
      ...grants.map((it) => probe(() => this.namespace(component, it))),
    ];
    return [...(await Promise.all(parts)).flat(), ...this.lostExclusion(component)];
  }

  /** The cluster's own row already reports that as an error. */
  private async isUnreachable(component: RecordedComponent): Promise<boolean> {
    const failures = await probe(() => this.live.reached(this.deployment.clusterOf(component)).then(() => []));
    return failures.length > 0;
  }

  /** By id. */
  private async objects(cluster: StackCluster, kind: string): Promise<ReadonlyMap<string | undefined, LiveObject>> {
    return this.indexed(await this.live.list<LiveObject>(cluster, pathOfKind(kind)));
  }

  private readonly indexed = memoized((all: LiveObject[]) =>
    Promise.resolve(new Map(all.map((it) => [objectId(it), it]))),
  );

  private guardEntryIn(component: RecordedComponent, cluster: StackCluster): GuardedNamespace | undefined {
    const [guard] = this.deployment.childrenOf(component, dynamicType("ProjectGuard"));
    return guard && guardEntriesOf(guard).find((it) => this.deployment.clusters.ofGuardEntry(guard, it) === cluster);
  }

  private async declared(component: RecordedComponent, resource: StateResource): Promise<Finding[]> {
    const watched = watchedKindOf(resource);
    const cluster = this.deployment.clusters.of(resource);
    if (cluster && typeOf(resource.urn) === dynamicType("NamespaceMarks"))
      return adoptedNamespaceFindings(resource, await this.live.list(cluster, pathOfKind("Namespace")), cluster.name);
    if (!watched || !cluster) return [];
    const found = (await this.objects(cluster, watched.kind)).get(resource.id);
    const { isIsolated, subjects } = this.guardEntryIn(component, cluster)?.declared ?? {};
    const isGuarded =
      watched.kind === "NetworkPolicy" ? isIsolated : watched.kind === "RoleBinding" && subjects !== undefined;
    return objectFindings(resource, watched, found, cluster.name, isGuarded);
  }

  /** A refresh drops a deleted policy from the state, but the summary still shows that one is needed. */
  private lostExclusion(component: RecordedComponent): Finding[] {
    if (
      component.kind !== "dataset" &&
      (component.summary.exclusiveTo ?? component.summary.exclusiveToGroup) === undefined
    )
      return [];
    const held = this.deployment.childrenOf(component).map(({ urn }) => shortTypeOf(urn));
    return ADMISSION_KINDS.filter((kind) => !held.includes(kind)).map((kind) => goneFinding(`Its ${kind}`));
  }

  private async namespace(component: RecordedComponent, grant: Grant): Promise<Finding[]> {
    const cluster = this.deployment.clusterOf(component, grant.cluster);
    const { namespace } = component.summary;
    const here = this.deployment.childrenOf(component).filter((it) => this.deployment.clusters.of(it) === cluster);
    const stored = (kind: string) => here.filter(({ urn }) => shortTypeOf(urn) === kind);
    const { bindings = [], isIsolated, permits } = this.guardEntryIn(component, cluster)?.declared ?? {};
    const expected = {
      ResourceQuota: [TENANT_OBJECT],
      LimitRange: [TENANT_OBJECT],
      NetworkPolicy: isIsolated ? [TENANT_OBJECT] : [],
      RoleBinding: bindings,
    };
    // Objects that a refresh has dropped from the state. They are detected by count, since a transform may rename them.
    const lost = sortedEntries(expected).map(async ([kind, names]) => {
      if (stored(kind).length >= names.length) return [];
      const live = await this.objects(cluster, kind);
      const ids = names.map((name) => `${namespace}/${name}`).filter((id) => !live.has(id));
      return ids.map((id) => goneFinding(`${kind} ${id} on ${cluster.name}`));
    });
    const parts = [
      ...lost,
      this.refreshedQuota(
        component,
        grant,
        cluster,
        stored("ResourceQuota").find(({ id }) => !id?.endsWith(`/${LOCAL_QUOTA}`)),
      ),
      this.lostPolicies(cluster, namespace),
      this.undeclaredExemptions(cluster, namespace, permits),
      this.untrackedBindings(cluster, namespace),
    ];
    return (await Promise.all(parts)).flat();
  }

  /**
   * Edits are reported in the cluster's row. Deletions are reported here too, since a refresh drops them from the
   * state.
   */
  private async lostPolicies(cluster: StackCluster, namespace: string | undefined): Promise<Finding[]> {
    const id = getOwn((await this.objects(cluster, "Namespace")).get(namespace)?.metadata.labels, POLICIES_LABEL);
    const lost = (id === undefined ? [] : ADMISSION_KINDS).map(async (kind) => {
      const live = await this.objects(cluster, kind);
      const names = tenantPolicyNames(id ?? "").filter((name) => !live.has(name));
      return names.map((name) => goneFinding(`${kind} ${name} on ${cluster.name}`));
    });
    return (await Promise.all(lost)).flat();
  }

  private async undeclaredExemptions(
    cluster: StackCluster,
    namespace: string | undefined,
    declared: Permits | undefined,
  ) {
    const labels = (await this.objects(cluster, "Namespace")).get(namespace)?.metadata.labels;
    return undeclaredPermits(labels, declared).map((key) =>
      degraded(`Namespace ${namespace} on ${cluster.name}: label ${key} was added, and lifts a rule. ${REFRESH}`),
    );
  }

  /** A refresh copies an edited quota into the state. The summary still has the GPUs that were granted. */
  private async refreshedQuota(
    { summary }: RecordedComponent,
    grant: Grant,
    cluster: StackCluster,
    stored: StateResource | undefined,
  ): Promise<Finding[]> {
    const live = (await this.objects(cluster, "ResourceQuota")).get(stored?.id);
    const hasProxyRoom = this.deployment.components.some(
      ({ summary: { scheduler, namespace, edges } }) =>
        scheduler === "admiralty" && namespace === summary.namespace && edges?.some((it) => it.from === grant.cluster),
    );
    if (!live || hasProxyRoom || stored?.ignoreChanges?.length) return [];
    return sortedEntries(grant.quota).flatMap(([key, amount]) => {
      const limit = valueAt(live, ["spec", "hard", key]);
      const granted = amountOf(amount) + amountOf(getOwn(grant.queue?.borrowing, key) ?? 0);
      // A transform's value differs from the summary too, but Pulumi is its field manager.
      const isPulumis = live.metadata.managedFields?.some(
        ({ manager, fieldsV1 }) =>
          manager?.startsWith("pulumi-") && valueAt(fieldsV1, ["f:spec", "f:hard", `f:${key}`]),
      );
      const isCopied =
        typeof limit === "string" && isSameQuantity(limit, valueAt(stored?.inputs, ["spec", "hard", key]));
      if (extendedResourceIn(key) === undefined || isPulumis || !isCopied || isSameQuantity(limit, granted)) return [];
      return degraded(
        `ResourceQuota ${stored?.id} on ${cluster.name}: spec.hard.${key} is "${limit}", not "${granted}". ${REFRESH}`,
      );
    });
  }

  private readonly namedLikeOurs = memoized(async (cluster: StackCluster) =>
    (await this.live.list<LiveObject>(cluster, pathOfKind("RoleBinding"))).filter(
      // A target's bindings have that label, and may belong to another stack.
      ({ metadata }) => metadata.name.startsWith(`${TENANT_OBJECT}-`) && !getOwn(metadata.labels, DECLARED_LABEL),
    ),
  );

  private async untrackedBindings(cluster: StackCluster, namespace: string | undefined): Promise<Finding[]> {
    const isHere = (it: StateResource) => (this.deployment.clusters.of(it) ?? cluster).uid === cluster.uid;
    return (await this.namedLikeOurs(cluster))
      .filter((it) => it.metadata.namespace === namespace && !this.bindings.get(objectId(it))?.some(isHere))
      .map(({ metadata: { name } }) =>
        degraded(
          `RoleBinding ${namespace}/${name} on ${cluster.name} is named like ours, but is not in the state. Run \`kubectl delete rolebinding ${name} -n ${namespace}\`, and then \`pulumi up --refresh\`.`,
        ),
      );
  }
}
