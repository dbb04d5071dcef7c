import type { z } from "zod";
import { isMap, type Path, valueAt } from "../base/data";
import { Literal } from "../base/literal";
import { nearest, quote, suggest } from "../base/messages";
import type { ProblemReport } from "../base/problems";
import { isCredentialKey, looksLikeCredential, NOT_SHOWN } from "../base/redaction";
import { isOutput } from "../base/secrets";
import { NO_LOGIN_RULE, SECRET_RULE } from "./values";

type Issue = z.core.$ZodIssue;

interface SchemaError {
  readonly path: Path;
  readonly message: string;
  readonly remedy: string;
  /** For a misspelt key, where the value belongs. */
  readonly meant?: Path;
}

/**
 * Reports every way in which `data` breaks `schema`, and returns the part that does not, so that the rules can
 * still run on it. Returns nothing if no valid part is left, or the report is full.
 */
export function parse<T>(schema: z.ZodType<T>, data: unknown, report: ProblemReport): T | undefined {
  let rest = data;
  for (let round = 0; ; round++) {
    // Most schemas see too few values to repay the compiling of a parser.
    const result = schema.safeParse(rest, { jitless: true });
    if (result.success) return result.data;
    const errors = result.error.issues.flatMap((issue) => errorsOf(issue, [], rest));
    if (round === 0) {
      reportErrors(errors, report);
      if (report.isFull) return undefined;
      rest = copy(data);
    }
    const broken = errors.map(({ path }) => pathToRemove(rest, path));
    if (broken.some((path) => path.length === 0)) return undefined;
    for (const path of broken) {
      report.at(...path).markInvalid();
      const parent = valueAt(rest, path.slice(0, -1));
      if (isMap(parent)) delete parent[String(path.at(-1))];
    }
  }
}

function reportErrors(errors: readonly SchemaError[], report: ProblemReport): void {
  const explained = new Set(errors.flatMap(({ meant }) => (meant ? [meant.join("\0")] : [])));
  const seen = new Set<string>();
  for (const { path, message, remedy, meant } of errors) {
    const key = path.join("\0");
    if (meant) report.at(...meant).markInvalid();
    if (!seen.has(key) && !(message === MISSING && explained.has(key))) report.at(...path).error(message, remedy);
    seen.add(key);
  }
}

/** What to remove to get rid of the error: a whole list for one item, and the enclosing map for a missing key. */
function pathToRemove(data: unknown, path: Path): Path {
  const item = path.findIndex((key) => typeof key === "number");
  if (item >= 0) return path.slice(0, item);
  const parent = valueAt(data, path.slice(0, -1));
  return isMap(parent) && Object.hasOwn(parent, String(path.at(-1))) ? path : path.slice(0, -1);
}

function copy(data: unknown): unknown {
  return isMap(data) ? Object.fromEntries(Object.entries(data).map(([key, value]) => [key, copy(value)])) : data;
}

const MISSING = "This key is missing.";
const NOT_PLAIN =
  "A pulumi.Output or Promise is not valid here: this value decides a name, a count or a check, which the first preview must know.";

function errorsOf(issue: Issue, base: Path, data: unknown): SchemaError[] {
  const path = [...base, ...(issue.path as Path)];
  if (issue.code === "unrecognized_keys") {
    const known = issue.message.split(", ");
    return issue.keys.map((key) => {
      if (key.endsWith(NOT_SHOWN)) return misreadKey(key, path, known);
      const guess = nearest(key, known);
      const meant = guess === undefined ? undefined : [...path, guess];
      return { path: [...path, key], message: "This key is unknown.", remedy: suggest(key, known), meant };
    });
  }
  if (issue.code === "invalid_key") {
    return [{ path, message: "This key is not valid.", remedy: `Write ${issue.issues[0]?.message}.` }];
  }
  if (issue.code === "invalid_union") {
    // A union member whose errors are all nested is the one that the user meant.
    const entered = issue.errors.find((issues) =>
      issues.every((it) => it.path.length > 0 || it.code === "unrecognized_keys"),
    );
    if (entered) return entered.flatMap((inner) => errorsOf(inner, path, data));
  }
  const value = valueAt(data, path);
  if (value === undefined) return [{ path, message: MISSING, remedy: `Add it, with ${issue.message}.` }];
  if (isOutput(value)) return [{ path, message: NOT_PLAIN, remedy: `Write ${issue.message}.` }];
  const shown = describe(value, mayBeSecret(value, path, issue.message));
  return [{ path, message: `${shown} is not valid here.`, remedy: `Write ${issue.message}.` }];
}

/** A key that the reader has concealed, since it is a value that YAML took for a key. */
function misreadKey(key: string, parent: Path, known: readonly string[]): SchemaError {
  const path = [...parent, key];
  const name = key.slice(0, -NOT_SHOWN.length - 1);
  if (name === "") return { path, message: "A comma ends the value before this.", remedy: "Quote that value." };
  const meant = known.includes(name) ? [...parent, name] : undefined;
  return { path, message: "This is read as one key.", remedy: `Put a colon and a space after ${quote(name)}.`, meant };
}

function mayBeSecret(value: unknown, path: Path, expected: string): boolean {
  const key = String(path.findLast((it) => typeof it === "string"));
  if (expected.includes(SECRET_RULE) || /password|token|secret|credential/i.test(key) || isCredentialKey(key))
    return true;
  // The whole of a section with a credential, as in `registries: { HOST: "user:password" }`.
  const sectionKeys = /^a map with keys from: (.*)/.exec(expected)?.[1]?.split(", ") ?? [];
  if (sectionKeys.some((it) => isCredentialKey(it) || it === "kubeconfig")) return true;
  return (
    typeof value === "string" &&
    (looksLikeCredential(value) || (expected.includes(NO_LOGIN_RULE) && /[@?]/.test(value)))
  );
}

function describe(value: unknown, maybeSecret: boolean): string {
  if (value === null || value === "") return "An empty value";

  if (Array.isArray(value)) return "This list";
  const shown = value instanceof Literal ? value.spelling : value;
  if (typeof shown === "number" || typeof shown === "boolean") return maybeSecret ? HIDDEN : String(shown);
  if (typeof shown !== "string") return "This map";
  return maybeSecret ? HIDDEN : quote(shown);
}

const HIDDEN = `A literal value ${NOT_SHOWN}`;
