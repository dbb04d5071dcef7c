/** Reads back what Pulumi recorded of resources, in a preview or in state. */
import * as z from "zod";
import { valueAt } from "../base/data";
import { Failure } from "../base/failure";
import { mayUse } from "../model/gpu/exclusivity";
import { gpusIn } from "../model/quota/ledger";
import { type NamespaceSummary, type Summary, SUMMARY_VERSION, summarySchema } from "./summary";

const bag = z.record(z.string(), z.unknown()).optional();

export const storedResource = z.object({
  urn: z.string(),
  id: z.string().optional(),
  parent: z.string().optional(),
  provider: z.string().optional(),
  dependencies: z.array(z.string()).optional(),
  retainOnDelete: z.boolean().optional(),
  inputs: bag,
  outputs: bag,
});
export type StoredResource = z.infer<typeof storedResource>;

/** How people and `--allow` name a component, or a resource that is not ours. */
export interface Subject {
  readonly kind: string;
  readonly name: string;
}

export interface RecordedComponent extends Subject {
  readonly urn: string;
  readonly summary: Summary;
}

const OURS = "gpu-platform:index:";
/** The type of one of our dynamic resources. */
export const dynamicType = (kind: string): string => `pulumi-nodejs:dynamic/gpu-platform:${kind}`;
export const typeOf = (urn: string): string => urn.split("::")[2]?.split("$").at(-1) ?? "";
export const shortTypeOf = (urn: string): string => typeOf(urn).split(":").at(-1) ?? "";
export const resourceNameOf = (urn: string): string => urn.split("::").slice(3).join("::");
export const isComponent = (urn: string): boolean => typeOf(urn).startsWith(OURS);
export const idOf = ({ kind, name }: Subject): string => `${kind}/${name}`;

const SHORT_KINDS: Record<string, string> = { GpuPool: "pool", AppBundle: "bundle", MultiClusterTarget: "target" };

export function kindOf(urn: string): string {
  const type = shortTypeOf(urn);
  return SHORT_KINDS[type] ?? type.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase();
}

export function componentOf(resource: StoredResource | undefined): RecordedComponent | undefined {
  if (!resource || !isComponent(resource.urn)) return undefined;
  const { urn, inputs } = resource;
  const { data: summary } = summarySchema.safeParse(inputs?.summary);
  if (!summary || Number(valueAt(inputs, ["summary", "version"])) > SUMMARY_VERSION) {
    throw new Failure(`The summary of ${urn} cannot be read. Run the gpu-platform that the stack's program installs.`);
  }
  const kind = kindOf(urn);
  const path = kind === "pool" ? [summary.cluster, summary.name] : [summary.name ?? summary.cluster];
  return { urn, kind, name: path.filter(Boolean).join("/") || resourceNameOf(urn), summary };
}

/** The URN of the nearest of our components at or above a resource. `Platform` only holds others, and does not count. */
export function ownerOf(urn: string | undefined, parentOf: (urn: string) => string | undefined): string | undefined {
  const seen = new Set<string>();
  for (let at = urn; at !== undefined && !seen.has(at); at = parentOf(at)) {
    if (isComponent(at) && kindOf(at) !== "platform") return at;
    seen.add(at);
  }
  return undefined;
}

/** The projects that lose something when this component does. */
export function projectsOf({ kind, name, summary }: RecordedComponent, all: readonly RecordedComponent[]): string[] {
  const only = kind === "project" ? name : (summary.exclusiveTo ?? (kind === "cluster" ? undefined : summary.project));
  if (only !== undefined) return [only];
  if (kind === "dataset") {
    const mounts = ({ datasets }: NamespaceSummary) => datasets?.some((it) => it.name === name);
    return all.flatMap((it) => (it.summary.clusters?.some(mounts) ? it.name : [])).sort();
  }
  if (!["cluster", "pool", "bundle"].includes(kind)) return [];
  const cluster = kind === "cluster" ? name : summary.cluster;
  const needsGpus = kind === "pool" && summary.gpu !== undefined;
  const uses = (grant: Pick<Summary, "cluster" | "gpus"> & Pick<NamespaceSummary, "pools">) =>
    grant.cluster === cluster &&
    (!needsGpus || (grant.pools ? grant.pools.some(({ pool }) => pool === summary.name) : gpusIn(grant.gpus) > 0));
  const names = all.flatMap((it) => {
    const { project = it.name, organization, clusters } = it.summary;
    if (!mayUse({ exclusiveTo: summary.exclusiveToGroup }, { project, organization })) return [];
    if (it.kind === "project") return clusters?.some(uses) ? [it.name] : [];
    return it.kind === "virtual-cluster" && uses(it.summary) ? project : [];
  });
  return [...new Set(names)].sort();
}
