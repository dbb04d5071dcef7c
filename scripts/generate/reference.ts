import { changeKindsOf } from "./change-kinds";
import { definitions, type Schema } from "./json-schema";

const INTRODUCTION = `# Platform file reference

<!-- Generated from the schema by \`npm run generate\`. Do not edit. -->

Every key of the [platform file](platform-file.md). The components take the same keys as arguments, and [outputs](components.md#outputs-as-arguments) where a value says \`Input\`.
\`NAME\` stands for a name that you choose, a quantity is written as in Kubernetes (\`500m\`, \`64Gi\`), and a secret as \`{ secret: KEY }\`.
"Change" is the worst that an edit of the key does, as [a review](review.md#what-a-change-does) reports it.`;

/** The schema lists the clouds' own keys first. A reader wants these. */
const MOST_USED: Readonly<Record<string, readonly string[]>> = {
  ClusterSpec: ["version", "bundle", "pools", "network", "existing", "apps", "scheduling", "queueing", "members"],
  GpuPoolSpec: ["flavor", "size", "nodes", "gpu", "sharing", "labels", "taints", "exclusiveTo", "driver"],
};

function mostUsedFirst(name: string, schema: Schema): Schema {
  const first = Object.fromEntries((MOST_USED[name] ?? []).map((key) => [key, {}]));
  return { ...schema, properties: { ...first, ...schema.properties } };
}

export function referencePage(): string {
  const { PoolFacts, ...named } = definitions();
  const hasTable = (name: string) => name !== "Secret" && named[name]?.properties !== undefined;

  const typeOf = (schema: Schema): string => {
    const name = (schema.$ref ?? schema.allOf?.[0]?.$ref)?.split("/").at(-1);
    if (name === "Secret" || name === "Quantity") return name.toLowerCase();
    if (name?.endsWith("Range")) return "number or range";
    if (name) return hasTable(name) ? `[${name}](#${name.toLowerCase()})` : typeOf(named[name] ?? {});
    if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
    if (schema.enum) return schema.enum.map((word) => `\`${String(word)}\``).join(", ");
    if (schema.items) return `list of ${typeOf(schema.items as Schema)}`;
    if (schema.properties) return `map of \`${Object.keys(schema.properties).join("`, `")}\``;
    if (typeof schema.additionalProperties === "object") return `\`NAME\` to ${typeOf(schema.additionalProperties)}`;
    if (schema.passThrough) return "text or `Input`";
    return schema.type === "string" ? "text" : String(schema.type ?? "any value");
  };

  const kinds = changeKindsOf(named);

  const rowsOf = (schema: Schema, prefix = ""): string[] =>
    Object.entries((schema.properties ?? {}) as Record<string, Schema>).flatMap(([key, field]) => {
      const required = schema.required?.includes(key) ? "**Required.** " : "";
      const row = `| \`${prefix}${key}\` | ${field.properties ? "map" : typeOf(field)} | ${[...(kinds.get(field) ?? [])].join(" or ")} | ${required}${field.description ?? ""} |`;
      const inner = [field, ...(field.anyOf ?? [])].flatMap((form) => rowsOf(form, `${prefix}${key}.`));
      return [row, ...inner];
    });

  const tables = Object.keys(named)
    .filter(hasTable)
    .map((name) =>
      [
        `## ${name}\n`,
        "| Key | Value | Change | Meaning |",
        "|---|---|---|---|",
        ...rowsOf(mostUsedFirst(name, named[name] ?? {})),
      ].join("\n"),
    );
  return [INTRODUCTION, ...tables].join("\n\n");
}
