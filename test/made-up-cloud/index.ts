/** The smallest whole cloud. The test copies this folder to `clouds/nimbus`, which its imports start from. */
import type { CloudRules } from "../../clouds/contract";
import { USUAL_FABRIC_FACTS } from "../../src/model/fabric/fabric";
import { builtClusterKeys } from "../../src/model/infra/cluster-schema";
import { BUILT_CLUSTER_EFFECTS, BUILT_POOL_EFFECTS } from "../../src/model/infra/effects";
import { cloudIdentity } from "../../src/model/infra/identity";
import { builtPoolKeys } from "../../src/model/infra/machine-schema";
import type { NetworkInfo } from "../../src/model/infra/network";
import { requireFlavorAndSize } from "../../src/model/infra/pool";
import { findFlavor } from "../../src/model/infra/region";
import { STARTER_NETWORKS } from "../../src/model/infra/starter";
import { access, destructive } from "../../src/schema/effects";
import { section, text } from "../../src/schema/values";

export type NimbusNetwork = NetworkInfo<{ datacenter: string; kubeconfig: string }, undefined>;

export const nimbus: CloudRules<NimbusNetwork, NimbusNetwork, undefined> = {
  id: "nimbus",
  title: "Nimbus",
  packages: [],
  keys: { network: {}, cluster: builtClusterKeys, pool: builtPoolKeys },
  effects: {
    region: { datacenter: destructive, kubeconfig: access },
    network: {},
    cluster: BUILT_CLUSTER_EFFECTS,
    pool: BUILT_POOL_EFFECTS,
  },
  assets: {
    networkBuiltFrom: ({ region }) => ({ datacenter: region.settings.datacenter }),
    ofCluster: () => [{ type: "Kube", role: "cluster", name: "kube" }],
    ofPool: () => [{ type: "Nodes", role: "machineSet", name: "nodes" }],
  },
  pathKeys: [],
  regions: {
    schema: section({ datacenter: text, kubeconfig: text }),
    example: "{ datacenter: NAME }",
    reservedRanges: [],
    planNetwork: () => undefined,
  },
  resourceTypes: { cluster: ["Kube"], machine: [], machineSet: ["Nodes"], bookkeeping: [] },
  starter: { options: {}, examples: {}, sections: () => ({ networks: STARTER_NETWORKS }) },

  planCluster: ({ name, network }) => ({
    facts: {
      access: undefined,
      isBuiltHere: true,
      cloudName: cloudIdentity(network.region.platform, "cluster", name).cloudName,
      addressRanges: [network.cidr],
      api: { network, isPublic: true, allowedCidrs: [], allowsOwnNetwork: true, overriddenAddress: undefined },
      systemNodes: undefined,
      cni: "provided",
      has: { metricsServer: true, loadBalancers: true, apiTunnel: true, selfSignedKubelets: false },
      rebootsForMig: true,
      gpuHosts: {},
      fabric: USUAL_FABRIC_FACTS,
    },
    details: network,
  }),

  planPool({ spec, cluster: { region } }, report) {
    const sized = requireFlavorAndSize(spec, report);
    const flavor = sized && findFlavor(region, sized.flavor, report.at("flavor"));
    if (!sized || !flavor) return undefined;
    return {
      derived: { size: sized.size, gpu: flavor.gpu },
      machines: {
        flavor: flavor.name,
        hourlyPrice: flavor.hourlyPrice,
        isStopped: false,
        isSpot: false,
        toReplace: [],
      },
      details: undefined,
    };
  },
};
