import { sortedEntries, sortedUnique } from "../../base/data";
import { quote, suggest } from "../../base/messages";
import { joinedName, safeName } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import type { TargetSpec } from "../../spec";
import { planServiceAccount } from "../tenancy/access";
import { admiraltyDispatcher } from "./admiralty";
import type { Dispatcher, TargetPlan, TargetSettings } from "./dispatcher";
import { multiKueueDispatcher } from "./multikueue";
import { TARGET_DEFAULTS } from "./schema";

/** Admiralty puts the namespace and a hash around these, in a label's value. */
const MAX_SOURCE_NAME = 40;

const DISPATCHERS = { admiralty: admiraltyDispatcher, kueue: multiKueueDispatcher };

export const dispatcherOf = ({ scheduler = TARGET_DEFAULTS.scheduler }: Pick<TargetSpec, "scheduler">): Dispatcher =>
  DISPATCHERS[scheduler];

export const clustersOf = ({ from, to }: TargetSettings): string[] => sortedUnique([from, ...to]);

export function pairsOf(spec: TargetSettings): { from: string; to: string }[] {
  if (!spec.mutual) return sortedUnique(spec.to).map((to) => ({ from: spec.from, to }));
  const all = clustersOf(spec);
  return all.flatMap((from) => all.map((to) => ({ from, to })));
}

function checkSettings(spec: TargetSettings, report: ProblemReport): void {
  const { from, optional = [] } = spec;
  const remote = clustersOf(spec).filter((it) => it !== from);
  if (remote.length === 0) report.at("to").error("This sends nothing to another cluster.", "Name one.");
  optional.forEach(
    (name, index) =>
      remote.includes(name) ||
      report.at("optional", index).error(`${quote(name)} is not a cluster that this sends to.`, suggest(name, remote)),
  );
  for (const [name] of sortedEntries(spec.addresses).filter(([it]) => !clustersOf(spec).includes(it))) {
    report.at("addresses", name).error("This is not one of the target's clusters.", suggest(name, clustersOf(spec)));
  }
  dispatcherOf(spec).checkSettings?.(spec, report);
}

/**
 * `known` are the project's clusters. `keyOf` gives a cluster's key in resource names, which a rename does not change.
 */
export function planTarget(
  name: string,
  spec: TargetSettings,
  namespace: string,
  known: readonly string[],
  report: ProblemReport,
  keyOf = (cluster: string) => cluster,
): TargetPlan | undefined {
  const dispatcher = dispatcherOf(spec);
  const { clusterWide = false, optional = [], lifetime = TARGET_DEFAULTS.lifetime, rotation } = spec;
  checkSettings(spec, report);
  const missing = clustersOf(spec).filter((it) => !known.includes(it));
  for (const cluster of missing) {
    const here = cluster === spec.from ? report.at("from") : report.at("to", spec.to.indexOf(cluster));
    here.error(
      `The project has no namespace on cluster ${quote(cluster)}.`,
      `Add that cluster to the project. ${suggest(cluster, known, "")}`.trim(),
    );
  }
  const edges = pairsOf(spec).map(({ from, to }) => ({
    from,
    to,
    fromKey: keyOf(from),
    toKey: keyOf(to),
    sourceName: joinedName([name, keyOf(to)], MAX_SOURCE_NAME),
    targetName: joinedName([dispatcher.app, name, keyOf(from)]),
    isOptional: optional.includes(to) || optional.includes(from),
    address: sortedEntries(spec.addresses).find(([cluster]) => cluster === to)?.[1],
  }));
  const { token } = planServiceAccount("source", { role: "editor", lifetime, rotation }, report);
  return missing.length > 0
    ? undefined
    : {
        name: safeName(name),
        namespace,
        dispatcher,
        source: spec.from,
        isMutual: spec.mutual ?? false,
        isClusterWide: clusterWide,
        edges,
        token,
        excludeLabels: sortedUnique(spec.excludeLabels ?? []),
      };
}
