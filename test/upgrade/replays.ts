import assert from "node:assert/strict";
import { needsKubernetesImages } from "../support/kubeadm";
import { ownCluster } from "../support/own-cluster";
import { ENVIRONMENTS, existingClustersOf, harmfulSteps, stackOf, stepsOf, usesOpenStack } from "./environments";
import { clustersIn, readRecording } from "./recording";
import { dynamicPartOf, importState, isDynamic, replay } from "./replay";
import { PARTS, recordingOf, splitStacks } from "./split";

const platformsOf = (release) => [
  { name: "split", recordings: PARTS.map(recordingOf).map((it) => readRecording(it, release)), stacksOf: splitStacks },
  ...ENVIRONMENTS.map((name) => ({
    name,
    recordings: [readRecording(name, release)],
    stacksOf: async (platform, env) => [await stackOf(name, platform, env)],
  })),
];

/** Declares the tests of the states that a release recorded. */
export function replaysOf(release) {
  const platforms = platformsOf(release);
  const all = platforms.flatMap(({ recordings }) => recordings);
  const nodes = all.flatMap(({ platform }) => existingClustersOf(platform).flatMap(([, names]) => names));
  const length = Math.max(...all.map(({ resources }) => clustersIn(resources).length));
  const standIns = Array.from({ length }, () => ownCluster(["replay"], [...new Set(nodes)]));

  for (const { name, recordings, stacksOf } of platforms) {
    describe(name, () => {
      const [{ platform, shim }] = recordings;
      /** Each stack with its recorded state, in the order of deployment. */
      let deployed;
      if (usesOpenStack(platform)) needsKubernetesImages();
      before(async () => {
        const { states, env } = await replay(recordings, standIns);
        deployed = (await stacksOf(platform, env)).map((stack, index) => [stack, states[index]]);
      });

      it("previews with no replacement, no delete, no restart that is not listed, and the same shim", async () => {
        for (const [stack, resources] of deployed) {
          await importState(stack, resources);
          const steps = await stepsOf(stack);
          // This hash covers a credential that no recording holds. The golden records pin it.
          const isOfBlank = (finding) => /^restart .*podAnnotations\.gpu-platform\/cloud-config$/.test(finding);
          assert.deepEqual(
            harmfulSteps(steps).filter((it) => !isOfBlank(it)),
            [],
          );
          // An alias changes a URN, so they are counted.
          const isManaged = ({ type, external }) => !type.startsWith("pulumi:") && !external;
          const kept = steps.filter(({ op, newState }) => op !== "create" && isManaged(newState));
          assert.equal(kept.length, resources.filter(isManaged).length);
          const shims = kept.filter(({ newState }) => isDynamic(newState)).map((it) => it.newState.inputs.__provider);
          assert.deepEqual([...new Set(shims)], [shim]);
        }
      });

      it("refreshes its dynamic resources, and finds that this lab has none of their tokens", async () => {
        let output = "";
        for (const [stack, resources] of deployed) {
          await importState(stack, dynamicPartOf(resources));
          output += await stack.refresh();
        }
        assert.match(output, /ServiceAccountToken .* deleted/);
        assert.doesNotMatch(output, /ClusterIdentity .* deleted/);
      });

      it("destroys its dynamic resources", async () => {
        for (const [stack, resources] of deployed.toReversed()) {
          const part = dynamicPartOf(resources);
          await importState(stack, part);
          // With their `deletedWith` gone, the members leave one by one, which etcd would not survive.
          const seats = part.filter(({ outputs }) => outputs?.etcdPeer);
          stack.env.GPU_PLATFORM_FORCE = seats.map(({ outputs }) => `control-plane/${outputs.node}`).join();
          const deleted = (await stack.destroy()).match(/ pulumi-nodejs:dynamic\S+ .* deleted/g);
          assert.equal(deleted.length, part.filter(isDynamic).length);
        }
      });
    });
  }
}
