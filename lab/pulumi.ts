/** Sets up a Pulumi CLI that keeps its state in the lab and, when built from source, never reaches for the network. */
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CACHE, compiled } from "./paths";
import { onPath, shellQuoted } from "./shell";
import { goTool, minutesToBuild } from "./tools/go";

export type Environment = Record<string, string>;

/** The lab's stacks hold nothing but lab credentials. */
const PASSPHRASE = "lab";

const KUBERNETES = { plugin: "resource-kubernetes-v4.24.1", program: "pulumi-resource-kubernetes" } as const;

export interface PulumiTools {
  readonly cli: string;
  /** By plugin folder, the program's name and its command. Empty for an installed CLI, which brings or fetches its own. */
  readonly plugins: Readonly<Record<string, readonly [string, ...string[]]>>;
}

const standIn = (name: string) => [process.execPath, compiled(`stand-ins/${name}.js`)];

/** A shell that has read the lab's env file finds the lab's own CLI, which has no plugins beside it. */
function installedPulumi(): string | undefined {
  const found = onPath("pulumi");
  return found?.startsWith(CACHE) ? undefined : found;
}

export const minutesToBuildPulumi = (): number =>
  installedPulumi() ? 0 : minutesToBuild("pulumi") + minutesToBuild(KUBERNETES.program);

export async function pulumiTools(withOpenStack: boolean): Promise<PulumiTools> {
  const installed = installedPulumi();
  if (installed) return { cli: installed, plugins: {} };
  return {
    cli: await goTool("pulumi"),
    plugins: {
      "language-nodejs-v3.0.0": ["pulumi-language-nodejs", ...standIn("language-host")],
      "resource-pulumi-nodejs-v3.0.0": ["pulumi-resource-pulumi-nodejs", ...standIn("dynamic-host")],
      [KUBERNETES.plugin]: [KUBERNETES.program, await goTool(KUBERNETES.program)],
      ...(withOpenStack && {
        // Under the versions that the installed SDKs ask for.
        "resource-openstack-v3.15.2": ["pulumi-resource-openstack", await goTool("pulumi-resource-openstack")],
        "resource-random-v4.21.6": ["pulumi-resource-random", ...standIn("random-provider")],
      }),
    },
  };
}

export function setUpPulumi(folder: string, { plugins }: PulumiTools): Environment {
  const [home, state] = [join(folder, "pulumi"), join(folder, "state")];
  for (const path of [home, state]) mkdirSync(path, { recursive: true });
  const isBuilt = Object.keys(plugins).length > 0;
  if (!isBuilt && !existsSync(join(home, "plugins"))) {
    mkdirSync(join(CACHE, "pulumi-plugins"), { recursive: true });
    symlinkSync(join(CACHE, "pulumi-plugins"), join(home, "plugins"));
  }
  for (const [plugin, [program, ...command]] of Object.entries(plugins)) {
    writeLauncher(join(home, "plugins", plugin), program, command);
  }
  return {
    PULUMI_HOME: home,
    PULUMI_BACKEND_URL: pathToFileURL(state).href,
    PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_IGNORE_AMBIENT_PLUGINS: "false",
    ...(isBuilt && { PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true" }),
    HELM_CACHE_HOME: join(folder, "helm/cache"),
    HELM_CONFIG_HOME: join(folder, "helm/config"),
  };
}

function writeLauncher(folder: string, program: string, command: readonly string[]): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, program), `#!/bin/sh\nexec ${command.map(shellQuoted).join(" ")} "$@"\n`, { mode: 0o755 });
}

/** Returns a folder to put first on PATH, where it also wins over an installed CLI's plugins. So no lab reaches Azure. */
export function writeAzureStandIns(lab: string): string {
  const folder = join(lab, "bin");
  writeLauncher(folder, "pulumi-resource-azure-native", standIn("azure/provider"));
  for (const program of ["az", "kubelogin"]) writeLauncher(folder, program, [...standIn("azure/cli"), program]);
  return folder;
}

/** With `folder` first on PATH, the Kubernetes provider in this `PULUMI_HOME` creates objects as 4.29 and later do. */
export function writeNewerKubernetes(folder: string, home: string): void {
  const { plugin, program } = KUBERNETES;
  writeLauncher(folder, program, [...standIn("newer-kubernetes"), join(home, "plugins", plugin, program)]);
}
