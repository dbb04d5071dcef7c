// Runs the lab's suites on one lab, in lanes that share no cluster.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { lab, startSharedLab, stopSharedLab } from "./support/lab";

const suites = (...names) => names.map((name) => `test/lab/${name}.test.ts`);

/** These change none of the shared clusters, and so can even out the lanes' lengths. */
const STANDALONE = {
  clouds: suites("start", "public-api", "workflow", "prometheus", "report-page"),
  slips: suites("own-stack", "own-provider", "tutorial", "selectors"),
};

const LANES = {
  kubernetes: [
    "test/lab/*.test.ts",
    ...Object.values(STANDALONE)
      .flat()
      .flatMap((file) => ["--ignore", file]),
  ],
  clouds: ["test/lab/openstack/*.test.ts", "test/lab/azure/*.test.ts", ...STANDALONE.clouds],
  slips: ["test/lab/slips/*.test.ts", ...STANDALONE.slips],
};
/** Each run of the engine starts five processes, which end before collecting their garbage would pay. */
const LESS_COLLECTING = { GOGC: "400", NODE_OPTIONS: "--max-semi-space-size=64" };
const counts = { passing: 0, failing: 0, pending: 0 };

async function runLane([name, files]) {
  // These come before what package.json requires, and the hooks need tsx.
  const args = ["--require", "tsx/cjs", "--require", "test/support/hooks.ts", "--timeout", "900000", ...files];
  const mocha = spawn("mocha", args, {
    env: { ...process.env, ...LESS_COLLECTING, TEST_LAB: lab.folder },
    stdio: ["ignore", "pipe", "inherit"],
  });
  createInterface(mocha.stdout).on("line", (line) => {
    const [, count, kind] = /^ {2}(\d+) (passing|failing|pending)\b/.exec(line) ?? [];
    if (kind) counts[kind] += Number(count);
    if (line) console.log(`${name.padEnd(10)} |${line}`);
  });
  const [code] = await once(mocha, "close");
  if (code !== 0) process.exitCode = 1;
}

async function main() {
  await startSharedLab(true);
  await Promise.all(Object.entries(LANES).map(runLane));
  await stopSharedLab();
  console.log(`${counts.passing} passed, ${counts.failing} failed, ${counts.pending} skipped`);
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
