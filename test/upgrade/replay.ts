/** Puts a recorded state back into a stack, and around it as much of its world as a preview asks for. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { PULL_SECRET_KEY, PULL_SECRET_TYPE } from "../../src/model/registries";
import { fileWith } from "../support/files";
import { ownAzure } from "../support/own-azure";
import { revealed } from "./recording";

export const kindOf = ({ type }) => type.split(":").at(-1);
export const isDynamic = ({ type }) => type.startsWith("pulumi-nodejs:dynamic");

export async function importState(stack, resources) {
  const salt = parse(readFileSync(join(stack.folder, `stacks/Pulumi.${stack.name}.yaml`), "utf8")).encryptionsalt;
  const manifest = { time: new Date().toISOString(), magic: "", version: "" };
  const deployment = { manifest, secrets_providers: { type: "passphrase", state: { salt } }, resources };
  await stack.run("stack", "import", "--file", fileWith(JSON.stringify({ version: 3, deployment }), "state.json"));
}

/** With nothing that would spare a resource its `delete`. */
export function dynamicPartOf(resources) {
  const kept = resources.filter((it) => !it.custom || isDynamic(it) || kindOf(it) === "pulumi-nodejs");
  return kept.map(({ protect, deletedWith, dependencies = [], ...resource }) => ({
    ...resource,
    dependencies: dependencies.filter((urn) => kept.some((it) => it.urn === urn)),
  }));
}

/** A preview asks Azure about its clusters. Returns the variables that lead there. */
export async function restoreAzure(resources, cluster) {
  const { arm, env } = await ownAzure(cluster);
  for (const resource of resources.filter(({ type }) => type.startsWith("azure-native:"))) {
    const { outputs } = await arm.create(kindOf(resource), resource.inputs);
    for (const key of Object.keys(outputs)) outputs[key] = resource.outputs[key];
  }
  return env;
}

/** The provider previews an update by a dry run, which needs the object. It skips that for kinds that the cluster lacks. */
export async function restoreObjects(resources, { kubectl }) {
  const builtIn = (await kubectl.run("api-versions")).split("\n");
  const items = resources
    .filter(({ type, inputs }) => /^kubernetes:.*(?<!Patch)$/.test(type) && builtIn.includes(inputs?.apiVersion))
    .map(({ inputs }) => revealed(inputs))
    // The API server parses this one.
    .map((it) =>
      it.type === PULL_SECRET_TYPE ? { ...it, stringData: {}, data: { [PULL_SECRET_KEY]: btoa("{}") } } : it,
    );
  await kubectl.run("apply --server-side --force-conflicts -f -", { apiVersion: "v1", kind: "List", items });
}
