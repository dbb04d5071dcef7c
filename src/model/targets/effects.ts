import { access, disruptive, each, type Effects, gains, harmless, loses, TAGS, turnsOn } from "../../schema/effects";
import type { target } from "./schema";

const STRANDS = "Work that runs on a cluster which it no longer reaches is cut off from its source.";
const rewires = disruptive.felt("The source connects to its targets anew, and sends nothing meanwhile.");

export const TARGET_EFFECTS: Effects<typeof target> = {
  project: access.felt(STRANDS),
  from: access.felt(STRANDS),
  to: access.felt(STRANDS, loses),
  mutual: access,
  scheduler: disruptive.felt("Work that the former scheduler has sent is cut off from its source."),
  clusterWide: access.widensIf(turnsOn),
  optional: harmless,
  addresses: each(rewires),
  excludeLabels: disruptive.felt("Pods that select such a label no longer go to a target.", gains),
  lifetime: access,
  rotation: access,
  tags: TAGS,
};
