import * as z from "zod";
import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import {
  anyKey,
  dnsName,
  either,
  flag,
  isScalarText,
  labelKey,
  labels,
  labelValue,
  listOf,
  matching,
  name,
  named,
  number,
  oneOf,
  quantity,
  renamedFrom,
  satisfying,
  section,
  text,
  wholeNumber,
} from "../../schema/values";
import { driverRollout, driverVersion } from "./driver-schema";
import { longestNameIn } from "./node-ranges";
import { VENDOR_NAMES } from "./vendors";
import { VNPU_TEMPLATE } from "./vnpu";

const migProfile = section({
  computeSlices: wholeNumber(1).describe("Compute slices that one instance takes."),
  memorySlices: wholeNumber(1).describe("Memory slices that one instance takes."),
  maxCount: wholeNumber(1).optional().describe("Most instances on a card. Default: as many as fit."),
  mediaExclusive: optIn("Takes media engines of which the card has one set."),
}).meta({ id: "MigProfileSpec" });

const gpuModel = section({
  vendor: oneOf(...VENDOR_NAMES).describe("Decides the resource name, the taint and the operator."),
  memory: quantity.optional().describe("Memory of one card. HAMi needs it."),
  resource: labelKey.optional().describe("The resource that pods ask for. Default: the vendor's."),
  minDriver: driverVersion.optional().describe("The oldest NVIDIA driver that runs it. Default: any."),
  maxDriver: driverVersion.optional().describe("The newest driver, or branch, that runs it. Default: any."),
  maxMpsClients: withDefault(wholeNumber(0, 48), 48, "Most MPS shares of a card."),
  multiNodeNvlink: optIn("NVLink joins its cards across nodes, so a pool may have `nvlinkDomain`."),
  mig: section({
    computeSlices: wholeNumber(1).describe("Compute slices of a card."),
    memorySlices: wholeNumber(1).describe("Memory slices of a card."),
    profiles: named(migProfile, anyKey).describe("Profiles by name, such as `1g.10gb`."),
  })
    .optional()
    .describe("The card's MIG geometry. Default: no MIG."),
  vnpu: section({
    cores: wholeNumber(1).describe("AI cores of a chip."),
    templates: listOf(matching(VNPU_TEMPLATE, "a template such as vir05_1c_16g")).describe("Those that the chip has."),
  })
    .optional()
    .describe("How an Ascend chip divides into vNPUs. Default: it does not."),
}).meta({ id: "GpuModelSpec" });

export const gpuModels = named(gpuModel).describe("GPU models to add to the built-in catalog, or to redefine.");

export const gpu = section({
  model: text.describe(
    "A model of the catalog, such as `H100-80GB`; or the card as nvidia-smi or a node's label spells it.",
  ),
  count: wholeNumber(1, 64).describe("Physical cards in each node."),
}).meta({ id: "GpuSpec" });

const migLayout = named(wholeNumber(1, 64), anyKey).meta({ id: "MigLayout" });

const hami = section({
  tasksPerGpu: withDefault(wholeNumber(1, 100), 10, "Most pods on one card."),
  memoryOvercommit: withDefault(number(1), 1, "Offers this many times a card's memory."),
  coreOvercommit: withDefault(number(1), 1, "Offers this many times a card's cores."),
  besideDevicePlugin: optIn("Accepts NVIDIA pools without HAMi in the same cluster, which upstream calls fragile."),
}).meta({ id: "HamiSpec" });

const sharing = section({
  mig: either("a map of profiles to counts, or a list with one such map per card", migLayout, listOf(migLayout))
    .optional()
    .describe("Instances per card by profile, as in `{ 1g.10gb: 7 }`; or one layout per card, `{}` leaving it whole."),
  migStrategy: withDefault(
    oneOf("mixed", "single"),
    "mixed",
    "`single` offers the slices as `nvidia.com/gpu`, and needs one profile on every card. The bundle has one strategy per cluster.",
  ),
  timeSlice: wholeNumber(2, 1000).optional().describe("Shares per card, or per MIG instance. They are not isolated."),
  mps: wholeNumber(2, 48).optional().describe("Equal MPS shares per card."),
  renameByDefault: withDefault(
    flag,
    true,
    "Offers the shares of `timeSlice` or `mps` as `nvidia.com/gpu.shared`. With `false` they keep the name `nvidia.com/gpu`, and share its quota with whole cards.",
  ),
  hami: hami.optional().describe("HAMi vGPUs: pods ask for memory and cores."),
  vnpu: named(wholeNumber(1, 64), anyKey)
    .optional()
    .describe("Ascend's static vNPUs per chip by template, as in `{ vir05_1c_16g: 4 }`. You make them on the host."),
}).meta({ id: "SharingSpec" });

export const taint = section({
  key: labelKey.describe("The taint's key."),
  value: labelValue.optional().describe("Its value. Default: none."),
  effect: withDefault(oneOf("NoSchedule", "PreferNoSchedule", "NoExecute"), "NoSchedule"),
}).meta({ id: "TaintSpec" });

const nodeRange = satisfying(
  (entry) => dnsName.safeParse(longestNameIn(entry)).success,
  "a node's name, of lower-case letters, digits, inner dashes and dots; or a range such as dgx-[001-036]",
);

/** One range needs no list around it, which spares it the quotes that YAML wants inside brackets. */
export const nodeRanges = z.preprocess((value) => (isScalarText(value) ? [value] : value), listOf(nodeRange));

export const poolSize = either(
  "a number of nodes, or { min, max }",
  wholeNumber(0, 5000),
  section({ min: wholeNumber(0, 5000).describe("Fewest nodes."), max: wholeNumber(1, 5000).describe("Most nodes.") }),
).meta({ id: "PoolSize" });

const exclusiveTo = either(
  "a project's name, a list of them, or { organization: NAME }",
  name,
  listOf(name),
  section({ organization: name.describe("All of this organization's projects.") }),
).meta({ id: "ExclusiveTo" });

/** The keys that mean the same wherever a pool's nodes come from. */
export const poolSettings = {
  gpu: gpu.optional().describe("The cards in each node. Default: none, a pool of CPU nodes."),
  sharing: sharing.optional().describe("How pods share a card. Changing MIG evicts GPU pods. Default: whole GPUs."),
  gpuConfig: withDefault(
    oneOf("managed", "external"),
    "managed",
    "With `external`, `sharing` only describes the nodes, and the pool writes no label that configures their cards. Changing it can evict GPU pods.",
  ),
  fabric: text.optional().describe("Which of the cluster's `fabrics` its nodes are on. Default: none."),
  rdma: optIn("In place of `fabric`: offers all of the nodes' Mellanox cards to pods, and sets up no network."),
  unlimitedMemlock: withDefault(
    flag,
    false,
    "Says that containerd on its nodes has `LimitMEMLOCK=infinity`, as RDMA needs.",
    "on OpenStack, where the library sets that, true",
  ),
  nvlinkDomain: wholeNumber(2, 1000)
    .optional()
    .describe(
      "How many nodes share one NVLink rack: 18 for NVL72. Jobs get a rack and a ComputeDomain. Default: none.",
    ),
  provisioningClass: dnsName
    .optional()
    .describe(
      "The class of ProvisioningRequest by which Kueue asks the pool's autoscaler for a job's nodes, so that `topology` holds here too. Default: none.",
    ),
  scratch: section({
    path: matching(
      /^(\/(?!\.\.?(\/|$))[\w.-]+)+$/,
      "an absolute path such as /mnt/nvme, with no slash at its end",
    ).describe("Where the nodes have mounted their disks."),
  })
    .meta({ id: "ScratchSpec" })
    .optional()
    .describe("Offers its nodes' local disks as the storage class `scratch-POOL`. Their data goes with the node."),
  kvm: flag.optional().describe("Its nodes can run VMs. Default: only on bare metal."),
  labels: labels.optional().describe("Further node labels."),
  taints: listOf(taint).optional().describe("Further node taints."),
  gpuTaint: withDefault(flag, true, "Keeps other pods off with a taint such as `nvidia.com/gpu`."),
  exclusiveTo: exclusiveTo
    .optional()
    .describe(
      "Whose pods alone may run here: a project, a list of projects, or `{ organization: NAME }`. Default: shared.",
    ),
  driver: driverVersion
    .optional()
    .describe("Pins the pool's NVIDIA driver. Changing it evicts GPU pods. Default: the bundle's."),
  driverRollout: driverRollout.optional().describe("How a change of `driver` reaches the nodes."),
  renamedFrom: renamedFrom
    .optional()
    .describe("Its former name. Its nodes, their names and their label stay unchanged as long as this key is set."),
};

/** What tenancy and bundles need to know about a pool, as plain data. */
export const poolFacts = section({
  name: name.describe("The pool's name in its cluster."),
  size: poolSize.describe("How many nodes it has, or can have."),
  nodes: listOf(dnsName).optional().describe("The nodes' names, where they are known."),
  selector: labels.optional().describe("The labels that its nodes have of their own, if it selects them."),
  architecture: oneOf("amd64", "arm64").optional().describe("The nodes' `kubernetes.io/arch`, where it is known."),
  ...poolSettings,
  gpuModels: gpuModels.optional(),
}).meta({ id: "PoolFacts" });

export const GPU_MODEL_DEFAULTS = defaultsOf(gpuModel);
export const HAMI_DEFAULTS = defaultsOf(hami);
export const SHARING_DEFAULTS = defaultsOf(sharing);
export const TAINT_DEFAULTS = defaultsOf(taint);
export const POOL_DEFAULTS = defaultsOf(poolSettings);
