import { FILE_EFFECTS } from "../../src/platform/effects";
import { type AnyEffects, type ChangeKind, Each, Effect, Shorthand } from "../../src/schema/effects";
import type { Schema } from "./json-schema";

/**
 * The kinds of change of each key that holds values, by its node in the schema. A key of a shared definition can have
 * several. It throws for a key without one, which the compiler misses if a cloud leaves it out of its tables.
 */
export function changeKindsOf(named: Record<string, Schema>): Map<Schema, Set<ChangeKind>> {
  const kinds = new Map<Schema, Set<ChangeKind>>();

  function visit(node: Schema, effects: AnyEffects, path: string, key?: Schema): void {
    if (key && effects instanceof Effect) kinds.set(key, (kinds.get(key) ?? new Set()).add(effects.kind));
    const name = node.$ref?.split("/").at(-1);
    const forms = [
      name === undefined || name === "Secret" ? [] : (named[name] ?? []),
      node.allOf ?? [],
      node.anyOf ?? [],
      node.items ?? [],
    ];
    for (const form of forms.flat()) visit(form as Schema, effects, path, key);
    if (typeof node.additionalProperties === "object")
      visit(node.additionalProperties, effects instanceof Each ? effects.entry : effects, `${path}.*`, key);
    for (const [field, inner] of Object.entries((node.properties ?? {}) as Record<string, Schema>)) {
      const table = effects instanceof Shorthand ? effects.table : effects;
      const effect = table instanceof Effect ? table : table instanceof Each ? undefined : table[field];
      if (!effect)
        throw new Error(`${path}.${field} does not declare what its change does. Add it to its section's effects.`);
      visit(inner, effect, `${path}.${field}`, inner);
    }
  }

  visit(named.PlatformSpec ?? {}, FILE_EFFECTS, "platform");
  return kinds;
}
