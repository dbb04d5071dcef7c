/**
 * A stack's state in a form that outlives its lab. What belonged to that lab, and every credential, is a named blank,
 * which a replay fills in from the lab of the day.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isMap, mapValues } from "../../src/base/data";
import { LATEST } from "./releases";

const SIGNATURE = ["4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"];
const SECRET = "<<secret>>";
const blank = (name) => `<<${name}>>`;

export const fileOf = (environment, release = LATEST) => join(__dirname, "states", release, `${environment}.json`);
export const readRecording = (environment, release) => JSON.parse(readFileSync(fileOf(environment, release), "utf8"));

/** Changes every text in decoded state. `change` also learns whether the text is part of a secret. */
export function mapTexts(value, change, isSecret = false) {
  if (typeof value === "string") return change(value, isSecret);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, isSecret));
  return isMap(value) ? mapValues(value, (item, key) => mapTexts(item, change, isSecret || key === SECRET)) : value;
}

function decode(key, value) {
  // These name files of the machine, and the API server's own bookkeeping.
  if (["sourcePosition", "stackTrace", "managedFields"].includes(key)) return undefined;
  return value?.[SIGNATURE[0]] === SIGNATURE[1] ? { [SECRET]: JSON.parse(value.plaintext, decode) } : value;
}

const encode = (_, value) =>
  isMap(value) && SECRET in value
    ? { [SIGNATURE[0]]: SIGNATURE[1], plaintext: JSON.stringify(value[SECRET], encode) }
    : value;

/** What the stack knows of each cluster: its name, its UID and its login. */
export const clustersIn = (resources) =>
  resources.filter(({ type }) => type.endsWith(":ClusterIdentity")).map(({ outputs }) => outputs);

function inPlaceOfSecret(text, clusters) {
  if (text.includes("current-context")) {
    const opened = clusters.find(({ access }) => access[SECRET]?.text === text);
    return blank(opened ? `kubeconfig ${opened.cluster}` : "kubeconfig");
  }
  if (text.startsWith("-----BEGIN")) return blank(text.includes("CERTIFICATE") ? "certificate" : "key");
  return "redacted";
}

/** `facts` are pairs of a blank's name and a text of the lab that it replaces. */
export function writeRecording(environment, platform, exported, facts) {
  // These are bulky, and matter only once something is replaced.
  const state = JSON.parse(JSON.stringify(exported), decode).map(({ propertyDependencies, ...rest }) => rest);
  // A secret output wraps whole objects. Of their texts, only those that the state shows elsewhere are kept.
  const shown = new Set();
  mapTexts(state, (text, isSecret) => isSecret || shown.add(text));
  const shim = state.find(({ inputs }) => inputs?.__provider).inputs.__provider;
  const clusters = clustersIn(state);
  const blanked = [["shim", shim], ...facts, ...clusters.map(({ cluster, uid }) => [`uid ${cluster}`, uid])];
  const resources = mapTexts(state, (text) =>
    shown.has(text)
      ? blanked.reduce((it, [name, fact]) => it.replaceAll(fact, blank(name)), text)
      : inPlaceOfSecret(text, clusters),
  );
  const head = Object.entries({ recordedAt: new Date().toISOString(), platform, shim });
  const lines = [
    ...head.map(([key, value]) => `"${key}": ${JSON.stringify(value)},`),
    '"resources": [',
    resources.map((resource) => JSON.stringify(resource)).join(",\n"),
  ];
  mkdirSync(dirname(fileOf(environment)), { recursive: true });
  writeFileSync(fileOf(environment), `{\n${lines.join("\n")}\n]}\n`);
}

/** The resources as `pulumi stack import` takes them, as if deployed just now, so that no credential falls due. */
export function replayed({ recordedAt, shim, resources }, facts) {
  const [values, age] = [new Map([["shim", shim], ...facts]), Date.now() - Date.parse(recordedAt)];
  const fill = (text) =>
    text
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => new Date(Date.parse(time) + age).toISOString())
      .replace(/<<([\w .-]+)>>/g, (whole, name) => {
        if (values.has(name)) return values.get(name);
        throw new Error(`This lab has nothing to put in place of ${whole}.`);
      });
  return JSON.parse(JSON.stringify(mapTexts(resources, fill), encode));
}

/** A part of a replayed state, with its secrets as plain values. */
export const revealed = (value) =>
  JSON.parse(JSON.stringify(value), function reveal(_, it) {
    return it?.[SIGNATURE[0]] === SIGNATURE[1] ? JSON.parse(it.plaintext, reveal) : it;
  });
