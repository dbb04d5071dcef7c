import { stringify } from "yaml";
import { sortedUnique } from "../../base/data";
import { list, quote, suggest } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import type { KubeObject } from "../../kubernetes/object";
import { ADMIRALTY_GROUP, ADMIRALTY_NAMESPACE, ELECT_ANNOTATION } from "../scheduling/admiralty";
import { READ, rule, WRITE } from "./access";
import { burstingAdvice } from "./bursting";
import type { Dispatcher, Edge, Election, TargetPlan } from "./dispatcher";

export const NAMESPACE_LABELS = { "multicluster-scheduler": "enabled" };

const apiVersion = `${ADMIRALTY_GROUP}/v1alpha1`;
const keyOf = (name: string) => `${ADMIRALTY_GROUP}/${name}`;

/** With these, AKS, the GPU operators and our own pools would take the virtual node for a real one. */
const NEVER_COPIED = [
  "kubernetes.azure.com/",
  "nvidia.com/",
  "amd.com/",
  "feature.node.kubernetes.io/",
  "node-role.kubernetes.io/",
  "gpu-platform/",
  "vcluster.gpu-platform/",
  "gpu=",
];

/** A Go expression that matches `key=value` for any of these starts. */
const startingWith = (starts: readonly string[]) =>
  `^(${starts.map((start) => start.replace(/[^\w/=-]/g, "\\$&")).join("|")})`;

export function sourceObject({ isClusterWide, namespace }: TargetPlan, { targetName: name }: Edge): KubeObject {
  return isClusterWide
    ? {
        apiVersion,
        kind: "ClusterSource",
        metadata: { name },
        spec: { serviceAccount: { name, namespace: ADMIRALTY_NAMESPACE } },
      }
    : { apiVersion, kind: "Source", metadata: { name, namespace }, spec: { serviceAccountName: name } };
}

export function targetObject(
  { isClusterWide, namespace, excludeLabels }: TargetPlan,
  { from, to, sourceName: name }: Edge,
): KubeObject {
  const way =
    from === to
      ? { self: true }
      : { kubeconfigSecret: { name, ...(isClusterWide && { namespace: ADMIRALTY_NAMESPACE }) } };
  const spec = { ...way, excludedLabelsRegexp: startingWith([...NEVER_COPIED, ...excludeLabels]) };
  return isClusterWide
    ? { apiVersion, kind: "ClusterTarget", metadata: { name }, spec }
    : { apiVersion, kind: "Target", metadata: { name, namespace }, spec };
}

const nameLabelOf = ({ isClusterWide }: TargetPlan) => keyOf(isClusterWide ? "cluster-target-name" : "target-name");

export function virtualNodeSelector(plan: TargetPlan, { sourceName }: Edge): string {
  return [
    `${nameLabelOf(plan)}=${sourceName}`,
    ...(plan.isClusterWide ? [] : [`${keyOf("target-namespace")}=${plan.namespace}`]),
  ].join();
}

/** What Admiralty rewrites on an object that follows a pod. */
export const FOLLOWER_PATHS = ["spec.selector", "metadata.finalizers", `metadata.labels["${keyOf("has-finalizer")}"]`];

function electionAnnotations(
  plan: TargetPlan,
  { clusters, prefer, noReservation, keepLabels = [] }: Election,
  report: ProblemReport,
): Record<string, string> {
  const known = sortedUnique(plan.edges.map(({ to }) => to));
  const termFor = (wanted: readonly string[]) => {
    for (const name of wanted.filter((it) => !known.includes(it)))
      report.error(`The target does not send to ${quote(name)}.`, suggest(name, known));
    const values = sortedUnique(plan.edges.filter(({ to }) => wanted.includes(to)).map(({ sourceName }) => sourceName));
    return { matchExpressions: [{ key: nameLabelOf(plan), operator: "In", values }] };
  };
  const nodeAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [termFor(clusters ?? known)] },
    ...(prefer !== undefined && {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: termFor([prefer]) }],
    }),
  };
  return {
    [ELECT_ANNOTATION]: "",
    [keyOf("proxy-pod-scheduling-constraints")]: stringify({ affinity: { nodeAffinity } }, { version: "1.1" }),
    ...(noReservation && { [keyOf("no-reservation")]: "" }),
    ...(keepLabels.length > 0 && {
      [keyOf("no-prefix-label-regexp")]: startingWith(sortedUnique(keepLabels).map((key) => `${key}=`)),
    }),
  };
}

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

export const admiraltyDispatcher: Dispatcher = {
  app: "admiralty",
  usesProxyPods: true,
  rules: { inNamespace: ADMIRALTY_RULES, everywhere: [rule(ADMIRALTY_GROUP, ["clustersummaries"], READ)] },
  creates: { group: ADMIRALTY_GROUP, resource: "podchaperons" },
  credentialsNamespace: ({ isClusterWide, namespace }) => (isClusterWide ? ADMIRALTY_NAMESPACE : namespace),
  checkPlan({ edges }, isQueued, report) {
    const sources = sortedUnique(edges.map(({ from }) => from));
    for (const cluster of sources.filter(isQueued)) {
      report.error(
        `Cluster ${quote(cluster)} has queueing, which would count Admiralty's proxy pods against its own GPUs.`,
        burstingAdvice(cluster, sortedUnique(edges.map(({ to }) => to))),
      );
    }
    const room = `The project's quota on ${list(sources)} gains room for Admiralty's proxy pods`;
    if (edges.some(({ from, to }) => from === to))
      report.warn(
        `${room}. What Admiralty places in the source itself draws on it too, and can exceed the grant there.`,
        "Watch its use there, or send only to other clusters.",
      );
    else
      report.warn(
        `${room}.`,
        "Where the project also runs pods, give those that it sends the target's priority class.",
      );
  },
  elect: (plan, election, report) => ({ labels: {}, annotations: electionAnnotations(plan, election, report) }),
};
