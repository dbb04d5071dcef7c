/** Times commands in turns, so that a machine's changing load falls on both sides of a ratio. */
import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { pinnedTool } from "../../lab/tools/conda";
import { folderWith } from "../support/files";

export interface Command extends Pick<SpawnOptions, "cwd" | "env"> {
  readonly words: readonly string[];
  /** Those that are no failure. */
  readonly exitCodes?: readonly number[];
}

export interface Cost {
  readonly seconds: number;
  /** The peak of its largest process. */
  readonly megabytes: number;
}

export interface Result {
  readonly measure: string;
  readonly ours: string;
  readonly baseline: string;
  readonly figure: string;
  readonly target: string;
  readonly isMet: boolean;
}

const memoryFile = join(folderWith(), "memory");

export async function cost({ words, exitCodes = [0], ...options }: Command): Promise<Cost & { output: string }> {
  const time = await pinnedTool("time");
  const start = performance.now();
  const child = spawn(time, ["--quiet", "-f", "%M", "-o", memoryFile, ...words], { ...options, stdio: "pipe" });
  const [[code], ...streams] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  const seconds = (performance.now() - start) / 1000;
  const output = streams.join("");
  if (!exitCodes.includes(code)) throw new Error(`${words.join(" ")} failed:\n${output.slice(-4000)}`);
  if (seconds > 2) console.error(`${seconds.toFixed(1)} s: ${words.map((it) => basename(it)).join(" ")}`);
  return { seconds, megabytes: (Number(readFileSync(memoryFile, "utf8")) * 1024) / 1e6, output };
}

/** The median time and the highest memory of each command. */
export async function sideBySide<Name extends string>(
  rounds: number,
  commands: Record<Name, Command>,
  beforeRound = (_round: number) => {},
) {
  const runs = Object.entries<Command>(commands).map(([name, command]) => ({ name, command, costs: [] as Cost[] }));
  for (let round = 0; round < rounds; round++) {
    beforeRound(round);
    for (const { command, costs } of runs) costs.push(await cost(command));
  }
  const summary = (costs: Cost[]) => ({
    seconds: costs.map(({ seconds }) => seconds).sort((a, b) => a - b)[Math.floor(rounds / 2)] ?? NaN,
    megabytes: Math.max(...costs.map(({ megabytes }) => megabytes)),
  });
  return Object.fromEntries(runs.map(({ name, costs }) => [name, summary(costs)])) as Record<Name, Cost>;
}

export function ratio(
  measure: string,
  [ours, baseline]: [number, number],
  most: number | undefined,
  unit: string,
): Result {
  const [figure, shown] = [ours / baseline, (amount: number) => `${amount.toPrecision(3)} ${unit}`];
  return {
    measure,
    ours: shown(ours),
    baseline: shown(baseline),
    figure: figure.toFixed(figure < 0.1 ? 3 : 2),
    target: most === undefined ? "" : `at most ${most}`,
    isMet: figure <= (most ?? Infinity),
  };
}

export function timeRatio(measure: string, ours: Cost, baseline: Cost, most?: number): Result {
  const result = ratio(measure, [ours.seconds, baseline.seconds], most, "s");
  const memory = ({ megabytes }: Cost) => `, ${Math.round(megabytes)} MB`;
  return { ...result, ours: result.ours + memory(ours), baseline: result.baseline + memory(baseline) };
}

export function amount(measure: string, ours: number, under: number, unit: string): Result {
  const figure = `${Number(ours.toPrecision(3))} ${unit}`;
  return { measure, ours: figure, baseline: "", figure, target: `under ${under} ${unit}`, isMet: ours < under };
}
