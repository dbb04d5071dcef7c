import { sortedEntries } from "../../src/base/data";
import { builtPoolKeys, ports } from "../../src/model/infra/machine-schema";
import type { CloudRules } from "../contract";
import { ciliumOnKubeadm } from "./apps/cilium";
import { cinderCsi } from "./apps/cinder-csi";
import { cloudController } from "./apps/cloud-controller";
import { etcdBackup } from "./apps/etcd-backup";
import { ETCD_BACKUP_EFFECTS, etcdBackupKeys } from "./apps/schema";
import { OPENSTACK_ASSETS } from "./kubeadm/assets";
import { planOpenStackCluster, planOpenStackPool } from "./kubeadm/facts";
import type { KubeadmPlan, NodeSetPlan } from "./kubeadm/plan";
import { addressRoom } from "./rules/addresses";
import { planComputeServers } from "./rules/compute-pool";
import { OPENSTACK_EFFECTS } from "./rules/effects";
import { withOpenStackImplied } from "./rules/implied";
import { checkRegion, OPENSTACK, type OpenStackNetwork } from "./rules/region";
import { explainServerReplacement, OPENSTACK_TYPES } from "./rules/review";
import { openStackClusterKeys, openStackRegion } from "./rules/schema";
import { openStackStarter } from "./rules/starter";

export const openstack: CloudRules<OpenStackNetwork, KubeadmPlan, NodeSetPlan> = {
  id: OPENSTACK,
  title: "OpenStack",
  packages: ["@pulumi/openstack", "@pulumi/random"],
  keys: { network: {}, cluster: openStackClusterKeys, pool: { ...builtPoolKeys, ports } },
  effects: { ...OPENSTACK_EFFECTS, bundle: ETCD_BACKUP_EFFECTS },
  assets: OPENSTACK_ASSETS,
  pathKeys: [["regions", "*", OPENSTACK, "caFile"]],
  regions: {
    schema: openStackRegion,
    example: "{ cloud: NAME }",
    reservedRanges: [],
    checkRegion,
    tenantsOf: ({ tenants }) => sortedEntries(tenants).map(([project]) => project),
    planNetwork: addressRoom,
    planComputePool: planComputeServers,
  },
  resourceTypes: OPENSTACK_TYPES,
  starter: openStackStarter,
  apps: {
    "openstack-cloud-controller-manager": cloudController,
    "openstack-cinder-csi": cinderCsi,
    "etcd-backup": etcdBackup,
  },
  appKeys: etcdBackupKeys,
  appOverlays: { cilium: ciliumOnKubeadm },
  planCluster: planOpenStackCluster,
  planPool: planOpenStackPool,
  withImplied: withOpenStackImplied,
  checkWithoutBundle: (_cluster, _gpus, report) =>
    report.warn(
      "Without a bundle the cluster has no CNI and no cloud controller, so it runs no pods.",
      "Add bundle: 1.1.0.",
    ),
  explainReplacement: explainServerReplacement,
};
