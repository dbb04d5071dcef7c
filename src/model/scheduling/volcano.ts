import { safeName } from "../../base/names";
import { KEY_PREFIX } from "../../kubernetes/labels";
import { HAMI_CORES, HAMI_MEMORY } from "../gpu/offers";
import type { Grant } from "../quota/quota";
import type { PodQueuePlan, Scheduler } from "./scheduler";
import { SCHEDULING_DEFAULTS } from "./schema";

const API = "scheduling.volcano.sh/v1beta1";

export const VOLCANO_QUEUE_ANNOTATION = "scheduling.volcano.sh/queue-name";

/** On a namespace: the only Volcano queue that its pods may name. */
export const VOLCANO_QUEUE_LABEL = `${KEY_PREFIX}volcano-queue`;

/** Volcano has queues named default and root of its own. */
const queueName = (project: string): string => safeName(`project-${project}`);

/** A project's share under contention follows its GPUs, and its ceiling is its quota. */
function planPodQueue(project: string, grants: readonly Grant[], gpus: number): PodQueuePlan {
  const name = queueName(project);
  const scheduled = grants.filter(({ resource }) => resource !== HAMI_MEMORY && resource !== HAMI_CORES);
  const capability = Object.fromEntries(scheduled.map(({ resource, amount }) => [resource, amount]));
  const spec = { weight: Math.min(Math.max(Math.round(gpus), 1), 65535), reclaimable: true, capability };
  return {
    object: { apiVersion: API, kind: "Queue", metadata: { name }, spec },
    namespaceLabels: { [VOLCANO_QUEUE_LABEL]: name },
  };
}

export const volcanoScheduler: Scheduler = {
  app: "volcano",
  schedulerName: "volcano",
  handlesPlacement: true,
  lendsQuota: false,
  isChosen: ({ scheduling }) => (scheduling?.scheduler ?? SCHEDULING_DEFAULTS.scheduler) === "volcano",
  check({ scheduling }, chosen, report) {
    if (scheduling?.preemption === undefined || chosen.includes(this)) return;
    report
      .at("scheduling", "preemption")
      .dependsOn(report.at("scheduling", "scheduler"))
      .error("This is a setting of Volcano.", "Set scheduler: volcano, or preempts on a priority class.");
  },
  planPodQueue,
  podAnnotations: (project) => ({ [VOLCANO_QUEUE_ANNOTATION]: queueName(project) }),
  planGang: ({ name, namespace, project, pods, priorityClass }) => ({
    annotations: { "scheduling.k8s.io/group-name": name },
    objects: [
      {
        apiVersion: API,
        kind: "PodGroup",
        metadata: { name, namespace },
        spec: { minMember: pods, queue: queueName(project), priorityClassName: priorityClass },
      },
    ],
  }),
};
