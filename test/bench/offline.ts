/** What needs no cluster: `check`, `diff`, and importing the package. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { ROOT } from "../../lab/paths";
import { run } from "../../lab/shell";
import { SHARED } from "../../lab/upstream";
import { merge } from "../../src/base/data";
import { fileWith } from "../support/files";
import { CLI } from "../support/process";
import { fleet } from "./fleet";
import { amount, sideBySide, timeRatio, type Result } from "./measure";

/** With no environment: NODE_EXTRA_CA_CERTS alone triples the time of `node -e 0`. */
const node = (...words: string[]) => ({ words: [process.execPath, ...words], cwd: ROOT, env: {} });
const check = (file: string) => node(CLI, "check", file);

export async function checking(): Promise<Result[]> {
  const fileOf = (spec: object) => fileWith(stringify(spec, { aliasDuplicateObjects: false }));
  const whole = fleet(1000, 5000);
  const [old, next] = [fileOf(whole), fileOf(merge(whole, { projects: { p0: { clusters: { c0: { cpu: 16 } } } } }))];
  const { large, small, diff } = await sideBySide(3, {
    large: check(old),
    small: check(fileOf(fleet(100, 500))),
    diff: node(CLI, "diff", old, next),
  });
  const shared = join(SHARED, "samples/platform.yaml");
  const [file, name] = existsSync(shared) ? [shared, "the sample"] : ["stacks/prod.yaml", "`stacks/prod.yaml`"];
  const { sample, idle } = await sideBySide(31, { sample: check(file), idle: node("-e", "0") });
  return [
    timeRatio("`diff` of 1,000 clusters and 5,000 projects, against one `check`", diff, large, 2.5),
    amount("Its memory", diff.megabytes, 600, "MB"),
    timeRatio("`check` of 1,000 clusters and 5,000 projects, against a tenth", large, small, 11),
    amount("Its memory", large.megabytes, 500, "MB"),
    timeRatio(`\`check\` of ${name}, against \`node -e 0\``, sample, idle, 6),
  ];
}

export async function importing(): Promise<Result[]> {
  const load = (name: string) => node("-e", `require("${name}")`);
  const { ours, sdk } = await sideBySide(31, { ours: load("pulumi-gpu-platform"), sdk: load("@pulumi/pulumi") });
  const listing = 'require("pulumi-gpu-platform"); Object.keys(require.cache).join("\\n")';
  const loaded = (await run(process.execPath, ["-p", listing], { cwd: ROOT })).split("\n");
  const ofClouds = loaded.filter((file) => /@pulumi\/(azure-native|openstack|random)\//.test(file));
  return [
    timeRatio("Importing the package, against `@pulumi/pulumi`", ours, sdk, 1.25),
    amount("Files of cloud SDKs that it loads", ofClouds.length, 1, "files"),
  ];
}
