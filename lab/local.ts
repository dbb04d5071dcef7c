/** The `local` environment: the lab that stacks/local.yaml expects, deployed with the real `pulumi up`. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../src/base/failure";
import { POOL_LABEL } from "../src/kubernetes/labels";
import { environmentOf, isRunning, type Lab, startLab, stopLab } from "./lab";
import { overview } from "./overview";
import { ROOT } from "./paths";
import { step } from "./progress";
import { lastLines, run, shellQuoted } from "./shell";
import { addVirtualNodes } from "./stand-ins/admiralty";

const CLUSTERS = { train: ["train-1", "train-2", "train-3"], edge: ["edge-1", "edge-2"] };

function writeEnvFile(file: string, { env, path }: Lab): void {
  const lines = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuoted(value)}`);
  writeFileSync(file, [...lines, `export PATH=${shellQuoted(path)}:"$PATH"`, ""].join("\n"));
}

/** Returns Pulumi's count of what it did. The list of resources goes to `log`. */
async function deploy(env: NodeJS.ProcessEnv, log: string): Promise<string> {
  await run("pulumi", ["stack", "select", "--create", "local"], { cwd: ROOT, env });
  const file = openSync(log, "w");
  const args = ["up", "--stack", "local", "--yes", "--suppress-outputs", "--non-interactive"];
  const [code] = (await once(spawn("pulumi", args, { cwd: ROOT, env, stdio: ["ignore", file, file] }), "exit")) as [
    number | null,
  ];
  closeSync(file);
  const output = readFileSync(log, "utf8");
  if (code !== 0) throw new Failure(`pulumi up failed:\n${lastLines(output, 60)}`);
  return (
    output
      .split("Resources:")
      .at(-1)
      ?.match(/\d+ [a-z]+$/gm) ?? []
  ).join(", ");
}

const shown = (path: string) => (path.startsWith(ROOT) ? relative(ROOT, path) : path);

function usage(folder: string): string {
  const [env, login, page] = ["env", "vision.kubeconfig", "report.html"].map((file) => shown(join(folder, file)));
  return `Open ${page} for its pools, nodes and cost.

To work with it:
  . ${env}
  node dist/src/cli/main.js status stacks/local.yaml --stack local
  kubectl --context train get nodes -L ${POOL_LABEL}
  kubectl --context train describe quota -n vision
  pulumi stack output --show-secrets --json | node -p 'JSON.parse(fs.readFileSync(0)).kubeconfigs["vision/ci/train"]' > ${login}
  kubectl --kubeconfig ${login} get pods    # as the project's own account
  pulumi preview    # after editing stacks/local.yaml
  npm stop          # ends the lab and forgets its state`;
}

export async function startLocal(folder: string): Promise<void> {
  const wasRunning = await isRunning(folder);
  const lab = await startLab(folder, { clusters: CLUSTERS });
  const env = environmentOf(lab);
  writeEnvFile(join(folder, "env"), lab);
  const log = join(folder, "logs/pulumi-up.log");
  const counts = await step("Running pulumi up -s local", () => deploy(env, log)).catch(async (error: unknown) => {
    if (!wasRunning) await stopLab(folder);
    throw error;
  });
  await lab.keep();
  for (const context of Object.keys(CLUSTERS)) await addVirtualNodes({ path: env.KUBECONFIG, context });
  // For the stand-ins of the kubelet and the device plugin to catch up.
  await sleep(1500);
  console.log(`stacks/local.yaml is deployed. Resources: ${counts}; see ${shown(log)}.\n`);
  for (const cluster of Object.keys(CLUSTERS)) console.log(await overview(cluster, env));
  const page = join(folder, "report.html");
  const report = [
    join(ROOT, "dist/src/cli/main.js"),
    "report",
    "stacks/local.yaml",
    "--stack",
    "local",
    "--html",
    page,
  ];
  await run(process.execPath, report, { cwd: ROOT, env });
  console.log(usage(folder));
}
