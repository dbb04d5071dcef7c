import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Cluster, GpuPool, Organization, Platform, Project } from "pulumi-gpu-platform";
import { ROOT } from "../../lab/paths";
import { formatProblem, isError } from "../../src/base/problems";
import { loadPlatform } from "../../src/file/load";
import { SHIM } from "../../src/providers/runtime/shim";
import { fileWith } from "../support/files";
import { declared, unknownKubeconfig, warningsOf } from "../support/mocks";
import { declareAfterCheck } from "../support/precondition";

const H100 = { model: "H100-80GB", count: 8 };
const deploy = (spec) => declared(() => new Platform("p", { spec: { name: "test", ...spec } }));

describe("the resources of a platform", () => {
  const name = fc.oneof(fc.stringMatching(/^[a-cA][a-c._-]{0,2}$/), fc.constantFrom("no", "constructor"));
  const names = (maxLength) => fc.uniqueArray(name, { minLength: 1, maxLength });
  const shape = fc.record({
    clusters: names(2),
    pools: names(2),
    projects: names(2),
    members: names(3),
    accounts: names(2),
  });
  const byName = (keys, make) => Object.fromEntries(keys.map((key) => [key, make(key)]));

  const specOf = ({ clusters, pools, projects, members, accounts }) => ({
    clusters: byName(clusters, () => ({
      existing: unknownKubeconfig(),
      pools: byName(pools, (pool) => ({ nodes: [`n${Buffer.from(pool).toString("hex")}`], gpu: H100 })),
    })),
    organizations: { o: {} },
    projects: byName(projects, () => ({
      organization: "o",
      clusters: byName(clusters, () => ({ "nvidia.com/gpu": 1 })),
      members: { admins: members.map((member) => `user:${member}`) },
      allowFrom: members.map((member) => `namespace:${Buffer.from(member).toString("hex")}`),
      serviceAccounts: byName(accounts, () => ({ role: "viewer" })),
    })),
  });

  it("do not depend on the order of any entry", () =>
    fc.assert(
      fc.asyncProperty(shape, async (it) => {
        const reversed = Object.fromEntries(Object.entries(it).map(([key, list]) => [key, list.toReversed()]));
        assert.deepEqual(await deploy(specOf(reversed)), await deploy(specOf(it)));
      }),
      { numRuns: 5 },
    ));

  // What lists the entries must change with them: a project's summary and guards, and the binding of its accounts.
  const LISTING = {
    clusters: /^Project(Gate|Guard)? /,
    accounts: /^RoleBinding .*viewer$|^Project(Guard)? /,
    pools: /^$/,
    projects: /^$/,
  };
  // A guard is also told the names that a cluster and a project share, which force nothing.
  const ownInputs = ({ sharedNames, ...inputs }) => inputs;
  for (const [kind, listing] of Object.entries(LISTING)) {
    it(`stay as they are when one of the ${kind} comes or goes`, () =>
      fc.assert(
        fc.asyncProperty(shape, name, fc.nat(2), async (it, extra, place) => {
          fc.pre(!it[kind].includes(extra));
          const before = await deploy(specOf(it));
          const after = await deploy(specOf({ ...it, [kind]: it[kind].toSpliced(place, 0, extra) }));
          assert.ok(after.size > before.size);
          for (const [key, inputs] of before)
            if (!listing.test(key)) assert.deepEqual(ownInputs(after.get(key)), ownInputs(inputs), key);
        }),
        { numRuns: 5 },
      ));
  }
});

describe("components in a program", () => {
  const cluster = () => new Cluster("c", { existing: unknownKubeconfig() });
  const refuses = (program, pattern) =>
    assert.rejects(
      declared(program),
      (error) => pulumi.RunError.isInstance(error) && Boolean(assert.match(error.message, pattern) ?? true),
    );

  it("report all their problems at once", () =>
    refuses(
      () =>
        new GpuPool("train", {
          cluster: cluster(),
          nodes: ["a", "a"],
          gpu: { model: "L40S", count: 4 },
          sharing: { mig: { "1g.10gb": 7 } },
          lables: {},
        }),
      /^GpuPool "train" has 3 problems:\n {2}lables: .*\n {2}nodes\[1\]: .*\n {2}sharing.mig: L40S has no MIG/,
    ));

  it("refuse an output where a preview must check the value", () =>
    refuses(
      () => new GpuPool("train", { cluster: cluster(), nodes: ["a"], gpu: { ...H100, count: pulumi.output(8) } }),
      /gpu.count: A pulumi.Output/,
    ));

  it("name a secret that the config lacks", () =>
    refuses(
      () => new Cluster("c", { existing: { kubeconfig: { secret: "edge" } } }),
      /pulumi config set --secret edge/,
    ));

  it("count committed and reserved GPUs against the organization", () =>
    refuses(() => {
      const organization = new Organization("o", { quota: { gpus: 20 } });
      const pools = [{ name: "burst", size: { min: 1, max: 4 }, gpu: H100 }];
      new Project("a", {
        organization,
        clusters: { c: { cluster: cluster(), pools, quota: { "nvidia.com/gpu": 24 } } },
      });
    }, /24 gpus \(8 committed, 16 reserved\), above its quota of 20/));

  it("write 0 for every GPU resource that was not granted, and read a model in any case", async () => {
    const pools = [
      { name: "a", size: 1, gpu: { model: "h100-80gb", count: 8 }, sharing: { mig: { "1g.10gb": 3, "3g.40gb": 1 } } },
    ];
    const resources = await declared(
      () =>
        new Project("a", {
          clusters: { c: { cluster: cluster(), pools, quota: { "nvidia.com/mig-3g.40gb": 2, cpu: 4 } } },
        }),
    );
    assert.deepEqual(resources.get("ResourceQuota a/c").spec.hard, {
      "requests.cpu": "4",
      "requests.nvidia.com/mig-3g.40gb": "2",
      "requests.nvidia.com/mig-1g.10gb": "0",
      "requests.nvidia.com/gpu": "0",
      "requests.nvidia.com/gpu.shared": "0",
      "requests.amd.com/gpu": "0",
    });
  });

  it("let a transform change one child and no other", async () => {
    const resources = await declared(() => {
      const site = { cluster: cluster() };
      const resourceQuota = (args, _opts, name) => name === "a/one" && (args.metadata.labels = { team: "x" });
      new Project("a", { clusters: { one: site }, transform: { resourceQuota } });
    });
    assert.deepEqual(resources.get("ResourceQuota a/one").metadata.labels, { team: "x" });
    assert.equal(resources.get("LimitRange a/one").metadata.labels, undefined);
  });

  it("record a versioned summary in place of their arguments", async () => {
    const resources = await declared(
      () => new GpuPool("h", { cluster: cluster(), nodes: ["a", "b"], gpu: H100, hourlyPrice: 24 }),
    );
    const gpu = { vendor: "nvidia", model: "H100-80GB", resource: "nvidia.com/gpu", perNode: 8 };
    const pool = {
      name: "h",
      cluster: "c",
      size: { min: 2, max: 2 },
      gpu,
      sharing: { mode: "whole" },
      hourlyPricePerNode: 24,
      tags: [],
      settings: '{"gpu":{"count":8,"model":"H100-80GB"},"hourlyPrice":24,"nodes":["a","b"]}',
    };
    assert.deepEqual(resources.get("GpuPool h"), { summary: { version: 1, ...pool } });
    const settings = '{"existing":{"kubeconfig":"an output"}}';
    assert.deepEqual(resources.get("Cluster c"), {
      summary: { version: 1, name: "c", cloud: "existing", tags: [], settings },
    });
  });

  it("store the shim as their provider", async () => {
    assert.equal((await declared(cluster)).get("ClusterIdentity c/identity").__provider, SHIM);
  });
});

describe("the warnings of a platform", () => {
  const existing = { kubeconfig: "absent.yaml" };
  const pointless = { networkIsolation: false, allowFrom: ["ingress"] };
  const spec = {
    name: "test",
    clusters: { c: { existing } },
    projects: { a: { clusters: { c: {} } }, b: { clusters: { c: {} }, ...pointless } },
  };
  const TEXT = "allowFrom: This has no effect while networkIsolation is false. Remove one of the two.";

  it("include those of a program's own component under it, even in the same words", async () => {
    const warnings = await warningsOf(() => {
      const platform = new Platform("p", { spec });
      new Project("own", { clusters: { c: { cluster: platform.clusters.c } }, ...pointless }, { parent: platform });
    });
    assert.deepEqual(warnings, [`projects.b.${TEXT}`, TEXT]);
  });

  it("include those that a transform causes, even in the same words", async () => {
    const project = (args) => Object.assign(args, pointless);
    const warnings = await warningsOf(() => new Platform("p", { spec, transform: { project } }));
    assert.deepEqual(warnings, [`projects.b.${TEXT}`, TEXT]);
  });

  it("are each logged once, as check words them", async () => {
    const gpu = { model: "H100-80GB", count: 2 };
    const pools = {
      slices: { nodes: ["a"], gpu, sharing: { mig: { "1g.10gb": 7 } } },
      shared: { nodes: ["b"], gpu, sharing: { mps: 2 } },
      hami: { nodes: ["c"], gpu, sharing: { hami: { besideDevicePlugin: true } } },
      whole: { nodes: ["d"], gpu, kvm: true },
    };
    const file = fileWith(
      JSON.stringify({
        name: "test",
        clusters: {
          one: {
            existing,
            bundle: "1.0.0",
            pools,
            neonvm: {},
            apps: { "cert-manager": { values: { replicaCount: null } }, admiralty: {} },
          },
          two: {
            existing: { ...existing, context: "two" },
            bundle: "1.0.0",
            overcommit: 2,
            queueing: "kueue",
            pools: { whole: pools.whole },
          },
          three: { existing: { ...existing, context: "three" }, bundle: "1.0.0" },
        },
        projects: {
          a: {
            ...pointless,
            members: { editors: ["user:system:anonymous"] },
            clusters: { one: { "limits.cpu": 4, "nvidia.com/gpu": 1 }, two: {}, three: {} },
          },
          b: { ...pointless, podSecurity: "privileged", clusters: { one: {}, two: { "nvidia.com/gpu": 2 } } },
        },
        virtualClusters: { two: { cluster: "one", project: "a" } },
        targets: { t: { project: "a", from: "one", to: ["one", "three"] } },
        autoscalingVms: {
          vm: {
            project: "b",
            cluster: "one",
            pool: "whole",
            image: "vm:1",
            cpus: { min: 1, max: 2 },
            memory: { min: "1Gi", max: "2Gi" },
          },
        },
      }),
      "platform.json",
    );
    const { problems } = loadPlatform(file);
    assert.deepEqual(problems.filter(isError).map(formatProblem), []);
    assert.ok(new Set(problems.map(({ remedy }) => remedy)).size >= 10, problems.map(formatProblem).join("\n"));
    const warnings = await warningsOf(() => new Platform("p", { file }));
    assert.deepEqual(
      warnings,
      problems.map((it) => formatProblem({ ...it, severity: "error" })),
    );
  });
});

describe("a precondition", () => {
  it("holds a resource back until its check has passed", async () => {
    let before;
    const program = (resources) =>
      declareAfterCheck(async () => {
        await setTimeout(200);
        before = [...resources.keys()];
      });
    const resources = await declared(program, {}, { preview: false, isLive: true });
    assert.ok(before.includes("Thing free") && !before.includes("Thing held"), before.join());
    assert.ok(resources.has("Thing held"));
  });

  it("fails the program, and never registers the resource, if its check throws", async () => {
    const program = join(ROOT, "test/support/failing-precondition.ts");
    const { status, stdout, stderr } = spawnSync(process.execPath, ["--require", "tsx/cjs", program], {
      cwd: ROOT,
      encoding: "utf8",
    });
    assert.equal(status, 1);
    assert.match(stderr, /Cluster "c": the check failed/);
    assert.match(stdout, /Thing free/);
    assert.doesNotMatch(stdout, /Thing held/);
  });
});
