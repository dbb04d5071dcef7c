/** Compares a component's settings key by key, and gives each change the effect that its key declares. */
import { canonicalJson, getOwn, isMap, sortedUnique } from "../base/data";
import { list } from "../base/messages";
import { EFFECTS_BY_KIND } from "../platform/effects";
import {
  type AnyEffects,
  disruptive,
  Each,
  Effect,
  type EffectTable,
  harmless,
  itemsBeyond,
  Shorthand,
} from "../schema/effects";
import type { SummarizedComponent } from "../state/record";

export interface SettingChange {
  /** From the component down. */
  readonly path: readonly string[];
  readonly effect: Effect;
  readonly before: unknown;
  readonly after: unknown;
}

const effectsUnder = (effects: Exclude<AnyEffects, Effect>): AnyEffects[] =>
  effects instanceof Each ? [effects.entry] : Object.values(effects instanceof Shorthand ? effects.table : effects);

/** A section that comes or goes empty still does something, as `neonvm: {}` does. */
function effectOfSection(effects: AnyEffects): Effect {
  if (effects instanceof Effect) return new Effect(effects.kind, { isGrant: effects.traits.isGrant });
  const all = effectsUnder(effects).map(effectOfSection);
  return all.find(({ kind }) => kind !== "harmless") ?? harmless;
}

function compare(
  effects: AnyEffects,
  before: unknown,
  after: unknown,
  path: readonly string[],
  isEntry = false,
): SettingChange[] {
  if (canonicalJson(before) === canonicalJson(after)) return [];
  if (effects instanceof Effect) return [{ path, effect: effects, before, after }];
  if (effects instanceof Shorthand) return compare(effects.table, before, after, path, isEntry);
  const [was, is] = [before, after].map((it) => (isMap(it) ? it : {}));
  const changes = sortedUnique([was, is].flatMap((it) => Object.keys(it ?? {}))).flatMap((key) => {
    // Another release may have recorded a key that this one does not know.
    const inner = effects instanceof Each ? effects.entry : (getOwn(effects, key) ?? disruptive);
    return compare(inner, getOwn(was, key), getOwn(is, key), [...path, key], effects instanceof Each);
  });
  const comesOrGoes = !before !== !after && (isEntry || !(effects instanceof Each));
  return changes.length === 0 && comesOrGoes ? [{ path, effect: effectOfSection(effects), before, after }] : changes;
}

/** Of a new component, all its settings. Of a removed one, none. Undefined if the former ones are not recorded. */
export function changedSettings(
  before?: SummarizedComponent,
  after?: SummarizedComponent,
): SettingChange[] | undefined {
  const effects = getOwn<EffectTable>(EFFECTS_BY_KIND, after?.kind ?? "");
  if (!effects || !after) return [];
  const [was, is] = [before ? before.summary.settings : "{}", after.summary.settings];
  if (was === undefined || is === undefined) return undefined;
  return was === is ? [] : compare(effects, JSON.parse(was), JSON.parse(is), []);
}

const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

export const keyOf = ({ path }: SettingChange): string => path.join(".");

/** As in "members.admins gains group:ml". */
export function describeSetting(change: SettingChange): string {
  const { effect, before, after } = change;
  const key = keyOf(change);
  const verb = before === undefined ? "is set" : after === undefined ? "is removed" : "changes";
  if (effect.traits.holds === "freeText" || canonicalJson(before ?? after) === "{}") return `${key} ${verb}`;
  if (Array.isArray(before) && Array.isArray(after)) {
    const [gained, lost] = [itemsBeyond(after, before), itemsBeyond(before, after)].map((it) => list(it.map(shown), 8));
    const parts = [gained && `gains ${gained}`, lost && `loses ${lost}`].filter(Boolean);
    return `${key} ${parts.join(" and ") || "changes its order"}`;
  }
  const [was, is] = [before, after].map((it) => (Array.isArray(it) ? list(it.map(shown), 8) || "[]" : shown(it)));
  if (before === undefined) return `${key} ${verb} to ${is}`;
  return after === undefined ? `${key} ${verb}, and was ${was}` : `${key} ${verb} from ${was} to ${is}`;
}
