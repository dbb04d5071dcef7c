import fc from "fast-check";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { managedClusterArgs } from "../../clouds/azure/declare/managed-cluster";
import { coresOf, offerProblem, quotaProblem } from "../../clouds/azure/rules/capacity";
import { firstCount, predecessorOf, stalePoolsProblem, staleSettingsProblem } from "../../clouds/azure/rules/live";
import { withLoginMode } from "../../clouds/azure/rules/login";
import { agentPoolName } from "../../clouds/azure/rules/pool";
import { findSize } from "../../clouds/azure/rules/sizes";
import { skusOf, usagesOf } from "../../lab/stand-ins/azure/compute";
import { withDrift } from "../../lab/stand-ins/azure/read-back";
import { schemaFault } from "../../lab/stand-ins/azure/schema";
import { SHARED } from "../../lab/upstream";
import { merge } from "../../src/base/data";
import { ProblemReport } from "../../src/base/problems";
import { checkPlatform } from "../../src/platform/check";
import { AKS, planned } from "../support/bundles";
import { expectProblems } from "../support/problems";
import { needsSharedData } from "../support/shared";

const flavor = "Standard_NC24ads_A100_v4";
const BASE = {
  regions: { weu: { azure: { location: "West Europe" } } },
  networks: { net: { region: "weu", cidr: "10.20.0.0/22" } },
  clusters: {
    c: {
      network: "net",
      version: "1.35",
      bundle: "1.0.0",
      api: { allowedCidrs: ["198.51.100.0/24"] },
      pools: { p: { flavor, size: { min: 0, max: 8 } } },
    },
  },
};
const cluster = (c) => ({ clusters: { c } });
const pool = (p) => cluster({ pools: { p } });
const aks = (settings, more = {}) => cluster({ aks: settings, ...more });
const provisioned = (more) => aks({ gpuProvisioner: "managed" }, more);
const workspace = (it) => ({ kaito: { workspaces: { w: { preset: "phi", ...it } } } });

describe("a platform on Azure", () => {
  const CASES = [
    [{}],
    [
      pool({ sharing: { timeSlice: 4 } }),
      /^warning.*autoscaler takes a GPU node that offers no nvidia.com\/gpu for unready/,
    ],
    [pool({ sharing: { timeSlice: 4 }, size: 8 })],
    [provisioned(workspace({ flavor: "Standard_NC4as_T4_v3" })), /^warning.*KAITO does not know the size/],
    [provisioned({ ...workspace({ flavor }), nodeClaims: { w: { flavor } } }), /^warning.*billed beside it/],
    [cluster(workspace({ pool: "p" })), /^warning.*while its pool has no node/],
    [{ regions: { weu: { openstack: {} } } }, /exactly one cloud/],
    [{ networks: { net: { cidr: "172.16.0.0/12" } } }, /172.30.0.0/, /172.31.0.0/],
    [
      { networks: { net: { cidr: "10.20.0.0/27" } }, ...pool({ maxSurge: 1 }) },
      /subnet 10.20.0.0\/28 has room for 11, and 12/,
    ],
    [{ computePools: { s: { network: "net", flavor, size: 1 } } }, /only on OpenStack/],
    [
      merge(cluster({ podCidr: "100.64.0.0/20" }), pool({ size: 14 })),
      /podCidr 100.64.0.0\/20 has room for 16, and 17/,
    ],
    [cluster({ serviceCidr: "100.96.0.0/12" }), /from \/13/],
    [cluster({ podCidr: "11.0.0.0/16" }), /^warning.*public addresses/],
    [cluster({ api: { public: false } }), /no authorized ranges for a private API/],
    [cluster({ controlPlane: { flavor } }), /for clusters on OpenStack/],
    [aks({ systemPool: { flavor: "Standard_B4ms" } }), /outside the B series/],
    [aks({ entra: { adminGroups: [] } }), /Nobody could log in/],
    [aks({ upgradeChannel: "patch" }, { version: "1.35.2" }), /AKS chooses the patch/],
    [aks({ maintenance: { day: "monday", start: 1 } }), /starts no upgrade/],
    [merge(aks({ upgradeChannel: "stable" }), pool({ version: "1.34" })), /moves all pools/],
    [pool({ flavor: "standard_nc6s_v3" }), /retired standard_nc6s_v3 on 2025-09-30/],
    [pool({ flavor: "Standard_ND96asr_A100_v4" }), /^warning.*not a known size.*Did you mean/],
    [pool({ flavor: "Standard_NC4as_T4_v3", sharing: { mig: { "1g.10gb": 1 } } }), /T4 has no MIG/],
    [pool({ flavor: "Standard_NV6ads_A10_v5", azureDriver: false }), /only with the driver that AKS installs/],
    [pool({ flavor: "Standard_ND96isr_MI300X_v5", os: "azureLinux" }), /no AMD driver/, /runs only Ubuntu/],
    [pool({ rdma: true }), /has no InfiniBand/, /locked memory/],
    [pool({ flavor: "Standard_ND96isr_H100_v5", rdma: true }), /AKSInfinibandSupport/, /locked memory/],
    [pool({ spot: true, maxSurge: 1 }), /no surge on a spot pool/],
    [pool({ spot: { maxPrice: 0.123456 } }), /five decimals/],
    [pool({ zones: [1, 2], placementGroup: "a" }), /cannot choose a zone/, /lies in one zone/],
    [pool({ bootVolume: { size: "3Ti" } }), /30Gi to 2048Gi/],
    [pool({ version: "1.36" }), /newer than the control plane/],
    [
      pool({ labels: { "kaito.sh/workspace": "a", agentpool: "b" } }),
      /AKS reserves/,
      /deletes those that have no claim/,
    ],
    [
      pool({ image: { distro: "ubuntu" }, zone: "nova", bootVolume: { size: "100Gi", type: "ssd" } }),
      /^warning.*image/,
      /^warning.*ssd/,
      /^warning.*nova/,
    ],
    [cluster({ nodeClaims: { a: { flavor } } }), /Set aks.gpuProvisioner/],
    [provisioned({ nodeClaims: { "with-dash": { flavor } } }), /up to 12 lower-case/],
    [provisioned({ nodeClaims: { a: { flavor, storage: "30G" } } }), /would try for ever/],
    [provisioned(workspace({ pool: "p" })), /Give flavor, and no pool/],
    [cluster(workspace({ flavor })), /Give pool, and no flavor/],
    [
      merge(cluster(workspace({ pool: "p" })), pool({ taints: [{ key: "team" }] })),
      /do not tolerate team/,
      /^warning.*has no node/,
    ],
  ];
  for (const [change, ...reasons] of CASES) {
    it(`gives ${reasons[0] ?? "no problem"}`, () => expectProblems(merge(BASE, change), ...reasons));
  }

  it("warns once a version's support has ended", () =>
    assert.match(
      checkPlatform({ name: "a", ...BASE }, Date.parse("2027-04-01")).problems[0].message,
      /support for 1.35 has ended/,
    ));

  it("adds up vCPUs by quota family, with surge, spot and claims", () => {
    const pools = { p: { maxSurge: 1 }, cheap: { flavor, size: { min: 0, max: 2 }, spot: true } };
    const { quotaNeeds } = checkPlatform({
      name: "a",
      ...merge(BASE, provisioned({ pools, nodeClaims: { a: { flavor } } })),
    });
    assert.deepEqual(
      quotaNeeds.azure.map(({ family, vcpus }) => [family, vcpus]),
      [
        ["Dsv5 series", 12],
        ["StandardNCADSA100v4Family", 240],
        ["lowPriorityCores", 48],
      ],
    );
  });
});

describe("an agent pool's name", () => {
  it("is valid for any name, and differs for another name or another create-only field", () =>
    fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), (name) => {
        const names = [
          agentPoolName(name, { vmSize: "a" }),
          agentPoolName(name, { vmSize: "b" }),
          agentPoolName(`${name}-`, { vmSize: "a" }),
        ];
        for (const it of names) assert.match(it, /^[a-z][a-z0-9]{0,11}$/);
        assert.equal(new Set(names).size, 3);
      }),
    ));

  it("is one that no release may change", () =>
    assert.equal(agentPoolName("a100", { vmSize: flavor, maxPods: undefined }), "a100e56519"));

  it("takes no notice of a setting that it does not list", () =>
    assert.equal(agentPoolName("a100", { vmSize: flavor, added: true }), "a100e56519"));
});

describe("the successor of an agent pool", () => {
  const family = "StandardNCADSA100v4Family";
  const offer = (createOnly, withheld) =>
    offerProblem({ createOnly: { vmSize: flavor, ...createOnly } }, "westeurope", skusOf("westeurope", { withheld }));

  it("must be on offer in the location and in its zones", () => {
    assert.equal(offer({ availabilityZones: ["1"] }, { [flavor]: ["2"] }), undefined);
    assert.match(
      offer({ availabilityZones: ["1", "2"] }, { [flavor]: ["2"] }),
      /in zone 2 of westeurope. It does in 1, 3/,
    );
    assert.match(
      offer({}, { [flavor]: [] }),
      /does not offer Standard_NC24ads_A100_v4 to this subscription in westeurope/,
    );
    assert.match(offer({ vmSize: "Standard_X" }), /does not offer Standard_X/);
  });

  it("counts in its family and the total, or as spot, and gets only what its predecessor frees there", () => {
    const skus = skusOf("westeurope", {});
    const old = { vmSize: flavor, count: 2 };
    const problem = (pool, quotas) =>
      quotaProblem(coresOf(skus, { ...old, ...pool }), coresOf(skus, old), usagesOf([old], { quotas }), "westeurope");
    assert.equal(problem({}, { [family]: 48, cores: 48, lowPriorityCores: 0 }), undefined);
    assert.match(problem({ count: 3 }, { cores: 71 }), /72 vCPUs of the quota cores in westeurope, and 71/);
    assert.match(
      problem({ scaleSetPriority: "Spot" }, { lowPriorityCores: 47 }),
      /lowPriorityCores in westeurope, and 47/,
    );
  });

  it("finds its predecessor by either mark, and starts at that one's count within its own bounds", () => {
    const plan = { azureName: "new", tags: { "gpu-platform:owner": "a" }, min: 1, max: 4 };
    const [tagged, labelled] = [
      { name: "old", tags: plan.tags },
      { name: "old", nodeLabels: { "gpu-platform/pool": "a" } },
    ];
    const among = (...agentPoolProfiles) => predecessorOf(plan, "a", { agentPoolProfiles });
    assert.deepEqual(
      [among(tagged), among(labelled), among({ name: "other" }), among(tagged, { name: "new" })],
      [tagged, labelled, undefined, undefined],
    );
    assert.deepEqual(
      [0, 3, 9].map((count) => firstCount(plan, { count })),
      [1, 3, 4],
    );
  });
});

describe("the pools that an update of a cluster sends", () => {
  const [system, other] = [
    { name: "system", count: 2 },
    { name: "other", count: 1 },
  ];
  const problem = (sent, ...agentPoolProfiles) => stalePoolsProblem(sent, [system, other], { agentPoolProfiles });

  it("are stale only where a setting of one that is sent has changed", () => {
    assert.equal(problem([system], { ...system, nodeImageVersion: "newer" }, { ...other, count: 5 }), undefined);
    assert.match(problem([system, other], system, { ...other, nodeTaints: ["a=b:NoSchedule"] }), /gone: other\./);
  });

  it("come with other ignored settings, which must not be stale either", () => {
    const [then, now] = ["loadBalancer", "userDefinedRouting"].map((outboundType) => ({
      networkProfile: { outboundType },
    }));
    const paths = ["networkProfile.outboundType"];
    assert.match(staleSettingsProblem(paths, then, then, now), /undo a change .* to networkProfile.outboundType/);
    assert.deepEqual(
      [staleSettingsProblem(paths, now, now, now), staleSettingsProblem(paths, {}, then, now)],
      [undefined, undefined],
    );
  });

  it("grow with a refresh by the stand-in, which copies only what has changed", () => {
    const before = { pools: [{ ...system, maxPods: 250 }], sku: "free", tag: "a" };
    const now = { pools: [{ ...system, maxPods: 250, count: 3 }, other], sku: "free" };
    assert.deepEqual(withDrift({ pools: [system], tag: "a" }, before, now), {
      pools: [{ ...system, count: 3 }, other],
    });
  });
});

describe("Azure's data", () => {
  needsSharedData();

  it("gives every size of the table", () => {
    const rows = readFileSync(join(SHARED, "facts/azure-gpu-sizes.csv"), "utf8").trim().split("\n").slice(1);
    for (const [name, vendor, model, gpus, , cpus, , family, infiniband, mig, retired] of rows.map((row) =>
      row.split(","),
    )) {
      const size = findSize({ flavors: {}, report: new ProblemReport() }, name.toUpperCase(), new ProblemReport());
      const actual = size && [
        size.name,
        size.gpuModel.vendor,
        size.gpuModel.name.split("-")[0],
        size.gpu.count,
        size.cpus,
        size.family,
        Boolean(size.infiniband),
        Boolean(size.gpuModel.mig && !size.isMigUnconfirmed),
      ];
      assert.deepEqual(
        actual,
        retired === "true"
          ? undefined
          : [name, vendor, model, Number(gpus) || 1, Number(cpus), family, infiniband === "true", mig === "true"],
      );
    }
  });

  it("lets the stand-in refuse a misspelt key, a wrong word and a bad name", () => {
    assert.equal(schemaFault("AgentPool", { agentPoolName: "a", mode: "User" }), undefined);
    assert.match(
      schemaFault("AgentPool", { agentPoolName: "a-b", mode: "user", osDiskSizeGb: 1 }),
      /name must match.*osDiskSizeGb.*mode must be equal/,
    );
  });
});

describe("the apps and credentials of an AKS cluster", () => {
  const valuesOf = (app, settings) => planned({ p: {} }, settings, { clusterPlan: AKS }).apps[app].chart.values;

  it("have the toolkit read containerd's file, beside the user's own variables", () => {
    const apps = { "gpu-operator": { values: { toolkit: { env: [{ name: "MINE", value: "1" }] } } } };
    const names = valuesOf("gpu-operator", { apps }).toolkit.env.map(({ name }) => name);
    assert.deepEqual(names.slice(-2), ["MINE", "RUNTIME_CONFIG_SOURCE"]);
  });

  it("run KAITO's local CSI driver only on the nodes that it provisions", () => {
    const values = valuesOf("kaito-workspace", { kaito: {} });
    assert.equal(values.localCSIDriver.useLocalCSIDriver, true);
    assert.match(JSON.stringify(values["local-csi-driver"].daemonset), /kaito.sh\/workspacenamespace/);
    assert.equal(
      planned({}, { kaito: {} }).apps["kaito-workspace"].chart.values.localCSIDriver.useLocalCSIDriver,
      false,
    );
  });

  it("give kubelogin the tenant, unless it asks the Azure CLI", () => {
    const kubeconfig = JSON.stringify({ users: [{ user: { exec: { args: ["--tenant-id", "t"] } } }] });
    assert.doesNotMatch(withLoginMode(kubeconfig, "azurecli"), /tenant/);
    assert.match(withLoginMode(kubeconfig, "spn"), /--tenant-id/);
  });

  it("have long-term support exactly with the premium tier", () => {
    const planOf = (tier) =>
      managedClusterArgs({ tier, systemPool: { size: {}, zones: [] }, allowedCidrs: [] }).supportPlan;
    assert.deepEqual([planOf("premium"), planOf("standard")], ["AKSLongTermSupport", undefined]);
  });
});
