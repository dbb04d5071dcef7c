import { sortedEntries } from "../../base/data";
import { quote, suggest } from "../../base/messages";
import { safeName } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import { POOL_LABEL } from "../../kubernetes/labels";
import type { KubeObject } from "../../kubernetes/object";
import type { AutoscalingVmSpec, NeonVmSpec, VmDiskSpec } from "../../spec";
import { mayUse } from "../gpu/exclusivity";
import type { Pool } from "../gpu/pool";
import { LEAST_MILLI_CPUS, planBounds, type VmBounds } from "./bounds";
import { AGENT_PORTS, CONTROLLER_PORTS } from "./neonvm";
import { VM_DEFAULTS, VM_PORT_DEFAULTS } from "./schema";

export type VmSettings = Omit<AutoscalingVmSpec, "project" | "cluster">;

export interface VmContext {
  readonly namespace: string;
  readonly pools: readonly Pool[];
  readonly neonvm?: NeonVmSpec;
  /** Unknown for a namespace that someone else made. */
  readonly project?: {
    readonly name: string;
    readonly organization?: string;
    readonly podSecurity?: string;
    readonly isQueued?: boolean;
  };
}

export interface VmPlan {
  readonly object: KubeObject;
  readonly bounds: VmBounds;
}

const AGENT = "autoscaling.neon.tech";
const RUNNER_PORTS = {
  names: ["qmp", "qmp-manual", ...Object.keys(AGENT_PORTS)],
  numbers: [20184, 20187, ...Object.values(CONTROLLER_PORTS), ...Object.values(AGENT_PORTS)],
};
const RUNNER_DISKS = [
  "virtualmachineimages",
  "rootdisk",
  "runtime",
  "swapdisk",
  "sysfscgroup",
  "ssh-privatekey",
  "ssh-publickey",
  "ssh-authorized-keys",
  "tls",
];

/** The autoscaler agent owns these once the VM exists. */
export const SCALED_PATHS = ["spec.guest.cpus.use", "spec.guest.memorySlots.use"];

/** NeonVM refuses an edit to most of these, and applies the rest only to a new pod. */
const BOOT_PATHS = [
  ...["cpus.max", "memorySlots.max", "memorySlotSize", "rootDisk", "ports", "command", "env"].map(
    (path) => `spec.guest.${path}`,
  ),
  ...["disks", "enableAcceleration", "targetArchitecture", "nodeSelector", "extraInitContainers", "extraNetwork"].map(
    (path) => `spec.${path}`,
  ),
];

function findPool(
  { pool: wanted, architecture = "amd64", acceleration = VM_DEFAULTS.acceleration }: VmSettings,
  { pools, project }: VmContext,
  report: ProblemReport,
): Pool | undefined {
  const pool = pools.find(({ name }) => name === wanted);
  if (!pool)
    return report.error(
      `The cluster has no pool ${quote(wanted)}.`,
      suggest(
        wanted,
        pools.map(({ name }) => name),
        "Add one.",
      ),
    );
  if ((pool.architecture ?? architecture) !== architecture)
    report.error(
      `Pool ${quote(wanted)} is ${pool.architecture} and the VM ${architecture}, so it would stay pending.`,
      `Give the VM architecture: ${pool.architecture}, and an image for it.`,
    );
  if (acceleration && !pool.kvm)
    report.error(
      `Pool ${quote(wanted)} has no KVM, so the VM would stay pending.`,
      "If its nodes have /dev/kvm, give it kvm: true. Or set acceleration: false.",
    );
  if (project && !mayUse(pool, { project: project.name, organization: project.organization }))
    report.error(`Pool ${quote(wanted)} is exclusive to another project.`, "Use another.");
  if (pool.gpus)
    report.warn(
      "A VM cannot use GPUs, and other pods' scheduler does not see its size.",
      "Give VMs a pool of their own.",
    );
  return pool;
}

function diskOf(name: string, { mountPath, size, inMemory, configMap, fromSecret }: VmDiskSpec, report: ProblemReport) {
  if (RUNNER_DISKS.includes(name)) report.error("NeonVM has a disk of this name.", "Use another.");
  if ([size, configMap, fromSecret].filter((it) => it !== undefined).length !== 1)
    report.dependsOn(report).error("A disk has one source.", "Give size, configMap or fromSecret.");
  const empty = size !== undefined && { [inMemory ? "tmpfs" : "emptyDisk"]: { size: String(size) } };
  return {
    name,
    mountPath,
    ...empty,
    ...(configMap && { configMap: { name: configMap } }),
    ...(fromSecret && { secret: { secretName: fromSecret } }),
  };
}

function portsOf({ ports }: VmSettings, report: ProblemReport) {
  const own = sortedEntries(ports).map(([name, { port, protocol = VM_PORT_DEFAULTS.protocol }]) => {
    if (RUNNER_PORTS.names.includes(name) || RUNNER_PORTS.numbers.includes(port))
      report.at(name).error("NeonVM uses this name or number itself.", "Use another.");
    return { name, port, protocol: protocol.toUpperCase() };
  });
  return [...Object.entries(AGENT_PORTS).map(([name, port]) => ({ name, port, protocol: "TCP" })), ...own];
}

/** In the forms that NeonVM writes back. */
const cpusOf = (milli: number) => (milli % 1000 === 0 ? milli / 1000 : `${milli}m`);
const memoryOf = (mebibytes: number) => (mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`);
const unlessEmpty = <T>(items: T[] | undefined) => (items?.length ? items : undefined);

export function planVm(name: string, spec: VmSettings, context: VmContext, report: ProblemReport): VmPlan | undefined {
  const { project, namespace } = context;
  if (project && project.podSecurity !== "privileged") {
    report.error(
      `A VM's pod is privileged, and project ${quote(project.name)} would refuse it.`,
      "Give the project podSecurity: privileged.",
    );
  }
  if (project?.isQueued)
    report.error(
      "The cluster's queues do not list NeonVM's devices, so the VM would stay pending forever.",
      "Use a cluster without queueing.",
    );
  const pool = findPool(spec, context, report.at("pool"));
  const bounds = planBounds(spec, context.neonvm ?? {}, report);
  const ports = portsOf(spec, report.at("ports"));
  const disks = sortedEntries(spec.disks).map(([key, disk]) => diskOf(key, disk, report.at("disks", key)));
  if (!pool || !bounds) return undefined;

  const { milliCpus, slots, slotMebibytes, ceiling } = bounds;
  const end = (which: "min" | "max") => ({
    cpu: String(cpusOf(milliCpus[which])),
    mem: memoryOf(slots[which] * slotMebibytes),
  });
  const targets = JSON.stringify({
    loadAverageFractionTarget: spec.loadTarget,
    memoryUsageFractionTarget: spec.memoryTarget,
  });
  const metadata = {
    name: safeName(name, 48),
    namespace,
    labels: { [`${AGENT}/enabled`]: "true", ...(spec.migration && { [`${AGENT}/auto-migration-enabled`]: "true" }) },
    annotations: {
      [`${AGENT}/bounds`]: JSON.stringify({ min: end("min"), max: end("max") }),
      ...(targets !== "{}" && { [`${AGENT}/config`]: targets }),
    },
  };
  const guest = {
    // This range can never change, so it is wide. The annotation holds the bounds.
    cpus: { min: cpusOf(LEAST_MILLI_CPUS), use: cpusOf(milliCpus.min), max: ceiling.cpus },
    memorySlots: { min: 1, use: slots.min, max: ceiling.slots },
    memorySlotSize: memoryOf(slotMebibytes),
    rootDisk: { image: spec.image, size: spec.diskSize?.toString() },
    command: unlessEmpty(spec.command),
    env: unlessEmpty(sortedEntries(spec.env).map(([key, value]) => ({ name: key, value }))),
    ports,
  };
  const vm = {
    guest,
    schedulerName: "autoscale-scheduler",
    // The controller adds a term to any node affinity, which then restricts nothing.
    nodeSelector: { [POOL_LABEL]: pool.label },
    tolerations: unlessEmpty(pool.taints.map(({ key, value, effect }) => ({ key, value, effect }))),
    disks: unlessEmpty(disks),
    extraInitContainers: unlessEmpty(spec.initContainers),
    extraNetwork: spec.migration ? { enable: true } : undefined,
    enableAcceleration: spec.acceleration ?? VM_DEFAULTS.acceleration,
    targetArchitecture: spec.architecture,
  };
  return {
    bounds,
    object: { apiVersion: "vm.neon.tech/v1", kind: "VirtualMachine", metadata, spec: vm, immutable: BOOT_PATHS },
  };
}
