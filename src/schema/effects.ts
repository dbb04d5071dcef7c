/**
 * What a change to a key does. Each section of the schema has a table of these, whose type follows from the section's,
 * so a key without an effect does not compile. The reference prints them, and reviews are derived from them.
 */
import type * as z from "zod";
import { canonicalJson } from "../base/data";
import type { Secret } from "../spec";

export const CHANGE_KINDS = ["destructive", "disruptive", "access", "capacity", "cost", "harmless"] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** A value is undefined on the side where the key is not set. */
export type Condition = (before: unknown, after: unknown) => boolean;

interface Traits {
  /** What running work feels. Unset where the review works that out from the components' summaries. */
  readonly consequence?: string;
  readonly isFelt?: Condition;
  /** Whether the change makes an admin, gives a privilege or opens a wall. */
  readonly widens?: Condition;
  /** Listed with the changes of access, whatever its kind. */
  readonly isGrant?: boolean;
  /**
   * Free text may hold a password, so only a digest is recorded. A path differs from one checkout to the next. A list
   * is recorded as a set, unless it is a sequence.
   */
  readonly holds?: "freeText" | "path" | "sequence";
}

export class Effect {
  constructor(
    readonly kind: ChangeKind,
    readonly traits: Traits = {},
  ) {}

  felt(consequence: string, isFelt?: Condition): Effect {
    return new Effect(this.kind, { ...this.traits, consequence, isFelt });
  }

  widensIf(widens: Condition): Effect {
    return new Effect(this.kind, { ...this.traits, widens });
  }

  holding(holds: NonNullable<Traits["holds"]>): Effect {
    return new Effect(this.kind, { ...this.traits, holds });
  }
}

export const destructive = new Effect("destructive");
export const disruptive = new Effect("disruptive");
export const access = new Effect("access");
export const capacity = new Effect("capacity");
export const grant = new Effect("capacity", { isGrant: true });
export const cost = new Effect("cost");
export const harmless = new Effect("harmless");

/** For a map whose keys the user chooses. */
export class Each<Entry = AnyEffects> {
  constructor(readonly entry: Entry) {}
}
export const each = <Entry>(entry: Entry): Each<Entry> => new Each(entry);

/** For a section that may also be written as the value of one of its keys, as `off` is for `{ state: off }`. */
export class Shorthand<Keys = EffectTable> {
  constructor(
    readonly key: string,
    readonly table: Keys,
  ) {}
}

export interface EffectTable {
  readonly [key: string]: AnyEffects;
}
export type AnyEffects = Effect | Each | Shorthand | EffectTable;

type Table<Section> = { readonly [Key in keyof Section]-?: EffectsOfValue<NonNullable<Section[Key]>> };
type Sections<Value> = Exclude<Extract<Value, object>, readonly unknown[] | Secret>;

/** A list changes as a whole, and so may a value that has several forms. */
type EffectsOfValue<Value> = [Sections<Value>] extends [never]
  ? Effect
  : [Value] extends [Sections<Value>]
    ? string extends keyof Value
      ? Each<EffectsOfValue<NonNullable<Value[keyof Value]>>> | (unknown extends Value[keyof Value] ? Effect : never)
      : Table<Value>
    : Effect | Shorthand<Table<Sections<Value>>>;

/** The effects of a schema, or of a map of keys. */
export type Effects<Schema extends z.ZodType | z.ZodRawShape> = Schema extends z.ZodType
  ? EffectsOfValue<NonNullable<z.output<Schema>>>
  : { readonly [Key in keyof Schema]: EffectsOfValue<NonNullable<z.output<Schema[Key]>>> };

const itemsOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());

/** The items of a list that another lacks. */
export function itemsBeyond(value: unknown, other: unknown): unknown[] {
  const known = new Set(itemsOf(other).map(canonicalJson));
  return itemsOf(value).filter((item) => !known.has(canonicalJson(item)));
}

export const always: Condition = () => true;
export const isSet: Condition = (_, after) => after !== undefined;
export const wasSet: Condition = (before) => before !== undefined;
export const gains: Condition = (before, after) => itemsBeyond(after, before).length > 0;
export const loses: Condition = (before, after) => gains(after, before);
export const becomes =
  (...values: unknown[]): Condition =>
  (_, after) =>
    values.includes(after);
export const turnsOn = becomes(true);
export const turnsOff: Condition = (before) => before === true;
/** For a list of those who are allowed, without which everyone is. */
export const allowsMore: Condition = (before, after) =>
  before !== undefined && (after === undefined || gains(before, after));
export const allowsFewer: Condition = (before, after) => allowsMore(after, before);

export const TAGS = each(harmless);

/** Setting it destroys nothing, but taking it out again can. */
export const RENAME = destructive.holding("sequence");
