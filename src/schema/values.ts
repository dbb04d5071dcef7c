/** The building blocks of the schema. Each coerces YAML's scalars to its type, and says what it expects. */
import * as z from "zod";
import { isIpv4, isIpv4Cidr, networkHolding } from "../base/addresses";
import { CRON, hasRealTimes } from "../base/cron";
import { isMap, mapValues } from "../base/data";
import { Literal } from "../base/literal";
import { endsOf } from "../base/numbers";
import { MAX_PROBLEMS } from "../base/problems";
import { ConfigSecret, isOutput, isSecretKey } from "../base/secrets";
import { DURATION } from "../base/time";
import { QUANTITY } from "../kubernetes/quantity";
import type { Secret } from "../spec";
import { passThrough } from "./pass-through";

function asText(value: unknown): unknown {
  if (value instanceof Literal) return value.spelling;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
}

function asNumber(value: unknown): unknown {
  if (value instanceof Literal) return value.value;
  return typeof value === "string" && /^\s*[+-]?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
}

function asBoolean(value: unknown): unknown {
  const word = asText(value);
  if (typeof word !== "string") return value;
  return /^(true|yes|on)$/i.test(word) ? true : /^(false|no|off)$/i.test(word) ? false : value;
}

const isEmpty = (value: unknown) => value === null || (value instanceof Literal && value.value === null);
export const isScalarText = (value: unknown): boolean => !isEmpty(value) && typeof asText(value) === "string";
const orEmptyMap = (value: unknown) => (isEmpty(value) ? {} : value);

export const text = z.preprocess(asText, z.string("some text").min(1, "some text"));

/** It may be empty. */
export const anyText = (expected: string) => z.preprocess(asText, z.string(expected));

export function matching(pattern: RegExp, expected: string) {
  return z.preprocess(asText, z.string(expected).regex(pattern, expected));
}

export function satisfying(test: (value: string) => boolean, expected: string) {
  return z.preprocess(asText, z.string(expected).refine(test, expected));
}

export function wholeNumber(min: number, max = 1_000_000) {
  const expected = `a whole number from ${min} to ${max}`;
  return z.preprocess(asNumber, z.number(expected).int(expected).min(min, expected).max(max, expected));
}

export function number(min: number, max?: number) {
  const expected = max === undefined ? `a number, ${min} or more` : `a number from ${min} to ${max}`;
  const atLeast = z.number(expected).min(min, expected);
  return z.preprocess(asNumber, max === undefined ? atLeast : atLeast.max(max, expected));
}

export const flag = z.preprocess(asBoolean, z.boolean("true or false"));

/** One of some words, in any letter case. */
export function oneOf<const Word extends string>(...words: Word[]) {
  const recognize = (value: unknown) => {
    const typed = asText(value);
    return words.find((word) => typeof typed === "string" && word.toLowerCase() === typed.toLowerCase()) ?? typed;
  };
  return z.preprocess(recognize, z.enum(words, `one of: ${words.join(", ")}`));
}

/** More than are ever listed, and far fewer than overflow the stack as Zod hands them to the parent. */
const MOST_ISSUES = 2 * MAX_PROBLEMS;
const capIssues = z.superRefine((_, { issues }) => void issues.splice(MOST_ISSUES), {
  when: ({ issues }) => issues.length > MOST_ISSUES,
});

/** A map with fixed keys. For an unknown key, the issue's message carries the known ones. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape).join(", ");
  const error = (issue: { code?: string }) =>
    issue.code === "unrecognized_keys" ? keys : `a map with keys from: ${keys}`;
  return z.preprocess(orEmptyMap, z.strictObject(shape, { error })).check(capIssues);
}

export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (isEmpty(value) ? [] : value), z.array(item, "a list, as in [a, b]")).check(capIssues);
}

export function either<const Options extends readonly z.ZodType[]>(expected: string, ...options: Options) {
  return z.union(options, expected);
}

const key = (pattern: RegExp, expected: string) => z.string().regex(pattern, expected);

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,252}$/u;
const NAME_RULE = "a name of letters, digits, dots, dashes and underscores that starts with a letter or digit";
export const name = matching(NAME, NAME_RULE);

/** A map whose keys the user chooses. */
export function named<Value extends z.ZodType>(value: Value, keys: z.ZodString = key(NAME, NAME_RULE)) {
  return z.preprocess(orEmptyMap, z.record(keys, value, "a map of names to values")).check(capIssues);
}

export const anyKey = key(/^\S(.*\S)?$/, "a key on one line, with no space at either end");

export const dnsLabel = matching(
  /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
  "up to 63 lower-case letters, digits and inner dashes",
);
export const dnsName = matching(
  /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/,
  "a Kubernetes name: lower-case letters, digits, inner dashes and dots",
);

const LABEL_KEY =
  /^((?=.{1,253}\/)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const LABEL_KEY_RULE = "a Kubernetes key such as team or example.com/team";
export const labelKey = matching(LABEL_KEY, LABEL_KEY_RULE);
export const labelValue = matching(
  /^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/,
  "up to 63 letters, digits and inner dots, dashes and underscores",
);
export const labels = named(labelValue, key(LABEL_KEY, LABEL_KEY_RULE));
/** Labels that no rule reads. */
export const freeLabels = named(passThrough(labelValue), key(LABEL_KEY, LABEL_KEY_RULE));
export const annotations = named(passThrough(anyText("some text")), key(LABEL_KEY, LABEL_KEY_RULE));

const tagKey = key(
  /^(?!\s)[^\p{Cc}=]{1,317}(?<!\s)$/u,
  "a name on one line, without = and with no space at either end",
);
const tagValue = matching(/^\P{Cc}{0,255}$/u, "up to 255 characters on one line");
export const tags = named(passThrough(tagValue), tagKey).describe(
  "Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata.",
);

const withoutSpacesAtDash = (value: unknown) =>
  typeof value === "string" ? value.replace(/^([\d.]+)\s*[-–]\s*(?=[\d.]+$)/, "$1-") : value;

/** As `satisfying`, for a value that may be a network or a range. Its error names the network that an address is in. */
export function addressing(test: (value: string) => boolean, expected: string) {
  const error = ({ input }: { input?: unknown }) => {
    const typed = String(input);
    const network = networkHolding(typed);
    if (network !== undefined && test(network)) return `${network}, the network that holds this address`;
    return isIpv4(typed) && test(`${typed}/32`) ? `${typed}/32 for this one address, or ${expected}` : expected;
  };
  return z.preprocess((value) => withoutSpacesAtDash(asText(value)), z.string(expected).refine(test, { error }));
}

export const cidr = addressing(isIpv4Cidr, "an IPv4 network such as 10.0.0.0/24");
export const address = satisfying(isIpv4, "an IPv4 address such as 10.0.0.53");

/** One number or two with a dash, the lower first. */
export function numberRange(min: number, max: number) {
  const isValid = (text: string) => {
    const [low, high] = endsOf(text);
    return /^\d+(-\d+)?$/.test(text) && min <= low && low <= high && high <= max;
  };
  return z.preprocess(
    withoutSpacesAtDash,
    satisfying(isValid, `a number from ${min} to ${max}, or a range such as 100-199`),
  );
}
export const duration = matching(DURATION, "a duration such as 30s, 10m, 1h30m or 90d");
export const quantity = matching(QUANTITY, "a quantity such as 8, 500m or 64Gi").meta({ id: "Quantity" });
export const version = matching(/^v?\d+\.\d+(\.\d+)?$/, "a version such as 1.34 or 1.34.3");
export const reportedVersion = matching(
  /^v?\d+\.\d+(\.\d+([-+][\w.+-]+)?)?$/,
  "a version such as 1.34, 1.34.3 or v1.34.3+k3s1",
);

export const NO_LOGIN_RULE = "with no credentials or query in it";
export const SECRET_RULE = "{ secret: KEY }, and store the value with `pulumi config set --secret KEY`";
const isSecret = (value: unknown) =>
  isOutput(value) || value instanceof ConfigSecret || (isSecretKey(value) && /^[\w.-]+(:[\w.-]+)?$/.test(value.secret));

export const secret = z
  .preprocess(
    (value) => (isMap(value) ? mapValues(value, asText) : value),
    z
      .custom<Secret>(isSecret, SECRET_RULE)
      .overwrite((value) => (isSecretKey(value) ? new ConfigSecret(value.secret) : value)),
  )
  .meta({ id: "Secret" });

export const exactVersion = matching(/^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/, "an exact version such as 1.2.3");
export const date = satisfying(
  (day) => /^\d{4}-\d\d-\d\d$/.test(day) && !Number.isNaN(Date.parse(day)),
  "a date such as 2030-12-31",
);

export function cronUpTo(lastWeekday: 6 | 7) {
  const times = `minute 0-59, hour 0-23, day 1-31, month 1-12, weekday 0-${lastWeekday}`;
  const expected = `a cron schedule such as "0 2 * * *" (${times})`;
  const exists = (schedule: string) => hasRealTimes(schedule, lastWeekday);
  return z.preprocess(asText, z.string(expected).regex(CRON, expected).refine(exists, expected));
}

/** As Kubernetes and Velero read it. */
export const cron = cronUpTo(6);

export const image = matching(/^[a-z0-9][\w.:/@-]*$/, "an image such as registry.example.com/team/name");

/** Credentials have keys of their own, so that they stay out of messages and state. */
export function url(...schemes: string[]) {
  const pattern = new RegExp(`^(${schemes.join("|")})://[^\\s/@?#]+(/[^\\s?#]*)?$`);
  return matching(pattern, `a URL that starts with ${schemes.join(":// or ")}://, ${NO_LOGIN_RULE}`);
}

/** Takes a boolean too, which is what YAML 1.1 makes of these words. */
export function onOrOff<const Other extends string = never>(...others: Other[]) {
  return z.preprocess(
    (value) => (value === true ? "on" : value === false ? "off" : value),
    oneOf<"on" | "off" | Other>("on", "off", ...others),
  );
}

export const uuid = z.preprocess(
  (it) => (typeof it === "string" ? it.toLowerCase() : it),
  matching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, "a UUID"),
);

export const renamedFrom = either("a name, or a list of names with the oldest first", name, listOf(name)).meta({
  id: "RenamedFrom",
});

export const objectName = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]{0,46}[a-z0-9])?$/, "up to 48 lower-case letters, digits and inner dashes");

export const portRange = numberRange(1, 65535).meta({ id: "PortRange" });
