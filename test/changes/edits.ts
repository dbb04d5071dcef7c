/** Edits the golden platforms, which between them set every key, one key at a time. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { editorSchema, walk } from "../../scripts/generate/json-schema";
import { canonicalJson, isMap, valueAt } from "../../src/base/data";
import { isError } from "../../src/base/problems";
import { declaredPlatform } from "../../src/file/declared-platform";
import { loadPlatform } from "../../src/file/load";
import { checkPlatform } from "../../src/platform/check";
import { FILE_EFFECTS } from "../../src/platform/effects";
import { withImplied } from "../../src/platform/implied";
import { Each, Effect, Shorthand } from "../../src/schema/effects";
import { STACKS } from "../upgrade/golden/records";
import { NOW, PLATFORMS } from "../upgrade/golden/world";

function dataOf(file) {
  const { spec, problems } = loadPlatform(file);
  assert.deepEqual(problems.filter(isError), []);
  return JSON.parse(JSON.stringify(spec));
}

/** With their overlays merged. */
export const BASES = {
  ...Object.fromEntries(STACKS.map(({ platform }) => [platform, dataOf(join(PLATFORMS, `${platform}.yaml`))])),
  spare: dataOf(join(__dirname, "spare.yaml")),
};

/** Undefined if the platform has errors. */
export function declared(data) {
  const checked = checkPlatform(data, NOW, { withDeclarations: true });
  return checked.problems.some(isError) ? undefined : declaredPlatform(checked);
}

/** Every value that has an effect of its own. `key` has `*` for the user's names. */
function* valuesIn(effects, value, path = [], key = []) {
  if (effects instanceof Shorthand)
    return yield* valuesIn(isMap(value) ? effects.table : effects.table[effects.key], value, path, key);
  if (effects instanceof Effect) return yield { path, key: key.join("."), effect: effects, value };
  for (const [name, item] of Object.entries(value)) {
    const isNamed = effects instanceof Each;
    yield* valuesIn(isNamed ? effects.entry : effects[name], item, [...path, name], [...key, isNamed ? "*" : name]);
  }
}

const ALL_VALUES = Object.values(BASES).flatMap((data) => [...valuesIn(FILE_EFFECTS, data)]);

/** By a key's name, the words that the schema allows somewhere under it. */
const WORDS = new Map();
walk(editorSchema(), ({ properties = {} }) => {
  for (const [name, field] of Object.entries(properties))
    walk(field, ({ enum: words = [] }) => WORDS.set(name, [...(WORDS.get(name) ?? []), ...words]));
});

function variantsOf(value) {
  if (typeof value === "boolean") return [!value];
  if (typeof value === "number") return [value - 1, value + 1, value + 2, value / 2];
  if (Array.isArray(value)) return [...variantsOf(value[0]).map((it) => [it, ...value.slice(1)]), value.slice(1)];
  if (isMap(value))
    return Object.entries(value).flatMap(([key, item]) => variantsOf(item).map((it) => ({ ...value, [key]: it })));
  if (typeof value !== "string") return [];
  const counted = [...value.matchAll(/\d+/g)]
    .toReversed()
    .flatMap(({ 0: digits, index }) =>
      [1, -1].map(
        (step) =>
          value.slice(0, index) +
          String(Number(digits) + step).padStart(digits.length, "0") +
          value.slice(index + digits.length),
      ),
    );
  return [...counted.slice(0, 6), `${value}x`];
}

/** Other values that a key might take, the likeliest first. The last takes the key out. */
function candidatesFor({ path, key, value }) {
  const elsewhere = ALL_VALUES.filter((it) => it.key === key).map((it) => it.value);
  const words =
    typeof value === "string" ? [...(WORDS.get(path.at(-1)) ?? []), "readOnly", "readWrite", "on", "off"] : [];
  const all = [...elsewhere.slice(0, 6), ...variantsOf(value), ...words, undefined];
  return [...new Map(all.map((it) => [canonicalJson(it), it]))].flatMap(([text, it]) =>
    text === canonicalJson(value) ? [] : [it],
  );
}

export function edited(data, path, value) {
  const copy = structuredClone(data);
  const holder = valueAt(copy, path.slice(0, -1));
  if (value === undefined) delete holder[path.at(-1)];
  else holder[path.at(-1)] = value;
  return copy;
}

function firstValidEdit(platform, places) {
  for (const place of places)
    for (const value of candidatesFor(place)) {
      const data = edited(BASES[platform], place.path, value);
      const after = declared(data);
      // A platform file implies some keys, so to take those out changes nothing.
      if (after && canonicalJson(withImplied(data)) !== canonicalJson(withImplied(BASES[platform])))
        return {
          ...place,
          newValue: value,
          data,
          after,
          label: `${platform}: ${place.path.join(".")} = ${canonicalJson(value)}`,
        };
    }
  return undefined;
}

/** For each key that a platform sets, the first edit that leaves it valid; or only `key`, if there is none. */
export function* editsOf(platform) {
  const places = [...valuesIn(FILE_EFFECTS, BASES[platform])];
  for (const key of new Set(places.map((it) => it.key)))
    yield (
      firstValidEdit(
        platform,
        places.filter((it) => it.key === key),
      ) ?? { key }
    );
}
