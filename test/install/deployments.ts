/** What a user does once the package is installed. Each deploys to `cluster`, checks it, and destroys. */
import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";
import { lab } from "../support/lab";
import { ownCluster } from "../support/own-cluster";
import { readmeBlocks } from "./readme";

export const INIT_OPTIONS = "--context train --nodes gpu-1,gpu-2 --gpu L4";

/** With the names that the README uses. */
export const usersCluster = () => ownCluster(["train"], ["gpu-1", "gpu-2", "gpu-3"]);

const useMirror = ({ folder }, file) => appendFileSync(join(folder, file), `mirror: ${lab.env.GPU_PLATFORM_MIRROR}\n`);
const pooled = ({ kubectl }) => kubectl.names("nodes -l gpu-platform/pool");
const quotaIn = async ({ kubectl }, namespace) => (await kubectl.get(`quota -n ${namespace}`)).items[0].spec.hard;

/** Only a dynamic provider puts the nodes' labels on, and takes them off. */
async function destroy(user, cluster, namespace) {
  await user.type("pulumi destroy");
  assert.deepEqual(await pooled(cluster), []);
  assert.ok(!(await cluster.kubectl.names("namespaces")).includes(namespace));
}

/** `printed` is what `init` said, with `INIT_OPTIONS`. */
export async function deployStarter(user, cluster, printed) {
  useMirror(user, "dev.yaml");
  await user.type(printed.split("Next:")[1]);
  assert.ok(user.has(/\$schema=(.*)/.exec(user.read("dev.yaml"))[1]));
  assert.deepEqual(await pooled(cluster), ["gpu-1", "gpu-2"]);
  assert.equal((await quotaIn(cluster, "team"))["requests.nvidia.com/gpu"], "1");
  await destroy(user, cluster, "team");
}

/** The README's platform file and program, as a project of this module `type`. */
export function readmeProject(user, type, moreCode = "") {
  const isOfType = `if ((typeof require === "function") !== ${type === "commonjs"}) throw new Error("Not ${type}");`;
  const project = user.below(type, {
    "package.json": JSON.stringify({ type }),
    "tsconfig.json": readFileSync(join(ROOT, "examples/components/tsconfig.json")),
    "Pulumi.yaml": `name: ${type}\nruntime: nodejs\nmain: index.ts\n`,
    "platform.yaml": readmeBlocks("yaml").join("\n"),
    "index.ts": [...readmeBlocks("ts"), moreCode, isOfType].join("\n"),
  });
  useMirror(project, "platform.yaml");
  return project;
}

export async function deployReadme(project, cluster, whileUp = () => {}) {
  await project.type("npx --no gpu-platform check platform.yaml && pulumi stack init dev && pulumi up");
  assert.deepEqual(await pooled(cluster), ["gpu-1", "gpu-2", "gpu-3"]);
  assert.equal((await quotaIn(cluster, "vision"))["requests.nvidia.com/mig-1g.10gb"], "4");
  await whileUp();
  await destroy(project, cluster, "vision");
}
