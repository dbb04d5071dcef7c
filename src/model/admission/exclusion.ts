/** Admission rules that keep other projects off the pools and storage classes that are exclusive to some. */
import type { Pool } from "../gpu/pool";
import { describeExclusivity, exclusiveTaintValue, type Exclusivity } from "../gpu/exclusivity";
import { EXCLUSIVE_TAINT, ORGANIZATION_LABEL, PROJECT_LABEL } from "../../kubernetes/labels";
import { joinedName, safeName } from "../../base/names";

export interface Exclusion {
  /** Of the admission policy and its binding. */
  readonly name: string;
  readonly exempt?: Exclusivity;
  readonly resource: "pods" | "persistentvolumeclaims";
  /** CEL that is true for an object that does not use the exclusive resource. */
  readonly allowedIf: string;
  readonly message: string;
}

/** A taint alone is not enough: any pod may tolerate it, or name the node. */
export function poolExclusion(pool: Pool, exempt: Exclusivity): Exclusion {
  const value = exclusiveTaintValue(exempt, pool.label);
  const tolerates = [
    `(!has(t.effect) || t.effect in ["", "NoSchedule"])`,
    `(!has(t.key) || t.key in ["", "${EXCLUSIVE_TAINT}"])`,
    `(has(t.operator) && t.operator == "Exists" || has(t.value) && t.value == "${value}")`,
  ].join(" && ");
  const isTolerant = (pod: string) => `${pod}.spec.?tolerations.orValue([]).exists(t, ${tolerates})`;
  const namesNode = `object.spec.?nodeName.orValue("") in ${JSON.stringify(pool.nodes)}`;
  return {
    name: `gpu-platform-pool-${pool.label}`,
    exempt,
    resource: "pods",
    // A pod that predates the rule must stay writable, or its finalizers could never be removed.
    allowedIf: `request.operation == "CREATE" ? !(${isTolerant("object")} || ${namesNode}) : !${isTolerant("object")} || ${isTolerant("oldObject")}`,
    message: `Pool ${pool.name} is exclusive to ${describeExclusivity(exempt)}: do not tolerate ${EXCLUSIVE_TAINT} (or every taint), or name its nodes.`,
  };
}

export function storageClassExclusion(storageClass: string, project: string): Exclusion {
  const legacy = "volume.beta.kubernetes.io/storage-class";
  const isOfClass = (claim: string) =>
    `(${claim}.spec.?storageClassName.orValue("") == "${storageClass}" || ${claim}.metadata.?annotations[?"${legacy}"].orValue("") == "${storageClass}")`;
  return {
    name: `gpu-platform-${joinedName(["storage", storageClass, project])}`,
    exempt: { projects: [project] },
    resource: "persistentvolumeclaims",
    // A claim without a class can be given one later.
    allowedIf: `!${isOfClass("object")} || request.operation == "UPDATE" && ${isOfClass("oldObject")}`,
    message: `Storage class ${storageClass} is exclusive to project ${project}. Name another in storageClassName.`,
  };
}

/**
 * The namespaces of all projects, or all but the exempt ones. System namespaces stay free, as their DaemonSets must run everywhere.
 */
export function otherProjects(exempt: Exclusivity | undefined) {
  const notIn = (key: string, names: readonly string[] = []) =>
    names.length > 0 ? [{ key, operator: "NotIn", values: names.map((it) => safeName(it)) }] : [];
  return {
    matchExpressions: [
      { key: PROJECT_LABEL, operator: "Exists" },
      ...notIn(PROJECT_LABEL, exempt?.projects),
      ...notIn(ORGANIZATION_LABEL, exempt?.organization === undefined ? [] : [exempt.organization]),
    ],
  };
}
