import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import { duration, listOf, matching, name, named, oneOf, section, tags, text, url } from "../../schema/values";

export const targetKeys = {
  from: name.describe("The cluster where work is submitted."),
  to: listOf(name).describe("The clusters where it may run. Name `from` too for it to run there."),
  mutual: optIn("Makes all these clusters peers, each sending to all."),
  scheduler: withDefault(oneOf("admiralty", "kueue"), "admiralty", "Admiralty sends pods, and MultiKueue whole jobs."),
  clusterWide: optIn("With Admiralty: lets the source act in every namespace of a target."),
  optional: listOf(name).optional().describe("Targets whose failure is only a warning."),
  addresses: named(passThrough(url("https")))
    .optional()
    .describe("By target: its API as the source's pods reach it. Default: as Pulumi does."),
  excludeLabels: listOf(matching(/^[\w./-]+$/, "the start of a label's key"))
    .optional()
    .describe("Further node labels, by the start of their key, to keep off the virtual node."),
  lifetime: withDefault(duration, "365d", "How long the source's tokens last. An `up` in the last third renews them."),
  rotation: text.optional().describe("Change this text to issue new tokens now."),
  tags: tags.optional(),
};

export const target = section({
  project: name.describe("The project whose work is sent. It must be on all these clusters."),
  ...targetKeys,
}).meta({ id: "TargetSpec" });

export const TARGET_DEFAULTS = defaultsOf(targetKeys);
