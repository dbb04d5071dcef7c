import { builtClusterKeys } from "../../../src/model/infra/cluster-schema";
import { antiAffinityKey, drainTimeoutKey, nodeKeys, nodeSettings } from "../../../src/model/infra/machine-schema";
import { amounts } from "../../../src/model/quota/schema";
import { defaultsOf, optIn, withDefault } from "../../../src/schema/defaults";
import { passThrough } from "../../../src/schema/pass-through";
import {
  duration,
  listOf,
  named,
  numberRange,
  oneOf,
  renamedFrom,
  secret,
  section,
  text,
  url,
  wholeNumber,
} from "../../../src/schema/values";

/** The keys of the platform file that only OpenStack has. */

const auth = section({
  url: passThrough(url("https", "http")).describe("Keystone's address."),
  username: passThrough(text).optional().describe("With `password` and `project`."),
  password: secret.optional().describe("The user's password."),
  project: passThrough(text).optional().describe("The OpenStack project's name."),
  userDomain: withDefault(text, "Default"),
  projectDomain: text.optional().describe("Default: the user's domain."),
  applicationCredentialId: passThrough(text)
    .optional()
    .describe("In place of a user, with `applicationCredentialSecret`."),
  applicationCredentialSecret: secret.optional().describe("The application credential's secret."),
}).meta({ id: "OpenStackLogin" });

export const BASIC_ROLE = "member";
export const OCTAVIA_ROLE = "load-balancer_member";

export const cloudUserKeys = {
  roles: listOf(text)
    .optional()
    .describe(`Its roles. Default: \`${BASIC_ROLE}\`, and \`${OCTAVIA_ROLE}\` where that exists.`),
  rotation: text.optional().describe("Change this text to issue a new application credential."),
  overlap: withDefault(duration, "1d", "The first `up` this long after a rotation revokes the old one."),
};

const tenant = section({
  ...cloudUserKeys,
  quota: amounts
    .optional()
    .describe("Its `servers`, `networks` and `publicIps` become OpenStack quotas. Default: the organization's."),
  renamedFrom: renamedFrom.optional().describe("Keeps the tenant of a renamed project. Default: the project's."),
}).meta({ id: "TenantSpec" });

export const openStackRegion = section({
  cloud: text.optional().describe("An entry of clouds.yaml. With neither this nor `auth`, the `OS_*` variables apply."),
  auth: auth.optional().describe("Credentials from the stack's secrets."),
  regionName: text
    .optional()
    .describe("The region in Keystone's catalog. Default: that of the credentials, or the only one."),
  caFile: text.optional().describe("Path of a private CA's certificate."),
  guestEndpointType: oneOf("public", "internal", "admin")
    .optional()
    .describe(
      "The catalog's interface for nodes and for tenants' `cloudsYaml`. Default: the credentials' if that is `internal` or `admin`, and otherwise `public`. Changing it restarts the cloud controller and Cinder CSI.",
    ),
  externalNetwork: text
    .optional()
    .describe("The network of routers' gateways and public IPs. Default: the only external one."),
  vlans: section({
    physicalNetwork: text.describe("Neutron's name for it. Changing it replaces every network."),
    ranges: listOf(numberRange(1, 4094).meta({ id: "VlanRange" })).describe(
      "The IDs to choose from. A network keeps the one that it has.",
    ),
  })
    .optional()
    .describe("Makes each network a VLAN with the lowest free ID. Default: tenant networks."),
  tenants: named(tenant)
    .optional()
    .describe("Projects that get an OpenStack project, a user and an application credential."),
})
  .meta({ id: "OpenStackSpec" })
  .describe("An OpenStack region.");

export const openStackClusterKeys = {
  ...builtClusterKeys,
  controlPlane: section({
    flavor: text.describe("One of the region's flavors, with 2 CPUs and 2Gi or more."),
    size: withDefault(wholeNumber(1, 5), 3, "1, 3 or 5. A single node cannot be upgraded or replaced."),
    loadBalancer: withDefault(
      oneOf("octavia", "kube-vip"),
      "octavia",
      "What gives these nodes one address. `kube-vip` needs no Octavia. Cannot change.",
    ),
    ...nodeKeys,
    antiAffinity: antiAffinityKey("soft"),
    drainTimeout: drainTimeoutKey(),
  })
    .meta({ id: "ControlPlaneSpec" })
    .optional()
    .describe("The control-plane nodes of a cluster on OpenStack."),
  cni: withDefault(
    oneOf("cilium", "none"),
    "cilium",
    "With `none`, kube-proxy runs and you bring a CNI. Cannot change.",
  ),
  auditLog: optIn("Logs who did what, on the control-plane nodes. Changing it replaces them."),
  nodeSettings: nodeSettings.optional().describe("For all nodes. Changing them replaces the nodes."),
  joinTimeout: withDefault(duration, "30m", "How long a server gets to become a node."),
  credentials: section({
    user: withDefault(
      oneOf("dedicated", "current"),
      "dedicated",
      "Whose application credential the cluster gets: a new user's, which needs an admin, or that of the user who runs Pulumi.",
    ),
    ...cloudUserKeys,
    applicationCredentialId: passThrough(text)
      .optional()
      .describe("One that you created, in place of `user` and `roles`."),
    applicationCredentialSecret: secret.optional().describe("That application credential's secret."),
  })
    .meta({ id: "ClusterCredentialsSpec" })
    .optional()
    .describe("How the cloud controller and Cinder CSI log in. A rotation renews the kubeconfig too."),
};

export const OPENSTACK_AUTH_DEFAULTS = defaultsOf(auth);
export const OPENSTACK_CLUSTER_DEFAULTS = defaultsOf(openStackClusterKeys);
