import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { ROOT } from "../../lab/paths";
import { condaTool } from "../../lab/tools/conda";
import { folderWith } from "../support/files";
import { repositoryWith } from "../support/git";
import { CLI, execute } from "../support/process";

const FILE = "docs/workflows/platform.yml";
const WORKFLOW = parse(readFileSync(join(ROOT, FILE), "utf8"));

/** Runs one step of `up` as GitHub's bash does. `commands` are scripts that come first on PATH. */
async function runStep(name, commands, { files, env, cwd = ROOT }) {
  const temporary = folderWith({ ...commands, stacks: "", calls: "", ...files });
  for (const command of Object.keys(commands)) chmodSync(join(temporary, command), 0o755);
  const PATH = [temporary, dirname(await condaTool("jq")), process.env.PATH].join(":");
  const all = {
    ...WORKFLOW.env,
    PATH,
    RUNNER_TEMP: temporary,
    GITHUB_STEP_SUMMARY: "/dev/null",
    ENVIRONMENT: "prod",
    ...env,
  };
  const { run } = WORKFLOW.jobs.up.steps.find((step) => step.name === name);
  const { code, output } = await execute("bash", ["-eo", "pipefail", "-c", run], { cwd, env: all });
  const linesOf = (file) => readFileSync(join(temporary, file), "utf8").split("\n").filter(Boolean);
  return { code, output, stacks: linesOf("stacks"), calls: linesOf("calls") };
}

describe("the workflow for users to copy", () => {
  it("passes actionlint", async () => {
    const { code, output } = await execute(await condaTool("actionlint"), [FILE], { cwd: ROOT });
    assert.equal(code, 0, output);
  });

  it("finds the stacks that a change touches, or all if the program changed or there is no base", async () => {
    const platform = (cpu, parts) =>
      stringify({
        name: "p",
        parts,
        clusters: { c: { existing: { context: "c" } } },
        projects: { a: { clusters: { c: { cpu } } }, b: {} },
      });
    const parts = { base: ["clusters"], team: { holds: ["projects"], per: "entry" } };
    const { folder, edit } = repositoryWith({
      "prod.yaml": platform(1, parts),
      "one.yaml": platform(1),
      "index.ts": "",
      "Pulumi.prod-base.yaml": "",
    });
    const stacks = async (env) => {
      const npx = `#!/bin/sh\nshift 2\nexec "${process.execPath}" "${CLI}" "$@"`;
      const { code, output, stacks } = await runStep("Find the stacks", { npx }, { env, cwd: folder });
      assert.equal(code, 0, output);
      return stacks.join(" ");
    };
    assert.equal(await stacks({ BASE: "main" }), "");
    assert.equal(await stacks({ BASE: "" }), "prod-base prod-team-a prod-team-b");
    assert.equal(await stacks({ BASE: "main", ENVIRONMENT: "one" }), "one");
    edit({ "prod.yaml": platform(2, parts) });
    assert.equal(await stacks({ BASE: "main" }), "prod-team-a");
    for (const files of [{ "index.ts": "changed" }, { "index.ts": "", "Pulumi.prod-base.yaml": "changed" }]) {
      edit(files);
      assert.equal(await stacks({ BASE: "main" }), "prod-team-a prod-base prod-team-b");
    }
  });

  it("runs no `up` that the gates have not seen, and stops at the first stack that trips one", async () => {
    /** The reviews end with these codes in turn. */
    const deploy = async (...codes) => {
      const npx = `#!/bin/bash
        case "$*" in *--refresh) what=refreshed ;; *) what=plain ;; esac
        codes=(${codes.join(" ")}) && index=$(grep -c review "$RUNNER_TEMP/calls")
        echo "$what review" >>"$RUNNER_TEMP/calls" && exit "\${codes[index]}"`;
      const pulumi = '#!/bin/sh\necho "up $3 $4" >>"$RUNNER_TEMP/calls"';
      const { code, calls } = await runStep("Deploy", { npx, pulumi }, { files: { stacks: "a\nb\n" } });
      return [code, ...calls];
    };
    assert.deepEqual(await deploy(0, 3), [3, "refreshed review", "up a --refresh", "refreshed review"]);
    assert.deepEqual(await deploy(1, 3), [3, "refreshed review", "plain review"]);
    assert.deepEqual(await deploy(1, 0, 3), [3, "refreshed review", "plain review", "up a --yes", "refreshed review"]);
  });
});
