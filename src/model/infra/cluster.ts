import type { ClusterAccess, ClusterSpec, GpuHostsSpec } from "../../spec";
import type { FabricFacts } from "../fabric/fabric";
import type { NetworkInfo } from "./network";
import type { Flavor } from "./region";

/** What the core and the shared apps know about a cluster. They never ask which cloud it is in. */

export interface ApiFacts {
  readonly network: NetworkInfo;
  readonly isPublic: boolean;
  /** Empty: everyone. */
  readonly allowedCidrs: readonly string[];
  /** Whether its own network gets in, whatever `allowedCidrs` says. */
  readonly allowsOwnNetwork: boolean;
  /** Set where the kubeconfig points elsewhere, such as at a tunnel. */
  readonly overriddenAddress: string | undefined;
}

/** Machines that belong to the cluster itself, and to none of its pools. */
export interface SystemNodes {
  readonly role: "controlPlane" | "systemPool";
  readonly size: number;
  readonly flavor: Flavor;
  /** The nodes that `replace` names. */
  readonly toReplace: readonly string[];
}

/** No fact is optional, so a cloud that forgets one does not compile. */
export interface ClusterFacts {
  /** How to reach a cluster that someone else built, where the file says so. */
  readonly access: ClusterAccess | undefined;
  /** Whether we create and delete it, which is independent of its cloud. */
  readonly isBuiltHere: boolean;
  readonly cloudName: string | undefined;
  /** The CIDRs of its network, its pods and its services, as far as they are known. */
  readonly addressRanges: readonly string[];
  readonly api: ApiFacts | undefined;
  readonly systemNodes: SystemNodes | undefined;
  /** With `bundle`, the bundle must install Cilium. */
  readonly cni: "bundle" | "provided";
  readonly has: {
    /** Known to come with the cluster. */
    readonly metricsServer: boolean;
    /** The cloud serves Services of type LoadBalancer. */
    readonly loadBalancers: boolean;
    /** The API server reaches pods through konnectivity. */
    readonly apiTunnel: boolean;
    readonly selfSignedKubelets: boolean;
  };
  /** Whether a node must reboot to switch MIG on or off, as cloud VMs do. */
  readonly rebootsForMig: boolean;
  /** How its usual GPU nodes differ from stock Ubuntu with containerd. */
  readonly gpuHosts: Pick<GpuHostsSpec, "runtime" | "driver" | "toolkit">;
  readonly fabric: FabricFacts;
}

/** A cloud's plan for one cluster. */
export interface CloudCluster<Details = unknown> {
  readonly facts: ClusterFacts;
  /** What only that cloud reads. */
  readonly details: Details;
}

export interface ClusterPlan<Details = unknown> extends CloudCluster<Details> {
  /** The ID of its cloud. */
  readonly cloud: string;
  readonly project?: string;
}

export interface ClusterRequest<Network> {
  /** Its original name. No cloud can rename a cluster. */
  readonly name: string;
  readonly spec: ClusterSpec;
  readonly network: Network;
  readonly organization: string | undefined;
  /** Set if the program brings its own Kubernetes provider. */
  readonly hasProvider?: boolean;
  readonly now: number;
}
