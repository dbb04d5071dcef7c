/** What a tenant may not do to its namespace, and to what is in it besides pods. */
import { KUEUE_GROUP } from "../scheduling/kueue-objects";
import { DATASET_LABEL, DECLARED_LABEL, EGRESS_POLICY, LOCAL_QUOTA, TENANT_OBJECT } from "../../kubernetes/labels";
import { DEVICES_OF_CLASS } from "../quota/device-classes";
import { grantLabel, isolationLabel } from "./labels";
import { DEVICE_VARIABLES } from "./pod-rules";
import { hasLabel, literal, matching, WRITES, type Rule } from "./policy";

const CHANGES = [...WRITES, "DELETE"];
const isWriteOf = (...resources: string[]) =>
  `request.operation != "DELETE" && request.resource.resource in ${literal(resources)}`;

export const OBJECT_RESOURCES = [
  matching("", ["resourcequotas", "resourcequotas/status", "limitranges", "persistentvolumeclaims"], CHANGES),
  matching("networking.k8s.io", ["networkpolicies"], CHANGES),
  matching(KUEUE_GROUP, ["localqueues"], CHANGES),
  matching("", ["configmaps", "secrets", "services"]),
  matching("resource.k8s.io", ["resourceclaims", "resourceclaimtemplates"]),
];

const labelled = (key: string) => `${literal(key)} in version.metadata.?labels.orValue({})`;
const IS_PLATFORM_OBJECT = [
  `request.resource.resource in ["resourcequotas", "limitranges", "networkpolicies"] && version.metadata.name in ${literal([TENANT_OBJECT, LOCAL_QUOTA, EGRESS_POLICY])}`,
  `request.resource.resource == "localqueues" && ${labelled(DECLARED_LABEL)}`,
  // A tenant's own claim may have the label too, copied from a dataset's.
  `request.resource.resource == "persistentvolumeclaims" && ${labelled(DATASET_LABEL)} && version.spec.?volumeName.orValue("").startsWith("dataset-")`,
].join(" || ");

const platformObject: Rule = {
  name: "platformObject",
  exemption: "projectLimits",
  bindsOnlyMembers: true,
  when: `variables.versions.exists(version, ${IS_PLATFORM_OBJECT})`,
  // Only the new version counts as a violation. If the old one did too, every update would be excused as pre-existing.
  violations: 'it == variables.versions[0] ? [request.kind.kind + " " + it.metadata.name] : []',
  message:
    "{} is managed by the platform. Have the platform team change the project, or make an object of your own under another name.",
};

const opens = (direction: "ingress" | "egress", peers: string) =>
  `(${hasLabel(isolationLabel(direction))} && it.spec.?${direction}.orValue([]).exists(rule, size(rule.?${peers}.orValue([])) == 0 || rule.${peers}.exists(peer, has(peer.ipBlock) || has(peer.namespaceSelector))) ? ["${direction}"] : [])`;

/** NetworkPolicies are additive, so a second one widens ours without touching it. */
const widerNetworkPolicy: Rule = {
  name: "widerNetworkPolicy",
  exemption: "networkPolicies",
  bindsOnlyMembers: true,
  when: isWriteOf("networkpolicies"),
  violations: `it.spec != variables.versions[0].spec ? [] : ${opens("ingress", "from")} + ${opens("egress", "to")}`,
  message:
    "This policy would open the project's {} beyond its namespace. Give each rule only podSelector peers, and have the platform team add others to allowFrom or allowTo.",
};

export const externalAddress: Rule = {
  name: "externalAddress",
  exemption: "networkPolicies",
  bindsOnlyMembers: true,
  when: isWriteOf("services"),
  violations: "it.spec.?externalIPs.orValue([])",
  message:
    "With externalIPs, this Service would receive all of the cluster's traffic to {}. Use type: LoadBalancer, or an Ingress.",
};

const deviceVariableKey: Rule = {
  name: "deviceVariableKey",
  exemption: "gpuRequests",
  when: isWriteOf("configmaps", "secrets"),
  violations: `${literal(DEVICE_VARIABLES)}.filter(key, key in it.?data.orValue({}))`,
  message:
    "Through envFrom, the key {} would let a pod choose its own GPUs. Remove it, and ask for cards under resources.limits.",
};

const IS_CLAIM = isWriteOf("resourceclaims", "resourceclaimtemplates");
const REQUESTS = "(has(it.spec.spec) ? it.spec.spec : it.spec).?devices.?requests.orValue([])";
/** v1beta1 has on the request itself what later versions have under `exactly`. */
const ALTERNATIVES = "(has(r.firstAvailable) ? r.firstAvailable : [r.?exactly.orValue(r)])";

const deviceClassGrant: Rule = {
  name: "deviceClassGrant",
  exemption: "gpuGrants",
  when: IS_CLAIM,
  violations: `${REQUESTS}.map(r, ${ALTERNATIVES}.map(one, one.deviceClassName).filter(name, !((name + ${literal(grantLabel(DEVICES_OF_CLASS))}) in variables.labels)).join(", ")).filter(found, found != "")`,
  message:
    "This project is granted no devices of class {} on this cluster. Ask for a GPU under resources.limits, or have the platform team grant the class.",
};

const adminAccess: Rule = {
  name: "adminAccess",
  exemption: "gpuGrants",
  when: IS_CLAIM,
  violations: `${REQUESTS}.filter(r, r.?exactly.orValue(r).?adminAccess.orValue(false)).map(r, r.name)`,
  message: "Request {} would reach devices that others are using. Remove adminAccess.",
};

export const OBJECT_RULES: readonly Rule[] = [
  platformObject,
  widerNetworkPolicy,
  externalAddress,
  deviceVariableKey,
  deviceClassGrant,
  adminAccess,
];

/** Both subresources can write labels too. */
export const NAMESPACE_RESOURCES = [
  matching("", ["namespaces", "namespaces/status", "namespaces/finalize"], ["UPDATE", "DELETE"]),
];

const PLATFORM_KEYS =
  "(^|[.])gpu-platform/|^pod-security[.]kubernetes[.]io/|^resource[.](kubernetes|k8s)[.]io/admin-access$|^multicluster-scheduler$";

function changedKeys(field: "labels" | "annotations"): string {
  const [now, before] = ["it", "dyn(oldObject)"].map((version) => `${version}.metadata.?${field}.orValue({})`);
  const changed = `${now}.filter(k, ${before}[?k] != ${now}[?k]) + ${before}.filter(k, !(k in ${now}))`;
  return `(${changed}).filter(k, k.matches(${literal(PLATFORM_KEYS)}))`;
}

/** No exemption lifts these, since the labels hold the exemptions. */
export const NAMESPACE_RULES: readonly Rule[] = [
  {
    name: "platformLabel",
    bindsOnlyMembers: true,
    violations: `${changedKeys("labels")} + ${changedKeys("annotations")}`,
    message: "{} is managed by the platform. Have the platform team change the project, or use a key of your own.",
  },
  {
    name: "deletion",
    bindsOnlyMembers: true,
    // The garbage collector deletes what has an owner that is gone.
    violations: 'request.operation == "DELETE" || has(it.metadata.ownerReferences) ? [it.metadata.name] : []',
    message:
      "Namespace {} is managed by the platform. Delete what is in it, or have the platform team remove the project.",
  },
];
