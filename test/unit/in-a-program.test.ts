import assert from "node:assert/strict";
import { Provider } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { AppBundle, Cluster, GpuPool, Network, Platform, Project, Region } from "pulumi-gpu-platform";
import { declared, warningsOf } from "../support/mocks";

const H100 = { model: "H100-80GB", count: 8 };
const valueOf = (output) => new Promise((resolve) => pulumi.output(output).apply(resolve));

describe("a program's own provider", () => {
  const ways = {
    "in the cluster": (provider) => [{ cluster: new Cluster("train", { existing: { provider } }) }],
    "in the cluster's options": (provider) => [
      { cluster: new Cluster("train", {}, { providers: { kubernetes: provider } }) },
    ],
    "as an argument": (provider) => [{ cluster: { provider } }],
    "in the options": (provider) => [{}, { provider }],
    "of a parent": (provider) => [
      {},
      { parent: new pulumi.ComponentResource("own:index:Team", "team", {}, { providers: [provider] }) },
    ],
  };

  for (const [way, argsWith] of Object.entries(ways)) {
    it(`${way} serves every object, and its credentials the guards`, async () => {
      const used = new Set();
      let provider;
      const program = () => {
        provider = new Provider("own", { kubeconfig: "apiVersion: v1\nkind: Config", context: "train" });
        const [train, opts] = argsWith(provider);
        const note = ({ type, opts }) => void (type.startsWith("kubernetes:") && used.add(opts.provider));
        new Project("vision", { clusters: { train } }, { ...opts, transformations: [note] });
      };
      const resources = await declared(program, {}, { preview: false });
      assert.ok(used.size === 1 && used.has(provider));
      assert.deepEqual(
        [...resources.keys()].filter((it) => it.startsWith("kubernetes ")),
        ["kubernetes own"],
      );
      const { sites } = resources.get("ProjectGuard vision");
      // As a secret, since it holds the kubeconfig.
      assert.deepEqual(sites.value[0].access, { text: "apiVersion: v1\nkind: Config", context: "train" });
    });
  }

  it("is not used in place of a cluster's own credentials, which draws a warning", async () => {
    const warnings = await warningsOf(() => {
      const opts = { providers: [new Provider("own", {})] };
      new Project(
        "vision",
        { clusters: { train: { cluster: new Cluster("train", { existing: { context: "train" } }, opts) } } },
        opts,
      );
      new Platform("platform", { spec: { name: "empty" } }, opts);
    });
    assert.equal(warnings.filter((it) => it.includes("The Kubernetes provider in the options is not used")).length, 3);
  });

  for (const [existing, keys, message] of [
    [(provider) => provider, {}, /existing: This is a provider. Write \{ provider }/],
    [() => ({ provider: "train" }), {}, /existing.provider: This is not a Kubernetes provider/],
    [(provider) => ({ provider }), { optional: true }, /optional: A provider of your own fails the run/],
    [() => ({}), {}, /With neither context nor kubeconfig/],
  ]) {
    it(`is refused with ${message.source.slice(0, 50)}`, () =>
      assert.rejects(
        declared(() => new Cluster("train", { existing: existing(new Provider("own", {})), ...keys })),
        message,
      ));
  }
});

describe("a project that is given only a bundle", () => {
  it("declares what it would with the bundle's cluster and pools", async () => {
    const declare = (isShort) =>
      declared(() => {
        const cluster = { context: "train" };
        const pools = [new GpuPool("h100", { cluster, nodes: ["gpu-1"], gpu: H100 })];
        const bundle = new AppBundle("train", { cluster, pools, version: "1.1.0", queueing: "kueue" });
        new Project("vision", {
          clusters: { train: { ...(!isShort && { cluster, pools }), bundle, quota: { "nvidia.com/gpu": 4 } } },
        });
      });
    assert.deepEqual(await declare(true), await declare(false));
  });
});

describe("the outputs to wire onward", () => {
  it("name a pool's resources as the cluster's later pools make them", async () => {
    let slices;
    await declared(() => {
      const cluster = new Cluster("train", { existing: { context: "train" } });
      slices = new GpuPool("slices", { cluster, nodes: ["a"], gpu: H100, sharing: { mig: { "1g.10gb": 7 } } });
      new GpuPool("mps", { cluster, nodes: ["b"], gpu: H100, sharing: { mps: 2 } });
    });
    assert.deepEqual(await valueOf(slices.resourceNames), ["nvidia.com/gpu"]);
    assert.deepEqual(slices.tolerations, [
      { key: "nvidia.com/gpu", operator: "Equal", value: "present", effect: "NoSchedule" },
    ]);
  });

  it("have the IDs of what a cloud made", async () => {
    let cluster, pool;
    await declared(
      () => {
        const network = new Network("core", {
          region: new Region("weu", { azure: { location: "westeurope" } }),
          cidr: "10.20.0.0/22",
        });
        cluster = new Cluster("burst", { network, version: "1.34" });
        pool = new GpuPool("t4", { cluster, flavor: "Standard_NC4as_T4_v3", size: 1 });
      },
      {},
      { preview: false },
    );
    assert.deepEqual(await valueOf([cluster.cloudIds.managedCluster, pool.cloudIds]), ["burst", { agentPool: "t4" }]);
  });
});

describe("a pool that is added to someone else's AKS cluster", () => {
  it("is declared under mocks", async () => {
    const resources = await declared(() => {
      const region = new Region("weu", { azure: { location: "westeurope", resourceGroup: "shop" } });
      new GpuPool("t4", {
        cluster: { context: "shop" },
        aksCluster: { region, name: "shop" },
        flavor: "Standard_NC4as_T4_v3",
        size: 1,
      });
    });
    assert.equal(resources.get("AgentPool t4").resourceName, "shop");
  });
});

describe("a misspelt transform", () => {
  const change = () => {};
  const region = (transform) => new Region("weu", { azure: { location: "westeurope" }, transform });

  for (const [program, message] of [
    [
      () => new Project("vision", { transform: { namespce: change } }),
      /transform.namespce: There is no such transform. Did you mean "namespace"/,
    ],
    [() => new Project("vision", { transform: { namespace: {} } }), /transform.namespace: This is not a function/],
    [() => region({ azure: { resourceGrup: change } }), /transform.azure.resourceGrup: .* "resourceGroup"/],
    [() => region({ cloud: { sever: change } }), /transform.cloud.sever: .* "server"/],
    [() => region({ azure: change }), /transform.azure: This is not a map of transforms/],
    [
      () => new Platform("platform", { spec: { name: "a" }, transform: { projects: change } }),
      /transform.projects: .* "project"/,
    ],
  ]) {
    it(`is an error: ${message.source.split(":")[0]}`, () => assert.rejects(declared(program), message));
  }
});
