/**
 * Plans are made of plain values, while a program's `Input` is not known until later. So a placeholder text stands for it
 * in the plan, and components/kit/inputs.ts puts the input back as each resource is declared.
 */
import { randomUUID } from "node:crypto";
import { isMap, type Path } from "./data";

/** How to get a placeholder's value: `compute`, of what `from` resolves to. */
export interface Deferred {
  /** An output, or data that holds other placeholders. */
  readonly from: unknown;
  readonly compute: (resolved: never) => unknown;
}

// Random, so that no user's text is taken for a placeholder.
const PREFIX = `output-${randomUUID().slice(0, 8)}`;
/** Splitting by it leaves the placeholders at the odd positions. */
export const PLACEHOLDER = new RegExp(`(<${PREFIX}-\\d+>)`);

const registry = new Map<string, Deferred>();

export function placeholderFor(deferred: Deferred): string {
  // Padded, so that placeholders sort in the order in which the program gave them.
  const placeholder = `<${PREFIX}-${String(registry.size).padStart(6, "0")}>`;
  registry.set(placeholder, deferred);
  return placeholder;
}

export const deferredOf = (value: unknown): Deferred | undefined => registry.get(value as string);

/** Each placeholder in plain data, with the path of the text that holds it. */
export function placeholdersIn(data: unknown, path: Path = []): { placeholder: string; path: Path }[] {
  if (registry.size === 0) return [];
  if (typeof data === "string")
    return data.split(PLACEHOLDER).flatMap((placeholder, index) => (index % 2 === 1 ? { placeholder, path } : []));
  if (Array.isArray(data)) return data.flatMap((item, index) => placeholdersIn(item, [...path, index]));
  return isMap(data) ? Object.entries(data).flatMap(([key, item]) => placeholdersIn(item, [...path, key])) : [];
}

export const isDeferred = (data: unknown): boolean => placeholdersIn(data).length > 0;

/**
 * For whatever does more with a value than to copy or concatenate it: hashing, quoting, splitting or checking. If `from`
 * holds a placeholder, the result is one too, whatever its type says, so the caller may only pass it on.
 */
export const derived = <From, Result>(from: From, compute: (from: From) => Result): Result =>
  isDeferred(from) ? (placeholderFor({ from, compute }) as Result) : compute(from);
