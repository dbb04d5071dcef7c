/**
 * Finds the running pods that a change would affect, for a preview's warnings. Pods are listed only if a rule gets
 * stricter.
 */
import { canonicalJson, getOwn } from "../base/data";
import { memoized } from "../base/memoize";
import { exceeds, sum } from "../base/numbers";
import {
  type KubernetesApi,
  NAMESPACES,
  NODES,
  type V1Namespace,
  type V1Node,
  type V1ObjectMeta,
} from "../clients/kubernetes/api";
import { podsIn, podsOn } from "../clients/kubernetes/pods";
import { EGRESS_POLICY, LOCAL_QUOTA, POOL_LABEL, PROJECT_LABEL, TENANT_OBJECT } from "../kubernetes/labels";
import { nameOf } from "../kubernetes/node";
import { marksRecordOf, withoutMarks } from "../kubernetes/node-marks";
import { belongsToNode, containersOf, type KubePod, usageOf } from "../kubernetes/pod";
import { amountOf } from "../kubernetes/quantity";
import { admissionLabelsIn, type Labels, POLICIES_LABEL } from "../model/admission/labels";
import { POD_RULES, type PodRule } from "../model/admission/pod-rules";
import { priorityPolicy, reservedClasses, rulesBrokenBy } from "../model/admission/policies";
import type { Pool } from "../model/gpu/pool";
import { changesMigLayout } from "../model/gpu/relabelling";
import { isGpuResource } from "../model/gpu/resource-names";
import { type Membership, membersOf } from "../model/gpu/selector";
import { type LiveQuota, otherQuotaWarning } from "../model/quota/other-quotas";
import type { QuotaLimits } from "../model/quota/quota";
import { datasetExclusion, type DatasetSource, exposes } from "../model/tenancy/datasets";
import {
  admitsFewer,
  naming,
  type Selector,
  shutOutByIsolation,
  shutOutByQuota,
  shutOutByTaint,
  tightened,
} from "../model/tenancy/impact";
import type { TrafficPeer } from "../model/tenancy/isolation";
import { ENFORCED_LEVEL, type NamespacePlan, type ProjectPlan } from "../model/tenancy/project";
import { sameTaint } from "../providers/nodes/labels-and-taints";
import type { SchedulingSpec } from "../spec";

interface Policy {
  readonly podSelector: Selector;
  readonly policyTypes: readonly string[];
  readonly ingress?: readonly { readonly from?: readonly TrafficPeer[] }[];
  readonly egress?: readonly { readonly to?: readonly TrafficPeer[] }[];
}

interface Listed<Spec> {
  readonly metadata: V1ObjectMeta;
  readonly spec: Spec;
}

const NETWORKING = "/apis/networking.k8s.io/v1";
export const ADMISSION_POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies";

const usesGpus = (pod: KubePod) =>
  containersOf(pod).some(({ resources }) => Object.keys(resources?.limits ?? {}).some(isGpuResource));

const evictedByMig = (pods: readonly KubePod[]) =>
  naming(pods, (names) => `Their nodes get another MIG layout, which evicts ${names}.`);

export class ImpactLookups {
  constructor(
    private readonly api: KubernetesApi,
    private readonly namespaces: () => Promise<ReadonlyMap<string, V1Namespace>>,
  ) {}

  /** `labels` are all the labels that the namespace will have. */
  async ofProject(project: ProjectPlan, plan: NamespacePlan, labels: Labels): Promise<string[]> {
    const found = (await this.namespaces()).get(project.namespace);
    if (!found) return [];
    const parts = [
      this.quota(project, plan),
      this.localQuota(project, plan),
      this.podSecurity(project, plan, found),
      this.admission(project, labels, found),
      this.isolation(project, plan),
      this.egress(project, plan),
    ];
    return (await Promise.all(parts)).flat();
  }

  async otherQuotas({ namespace }: ProjectPlan, { cluster, enforced }: NamespacePlan): Promise<string[]> {
    const quotas = (await this.listed("/api/v1/resourcequotas")).get(namespace) ?? [];
    return (quotas as LiveQuota[]).flatMap((quota) => otherQuotaWarning(quota, enforced, cluster) ?? []);
  }

  async ofPriorityClasses(classes: SchedulingSpec["priorityClasses"]): Promise<string[]> {
    const { name, spec } = priorityPolicy(classes) ?? {};
    const reserved = reservedClasses(classes);
    const inForce = await this.api.find<Listed<{ variables?: unknown }>>(`${ADMISSION_POLICIES}/${name}`);
    if (canonicalJson(inForce?.spec.variables) === canonicalJson(spec?.variables)) return [];
    const namespaces = await this.namespaces();
    const refused = (await this.podsIn(undefined)).filter(({ metadata, spec }) => {
      const project = getOwn(namespaces.get(metadata.namespace)?.metadata?.labels, PROJECT_LABEL);
      return project !== undefined && getOwn(reserved, spec.priorityClassName ?? "")?.includes(project) === false;
    });
    return naming(
      refused,
      (names) => `Admission refuses ${names} at a restart, for using another project's priority class.`,
    );
  }

  /** `others` are the cluster's other pools in `stack`, each of which reports the nodes that move to it. */
  async ofPool(
    pool: Pool,
    maintenance: readonly string[],
    others: readonly Membership[],
    stack: string,
  ): Promise<string[]> {
    const all = await this.nodes();
    const labelled = all.filter(({ metadata }) => getOwn(metadata?.labels, POOL_LABEL) === pool.label);
    const nodes = pool.selector || pool.nodes.length > 0 ? membersOf(pool, all) : labelled;
    const podsOnAll = async (some: readonly V1Node[]) =>
      (await Promise.all(some.map((node) => this.podsOn(nameOf(node))))).flat();
    const byTaints = pool.taints.map(async (taint) =>
      shutOutByTaint(taint, await podsOnAll(nodes.filter(({ spec }) => !spec?.taints?.some(sameTaint(taint))))),
    );
    const drained = await podsOnAll(membersOf({ nodes: maintenance }, nodes));
    const inPools = new Set([...nodes, ...others.flatMap((other) => membersOf(other, labelled))]);
    const leaving = labelled.filter((node) => !inPools.has(node) && marksRecordOf(node)?.owner.stack === stack);
    const relaid = [
      ...nodes.filter((it) =>
        changesMigLayout(it.metadata?.labels, { ...withoutMarks(it).metadata.labels, ...pool.labels }),
      ),
      ...leaving.filter((it) => changesMigLayout(it.metadata?.labels, withoutMarks(it).metadata.labels)),
    ];
    const isOfAnotherPool = ({ metadata }: V1Node) =>
      (getOwn(metadata?.labels, POOL_LABEL) ?? pool.label) !== pool.label;
    const moving = [...nodes.filter(isOfAnotherPool), ...leaving].filter((node) => !relaid.includes(node));
    return [
      ...(await Promise.all(byTaints)).flat(),
      ...naming(
        drained.filter((pod) => !belongsToNode(pod)),
        (names) => `Maintenance evicts ${names}.`,
      ),
      ...evictedByMig((await podsOnAll(relaid)).filter(usesGpus)),
      ...naming(
        (await podsOnAll(moving)).filter(usesGpus),
        (names) => `Their nodes leave the pool that ${names} started in.`,
      ),
    ];
  }

  async ofDataset(name: string, source: DatasetSource): Promise<string[]> {
    const { name: policy, allowedIf } = datasetExclusion(name, source);
    const inForce = await this.api.find<Listed<{ validations: { expression: string }[] }>>(
      `${ADMISSION_POLICIES}/${policy}`,
    );
    if (inForce?.spec.validations[0]?.expression === allowedIf) return [];
    const mounting = (await this.podsIn(undefined)).filter(({ spec }) =>
      spec.volumes?.some((it) => exposes(it, source)),
    );
    return naming(
      mounting,
      (names) =>
        `${names} mount the export by its address. In a project, a pod must use the dataset's claim from its next restart.`,
    );
  }

  private readonly podsIn = memoized((namespace: string | undefined) => podsIn(this.api, namespace));
  private readonly podsOn = memoized((node: string) => podsOn(this.api, node));
  readonly nodes = memoized<void, V1Node[]>(() => this.api.list(NODES));

  /** The objects of one kind, by namespace. */
  private readonly listed = memoized(async (path: string) => {
    const byNamespace = new Map<string | undefined, Listed<unknown>[]>();
    for (const object of await this.api.list<Listed<unknown>>(path))
      byNamespace.set(object.metadata.namespace, [...(byNamespace.get(object.metadata.namespace) ?? []), object]);
    return byNamespace;
  });

  private async specOf<Spec>(path: string, namespace: string, name = TENANT_OBJECT): Promise<Spec | undefined> {
    const found = (await this.listed(path)).get(namespace)?.find(({ metadata }) => metadata.name === name);
    return found?.spec as Spec | undefined;
  }

  private async localQuota({ namespace }: ProjectPlan, { localQuota }: NamespacePlan): Promise<string[]> {
    const inForce = await this.specOf<{ hard?: QuotaLimits }>("/api/v1/resourcequotas", namespace, LOCAL_QUOTA);
    const limits = tightened(localQuota?.hard ?? {}, inForce?.hard);
    const pods = limits.length > 0 ? await this.podsIn(namespace) : [];
    const counted = pods.filter(({ spec }) => spec.priorityClassName !== localQuota?.proxyClass);
    const isOver = limits.some(([key, amount]) =>
      exceeds(sum(counted.map((it) => usageOf(it, key))), amountOf(amount)),
    );
    return naming(
      isOver ? counted : [],
      (names) =>
        `Together, ${names} exceed the grant on this cluster, so some are refused at a restart. Give those that run elsewhere priorityClassName: ${localQuota?.proxyClass}.`,
    );
  }

  private async admission({ namespace }: ProjectPlan, labels: Labels, found: V1Namespace): Promise<string[]> {
    const inForce = found.metadata?.labels ?? {};
    if (canonicalJson(admissionLabelsIn(labels)) === canonicalJson(admissionLabelsIn(inForce))) return [];
    const pods = await this.podsIn(namespace);
    const isNew = (rule: PodRule, pod: KubePod) =>
      rulesBrokenBy(pod, labels).includes(rule) &&
      !(getOwn(inForce, POLICIES_LABEL) && rulesBrokenBy(pod, inForce).includes(rule));
    return POD_RULES.flatMap((rule) =>
      naming(
        pods.filter((pod) => isNew(rule, pod)),
        (names) =>
          `Admission refuses ${names} at a restart, for ${rule.offence}. Change that, or trust the project with exemptFrom: [${rule.exemption}].`,
      ),
    );
  }

  private async egress({ namespace }: ProjectPlan, { egressPeers }: NamespacePlan): Promise<string[]> {
    const inForce = await this.specOf<Policy>(`${NETWORKING}/networkpolicies`, namespace, EGRESS_POLICY);
    if (!egressPeers || !admitsFewer(egressPeers, inForce?.egress?.[0]?.to)) return [];
    return naming(
      (await this.podsIn(namespace)).filter(({ spec }) => !spec.hostNetwork),
      (names) => `The egress policy cuts ${names} off at once from all but DNS, the API and what allowTo names.`,
    );
  }

  private async quota({ namespace, containerDefaults }: ProjectPlan, { enforced }: NamespacePlan): Promise<string[]> {
    const inForce = await this.specOf<{ hard?: QuotaLimits }>("/api/v1/resourcequotas", namespace);
    const limits = tightened(enforced, inForce?.hard);
    const pods = limits.length > 0 ? await this.podsIn(namespace) : [];
    return limits.flatMap((limit) => shutOutByQuota(limit, pods, containerDefaults.limits));
  }

  /**
   * A dry run of the new level makes the API server check the pods. It names one pod for each violation, and counts the
   * rest.
   */
  private async podSecurity(project: ProjectPlan, { isAdopted }: NamespacePlan, found: V1Namespace): Promise<string[]> {
    const level = project.labels[ENFORCED_LEVEL];
    const inForce = getOwn(found.metadata?.labels, ENFORCED_LEVEL);
    if (level === inForce || (inForce && isAdopted && project.defaultLabels.includes(ENFORCED_LEVEL))) return [];
    const patch = { metadata: { labels: { [ENFORCED_LEVEL]: level } } };
    const warnings = await this.api.warningsAbout(`${NAMESPACES}/${project.namespace}`, patch);
    return warnings.flatMap((warning) => {
      const [, pods, fault] = /^(\S+(?: \(and \d+ other pods?\))?): (.+)$/.exec(warning) ?? [];
      return pods ? `Pod Security level ${level} refuses ${project.namespace}/${pods} at a restart, for ${fault}.` : [];
    });
  }

  private async isolation({ namespace }: ProjectPlan, { peers }: NamespacePlan): Promise<string[]> {
    const inForce = await this.specOf<Policy>(`${NETWORKING}/networkpolicies`, namespace);
    if (!peers || !admitsFewer(peers, inForce?.ingress?.[0]?.from)) return [];
    const [pods, services, policies] = await Promise.all([
      this.podsIn(namespace),
      this.api.list<Listed<{ selector?: Record<string, string> }>>(`${NAMESPACES}/${namespace}/services`),
      this.api.list<Listed<Policy>>(`${NETWORKING}/namespaces/${namespace}/networkpolicies`),
    ]);
    const others = policies.filter(
      ({ metadata, spec }) => metadata.name !== TENANT_OBJECT && spec.policyTypes.includes("Ingress"),
    );
    return shutOutByIsolation(
      pods,
      services.flatMap(({ spec }) => (spec.selector ? { matchLabels: spec.selector } : [])),
      others.map(({ spec }) => spec.podSelector),
    );
  }
}
