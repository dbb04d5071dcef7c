import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";
import { folderWith } from "../support/files";
import { execute } from "../support/process";
import { STACKS } from "../upgrade/golden/records";

for (const isPreview of [true, false]) {
  describe(`the golden platforms under a user's mocks, as ${isPreview ? "a preview" : "an update"}`, () => {
    let results;

    before(async function () {
      this.timeout(180_000);
      const stacks = STACKS.map(({ name, platform, part, secrets }) => ({ name, platform, part, secrets }));
      const args = [
        "--require",
        "tsx/cjs",
        join(__dirname, "../support/mocked-program.ts"),
        JSON.stringify([stacks, isPreview]),
      ];
      // With no kubeconfig and no clouds.yaml.
      const { code, stdout, output } = await execute(process.execPath, args, {
        cwd: ROOT,
        env: { HOME: folderWith() },
      });
      assert.equal(code, 0, output.replace(/^(warning: |\{"name).*\n/gm, ""));
      results = stdout.match(/^\{"name.*/gm).map((line) => JSON.parse(line));
    });

    it("register every resource, on every cloud, and open no connection", () => {
      assert.equal(results.length, STACKS.length);
      for (const { name, constructed, registered } of results) assert.equal(registered.length, constructed, name);
      const types = results.flatMap(({ registered }) => registered).join();
      for (const type of ["Instance", "AgentPool", "NodeMarks", "Release", "VirtualMachine"])
        assert.ok(types.includes(`:${type},`), type);
    });

    it("pass every child through a transform", () =>
      assert.deepEqual(
        results.flatMap(({ untransformed }) => untransformed),
        [],
      ));
  });
}
