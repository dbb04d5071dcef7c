import { environmentOf, startLab, stopLab } from "../../lab/lab";
import { openStackObstacle } from "../../lab/openstack/openstack";
import { folderWith } from "./files";

const CLUSTERS = { alpha: ["a1", "a2", "a3", "a4", "a5", "a6"], beta: ["b1", "b2"], gamma: ["g1"] };

/** The one lab of a test run. With `TEST_LAB`, it is that folder's, and it outlives the run. */
export const lab = { folder: process.env.TEST_LAB ?? folderWith(), env: {} };

export async function startSharedLab(wantsOpenStack, clusters = CLUSTERS) {
  const started = await startLab(lab.folder, {
    clusters,
    hasOpenStack: wantsOpenStack && !openStackObstacle(),
  });
  lab.env = { ...environmentOf(started), PULUMI_SKIP_CHECKPOINTS: "true" };
  if (process.env.TEST_LAB) await started.keep();
}

export const stopSharedLab = () => process.env.TEST_LAB ?? stopLab(lab.folder);
