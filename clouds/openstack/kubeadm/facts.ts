import { sortedUnique } from "../../../src/base/data";
import type { ProblemReport } from "../../../src/base/problems";
import { USUAL_FABRIC_FACTS } from "../../../src/model/fabric/fabric";
import type { CloudCluster, ClusterFacts, ClusterRequest } from "../../../src/model/infra/cluster";
import { type CloudPool, type PoolRequest, requireFlavorAndSize } from "../../../src/model/infra/pool";
import type { OpenStackNetwork } from "../rules/region";
import { namesToReplace } from "../rules/servers";
import { KUBE_VIP } from "./kube-vip";
import { type KubeadmPlan, type NodeSetPlan, planKubeadm, planPoolServers } from "./plan";

/** Describes a kubeadm cluster and its pools to the core. */

function factsOf(plan: KubeadmPlan): ClusterFacts {
  const { network, controlPlane, isPublic, allowedCidrs = [] } = plan;
  return {
    access: undefined,
    isBuiltHere: true,
    cloudName: plan.cloudName,
    addressRanges: [network.cidr, plan.podCidr, plan.serviceCidr],
    api: { network, isPublic, allowedCidrs, allowsOwnNetwork: true, overriddenAddress: plan.apiAddress },
    systemNodes: {
      role: "controlPlane",
      size: controlPlane.servers.length,
      flavor: controlPlane.flavor,
      toReplace: namesToReplace(controlPlane),
    },
    cni: plan.bringsOwnCni ? "provided" : "bundle",
    has: { metricsServer: false, loadBalancers: true, apiTunnel: false, selfSignedKubelets: true },
    rebootsForMig: false,
    gpuHosts: {},
    fabric: USUAL_FABRIC_FACTS,
  };
}

export function planOpenStackCluster(
  request: ClusterRequest<OpenStackNetwork>,
  report: ProblemReport,
): CloudCluster<KubeadmPlan> | undefined {
  const plan = planKubeadm(request, report);
  return plan && { facts: factsOf(plan), details: plan };
}

export function planOpenStackPool(
  { name, spec, cluster }: PoolRequest<KubeadmPlan>,
  report: ProblemReport,
): CloudPool<NodeSetPlan> | undefined {
  const sized = requireFlavorAndSize(spec, report);
  const plan = sized && planPoolServers(name, sized, cluster, report);
  if (!plan) return undefined;
  const { gpu, hourlyPrice, bareMetal, name: flavor } = plan.flavor;
  const nodes = sortedUnique(plan.servers.map((server) => server.name));
  const { gpuModels } = cluster.network.region;
  return {
    derived: {
      nodes,
      size: nodes.length,
      gpu,
      gpuModels,
      kvm: spec.kvm ?? bareMetal,
      ...((spec.fabric !== undefined || spec.rdma) && { unlimitedMemlock: spec.unlimitedMemlock ?? true }),
      ...(plan.flavor.architecture === "aarch64" && { architecture: "arm64" }),
    },
    machines: { flavor, hourlyPrice, isStopped: false, isSpot: false, toReplace: namesToReplace(plan) },
    details: plan,
  };
}

/** What cannot change once the cluster exists. State holds these keys. */
export function fixedSettings(plan: KubeadmPlan): Record<string, string> {
  const { network } = plan;
  return {
    "name in the cloud": plan.cloudName,
    network: `${network.cidr} in ${network.region.name}`,
    podCidr: plan.podCidr,
    serviceCidr: plan.serviceCidr,
    cni: plan.bringsOwnCni ? "none" : "cilium",
    "api.public": String(plan.isPublic),
    "controlPlane.loadBalancer": plan.hasKubeVip ? KUBE_VIP : "octavia",
  };
}
