/** Declaring a whole golden platform takes seconds, so each edit is tried on no more of it than can feel the edit. */
import { valueAt } from "../../src/base/data";
import { declared, edited } from "./edits";

/** Those that others refer to come last. */
const SECTIONS = ["autoscalingVms", "targets", "virtualClusters", "projects", "datasets", "computePools", "clusters"];

export const isPrunable = ([section]) => SECTIONS.includes(section);

/** The platform without the other entries of those sections, as far as it stays valid before and after the edits. */
export function prunedFor(data, edits) {
  const [section, name] = edits[0].path;
  if (data.parts || !isPrunable([section])) return data;
  const isValid = (it) => declared(it) && edits.every(({ path, newValue }) => declared(edited(it, path, newValue)));
  const keysOf = (...path) => Object.keys(valueAt(data, path) ?? {}).map((key) => [...path, key]);
  const others = SECTIONS.flatMap((it) => keysOf(it)).filter(([it, key]) => it !== section || key !== name);
  return others.reduce((rest, path) => (isValid(edited(rest, path)) ? edited(rest, path) : rest), data);
}
