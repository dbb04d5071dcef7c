// RECORD_FROM=CHECKOUT npm run record: records with the release in that built checkout whatever the latest release has no record of.
// It runs under mocha for the tests' set-up, and so that `-- --grep prod` picks one.
import { existsSync } from "node:fs";
import { startSharedLab, stopSharedLab } from "../support/lab";
import { ownAzure } from "../support/own-azure";
import { ownCluster } from "../support/own-cluster";
import { checkoutIn, ENVIRONMENTS, existingClustersOf, install, labFacts, stackOf } from "./environments";
import { declareAll, releasesOf, STACKS, writeRecord } from "./golden/records";
import { labOfEnvironments } from "./own-lab";
import { fileOf, writeRecording } from "./recording";
import { PARTS, recordingOf, splitPlatform, splitStacks } from "./split";
import { LATEST } from "./releases";

const checkout = checkoutIn("RECORD_FROM");
const isMissing = (name) => !existsSync(fileOf(name));

async function record(name, platform, stack) {
  const { resources } = (await stack.run("stack", "export", "--show-secrets")).deployment;
  writeRecording(name, platform, resources, await labFacts(platform));
}

describe("golden records", () => {
  for (const platform of new Set(STACKS.filter((it) => !releasesOf(it).includes(LATEST)).map((it) => it.platform))) {
    it(platform, async () => {
      const stacks = STACKS.filter((it) => it.platform === platform);
      for (const [name, declared] of Object.entries(await declareAll(checkout, stacks))) writeRecord(name, declared);
    });
  }
});

if (ENVIRONMENTS.some(isMissing)) {
  describe("states of the environments", () => {
    for (const [environment, platform] of labOfEnvironments().filter(([name]) => isMissing(name))) {
      it(environment, async () => {
        const stack = await stackOf(environment, platform);
        install(stack.folder, checkout);
        await stack.up();
        await record(environment, platform, stack);
      });
    }
  });
}

if (PARTS.map(recordingOf).some(isMissing)) {
  describe("states of the split platform", () => {
    const [[context, nodes]] = existingClustersOf(splitPlatform());
    before(() => startSharedLab(false, {}));
    after(stopSharedLab);
    const [existing, aks] = [ownCluster([context], nodes), ownCluster(["aks"], ["aks-system-0"])];

    it("split", async () => {
      await existing.kubectl.run("create namespace legacy");
      const stacks = await splitStacks(splitPlatform(), { ...existing.env, ...(await ownAzure(aks)).env });
      for (const { folder } of stacks) install(folder, checkout);
      await stacks[0].up();
      const [faulty] = await aks.kubectl.names("nodes -l gpu-platform/pool=a100");
      const platform = splitPlatform([faulty]);
      for (const stack of stacks) await stack.declare(platform).up();
      for (const stack of stacks) await record(recordingOf(stack.name), platform, stack);
    });
  });
}
