/** Builds the lab's Go programs from the modules pinned in ../toolchain. */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../paths";
import { onPath, run } from "../shell";
import { cached, isCached } from "./cache";
import { condaTool } from "./conda";

type Go = (...args: string[]) => Promise<string>;

interface Build {
  readonly module: string;
  readonly main: string;
  /** With empty Go caches, on two cores. */
  readonly minutes: number;
  /** For a container image that has no C library. */
  readonly isStatic?: boolean;
  readonly linkerFlags?: (go: Go) => Promise<string>;
  readonly finish?: (go: Go, folder: string) => Promise<void>;
}

const folderOf = (go: Go, module: string) => go("list", "-m", "-f", "{{.Dir}}", module);

const BUILDS = {
  pulumi: {
    module: "cli",
    main: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
    minutes: 5,
    async linkerFlags(go) {
      const version = await go("list", "-m", "-f", "{{.Version}}", "github.com/pulumi/pulumi/pkg/v3");
      return `-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=${version}`;
    },
  },
  "pulumi-resource-kubernetes": {
    module: "plugins",
    main: "./kubernetes",
    minutes: 9,
    async finish(go, folder) {
      const source = await folderOf(go, "github.com/pulumi/pulumi-kubernetes/provider/v4");
      const schema = readFileSync(join(source, "cmd/pulumi-resource-kubernetes/schema.json"));
      writeFileSync(join(folder, "kubernetes-schema.json"), schema);
    },
  },
  "pulumi-resource-openstack": { module: "plugins", main: "./openstack", minutes: 1 },
  kwok: { module: "kwok", main: "sigs.k8s.io/kwok/cmd/kwok", minutes: 3 },
  kueue: {
    module: "kueue",
    main: "sigs.k8s.io/kueue/cmd/kueue",
    minutes: 4,
    async finish(go, folder) {
      const source = await folderOf(go, "sigs.k8s.io/kueue");
      const crds = join(source, "config/components/crd/bases");
      const texts = readdirSync(crds).map((file) => readFileSync(join(crds, file), "utf8"));
      writeFileSync(join(folder, "crds.yaml"), texts.join("\n"));
    },
  },
  jobset: {
    module: "kueue",
    main: "sigs.k8s.io/jobset",
    minutes: 1,
    async finish(go, folder) {
      const source = await folderOf(go, "sigs.k8s.io/jobset");
      const crd = readFileSync(join(source, "config/components/crd/bases/jobset.x-k8s.io_jobsets.yaml"));
      writeFileSync(join(folder, "crds.yaml"), crd);
    },
  },
  "openstack-cloud-controller-manager": {
    module: "cloud-provider-openstack",
    main: "k8s.io/cloud-provider-openstack/cmd/openstack-cloud-controller-manager",
    minutes: 3,
  },
  "gpu-operator": {
    module: "gpu-operator",
    main: "github.com/NVIDIA/gpu-operator/cmd/gpu-operator",
    minutes: 2,
    async finish(go, folder) {
      const source = await folderOf(go, "github.com/NVIDIA/gpu-operator");
      const places = {
        assets: "opt/gpu-operator",
        manifests: "opt/gpu-operator/manifests",
        "deployments/gpu-operator": "chart",
      };
      for (const [from, to] of Object.entries(places)) {
        cpSync(join(source, from), join(folder, to), { recursive: true });
        // Go's module cache is read-only, and so are copies from it.
        await run("chmod", ["-R", "u+w", folder]);
      }
    },
  },
  "device-plugin-config-loader": { module: "gpu-operator", main: "./loader", minutes: 1 },
  // The name under which kubectl finds it. Azure's kubelogin is another program.
  "kubectl-oidc_login": { module: "kubelogin", main: "github.com/int128/kubelogin", minutes: 1 },
  // For booted guests. Under these names, no other version on PATH wins.
  "guest-etcd": { module: "etcd", main: "go.etcd.io/etcd/server/v3", minutes: 2, isStatic: true },
  "guest-etcdctl": { module: "etcd", main: "go.etcd.io/etcd/etcdctl/v3", minutes: 1, isStatic: true },
  "guest-etcdutl": { module: "etcd", main: "go.etcd.io/etcd/etcdutl/v3", minutes: 1, isStatic: true },
  "guest-crictl": { module: "crictl", main: "sigs.k8s.io/cri-tools/cmd/crictl", minutes: 1 },
} satisfies Record<string, Build>;

export type GoTool = keyof typeof BUILDS;

const moduleOf = ({ module }: Build) => join(ROOT, "lab/toolchain", module);

const pinsOf = (build: Build) =>
  ["go.mod", "go.sum", join(build.main, "main.go")]
    .map((file) => join(moduleOf(build), file))
    .filter(existsSync)
    .map((file) => readFileSync(file, "utf8"));

/** How long `goTool` will take. */
export const minutesToBuild = (program: GoTool): number =>
  onPath(program) || isCached(program, pinsOf(BUILDS[program])) ? 0 : BUILDS[program].minutes;

export async function goTool(program: GoTool): Promise<string> {
  const found = onPath(program);
  if (found) return found;
  const build: Build = BUILDS[program];
  const cwd = moduleOf(build);
  const title = `Building ${program}, once (about ${build.minutes} min)`;
  const folder = await cached(program, pinsOf(build), title, async (folder) => {
    const compiler = await condaTool("go");
    const env = { ...process.env, ...(build.isStatic && { CGO_ENABLED: "0" }) };
    const go: Go = (...args) => run(compiler, args, { cwd, env });
    mkdirSync(folder);
    const flags = `-s -w ${(await build.linkerFlags?.(go)) ?? ""}`;
    await go("build", "-buildvcs=false", "-ldflags", flags, "-o", join(folder, program), build.main);
    await build.finish?.(go, folder);
  });
  return join(folder, program);
}
