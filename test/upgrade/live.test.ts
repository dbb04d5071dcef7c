// UPGRADE_FROM=CHECKOUT npm run test:upgrade. It is not part of CI. Unlike a recording, it meets the objects themselves.
import assert from "node:assert/strict";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "../../lab/paths";
import { harmfulSteps, stackOf, stepsOf } from "./environments";
import { labOfEnvironments } from "./own-lab";

const earlier = resolve(process.env.UPGRADE_FROM ?? "");

function install({ folder }, checkout) {
  rmSync(join(folder, "node_modules"));
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"));
}

describe("what an earlier checkout deployed", () => {
  before(() => {
    const isBuilt = earlier !== ROOT && existsSync(join(earlier, "node_modules/pulumi-gpu-platform/dist"));
    assert.ok(isBuilt, "Set UPGRADE_FROM to another checkout, and run `npm run setup && npm run build` there.");
  });

  for (const [environment, platform] of labOfEnvironments()) {
    it(`${environment}: refreshes, updates with no replacement and no delete, settles, and goes unless protected`, async () => {
      const stack = await stackOf(environment, platform);
      install(stack, earlier);
      await stack.up();
      install(stack, ROOT);
      assert.doesNotMatch(await stack.refresh(), /\d+ deleted/);
      const steps = await stepsOf(stack);
      for (const { op, urn, diffReasons = [] } of steps.filter(({ op }) => op !== "same"))
        console.log(`      ${op} ${urn.split(/::|\$/).slice(-2).join(" ")} ${diffReasons}`);
      assert.deepEqual(harmfulSteps(steps), []);
      await stack.up();
      await stack.isSettled();
      if (Object.values(platform.clusters).some(({ deletionProtection }) => deletionProtection)) return;
      await stack.destroy();
      assert.deepEqual(await stack.resources(), []);
    });
  }
});
