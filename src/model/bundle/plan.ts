/** Plans a cluster's bundle, and each newer one that it may move to by itself. */
import { canonicalJson, getOwn, sortedEntries } from "../../base/data";
import { list, quote } from "../../base/messages";
import { isError, ProblemReport } from "../../base/problems";
import { DAY_MS } from "../../base/time";
import { compareVersions, isOlder, isSameMinor, majorOf } from "../../base/versions";
import type { MirrorSpec } from "../../spec";
import { hasPool } from "../gpu/cluster-gpus";
import { VENDOR_NAMES } from "../gpu/vendors";
import { checkPriorityClasses } from "../scheduling/priority-classes";
import { checkSchedulers, schedulersOf } from "../scheduling/schedulers";
import type { ClusterTenancy } from "../tenancy/cluster-tenancy";
import type { BundleTarget } from "./app";
import { type AppPlan, installedApp, namespaceOf, planApp } from "./app-plan";
import { ASCEND } from "./apps/ascend";
import { DRA_DRIVER, OLDEST_KUBERNETES_FOR_DRA } from "./apps/dra-driver";
import type { Bundle, BundleCatalog } from "./catalog";
import { checkFleetApps } from "./fleet";
import { gpuHostsOf } from "./gpu-hosts";
import { Mirror } from "./mirror";
import { checkOverrides } from "./overrides";
import { DEFAULT_WINDOW } from "./schema";
import { chooseApps } from "./selection";
import { checkTraining, checkTrainingApps } from "./training";
import { hourOfWeek, upgradeHour } from "./upgrade";

export interface BundlePlan extends Pick<Bundle, "version" | "kubernetes" | "preview" | "endOfLife"> {
  /** In the order of installation. */
  readonly apps: readonly AppPlan[];
}

export interface BundlePlans {
  readonly declared: BundlePlan;
  /** Oldest first. Each has the declared one's resources, with other chart versions and values. */
  readonly upgrades: readonly BundlePlan[];
  readonly upgradeHour?: number;
}

export interface BundleRequest extends BundleTarget {
  readonly version: string;
  readonly catalog: BundleCatalog;
  readonly mirror?: string | MirrorSpec;
  /** The cluster's Kubernetes version, if it is declared. */
  readonly kubernetes?: string;
  readonly tenancy: ClusterTenancy;
  /** False for a virtual cluster whose API is open only inside its host. */
  readonly isReachable: boolean;
  readonly now: number;
}

export const END_OF_LIFE_NOTICE_DAYS = 60;
const OPERATOR_VENDORS = ["nvidia", "amd"];

const covers = (supported: readonly string[] | undefined, version: string) =>
  !supported || supported.some((it) => isSameMinor(it, version));

/** `report` is scoped to the bundle's version. */
export function checkKubernetes(
  { version, kubernetes, apps }: BundlePlan,
  running: string,
  catalog: BundleCatalog,
  report: ProblemReport,
): void {
  if (!covers(kubernetes, running)) {
    const successor = catalog.successorFor(version, running);
    report.error(
      `Bundle ${version} supports Kubernetes ${list(kubernetes ?? [])}, not ${running}.`,
      successor ? `Move to bundle ${successor}.` : "Change the cluster's version, or define a bundle for it.",
    );
  }
  if (apps.some(({ name }) => name === DRA_DRIVER) && isOlder(running, OLDEST_KUBERNETES_FOR_DRA))
    report.error(
      `NVIDIA's DRA driver, which nvlinkDomain installs, needs Kubernetes ${OLDEST_KUBERNETES_FOR_DRA}, not ${running}.`,
      "Upgrade the cluster.",
    );
  for (const app of apps.filter((it) => !covers(it.kubernetes, running))) {
    report.warn(
      `${app.name} is tested on Kubernetes ${list(app.kubernetes ?? [])}, not ${running}.`,
      "Try it on another cluster first.",
    );
  }
}

function planApps(bundle: Bundle, request: BundleRequest, report: ProblemReport): BundlePlan {
  const chosen = chooseApps(bundle, request, report);
  const find = (app: string) => chosen.find(({ name }) => name === app);
  const builtInNamespaces = sortedEntries(bundle.builtIn).flatMap(([name, app]) =>
    app.isPlaceholder ? [] : namespaceOf(name, (find(name) ?? app).spec),
  );
  const settings = { ...request.settings, gpuHosts: gpuHostsOf(request) };
  const target = {
    ...request,
    settings,
    builtInNamespaces,
    chosen: find,
    has: (app: string) => find(app) !== undefined,
  };
  const mirror = request.mirror === undefined ? undefined : new Mirror(request.mirror);
  const apps = chosen.map((app) => {
    const { context, ...plan } = planApp(app, target, mirror);
    if (app.isExternal) return plan;
    const values = plan.chart?.values ?? {};
    app.builtIn?.check?.(context, report, values);
    checkOverrides(app, context, values);
    return plan;
  });
  for (const vendor of VENDOR_NAMES.filter(
    (it) => !OPERATOR_VENDORS.includes(it) && hasPool(request.clusterGpus, it),
  )) {
    if (chosen.some(({ name, spec }) => spec.when === vendor || (vendor === "ascend" && name === ASCEND))) continue;
    report
      .at("apps")
      .dependsOn(report.at("apps"))
      .warn(
        `No app installs a device plugin for ${vendor} cards.`,
        vendor === "ascend" && getOwn(bundle.builtIn, ASCEND)
          ? `Turn on the app ${ASCEND}.`
          : `Add the vendor's chart, with when: ${vendor}.`,
      );
  }
  const { version, kubernetes, preview, endOfLife } = bundle;
  return { version, kubernetes, preview, endOfLife, apps };
}

function checkSettingsTakeEffect(
  { apps }: BundlePlan,
  { traits }: Bundle,
  { settings, clusterGpus }: BundleRequest,
  report: ProblemReport,
): void {
  const here = report.dependsOn(report.at("apps"), report.at("pools"));
  for (const [app, { setting: key }] of sortedEntries(traits)) {
    if (key === undefined || settings[key] === undefined || installedApp(apps, app)) continue;
    here
      .at(key)
      .warn(
        `This has no effect, since the bundle does not install ${app} here.`,
        "Remove it, or let the bundle install that app.",
      );
  }
  if (!installedApp(apps, "gpu-operator")) checkPoolsWithoutOperator(clusterGpus, here.at("pools"));
  for (const { app, lendsQuota } of schedulersOf(settings)) {
    // The others may be installed under another name, but the bundle itself declares queues for this one.
    if (lendsQuota && !apps.some(({ name }) => name === app))
      here.at("queueing").error(`The cluster has no app ${app}.`, "Turn it on, or mark it external.");
  }
}

/** `report` is scoped to the pools. */
export function checkPoolsWithoutOperator({ pools }: BundleTarget["clusterGpus"], report: ProblemReport): void {
  for (const { name, gpus, driver } of pools) {
    if (driver)
      report
        .at(name, "driver")
        .error("No bundle installs the GPU operator here, so nothing would act on this.", "Let one, or remove this.");
    if (gpus?.isExternal || !(gpus?.mig ?? gpus?.timeSlice ?? gpus?.mps)) continue;
    report
      .at(name, "sharing")
      .warn(
        "No bundle configures the GPU operator here, so this only sets node labels.",
        "Let a bundle install gpu-operator, give yours the configurations that the labels name, or set gpuConfig: external.",
      );
  }
}

/** Includes the last day. NaN for a bundle without `endOfLife`. */
export const daysOfLifeLeft = (endOfLife: string | undefined, now: number): number =>
  (Date.parse(endOfLife ?? "") - now) / DAY_MS + 1;

function checkLifeCycle({ version, preview, endOfLife }: Bundle, now: number, report: ProblemReport): void {
  if (preview) report.warn(`Bundle ${version} is a preview.`, "Keep it away from production.");
  const daysLeft = daysOfLifeLeft(endOfLife, now);
  if (daysLeft <= END_OF_LIFE_NOTICE_DAYS) {
    report.warn(
      `Bundle ${version} ${daysLeft > 0 ? "reaches" : "reached"} its end of life on ${endOfLife}.`,
      "Move to a newer one.",
    );
  }
}

/** Everything that determines which resources exist. A preview must know that without querying the cluster. */
function shapeOf({ apps }: BundlePlan): string {
  const shape = ({ name, isExternal, after, namespace, ownNamespace, chart, manifest, objects }: AppPlan) => [
    { name, isExternal, after, namespace, ownNamespace, url: manifest?.url, sha256: manifest?.sha256 },
    [chart?.repository, chart?.chart, chart?.leavesCrdsStale],
    objects.map(({ kind, metadata }) => [kind, metadata]),
  ];
  return canonicalJson(apps.map(shape));
}

function planUpgrades(declared: BundlePlan, request: BundleRequest, report: ProblemReport): BundlePlan[] {
  const newer = request.catalog.versions.filter(
    (it) =>
      majorOf(it) === majorOf(declared.version) &&
      compareVersions(it, declared.version) > 0 &&
      !request.catalog.dropsOwnChanges(declared.version, it),
  );
  return newer.sort(compareVersions).flatMap((version) => {
    const trial = new ProblemReport();
    const bundle = request.catalog.find(version, trial);
    if (!bundle) return [];
    const plan = planApps(bundle, request, trial);
    if (request.kubernetes) checkKubernetes(plan, request.kubernetes, request.catalog, trial);
    if (!trial.problems.some(isError) && shapeOf(plan) === shapeOf(declared)) return plan;
    const message = `Bundle ${version} changes more than chart versions and values, or does not fit this cluster, so the cluster stays.`;
    return bundle.preview || bundle.endOfLife
      ? []
      : (report.warn(message, `Try bundle: ${version} in a preview.`) ?? []);
  });
}

/** `report` is scoped to the cluster's settings, and `versionReport` to the bundle's version. */
export function planBundle(
  request: BundleRequest,
  report: ProblemReport,
  versionReport: ProblemReport,
): BundlePlans | undefined {
  const { autoUpgrade = false, scheduling } = request.settings;
  if (!request.isReachable)
    versionReport
      .dependsOn(report.at("expose"))
      .error("Pulumi cannot reach a virtual cluster that is not exposed.", "Add expose.");
  checkPriorityClasses(scheduling, report.at("scheduling"));
  checkSchedulers({ ...request.settings, overcommit: request.tenancy.settings.overcommit }, report);
  checkTraining(request, report);
  const bundle = request.catalog.find(request.version, versionReport);
  if (!bundle) return undefined;
  checkLifeCycle(bundle, request.now, versionReport);
  const declared = planApps(bundle, request, report);
  if (request.kubernetes) checkKubernetes(declared, request.kubernetes, request.catalog, versionReport);
  checkSettingsTakeEffect(declared, bundle, request, report);
  checkTrainingApps(declared.apps, request, report);
  checkFleetApps(declared.apps, request, report);
  for (const { name, namespace, ownNamespace } of declared.apps) {
    if (!ownNamespace) continue;
    const thing = `Namespace ${quote(namespace)} of cluster ${quote(request.presentName ?? request.cluster)}`;
    request.tenancy.claim(thing, "the bundle", report.at("apps", name), "Give the app another namespace.");
  }
  if (autoUpgrade === false || bundle.preview) return { declared, upgrades: [] };
  const hour = upgradeHour(request.cluster, autoUpgrade === true ? [DEFAULT_WINDOW] : autoUpgrade);
  if (hour === undefined) report.at("autoUpgrade").error("These windows never open.", "Name a day, or write false.");
  return { declared, upgrades: planUpgrades(declared, request, report.at("autoUpgrade")), upgradeHour: hour };
}

/** The plan to run now. A cluster keeps what an earlier window gave it, and a new cluster starts as declared. */
export function planToRun(
  plans: BundlePlans,
  installed: string | undefined,
  kubernetes: string,
  now: Date,
): BundlePlan {
  const { declared, upgrades } = plans;
  if (installed === undefined) return declared;
  const isTarget = (it: BundlePlan) =>
    !it.preview && !it.endOfLife && covers(it.kubernetes, kubernetes) && compareVersions(it.version, installed) > 0;
  const target = hourOfWeek(now) === plans.upgradeHour ? upgrades.findLast(isTarget) : undefined;
  return target ?? upgrades.find(({ version }) => version === installed) ?? declared;
}

/** `apps` are those of the cluster's bundle. Where that is not known, the app is taken to be there. */
export function requireApp(
  app: string,
  cluster: string,
  apps: readonly string[] | undefined,
  report: ProblemReport,
): void {
  if (apps && !apps.includes(app))
    report.error(
      `Cluster ${quote(cluster)} has no app ${app}.`,
      "Turn it on in the cluster's bundle, or mark it external.",
    );
}
