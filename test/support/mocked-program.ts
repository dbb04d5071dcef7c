// Declares platforms under the simplest mocks that a user would write, with a transform for every child, and fails on any
// connection. It prints what was declared, and what no transform saw.
import assert from "node:assert/strict";
import net from "node:net";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { Platform } from "pulumi-gpu-platform";
import { CLOUD_TRANSFORMS } from "../../clouds/builders";
import { BUNDLE_TRANSFORMS } from "../../components/app-bundle/transforms";
import { TARGET_TRANSFORMS } from "../../components/target/transforms";
import { PROJECT_TRANSFORMS } from "../../components/tenant/transforms";
import { PLATFORMS } from "../upgrade/golden/world";

process.setSourceMapsEnabled(false);
Error.stackTraceLimit = 4;
for (const [owner, key] of [
  [net.Socket.prototype, "connect"],
  [net.Server.prototype, "listen"],
]) {
  owner[key] = () => {
    console.error(new Error(`The program called ${key}.`));
    process.exit(1);
  };
}

const [stacks, isPreview] = JSON.parse(process.argv[2]);
/** Pulumi's mocks show no options, so a transform leaves a mark that a transformation can see. */
const mark = (...args) => void (args.at(-2).transformed = true);
const marking = (keys) => Object.fromEntries(keys.map((key) => [key, mark]));
const onCloud = {
  dynamic: mark,
  azure: marking(CLOUD_TRANSFORMS.azure),
  openstack: marking(CLOUD_TRANSFORMS.openstack),
};
const inCluster = marking(["provider", "dynamic", "admissionPolicy", "admissionPolicyBinding"]);
const CHILDREN = {
  region: onCloud,
  network: onCloud,
  computePool: onCloud,
  cluster: { ...onCloud, ...inCluster, clusterRole: mark },
  pool: { ...onCloud, ...inCluster },
  bundle: marking(BUNDLE_TRANSFORMS),
  dataset: inCluster,
  project: marking(PROJECT_TRANSFORMS),
  virtualCluster: marking([...PROJECT_TRANSFORMS, "release"]),
  target: marking(TARGET_TRANSFORMS),
  autoscalingVm: marking(["provider", "dynamic", "virtualMachine", "networkPolicy"]),
};
const transform = {
  ...Object.fromEntries(Object.entries(CHILDREN).map(([key, it]) => [key, (args) => void (args.transform = it)])),
  partProvider: mark,
  partCluster: marking(["dynamic", "admissionPolicy", "admissionPolicyBinding"]),
};

async function declare({ name, platform, part, secrets }, outputsOf) {
  const [registered, untransformed] = [[], []];
  let constructed = 0;
  const newResource = ({ type, name, inputs }) => (registered.push(type), { id: name, state: inputs });
  await pulumi.runtime.setMocks(
    { newResource, call: ({ token }) => assert.fail(`The program called ${token}.`) },
    "test",
    "test",
    isPreview,
  );
  pulumi.runtime.setAllConfig(Object.fromEntries(secrets.map((key) => [`test:${key}`, "secret"])));
  const note = ({ type, name, opts }) => {
    if (!opts.urn) constructed++;
    if (!type.startsWith("gpu-platform:") && !opts.transformed && !opts.id) untransformed.push(`${type} ${name}`);
  };
  const args = { file: join(PLATFORMS, `${platform}.yaml`), part, outputsOf, transform };
  const { partOutputs } = new Platform("platform", args, { transformations: [note] });
  await pulumi.runtime.disconnect();
  console.log(JSON.stringify({ name, constructed, registered, untransformed }));
  return partOutputs;
}

async function main() {
  for (const stack of stacks) await declare(stack, () => pulumi.output(pulumi.unknown));
}

void main();
