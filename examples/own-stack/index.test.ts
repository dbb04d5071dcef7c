import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { before, describe, it } from "mocha";

const declared: pulumi.runtime.MockResourceArgs[] = [];
const inputsOf = (kind: string) => declared.find(({ type }) => type.endsWith(`:${kind}`))?.inputs;

function newResource(resource: pulumi.runtime.MockResourceArgs) {
  const { name, type, inputs } = resource;
  declared.push(resource);
  // What Kubernetes would fill in.
  const spec = type.endsWith(":Service") ? { clusterIP: "10.0.0.7" } : inputs.spec;
  return { id: name, state: { ...inputs, spec, metadata: { name, ...inputs.metadata } } };
}

describe("the stack", () => {
  before(async () => {
    await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "own-stack", "test");
    pulumi.runtime.setAllConfig({ "own-stack:accessKey": "test", "own-stack:secretKey": "test" });
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- It must load after the mocks are set.
    require("./index");
    // Resolves once every resource is registered.
    await pulumi.runtime.disconnect();
  });

  it("grants the project four GPUs", () => {
    const quota = declared.find(({ type, name }) => type.endsWith(":ResourceQuota") && name.startsWith("vision"));
    assert.equal(quota?.inputs.spec.hard["requests.nvidia.com/gpu"], "4");
  });

  it("mounts the dataset from the file server, read-only", () => {
    assert.deepEqual(inputsOf("PersistentVolume")?.spec.nfs, { server: "10.0.0.7", path: "/corpus", readOnly: true });
  });

  it("lets the deployer edit the project", () => {
    const subjects = declared.find(({ name }) => name === "vision/train/editor")?.inputs.subjects;
    const account = subjects.find(({ kind }: { kind: string }) => kind === "ServiceAccount");
    assert.deepEqual(account, { kind: "ServiceAccount", namespace: "shared", name: "deployer" });
  });
});
