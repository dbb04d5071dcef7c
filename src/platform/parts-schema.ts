import { either, listOf, matching, named, oneOf, section, wholeNumber } from "../schema/values";

/**
 * The sections whose entries choose their part. The others follow: a network its region, a target or VM its project.
 */
export const DIVISIBLE = ["regions", "computePools", "clusters", "datasets", "projects", "virtualClusters"] as const;

const selector = matching(
  new RegExp(`^((${DIVISIBLE.join("|")})(\\..+)?|organizations\\..+)$`),
  `one of ${DIVISIBLE.join(", ")}; one entry, as in clusters.train; or organizations.NAME for its projects`,
);

const rule = section({
  holds: listOf(selector).describe("What its parts hold together, written as a single part's list."),
  shards: wholeNumber(1, 1000)
    .optional()
    .describe(
      "Makes this many parts, `NAME-0` and on, by a hash of each entry's first name. Changing it moves entries.",
    ),
  per: oneOf("organization", "entry")
    .optional()
    .describe("In place of `shards`: makes a part `NAME-ORGANIZATION` or `NAME-ENTRY` for each."),
}).meta({ id: "PartRuleSpec" });

export const parts = named(either("a list of what it holds, or a map with holds", listOf(selector), rule)).describe(
  "Splits the platform into stacks: what each part holds, as sections (`clusters`), entries (`projects.vision`) or an organization's projects (`organizations.research`). The narrowest wins. A rule makes several parts.",
);
