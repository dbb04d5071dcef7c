import { getOwn, sortedEntries, sortedUnique } from "../../base/data";
import { quote } from "../../base/messages";
import { safeName } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import { checkRename, firstName } from "../../base/renaming";
import {
  DEVICE_PLUGIN_CONFIG_LABEL,
  EXCLUSIVE_TAINT,
  GPU_COUNT_LABEL,
  GPU_MODEL_LABEL,
  KEY_PREFIX,
  MIG_CONFIG_LABEL,
  POOL_LABEL,
} from "../../kubernetes/labels";
import type { PoolFacts, TaintSpec } from "../../spec";
import { findGpuModel } from "./catalog";
import { type PinnedDriver, planDriver } from "./driver";
import { exclusiveTaintValue, type Exclusivity, planExclusivity } from "./exclusivity";
import { devicePluginConfig, migConfig } from "./node-config";
import { POOL_DEFAULTS, TAINT_DEFAULTS } from "./schema";
import { type NodeGpus, planSharing, sharingMode } from "./sharing";

export interface Taint extends TaintSpec {
  readonly effect: NonNullable<TaintSpec["effect"]>;
}

/** A pool, with all that its nodes must carry. Nothing in it depends on another pool. */
export interface Pool {
  readonly name: string;
  readonly renamedFrom?: PoolFacts["renamedFrom"];
  /** The value of its nodes' pool label, which a rename keeps. */
  readonly label: string;
  readonly driver?: PinnedDriver;
  readonly size: { readonly min: number; readonly max: number };
  readonly nodes: readonly string[];
  /** In place of `nodes`: the labels by which its nodes are found. */
  readonly selector?: Readonly<Record<string, string>>;
  readonly gpus?: NodeGpus;
  /** Set with `fabric` too. */
  readonly rdma: boolean;
  readonly fabric?: string;
  readonly unlimitedMemlock?: boolean;
  readonly nvlinkDomain?: number;
  readonly provisioningClass?: string;
  readonly scratch?: PoolFacts["scratch"];
  readonly kvm?: boolean;
  readonly architecture?: PoolFacts["architecture"];
  readonly exclusiveTo?: Exclusivity;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
}

export const HAMI_LABELS = { gpu: "on" };
export const GPU_TAINT_VALUE = "present";
/** Its value is the fabric's name, or `NO_FABRIC` for a pool with `rdma: true`. */
export const RDMA_LABEL = `${KEY_PREFIX}rdma`;
export const NO_FABRIC = "true";

/**
 * AMD's operator selects nodes by this, and node discovery does not set it for a virtual function, as clouds offer. Helm
 * merges selectors, so the chart cannot be given another. A pool's own labels may override it.
 */
export const AMD_LABELS = { "feature.node.kubernetes.io/amd-gpu": "true" };

/** Labels that NVIDIA's stack writes; a program that owned them would fight it. */
const WRITTEN_BY_OPERATOR =
  /^nvidia\.com\/(gpu\.(present|product|count|replicas|sharing-strategy)|(mig|mps)\.capable|mig\.config\.state)$/;

const FOLLOWS_MODE = /^nvidia\.com\/gpu\.(product|count|memory|replicas|sharing-strategy)$/;

/** `catalogReport` is scoped to the user's own GPU models. */
export function planPool(
  facts: PoolFacts,
  report: ProblemReport,
  catalogReport = report.at("gpuModels"),
): Pool | undefined {
  const { name, renamedFrom, fabric, unlimitedMemlock, nvlinkDomain, provisioningClass } = facts;
  const rdma = fabric !== undefined || (facts.rdma ?? false);
  if (fabric !== undefined && facts.rdma !== undefined)
    report.at("rdma").error("The pool's fabric already decides which cards it offers.", "Remove this.");
  const exclusiveTo = planExclusivity(facts.exclusiveTo, report.at("exclusiveTo"));
  checkRename(name, renamedFrom, report);
  const label = safeName(firstName(name, renamedFrom));
  const size = typeof facts.size === "number" ? { min: facts.size, max: facts.size } : facts.size;
  if (size.min > size.max) report.at("size", "min").error(`${size.min} is above size.max (${size.max}).`, "Lower it.");

  const gpus = planGpus(facts, report, catalogReport);
  if (nvlinkDomain !== undefined) checkNvlink(gpus, report.at("nvlinkDomain").dependsOn(report.at("gpu")));
  const derived = {
    [POOL_LABEL]: label,
    ...(gpus && gpuLabels(gpus)),
    ...(rdma && { [RDMA_LABEL]: fabric ?? NO_FABRIC }),
  };
  checkLabels(facts.labels, derived, report.at("labels"));
  const taints = planTaints(facts, gpus, exclusiveTo && exclusiveTaintValue(exclusiveTo, label), report.at("taints"));
  const driver = planDriver(facts, gpus?.model, report);
  const labels = { ...(gpus?.model.vendor === "amd" && !gpus.isExternal && AMD_LABELS), ...facts.labels, ...derived };
  const isSelectorValid = checkSelector(facts, labels, report.at("selector"));
  if ((facts.gpu && !gpus) || !isSelectorValid) return report.markInvalid();
  const nodes = sortedUnique(facts.nodes ?? []);
  return {
    name,
    renamedFrom,
    label,
    driver,
    size,
    nodes,
    selector: facts.selector,
    gpus,
    rdma,
    fabric,
    unlimitedMemlock,
    nvlinkDomain,
    provisioningClass,
    scratch: facts.scratch,
    kvm: facts.kvm,
    architecture: facts.architecture,
    exclusiveTo,
    labels,
    taints,
  };
}

function planGpus(
  { gpu, gpuModels, sharing = {}, gpuConfig = POOL_DEFAULTS.gpuConfig }: PoolFacts,
  report: ProblemReport,
  catalogReport: ProblemReport,
): NodeGpus | undefined {
  if (gpu) {
    const profiles = [sharing.mig ?? []].flat().flatMap((layout) => Object.keys(layout));
    const model = findGpuModel(gpu.model, gpuModels, report.at("gpu", "model").dependsOn(catalogReport), profiles);
    const gpus = model && planSharing(model, gpu.count, sharing, report.at("sharing"));
    return gpus && gpuConfig === "external" ? { ...gpus, isExternal: true } : gpus;
  }
  if (sortedEntries({ ...sharing }).length === 0) return undefined;
  return report
    .at("sharing")
    .dependsOn(report.at("gpu"))
    .error("The pool has no GPUs to share.", "Say which cards it has, or remove sharing.");
}

function checkNvlink(gpus: NodeGpus | undefined, report: ProblemReport): void {
  if (!gpus?.model.multiNodeNvlink)
    report.error(
      gpus ? `NVLink does not join ${gpus.model.name} cards across nodes.` : "The pool has no GPUs.",
      "Remove this: it is for GB200 and GB300. To keep jobs in a rack, list the rack's label under topology.",
    );
  else if (sharingMode(gpus) !== "whole")
    report.error("A node serves one ComputeDomain, with whole cards.", "Remove this, or sharing.");
}

export const gpuModelLabel = (model: string): string => safeName(model.toLowerCase());

function gpuLabels(gpus: NodeGpus): Record<string, string> {
  const common = { [GPU_MODEL_LABEL]: gpuModelLabel(gpus.model.name), [GPU_COUNT_LABEL]: String(gpus.count) };
  if (gpus.model.vendor !== "nvidia" || gpus.isExternal) return common;
  const mig: Record<string, string> = gpus.model.mig ? { [MIG_CONFIG_LABEL]: migConfig(gpus).name } : {};
  // Whole cards need no label, and so work under a device plugin that someone else configures too.
  if (gpus.timeSlice ?? gpus.mps)
    return { ...common, ...mig, [DEVICE_PLUGIN_CONFIG_LABEL]: devicePluginConfig(gpus).name };
  if (!gpus.hami) return { ...common, ...mig };
  return {
    ...common,
    ...mig,
    ...HAMI_LABELS,
    "nvidia.com/gpu.deploy.device-plugin": "false",
    // The operator deletes the label above from a node that lacks this one.
    "feature.node.kubernetes.io/pci-10de.present": "true",
  };
}

function checkLabels(labels: PoolFacts["labels"], derived: Record<string, string>, report: ProblemReport): void {
  for (const [key, value] of sortedEntries(labels)) {
    if (
      key.startsWith(KEY_PREFIX) ||
      Object.hasOwn(derived, key) ||
      [MIG_CONFIG_LABEL, DEVICE_PLUGIN_CONFIG_LABEL].includes(key)
    ) {
      report.at(key).error("The pool derives this label from its settings.", "Remove it.");
    } else if (WRITTEN_BY_OPERATOR.test(key) || (key.startsWith("nvidia.com/gpu.deploy.") && value !== "false")) {
      report.at(key).error("The GPU operator writes this label.", `Remove it, and select on ${POOL_LABEL}.`);
    }
  }
}

function checkSelector(
  { selector, sharing, driver, gpuConfig }: PoolFacts,
  written: Pool["labels"],
  report: ProblemReport,
): boolean {
  if (!selector) return true;
  const remedy = "Select by a label that the nodes register with, such as that of their node group.";
  const entries = sortedEntries(selector);
  if (entries.length === 0) report.dependsOn(report).error("An empty selector would take every node.", remedy);
  const circular = entries.filter(
    ([key, value]) => key.startsWith(KEY_PREFIX) || (getOwn(written, key) ?? value) !== value,
  );
  for (const [key] of circular) report.at(key).error("The pool writes this label itself.", remedy);
  const configuresNodes =
    driver !== undefined || (gpuConfig !== "external" && sortedEntries({ ...sharing }).length > 0);
  for (const [key] of entries.filter(([it]) => configuresNodes && FOLLOWS_MODE.test(it)))
    report.at(key).warn("This label needs a running driver, and can change with the sharing mode.", remedy);
  return entries.length > 0 && circular.length === 0;
}

function planTaints(
  facts: PoolFacts,
  gpus: NodeGpus | undefined,
  exclusive: string | undefined,
  report: ProblemReport,
): Taint[] {
  const taints: Taint[] = [];
  const add = ({ key, value, effect = TAINT_DEFAULTS.effect }: TaintSpec) => {
    const isNew = !taints.some((other) => other.key === key && other.effect === effect);
    if (isNew) taints.push({ key, ...(value && { value }), effect });
    return isNew;
  };
  facts.taints?.forEach((taint, index) => {
    if (taint.key.startsWith(KEY_PREFIX))
      report.at(index).error(`Keys under ${KEY_PREFIX} are the library's.`, "Use another.");
    else if (!add(taint)) report.at(index).error(`${quote(taint.key)} is given twice with one effect.`, "Keep one.");
  });
  if (gpus && (facts.gpuTaint ?? POOL_DEFAULTS.gpuTaint)) add({ key: gpus.model.resource, value: GPU_TAINT_VALUE });
  if (exclusive) add({ key: EXCLUSIVE_TAINT, value: exclusive });
  return sortedUnique(taints);
}
