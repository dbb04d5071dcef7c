/** A cluster's RDMA fabrics, and the pools on each. */
import { getOwn, sortedEntries } from "../../base/data";
import { joinedName } from "../../base/names";
import type { KubeObject } from "../../kubernetes/object";
import type { ClusterSpec, FabricSpec } from "../../spec";
import type { Pool } from "../gpu/pool";
import { FABRIC_DEFAULTS } from "./schema";

/** What a cloud decides about its clusters' fabrics. */
export interface FabricFacts {
  readonly hasRoce: boolean;

  readonly driver: NonNullable<FabricSpec["driver"]>;
  /** The environment of the DOCA-OFED driver's container. */
  readonly driverEnv: Readonly<Record<string, string>>;
  /** Set where ordinary nodes have Mellanox cards too: the PCI device IDs of the fabric's. */
  readonly pciDevices: readonly string[] | undefined;
  /** What NCCL must be told about its machines. */
  readonly ncclEnv: Readonly<Record<string, string>>;
}

export const USUAL_FABRIC_FACTS: FabricFacts = {
  hasRoce: true,

  driver: FABRIC_DEFAULTS.driver,
  driverEnv: {},
  pciDevices: undefined,
  ncclEnv: {},
};

export interface Rail {
  /** The nodes' interface. */
  readonly master: string;
  readonly cidr: string;
  /** The name of its IPPool. */
  readonly addressPool: string;
}

export interface Fabric extends Omit<FabricSpec, "rails"> {
  readonly name: string;
  readonly rails: readonly Rail[];
  readonly pools: readonly Pool[];
}

export const MELLANOX_API = "mellanox.com/v1alpha1";
export const NETWORKS_ANNOTATION = "k8s.v1.cni.cncf.io/networks";

/** Those that one of these pools is on. */
export function fabricsOf(pools: readonly Pool[], declared: ClusterSpec["fabrics"]): Fabric[] {
  return sortedEntries(declared).flatMap(([name, spec]) => {
    const members = pools.filter(({ fabric }) => fabric === name);
    const rails = sortedEntries(spec.type === "roce" ? spec.rails : {}).map(([master, cidr]) => ({
      master,
      cidr,
      addressPool: joinedName([name, master]),
    }));
    return members.length > 0 ? { ...spec, name, rails, pools: members } : [];
  });
}

export const usesDoca = ({ fabric }: Pool, declared: ClusterSpec["fabrics"], facts: FabricFacts): boolean => {
  const spec = getOwn(declared, fabric ?? "");
  return spec !== undefined && (spec.driver ?? facts.driver) === "doca";
};

/** A MacvlanNetwork is cluster-scoped, and its NetworkAttachmentDefinition takes its name. */
export const networkName = (namespace: string, { name }: Fabric, { master }: Rail): string =>
  joinedName([namespace, name, master]);

/** One network for each rail, in a project's namespace. */
export function projectNetworks(namespace: string, fabric: Fabric): KubeObject[] {
  return fabric.rails.map((rail) => ({
    apiVersion: MELLANOX_API,
    kind: "MacvlanNetwork",
    metadata: { name: networkName(namespace, fabric, rail) },
    spec: {
      networkNamespace: namespace,
      master: rail.master,
      mode: "bridge",
      mtu: fabric.mtu,
      ipam: JSON.stringify({ type: "nv-ipam", poolName: rail.addressPool }),
    },
  }));
}
