/** The summary that `forget` prints before it asks for confirmation. */
import { compareText, sortedEntries } from "../../base/data";
import { count, list } from "../../base/messages";
import type { Deployment } from "../../state/deployment";
import type { StateResource } from "../../state/export";
import type { ForgetPlan } from "../../state/forget";
import { idOf, isComponent, resourceNameOf, shortTypeOf, typeOf } from "../../state/record";
import { table } from "../table";

const kindOf = ({ urn }: StateResource) =>
  typeOf(urn).startsWith("pulumi:providers:") ? "Provider" : shortTypeOf(urn);
const describe = (resource: StateResource) => `${kindOf(resource)} ${resourceNameOf(resource.urn)}`;

function tally(resources: readonly StateResource[]): string {
  const counts: Record<string, number> = {};
  for (const kind of resources.map(kindOf)) counts[kind] = (counts[kind] ?? 0) + 1;
  return sortedEntries(counts)
    .map(([kind, n]) => (n > 1 ? `${kind} (${n})` : kind))
    .join(", ");
}

export function listing(deployment: Deployment, { dropped, trimmed, otherOperations }: ForgetPlan): string {
  const ids = new Map<string | undefined, string>(deployment.components.map((it) => [it.urn, idOf(it)]));
  const ownerOf = ({ urn }: StateResource) => ids.get(deployment.ownerOf(urn));
  const byOwner = new Map<string | undefined, StateResource[]>();
  for (const resource of dropped) byOwner.set(ownerOf(resource), [...(byOwner.get(ownerOf(resource)) ?? []), resource]);
  const ours = [...byOwner].flatMap(([id, all]) => (id === undefined ? [] : [[id, tally(all)] as const]));
  const rows = [
    ...ours.sort(([a], [b]) => compareText(a, b)),
    ...(byOwner.get(undefined) ?? []).map((it) => ["your own", describe(it)]),
  ];
  const lines = [`The state drops ${count(dropped.length, "resource")}:`, table(rows.map((row) => ["", ...row]))];
  if (trimmed.length > 0)
    lines.push(`It is also removed from the guards of ${list(trimmed.map((it) => ownerOf(it) ?? describe(it)))}.`);
  if (otherOperations.length > 0)
    lines.push(
      `Pulumi also clears the pending operations on ${list(otherOperations.map((it) => describe(it.resource)))}, which are elsewhere. Run \`gpu-platform adopt\` afterwards, in place of \`pulumi up\`.`,
    );
  return lines.join("\n");
}

const MOST_URNS = 20;

/** The program cannot remove the protection, since every `up` fails on the missing cluster. */
export function protectionRefusal(
  subject: string,
  protectedResources: readonly StateResource[],
  stack: string,
): string {
  const words =
    protectedResources.length > MOST_URNS
      ? ["--all"]
      : protectedResources.map(({ urn }) => `'${urn.replaceAll("'", "'\\''")}'`);
  const named = protectedResources.filter(({ urn }) => !isComponent(urn));
  return [
    `${subject} holds ${count(protectedResources.length, "protected resource")}: ${list((named.length > 0 ? named : protectedResources).map(describe))}. Nothing was changed. To forget them too, first run:`,
    `  pulumi state unprotect --stack ${stack} ${words.join(" ")}`,
    ...(protectedResources.length > MOST_URNS ? ["That unprotects the whole stack until the next `pulumi up`."] : []),
  ].join("\n");
}
