import assert from "node:assert/strict";
import { ROOT } from "../../lab/paths";
import { Parts } from "../../src/platform/parts";
import { reviewFiles } from "../../src/review/files/review-files";
import { reviewPreview } from "../../src/review/review";
import { assertAgree } from "../support/agreement";
import { declareWhole } from "../upgrade/golden/records";

import { BASES, declared, editsOf } from "./edits";
import { previewBetween } from "./engine";

const AT_ONCE = 20;
const HOLDS_DATA_OR_GPUS =
  /:(Instance|AgentPool|ManagedCluster|ClusterKeys|ResourceGroup|NamespaceOwner|VirtualMachine|NodeClaim|Workspace)::/;

/** For each platform, the resources of each of its stacks. */
async function resourcesOf(platform, all) {
  const stacks = (BASES[platform].parts ? new Parts(BASES[platform]).inOrder() : [undefined]).map((part) => ({ part }));
  const copies = all.map((data, index) => {
    const secrets = [...JSON.stringify(data).matchAll(/\{"secret":"(.+?)"\}/g)].map(([, key]) => key);
    return stacks.map((it) => ({
      ...it,
      layers: [data],
      secrets,
      platform: `edit${index}`,
      name: `edit${index}.${it.part}`,
    }));
  });
  const files = Object.fromEntries(all.map((data, index) => [`edit${index}.yaml`, JSON.stringify(data)]));
  const result = await declareWhole(ROOT, copies.flat(), files);
  return copies.map((parts) => parts.map(({ name, part }) => ({ part, resources: result[name].resources })));
}

function judge(diff, old, next) {
  const previews = old.map(({ part, resources }, index) => ({
    part,
    ...previewBetween(resources, next[index].resources),
  }));
  const steps = previews.flatMap((it) => it.steps);
  const lost = steps.filter(
    ({ action, urn }) => ["delete", "replace"].includes(action) && HOLDS_DATA_OR_GPUS.test(urn),
  );
  if (previews.some((it) => it.isRefused))
    return assert.ok(diff.destructive.some(({ losses }) => losses.includes("clusters")));
  if (lost.length > 0) assert.notDeepEqual(diff.destructive, [], `${lost[0].action} ${lost[0].urn}`);
  if (!diff.parts) return assertAgree(diff, reviewPreview(previews[0]));
  const touched = previews.filter((it) => it.steps.some(({ action }) => action !== "same"));
  assert.deepEqual(
    touched.map(({ part }) => part).filter((part) => !diff.parts.includes(part)),
    [],
  );
}

describe("a change to each key, against the resources that the components declare", () => {
  for (const [platform, data] of Object.entries(BASES))
    it(`of ${platform}.yaml: diff says what a review of the engine's steps would, in both directions`, async () => {
      const edits = [...editsOf(platform)].filter(({ after, key }) => after && !key.startsWith("parts"));
      const [before, [base], wrong] = [declared(data), await resourcesOf(platform, [data]), []];
      while (edits.length > 0) {
        const batch = edits.splice(0, AT_ONCE);
        const resources = await resourcesOf(
          platform,
          batch.map((it) => it.data),
        );
        batch.forEach(({ after, label }, index) => {
          try {
            judge(reviewFiles(before, after), base, resources[index]);
            judge(reviewFiles(after, before), resources[index], base);
          } catch (error) {
            wrong.push(`${label}\n${error.message}`);
          }
        });
      }
      assert.equal(wrong.length, 0, wrong.join("\n\n"));
    });
});
