/** Groups a preview's steps by the component that they belong to. */
import { CLOUDS } from "../../clouds/rules";
import { compareText, groupBy, valueAt } from "../base/data";
import { DATASET_LABEL } from "../kubernetes/labels";
import {
  componentOf,
  dynamicType,
  idOf,
  isComponent,
  kindOf,
  ownerOf,
  type RecordedComponent,
  resourceNameOf,
  shortTypeOf,
  typeOf,
} from "../state/record";
import { projectsOf } from "../state/users";
import type { Casualty, Change } from "./changes";
import { destructiveSteps } from "./guards";
import type { Preview, Step } from "./preview";
import { hasRole } from "./resource-roles";
import { changedSettings } from "./settings";

const roleOf = (step: Step) => (["cluster", "machine", "machineSet"] as const).find((role) => hasRole(step, role));

function casualtyOf(step: Step): Casualty {
  const { urn, action, reasons, before, after } = step;
  const change = { type: typeOf(urn), before: before?.inputs ?? {}, after: after?.inputs ?? {} };
  const explained = (property: string) =>
    CLOUDS.map((cloud) => cloud.explainReplacement?.({ ...change, property })).find(Boolean) ?? property;
  return {
    action,
    type: shortTypeOf(urn),
    name: resourceNameOf(urn),
    role: roleOf(step),
    isRetained: before?.retainOnDelete ?? false,
    isPointer: isComponent(urn) || valueAt(before?.inputs, ["metadata", "labels", DATASET_LABEL]) !== undefined,
    reasons: reasons.flatMap(explained),
  };
}

/** A bundle's summary has the declared versions. One that upgrades by itself installs others, which its steps show. */
function asInstalled(component: RecordedComponent | undefined, steps: readonly Step[], side: "before" | "after") {
  const inputsOf = (type: string) => steps.filter(({ urn }) => typeOf(urn) === type).map((step) => step[side]?.inputs);
  if (component?.summary.upgradeHour === undefined) return component;
  // An unknown or secret value is no version.
  const versionAt = (inputs: unknown, ...path: string[]) =>
    /^v?\d+\.[\w.+-]+$/.exec(String(valueAt(inputs, path)))?.[0];
  const releases = inputsOf("kubernetes:helm.sh/v3:Release");
  const apps = component.summary.apps?.map((app) => {
    const release = releases.find((it) => it?.name === app.name);
    const driver = app.name === "gpu-operator" ? versionAt(release, "values", "driver", "version") : undefined;
    return { ...app, version: versionAt(release, "version") ?? app.version, driver: driver ?? app.driver };
  });
  const bundle = versionAt(inputsOf(dynamicType("BundleGate"))[0], "version") ?? component.summary.bundle;
  return { ...component, summary: { ...component.summary, bundle, apps } };
}

/** A part records what each organization holds in the others, which only its own next run brings up to date. */
function withPresentHoldings(before: RecordedComponent | undefined, after: RecordedComponent | undefined) {
  if (before?.kind !== "organization" || !after) return before;
  const { heldElsewhere } = after.summary;
  const settings = before.summary.settings && JSON.stringify({ ...JSON.parse(before.summary.settings), heldElsewhere });
  return { ...before, summary: { ...before.summary, heldElsewhere, settings } };
}

export function changesOf({ steps }: Preview): Change[] {
  // A step is found by its old URN too, which the deleted children of a renamed component still name.
  const byUrn = new Map(steps.flatMap((step) => [[step.before?.urn ?? step.urn, step] as const, [step.urn, step]]));
  const parentOf = (urn: string) => (byUrn.get(urn)?.after ?? byUrn.get(urn)?.before)?.parent;
  const groups = groupBy(steps, ({ urn }) => {
    const owner = ownerOf(urn, parentOf) ?? urn;
    return byUrn.get(owner)?.urn ?? owner;
  });
  const earlier = new Map(steps.map(({ urn, before }) => [urn, componentOf(before)]));
  const existing = [...earlier.values()].filter((it) => it !== undefined);
  const isPart = existing.some(({ summary }) => summary.part !== undefined);
  const changes = [...groups].map(([urn, steps]): Change => {
    const after = asInstalled(componentOf(byUrn.get(urn)?.after), steps, "after");
    const recorded = asInstalled(earlier.get(urn), steps, "before");
    const before = isPart ? withPresentHoldings(recorded, after) : recorded;
    const isOurs = ownerOf(urn, () => undefined) !== undefined;
    const { kind, name } = after ?? before ?? { kind: isOurs ? kindOf(urn) : "resource", name: resourceNameOf(urn) };
    const acting = steps.filter(({ action }) => action !== "same");
    return {
      kind,
      name,
      before,
      after,
      isChanged: acting.length > 0,
      changesResources: acting.some((step) => !isComponent(step.urn)),
      settings: changedSettings(before, after),
      casualties: destructiveSteps(steps, after?.summary).map(casualtyOf),
      addsMachines: acting.some((step) => step.action === "create" && roleOf(step)?.startsWith("machine")),
      impacts: steps.flatMap(({ impacts = [] }) => impacts),
      mismatches: steps.flatMap(({ mismatches = [] }) => mismatches),
      projects: () => (before ? projectsOf(before, existing) : []),
    };
  });
  return changes.sort((a, b) => compareText(idOf(a), idOf(b)));
}
