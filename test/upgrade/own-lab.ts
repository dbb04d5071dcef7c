/** Deploys the environments of stacks/ as they are, on a lab that has their clusters and nodes. */
import { join } from "node:path";
import { environmentOf, startLab, stopLab } from "../../lab/lab";
import { ROOT } from "../../lab/paths";
import { loadPlatform } from "../../src/file/load";
import { folderWith } from "../support/files";
import { needsKubernetesImages } from "../support/kubeadm";
import { lab } from "../support/lab";
import { ENVIRONMENTS, existingClustersOf } from "./environments";

/** With the lab's login, and with loopback addresses for its guests to serve and to ask. */
function onTheLab(environment, index) {
  const platform = JSON.parse(JSON.stringify(loadPlatform(join(ROOT, `stacks/${environment}.yaml`)).spec));
  for (const { openstack } of Object.values(platform.regions ?? {})) if (openstack) openstack.cloud = "lab";
  for (const [place, cluster] of Object.values(platform.clusters).entries()) {
    const address = `127.8.${index}.${place + 1}`;
    if (cluster.controlPlane) cluster.api = { ...cluster.api, address, names: [address] };
    // The API server would ask for its keys.
    if (cluster.oidc) cluster.oidc.issuer = `https://${address}`;
  }
  return platform;
}

/** Starts the lab around the suite. Returns pairs of an environment and its platform. */
export function labOfEnvironments() {
  const [platforms, folder] = [ENVIRONMENTS.map(onTheLab), folderWith()];
  before(async () => {
    const clusters = Object.fromEntries(platforms.flatMap(existingClustersOf));
    const started = await startLab(folder, { clusters, hasOpenStack: true });
    lab.env = { ...environmentOf(started), PULUMI_SKIP_CHECKPOINTS: "true" };
  });
  needsKubernetesImages();
  after(() => stopLab(folder));
  return ENVIRONMENTS.map((environment, index) => [environment, platforms[index]]);
}
