/** Turns a chosen app into what is to be installed. */
import { isMap, merge, nested, sortedEntries, valueAt } from "../../base/data";
import type { ProblemReport } from "../../base/problems";
import { isSecretKey } from "../../base/secrets";
import { secondsOf } from "../../base/time";
import type { KubeObject, RegistryCredentials } from "../../kubernetes/object";
import { pullSecretOf, registryCredentialsFor } from "../../kubernetes/pull-secret";
import type { AppSpec, Secret } from "../../spec";
import type { AppContext, Probe, Subchart, Values } from "./app";
import { APP_DEFAULTS } from "./app-schema";
import { hasVirtualNodes, onRealNodes, ROLLING_UPDATE } from "./daemon-sets";
import { hasChart, isLocal } from "./local-source";
import type { ManifestEdits } from "./manifest";
import { imageOn, type Mirror } from "./mirror";
import { hostOf, hostsIn, pullSecretName, pullSecretValues, withPullSecret } from "./pulling";
import type { ChosenApp } from "./selection";
import { controllerTolerations, nodeTolerations } from "./tolerations";

export interface RepositoryCredentials {
  readonly username?: string;
  readonly password?: Secret;
  readonly caFile?: string;
}

export interface ChartPlan extends RepositoryCredentials {
  /** Unset for a local chart, whose path is in `chart`. */
  readonly repository?: string;
  readonly chart: string;
  readonly version: string;
  readonly values: Values;
  readonly timeoutSeconds: number;
  readonly leavesCrdsStale: boolean;
}

export interface ManifestPlan extends RepositoryCredentials {
  /** Or a local path. */
  readonly url: string;
  readonly sha256?: string;
  /** Where its images are to come from. */
  readonly registry?: string;
  readonly edits?: ManifestEdits;
  /** All registry credentials, since which are needed is known only after the download. */
  readonly logins: readonly RegistryCredentials[];
  readonly timeoutSeconds: number;
}

export interface AppPlan {
  readonly name: string;
  readonly isExternal: boolean;
  readonly after: readonly string[];
  readonly namespace: string;
  /** Set where the bundle makes the namespace. */
  readonly ownNamespace?: { readonly isPrivileged: boolean };
  readonly chart?: ChartPlan;
  readonly manifest?: ManifestPlan;
  readonly objects: readonly KubeObject[];
  readonly probe?: Probe;
  readonly subcharts?: readonly Subchart[];
  readonly selfMade: readonly string[];
  readonly kubernetes?: readonly string[];
}

/** Undefined for an app that is off or external. */
export const installedApp = (apps: readonly AppPlan[], app: string): AppPlan | undefined =>
  apps.find(({ name, isExternal }) => name === app && !isExternal);

const CHART_KEYS = ["repository", "chart", "version", "values", "secretValues", "images", "pullSecrets"] as const;

function warnOfMisreadValues(values: unknown, report: ProblemReport): void {
  if (values === null || (Array.isArray(values) && values.length === 0))
    report.warn(
      `The Helm provider drops ${values === null ? "null" : "an empty list"}, so the chart's own default applies.`,
      "To remove that too, give a value that turns it off.",
    );
  else if (isSecretKey(values))
    report.warn(
      "The chart gets this map as it is, and no secret's value.",
      "For a secret, name this path under secretValues.",
    );
  else if (isMap(values)) for (const [key, value] of sortedEntries(values)) warnOfMisreadValues(value, report.at(key));
}

function checkSource({ spec, builtIn, report }: ChosenApp): void {
  warnOfMisreadValues(spec.values, report.at("values"));
  const here = report.dependsOn(report);
  if (builtIn?.isNamespaceFixed && spec.namespace !== builtIn.spec.namespace)
    here.at("namespace").error("Other parts of the platform count on this app's namespace.", "Remove this.");
  for (const key of CHART_KEYS) {
    if (spec[key] === undefined || (hasChart(spec) && !spec.manifest)) continue;
    here
      .at(key)
      .error(spec.manifest ? "This is for charts, and the app is a manifest." : "This app has no chart.", "Remove it.");
  }
  if (spec.repository && !spec.version) here.error("The chart's version is missing.", "Add version, to pin the chart.");
  if (spec.sha256 && !spec.manifest) here.at("sha256").error("This is for manifests.", "Remove it.");
  if (spec.manifest && !spec.sha256 && !builtIn && /^http.*\/(latest|main|master|HEAD)\//.test(spec.manifest)) {
    here.at("manifest").error("What this address serves will change.", "Use a release's address, or add sha256.");
  }
  if ((spec.username === undefined) !== (spec.password === undefined))
    here.error("Credentials need both username and password.", "Add the other.");
  if (spec.repository?.startsWith("oci://") && (spec.password || spec.caFile)) {
    here.error(
      "The Helm provider takes no credentials or CA for an OCI registry.",
      "Remove them, and run `helm registry login` before Pulumi.",
    );
  }
}

const credentialsOf = ({ username, password, caFile }: RepositoryCredentials): RepositoryCredentials => ({
  username,
  password,
  caFile,
});

const atPaths = (pairs: (readonly [string, unknown])[]) => pairs.map(([path, value]) => nested(path, value));
const merged = (layers: (Values | undefined)[]) => layers.reduce<Values>((all, layer) => merge(all, layer), {});

function valuesOf({ spec, builtIn }: ChosenApp, context: AppContext, namespace: string): Values {
  // A built-in app lists the chart's own images, which need overriding only when a mirror moves them.
  const images = sortedEntries(spec.images).map(([path, original]) => [path, context.image(original)] as const);
  const affinities = (hasVirtualNodes(context) && builtIn?.daemonSetAffinities) || [];
  // A user's own strategy, such as OnDelete, may be invalid when merged with ours.
  const strategies = (builtIn?.updateStrategies ?? []).filter((path) => !valueAt(spec.values, path.split(".")));
  const layers = [
    ...atPaths(images.filter(([path, image]) => image !== builtIn?.spec.images?.[path])),
    ...atPaths((builtIn?.nodeTolerations ?? []).map((path) => [path, nodeTolerations(context.clusterGpus)])),
    ...atPaths((builtIn?.controllerTolerations ?? []).map((path) => [path, controllerTolerations(context)])),
    ...atPaths(affinities.map((path) => [path, onRealNodes()])),
    ...atPaths(strategies.map((path) => [path, ROLLING_UPDATE])),
    builtIn?.values?.(context, namespace),
    spec.values,
    ...atPaths(sortedEntries(spec.secretValues)),
  ];
  const values = merged(layers);
  return builtIn?.completeValues?.(values, context) ?? values;
}

/** An app's values and objects, with a pull secret if it pulls from a registry that has credentials. */
function contentOf(app: ChosenApp, context: AppContext, namespace: string) {
  const { name, spec, builtIn } = app;
  const values = valuesOf(app, context, namespace);
  const objects = builtIn?.objects?.(context, namespace, values) ?? [];
  // A user's own chart may keep its images in the same registry as the chart.
  const images = [...Object.values(spec.images ?? {}), ...(!builtIn && spec.repository ? [spec.repository] : [])];
  const hosts = new Set([
    ...images.map((image) => hostOf(context.image(image.replace(/^\w+:\/\//, "")))),
    ...hostsIn([values, objects]),
  ]);
  const logins = registryCredentialsFor(context.registries).filter(({ host }) => spec.pullSecrets ?? hosts.has(host));
  if (logins.length === 0 || spec.manifest) return { values, objects };
  const secret = pullSecretName(name);
  const paths = (!spec.pullSecrets && builtIn?.pullSecrets) || {
    references: spec.pullSecrets ?? APP_DEFAULTS.pullSecrets,
  };
  return {
    values: merged([...atPaths(pullSecretValues(secret, paths)), values]),
    objects: [pullSecretOf(secret, namespace, logins), ...objects.map((object) => withPullSecret(secret, object))],
  };
}

function ownNamespaceOf(
  { createNamespace = APP_DEFAULTS.createNamespace, privileged = APP_DEFAULTS.privileged }: AppSpec,
  namespace: string,
): AppPlan["ownNamespace"] {
  return createNamespace && namespace !== "default" && !namespace.startsWith("kube-")
    ? { isPrivileged: privileged }
    : undefined;
}

export const namespaceOf = (app: string, spec: AppSpec): string => spec.namespace ?? (spec.manifest ? "default" : app);

export function planApp(
  app: ChosenApp,
  target: Omit<AppContext, "image">,
  given: Mirror | undefined,
): AppPlan & { context: AppContext } {
  const { name, spec, builtIn, isExternal, after } = app;
  const mirror = (spec.mirror ?? APP_DEFAULTS.mirror) ? given : undefined;
  const context = { ...target, image: (original: string) => (mirror ? imageOn(mirror.registry, original) : original) };
  const namespace = namespaceOf(name, spec);
  const { values, objects } = isExternal
    ? { values: {}, objects: (builtIn?.hasObjectsIfExternal && builtIn.objects?.(context, namespace, {})) || [] }
    : contentOf(app, context, namespace);
  const common = {
    name,
    isExternal,
    after,
    namespace,
    objects,
    probe: (isExternal && builtIn?.providedAs?.(context)) || builtIn?.probe,
    selfMade: builtIn?.selfMade ?? [],
    context,
  };
  if (isExternal) return common;
  checkSource(app);
  const isDownloaded = !isLocal(spec.chart) && !isLocal(spec.manifest);
  const credentials = isDownloaded && credentialsOf(mirror?.spec ?? spec);
  const { repository, version = "", sha256 } = spec;
  const url = (spec.manifest === builtIn?.spec.manifest && builtIn?.manifestFor?.(context)) || spec.manifest;
  const timeoutSeconds = secondsOf(spec.timeout ?? APP_DEFAULTS.timeout);
  const chart = hasChart(spec) && {
    ...credentials,
    repository: repository && (mirror?.repository(repository) ?? repository),
    chart: spec.chart ?? name,
    version: isDownloaded ? version : "local",
    values,
    timeoutSeconds,
    leavesCrdsStale: builtIn ? (builtIn.leavesCrdsStale ?? false) : true,
  };
  const manifest = url && {
    ...credentials,
    url: (isDownloaded && mirror?.manifest(url)) || url,
    sha256,
    registry: mirror?.registry,
    edits: builtIn?.edits?.(context),
    logins: registryCredentialsFor(context.registries),
    timeoutSeconds,
  };
  return {
    ...common,
    ownNamespace: ownNamespaceOf(spec, namespace),
    kubernetes: spec.kubernetes,
    subcharts: builtIn?.subcharts?.(values),
    ...(chart && { chart }),
    ...(manifest && { manifest }),
  };
}
