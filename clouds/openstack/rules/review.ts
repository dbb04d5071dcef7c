import { canonicalJson, getOwn, isMap, sortedEntries } from "../../../src/base/data";
import { dynamicType } from "../../../src/state/record";
import type { Replacement, ResourceTypes } from "../../contract";
import { SERVER_MARKS } from "./servers";

/** Describes to `review` what OpenStack's resources are, and why one is replaced. */

export const SERVER_TYPE = "openstack:compute/instance:Instance";

export const OPENSTACK_TYPES: ResourceTypes = {
  // A cluster's keys are created and deleted exactly when it is.
  cluster: [dynamicType("ClusterKeys")],
  machine: [SERVER_TYPE],
  machineSet: [],
  bookkeeping: ["LoginGuard", "ControlPlaneGuard"].map(dynamicType),
};

const SETTINGS: Record<string, string> = {
  flavorName: "flavor",
  imageId: "image",
  [SERVER_MARKS.flavor]: "flavor",
  [SERVER_MARKS.image]: "image",
  [SERVER_MARKS.port]: "network port",
  [SERVER_MARKS.furtherPorts]: "further ports",
  [SERVER_MARKS.settings]: "boot settings",
  [SERVER_MARKS.attempt]: "boot attempt",
};

function changedKeys(before: unknown, after: unknown): string[] {
  if (!isMap(before) || !isMap(after)) return [];
  return sortedEntries(after).flatMap(([key, value]) =>
    canonicalJson(before[key]) === canonicalJson(value) ? [] : key,
  );
}

export function explainServerReplacement({ type, property, before, after }: Replacement): string[] | undefined {
  if (type !== SERVER_TYPE) return undefined;
  const changed = property.startsWith("metadata") ? changedKeys(before.metadata, after.metadata) : [property];
  return changed.map((key) => getOwn(SETTINGS, key) ?? key);
}
