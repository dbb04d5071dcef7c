// npm run record: deploys each environment of stacks/ to a lab of its own, and writes its state to ./states.
// It runs under mocha for the tests' set-up, and so that `-- --grep prod` picks one.
import { join } from "node:path";
import { environmentOf, startLab, stopLab } from "../../lab/lab";
import { ROOT } from "../../lab/paths";
import { loadPlatform } from "../../src/file/load";
import { folderWith } from "../support/files";
import { needsKubernetesImages } from "../support/kubeadm";
import { lab } from "../support/lab";
import { ENVIRONMENTS, existingClustersOf, labFacts, stackOf } from "./environments";
import { writeRecording } from "./recording";

/** With the lab's login, and with a loopback address for each API that its guests serve. */
function onTheLab(environment, index) {
  const platform = JSON.parse(JSON.stringify(loadPlatform(join(ROOT, `stacks/${environment}.yaml`)).spec));
  for (const { openstack } of Object.values(platform.regions ?? {})) if (openstack) openstack.cloud = "lab";
  for (const [place, cluster] of Object.values(platform.clusters).entries()) {
    const address = `127.8.${index}.${place + 1}`;
    if (cluster.controlPlane) cluster.api = { ...cluster.api, address, names: [address] };
  }
  return platform;
}

describe("recording", () => {
  const [platforms, folder] = [ENVIRONMENTS.map(onTheLab), folderWith()];
  before(async () => {
    const clusters = Object.fromEntries(platforms.flatMap(existingClustersOf));
    const started = await startLab(folder, { clusters, hasOpenStack: true });
    lab.env = { ...environmentOf(started), PULUMI_SKIP_CHECKPOINTS: "true" };
  });
  needsKubernetesImages();
  after(() => stopLab(folder));

  for (const [index, environment] of ENVIRONMENTS.entries()) {
    it(environment, async () => {
      const platform = platforms[index];
      const stack = await stackOf(environment, platform);
      await stack.up();
      const { resources } = (await stack.run("stack", "export", "--show-secrets")).deployment;
      const uids = resources
        .filter(({ type }) => type.endsWith(":ClusterIdentity"))
        .map(({ outputs }) => ["cluster", outputs.uid]);
      writeRecording(environment, platform, resources, [...(await labFacts(platform)), ...uids]);
    });
  }
});
