import { entries } from "../../src/model/data";
import type { Pool } from "../../src/model/gpu/pool";
import { stackName } from "./owner";

/** Pulumi's wire format loses a key such as `constructor`. */
export const labelList = (labels: Pool["labels"]) => entries(labels).map(([key, value]) => ({ key, value }));

/** What a pool's nodes carry. */
export function marksOf(resourceName: string, { labels, taints }: Pool) {
  return {
    owner: { stack: stackName(), pool: resourceName },
    labels: labelList(labels),
    taints,
  };
}
