import * as z from "zod";
import { defaultsOf, withDefault } from "../../schema/defaults";
import { cidr, named, objectName, oneOf, section, wholeNumber } from "../../schema/values";

const interfaceName = z.string().regex(/^[A-Za-z0-9][\w.-]{0,14}$/, "a network interface's name, such as ens1f0");

const fabric = section({
  type: oneOf("infiniband", "roce").describe("Decides which of the nodes' cards pods are offered."),
  rails: named(cidr, interfaceName)
    .optional()
    .describe(
      "For RoCE: by the nodes' interface, the range that pods get their addresses from. Running pods keep theirs.",
    ),
  mtu: wholeNumber(576, 9216).optional().describe("For RoCE: that of pods' interfaces. Default: the nodes'."),
  addressesPerNode: withDefault(
    wholeNumber(2, 1024),
    16,
    "For RoCE: each node's block of each rail's range, and so the most pods on a node that use the fabric.",
  ),
  driver: withDefault(
    oneOf("host", "doca"),
    "host",
    "The cards' driver: the nodes' own, with GPUDirect by DMA-BUF; or NVIDIA's DOCA-OFED, with `nvidia-peermem`. Changing it reloads the cards' and the GPUs' drivers.",
    "on Azure, `doca`",
  ),
}).meta({ id: "FabricSpec" });

export const fabrics = named(fabric, objectName).describe("RDMA networks by name. A pool joins one with `fabric`.");

export const FABRIC_DEFAULTS = defaultsOf(fabric);
