/** A golden record is all that a release declared for one stack of ./platforms, one resource to a line. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "yaml";
import { canonicalJson, isMap, merge, sortedEntries } from "../../../src/base/data";
import { Parts } from "../../../src/platform/parts";
import { folderWith } from "../../support/files";
import { execute } from "../../support/process";
import { labelOf, typeOf } from "../urns";
import { CLOUDS, kubeconfigOf, PLATFORMS } from "./world";
import { LATEST, RELEASES } from "../releases";

/** What the engine is sent for a value that is not known. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const LONGEST_TEXT = 160;

const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);
const fileOf = (stack, release) => join(__dirname, "records", release, `${stack}.json`);
/** The releases that have a record of it, oldest first. */
export const releasesOf = ({ name }) => RELEASES.filter((release) => existsSync(fileOf(name, release)));
export const isRecorded = (stack) => releasesOf(stack).length > 0;
export const readRecord = (stack, release = releasesOf(stack)[0]) =>
  JSON.parse(readFileSync(fileOf(stack.name, release), "utf8"));

/** The data of a platform file, and of those that it extends. */
function layersOf(file) {
  const data = parse(readFileSync(file, "utf8"));
  return [data, ...[data.extends ?? []].flat().flatMap((base) => layersOf(join(file, "..", base)))];
}

const partsOf = (spec) => (spec.parts ? new Parts(spec).inOrder() : []);

/** A platform is one stack, or one for each of its parts, in the order of deployment. */
export const STACKS = readdirSync(PLATFORMS)
  .filter((file) => file.endsWith(".yaml"))
  .flatMap((file) => {
    const layers = layersOf(join(PLATFORMS, file));
    const [platform, text] = [basename(file, ".yaml"), canonicalJson(layers)];
    const secrets = [...text.matchAll(/\{"secret":"(.+?)"\}/g)].map(([, key]) => key);
    const common = { platform, layers, secrets, digest: digest(text) };
    const parts = partsOf(layers.reduceRight((all, layer) => merge(all, layer))).map((part) => ({
      ...common,
      name: `${platform}.${part}`,
      part,
    }));
    return parts.length > 0 ? parts : { ...common, name: platform };
  });

/** With sorted keys, and a digest in place of each long text. */
function compact(value) {
  if (typeof value === "string")
    return value.length > LONGEST_TEXT && !value.includes(UNKNOWN) ? `<<${digest(value)}>>` : value;
  if (Array.isArray(value)) return value.map(compact);
  return isMap(value) ? Object.fromEntries(sortedEntries(value).map(([key, item]) => [key, compact(item)])) : value;
}

const withoutEmpty = (fields) =>
  Object.fromEntries(
    Object.entries(fields).filter(([, it]) => (typeof it === "object" ? Object.keys(it ?? {}).length > 0 : it)),
  );

/** Leaves out the dependencies that others imply. `resources` are in the order of their registration. */
function compactResources(resources) {
  const reach = new Map();
  return resources
    .map(({ urn, parent, aliases, provider, options, dependencies, inputs }) => {
      const implied = new Set(dependencies.flatMap((it) => [...(reach.get(it) ?? [])]));
      reach.set(urn, new Set([...dependencies, ...implied]));
      return withoutEmpty({
        urn,
        parent: parent && labelOf(parent),
        aliases,
        provider,
        options: withoutEmpty(options),
        dependencies: [...new Set(dependencies.filter((it) => !implied.has(it)).map(labelOf))].sort(),
        inputs: compact(inputs),
      });
    })
    .sort((a, b) => (a.urn < b.urn ? -1 : 1));
}

/** By stack, all that the package in a built checkout tells the engine. `files` are further platform files. */
export async function declareWhole(checkout, stacks, files = {}) {
  const contexts = stacks
    .flatMap(({ layers }) => layers.flatMap(({ clusters = {} }) => Object.values(clusters)))
    .flatMap(({ existing }) => existing?.context ?? []);
  const folder = realpathSync(
    folderWith({ kubeconfig: kubeconfigOf(...new Set(contexts)), "clouds.yaml": CLOUDS, ...files }),
  );
  cpSync(PLATFORMS, folder, { recursive: true });
  const order = {
    checkout,
    platforms: [...new Set(stacks.map(({ platform }) => platform))].map((platform) =>
      stacks.filter((it) => it.platform === platform).map((it) => ({ ...it, file: `${platform}.yaml` })),
    ),
    recordedUrns: Object.fromEntries(
      stacks.filter(isRecorded).map((stack) => [stack.name, readRecord(stack).resources.map(({ urn }) => urn)]),
    ),
    result: join(folder, "result.json"),
  };
  writeFileSync(join(folder, "order.json"), JSON.stringify(order));
  const args = ["--no-warnings", "--require", require.resolve("tsx/cjs"), join(__dirname, "program.ts"), "order.json"];
  // With none of the user's logins.
  const env = { HOME: folder, KUBECONFIG: join(folder, "kubeconfig") };
  const { code, output } = await execute(process.execPath, args, { cwd: folder, env });
  assert.ok(code === 0 && existsSync(order.result), output.replace(/^warning: .*\n/gm, ""));
  return JSON.parse(readFileSync(order.result, "utf8").replaceAll(folder, "<<folder>>"));
}

/** The same, in the form of a record. */
export async function declareAll(checkout, stacks = STACKS) {
  const declared = await declareWhole(checkout, stacks);
  return Object.fromEntries(
    stacks.map(({ name, digest: platform }) => {
      const { outputs, resources } = declared[name];
      return [name, { platform, outputs: compact(outputs), resources: compactResources(resources) }];
    }),
  );
}

/** An SDK gives a resource an alias for each version of its API, which for Azure are hundreds. */
function withOwnAliases({ aliases = [], ...resource }) {
  const isOwn = (alias) => typeOf(alias) === typeOf(resource.urn) || !/^(azure-native|kubernetes):/.test(typeOf(alias));
  return withoutEmpty({ urn: resource.urn, aliases: aliases.filter(isOwn), ...resource });
}

export function writeRecord(name, { platform, outputs, resources }) {
  const lines = resources.map((resource) => JSON.stringify(withOwnAliases(resource))).join(",\n");
  const head = `"platform": "${platform}",\n"outputs": ${JSON.stringify(outputs)},`;
  mkdirSync(dirname(fileOf(name, LATEST)), { recursive: true });
  writeFileSync(fileOf(name, LATEST), `{\n${head}\n"resources": [\n${lines}\n]}\n`);
}
