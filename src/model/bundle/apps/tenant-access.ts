/** What an app adds for tenants: rights on its kinds, and admission rules. */
import type { KubeObject } from "../../../kubernetes/object";
import { otherProjects } from "../../admission/exclusion";
import { NAMESPACE_LABELS, policySpec, type ResourceRule, type Rule, VERSIONS } from "../../admission/policy";
import { RBAC_GROUP } from "../../tenancy/access";

/** Resources by API group. */
export type Kinds = Readonly<Record<string, readonly string[]>>;

/** Kubernetes adds these rules to its own roles `view`, `edit` and `admin`. */
export function openToEditors(app: string, kinds: Kinds): KubeObject[] {
  const addedTo = (role: string, verbs: string[]): KubeObject => ({
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: "ClusterRole",
    metadata: { name: `gpu-platform-${app}-${role}`, labels: { [`${RBAC_GROUP}/aggregate-to-${role}`]: "true" } },
    body: { rules: Object.entries(kinds).map(([group, resources]) => ({ apiGroups: [group], resources, verbs })) },
  });
  return [
    addedTo("view", ["get", "list", "watch"]),
    addedTo("edit", ["create", "update", "patch", "delete", "deletecollection"]),
  ];
}

/** A policy over every project's namespace, and its binding. */
export function policyForProjects(
  app: string,
  resourceRules: ResourceRule[],
  variables: Readonly<Record<string, string>>,
  rules: readonly Rule[],
): KubeObject[] {
  const name = `gpu-platform-${app}`;
  const common = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name } };
  const spec = policySpec(
    { namespaceSelector: otherProjects(undefined), resourceRules },
    { labels: NAMESPACE_LABELS, versions: VERSIONS, ...variables },
    rules,
  );
  return [
    { ...common, kind: "ValidatingAdmissionPolicy", spec },
    { ...common, kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: name, validationActions: ["Deny"] } },
  ];
}
