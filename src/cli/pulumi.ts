import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { Failure } from "../base/failure";
import { unwrapSecrets, type StackExport, type StateResource } from "../state/export";
import { Deployment } from "../state/deployment";

const CAPTURED: SpawnSyncOptions = { stdio: ["inherit", "pipe", "inherit"], maxBuffer: Infinity };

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

  preview({ refresh = false } = {}): string {
    const env = { ...process.env, PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "false" };
    return this.spawn(["preview", "--json", "--show-sames", "--non-interactive", ...(refresh ? ["--refresh"] : [])], {
      ...CAPTURED,
      env,
    });
  }

  private spawn(args: readonly string[], options: SpawnSyncOptions): string {
    const { error, status, stdout } = spawnSync(
      "pulumi",
      [...args, ...(this.name === undefined ? [] : [`--stack=${this.name}`])],
      options,
    );
    // If the command exits before reading its input, `error` is set too, but it has printed its own reason.
    if (error && status === null) throw new Failure(`pulumi cannot be started (${error.message}). Put it on PATH.`);
    // A failed preview reports its errors in its JSON output.
    if (status !== 0 && !(args[0] === "preview" && /"severity":\s*"error"/.test(String(stdout))))
      throw new Failure(
        `pulumi ${args.slice(0, args[0] === "stack" ? 2 : 1).join(" ")} did not finish; its output is above.`,
      );
    return String(stdout);
  }
}
