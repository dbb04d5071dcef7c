import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ownCluster } from "../support/own-cluster";
import { TestStack } from "../support/stack";

/** The kubeconfig comes from a resource of the same stack, as that of a cluster which the stack builds would. */
const programWith = (settings) => `
  const k8s = require("@pulumi/kubernetes");
  const pulumi = require("@pulumi/pulumi");
  const { Project } = require("pulumi-gpu-platform");
  const first = new k8s.Provider("first", { context: "own" });
  const built = new k8s.core.v1.ConfigMap("built", {}, { provider: first });
  const kubeconfig = built.id.apply(() => require("fs").readFileSync(process.env.KUBECONFIG, "utf8"));
  const provider = new k8s.Provider("own", { kubeconfig: pulumi.secret(kubeconfig), ${settings} });
  new Project("guest", { clusters: { own: { quota: { cpu: 4 } } } }, { providers: [provider] });`;

describe("a provider whose kubeconfig is an output, with no context", () => {
  const cluster = ownCluster(["own"], []);
  let stack;

  before(async () => {
    stack = await TestStack.ofProgram(programWith('clusterIdentifier: "own"'));
    Object.assign(stack.env, cluster.env);
  });

  it("previews the whole project while that is unknown, deploys it, keeps it secret, and settles", async () => {
    assert.ok((await stack.plan()).includes("create ResourceQuota guest/own"));
    assert.doesNotMatch(await stack.up(), /warning/);
    assert.equal((await cluster.kubectl.get("quota -n guest")).items[0].spec.hard["requests.cpu"], "4");
    const [, credential] = /(?:token|client-key-data)"?: *"?([\w+/=.-]{16,})/.exec(
      readFileSync(cluster.env.KUBECONFIG, "utf8"),
    );
    assert.ok(!JSON.stringify(await stack.resources()).includes(credential));
    await stack.isSettled();
  });

  it("warns without a clusterIdentifier, and refuses one that only renders YAML", async () => {
    assert.match(await stack.write("index.js", programWith("")).run("preview"), /has no clusterIdentifier/);
    await stack
      .write("index.js", programWith('kubeconfig: "", renderYamlToDirectory: "rendered"'))
      .fails("preview", /only renders YAML/);
  });

  it("guards the project's data in a destroy", async () => {
    await cluster.kubectl.run("create configmap needed -n guest");
    await cluster.kubectl.run("label configmap needed -n guest gpu-platform/reference=test");
    await stack.fails("destroy", /needed/);
    assert.equal((await cluster.kubectl.names("quota -n guest")).length, 1);
  });
});
