import { z } from "zod";
import { poolFacts } from "../../src/model/gpu/schema";
import { platform } from "../../src/platform/schema";

export type Schema = z.core.JSONSchema.JSONSchema;

const SECRET_KEY: Schema = {
  type: "object",
  description: "A value from the stack's secret config.",
  properties: { secret: { type: "string", description: "Its key." } },
  required: ["secret"],
  additionalProperties: false,
};

const TEXT_OR_NUMBER = ["Quantity", "PortRange", "VlanRange"];

/** Every named part of the schema. */
export function definitions(): Record<string, Schema> {
  const all = z.toJSONSchema(z.object({ platform, poolFacts }), {
    target: "draft-7",
    io: "output",
    unrepresentable: "any",
  });
  walk(all, (node) => {
    // Zod nests the description of an optional key whose value is a named schema. Readers look for it on the key.
    const inner = node.allOf?.length === 1 ? node.allOf[0] : undefined;
    if (inner?.description === undefined) return;
    node.description ??= inner.description;
    delete inner.description;
  });
  const named = all.definitions as Record<string, Schema>;
  return {
    ...named,
    // A copy, since `editorSchema` edits what it is given.
    Secret: structuredClone(SECRET_KEY),
    ...Object.fromEntries(
      TEXT_OR_NUMBER.map((name) => [name, { ...named[name], type: ["string", "number"] } as unknown as Schema]),
    ),
  };
}

/** Calls `visit` on a schema and on all that it holds. */
export function walk(schema: unknown, visit: (schema: Schema) => void): void {
  if (typeof schema !== "object" || schema === null) return;
  const node = schema as Schema;
  visit(node);
  const maps = [node.properties, node.definitions as Record<string, Schema> | undefined];
  const held = [node.items, node.additionalProperties, ...(node.anyOf ?? []), ...(node.allOf ?? [])];
  for (const child of [...held, ...maps.flatMap((map) => Object.values(map ?? {}))]) walk(child, visit);
}

/** The schema for editors, which see one overlay at a time, and YAML's types before we have read them. */
export function editorSchema(): Schema {
  const { PlatformSpec, PoolFacts, ...rest } = definitions();
  const paths: Schema = { anyOf: [{ type: "string" }, { type: "array", items: { type: "string" } }] };
  const schema: Schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "GPU platform file",
    ...PlatformSpec,
    properties: {
      $schema: { type: "string" },
      extends: { ...paths, description: "Files or globs that this one overrides, relative to it." },
      remove: {
        ...paths,
        description: "Dotted paths to take out of the extended files. A cluster takes along what refers to it.",
      },
      ...PlatformSpec?.properties,
    },
    patternProperties: { "^x-": { description: "Ignored. Use it to define YAML anchors." } },
    definitions: rest,
  };
  walk(schema, (node) => {
    delete node.required;
    delete node.passThrough;
    if (node.type === "string" && !node.enum) Object.assign(node, { type: ["string", "number", "boolean"] });
    if (node.type === "object" || node.type === "array") Object.assign(node, { type: [node.type, "null"] });
  });
  return schema;
}
