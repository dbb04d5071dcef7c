import assert from "node:assert/strict";
import { UNMANAGED_CLUSTER } from "../../clouds/rules";
import { formatProblem, isError, ProblemReport } from "../../src/base/problems";
import { BundleCatalog } from "../../src/model/bundle/catalog";
import { planBundle } from "../../src/model/bundle/plan";
import { planClusterGpus } from "../../src/model/gpu/cluster-gpus";
import { ClusterTenancy } from "../../src/model/tenancy/cluster-tenancy";
import { splitBundleSettings } from "../../src/platform/bundle-keys";
import { checkPlatform } from "../../src/platform/check";
import { planClusterPool } from "../../src/platform/pool";
import { SHIPPED_BUNDLES } from "../../src/platform/shipped-bundles";
import { clusterWith } from "./problems";

const network = { region: { settings: { location: "westeurope" } } };
const factsOf = (cloudName, facts, has) => ({ ...UNMANAGED_CLUSTER.facts, cloudName, systemNodes: {}, ...facts, has });

export const KUBEADM = {
  cloud: "openstack",
  facts: factsOf("acme-train", { cni: "bundle" }, { loadBalancers: true, selfSignedKubelets: true }),
  details: {
    cloudName: "acme-train",
    apiHost: "10.0.0.5",
    podCidr: "100.64.0.0/16",
    controlPlane: { servers: [{}] },
    cloudConfig: "",
    cloudConfigId: "1",
  },
};

export const AKS = {
  cloud: "azure",
  facts: factsOf("acme-burst", { rebootsForMig: true }, { loadBalancers: true, metricsServer: true, apiTunnel: true }),
  details: { gpuProvisioner: "managed", cloudName: "acme-burst", clientId: "a", tenantId: "b", network },
};

export const BUCKET = { bucket: "backups", accessKey: { secret: "accessKey" }, secretKey: { secret: "secretKey" } };

/** Plans the bundle of a valid cluster. `apps` is by name. */
export function planned(pools, settings = {}, { clusterPlan = UNMANAGED_CLUSTER, ...platform } = {}) {
  const { spec, problems } = checkPlatform({
    name: "test",
    ...platform,
    clusters: { c: clusterWith(pools, settings) },
  });
  assert.deepEqual(problems.filter(isError).map(formatProblem), []);
  const [cluster, report] = [spec.clusters.c, new ProblemReport()];
  const clusterGpus = planClusterGpus(
    Object.entries(cluster.pools).map(
      ([name, pool]) => planClusterPool(name, pool, UNMANAGED_CLUSTER, spec.gpuModels, report).pool,
    ),
    report,
  );
  const target = {
    cluster: "c",
    clusterGpus,
    settings: splitBundleSettings(cluster)[0],
    clusterPlan,
    isReachable: true,
    tenancy: new ClusterTenancy({}),
  };
  const plans = planBundle(
    {
      ...target,
      version: cluster.bundle,
      catalog: new BundleCatalog(SHIPPED_BUNDLES, spec.bundles, report),
      mirror: spec.mirror,
      registries: spec.registries,
      now: 0,
    },
    report,
    report,
  );
  return { ...plans, clusterGpus, apps: Object.fromEntries(plans.declared.apps.map((app) => [app.name, app])) };
}

const TAINTS = [
  { key: "team", value: "a" },
  { key: "evict", effect: "NoExecute" },
];
const AMD = { gpu: { model: "MI300X", count: 8 }, taints: TAINTS };

/** Between them, these reach every value that the shipped bundles can pass to a chart. */
export function everyApp(platform = {}) {
  const pools = {
    mig: { sharing: { mig: { "1g.10gb": 3, "3g.40gb": 1 }, timeSlice: 2 }, taints: TAINTS, rdma: true },
    hami: { sharing: { hami: { besideDevicePlugin: true, memoryOvercommit: 1.5 } }, taints: TAINTS },
    amd: AMD,
    pinned: { driver: "580.95.05", driverRollout: { waitForJobs: true } },
  };
  const everything = {
    apps: {
      admiralty: "on",
      kueue: "on",
      reloader: "on",
      vpa: "on",
      keda: "on",
      "snapshot-controller": "on",
      cilium: "on",
    },
    gpuHosts: {
      runtime: "microk8s",
      packageSources: "deb http://packages.example.com/ubuntu noble main",
      rebootForMig: true,
    },
    scheduling: { scheduler: "volcano", preemption: true },
    neonvm: {},
    gpuMetrics: { labels: { release: "prometheus" } },
    backup: {
      ...BUCKET,
      endpoint: "https://s3.example.com",
      volumes: true,
      schedules: { nightly: { cron: "0 2 * * *" } },
    },
    loadBalancerAddresses: ["10.0.8.0/28"],
    scans: { cis: "0 3 * * *", vulnerabilities: "1d" },
  };
  const rhel = {
    driver: "precompiled",
    driverImage: "registry.example.com/nvidia/driver:580",
    toolkit: "preinstalled",
  };
  return [
    planned(pools, everything, platform),
    planned(
      { mps: { sharing: { mps: 4 }, taints: TAINTS } },
      { gpuHosts: rhel, scheduling: { scheduler: "koordinator" } },
      { ...platform, clusterPlan: KUBEADM },
    ),
    planned(
      {
        disks: { scratch: { path: "/mnt/nvme" }, taints: TAINTS },
        amd: AMD,
        npus: { gpu: { model: "Ascend910B3", count: 8 }, labels: { workerselector: "dls-worker-node" } },
      },
      {
        bundle: "1.1.0",
        monitoring: {},
        nodeHealth: { cordon: true },
        apps: {
          keda: "on",
          "ascend-mindcluster": platform.mirror ? "on" : { repository: "https://charts.example.com" },
        },
      },
      platform,
    ),
    planned({ amd: AMD }, { backup: BUCKET, kaito: {} }, platform),
    planned({}, { kaito: {} }, { ...platform, clusterPlan: AKS }),
    planned({ rdma: { gpu: undefined, rdma: true, taints: TAINTS } }, {}, platform),
    planned(
      {
        racks: {
          gpu: { model: "GB200", count: 4 },
          nvlinkDomain: 2,
          fabric: "ib",
          taints: TAINTS,
          provisioningClass: "atomic",
        },
        railed: { fabric: "rails" },
      },
      {
        bundle: "1.1.0",
        queueing: "kueue",
        topology: ["example.com/leaf"],
        apps: { "kubeflow-trainer": "on", "kuberay-operator": "on", lws: "on" },
        fabrics: {
          ib: { type: "infiniband", driver: "doca" },
          rails: { type: "roce", rails: { ens1f0: "192.168.0.0/20" } },
        },
      },
      platform,
    ),
  ];
}
