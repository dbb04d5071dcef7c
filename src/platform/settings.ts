/** The settings that a component records, so that a review can compare them key by key. */
import { canonicalJson, getOwn, isMap, mapValues, sortedEntries, sortedUnique } from "../base/data";
import { contentHash } from "../base/names";
import { withoutLogins } from "../base/redaction";
import { ConfigSecret, isOutput } from "../base/secrets";
import { type AnyEffects, Each, Effect, Shorthand } from "../schema/effects";
import { type ComponentKind, EFFECTS_BY_KIND } from "./effects";

type DescribePath = (path: string) => string;

/** State must not change with the folder of a checkout. */
const lastPartOf: DescribePath = (path) =>
  path.includes("://") ? path : (path.split(/[/\\]/).findLast(Boolean) ?? path);

function plain(value: unknown): unknown {
  if (value instanceof ConfigSecret) return `the secret ${value.secret}`;
  if (isOutput(value)) return "an output";
  if (Array.isArray(value)) return value.map(plain);
  if (isMap(value)) return mapValues(value, plain);
  return typeof value === "string" ? withoutLogins(value) : value;
}

function recorded(effects: AnyEffects, value: unknown, describePath: DescribePath): unknown {
  if (effects instanceof Effect) {
    const { holds } = effects.traits;
    if (holds === "freeText") return contentHash(plain(value));
    if (Array.isArray(value) && holds !== "sequence") return sortedUnique(value.map(plain));
    return plain(holds === "path" && typeof value === "string" ? describePath(value) : value);
  }
  if (effects instanceof Shorthand)
    return recorded(effects.table, isMap(value) ? value : { [effects.key]: value }, describePath);
  const entries = sortedEntries(value as Record<string, unknown>).flatMap(([key, item]) => {
    const inner = effects instanceof Each ? effects.entry : getOwn(effects, key);
    return inner ? [[key, recorded(inner, item, describePath)]] : [];
  });
  return Object.fromEntries(entries);
}

/** As JSON, since Pulumi's wire format loses a key such as `constructor`. Keys of other kinds are left out. */
export const settingsOf = (kind: ComponentKind, spec: object, describePath = lastPartOf): string =>
  canonicalJson(recorded(EFFECTS_BY_KIND[kind], spec, describePath));
