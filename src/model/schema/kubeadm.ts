/** The settings of a cluster that is built on a network. Those that only kubeadm on OpenStack has are refused on Azure. */
import * as z from "zod";
import { evict, serverKeys } from "./compute";
import { cloudUserKeys } from "./region";
import {
  address,
  cidr,
  dnsName,
  duration,
  flag,
  listOf,
  matching,
  named,
  oneOf,
  section,
  text,
  url,
  version,
  wholeNumber,
} from "./values";

const nodeSettings = section({
  registryMirrors: named(
    listOf(url("https", "http")),
    z.string().regex(/^[a-z0-9][a-z0-9.-]*(:\d+)?$/, "a registry such as docker.io"),
  )
    .optional()
    .describe("By registry: where containerd tries first."),
  dns: listOf(address).optional().describe("Name servers. Default: the network's."),
  timeZone: matching(/^[\w+-]+(\/[\w+-]+)*$/, "a time zone such as Europe/London")
    .optional()
    .describe("Default: the image's."),
  timeServers: listOf(dnsName).optional().describe("NTP servers. Default: the image's."),
  sysctls: named(
    matching(/^\S(.*\S)?$/, "a value on one line"),
    z.string().regex(/^\w[\w./-]*$/, "a key such as vm.max_map_count"),
  )
    .optional()
    .describe("Kernel parameters."),
  maxPods: wholeNumber(10, 250).optional().describe("Most pods on a node. Default: 110."),
  sshKeys: listOf(
    matching(/^(ssh|ecdsa|sk)-[\w@.-]+ [A-Za-z0-9+/=]+( .*)?$/, "a public key on one line, as in id_ed25519.pub"),
  )
    .optional()
    .describe("For emergencies; opens SSH to the network. Edits reach new nodes only."),
}).meta({ id: "NodeSettings" });

const nodeKeys = {
  ...serverKeys,
  nodeSettings: nodeSettings.optional().describe("Laid over the cluster's. Changing them replaces the nodes."),
  drainTimeout: duration
    .optional()
    .describe("How long a node's pods get to leave before the run stops. Default: `10m`."),
};

export const builtPoolKeys = {
  version: version
    .optional()
    .describe("Holds the pool back during an upgrade, by up to three minors. Default: the cluster's."),
  ...nodeKeys,
  evict: evict.optional(),
  maxUnavailable: wholeNumber(1).optional().describe("How many nodes are replaced at once. Default: 1."),
};

export const kubeadmKeys = {
  controlPlane: section({
    flavor: text.describe("One of the region's flavors, with 2 CPUs and 2Gi or more."),
    size: wholeNumber(1, 5).optional().describe("1, 3 or 5. A single node cannot be upgraded or replaced. Default: 3."),
    ...nodeKeys,
  })
    .meta({ id: "ControlPlaneSpec" })
    .optional()
    .describe("The control-plane nodes of a cluster on OpenStack."),
  api: section({
    public: flag.optional().describe("Gives it a public address. Cannot change. Default: true."),
    allowedCidrs: listOf(cidr)
      .optional()
      .describe("Who may reach it besides its own network. Include where Pulumi runs. Default: everyone."),
    address: matching(/^[a-z0-9][a-z0-9.-]*(:\d{1,5})?$/, "HOST or HOST:PORT")
      .optional()
      .describe("Where the kubeconfig points instead, such as the near end of a tunnel."),
    names: listOf(dnsName)
      .optional()
      .describe("Further names and addresses in its certificate. Changing them replaces the control plane."),
  })
    .meta({ id: "ApiSpec" })
    .optional()
    .describe("How the API server is reached."),
  podCidr: cidr.optional().describe("Cannot change. Each node takes a /24. Default: `100.64.0.0/16`."),
  serviceCidr: cidr.optional().describe("Cannot change. Default: `100.65.0.0/16`."),
  cni: oneOf("cilium", "none")
    .optional()
    .describe("With `none`, kube-proxy runs and you bring a CNI. Cannot change. Default: `cilium`."),
  auditLog: flag
    .optional()
    .describe("Logs who did what, on the control-plane nodes. Changing it replaces them. Default: false."),
  nodeSettings: nodeSettings.optional().describe("For all nodes. Changing them replaces the nodes."),
  joinTimeout: duration.optional().describe("How long a server gets to become a node. Default: `30m`."),
  credentials: section(cloudUserKeys)
    .meta({ id: "ClusterCredentialsSpec" })
    .optional()
    .describe("The cluster's own OpenStack user. A rotation renews the kubeconfig too."),
  deletionProtection: flag
    .optional()
    .describe(
      "Refuses to remove the cluster, its bundle or a whole pool until an `up` has turned this off. Default: false.",
    ),
};
