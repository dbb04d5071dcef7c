import { compile, type JSONSchema } from "json-schema-to-typescript";
import { definitions, type Schema, walk } from "./json-schema";

const HEADER = `// Generated from the schema by \`npm run generate\`. Do not edit.
// \`Text\` is the type of the texts that only pass through. The components take a \`pulumi.Input<string>\` for it.

/** A Pulumi output of text, as far as the model needs to know. */
export interface SecretOutput {
  apply(callback: (value: string) => string): unknown;
}

/** A password, token or key: an entry of the stack's secret config or, in a program, an output. */
export type Secret = SecretKey | SecretOutput;`;

const referenceOf = (node: Schema) =>
  (node.$ref ?? (node.allOf?.length === 1 ? node.allOf[0]?.$ref : undefined))?.split("/").at(-1);

/** The types that hold a text which only passes through, at any depth. */
function withInputs(named: Record<string, Schema>): Set<string> {
  const holds = (schema: Schema | undefined): boolean => {
    let found = false;
    walk(schema, (node) => (found ||= node.passThrough === true || holds(named[referenceOf(node) ?? ""])));
    return found;
  };
  return new Set(Object.keys(named).filter((name) => holds(named[name])));
}

export async function specTypes(): Promise<string> {
  const { Secret, ...named } = definitions();
  const schema = { definitions: { ...named, SecretKey: Secret } };
  const generic = withInputs(named);
  const typeName = (name: string, parameter: string) => (generic.has(name) ? `${name}<${parameter}>` : name);
  walk(schema, (node) => {
    // Naming the type in place keeps a field's own description, and keeps the generator from copying the type.
    const reference = referenceOf(node);
    if (reference) Object.assign(node, { tsType: typeName(reference, "Text"), $ref: undefined, allOf: undefined });
    if (node.passThrough) node.tsType = "Text";
    delete node.propertyNames;
  });
  const parts = Object.entries(schema.definitions).map(([name, part]) =>
    compile(JSON.parse(JSON.stringify(part)) as JSONSchema, name, {
      bannerComment: "",
      format: false,
      additionalProperties: false,
    }).then((text) => text.replace(/(?<=export (interface|type) )\w+/, (it) => typeName(it, "Text = string"))),
  );
  const text = [HEADER, ...(await Promise.all(parts))].join("\n\n");
  return text.replace(/\/\*\*\n\s*\* (.*)\n\s*\*\//g, "/** $1 */");
}
