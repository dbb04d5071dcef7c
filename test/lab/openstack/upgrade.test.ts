import assert from "node:assert/strict";
import { needsKubernetesImages } from "../../support/kubeadm";
import { ownCluster } from "../../support/own-cluster";
import { ENVIRONMENTS, existingClustersOf, harmfulSteps, stepsOf, usesOpenStack } from "../../upgrade/environments";
import { clustersIn, readRecording } from "../../upgrade/recording";
import { dynamicPartOf, importState, isDynamic, replay } from "../../upgrade/replay";

describe("a state that an earlier release recorded", () => {
  const recordings = ENVIRONMENTS.map(readRecording);
  const nodes = recordings.flatMap(({ platform }) => existingClustersOf(platform).flatMap(([, names]) => names));
  const length = Math.max(...recordings.map(({ resources }) => clustersIn(resources).length));
  const standIns = Array.from({ length }, () => ownCluster(["replay"], nodes));

  for (const [index, environment] of ENVIRONMENTS.entries()) {
    describe(environment, () => {
      const recording = recordings[index];
      let stack, resources;
      if (usesOpenStack(recording.platform)) needsKubernetesImages();
      before(async () => ({ stack, resources } = await replay(environment, recording, standIns)));

      it("previews with no replacement, no delete and the same shim", async () => {
        await importState(stack, resources);
        const steps = await stepsOf(stack);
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
