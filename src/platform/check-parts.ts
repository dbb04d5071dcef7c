/** Checks that each entry is in exactly one part, and that the parts can be deployed in some order. */
import { getOwn } from "../base/data";
import { list, quote } from "../base/messages";
import { dependencyOrder } from "../base/order";
import type { ProblemReport } from "../base/problems";
import { NamedEntries } from "../base/references";
import type { PlatformSpec } from "../spec";
import { namesIn, Parts, rulesOf, type SectionName } from "./parts";
import { DIVISIBLE } from "./parts-schema";

function checkSelectors(spec: PlatformSpec, report: ProblemReport): void {
  const holders = new Map<string, string>();
  for (const [part, { holds }] of rulesOf(spec)) {
    const path = Array.isArray(getOwn(spec.parts, part)) ? [part] : [part, "holds"];
    holds.forEach((selector, index) => {
      const here = report.at("parts", ...path, index);
      const holder = holders.get(selector) ?? part;
      holders.set(selector, holder);
      if (holder !== part) here.error(`Part ${quote(holder)} holds ${selector} too.`, "Keep it in one.");
      const [section, name] = selector.split(/\.(.*)/) as [SectionName | "organizations", string?];
      const noun = section.slice(0, -1).replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`);
      new NamedEntries<unknown>(noun, spec[section], report.at(section)).find(name, here);
    });
  }
}

/** Two keys of `parts` must not make the same part, as `team` with two shards and `team-1` would. */
function checkRules(spec: PlatformSpec, report: ProblemReport): void {
  const rules = rulesOf(spec);
  for (const [part, { shards, per }] of rules.filter(([, it]) => it.shards ?? it.per)) {
    if (shards && per) report.at("parts", part, "per").error("A rule takes shards or per, not both.", "Keep one.");
    for (const [other] of rules.filter(([name]) => name.startsWith(`${part}-`)))
      report.at("parts", other).error(`The rule ${quote(part)} makes parts of such names.`, "Choose another name.");
  }
}

export function checkParts(spec: PlatformSpec, report: ProblemReport): void {
  if (!spec.parts) return;
  checkSelectors(spec, report);
  checkRules(spec, report);
  const parts = new Parts(spec);
  const here = report.at("parts").dependsOn(report.at("parts"));
  const unassigned = DIVISIBLE.flatMap((section) =>
    namesIn(spec, section).flatMap((name) => (parts.holderOf(section, name) ? [] : `${section}.${name}`)),
  );
  if (unassigned.length > 0)
    here.error(`No part holds ${list(unassigned)}, so no stack would deploy that.`, "Name each, or its section.");
  const { cycle } = dependencyOrder(parts.names, (part) => parts.needsOf(part).map((need) => need.part));
  if (cycle)
    here.error(
      `Each of these parts needs the next to be deployed first: ${cycle.join(", ")}.`,
      "Move entries until the dependencies run one way: regions, then clusters, then tenants.",
    );
}
