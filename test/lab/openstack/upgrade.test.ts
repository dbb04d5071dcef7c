import assert from "node:assert/strict";
import { issue } from "../../../src/providers/kubeadm/certificates";
import { needsKubernetesImages } from "../../support/kubeadm";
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
import { dynamicPartOf, importState, isDynamic, restoreAzure, restoreObjects } from "../../upgrade/replay";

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
        await restoreObjects(resources, cluster);
        // The objects' fields now have another manager than the state names.
        const env = {
          ...cluster.env,
          ...(await restoreAzure(resources, cluster)),
          PULUMI_K8S_ENABLE_PATCH_FORCE: "true",
        };
        stack = await stackOf(environment, platform, env);
      });

      it("previews with no replacement, no delete and the same shim", async () => {
        await importState(stack, resources);
        const { steps } = await stack.run("preview", "--json", "--show-sames");
        assert.deepEqual(harmfulSteps(steps), []);
        // An alias changes a URN, so they are counted.
        const kept = steps.filter(({ op, newState }) => op !== "create" && !newState.type.startsWith("pulumi:"));
        assert.equal(kept.length, resources.filter(({ type }) => !type.startsWith("pulumi:")).length);
        const shims = kept.filter(({ newState }) => isDynamic(newState)).map((it) => it.newState.inputs.__provider);
        assert.deepEqual([...new Set(shims)], [recording.shim]);
      });

      it("refreshes its dynamic resources, and finds that this lab has none of their tokens", async () => {
        await importState(stack, dynamicPartOf(resources));
        const output = await stack.refresh();
        assert.match(output, /ServiceAccountToken .* deleted/);
        assert.doesNotMatch(output, /ClusterIdentity .* deleted/);
      });

      it("destroys its dynamic resources", async () => {
        const part = dynamicPartOf(resources);
        await importState(stack, part);
        const deleted = (await stack.destroy()).match(/ pulumi-nodejs:dynamic\S+ .* deleted/g);
        assert.equal(deleted.length, part.filter(isDynamic).length);
      });
    });
  }
});
