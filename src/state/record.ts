/** Reads back what Pulumi recorded of resources, in a preview or in state. */
import * as z from "zod";
import { valueAt } from "../base/data";
import { Failure } from "../base/failure";
import { type Summary, SUMMARY_VERSION, summarySchema } from "./summary";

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

export interface SummarizedComponent extends Subject {
  readonly summary: Summary;
}

export interface RecordedComponent extends SummarizedComponent {
  readonly urn: string;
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

export const kindOfType = (type: string): string =>
  SHORT_KINDS[type] ?? type.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase();
export const kindOf = (urn: string): string => kindOfType(shortTypeOf(urn));

export const nameOfComponent = (kind: string, { name, cluster }: Summary): string =>
  (kind === "pool" ? [cluster, name] : [name ?? cluster]).filter(Boolean).join("/");

export function componentOf(resource: StoredResource | undefined): RecordedComponent | undefined {
  if (!resource || !isComponent(resource.urn)) return undefined;
  const { urn, inputs } = resource;
  const { data: summary } = summarySchema.safeParse(inputs?.summary);
  if (!summary || Number(valueAt(inputs, ["summary", "version"])) > SUMMARY_VERSION) {
    throw new Failure(`The summary of ${urn} cannot be read. Run the gpu-platform that the stack's program installs.`);
  }
  const kind = kindOf(urn);
  return { urn, kind, name: nameOfComponent(kind, summary) || resourceNameOf(urn), summary };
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
