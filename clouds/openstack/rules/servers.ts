/** What compute pools, GPU pools and control planes have in common: a set of identical servers. */
import { sortedEntries } from "../../../src/base/data";
import { list, quote } from "../../../src/base/messages";
import type { ProblemReport } from "../../../src/base/problems";
import { amountOf, gibibytes } from "../../../src/kubernetes/quantity";
import { FLAVOR_DEFAULTS } from "../../../src/model/infra/flavor-schema";
import type { CloudIdentity } from "../../../src/model/infra/identity";
import { BUILT_POOL_DEFAULTS, PORT_DEFAULTS } from "../../../src/model/infra/machine-schema";
import type { Flavor } from "../../../src/model/infra/region";
import type { ComputePoolSpec, PortSpec } from "../../../src/spec";
import type { ImageQuery } from "./images";

export interface Server {
  /** The end of its name, which a rename of the pool keeps. */
  readonly key: string;
  readonly name: string;
  /** Set while `replace` names it. */
  readonly isToReplace?: boolean;
}

export type ServerSettings = Pick<
  ComputePoolSpec,
  "replace" | "image" | "bootVolume" | "antiAffinity" | "zone" | "evict" | "ports" | "tags"
>;

/** A port that each server has beside the one on its own network. */
export interface FurtherPort extends PortSpec {
  readonly name: string;
  readonly vnicType: NonNullable<PortSpec["vnicType"]>;
}

export interface ServerSetPlan extends CloudIdentity {
  readonly ports: readonly FurtherPort[];
  readonly servers: readonly Server[];
  readonly flavor: Flavor;
  readonly image: ImageQuery;
  readonly bootVolume?: { readonly gigabytes: number; readonly type?: string };
  readonly antiAffinity: "none" | "soft" | "hard";
  readonly zone?: string;
  readonly metadata: Readonly<Record<string, string>>;
}

/** Keys of Nova metadata. A change to any of the first five replaces the server. */
export const SERVER_MARKS = {
  image: "gpu_platform_image",
  port: "gpu_platform_port",
  /** A hash of the IDs of its further ports. */
  furtherPorts: "gpu_platform_further_ports",
  settings: "gpu_platform_settings",
  attempt: "gpu_platform_attempt",
  /** As declared. Nova's own record is lost to the provider once an operator has recreated the flavor. */
  flavor: "gpu_platform_flavor",
  /** On a server that was built while `replace` named it. */
  replaced: "gpu_platform_replaced",
  rebooted: "gpu_platform_rebooted",
} as const;

/** Without vowels, so that no name spells a word. */
const LETTERS = "bcdfghjklmnpqrstvwxz";
const KEY_LENGTH = 5;

/** The stride shares no factor with the number of keys, so no two indexes get the same key. */
export function serverKey(index: number): string {
  const number = (1_234_567 + index * 1_977_709) % LETTERS.length ** KEY_LENGTH;
  return [...number.toString(LETTERS.length).padStart(KEY_LENGTH, "0")]
    .map((digit) => LETTERS[parseInt(digit, LETTERS.length)])
    .join("");
}

export function findServer(typed: string, servers: readonly Server[], report: ProblemReport): Server | undefined {
  const found = servers.find(({ name }) => name === typed.toLowerCase());
  return (
    found ??
    report.error(
      `The pool has no server ${quote(typed)}.`,
      servers.length > 0
        ? `Remove this entry, or use one of: ${list(servers.map(({ name }) => name))}.`
        : "Remove this entry.",
    )
  );
}

export function planServerSet(
  identity: CloudIdentity,
  size: number,
  flavor: Flavor,
  settings: ServerSettings,
  needs: Pick<ImageQuery, "kubernetes" | "organization">,
  report: ProblemReport,
): ServerSetPlan {
  const {
    image = {},
    bootVolume,
    antiAffinity = BUILT_POOL_DEFAULTS.antiAffinity,
    zone,
    evict = [],
    replace = [],
    tags,
  } = settings;
  const all = Array.from({ length: size }, (_, index) => serverKey(index)).map((key) => ({
    key,
    name: `${identity.cloudName}-${key}`,
  }));
  const evicted = new Set(evict.map((typed, index) => findServer(typed, all, report.at("evict", index))));
  const kept = all.filter((server) => !evicted.has(server));
  const replaced = new Set(replace.map((typed, index) => findServer(typed, kept, report.at("replace", index))));
  if (image.id !== undefined && (image.distro ?? image.version ?? image.repin) !== undefined) {
    report.at("image", "id").error("An ID leaves nothing to search for.", "Keep the ID, or the other keys.");
  }
  if (bootVolume && amountOf(bootVolume.size) < 2 ** 30) {
    report.at("bootVolume", "size").error(`${bootVolume.size} is less than 1Gi.`, "Write it with a unit, as in 200Gi.");
  }
  const { architecture = FLAVOR_DEFAULTS.architecture, bareMetal = false, gpuModel } = flavor;
  // In a cluster, NVIDIA's operator brings the driver.
  const needsDriver = image.gpuDriver ?? (needs.kubernetes === undefined || gpuModel?.vendor !== "nvidia");
  const gpu = gpuModel && { vendor: gpuModel.vendor, model: gpuModel.name, needsDriver };
  const { id, distro, version, repin } = image;
  return {
    ...identity,
    servers: kept.map((server) => (replaced.has(server) ? { ...server, isToReplace: true } : server)),
    flavor,
    image: { id, distro, version, repin, ...needs, architecture, bareMetal, gpu },
    bootVolume: bootVolume && { gigabytes: gibibytes(bootVolume.size), type: bootVolume.type },
    antiAffinity,
    zone,
    ports: sortedEntries(settings.ports).map(([name, port]) => ({
      ...port,
      name,
      vnicType: port.vnicType ?? PORT_DEFAULTS.vnicType,
    })),
    metadata: metadataOf(tags, report.at("tags")),
  };
}

function metadataOf(tags: ServerSettings["tags"], report: ProblemReport): Record<string, string> {
  const entries = sortedEntries(tags).map(([key, value]) => {
    const name = `tag:${key.replaceAll("/", ":")}`;
    if (!/^[\w:. -]{1,255}$/.test(name))
      report
        .at(key)
        .error("Nova takes no metadata of this name.", "Use up to 251 ASCII letters, digits, spaces and -_.:/.");
    return [name, value] as const;
  });
  return Object.fromEntries(entries);
}

export const namesToReplace = ({ servers }: ServerSetPlan): string[] =>
  servers.filter(({ isToReplace }) => isToReplace).map(({ name }) => name);
