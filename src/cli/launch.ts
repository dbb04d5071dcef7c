#!/usr/bin/env node
// Runs the bundled commands from V8's code cache, which halves the time of a `check`. Node 20 has none of its own.
// The cache lies beside the code, so whoever can write the one could write the other.
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const filename = join(__dirname, "commands.js");
const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "help";
// V8 checks its own version, but of the source only the length.
const cache = join(__dirname, `${command}-${statSync(filename).ctimeMs}.cache`);

function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const cachedData = ifPossible(() => readFileSync(cache));
const script = new Script(`(require) => {${readFileSync(filename, "utf8")}\n}`, { filename, cachedData });

// By then the script holds all the functions that this command needed.
process.on("exit", (code) => {
  if (code !== 0 || (cachedData && !script.cachedDataRejected)) return;
  ifPossible(() => {
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
    renameSync(`${cache}.${process.pid}`, cache);
  });
});

(script.runInThisContext() as (load: NodeJS.Require) => void)(require);
