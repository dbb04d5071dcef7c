import { isIpv4, isIpv4Cidr } from "../../base/addresses";
import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  addressing,
  anyKey,
  either,
  listOf,
  name,
  named,
  oneOf,
  onOrOff,
  portRange,
  secret,
  section,
  tags,
  text,
  wholeNumber,
} from "../../schema/values";
import { evict, ports, serverKeys } from "./machine-schema";

const firewallRule = section({
  protocol: oneOf("tcp", "udp", "icmp", "any").describe("The protocol to allow."),
  port: portRange.optional().describe("One, or a range such as `6817-6819`. Default: all."),
  from: listOf(
    addressing(
      (it) => it === "pool" || it === "network" || isIpv4Cidr(it),
      "pool, network, or an IPv4 network such as 10.0.0.0/8",
    ),
  ).describe("CIDRs, `pool` for its own servers, or `network` for its network."),
}).meta({ id: "FirewallRuleSpec" });

const powerKeys = {
  power: withDefault(onOrOff(), "on", "A stopped server keeps its GPUs and its quota."),
  reboot: section({
    trigger: text.describe("Change this text to reboot."),
    hard: optIn("Cuts the power instead of asking the guest."),
  })
    .meta({ id: "RebootSpec" })
    .optional()
    .describe("Reboots running servers once."),
};

export const computePoolKeys = {
  project: name.optional().describe("The project whose organization it counts against. Default: the network's."),
  flavor: text.describe("One of the region's flavors. Changing it replaces every server."),
  size: wholeNumber(0, 5000).describe("How many servers it has, before `evict`."),
  ...serverKeys,
  evict: evict.optional(),
  ports,
  firewall: listOf(firewallRule).optional().describe("Ingress rules. All egress is allowed. Default: no ingress."),
  publicIps: optIn("Gives each server a floating IP."),
  allowedAddresses: listOf(addressing((it) => isIpv4(it) || isIpv4Cidr(it), "an IPv4 address or network"))
    .optional()
    .describe("Allowed address pairs: further addresses that the servers may use."),
  userData: either("some text, or { secret: KEY }", text, secret)
    .optional()
    .describe("For cloud-init. Edits reach new servers only."),
  keyPair: passThrough(text).optional().describe("A Nova key pair of the region's user. Edits reach new servers only."),
  ...powerKeys,
  servers: named(
    section({ ...powerKeys, power: onOrOff().optional().describe("Default: the pool's.") }).meta({ id: "ServerSpec" }),
    anyKey,
  )
    .optional()
    .describe("Settings for single servers, by name."),
  renamedFrom: name
    .optional()
    .describe("The pool's former name, so that it keeps its servers. It can go after one `up`."),
  tags: tags.optional(),
};

export const computePool = section({
  network: name.describe("Changing it replaces every server."),
  ...computePoolKeys,
}).meta({ id: "ComputePoolSpec" });

export const COMPUTE_POOL_DEFAULTS = defaultsOf(computePoolKeys);
