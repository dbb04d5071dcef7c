import type * as z from "zod";
import { isCidr } from "../../base/addresses";
import { defaultsOf, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  addressing,
  annotations,
  anyText,
  dnsLabel,
  dnsName,
  duration,
  flag,
  freeLabels,
  listOf,
  matching,
  name,
  named,
  number,
  oneOf,
  quantity,
  renamedFrom,
  section,
  tags,
  text,
} from "../../schema/values";
import { quota } from "../quota/schema";
import { datasetAccess } from "./dataset-schema";

export const member = passThrough(
  matching(
    /^((user|group):\S(.*\S)?|serviceAccount:[a-z0-9-]+\/[a-z0-9.-]+)$/,
    "user:NAME, group:NAME or serviceAccount:NAMESPACE/NAME",
  ),
);

const permission = section({
  apiGroups: listOf(anyText('an API group, or "" for the core group')).describe('API groups; `""` is the core group.'),
  resources: listOf(text).describe("Resources, in the plural."),
  verbs: listOf(text).describe("Verbs such as `get`, `list` and `create`."),
}).meta({ id: "PermissionSpec" });

function byRole<Value extends z.ZodType>(value: Value) {
  return section({
    admins: value.optional().describe("For the built-in role `admin`."),
    editors: value.optional().describe("For the built-in role `edit`."),
    viewers: value.optional().describe("For the built-in role `view`."),
  });
}

const computeAmounts = section({
  cpu: quantity.optional().describe("Cores."),
  memory: quantity.optional().describe("Bytes."),
}).meta({ id: "ComputeAmounts" });

export const DEFAULT_REQUESTS = { cpu: "100m", memory: "128Mi" };

export const trafficSource = addressing(
  (source) => /^(ingress|monitoring|project:\S+|namespace:[a-z0-9-]{1,63})$/.test(source) || isCidr(source),
  "ingress, monitoring, project:NAME, namespace:NAME or a network such as 10.0.0.0/8",
);

const serviceAccount = section({
  role: oneOf("admin", "editor", "viewer").describe("What it may do in the project."),
  lifetime: withDefault(duration, "90d", "How long a token lasts; at least `10m`."),
  renewBefore: duration.optional().describe("An `up` this close to expiry renews it. Default: a third of its life."),
  overlap: withDefault(duration, "1d", "The first `up` this long after a renewal revokes the old token."),
  rotation: text.optional().describe("Change this text to issue a new token now."),
}).meta({ id: "ServiceAccountSpec" });

export const exemptFrom = listOf(
  oneOf("gpuRequests", "gpuGrants", "systemPriority", "projectLimits", "networkPolicies", "inlineVolumes"),
)
  .optional()
  .describe(
    "The admission rules that it is exempt from. Each exemption lets its members reach other projects' resources.",
  );

export const projectKeys = {
  namespace: dnsLabel.optional().describe("Changing it replaces the namespace. Default: the project's original name."),
  renamedFrom: renamedFrom
    .optional()
    .describe("Its former name. Its namespace and its contents stay unchanged as long as this key is set."),
  adopt: listOf(name)
    .optional()
    .describe(
      "The clusters where its namespace exists already. There, removing the project keeps the namespace and its contents.",
    ),
  labels: freeLabels.optional().describe("Further labels for its namespaces, such as a cost center. Default: none."),
  annotations: annotations.optional().describe("Annotations for its namespaces. Default: none."),
  borrowing: named(quota)
    .optional()
    .describe("By cluster with `queueing`: how much it may borrow beyond its quota. Default: as much as its quota."),
  weight: withDefault(
    number(0.001, 1000),
    1,
    "With `queueing`: its share of the organization's idle GPUs, beside other borrowers.",
  ),
  members: byRole(listOf(member))
    .optional()
    .describe("Who has each role: `user:`, `group:` or `serviceAccount:` names."),
  permissions: byRole(listOf(permission))
    .optional()
    .describe("Further rights, such as on custom resources. A role also gets those of the roles below it."),
  podSecurity: withDefault(oneOf("privileged", "baseline", "restricted"), "baseline", "Pod Security level."),
  containerDefaults: section({
    requests: withDefault(computeAmounts, DEFAULT_REQUESTS, "", "or the limit, where that is lower"),
    limits: computeAmounts.optional().describe("Default: none."),
  })
    .optional()
    .describe("What a container gets when it states no resources."),
  networkIsolation: withDefault(flag, true, "Refuses traffic from outside the namespace."),
  allowFrom: listOf(trafficSource)
    .optional()
    .describe("Who else may connect: `ingress`, `monitoring`, `project:NAME`, `namespace:NAME` or a CIDR."),
  allowTo: listOf(trafficSource)
    .optional()
    .describe("Limits egress to its own pods, DNS, the API and these, written as in `allowFrom`. Default: no limit."),
  exemptFrom,
  exclusiveStorageClasses: named(listOf(dnsName)).optional().describe("By cluster: classes closed to other projects."),
  serviceAccounts: named(serviceAccount)
    .optional()
    .describe("Accounts for automation, each with a kubeconfig per cluster."),
  tags: tags.optional(),
};

export const project = section({
  organization: name.optional().describe("The organization whose quota the project counts against."),
  clusters: named(quota)
    .optional()
    .describe(
      "A namespace in each, with these quotas. `pool/NAME` grants a pool's cards. A GPU resource left out is 0.",
    ),
  datasets: named(datasetAccess).optional().describe("A claim of each name, in the clusters that have the dataset."),
  ...projectKeys,
}).meta({ id: "ProjectSpec" });

export const wellKnownNamespaces = section({
  ingress: withDefault(listOf(dnsLabel), ["ingress-nginx", "traefik"]),
  monitoring: withDefault(listOf(dnsLabel), ["monitoring"]),
})
  .optional()
  .describe("The namespaces that `ingress` and `monitoring` mean in a project's `allowFrom` and `allowTo`.");

export const PROJECT_DEFAULTS = defaultsOf(projectKeys);
export const SERVICE_ACCOUNT_DEFAULTS = defaultsOf(serviceAccount);
export const NAMESPACE_DEFAULTS = defaultsOf(wellKnownNamespaces);
