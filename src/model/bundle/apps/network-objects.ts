/** The network operator's custom resources: its operands, each fabric's cards, and each rail's addresses. */
import { sortedEntries } from "../../../base/data";
import { safeName } from "../../../base/names";
import type { KubeObject } from "../../../kubernetes/object";
import { matching } from "../../admission/policy";
import { foreignNetwork } from "../../admission/training-rules";
import { type Fabric, fabricsOf, MELLANOX_API } from "../../fabric/fabric";
import { FABRIC_DEFAULTS } from "../../fabric/schema";
import { RDMA_SHARES, rdmaResourceOf } from "../../gpu/offers";
import { NO_FABRIC, RDMA_LABEL } from "../../gpu/pool";
import type { AppContext, BundleTarget } from "../app";
import { nodeTolerations } from "../tolerations";
import { policyForProjects } from "./tenant-access";

export interface OperandPins {
  readonly chart: string;
  /** Pinned, since a new one reloads the cards' kernel modules. */
  readonly doca: string;
}

const MELLANOX = "15b3";
const CLUSTER_POLICY = "nic-cluster-policy";
/** The operator puts a NicNodePolicy's name into those of its DaemonSets. */
const MAX_POLICY_NAME = 30;

const fabricsIn = ({ clusterGpus, settings }: BundleTarget) => fabricsOf(clusterGpus.pools, settings.fabrics);

export const hasRails = (target: BundleTarget): boolean => fabricsIn(target).some(({ rails }) => rails.length > 0);
export const hasFabrics = (target: BundleTarget): boolean => fabricsIn(target).length > 0;

const operand = ({ image }: AppContext, name: string, version: string) => ({
  repository: image("nvcr.io/nvidia/mellanox"),
  image: name,
  version,
});
const released = (context: AppContext, name: string, { chart }: OperandPins) =>
  operand(context, name, `network-operator-v${chart}`);

/** Without more than the vendor, a node's ordinary Mellanox card would be handed out too. */
function selectorsOf(fabric: Fabric | undefined): object {
  const vendors = [MELLANOX];
  if (fabric?.type === "roce")
    return { vendors, linkTypes: ["ether"], ifNames: fabric.rails.map(({ master }) => master) };
  return fabric ? { vendors, linkTypes: ["infiniband"] } : { vendors };
}

const addressesPerNode = (fabric: Fabric) => fabric.addressesPerNode ?? FABRIC_DEFAULTS.addressesPerNode;

/** `fabric` is undefined for the pools with `rdma: true`. */
function devicePlugin(fabric: Fabric | undefined, context: AppContext, pins: OperandPins) {
  const [resourcePrefix, resourceName] = rdmaResourceOf({ fabric: fabric?.name }).split("/");
  // The scheduler then sends a node no more pods than it has addresses for.
  const rdmaHcaMax = fabric?.type === "roce" ? addressesPerNode(fabric) : RDMA_SHARES;
  const selectors = selectorsOf(fabric);
  return {
    ...released(context, "k8s-rdma-shared-dev-plugin", pins),
    config: JSON.stringify({ configList: [{ resourcePrefix, resourceName, rdmaHcaMax, selectors }] }),
  };
}

function clusterPolicy(context: AppContext, pins: OperandPins): KubeObject {
  const onRdmaPools = { matchExpressions: [{ key: RDMA_LABEL, operator: "Exists" }] };
  const spec = {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onRdmaPools] } },
    tolerations: nodeTolerations(context.clusterGpus),
    // A section may stand in this policy or in the node policies, and not in both.
    ...(!hasFabrics(context) && { rdmaSharedDevicePlugin: devicePlugin(undefined, context, pins) }),
    ...(hasRails(context) && {
      nvIpam: released(context, "nvidia-k8s-ipam", pins),
      secondaryNetwork: {
        cniPlugins: released(context, "plugins", pins),
        ...(!context.has("multus") && { multus: released(context, "multus-cni", pins) }),
      },
    }),
  };
  return { apiVersion: MELLANOX_API, kind: "NicClusterPolicy", metadata: { name: CLUSTER_POLICY }, spec };
}

function nodePolicy(fabric: Fabric | undefined, context: AppContext, pins: OperandPins): KubeObject {
  const facts = context.clusterPlan.facts.fabric;
  const env = sortedEntries(facts.driverEnv).map(([name, value]) => ({ name, value }));
  const ofedDriver = { ...operand(context, "doca-driver", pins.doca), ...(env.length > 0 && { env }) };
  return {
    apiVersion: MELLANOX_API,
    kind: "NicNodePolicy",
    metadata: { name: fabric ? safeName(`fabric-${fabric.name}`, MAX_POLICY_NAME) : "rdma" },
    spec: {
      nodeSelector: { [RDMA_LABEL]: fabric?.name ?? NO_FABRIC },
      tolerations: nodeTolerations(context.clusterGpus),
      rdmaSharedDevicePlugin: devicePlugin(fabric, context, pins),
      ...(fabric && (fabric.driver ?? facts.driver) === "doca" && { ofedDriver }),
    },
    after: [CLUSTER_POLICY],
  };
}

function addressPools(fabric: Fabric, namespace: string): KubeObject[] {
  const onFabric = { matchExpressions: [{ key: RDMA_LABEL, operator: "In", values: [fabric.name] }] };
  return fabric.rails.map(({ addressPool, cidr }) => ({
    apiVersion: "nv-ipam.nvidia.com/v1alpha1",
    kind: "IPPool",
    metadata: { name: addressPool, namespace },
    spec: { subnet: cidr, perNodeBlockSize: addressesPerNode(fabric), nodeSelector: { nodeSelectorTerms: [onFabric] } },
    after: [CLUSTER_POLICY],
    lateCrd: "ippools.nv-ipam.nvidia.com",
  }));
}

/** In place of the chart's rule, which labels every node with a Mellanox card. */
function cardRule(devices: readonly string[]): KubeObject {
  const matchFeatures = [
    {
      feature: "pci.device",
      matchExpressions: { device: { op: "In", value: devices }, vendor: { op: "In", value: [MELLANOX] } },
    },
  ];
  const labels = { [`feature.node.kubernetes.io/pci-${MELLANOX}.present`]: "true" };
  return {
    apiVersion: "nfd.k8s-sigs.io/v1alpha1",
    kind: "NodeFeatureRule",
    metadata: { name: "gpu-platform-fabric" },
    spec: { rules: [{ name: "fabric cards", labels, matchFeatures }] },
  };
}

export function networkObjects(context: AppContext, namespace: string, pins: OperandPins): KubeObject[] {
  const fabrics = fabricsIn(context);
  if (fabrics.length === 0) return [clusterPolicy(context, pins)];
  const { pciDevices } = context.clusterPlan.facts.fabric;
  const hasBareRdma = context.clusterGpus.pools.some(({ rdma, fabric }) => rdma && fabric === undefined);
  return [
    clusterPolicy(context, pins),
    ...[...(hasBareRdma ? [undefined] : []), ...fabrics].map((fabric) => nodePolicy(fabric, context, pins)),
    ...fabrics.flatMap((fabric) => addressPools(fabric, namespace)),
    ...(pciDevices ? [cardRule(pciDevices)] : []),
    ...(hasRails(context) ? policyForProjects("networks", [matching("", ["pods"])], {}, [foreignNetwork]) : []),
  ];
}
