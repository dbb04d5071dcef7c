import { nodeRanges, poolSettings } from "../../../src/model/gpu/schema";
import { clusterAccess } from "../../../src/model/infra/access";
import { sizeKey } from "../../../src/model/infra/machine-schema";
import { labels } from "../../../src/schema/values";
import { distribution } from "./distributions";

export const existingClusterKeys = {
  existing: clusterAccess.optional().describe("A cluster that already runs. Removing it here never deletes it."),
  distribution,
};

export const existingPoolKeys = {
  nodes: nodeRanges
    .optional()
    .describe(
      'On an existing cluster: the nodes that make up the pool, by name or as ranges such as `"dgx-[001-036]"`.',
    ),
  selector: labels
    .optional()
    .describe(
      "On an existing cluster, in place of `nodes`: the pool is whichever nodes have all these labels. Needs `size`.",
    ),
  size: sizeKey,
  gpu: poolSettings.gpu,
};
