import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { ROOT } from "../../lab/paths";
import { folderWith } from "./files";
import { lab } from "./lab";
import { CLI, eventually, killTree, STACK_TRACE, start } from "./process";

const PLATFORM_PROGRAM = `
const { Platform } = require("pulumi-gpu-platform");
const platform = new Platform("platform", { file: "platform.yaml", mirror: process.env.GPU_PLATFORM_MIRROR });
exports.credentials = Object.values(platform.projects).flatMap(({ name, credentials }) =>
  credentials.map((credential) => ({ project: name, ...credential })));
`;

const DEPLOYS_FILE_AS_IT_IS = /new Platform\("platform", \{ file: "platform.yaml"/;

/** The SDK takes a stack trace for each promise, and maps every frame to its source. npm needs whole ones. */
const SHORT_TRACES = { NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --stack-trace-limit=1` };

/** Starts anew in each run, so that runs can share a lab. */
let stacks = process.pid * 1000;

/** A Pulumi project of its own, run by the real engine on the shared lab. */
export class TestStack {
  readonly name = `stack${++stacks}`;
  readonly env = {};
  readonly folder;
  /** All that the engine has printed. */
  log = "";

  /** The platform file of the last `up`, while the state is exactly that run's, and the program only deploys the file. */
  deployed;

  private constructor(readonly program) {
    const project = { name: "test", runtime: { name: "nodejs", options: { typescript: false } } };
    this.folder = folderWith({ "Pulumi.yaml": stringify(project), "package.json": "{}", "index.js": program });
    symlinkSync(join(ROOT, "node_modules"), join(this.folder, "node_modules"));
  }

  static async ofProgram(program) {
    const stack = new TestStack(program);
    await stack.run("stack", "init", stack.name);
    return stack;
  }

  static async ofPlatform(spec, program = PLATFORM_PROGRAM) {
    return (await TestStack.ofProgram(program)).declare(spec);
  }

  declare(spec) {
    return this.write("platform.yaml", typeof spec === "string" ? spec : stringify({ name: "test", ...spec }));
  }

  write(file, content) {
    writeFileSync(join(this.folder, file), content);
    return this;
  }

  start(args, { env = {}, ...options } = {}) {
    const all = { cwd: this.folder, env: { ...lab.env, ...SHORT_TRACES, ...this.env, ...env }, ...options };
    const started = start("pulumi", ["--non-interactive", ...args], all);
    if (["up", "destroy", "refresh", "state"].includes(args[0]) || ["import", "rm"].includes(args[1]))
      this.deployed = undefined;
    void started.done.then(({ output }) => !args.includes("--show-secrets") && (this.log += output));
    return started;
  }

  async run(...args) {
    const { code, stdout, output } = await this.start(args).done;
    assert.equal(code, 0, output);
    return args.includes("--json") || args.includes("export") ? JSON.parse(stdout) : output;
  }

  /** Expects a command to fail with a clean message. */
  async fails(command, ...reasons) {
    const args = command === "preview" ? [command] : [command, "--yes", "--skip-preview"];
    const { code, output } = await this.start(args).done;
    assert.notEqual(code, 0, output);
    for (const reason of reasons) assert.match(output, reason);
    // The SDK prints a trace of its own when the engine stops in the middle of a call.
    if (!/monitor shut down|failed to deliver log/.test(output)) assert.doesNotMatch(output, STACK_TRACE);
    return output;
  }

  async up(...flags) {
    const output = await this.run("up", "--yes", "--skip-preview", ...flags);
    if (
      DEPLOYS_FILE_AS_IT_IS.test(this.program) &&
      !/transform|part:/.test(this.program) &&
      !flags.some((it) => it.startsWith("--target"))
    )
      this.deployed = readFileSync(join(this.folder, "platform.yaml"), "utf8");
    return output;
  }

  refresh = (...flags) => this.run("refresh", "--yes", "--skip-preview", ...flags);
  destroy = () => this.run("destroy", "--yes", "--skip-preview");
  isSettled = () => this.run("preview", "--diff", "--expect-no-changes");
  outputs = () => this.run("stack", "output", "--json", "--show-secrets");
  resources = async () => (await this.run("stack", "export")).deployment.resources ?? [];

  startUp = () => this.start(["up", "--yes", "--skip-preview"], { env: { PULUMI_SKIP_CHECKPOINTS: "false" } });

  /** Starts `gpu-platform` in the stack's folder. */
  cli(...args) {
    const options = { cwd: this.folder, env: { ...lab.env, ...this.env } };
    return start(process.execPath, [CLI, ...args], options);
  }

  command = (...args) => this.cli(...args, "--stack", this.name).done;
  startAdoption = () => this.cli("adopt", "--stack", this.name, "--yes");

  async adopt() {
    const { code, output } = await this.startAdoption().done;
    assert.equal(code, 0, output);
  }

  async loseState() {
    await this.run("stack", "rm", "--yes", "--force", "--preserve-config");
    await this.run("stack", "init", this.name);
  }

  /** Kills a run and all its plugins as soon as `isDue` holds, and frees the lock. */
  async kill({ child, result, done }, isDue) {
    await eventually(isDue, 120).catch(() => assert.fail(result.output));
    await killTree(child.pid);
    await done;
    await this.cancel();
  }

  /** Frees the lock of a killed run, after mending the file backend as docs/day-two.md says. */
  async cancel() {
    const attributes = join(fileURLToPath(lab.env.PULUMI_BACKEND_URL), `.pulumi/stacks/test/${this.name}.json.attrs`);
    if (statSync(attributes, { throwIfNoEntry: false })?.size === 0) rmSync(attributes);
    await this.run("cancel", "--yes");
  }

  async setSecret(key, input) {
    assert.equal((await this.start(["config", "set", "--secret", key], { input }).done).code, 0);
  }

  /** What a preview would do, as sorted lines of operation, type and name. */
  async plan() {
    const { steps = [] } = await this.run("preview", "--json");
    const changes = steps.filter(
      ({ op, urn }) => !/same|-replace/.test(op) && !/pulumi:pulumi:Stack|::default/.test(urn),
    );
    return changes.map(({ op, urn }) => `${op} ${urn.split("::")[2].split(":").at(-1)} ${urn.split("::")[3]}`).sort();
  }

  async kubeconfig(project, account = "ci", cluster = "alpha") {
    const { credentials } = await this.outputs();
    return credentials.find((it) => it.project === project && it.account === account && it.cluster === cluster)
      .kubeconfig;
  }
}
