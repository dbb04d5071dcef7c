import { z } from "zod";
import { defaultsOf, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  address,
  dnsName,
  duration,
  flag,
  listOf,
  matching,
  named,
  objectName,
  oneOf,
  quantity,
  section,
  text,
  url,
  uuid,
  version,
  wholeNumber,
} from "../../schema/values";
import { poolSize } from "../gpu/schema";

/** The keys of machines that a cloud creates, for each cloud that does. */

const image = section({
  id: passThrough(uuid).optional().describe("Exactly this image, in place of a search."),
  distro: text.optional().describe("Such as `ubuntu`."),
  version: text.optional().describe("The distribution's version, such as `24.04`."),
  gpuDriver: flag
    .optional()
    .describe(
      "Requires an image with a driver for the flavor's GPUs. Default: required, except for NVIDIA pools of a cluster.",
    ),
  repin: text.optional().describe("Change this text to move to the newest match."),
}).meta({ id: "ImageSpec" });

export const antiAffinityKey = (defaultValue: "none" | "soft") =>
  withDefault(
    oneOf("none", "soft", "hard"),
    defaultValue,
    "Keeps servers on different hosts. Changing it replaces them.",
  );

/** The keys shared by compute pools, node pools and control planes. */
export const serverKeys = {
  image: image.optional().describe("The newest match is pinned. Another image replaces every server."),
  bootVolume: section({
    size: quantity.describe("Such as `200Gi`."),
    type: text.optional().describe("A Cinder volume type; on Azure, `managed` or `ephemeral`. Default: the cloud's."),
  })
    .meta({ id: "BootVolumeSpec" })
    .optional()
    .describe("Boots from a volume that is deleted with the server. Changing it replaces every server."),
  antiAffinity: antiAffinityKey("none"),
  zone: text.optional().describe("The availability zone. Changing it replaces every server."),
  replace: listOf(text)
    .optional()
    .describe("Rebuilds these, by name, once. To rebuild one again, take its name out for one `up`."),
};

const port = section({
  network: text.describe("The name or ID of a Neutron network that exists, such as a rail's provider network."),
  vnicType: withDefault(
    oneOf("normal", "direct", "direct-physical", "baremetal"),
    "normal",
    "`direct` is an SR-IOV virtual function, and `direct-physical` a whole card.",
  ),
  portSecurity: flag
    .optional()
    .describe(
      "False lets pods use addresses of their own, as on a RoCE rail. Only the network's owner may set it. Default: the network's.",
    ),
}).meta({ id: "PortSpec" });

export const ports = named(port, objectName)
  .optional()
  .describe("On OpenStack: further network ports for each server, by name. Changing them replaces every server.");

export const PORT_DEFAULTS = defaultsOf(port);

export const evict = listOf(text).describe("Servers to remove, by name. The pool is that much smaller than its size.");

export const drainTimeoutKey = (...exceptions: string[]) =>
  withDefault(duration, "10m", "How long a node's pods get to leave before the run stops.", ...exceptions);

export const DEFAULT_DRAIN_TIMEOUT = drainTimeoutKey().defaultValue;

export const nodeSettings = section({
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
  maxPods: withDefault(wholeNumber(10, 250), 110, "Most pods on a node.", "on Azure, AKS chooses"),
  systemReserved: section({
    cpu: withDefault(quantity, "200m", "CPUs that pods cannot request."),
    memory: withDefault(quantity, "512Mi", "Memory that pods cannot use."),
  })
    .meta({ id: "SystemReservedSpec" })
    .optional()
    .describe("What is kept for the kubelet, containerd and the operating system."),
  sshKeys: listOf(
    passThrough(
      matching(/^(ssh|ecdsa|sk)-[\w@.-]+ [A-Za-z0-9+/=]+( .*)?$/, "a public key on one line, as in id_ed25519.pub"),
    ),
  )
    .optional()
    .describe("For emergencies; opens SSH to the network. Edits reach new nodes only."),
}).meta({ id: "NodeSettings" });

/** For the nodes of a pool or of a control plane. */
export const nodeKeys = {
  ...serverKeys,
  nodeSettings: nodeSettings.optional().describe("Merged over the cluster's. Changing them replaces the nodes."),
};

export const sizeKey = poolSize
  .optional()
  .describe(
    "On a network: how many nodes it has, before `evict`; on Azure, `{ min, max }` autoscales. With `selector`: how many nodes quotas may count on, or the bounds of its autoscaler.",
  );

export const builtPoolKeys = {
  flavor: text
    .optional()
    .describe(
      "On a network: one of the region's flavors, which gives `gpu` and the price. Changing it replaces every node.",
    ),
  size: sizeKey,

  version: version
    .optional()
    .describe("Keeps the pool on an older Kubernetes, by up to three minor versions. Default: the cluster's."),
  ...nodeKeys,
  evict: evict.optional(),
  maxUnavailable: withDefault(wholeNumber(1), 1, "How many nodes are replaced at once."),
};

export const BUILT_POOL_DEFAULTS = defaultsOf(builtPoolKeys);
