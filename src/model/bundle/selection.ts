/** Decides which apps a cluster gets, and in what order. */
import { asSet, entries, merge, own } from "../data";
import { hasPool } from "../gpu/stack";
import { quote, suggest, type Report } from "../problems";
import type { AppSpec } from "../spec";
import type { BuiltInApp, BundleTarget } from "./app";
import type { Bundle } from "./catalog";

export interface ChosenApp {
  readonly name: string;
  readonly builtIn?: BuiltInApp;
  /** The bundle's settings with the user's over them. */
  readonly spec: AppSpec;
  readonly isExternal: boolean;
  /** The chosen apps that come before it. */
  readonly after: readonly string[];
  /** Stands where the user last spoke of it. */
  readonly report: Report;
}

interface Candidate {
  builtIn?: BuiltInApp;
  spec: AppSpec;
  /** What the user said, apart from the bundle's default. */
  state?: AppSpec["state"];
  report: Report;
}

/** No pod starts before these, and they do not wait for each other. */
const BOOTSTRAP = ["gateway-api", "cilium", "openstack-cloud-controller-manager"];

function candidatesOf(bundle: Bundle, { settings }: BundleTarget, report: Report): Map<string, Candidate> {
  const all = new Map<string, Candidate>(
    entries(bundle.builtIn).map(([name, builtIn]) => [
      name,
      { builtIn, spec: builtIn.spec, report: report.at("apps", name) },
    ]),
  );
  const clusterLayer = { apps: settings.apps, report: report.at("apps") };
  for (const layer of [...bundle.layers, clusterLayer]) {
    for (const [name, setting] of entries(layer.apps)) {
      const here = layer.report.at(name);
      const { state, ...change } = typeof setting === "string" ? { state: setting } : setting;
      const known = all.get(name);
      if (!known && !(change as AppSpec).repository && !(change as AppSpec).manifest) {
        const remedy = `${suggest(name, all.keys(), "")} An app of your own needs a repository or a manifest.`.trim();
        here.given(here).error(`Bundle ${bundle.version} has no app ${quote(name)}.`, remedy);
        continue;
      }
      // A bundle may pin an optional app without wanting it; a cluster that configures one wants it.
      const isOptional =
        known?.builtIn &&
        (!known.builtIn.isWanted || known.builtIn.isOptional) &&
        layer === clusterLayer &&
        known.state === undefined;
      const spec = merge({ ...known?.spec }, change) as AppSpec;
      all.set(name, { ...known, spec, state: state ?? known?.state ?? (isOptional ? "on" : undefined), report: here });
    }
  }
  return all;
}

function isWanted({ builtIn, spec, state }: Candidate, target: BundleTarget): boolean {
  if (state === "off" || (spec.when && !hasPool(target.stack, spec.when))) return false;
  if (state !== undefined || spec.when || !builtIn) return true;
  return builtIn.isWanted?.(target) ?? false;
}

export function chooseApps(bundle: Bundle, target: BundleTarget, report: Report): ChosenApp[] {
  const all = candidatesOf(bundle, target, report);
  const isExternal = ({ state, spec }: Candidate) =>
    state === "external" || (spec.state === "external" && !spec.repository);
  const chosen = new Map([...all].filter(([, app]) => isWanted(app, target)));
  for (const [name, app] of chosen) {
    for (const needed of isExternal(app) ? [] : (app.builtIn?.needs ?? [])) {
      const other = all.get(needed);
      if (other?.state === "off") other.report.error(`${name} needs ${needed}.`, "Turn it on, or mark it external.");
      else if (other) chosen.set(needed, other);
    }
    app.spec.after?.forEach((earlier, index) => {
      if (!all.has(earlier))
        app.report
          .at("after", index)
          .given(report.at("apps", earlier))
          .error(`There is no app ${quote(earlier)}.`, suggest(earlier, all.keys()));
    });
  }
  // Charts with monitors of their own need those CRDs first.
  const first = [...BOOTSTRAP, "prometheus-operator"];
  const apps = [...chosen].map(([name, app]): ChosenApp => {
    const common = BOOTSTRAP.includes(name) ? [] : name === "prometheus-operator" ? BOOTSTRAP : first;
    const after = asSet([...common, ...(app.builtIn?.needs ?? []), ...(app.spec.after ?? [])]).filter((it) =>
      chosen.has(it),
    );
    return { name, builtIn: app.builtIn, spec: app.spec, isExternal: isExternal(app), after, report: app.report };
  });
  return inOrder(apps);
}

function inOrder(apps: readonly ChosenApp[]): ChosenApp[] {
  const byName = Object.fromEntries(apps.map((app) => [app.name, app]));
  const ordered = new Set<ChosenApp>();
  const visit = (app: ChosenApp | undefined, chain: readonly string[]) => {
    if (!app || ordered.has(app)) return;
    if (chain.includes(app.name)) {
      const cycle = [...chain.slice(chain.indexOf(app.name)), app.name].join(" -> ");
      return app.report.at("after").error(`The apps wait for each other in a cycle: ${cycle}.`, "Remove one link.");
    }
    for (const earlier of app.after) visit(own(byName, earlier), [...chain, app.name]);
    ordered.add(app);
  };
  for (const [, app] of entries(byName)) visit(app, []);
  return [...ordered];
}
