/** What tenants may not do on a cluster with quota by pool, with RoCE networks, or with KubeRay. */
import { NETWORKS_ANNOTATION } from "../fabric/fabric";
import { literal, type Rule } from "./policy";

/** Kueue queues none of these owners' children, since it takes them for a part of the owner. */
const QUEUED_OWNERS =
  "^(.*Job|JobSet|LeaderWorkerSet|Ray(Cluster|Service)|AppWrapper|Deployment|ReplicaSet|StatefulSet)$";

export const forgedOwner: Rule = {
  name: "forgedOwner",
  exemption: "projectLimits",
  bindsOnlyMembers: true,
  violations: `it.metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false) && o.kind.matches(${literal(QUEUED_OWNERS)})).map(o, o.kind + " " + o.name)`,
  message:
    "As a part of {}, this would run without queueing, on any pool. Remove the owner reference, or its controller: true.",
};

const NETWORK_ANNOTATIONS = [NETWORKS_ANNOTATION, "v1.multus-cni.io/default-network"];
/** Where NeonVM keeps the network that its VMs' pods join. */
const OPEN_NAMESPACES = '[request.namespace, "neonvm-system"]';
const FOREIGN_IN_LIST = `text.findAll("[^, ]*/").exists(prefix, !${OPEN_NAMESPACES}.exists(own, prefix == own + "/"))`;
/** Multus reads JSON keys in any letter case, and with escapes. */
const FOREIGN_IN_JSON = String.raw`text.replace(" ", "").replace("\"namespace\":\"" + request.namespace + "\"", "").replace("\"namespace\":\"neonvm-system\"", "").matches("(?i)pace\"|\\\\")`;

export const foreignNetwork: Rule = {
  name: "foreignNetwork",
  exemption: "networkPolicies",
  violations: `${literal(NETWORK_ANNOTATIONS)}.map(key, it.metadata.?annotations[?key].orValue("")).filter(text, text.contains("{") ? ${FOREIGN_IN_JSON} : ${FOREIGN_IN_LIST})`,
  message: "{} names a network of another namespace. Use one of this project's, which `gpu-platform workload` prints.",
};
