/** The checkout as it is now, in the forms that `npm install` takes. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../lab/paths";
import { run } from "../../lab/shell";
import { name, version } from "../../package.json";
import { folderWith } from "../support/files";

export const CLOUD_SDKS = ["@pulumi/azure-native", "@pulumi/openstack", "@pulumi/random"];

/** It is built already, and other suites are using that build. */
export async function packedFile() {
  const folder = folderWith();
  await run("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], { cwd: ROOT });
  return join(folder, `${name}-${version}.tgz`);
}

/** With what is not committed yet. */
export async function gitUrl() {
  const folder = folderWith();
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
  const git = (...args) =>
    run("git", [...identity, `--git-dir=${folder}`, `--work-tree=${ROOT}`, ...args], { cwd: ROOT });
  await run("git", ["init", "--bare", folder]);
  await git("add", "--all");
  await git("commit", "--message=checkout");
  return `git+${pathToFileURL(folder)}`;
}
