/** Starts, finds and stops a lab. All that it knows and stores is in one folder. */
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Failure } from "../src/base/failure";
import { kubernetesTools } from "./kubernetes/tools";
import { installOpenStack } from "./openstack/openstack";
import { compiled } from "./paths";
import { step } from "./progress";
import { type Environment, minutesToBuildPulumi, pulumiTools, setUpPulumi, writeAzureStandIns } from "./pulumi";
import { ARM_VARIABLE } from "./stand-ins/azure/calls";
import type { Order, Outcome, Running } from "./supervisor";
import { minutesToBuild } from "./tools/go";

const RECORD = "lab.json";

export interface Lab {
  /** What kubectl and Pulumi need to work with the lab. */
  readonly env: Environment;
  /** The folders of its programs, to put before PATH. */
  readonly path: string;
  /** Lets a lab that this process started outlive it. */
  keep(): Promise<void>;
}

const recordIn = (folder: string) => JSON.parse(readFileSync(join(folder, RECORD), "utf8")) as Running;

async function running(folder: string): Promise<Running | undefined> {
  try {
    const lab = recordIn(folder);
    // The answer repeats the path, which another program on a reused port would not.
    const answer = await fetch(lab.control, { signal: AbortSignal.timeout(30_000) });
    return (await answer.text()) === new URL(lab.control).pathname ? lab : undefined;
  } catch {
    return undefined;
  }
}

function wipe(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length > 0 && !existsSync(join(folder, RECORD))) {
    throw new Failure(`${folder} holds files that are not a lab's. Choose an empty folder.`);
  }
  rmSync(folder, { recursive: true, force: true });
}

async function launch(order: Order): Promise<ChildProcess> {
  const { folder } = order;
  // Clusters do not outlive their lab, so neither may the Pulumi state about them.
  wipe(folder);
  mkdirSync(join(folder, "logs"), { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, RECORD), "{}");
  const log = openSync(join(folder, "logs/supervisor.log"), "a");
  const child = fork(compiled("supervisor.js"), [JSON.stringify(order)], {
    detached: true,
    execArgv: [],
    stdio: ["ignore", log, log, "ipc"],
  });
  const crashed = once(child, "exit").then(() => [{ error: `The lab ended early. The logs are in ${folder}/logs.` }]);
  const [outcome] = (await Promise.race([once(child, "message"), crashed])) as [Outcome];
  if ("error" in outcome) {
    if (child.connected) child.disconnect();
    await crashed;
    throw new Failure(outcome.error);
  }
  writeFileSync(join(folder, RECORD), JSON.stringify(outcome));
  child.unref();
  child.channel?.unref();
  return child;
}

function announceBuilds(): void {
  const [pulumi, kwok] = [minutesToBuildPulumi(), minutesToBuild("kwok")];
  if (pulumi + kwok === 0) return;
  const lines = [
    `This first run builds tools from source, which takes about ${pulumi + kwok} minutes on two cores. To skip that, press Ctrl-C and:`,
    pulumi > 0 && `  install the Pulumi CLI, which saves ${pulumi} minutes`,
    kwok > 0 && `  put kwok on your PATH, which saves ${kwok} minutes`,
  ];
  console.error(lines.filter(Boolean).join("\n"));
}

/** Uses the lab that runs in `folder`, or starts one. A new one ends with this process, unless it is kept. */
export async function startLab(
  folder: string,
  { clusters, hasOpenStack = false }: Omit<Order, "folder" | "tools">,
): Promise<Lab> {
  announceBuilds();
  if (hasOpenStack) await installOpenStack();
  const pulumi = await pulumiTools(hasOpenStack);
  const tools = await kubernetesTools();
  const title = `Starting the control planes: ${[...Object.keys(clusters), ...(hasOpenStack ? ["OpenStack"] : [])].join(", ")}`;
  const started = (await running(folder))
    ? undefined
    : await step(title, () => launch({ folder, tools, clusters, hasOpenStack }));
  const { mirror, arm } = recordIn(folder);
  return {
    env: {
      GPU_PLATFORM_MIRROR: mirror,
      [ARM_VARIABLE]: arm,
      ...(hasOpenStack && { OS_CLIENT_CONFIG_FILE: join(folder, "openstack/clouds.yaml") }),
      ...setUpPulumi(folder, pulumi),
      KUBECONFIG: join(folder, "kubeconfig"),
      KUBECACHEDIR: join(folder, "kubectl"),
    },
    path: [writeAzureStandIns(folder), ...new Set([pulumi.cli, tools.kubectl].map(dirname))].join(delimiter),
    async keep() {
      if (!started) return;
      started.channel?.ref();
      started.send("keep");
      await once(started, "disconnect");
    },
  };
}

export const isRunning = async (folder: string): Promise<boolean> => (await running(folder)) !== undefined;

export async function stopLab(folder: string): Promise<void> {
  const lab = await running(folder);
  if (lab) await fetch(lab.control, { method: "DELETE" });
  wipe(folder);
}

/** Without the user's own OpenStack login, which could lead out of the lab. */
export const environmentOf = ({ env, path }: Lab): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("OS_"))),
  ...env,
  PATH: `${path}${delimiter}${process.env.PATH}`,
});
