import assert from "node:assert/strict";
import { reviewMarkdown } from "../../src/review/markdown";
import { assertAgree } from "./agreement";

/** Also holds `diff` against the review, where the stack knows the file that is deployed. */
export async function reviewOf(stack, ...flags) {
  const { code, stdout, output } = await stack.command("review", "--json", ...flags);
  assert.ok(code === 0 || code === 3, output);
  const review = JSON.parse(stdout);
  assert.deepEqual([review.complete, code], [true, review.tripped.length > 0 ? 3 : 0]);
  if (stack.deployed !== undefined) {
    const diff = await stack
      .write("deployed.yaml", stack.deployed)
      .cli("diff", "--json", "deployed.yaml", "platform.yaml").done;
    assert.equal(diff.code, 0, diff.output);
    assertAgree(JSON.parse(diff.stdout), review);
  }
  return review;
}

/** Reviews the stack's preview, runs `up`, and holds the review's counts against what the engine did. */
export async function reviewThenUp(stack, ...flags) {
  const review = await reviewOf(stack, ...flags);
  const output = await stack.up();
  const [{ resourceChanges }] = await stack.run("stack", "history", "--json");
  const { same, read, ...done } = { create: 0, import: 0, update: 0, replace: 0, delete: 0, ...resourceChanges };
  assert.deepEqual(review.counts, done);
  const updated = [...output.matchAll(/:(\w+ \S+) updated /g)].map(([, resource]) => resource).sort();
  return { ...review, updated, markdown: reviewMarkdown(review) };
}

export async function statusOf(stack, ...flags) {
  const { code, stdout, output } = await stack.command("status", "--json", ...flags);
  assert.ok(code === 0 || code === 3, output);
  const { components, ...rest } = JSON.parse(stdout);
  const rows = Object.fromEntries(components.map(({ id, health, problems }) => [id, [health, ...problems].join(" ")]));
  return { code, rows, ...rest };
}
