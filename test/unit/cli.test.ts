import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { ROOT } from "../../lab/paths";
import { fileWith, folderWith } from "../support/files";
import { execute, STACK_TRACE } from "../support/process";

const cli = (...args) => execute(process.execPath, [join(ROOT, "dist/bundle/cli.js"), ...args], { cwd: ROOT });

describe("gpu-platform check", () => {
  it("passes the local environment", async () => {
    const { code, output } = await cli("check", "stacks/local.yaml");
    assert.deepEqual([code, output.split("\n").at(-2)], [0, "stacks/local.yaml: no problems, 1 warning."]);
  });

  it("ends with 1 on problems, and gives them as JSON", async () => {
    const file = fileWith("name: a\nprojcts: {}");
    const { code, stdout } = await cli("check", file, "--json");
    const problem = {
      severity: "error",
      path: "projcts",
      message: "This key is unknown.",
      remedy: 'Did you mean "projects"?',
    };
    assert.deepEqual(
      [code, JSON.parse(stdout)],
      [1, { ok: false, problems: [{ ...problem, file, line: 2, column: 1 }] }],
    );
  });

  it("prints the merged file, with secrets as their keys", async () => {
    const folder = folderWith({
      "a.yaml": "name: a\nclusters: { c: { existing: { kubeconfig: { secret: k } } } }",
      "b.yaml": "extends: a.yaml\nname: b",
    });
    const { stdout } = await cli("check", join(folder, "b.yaml"), "--print");
    assert.deepEqual(parse(stdout), { name: "b", clusters: { c: { existing: { kubeconfig: { secret: "k" } } } } });
  });

  it("ends with 2 on wrong usage, without a stack trace", async () => {
    for (const { code, output } of await Promise.all([cli("check"), cli("chekc", "a"), cli("check", "a", "--jsno")])) {
      assert.equal(code, 2, output);
      assert.doesNotMatch(output, STACK_TRACE);
    }
  });
});
