import { sortedUnique } from "../../base/data";
import { joinedName } from "../../base/names";
import type { KubeObject } from "../../kubernetes/object";
import type { QuotaLimits } from "../quota/quota";
import {
  clusterQueue,
  DEFAULT_QUEUE,
  KUEUE_GROUP,
  kueueObject,
  localQueue,
  QUEUE_LABEL,
  queueResources,
} from "../scheduling/kueue-objects";
import { READ, rule, WRITE } from "./access";
import { burstingAdvice } from "./bursting";
import type { Dispatcher, Edge, TargetPlan } from "./dispatcher";

const wideName = ({ name, namespace }: TargetPlan) => joinedName([name, namespace]);

/** In the order in which to make them. */
function queues(plan: TargetPlan, quotas: readonly QuotaLimits[], settings?: object): KubeObject[] {
  const name = wideName(plan);
  const resources = queueResources(quotas).map(({ key, ...resource }) => resource);
  return [
    kueueObject("ResourceFlavor", name, {}),
    clusterQueue(name, plan.namespace, [[{ name, resources }]], settings),
    localQueue(plan.name, plan.namespace, name),
  ];
}

/** Where the project has a queue already, a second would grant its quota twice. */
export const workerObjects = (plan: TargetPlan, quota: QuotaLimits, ownQueue: string | undefined): KubeObject[] =>
  ownQueue === undefined ? queues(plan, [quota]) : [localQueue(plan.name, plan.namespace, ownQueue)];

export function workerLink({ sourceName }: Edge): KubeObject {
  return kueueObject("MultiKueueCluster", sourceName, {
    clusterSource: { kubeConfig: { locationType: "Secret", location: sourceName } },
  });
}

export function managerObjects(plan: TargetPlan, workerQuotas: readonly QuotaLimits[]): KubeObject[] {
  const name = wideName(plan);
  const parameters = { apiGroup: KUEUE_GROUP, kind: "MultiKueueConfig", name };
  return [
    kueueObject("MultiKueueConfig", name, { clusters: plan.edges.map(({ sourceName }) => sourceName) }),
    kueueObject("AdmissionCheck", name, { controllerName: `${KUEUE_GROUP}/multikueue`, parameters }),
    ...queues(plan, workerQuotas, { admissionChecksStrategy: { admissionChecks: [{ name }] } }),
  ];
}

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

const MAX_WORKERS = 20;

export const multiKueueDispatcher: Dispatcher = {
  app: "kueue",
  usesProxyPods: false,
  // MultiKueue watches all namespaces, but has to write only in the project's.
  rules: {
    inNamespace: [
      ...onJobs(["create", "delete"]),
      rule(KUEUE_GROUP, ["workloads", "workloads/status"], [...WRITE, "patch"]),
    ],
    everywhere: [...onJobs(READ), rule(KUEUE_GROUP, ["workloads", "clusterqueues", "localqueues"], READ)],
  },
  creates: { group: KUEUE_GROUP, resource: "workloads" },
  credentialsNamespace: () => "kueue-system",
  checkSettings(spec, report) {
    const { from, to } = spec;
    if (sortedUnique(to).filter((it) => it !== from).length > MAX_WORKERS)
      report.at("to").error(`MultiKueue takes ${MAX_WORKERS} workers at most.`, "Split the target.");
    for (const key of ["clusterWide", "excludeLabels"] as const)
      if (spec[key] !== undefined) report.at(key).error("This is a setting of Admiralty.", "Remove it.");
  },
  checkPlan({ name, edges, source, isMutual }, isQueued, report) {
    if (edges.some(({ to }) => to === source)) {
      const advice = burstingAdvice(source, sortedUnique(edges.map(({ to }) => to)));
      report
        .at(isMutual ? "mutual" : "to")
        .error(
          "MultiKueue's manager cannot be a worker too.",
          edges.some(({ from }) => isQueued(from)) ? advice : `${advice} Or use Admiralty.`,
        );
    }
    if (name === DEFAULT_QUEUE && edges.some(({ from, to }) => isQueued(from) || isQueued(to)))
      report.error("The project's own queue has this name.", "Give the target another.");
  },
  elect({ name }, election, report) {
    if (Object.keys(election).length > 0) report.error("MultiKueue chooses the cluster itself.", "Pass nothing.");
    return { labels: { [QUEUE_LABEL]: name }, annotations: {} };
  },
};
