/** Writes a new Pulumi project that deploys one platform file per stack. */
import { basename, resolve } from "node:path";
import { entries } from "../../model/data";
import { Failure } from "../../model/failure";
import { safeName } from "../../model/names";
import { checkPlatform } from "../../model/platform";
import { formatProblem, formatProblems, isError, list, quote } from "../../model/problems";
import { EXIT } from "../exit-codes";
import { GITIGNORE, json, platformFile, PROGRAM, projectFile, TSCONFIG } from "./files";
import { declaredIn, dependenciesFor } from "./packages";
import { STARTERS, type Answers, type Starter } from "./starter";
import { isTaken, writeNew } from "./write";

export interface InitOptions extends Answers {
  readonly on: keyof typeof STARTERS;
  readonly name?: string;
  readonly stack: string;
}

const flagOf = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
const shellWord = (text: string) => (/^[\w@./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

const nameAfter = (folder: string) =>
  basename(resolve(folder))
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")
    .replace(/^[^\p{L}\p{N}]+|-$/gu, "") || "platform";

/** What makes these options a wrong use of the command, if anything. */
export function misuseOf({ on, name: _, stack, ...answers }: InitOptions): string | undefined {
  // The stack names a file too, which must not be one of Pulumi's own.
  if (!/^(?!pulumi(\.|$))[a-z0-9][\w.-]{0,99}$/i.test(stack))
    return `${quote(stack)} cannot name a stack. Write up to 100 letters, digits and inner dots, dashes and underscores, other than Pulumi.`;
  const taken = Object.keys(STARTERS[on].examples);
  const idle = Object.keys(answers).filter((key) => !taken.includes(key));
  if (idle.length === 0) return undefined;
  return `--on ${on} has no use for ${list(idle.map(flagOf))}. It takes ${list(taken.map(flagOf))}.`;
}

/** `missing` is what a package.json that was there lacks. */
function nextCommands(folder: string, stack: string, missing: readonly (readonly [string, string])[]): string[] {
  return [
    ...(resolve(folder) === resolve() ? [] : [`cd ${shellWord(folder.replace(/^-/, "./-"))}`]),
    ["npm install", ...missing.map(([name, range]) => shellWord(`${name}@${range}`))].join(" "),
    `npx --no gpu-platform check ${stack}.yaml`,
    `pulumi stack init ${stack}`,
    "pulumi up",
  ];
}

export function init(folder: string, { on, name = nameAfter(folder), stack, ...answers }: InitOptions): number {
  const starter: Starter = STARTERS[on];
  const file = `${stack}.yaml`;
  const platform = { name, ...starter.sections({ ...starter.examples, ...answers }) };
  const { problems } = checkPlatform(platform);
  if (problems.some(isError))
    throw new Failure(
      `${formatProblems(`With these options, ${file}`, problems.filter(isError))}\nNothing was written.`,
    );

  const essential = { "Pulumi.yaml": projectFile(safeName(name)), "index.ts": PROGRAM, [file]: platformFile(platform) };
  const inTheWay = [...Object.keys(essential), "Pulumi.yml", "Pulumi.json"].filter((it) => isTaken(folder, it));
  if (inTheWay.length > 0)
    throw new Failure(`${quote(folder)} has ${list(inTheWay)} already, so nothing was written. Name another folder.`);

  const dependencies = dependenciesFor(folder, starter.packages);
  const manifest = json({ name: safeName(name), private: true, dependencies });
  const files = entries({ ...essential, "package.json": manifest, "tsconfig.json": TSCONFIG, ".gitignore": GITIGNORE });
  const kept = files.map(([it]) => it).filter((it) => isTaken(folder, it));
  const written = files.filter(([it]) => !kept.includes(it));
  writeNew(folder, written);

  const guessed = entries({ ...starter.examples }).filter(([key]) => !Object.hasOwn(answers, key));
  const missing = entries(dependencies).filter(([it]) => declaredIn(folder, it) === undefined);
  console.log(`Wrote ${list(written.map(([it]) => it))}.${kept.length > 0 ? ` Kept ${list(kept)}.` : ""}`);
  for (const problem of problems) console.log(formatProblem({ ...problem, file }));
  if (guessed.length > 0)
    console.log(
      `Put your own values in ${file} for these examples: ${list(guessed.map(([key, value]) => `${flagOf(key)} ${String(value)}`))}.`,
    );
  console.log(["", "Next:", ...nextCommands(folder, stack, missing).map((line) => `  ${line}`)].join("\n"));
  return EXIT.fine;
}
