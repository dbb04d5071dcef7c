/** Translates the steps of our guards into their effect on the cluster. */
import { valueAt } from "../base/data";
import { OWNER_ANNOTATION } from "../kubernetes/labels";
import { TENANT_POLICY_PREFIX } from "../model/admission/policies";
import { dynamicType, shortTypeOf, typeOf } from "../state/record";
import type { Summary } from "../state/summary";
import type { Step } from "./preview";
import { hasRole } from "./resource-roles";

/** Deleting these destroys nothing. The first two are deleted when a node's maintenance ends. */
const BOOKKEEPING = [
  "Cordon",
  "Drain",
  "ApiEndpoints",
  "CrdWait",
  "ProjectGate",
  "RemovalGuard",
  "VolumeReservation",
].map(dynamicType);

/** Other levels make another Topology, to which its flavors have moved by then. */
const isTopology = ({ before }: Step) => valueAt(before?.inputs, ["object", "kind"]) === "Topology";

const isBookkeeping = (step: Step) =>
  BOOKKEEPING.includes(typeOf(step.urn)) || isTopology(step) || hasRole(step, "bookkeeping");

/** These policies are deleted with a cluster's last tenant. */
const isTenantPolicy = ({ urn }: Step) =>
  shortTypeOf(urn).startsWith("ValidatingAdmissionPolicy") && urn.includes(`/${TENANT_POLICY_PREFIX}`);

const isOwner = ({ urn }: Step) => typeOf(urn) === dynamicType("NamespaceOwner");

function isNamespaceOf(owner: Step, { urn, before }: Step): boolean {
  const isNamespace = typeOf(urn) === "kubernetes:core/v1:Namespace";
  const { namespace, owners } = owner.before?.inputs ?? {};
  const metadata = before?.inputs?.metadata;
  const maker = valueAt(metadata, ["annotations", OWNER_ANNOTATION]);
  return isNamespace && valueAt(metadata, ["name"]) === namespace && Array.isArray(owners) && owners.includes(maker);
}

function isAdoptedNow({ before }: Step, after: Summary | undefined): boolean {
  const { cluster, namespace } = before?.inputs ?? {};
  const { clusters = [], namespace: present } = after ?? {};
  return namespace === present && clusters.some((it) => it.adopted && it.cluster === cluster);
}

/**
 * The deletions and replacements that matter. Our namespaces have `retainOnDelete`, but their `NamespaceOwner` deletes
 * them. If the state has lost a namespace, the owner's step is listed in its place.
 */
export function destructiveSteps(all: readonly Step[], after: Summary | undefined): Step[] {
  const steps = all.filter(
    (it) => ["delete", "replace"].includes(it.action) && !isBookkeeping(it) && !isTenantPolicy(it),
  );
  const deleting = steps.filter((it) => isOwner(it) && !it.before?.retainOnDelete && !isAdoptedNow(it, after));
  return steps.flatMap((step) => {
    if (isOwner(step)) return deleting.includes(step) && !steps.some((it) => isNamespaceOf(step, it)) ? step : [];
    const isDeleted = step.before && deleting.some((owner) => isNamespaceOf(owner, step));
    return isDeleted ? { ...step, before: step.before && { ...step.before, retainOnDelete: false } } : step;
  });
}
