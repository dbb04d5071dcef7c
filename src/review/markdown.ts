/** A review as one pull request comment. */
import { count, list } from "../base/messages";
import { sum } from "../base/numbers";
import type { Destruction } from "./destruction";
import type { ListedSetting } from "./listed-settings";
import { code, text } from "./markdown-text";
import type { Review } from "./review";
import type { Total } from "./totals";

/** GitHub takes 65,536 characters. The rest is for what a workflow adds. */
const MAX_BYTES = 65_000;

interface Detail {
  /** Components that get a sentence, and steps listed under each. */
  readonly described: number;
  readonly steps: number;
  /** Further components that get a count of their own. The rest are counted by kind. */
  readonly counted: number;
  readonly rows: number;
}

const LEAST: Detail = { described: 3, steps: 0, counted: 0, rows: 3 };
const DETAILS: readonly Detail[] = [
  { described: 200, steps: 50, counted: Infinity, rows: 100 },
  { described: 100, steps: 5, counted: Infinity, rows: 30 },
  { described: 20, steps: 3, counted: Infinity, rows: 10 },
  { described: 10, steps: 0, counted: Infinity, rows: 5 },
  { described: 10, steps: 0, counted: 100, rows: 5 },
];

const figure = (n: number | null, none = "unknown") => n?.toLocaleString("en-US") ?? none;
const signed = (n: number) => (n > 0 ? `+${figure(n)}` : figure(n));
const ids = (all: readonly string[], most: number) => list(all.map(code), most);
const stepsIn = (all: readonly Destruction[]) => sum(all.map(({ steps }) => steps.length));
const touching = (projects: readonly string[]) =>
  projects.length > 0 ? ` Affects ${projects.length > 1 ? "projects" : "project"} ${text(list(projects, 8))}.` : "";

const section = (title: string, lines: readonly string[]) =>
  lines.length > 0 ? [`### ${title}`, lines.join("\n")] : [];

function atMost(most: number, lines: readonly string[], more = (n: number) => `- and ${n} more`): string[] {
  return lines.length > most ? [...lines.slice(0, most), more(lines.length - most)] : [...lines];
}

function table(head: readonly string[], rows: readonly (readonly string[])[], most: number): string[] {
  const line = (cells: readonly string[]) => `| ${cells.map(text).join(" | ")} |`;
  if (rows.length === 0) return [];
  return [line(head), line(head.map(() => "---")), ...atMost(most, rows.map(line), (n) => line([`and ${n} more`]))];
}

function described({ headline, cause, projects, losses, steps }: Destruction, detail: Detail): string[] {
  const data = losses.includes("data") ? " **Data is lost.**" : "";
  const lines = steps.map(
    ({ action, type, name, retained }) =>
      `  - ${action} ${text(type)} ${code(name)}${retained ? " (the object itself stays)" : ""}`,
  );
  return [
    `- **${text(headline).trim()}**${cause ? `, because ${text(cause)}` : ""}.${data}${touching(projects)}`,
    ...atMost(detail.steps, lines, (n) => `  - ${count(n, "step")} not listed`),
  ];
}

function destructiveLines(all: readonly Destruction[], detail: Detail): string[] {
  const rest = all.slice(detail.described);
  const named = rest.slice(0, detail.counted);
  const unnamed = rest.slice(detail.counted);
  const kindOf = ({ id }: Destruction) => id.slice(0, id.indexOf("/"));
  return [
    ...all.slice(0, detail.described).flatMap((it) => described(it, detail)),
    ...named.map(({ id, steps }) => `- ${code(id)}: ${count(steps.length, "step")}`),
    ...[...new Set(unnamed.map(kindOf))].map((kind) => {
      const same = unnamed.filter((it) => kindOf(it) === kind);
      return `- ${count(same.length, `more ${text(kind)}`)}: ${count(stepsIn(same), "step")}`;
    }),
  ];
}

function totalsLines({ gpus, gpuHeadroom, monthlyCost }: Review, most: number): string[] {
  const row = (name: string, { before, after, change }: Total) => [name, figure(before), figure(after), signed(change)];
  const isPriced = Boolean(monthlyCost.before || monthlyCost.after || monthlyCost.change);
  const rows = [
    ...(isPriced
      ? [row(monthlyCost.unpriced.length > 0 ? "Monthly cost, where priced" : "Monthly cost", monthlyCost)]
      : []),
    ...gpus.map((it) => row(`${it.model} GPUs`, it)),
    ...(gpuHeadroom ?? []).map(({ organization, before, after }) => [
      `GPUs that ${organization} can still grant`,
      figure(before, "no limit"),
      figure(after, "no limit"),
      before === null || after === null ? "" : signed(after - before),
    ]),
  ];
  const unpriced =
    isPriced && monthlyCost.unpriced.length > 0 ? ["", `No price is given for ${ids(monthlyCost.unpriced, 5)}.`] : [];
  return [...table(["", "Before", "After", "Change"], rows, most), ...unpriced];
}

const settingLine = ({ id, change, widens }: ListedSetting) =>
  `- ${code(id)}: ${widens ? `**${text(change).trim()}**` : text(change)}.`;

/** All that no other section tells, so that every changed component is named somewhere. */
function otherLines(review: Review, most: number): string[] {
  const { settings, added, unrecorded, changed } = review;
  const harmless = settings.filter(({ kind }) => kind === "harmless");
  const told = [settings, review.access, review.destructive, review.disruptive, review.versions].flat();
  const named = new Set([...added, ...unrecorded, ...told.map(({ id }) => id)]);
  const rest = changed.filter((id) => !named.has(id));
  const line = (items: readonly string[], sentence: string) => (items.length > 0 ? [`- ${sentence}`] : []);
  const keys = harmless.map(({ id, key }) => `${code(id)} ${text(key)}`);
  return [
    ...line(added, `New: ${ids(added, most)}.`),
    ...atMost(most, settings.filter(({ kind }) => kind !== "harmless").map(settingLine)),
    ...line(keys, `Harmless: ${list(keys, most)}.`),
    ...line(rest, `Changed, though none of their own settings is: ${ids(rest, most)}.`),
    ...line(
      unrecorded,
      `Changed, with no record of their former settings: ${ids(unrecorded, most)}. \`gpu-platform diff\` shows those.`,
    ),
  ];
}

function extentOf({ counts, changed }: Review): string {
  if (!counts) return changed.length > 0 ? `${count(changed.length, "component")} to change` : "no changes";
  const steps = Object.entries(counts).flatMap(([action, n]) => (n > 0 ? `${figure(n)} to ${action}` : []));
  return steps.join(", ") || "no changes";
}

function render(review: Review, detail: Detail): string {
  const { stack, complete, tripped, allowed, unusedExceptions, destructive, disruptive, versions } = review;
  const { rows } = detail;
  const { parts, needsPreview = [] } = review;
  const widestFirst = review.access.toSorted((a, b) => Number(b.widens) - Number(a.widens));
  const gates = [
    ...tripped.map((it) => `- **${it.gate}**: ${text(it.reason)}. If that is intended, allow ${ids(it.ids, rows)}.`),
    ...(allowed.length > 0 ? [`- Allowed: ${ids(allowed, rows)}.`] : []),
    ...(unusedExceptions.length > 0 ? [`- Allowed, but not changed here: ${ids(unusedExceptions, rows)}.`] : []),
  ];
  const effects = disruptive.map(({ id, effect, projects }) => `- ${code(id)}: ${text(effect)}${touching(projects)}`);
  const differences = review.mismatches.map(({ id, difference }) => `- ${code(id)}: ${text(difference)}`);
  const moves = versions.map(({ id, what, from, to }) => [id, what, from, to]);
  const blocks = [
    `## ${text(stack)}: ${extentOf(review)}${tripped.length > 0 ? " (stopped by a gate)" : ""}`,
    ...section("Destructive", destructiveLines(destructive, detail)),
    ...section("Gates", gates),
    ...section("Disruptive", atMost(rows, effects)),
    ...section("Who gets what", atMost(rows, widestFirst.map(settingLine))),
    ...section("Not as declared", atMost(rows, differences)),
    ...section("Totals", totalsLines(review, rows)),
    ...(complete
      ? []
      : ["Totals, quota headroom and most affected projects are unknown. Preview with `--show-sames`."]),
    ...section("Versions", table(["Where", "What", "From", "To"], moves, rows)),
    ...section("Other changes", otherLines(review, rows)),
    ...section("Parts to deploy, in order", parts?.length ? [ids(parts, rows)] : []),
    ...section(
      "What only a preview can tell",
      needsPreview.map((it) => `- ${text(it)}`),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
}

export function reviewMarkdown(review: Review): string {
  for (const detail of DETAILS) {
    const comment = render(review, detail);
    if (Buffer.byteLength(comment) <= MAX_BYTES) return comment;
  }
  return render(review, LEAST);
}
