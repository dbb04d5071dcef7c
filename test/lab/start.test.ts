import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { compiled, ROOT } from "../../lab/paths";
import { folderWith } from "../support/files";
import { eventually, execute, STACK_TRACE, start } from "../support/process";

describe("npm start", () => {
  let folder;
  const options = (env = {}) => ({ cwd: ROOT, env: { ...process.env, GPU_PLATFORM_LAB: folder, ...env } });
  const main = (command, env) =>
    start(process.execPath, [compiled("main.js"), command], { ...options(env), detached: true });
  const processes = async () =>
    (await execute("ps", ["-eww", "-o", "args"])).stdout.split("\n").filter((line) => line.includes(folder));

  beforeEach(() => (folder = join(folderWith(), "lab")));
  afterEach(() => main("stop").done);

  it("deploys the local environment, changes nothing the second time, and prints commands that work, of which `status` finds all healthy", async () => {
    const [one, two] = await Promise.all([main("start").done, main("start").done]);
    assert.deepEqual([one.code, two.code], [0, 0], one.output + two.output);
    const [first, second] = /created/.test(one.output) ? [one, two] : [two, one];
    assert.match(first.stdout, /node train-1, pool h100: offers 8 nvidia.com\/gpu\n/);
    assert.match(first.stdout, /node train-3, pool slices: offers 14 nvidia.com\/mig-1g.10gb\n/);
    assert.match(first.stdout, /node edge-1, pool l4: offers 8 nvidia.com\/gpu.shared\n/);
    assert.match(first.stdout, /project speech: may use 4 nvidia.com\/gpu\n/);
    assert.match(first.stdout, /virtual cluster in vcluster-sandbox: may use 7 nvidia.com\/mig-1g.10gb\n/);
    assert.match(first.stdout, /target vision\/overflow-train\n/);
    assert.match(readFileSync(join(folder, "report.html"), "utf8"), /GPUs of local[^]*title="train-3: healthy/);
    assert.match(first.stdout, /^stacks\/local.yaml is deployed. Resources: \d+ created;/);
    assert.ok(first.output.split("\n").length < 40, first.output);
    assert.match(second.stdout, /Resources: \d+ unchanged;/);
    assert.doesNotMatch(second.output, /Starting the control planes/);

    const commands = second.stdout
      .split("To work with it:")[1]
      .replace(/npm stop.*/, "pulumi preview --expect-no-changes");
    const typed = await execute("sh", ["-ec", commands], options());
    assert.equal(typed.code, 0, typed.output);
    assert.match(typed.output, /No resources found in vision namespace/);

    assert.notDeepEqual(await processes(), []);
    await main("stop").done;
    await eventually(async () => assert.deepEqual(await processes(), []), 5);
    assert.ok(!existsSync(folder));
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`leaves no process behind after ${signal}`, async () => {
      const { child, done } = main("start");
      await eventually(async () => assert.match((await processes()).join(), /kube-apiserver/));
      // To the whole group, as Ctrl-C does.
      process.kill(-child.pid, signal);
      await done;
      await eventually(async () => assert.deepEqual(await processes(), []), 20);
    });
  }

  it("prefers a tool on PATH, and leaves no process behind when that fails", async () => {
    const tools = folderWith({ "kube-scheduler": "#!/bin/sh\necho out of order; exit 3\n" });
    chmodSync(join(tools, "kube-scheduler"), 0o755);
    const { code, output } = await main("start", { PATH: `${tools}${delimiter}${process.env.PATH}` }).done;
    assert.equal(code, 1);
    assert.match(output, /scheduler ended with 3.*\nout of order/);
    assert.doesNotMatch(output, STACK_TRACE);
    // A health check that was under way ends by itself.
    await eventually(async () => assert.deepEqual(await processes(), []), 5);
  });

  it("says what to install when it has no way to get a tool", async () => {
    const { code, output } = await main("start", { PATH: folderWith(), XDG_CACHE_HOME: folderWith() }).done;
    assert.equal(code, 1);
    assert.match(output, /takes about 17 minutes[^]*install the Pulumi CLI, which saves 14 minutes/);
    assert.match(output, /The lab needs go. Put it on PATH, or install micromamba, mamba or conda/);
  });
});
