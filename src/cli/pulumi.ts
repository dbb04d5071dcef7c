import { spawn, spawnSync, type SpawnSyncOptions } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Failure } from "../base/failure";
import { Deployment } from "../state/deployment";
import { type StackExport, type StateResource, unwrapSecrets } from "../state/export";

const CAPTURED: SpawnSyncOptions = { stdio: ["inherit", "pipe", "inherit"], maxBuffer: Infinity };

const notStarted = ({ message }: Error) => new Failure(`pulumi cannot be started (${message}). Put it on PATH.`);
const notFinished = (args: readonly string[]) =>
  new Failure(`pulumi ${args.slice(0, args[0] === "stack" ? 2 : 1).join(" ")} did not finish; its output is above.`);

/** Runs the user's Pulumi CLI on one stack of the project in the current folder. */
export class PulumiStack {
  /** Without a name, the selected stack. */
  constructor(private readonly name: string | undefined) {}

  run(args: readonly string[], env: NodeJS.ProcessEnv = {}): void {
    this.spawn(args, { stdio: "inherit", env: { ...process.env, ...env } });
  }

  export({ withSecrets = false } = {}): StackExport {
    return JSON.parse(
      this.spawn(["stack", "export", ...(withSecrets ? ["--show-secrets"] : [])], CAPTURED),
    ) as StackExport;
  }

  /** Uses a pipe, so that no decrypted secret touches the disk. */
  import(state: StackExport): void {
    this.spawn(["stack", "import"], { stdio: ["pipe", "ignore", "inherit"], input: JSON.stringify(state) });
  }

  resources(): readonly StateResource[] {
    return this.export().deployment?.resources ?? [];
  }

  /** With decrypted secrets, which include the credentials. */
  deployment(exported = this.export({ withSecrets: true })): Deployment {
    return new Deployment(unwrapSecrets(exported.deployment ?? {}), process.env.KUBECONFIG);
  }

  async preview({ refresh = false }): Promise<string> {
    const args = ["preview", "--json", "--show-sames", "--non-interactive", ...(refresh ? ["--refresh"] : [])];
    const env = { ...process.env, PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "false" };
    const child = spawn("pulumi", this.onStack(args), { stdio: ["inherit", "pipe", "inherit"], env });
    const closed = once(child, "close").catch((error: Error) => Promise.reject(notStarted(error)));
    const [output] = await Promise.all([text(child.stdout), closed]);
    // A failed preview reports its errors in its JSON output.
    if (child.exitCode !== 0 && !/"severity":\s*"error"/.test(output)) throw notFinished(args);
    return output;
  }

  private onStack(args: readonly string[]): string[] {
    return [...args, ...(this.name === undefined ? [] : [`--stack=${this.name}`])];
  }

  private spawn(args: readonly string[], options: SpawnSyncOptions): string {
    const { error, status, stdout } = spawnSync("pulumi", this.onStack(args), options);
    // If the command exits before reading its input, `error` is set too, but it has printed its own reason.
    if (error && status === null) throw notStarted(error);
    if (status !== 0) throw notFinished(args);
    return String(stdout);
  }
}
