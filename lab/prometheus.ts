/** A real Prometheus on loopback, which scrapes nothing: its data is backfilled. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { Failure } from "../src/base/failure";
import { lastLines } from "./shell";
import { prometheusTool } from "./tools/debian";

/** `folder` has the blocks under `data`. A backfill has no markers for series that end, so a sample counts for under a minute. */
export async function startPrometheus(folder: string, ruleFiles: readonly string[] = []) {
  const address = `127.0.0.1:${await getPort()}`;
  writeFileSync(join(folder, "prometheus.json"), JSON.stringify({ rule_files: ruleFiles }));
  const flags = {
    "config.file": "prometheus.json",
    "storage.tsdb.path": "data",
    "storage.tsdb.retention.time": "100y",
    "query.lookback-delta": "59s",
    "web.listen-address": address,
  };
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const child = spawn(await prometheusTool("prometheus"), args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
  const ended = once(child, "exit");
  while (!log.includes("Server is ready")) {
    if (child.exitCode !== null) throw new Failure(`Prometheus did not start:\n${lastLines(log)}`);
    await sleep(100);
  }
  const stop = async () => void (child.kill() && (await ended));
  return { url: `http://${address}`, stop };
}
