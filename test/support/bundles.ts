import assert from "node:assert/strict";
import { splitBundleSettings } from "../../src/model/bundle/app";
import { BundleCatalog } from "../../src/model/bundle/catalog";
import { planBundle } from "../../src/model/bundle/plan";
import { planClusterPool } from "../../src/model/cluster-pool";
import { planGpuStack } from "../../src/model/gpu/stack";
import { checkPlatform } from "../../src/model/platform";
import { formatProblem, isError, Report } from "../../src/model/problems";
import { ClusterTenancy } from "../../src/model/tenancy/project";
import { clusterWith } from "./problems";

export const KUBEADM = {
  cloudName: "acme-train",
  apiHost: "10.0.0.5",
  podCidr: "100.64.0.0/16",
  controlPlaneSize: 1,
  cloudConfig: "",
  cloudConfigId: "1",
};
const AKS = {
  gpuProvisioner: "managed",
  cloudName: "acme-burst",
  clientId: "a",
  tenantId: "b",
  network: { region: { azure: { location: "westeurope" } } },
};
export const BUCKET = { bucket: "backups", accessKey: { secret: "accessKey" }, secretKey: { secret: "secretKey" } };

/** Plans the bundle of a valid cluster. `apps` is by name. */
export function planned(pools, settings = {}, { kubeadm, aks, ...platform } = {}) {
  const { spec, problems } = checkPlatform({
    name: "test",
    ...platform,
    clusters: { c: clusterWith(pools, settings) },
  });
  assert.deepEqual(problems.filter(isError).map(formatProblem), []);
  const [cluster, report] = [spec.clusters.c, new Report()];
  const stack = planGpuStack(
    Object.entries(cluster.pools).map(([name, pool]) => planClusterPool(name, pool, {}, spec.gpuModels, report).pool),
    report,
  );
  const target = {
    cluster: "c",
    stack,
    settings: splitBundleSettings(cluster)[0],
    kubeadm,
    aks,
    tenancy: new ClusterTenancy({}),
  };
  const plans = planBundle(
    {
      ...target,
      version: cluster.bundle,
      catalog: new BundleCatalog(spec.bundles, report),
      mirror: spec.mirror,
      registries: spec.registries,
      now: 0,
    },
    report,
    report,
  );
  return { ...plans, stack, apps: Object.fromEntries(plans.declared.apps.map((app) => [app.name, app])) };
}

const TAINTS = [
  { key: "team", value: "a" },
  { key: "evict", effect: "NoExecute" },
];
const AMD = { gpu: { model: "MI300X", count: 8 }, taints: TAINTS };

/** Between them, these reach every value that bundle 1.0.0 can pass to a chart. */
export function everyApp(platform = {}) {
  const pools = {
    mig: { sharing: { mig: { "1g.10gb": 3, "3g.40gb": 1 }, timeSlice: 2 }, taints: TAINTS, rdma: true },
    hami: { sharing: { hami: { besideDevicePlugin: true, memoryOvercommit: 1.5 } }, taints: TAINTS },
    amd: AMD,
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
      { ...platform, kubeadm: KUBEADM },
    ),
    planned({ amd: AMD }, { backup: BUCKET, kaito: {} }, platform),
    planned({}, { kaito: {} }, { ...platform, aks: AKS }),
    planned({ rdma: { gpu: undefined, rdma: true, taints: TAINTS } }, {}, platform),
  ];
}
