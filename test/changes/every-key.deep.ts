import assert from "node:assert/strict";
import { ROOT } from "../../lab/paths";
import { groupBy } from "../../src/base/data";
import { Parts } from "../../src/platform/parts";
import { reviewFiles } from "../../src/review/files/review-files";
import { reviewPreview } from "../../src/review/review";
import { assertAgree } from "../support/agreement";
import { declareWhole } from "../upgrade/golden/records";

import { BASES, declared, edited, editsOf } from "./edits";
import { previewBetween } from "./engine";
import { isPrunable, prunedFor } from "./pruning";

const AT_ONCE = 40;
/** `parts` makes other stacks, and the rest name things that the mocks' world has only one of. */
const UNTRIED = /^parts|(openstack\.(cloud|caFile|regionName|guestEndpointType)|\.roles|ports\.\*\.network)$/;
const HOLDS_DATA_OR_GPUS =
  /:(Instance|AgentPool|ManagedCluster|ClusterKeys|ResourceGroup|NamespaceOwner|VirtualMachine|NodeClaim|Workspace)::/;

/** For each platform, the resources of each of its stacks. */
async function resourcesOf(all) {
  const stacks = (all[0].parts ? new Parts(all[0]).inOrder() : [undefined]).map((part) => ({ part }));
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
  if (previews.some((it) => it.isRefused)) return assert.ok(diff.destructive.some(({ losses }) => losses.length > 0));
  // An owner that goes because the namespace is adopted now leaves it there.
  if (lost.length > 0 && !diff.access.some(({ key }) => key === "adopt"))
    assert.notDeepEqual(diff.destructive, [], `${lost[0].action} ${lost[0].urn}`);
  if (!diff.parts) return assertAgree(diff, reviewPreview(previews[0]));
  const touched = previews.filter((it) => it.steps.some(({ action }) => action !== "same"));
  assert.deepEqual(
    touched.map(({ part }) => part).filter((part) => !diff.parts.includes(part)),
    [],
  );
}

/** Under the mocks, only a pool that is as recorded runs already, and so can be stopped. */
function withRunningPools(data) {
  const copy = structuredClone(data);
  for (const { pools = {} } of Object.values(copy.clusters ?? {}))
    for (const pool of Object.values(pools)) delete pool.power;
  return copy;
}

describe("diff says what a review of the components' resources would, on a change to each key and on its reversal,", () => {
  for (const [platform, whole] of Object.entries(BASES)) {
    const all = [...editsOf(platform)].filter(({ after, key }) => after && !UNTRIED.test(key));
    const entryOf = ({ path, key }) =>
      key.endsWith("pools.*.power") ? "power" : isPrunable(path) ? path.slice(0, 2).join(".") : "the shared sections";
    for (const [entry, edits] of groupBy(all, entryOf))
      it(`for ${entry} of ${platform}.yaml`, async () => {
        const data = prunedFor(entry === "power" ? whole : withRunningPools(whole), edits);
        const wrong = [];
        for (let start = 0; start < edits.length; start += AT_ONCE) {
          const batch = edits
            .slice(start, start + AT_ONCE)
            .map((it) => ({ ...it, data: edited(data, it.path, it.newValue) }));
          const [base, ...resources] = await resourcesOf([data, ...batch.map((it) => it.data)]);
          batch.forEach((edit, index) => {
            const [before, after] = [data, edit.data].map(declared);
            try {
              judge(reviewFiles(before, after), base, resources[index]);
              judge(reviewFiles(after, before), resources[index], base);
            } catch (error) {
              wrong.push(`${edit.label}\n${error.message}`);
            }
          });
        }
        assert.equal(wrong.length, 0, wrong.join("\n\n"));
      });
  }
});
