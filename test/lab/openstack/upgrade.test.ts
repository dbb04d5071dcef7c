import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { issue } from "../../../src/providers/kubeadm/certificates";
import { fileWith } from "../../support/files";
import { needsKubernetesImages } from "../../support/kubeadm";
import { ownAzure } from "../../support/own-azure";
import { ownCluster } from "../../support/own-cluster";
import {
  ENVIRONMENTS,
  existingClustersOf,
  harmfulSteps,
  labFacts,
  stackOf,
  usesOpenStack,
} from "../../upgrade/environments";
import { readRecording, replayed } from "../../upgrade/recording";

const kindOf = ({ type }) => type.split(":").at(-1);
const isDynamic = ({ type }) => type.startsWith("pulumi-nodejs:dynamic");

async function load(stack, resources) {
  const salt = parse(readFileSync(join(stack.folder, `stacks/Pulumi.${stack.name}.yaml`), "utf8")).encryptionsalt;
  const manifest = { time: new Date().toISOString(), magic: "", version: "" };
  const deployment = { manifest, secrets_providers: { type: "passphrase", state: { salt } }, resources };
  await stack.run("stack", "import", "--file", fileWith(JSON.stringify({ version: 3, deployment }), "state.json"));
}

/** With nothing that would spare a resource its `delete`. */
function dynamicPartOf(resources) {
  const kept = resources.filter((it) => !it.custom || isDynamic(it) || kindOf(it) === "pulumi-nodejs");
  return kept.map(({ protect, deletedWith, propertyDependencies, dependencies = [], ...resource }) => ({
    ...resource,
    dependencies: dependencies.filter((urn) => kept.some((it) => it.urn === urn)),
  }));
}

/** An Azure that holds what the state says, since a preview asks it about its clusters. */
async function azureWith(resources, cluster) {
  const { arm, env } = await ownAzure(cluster);
  for (const resource of resources.filter(({ type }) => type.startsWith("azure-native:"))) {
    const { outputs } = await arm.create(kindOf(resource), resource.inputs);
    for (const key of Object.keys(outputs)) outputs[key] = resource.outputs[key];
  }
  return env;
}

describe("a state that an earlier release recorded", () => {
  const recordings = ENVIRONMENTS.map(readRecording);
  const existing = recordings.flatMap(({ platform }) => existingClustersOf(platform));
  // It answers for every cluster of the recordings.
  const cluster = ownCluster(
    existing.map(([context]) => context),
    existing.flatMap(([, nodes]) => nodes),
  );

  for (const [index, environment] of ENVIRONMENTS.entries()) {
    describe(environment, () => {
      const recording = recordings[index];
      const { platform } = recording;
      let stack, resources;
      if (usesOpenStack(platform)) needsKubernetesImages();

      before(async () => {
        resources = replayed(recording, [
          ...(await labFacts(platform)),
          ...Object.entries(await issue("CN=replay", 1)),
          ["kubeconfig", cluster.kubeconfig],
          ["cluster", (await cluster.kubectl.get("namespace kube-system")).metadata.uid],
        ]);
        const env = { ...cluster.env, ...(await azureWith(resources, cluster)) };
        stack = await stackOf(environment, platform, env);
      });

      it("previews with no replacement, no delete and the same shim", async () => {
        await load(stack, resources);
        const { steps } = await stack.run("preview", "--json", "--show-sames");
        assert.deepEqual(harmfulSteps(steps), []);
        // An alias changes a URN, so they are counted.
        const kept = steps.filter(({ op, newState }) => op !== "create" && !newState.type.startsWith("pulumi:"));
        assert.equal(kept.length, resources.filter(({ type }) => !type.startsWith("pulumi:")).length);
        const shims = kept.filter(({ newState }) => isDynamic(newState)).map((it) => it.newState.inputs.__provider);
        assert.deepEqual([...new Set(shims)], [recording.shim]);
      });

      it("refreshes its dynamic resources, and finds that this lab has none of their tokens", async () => {
        await load(stack, dynamicPartOf(resources));
        const output = await stack.refresh();
        assert.match(output, /ServiceAccountToken .* deleted/);
        assert.doesNotMatch(output, /ClusterIdentity .* deleted/);
      });

      it("destroys its dynamic resources", async () => {
        const part = dynamicPartOf(resources);
        await load(stack, part);
        const deleted = (await stack.destroy()).match(/ pulumi-nodejs:dynamic\S+ .* deleted/g);
        assert.equal(deleted.length, part.filter(isDynamic).length);
      });
    });
  }
});
