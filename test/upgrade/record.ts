// npm run record: deploys each environment of stacks/ to a lab of its own, and writes its state to ./states.
// It runs under mocha for the tests' set-up, and so that `-- --grep prod` picks one.
import { labFacts, stackOf } from "./environments";
import { labOfEnvironments } from "./own-lab";
import { writeRecording } from "./recording";

describe("recording", () => {
  for (const [environment, platform] of labOfEnvironments()) {
    it(environment, async () => {
      const stack = await stackOf(environment, platform);
      await stack.up();
      const { resources } = (await stack.run("stack", "export", "--show-secrets")).deployment;
      writeRecording(environment, platform, resources, await labFacts(platform));
    });
  }
});
