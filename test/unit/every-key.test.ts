import assert from "node:assert/strict";
import { reviewFiles } from "../../src/review/files/review-files";
import { reviewMarkdown } from "../../src/review/markdown";
import { text } from "../../src/review/markdown-text";
import { BASES, declared, editsOf } from "../changes/edits";

describe("a change to each key", function () {
  this.timeout(600_000);
  const [edited, tied] = [new Set(), new Set()];

  for (const [platform, data] of Object.entries(BASES))
    it(`of ${platform}.yaml is told under its declared kind, and so is its reversal`, () => {
      const before = declared(data);
      for (const { key, path, effect, after, label } of editsOf(platform)) {
        (after ? edited : tied).add(key);
        if (!after) continue;
        for (const review of [reviewFiles(before, after), reviewFiles(after, before)]) {
          const told = [...review.access, ...review.settings].find(
            (it) => `.${path.join(".")}.`.includes(`.${it.key}.`) || it.key.includes(path.slice(-2).join(".")),
          );
          if (effect.kind === "harmless") assert.deepEqual([review.destructive, review.disruptive], [[], []], label);
          // Another first name makes another cluster, which is told as the loss of this one.
          else if (!told) assert.ok(key === "clusters.*.renamedFrom" && review.destructive.length > 0, label);
          else assert.ok(told.kind === effect.kind && reviewMarkdown(review).includes(text(told.change)), label);
        }
      }
    });

  it("was tried for every key but a fabric's type, which cannot change without its rails", () => {
    assert.deepEqual(
      [...tied].filter((key) => !edited.has(key)),
      ["clusters.*.fabrics.*.type"],
    );
  });
});
