import * as z from "zod";
import { chartValues } from "../../schema/chart-values";
import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  anyKey,
  date,
  dnsLabel,
  duration,
  either,
  exactVersion,
  flag,
  image,
  listOf,
  matching,
  named,
  NO_LOGIN_RULE,
  oneOf,
  onOrOff,
  satisfying,
  secret,
  section,
  text,
  url,
  version,
} from "../../schema/values";
import { VENDOR_NAMES } from "../gpu/vendors";
import { isLocal } from "./local-source";

const appName = z
  .string()
  .regex(/^[a-z]([a-z0-9-]{0,51}[a-z0-9])?$/, "up to 53 lower-case letters, digits and inner dashes");

const appState = onOrOff("external");

const repositoryCredentials = {
  username: passThrough(text).optional().describe("For a private repository."),
  password: secret.optional().describe("For a private repository."),
  caFile: text.optional().describe("Path of a private CA's certificate."),
};

const manifestUrl = url("https", "http");
const LOCAL_PATH_RULE = "a path that starts with ./, ../ or /";

const app = section({
  state: appState
    .optional()
    .describe("`external` means that it is installed already: it is checked for, and never touched."),
  repository: url("https", "http", "oci").optional().describe("The chart's repository."),
  chart: satisfying((it) => /^\w[\w.-]*$/.test(it) || isLocal(it), `a chart's name, or ${LOCAL_PATH_RULE}`)
    .optional()
    .describe(
      "Its name in the repository, or the path of a local folder or `.tgz`, as in `./portal`. Default: the app's name.",
    ),
  version: exactVersion.optional().describe("The chart's exact version."),
  ...repositoryCredentials,
  manifest: satisfying(
    (it) => isLocal(it) || manifestUrl.safeParse(it).success,
    `${LOCAL_PATH_RULE}, or a URL that starts with https:// or http://, ${NO_LOGIN_RULE}`,
  )
    .optional()
    .describe(
      "In place of a chart: a YAML file of objects at an address that never changes, or the path of a local file or folder, as in `./extras`.",
    ),
  sha256: matching(/^[0-9a-f]{64}$/, "64 lower-case hex digits")
    .optional()
    .describe("A downloaded manifest's checksum."),
  namespace: dnsLabel
    .optional()
    .describe("Changing it reinstalls the app. Default: the app's name; for a manifest, the default namespace."),
  createNamespace: withDefault(flag, true, "False for a namespace that someone else makes."),
  privileged: optIn("Lets the pods in its namespace use the host."),
  values: chartValues.optional().describe("Merged over the bundle's values: maps merge, and lists replace."),
  secretValues: named(secret, anyKey).optional().describe("Values from secret config, by dotted path."),
  images: named(image, anyKey)
    .optional()
    .describe("Images by the dotted path of their value, so that a mirror moves them."),
  pullSecrets: withDefault(
    listOf(matching(/^\S+$/, "a dotted path such as image.pullSecrets")),
    ["imagePullSecrets"],
    "Paths of the values that take `[{ name: SECRET }]`, for `registries`.",
    "a built-in app knows its chart's",
  ),
  mirror: withDefault(flag, true, "False keeps the app off the mirror."),
  after: listOf(text).optional().describe("Apps that are installed and upgraded first, where the cluster has them."),
  when: oneOf(...VENDOR_NAMES, "mig", "hami", "rdma")
    .optional()
    .describe("Installs it only where a pool has this."),
  kubernetes: listOf(version)
    .optional()
    .describe("The minor versions that upstream has tested. Others cause a warning."),
  timeout: withDefault(duration, "10m", "How long to wait for it to become ready."),
}).meta({ id: "AppSpec" });

export const apps = named(either("on, off, external, or a map of settings", appState, app), appName).meta({
  id: "Apps",
});

const bundle = section({
  basedOn: exactVersion.optional().describe("The bundle that this one changes. Default: none, so only its own apps."),
  kubernetes: listOf(version).optional().describe("The minor versions that it supports. Default: as its base, or any."),
  preview: optIn("No cluster moves to or from it by itself."),
  endOfLife: date.optional().describe("Its last supported day. No cluster moves to it by itself."),
  apps: apps.optional().describe("Further apps, and changes to those of its base."),
}).meta({ id: "BundleSpec" });

export const bundleVersion = matching(/^\d+\.\d+\.\d+$/, "a bundle's version, such as 1.0.0");

export const bundles = named(bundle, z.string().regex(/^\d+\.\d+\.\d+$/, "a version such as 1.1.0")).describe(
  "Your own bundles, by version.",
);

const mirrorUrl = url("https", "http", "oci");

export const mirror = either(
  "a URL with no credentials or query in it, or a map with url",
  mirrorUrl,
  section({
    url: mirrorUrl.describe("Serves each chart and manifest under its original host and path."),
    manifests: url("https", "http").optional().describe("Where manifests are, if not at `url`."),
    images: image
      .optional()
      .describe("The registry and path before each image's original host. Default: those of `url`."),
    ...repositoryCredentials,
  }).meta({ id: "MirrorSpec" }),
).describe("For air-gapped clusters: where every chart, manifest and image comes from.");

export const APP_DEFAULTS = defaultsOf(app);
