/** The admission policies that keep a cluster's tenants inside their grants. */
import { getOwn, sortedEntries } from "../../base/data";
import { safeName } from "../../base/names";
import { isOlder } from "../../base/versions";
import { PROJECT_LABEL } from "../../kubernetes/labels";
import type { KubePod } from "../../kubernetes/pod";
import type { SchedulingSpec } from "../../spec";
import { otherProjects } from "./exclusion";
import { exemptionLabel, type Labels, POLICIES_LABEL } from "./labels";
import { NAMESPACE_RESOURCES, NAMESPACE_RULES, OBJECT_RESOURCES, OBJECT_RULES } from "./object-rules";
import { POD_RULES, POD_UPDATE_RULES, type PodRule } from "./pod-rules";
import { type AdmissionPolicy, labelValue, literal, matching, NAMESPACE_LABELS, policySpec, VERSIONS } from "./policy";
import { proxyClassRule } from "./proxy-pods";

export const TENANT_POLICY_PREFIX = "gpu-platform-tenant-";
/** The first with ValidatingAdmissionPolicy. */
export const OLDEST_KUBERNETES = "1.30";

export const hasAdmissionPolicies = (kubernetes: string): boolean => !isOlder(kubernetes, OLDEST_KUBERNETES);

/**
 * Denying pods would be enough. Denying their templates too gives the tenant an error at apply time, not in an event.
 */
export const POD_RESOURCES = [
  matching("", ["pods", "pods/ephemeralcontainers", "replicationcontrollers"]),
  matching("apps", ["deployments", "replicasets", "statefulsets", "daemonsets"]),
  matching("batch", ["jobs", "cronjobs"]),
];

const POD_VARIABLES = {
  labels: NAMESPACE_LABELS,
  isPod: 'request.kind.kind == "Pod"',
  versions: `(${VERSIONS})
    .map(o, variables.isPod ? o : has(o.spec.jobTemplate) ? o.spec.jobTemplate.spec.template : o.spec.template)
    .map(pod, {"metadata": pod.?metadata.orValue({}), "spec": pod.spec, "containers": dyn(pod.spec.containers + pod.spec.?initContainers.orValue([]) + pod.spec.?ephemeralContainers.orValue([]))})`,
};

const KINDS = ["namespaces", "objects", "pods"] as const;
const nameOf = (kind: string, id: string) => `${TENANT_POLICY_PREFIX}${kind}-${id}`;

export const tenantPolicyNames = (id: string): string[] => KINDS.map((kind) => nameOf(kind, id));

/** For the namespaces whose `POLICIES_LABEL` is `id`. */
export function tenantPolicies(id: string): AdmissionPolicy[] {
  const selector = { matchLabels: { [POLICIES_LABEL]: id } };
  const specs = {
    pods: policySpec({ namespaceSelector: selector, resourceRules: POD_RESOURCES }, POD_VARIABLES, [
      ...POD_RULES,
      ...POD_UPDATE_RULES,
      proxyClassRule,
    ]),
    objects: policySpec(
      { namespaceSelector: selector, resourceRules: OBJECT_RESOURCES },
      { labels: NAMESPACE_LABELS, versions: VERSIONS },
      OBJECT_RULES,
    ),
    // A namespaceSelector would see only the new labels, and miss the update that removes ours.
    namespaces: policySpec(
      { objectSelector: selector, resourceRules: NAMESPACE_RESOURCES },
      { labels: "dyn(oldObject).metadata.labels", versions: VERSIONS },
      NAMESPACE_RULES,
    ),
  };
  return KINDS.map((kind) => ({ name: nameOf(kind, id), spec: specs[kind] }));
}

export function rulesBrokenBy(pod: KubePod, labels: Labels): PodRule[] {
  const applies = ({ exemption }: PodRule) => !exemption || !getOwn(labels, exemptionLabel(exemption));
  return POD_RULES.filter((rule) => applies(rule) && rule.isBrokenBy(pod, labels));
}

/** The classes that name their projects, each with those projects' labels. */
export function reservedClasses(classes: SchedulingSpec["priorityClasses"]): Record<string, string[]> {
  const reserved = sortedEntries(classes).flatMap(([name, { projects }]) =>
    projects ? [[name, projects.map((project) => safeName(project)).sort()] as const] : [],
  );
  return Object.fromEntries(reserved);
}

/** The rule for reserved classes, and the variable that it reads. Undefined if no class is reserved. */
export function reservationOf(classes: SchedulingSpec["priorityClasses"]) {
  const reserved = sortedEntries(reservedClasses(classes));
  if (reserved.length === 0) return undefined;
  const rule = {
    name: "reservedClass",
    violations: `[it.spec.?priorityClassName.orValue("")].filter(name, name in variables.reserved && !(${labelValue(PROJECT_LABEL)} in variables.reserved[name]))`,
    message: "Priority class {} is reserved for other projects. Remove priorityClassName, or name another class.",
  };
  const byClass = reserved.map(([name, projects]) => `${literal(name)}: dyn(${literal(projects)})`);
  return { rule, variables: { reserved: `{${byClass.join(", ")}}` } };
}

/** Applies to every project of the cluster, whichever stack declares it. */
export function priorityPolicy(classes: SchedulingSpec["priorityClasses"]): AdmissionPolicy | undefined {
  const reservation = reservationOf(classes);
  if (!reservation) return undefined;
  const spec = policySpec(
    { namespaceSelector: otherProjects(undefined), resourceRules: POD_RESOURCES },
    { ...POD_VARIABLES, ...reservation.variables },
    [reservation.rule],
  );
  return { name: "gpu-platform-priority-classes", spec };
}
