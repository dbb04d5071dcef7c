import assert from "node:assert/strict";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";
import { folderWith } from "./files";
import { TestStack } from "./stack";

/** A folder with copies of some of the checkout's files, by their place in it, that finds the checkout's packages. */
export function projectWith(copies = {}) {
  const folder = folderWith();
  for (const [from, to] of Object.entries(copies))
    cpSync(join(ROOT, from), join(folder, to), { recursive: true, filter: (path) => !path.endsWith("/node_modules") });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}

/** A stack of a project that has its own Pulumi.yaml. Its state is apart from the lab's, so its name may repeat. */
export class ProjectStack extends TestStack {
  constructor(folder, name, env) {
    super("");
    Object.assign(this, { folder, name, env: { PULUMI_BACKEND_URL: `file://${folderWith()}`, ...env } });
  }

  static async in(folder, env = {}, name = "dev") {
    const stack = new ProjectStack(folder, name, env);
    await stack.run("stack", "init", name);
    return stack;
  }

  /** The type of all that a first run makes. It only previews, unless `TEST_DEPLOY` asks for `up` and `destroy`. */
  async firstRun() {
    if (!process.env.TEST_DEPLOY) return (await this.plan()).map((step) => step.split(" ")[1]);
    await this.up();
    const made = await this.resources();
    await this.isSettled();
    await this.destroy();
    assert.deepEqual(await this.resources(), []);
    return made.map(({ type }) => type.split(":").at(-1));
  }
}
