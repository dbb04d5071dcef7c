import type { AppObject } from "../bundle/app";
import { clusterQueue, KUEUE_GROUP, kueueObject, localQueue, queueResources } from "../kueue";
import { joinedName } from "../names";
import type { Hard } from "../tenancy/quota";
import type { Edge, TargetPlan } from "./edges";

const wideName = ({ name, namespace }: TargetPlan) => joinedName([name, namespace]);

/** In the order in which to make them. */
function queues(plan: TargetPlan, quotas: readonly Hard[], settings?: object): AppObject[] {
  const [name, resources] = [wideName(plan), queueResources(quotas).map(({ key, ...resource }) => resource)];
  return [
    kueueObject("ResourceFlavor", name, {}),
    clusterQueue(name, plan.namespace, name, resources, settings),
    localQueue(plan.name, plan.namespace, name),
  ];
}

/** Where the project has a queue already, a second would grant its quota twice. */
export const workerObjects = (plan: TargetPlan, quota: Hard, ownQueue: string | undefined): AppObject[] =>
  ownQueue === undefined ? queues(plan, [quota]) : [localQueue(plan.name, plan.namespace, ownQueue)];

export function workerLink({ sourceName }: Edge): AppObject {
  return kueueObject("MultiKueueCluster", sourceName, {
    clusterSource: { kubeConfig: { locationType: "Secret", location: sourceName } },
  });
}

export function managerObjects(plan: TargetPlan, workerQuotas: readonly Hard[]): AppObject[] {
  const name = wideName(plan);
  const parameters = { apiGroup: KUEUE_GROUP, kind: "MultiKueueConfig", name };
  return [
    kueueObject("MultiKueueConfig", name, { clusters: plan.edges.map(({ sourceName }) => sourceName) }),
    kueueObject("AdmissionCheck", name, { controllerName: `${KUEUE_GROUP}/multikueue`, parameters }),
    ...queues(plan, workerQuotas, { admissionChecksStrategy: { admissionChecks: [{ name }] } }),
  ];
}
