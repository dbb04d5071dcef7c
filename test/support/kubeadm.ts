import { randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { v5 } from "uuid";
import { Kubectl } from "./kubectl";
import { lab } from "./lab";
import { addImage, admin, FLAVORS, needsOpenStack } from "./openstack";

export const PROGRAM = `
const { Platform } = require("pulumi-gpu-platform");
const platform = new Platform("platform", { file: "platform.yaml", mirror: process.env.GPU_PLATFORM_MIRROR });
exports.kubeconfig = platform.clusters.train?.kubeconfig;
`;

/** A cluster whose guests serve its API on a loopback address of its own. */
export function platformWith(cluster) {
  const address = `127.9.${randomInt(256)}.${randomInt(1, 255)}`;
  const flavors = { ...FLAVORS, "cpu.medium": { cpus: 2, memory: "4Gi" } };
  const api = { address, names: [address], allowedCidrs: ["198.51.100.0/24"] };
  return {
    regions: { lon: { openstack: { cloud: "lab" }, flavors } },
    networks: { core: { region: "lon", cidr: "10.10.0.0/24" } },
    clusters: { train: { network: "core", version: "1.34.3", api, joinTimeout: "2m", ...cluster } },
  };
}

let prepared;

export function needsKubernetesImages() {
  needsOpenStack();
  const prepare = async () => {
    if ((await admin().list("Glance", "/images", { name: "1.34.3" })).length > 0) return;
    await admin().request("Nova", "POST", "/flavors", {
      flavor: { name: "cpu.medium", vcpus: 2, ram: 4096, disk: 20 },
    });
    // The same IDs in every lab, since a recorded state holds hashes of them.
    for (const version of ["1.34.2", "1.34.3", "1.35.0", "1.36.0"])
      await addImage(version, { id: v5(version, v5.URL), "unikorn:package:kubernetes": `v${version}` });
  };
  before(() => (prepared ??= prepare()));
}

export const kubectlOf = async (stack) => Kubectl.with((await stack.outputs()).kubeconfig);

/** What the guests saw while `action` ran. */
export async function eventsDuring(action) {
  const log = join(lab.folder, "logs/guests.log");
  const read = () => (existsSync(log) ? readFileSync(log, "utf8") : "");
  const { length } = read();
  await action();
  return read().slice(length).split("\n").filter(Boolean);
}
