import * as z from "zod";
import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  anyKey,
  dnsLabel,
  dnsName,
  flag,
  image,
  labels,
  listOf,
  matching,
  name,
  named,
  number,
  oneOf,
  quantity,
  section,
  tags,
  text,
  wholeNumber,
} from "../../schema/values";

const fraction = (min = 0) => number(min, 1);
const bounds = section({ min: quantity.describe("The lower bound."), max: quantity.describe("The upper bound.") }).meta(
  {
    id: "Bounds",
  },
);

export const neonvm = section({
  computeUnit: withDefault(
    section({ cpus: quantity.describe("Such as `250m`."), memory: quantity.describe("Such as `1Gi`.") }),
    { cpus: "250m", memory: "1Gi" },
    "The step in which VMs scale.",
  ),
  watermark: fraction(0.01)
    .optional()
    .describe("Above this share of a node, VMs that may migrate are moved away. Default: the scheduler's 0.9."),
  scoring: section({
    minUsageScore: fraction().optional().describe("An empty node's score. Default: the scheduler's 0.5."),
    scorePeak: fraction().optional().describe("The fullness that scores best. Default: the scheduler's 0.8."),
    maxUsageScore: fraction().optional().describe("A full node's score. Default: the scheduler's 0."),
    randomize: flag.optional().describe("Adds noise to the scores. Default: as the scheduler ships, on."),
  })
    .optional()
    .describe("How the scheduler ranks nodes."),
  ignoredNamespaces: listOf(dnsLabel).optional().describe("Namespaces of placeholder pods, which do not count as use."),
  metrics: section({ labels: labels.optional().describe("The labels by which your Prometheus selects monitors.") })
    .optional()
    .describe("Scrapes the stack's metrics. Needs the Prometheus operator."),
})
  .meta({ id: "NeonVmSpec" })
  .describe("Installs NeonVM, its scheduler and its agent. Implied by an autoscaling VM in a platform file.");

export const DEFAULT_CEILING_SLOTS = 64;

const disk = section({
  mountPath: matching(/^\/\S*$/, "an absolute path").describe("Where the guest sees it."),
  size: quantity.optional().describe("An empty disk of this size, which ends with the VM."),
  inMemory: optIn("Makes that a tmpfs."),
  configMap: passThrough(dnsName).optional().describe("In place of `size`: a ConfigMap's files."),
  fromSecret: passThrough(dnsName).optional().describe("In place of `size`: a Secret's files."),
}).meta({ id: "VmDiskSpec" });

const port = section({
  port: wholeNumber(1, 65535).describe("Its number."),
  protocol: withDefault(oneOf("tcp", "udp"), "tcp"),
}).meta({ id: "VmPortSpec" });

const initContainer = section({
  name: dnsLabel.describe("Its name."),
  image: passThrough(image).describe("Its image."),
  command: listOf(passThrough(text)).optional().describe("Default: the image's."),
}).meta({ id: "VmInitContainerSpec" });

export const vmKeys = {
  pool: name.describe("The pool to run on. It must have `kvm`."),
  image: passThrough(image).describe(
    "An image made by vm-builder. Changing it, or anything that the guest boots with, replaces the VM.",
  ),
  diskSize: quantity.optional().describe("Of the root disk. Default: the image's."),
  cpus: bounds.optional().describe("With `memory`: the bounds of scaling. They change live."),
  memory: bounds.optional().describe("In multiples of `memorySlot`."),
  computeUnits: section({
    min: wholeNumber(1).describe("The lower bound."),
    max: wholeNumber(1).describe("The upper bound."),
  })
    .optional()
    .describe("The bounds in the cluster's units, in place of `cpus` and `memory`."),
  ceiling: section({
    cpus: withDefault(wholeNumber(1, 512), 16),
    memory: quantity.optional().describe(`Default: ${DEFAULT_CEILING_SLOTS} slots.`),
  })
    .optional()
    .describe("How far the bounds can ever be raised. Changing it replaces the VM."),
  memorySlot: withDefault(quantity, "1Gi", "The step in which memory is added."),
  loadTarget: number(0.01, 1.99).optional().describe("The load per CPU to aim for. Default: the agent's 0.9."),
  memoryTarget: number(0.01, 0.99)
    .optional()
    .describe("The share of memory in use to aim for. Default: the agent's 0.75."),
  command: listOf(passThrough(text)).optional().describe("Default: the image's."),
  env: named(passThrough(text), anyKey)
    .optional()
    .describe("Environment variables for the command. For secrets, use a disk."),
  ports: named(
    port,
    z.string().regex(/^[a-z]([a-z0-9-]{0,13}[a-z0-9])?$/, "up to 15 lower-case letters, digits and inner dashes"),
  )
    .optional()
    .describe("By name: the ports that reach the guest."),
  disks: named(
    disk,
    z.string().regex(/^[a-z]([a-z0-9-]{0,30}[a-z0-9])?$/, "up to 32 lower-case letters, digits and inner dashes"),
  )
    .optional()
    .describe("Further disks, by name."),
  initContainers: listOf(initContainer).optional().describe("Run on the host, in order, before the guest boots."),
  migration: optIn("Lets the scheduler move it off a full node, and gives it an address that survives that."),
  acceleration: withDefault(flag, true, "False emulates the CPU, slowly, and needs no KVM."),
  architecture: oneOf("amd64", "arm64").optional().describe("Default: NeonVM's `amd64`."),
  tags: tags.optional(),
};

export const autoscalingVm = section({
  project: name.describe("The project in whose namespace it runs. Its `podSecurity` must be `privileged`."),
  cluster: name.describe("One of the project's clusters."),
  ...vmKeys,
}).meta({ id: "AutoscalingVmSpec" });

export const NEONVM_DEFAULTS = defaultsOf(neonvm);
export const VM_DEFAULTS = defaultsOf(vmKeys);
export const VM_PORT_DEFAULTS = defaultsOf(port);
