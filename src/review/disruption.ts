/** Updates that Pulumi shows as harmless, but that disrupt running workloads. */
import { canonicalJson, getOwn, groupBy, mapValues } from "../base/data";
import { list } from "../base/messages";
import { APPS } from "../platform/shipped-bundles";
import { idOf } from "../state/record";
import type { Summary } from "../state/summary";
import { type Change, newlyNamed } from "./changes";
import { describeSetting, keyOf } from "./settings";
import { tenantEffects } from "./tenant-effects";
import { trainingEffects } from "./training-effects";

export interface Disruption {
  readonly id: string;
  readonly effect: string;
  readonly projects: readonly string[];
}

export interface Move {
  readonly id: string;
  readonly what: string;
  readonly from: string;
  readonly to: string;
}

const BUNDLES = "the bundle's";
const UPGRADE_EFFECTS: Record<string, string | undefined> = {
  ...mapValues(APPS, ({ upgradeEffect }) => upgradeEffect),
  driver: "GPU pods are evicted node by node, in the pools that pin no driver.",
  Kubernetes: "Nodes are drained and replaced, one after another.",
};

export function movesOf(change: Change): Move[] {
  const was = change.before?.summary;
  const is = change.after?.summary;
  if (!was || !is) return [];
  const versions = ({ bundle, kubernetes, apps = [], driver: pinned }: Summary) =>
    new Map([
      ["bundle", bundle],
      ["Kubernetes", kubernetes],
      ...apps.map(({ name, version }) => [name, version] as const),
      ["driver", apps.find(({ driver }) => driver)?.driver],
      ["pinned driver", pinned?.version],
    ]);
  const [old, next] = [versions(was), versions(is)];
  return [...new Set([...old.keys(), ...next.keys()])]
    .filter((what) => old.get(what) !== next.get(what))
    .map((what) => {
      const none = what === "driver" ? "default" : "none";
      return { id: idOf(change), what, from: old.get(what) ?? none, to: next.get(what) ?? none };
    });
}

const felt = (sharing: NonNullable<Summary["sharing"]>) =>
  canonicalJson({
    ...sharing,
    vnpu: undefined,
    hami: sharing.hami && { ...sharing.hami, besideDevicePlugin: undefined },
  });

function sharingEffects({ sharing: old }: Summary, { sharing }: Summary): string[] {
  if (!old || !sharing || felt(old) === felt(sharing) || (old.external && sharing.external)) return [];
  if (old.external !== sharing.external) {
    const change = sharing.external
      ? "stops configuring its cards, and takes its labels off"
      : "starts configuring its cards";
    return [`It ${change}. A node whose MIG layout changes with that loses its GPU pods.`];
  }
  return canonicalJson(old.mig) === canonicalJson(sharing.mig)
    ? ["Its sharing mode changes. The device plugin restarts, and the nodes offer other amounts."]
    : ["Its MIG layout changes, which evicts every GPU pod on its nodes."];
}

function namingEffects({ sharing: old }: Summary, { sharing }: Summary): string[] {
  if (!old || !sharing || sharing.external) return [];
  const renames = [
    old.replicas &&
      sharing.replicas &&
      old.keepsName !== sharing.keepsName &&
      `Its shares ${sharing.keepsName ? "lose" : "gain"} the suffix .shared.`,
    old.mig &&
      sharing.mig &&
      old.singleStrategy !== sharing.singleStrategy &&
      `Its slices are offered ${sharing.singleStrategy ? "as nvidia.com/gpu" : "by their profile"}.`,
  ];
  return renames.flatMap((it) => (it ? `${it} Pods that ask for the former name no longer start on its nodes.` : []));
}

function driverEffects({ driver: old }: Summary, { driver }: Summary): string[] {
  const move = `Its driver goes from ${old?.version ?? BUNDLES} to ${driver?.version ?? BUNDLES}.`;
  // The nodes move to another DaemonSet, so there is no rolling update.
  if (!old !== !driver) return [`${move} That restarts it on all its nodes at once, and evicts their GPU pods.`];
  if (!old || !driver) return [];
  const eviction = `GPU pods are evicted node by node${driver.waitsForJobs ? ", after waiting for jobs" : ""}.`;
  if (old.version !== driver.version) return [`${move} ${driver.paused ? "The roll-out is paused." : eviction}`];
  return old.paused && !driver.paused ? [`The roll-out of driver ${driver.version} goes on. ${eviction}`] : [];
}

function nodeEffects(was: Summary, is: Summary): string[] {
  const drained = newlyNamed("maintenance", was, is);
  const rebuilt = newlyNamed("replace", was, is);
  return [
    ...(Number(is.stopped ?? 0) > Number(was.stopped ?? 0) ? ["Running machines are switched off."] : []),
    ...(drained.length > 0 ? [`Maintenance cordons and drains ${list(drained)}.`] : []),
    ...(rebuilt.length > 0
      ? [
          `All that runs on ${list(rebuilt)} ends, for a rebuild.${was.scratch ? " Scratch volumes there are lost." : ""}`,
        ]
      : []),
  ];
}

function oidcEffects({ oidc: old }: Summary, { oidc }: Summary): string[] {
  return old && canonicalJson(old) !== canonicalJson(oidc)
    ? [`Kubeconfigs that log in at ${old.issuer} must be regenerated.`]
    : [];
}

/** One sentence for all the keys that declare the same consequence. */
function declaredEffects({ settings = [] }: Change): string[] {
  const felt = settings.filter(
    ({ effect: { traits }, before, after }) => traits.consequence && (traits.isFelt?.(before, after) ?? true),
  );
  return [...groupBy(felt, ({ effect }) => effect.traits.consequence)].map(([consequence, all]) => {
    const [only, second] = all;
    return `${only && !second ? describeSetting(only) : `${list(all.map(keyOf), 4)} change`}. ${consequence}`;
  });
}

function effectsOf(change: Change): string[] {
  const was = change.before?.summary;
  const is = change.after?.summary;
  if (!was || !is) return [];
  const isBuilt = (is.controlPlane ?? is.systemPool) !== undefined;
  const upgrades = movesOf(change).flatMap(({ what, from, to }) => {
    const effect =
      from !== "none" && to !== "none" && (what !== "Kubernetes" || isBuilt) && getOwn(UPGRADE_EFFECTS, what);
    return effect ? `${what} goes from ${from} to ${to}. ${effect}` : [];
  });
  const moved =
    was.export === is.export ? [] : [`It moves to ${is.export}, so its claims are recreated. No data is copied.`];
  const parts = [
    sharingEffects,
    namingEffects,
    driverEffects,
    tenantEffects,
    trainingEffects,
    nodeEffects,
    oidcEffects,
  ];
  return [...upgrades, ...moved, ...parts.flatMap((part) => part(was, is)), ...declaredEffects(change)];
}

export function disruptionsOf(change: Change): Disruption[] {
  return [...effectsOf(change), ...change.impacts].map((effect) => ({
    id: idOf(change),
    effect,
    projects: change.kind === "project" ? [] : change.projects(),
  }));
}
