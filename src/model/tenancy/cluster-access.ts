/** Cluster-wide roles for the platform's own team. */
import { sortedUnique } from "../../base/data";
import { Failure } from "../../base/failure";
import { derived } from "../../base/placeholders";
import type { ProblemReport } from "../../base/problems";
import type { KubeObject } from "../../kubernetes/object";
import type { ClusterSpec } from "../../spec";
import { KUEUE_GROUP } from "../scheduling/kueue-objects";
import { memberProblem, RBAC_GROUP, subjectOf } from "./access";

/** What `view` leaves out, apart from Secrets. */
const VIEWED = {
  "": ["nodes", "persistentvolumes"],
  "admissionregistration.k8s.io": ["validatingadmissionpolicies", "validatingadmissionpolicybindings"],
  "apiextensions.k8s.io": ["customresourcedefinitions"],
  "metrics.k8s.io": ["nodes"],
  "node.k8s.io": ["runtimeclasses"],
  "resource.k8s.io": ["deviceclasses", "resourceslices"],
  "scheduling.k8s.io": ["priorityclasses"],
  "scheduling.volcano.sh": ["queues"],
  "storage.k8s.io": ["storageclasses"],
  [KUEUE_GROUP]: ["clusterqueues", "localqueues", "resourceflavors", "workloads"],
  [RBAC_GROUP]: ["roles", "rolebindings", "clusterroles", "clusterrolebindings"],
};

export function checkClusterMembers(members: ClusterSpec["members"], report: ProblemReport): void {
  for (const key of ["admins", "viewers"] as const) {
    members?.[key]?.forEach((member, index) => {
      const problem = memberProblem(member);
      if (problem) report.at(key, index).error(...problem);
    });
  }
}

/** A member that is an output can be checked only once it is known. */
function checkedSubjectOf(member: string) {
  const problem = memberProblem(member);
  if (problem) throw new Failure(problem.join(" "));
  return subjectOf(member);
}

/** `id` keeps apart the objects of stacks that share the cluster. */
export function clusterAccessObjects(
  { admins = [], viewers = [] }: ClusterSpec["members"] = {},
  id: string,
): KubeObject[] {
  const nameOf = (key: string) => `gpu-platform-${key}-${id}`;
  const object = (kind: string, key: string, body: Record<string, unknown>) => ({
    apiVersion: `${RBAC_GROUP}/v1`,
    kind,
    metadata: { name: nameOf(key) },
    body,
  });
  const binding = (key: string, role: string, members: readonly string[]) =>
    object("ClusterRoleBinding", key, {
      roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: role },
      subjects: sortedUnique(members).map((it) => derived(it, checkedSubjectOf)),
    });
  const rules = Object.entries(VIEWED).map(([group, resources]) => ({
    apiGroups: [group],
    resources,
    verbs: ["get", "list", "watch"],
  }));
  const ofViewers = [
    binding("viewers", "view", viewers),
    object("ClusterRole", "viewers-extra", { rules }),
    binding("viewers-extra", nameOf("viewers-extra"), viewers),
  ];
  return [
    ...(admins.length > 0 ? [binding("admins", "cluster-admin", admins)] : []),
    ...(viewers.length > 0 ? ofViewers : []),
  ];
}
