import { join } from "node:path";
import { Failure } from "../../src/base/failure";
import { onPath, run } from "../shell";
import { cached } from "./cache";

const KUBERNETES = "1.34.3";

/** The conda-forge package of each program. */
const PACKAGES = {
  etcd: "etcd=3.4.16",
  "kube-apiserver": `kubernetes-server=${KUBERNETES}`,
  "kube-controller-manager": `kubernetes-server=${KUBERNETES}`,
  "kube-scheduler": `kubernetes-server=${KUBERNETES}`,
  kubectl: `kubernetes-client=${KUBERNETES}`,
  kubeadm: `kubernetes-node=${KUBERNETES}`,
  actionlint: "actionlint=1.7",
  go: "go-nocgo=1.26",
  jq: "jq=1",
  node: "nodejs=22",
  time: "time=1.10",
  tofu: "opentofu=1.11",
  "terraform-provider-kubernetes": "terraform-provider-kubernetes=3",
};

export type CondaTool = keyof typeof PACKAGES;

export async function condaTool(program: CondaTool): Promise<string> {
  return onPath(program) ?? pinnedTool(program);
}

/** In the pinned version, whatever PATH has. */
export async function pinnedTool(program: CondaTool): Promise<string> {
  return join(await condaPackage(PACKAGES[program], program), "bin", program);
}

/** The prefix in which a package is installed. */
export function condaPackage(spec: string, program: string): Promise<string> {
  return cached(spec.replace(/=.*/, ""), spec, `Installing ${spec} from conda-forge`, async (prefix) => {
    const conda = onPath("micromamba") ?? onPath("mamba") ?? onPath("conda");
    if (!conda) throw new Failure(`The lab needs ${program}. Put it on PATH, or install micromamba, mamba or conda.`);
    await run(conda, [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      spec,
    ]);
  });
}
