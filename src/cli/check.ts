import { stringify } from "yaml";
import { cloudById } from "../../clouds/rules";
import { sortedEntries } from "../base/data";
import { count } from "../base/messages";
import { formatPath, formatProblem, isError } from "../base/problems";
import { withoutLogins } from "../base/redaction";
import { loadPlatform } from "../file/load";
import { templateText } from "../model/gpu/node-template";
import { nodeTemplatesOf } from "../platform/node-templates";
import { Parts } from "../platform/parts";
import { EXIT } from "./exit-codes";

export interface CheckOptions {
  readonly json?: boolean;
  readonly print?: boolean;
}

const hideLogins = (_key: string, value: unknown) => (typeof value === "string" ? withoutLogins(value) : value);

export function check(file: string, { json, print }: CheckOptions): number {
  const { spec, problems, quotaNeeds, poolFacts } = loadPlatform(file);
  const errors = problems.filter(isError).length;
  // A file with errors is never printed: it may hold a password that should have been a secret.
  const platform: unknown = print && errors === 0 ? JSON.parse(JSON.stringify(spec), hideLogins) : undefined;

  const quotas = sortedEntries(quotaNeeds).filter(([, needs]) => errors === 0 && needs.length > 0);
  const templates = errors === 0 ? nodeTemplatesOf({ poolFacts }) : [];
  if (json) {
    const listed = problems.map((problem) => ({ ...problem, path: formatPath(problem.path) }));
    const byCloud = Object.fromEntries(quotas.map(([cloud, needs]) => [`${cloud}Quota`, needs]));
    const parts = errors === 0 && spec?.parts ? new Parts(spec).inOrder() : undefined;
    const needs = { ...byCloud, parts, ...(templates.length > 0 && { nodeTemplates: templates }) };
    console.log(JSON.stringify({ ok: errors === 0, problems: listed, ...needs, platform }, null, 2));
  } else {
    // With --print, standard output holds the platform alone.
    const say = print ? console.error : console.log;
    for (const problem of problems) say(formatProblem(problem));
    for (const [cloud, needs] of quotas) {
      for (const { region, family, vcpus } of needs)
        say(`${cloudById(cloud).title} quota needed in ${region}: ${vcpus} vCPUs of ${family}`);
    }
    for (const template of templates)
      say(`Add to the node template of pool ${template.cluster}/${template.pool}: ${templateText(template)}`);
    const warnings = problems.length > errors ? `, ${count(problems.length - errors, "warning")}` : "";
    say(`${file}: ${errors === 0 ? "no problems" : count(errors, "problem")}${warnings}.`);
    if (platform) process.stdout.write(stringify(platform));
  }
  return errors === 0 ? EXIT.fine : EXIT.problems;
}
