import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "yaml";
import { ROOT } from "../../lab/paths";
import { fileWith, folderWith } from "../support/files";
import { CLI, execute, STACK_TRACE } from "../support/process";

const cli = (...args) => execute(process.execPath, [CLI, ...args], { cwd: ROOT });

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

describe("the commands that read a stack", () => {
  const resource = (type, inputs) => ({ urn: `urn:pulumi:dev::test::${type}::x`, inputs });
  const summary = { version: 1, name: "vision", namespace: "vision" };
  const resources = [
    resource("gpu-platform:index:Project", { summary }),
    resource("pulumi-nodejs:dynamic/gpu-platform:ClusterIdentity", { cluster: "train", access: { path: "none.yaml" } }),
  ];

  /** With a `pulumi` that runs `script`, and then prints `state.json`. */
  function run(deployment, script, ...args) {
    const cwd = folderWith({
      "state.json": JSON.stringify({ deployment }),
      pulumi: `#!/bin/sh\n${script}\ncat state.json\n`,
    });
    chmodSync(join(cwd, "pulumi"), 0o755);
    const env = { ...process.env, PATH: cwd + delimiter + process.env.PATH };
    return execute(process.execPath, [CLI, ...args], { cwd, env });
  }

  it("status ends with 3 while an operation is pending", async () => {
    const pending_operations = [{ type: "creating", resource: resource("kubernetes:core/v1:Namespace") }];
    const [settled, killed] = await Promise.all(
      [{ resources }, { resources, pending_operations }].map((it) => run(it, "", "status")),
    );
    assert.deepEqual([settled.code, killed.code], [0, 3], settled.output);
    assert.match(killed.stdout, /stack\/dev +degraded +The state holds 1 pending operation: Namespace x/);
  });

  it("forget ends with 1 if the state changes under it, or the import fails", async () => {
    const [raced, locked] = await Promise.all(
      [`[ -z "$3" ] && echo '{}' > state.json`, '[ "$2" = import ] && echo "the stack is locked" >&2 && exit 1'].map(
        (script) => run({ resources }, script, "forget", "train", "--yes"),
      ),
    );
    assert.deepEqual([raced.code, locked.code], [1, 1]);
    assert.match(raced.output, /Another run has changed the state/);
    assert.match(locked.output, /is locked\npulumi stack import did not finish/);
    assert.doesNotMatch(raced.output + locked.output, /is forgotten/);
  });
});

describe("gpu-platform", () => {
  it("runs each command that its help lists", async () => {
    const { stdout } = await cli("--help");
    const commands = [...stdout.split("Commands:")[1].matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => name);
    assert.equal(commands.length, 12);
    for (const name of commands)
      assert.match((await cli(name, "--help")).stdout, RegExp(`^Usage: gpu-platform ${name} `));
  });
});
