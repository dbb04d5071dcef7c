/** What a source may do in its target. */
import type { AppObject } from "../bundle/app";
import { joinedName } from "../names";
import { RBAC_GROUP } from "../tenancy/access";
import { ADMIRALTY_GROUP } from "./admiralty";
import type { Edge, TargetPlan } from "./edges";
import { KUEUE_GROUP } from "../kueue";

const READ = ["get", "list", "watch"];
const WRITE = [...READ, "create", "update", "delete"];
const rule = (group: string, resources: string[], verbs: string[]) => ({ apiGroups: [group], resources, verbs });

const ADMIRALTY_RULES = [
  rule(ADMIRALTY_GROUP, ["podchaperons"], [...WRITE, "patch", "deletecollection"]),
  rule(ADMIRALTY_GROUP, ["podchaperons/finalizers"], ["update"]),
  rule("", ["services", "secrets", "configmaps"], WRITE),
  rule("networking.k8s.io", ["ingresses"], WRITE),
  rule("", ["pods"], ["list"]),
  rule("", ["pods/finalizers"], ["update"]),
  rule("", ["pods/log"], ["get"]),
  rule("", ["pods/exec"], ["create"]),
];

/** The kinds that Kueue's chart turns on, by group. */
const JOB_KINDS = {
  "": ["pods"],
  apps: ["statefulsets"],
  batch: ["jobs"],
  "jobset.x-k8s.io": ["jobsets"],
  "kubeflow.org": ["mpijobs", "pytorchjobs", "tfjobs", "xgboostjobs", "paddlejobs"],
  "leaderworkerset.x-k8s.io": ["leaderworkersets"],
  "ray.io": ["rayjobs", "rayclusters", "rayservices"],
  "trainer.kubeflow.org": ["trainjobs"],
  "workload.codeflare.dev": ["appwrappers"],
};
const onJobs = (verbs: string[]) => Object.entries(JOB_KINDS).map(([group, kinds]) => rule(group, kinds, verbs));

/** MultiKueue watches all namespaces, but has to write only in the project's. */
const RULES = {
  admiralty: { inNamespace: ADMIRALTY_RULES, everywhere: [rule(ADMIRALTY_GROUP, ["clustersummaries"], READ)] },
  kueue: {
    inNamespace: [
      ...onJobs(["create", "delete"]),
      rule(KUEUE_GROUP, ["workloads", "workloads/status"], [...WRITE, "patch"]),
    ],
    everywhere: [...onJobs(READ), rule(KUEUE_GROUP, ["workloads", "clusterqueues", "localqueues"], READ)],
  },
};

/** Where an edge's account and kubeconfig live. The project's editors must not get at one that reaches past their namespace. */
export function homeOf({ scheduler, isClusterWide, namespace }: TargetPlan): string {
  return scheduler === "kueue" ? "kueue-system" : isClusterWide ? "admiralty" : namespace;
}

export function accessObjects(plan: TargetPlan, { targetName }: Edge): AppObject[] {
  const { inNamespace, everywhere } = RULES[plan.scheduler];
  const subjects = [{ kind: "ServiceAccount", name: targetName, namespace: homeOf(plan) }];
  const grant = (kind: string, metadata: AppObject["metadata"], rules: object[]) => [
    { apiVersion: `${RBAC_GROUP}/v1`, kind, metadata, body: { rules } },
    {
      apiVersion: `${RBAC_GROUP}/v1`,
      kind: `${kind}Binding`,
      metadata,
      body: { roleRef: { apiGroup: RBAC_GROUP, kind, name: metadata.name }, subjects },
    },
  ];
  const wide = { name: joinedName([targetName, plan.namespace], 120) };
  if (plan.isClusterWide) return grant("ClusterRole", wide, [...inNamespace, ...everywhere]);
  return [
    ...grant("Role", { name: targetName, namespace: plan.namespace }, inNamespace),
    ...grant("ClusterRole", wide, everywhere),
  ];
}

/** One right that shows an edge to work. */
export function proofOf({ scheduler, namespace }: TargetPlan) {
  return {
    namespace,
    verb: "create",
    ...(scheduler === "kueue"
      ? { group: KUEUE_GROUP, resource: "workloads" }
      : { group: ADMIRALTY_GROUP, resource: "podchaperons" }),
  };
}
