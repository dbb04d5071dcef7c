/** Opens Volcano's Jobs and PodGroups to tenants, under the rules that hold for their pods' queues and priorities. */
import type { KubeObject } from "../../../kubernetes/object";
import { reservationOf } from "../../admission/policies";
import { hasLabel, labelValue, matching, type Rule, VERSIONS } from "../../admission/policy";
import { VOLCANO_QUEUE_LABEL } from "../../scheduling/volcano";
import type { AppContext } from "../app";
import { openToEditors, policyForProjects } from "./tenant-access";

const KINDS = { "batch.volcano.sh": ["jobs"], "scheduling.volcano.sh": ["podgroups"] };

const otherQueue: Rule = {
  name: "otherQueue",
  exemption: "projectLimits",
  when: hasLabel(VOLCANO_QUEUE_LABEL),
  violations: `[it.spec.?queue.orValue("")].filter(queue, queue.startsWith("project-") && queue != ${labelValue(VOLCANO_QUEUE_LABEL)})`,
  message: `Queue {} is another project's. Name the one in this namespace's label ${VOLCANO_QUEUE_LABEL}.`,
};

/** Volcano ranks a group by its own class, and not by that of its pods. */
const systemPriority: Rule = {
  name: "systemPriority",
  exemption: "systemPriority",
  violations: '[it.spec.?priorityClassName.orValue("")].filter(name, name.startsWith("system-"))',
  message: "Priority class {} is for the cluster's own pods. Name another class.",
};

export function volcanoAccess({ settings }: AppContext): KubeObject[] {
  const reservation = reservationOf(settings.scheduling?.priorityClasses);
  const policy = policyForProjects(
    "volcano",
    Object.entries(KINDS).map(([group, resources]) => matching(group, resources)),
    { versions: `(${VERSIONS}).map(o, {"spec": o.?spec.orValue({})})`, ...reservation?.variables },
    [otherQueue, systemPriority, ...(reservation ? [reservation.rule] : [])],
  );
  return [...policy, ...openToEditors("volcano", KINDS)];
}
