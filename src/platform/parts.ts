/** Divides a platform among stacks.  */
import { getOwn, groupBy, mapValues, sortedEntries, sortedUnique } from "../base/data";
import { contentHash, safeName } from "../base/names";
import { sum } from "../base/numbers";
import { dependencyOrder } from "../base/order";
import { firstName } from "../base/renaming";
import { gpusIn, type LedgerEntry } from "../model/quota/ledger";
import type { PartRuleSpec, PlatformSpec, RenamedFrom } from "../spec";
import { DIVISIBLE } from "./parts-schema";

const SECTIONS = [...DIVISIBLE, "networks", "targets", "autoscalingVms"] as const;
export type SectionName = (typeof SECTIONS)[number];

/** What a part can take from another. */
export interface Need {
  readonly section: "networks" | "clusters";
  readonly name: string;
  readonly part: string;
}

const shardsOf = (part: string, shards: number) => Array.from({ length: shards }, (_, index) => `${part}-${index}`);
export const namesIn = (spec: PlatformSpec, section: SectionName) => Object.keys(spec[section] ?? {});

const ruleOf = (part: string[] | PartRuleSpec): PartRuleSpec => (Array.isArray(part) ? { holds: part } : part);
export const rulesOf = ({ parts }: PlatformSpec): [string, PartRuleSpec][] => sortedEntries(mapValues(parts, ruleOf));

export class Parts {
  /** Without those that a rule would make for an entry or organization that does not exist. */
  readonly names: readonly string[];
  private readonly rules: ReadonlyMap<string, PartRuleSpec>;
  private readonly bySelector: ReadonlyMap<string, string>;
  private readonly entries: ReadonlyMap<string | undefined, readonly (readonly [SectionName, string])[]>;

  constructor(private readonly spec: PlatformSpec) {
    const rules = rulesOf(spec);
    this.rules = new Map(rules);
    this.bySelector = new Map(rules.flatMap(([part, { holds }]) => holds.map((it) => [it, part] as const)));
    const all = SECTIONS.flatMap((section) => namesIn(spec, section).map((name) => [section, name] as const));
    this.entries = groupBy(all, ([section, name]) => this.holderOf(section, name));
    const fixed = rules.flatMap(([part, { shards, per }]) => (per ? [] : shards ? shardsOf(part, shards) : part));
    this.names = sortedUnique([...fixed, ...this.entries.keys()].filter((it) => it !== undefined));
  }

  /** A part whose last entry has gone must still run once, to remove it. */
  isKnown(part: string): boolean {
    const mayMake = ([name, { per }]: [string, PartRuleSpec]) => per && (part === name || part.startsWith(`${name}-`));
    return this.names.includes(part) || [...this.rules].some(mayMake);
  }

  holderOf(section: SectionName, name = ""): string | undefined {
    const { spec } = this;
    if (section === "networks") return this.holderOf("regions", getOwn(spec.networks, name)?.region);
    if (section === "targets" || section === "autoscalingVms")
      return this.holderOf("projects", getOwn<{ project: string }>(spec[section], name)?.project);
    const part = this.ruleFor(section, name);
    if (part === undefined) return undefined;
    const { shards, per } = this.rules.get(part) ?? {};
    if (!shards && !per) return part;
    const entry = getOwn<{ renamedFrom?: RenamedFrom; project?: string }>(
      spec[section] as Record<string, object>,
      name,
    );
    // By its first name, so that a rename moves nothing. The hash decides which stack holds an entry: never change it.
    const first = firstName(name, entry?.renamedFrom);
    if (shards) return `${part}-${parseInt(contentHash(first), 16) % shards}`;
    const project = section === "projects" ? name : entry?.project;
    const suffix = per === "entry" ? first : getOwn(spec.projects, project ?? "")?.organization;
    return suffix === undefined ? part : `${part}-${safeName(suffix)}`;
  }

  /** The key under `parts` that selects an entry. */
  private ruleFor(section: SectionName, name: string): string | undefined {
    const { spec, bySelector } = this;
    const organization = section === "projects" ? getOwn(spec.projects, name)?.organization : undefined;
    return (
      bySelector.get(`${section}.${name}`) ??
      bySelector.get(`organizations.${organization ?? ""}`) ??
      bySelector.get(section)
    );
  }

  /** The platform without the entries of other parts. What no part holds, such as `bundles`, stays. */
  specOf(part: string): PlatformSpec {
    const entries = this.entries.get(part) ?? [];
    const held = (wanted: SectionName) =>
      entries.flatMap(([section, name]) =>
        section === wanted ? [[name, getOwn<unknown>(this.spec[section], name)] as const] : [],
      );
    return { ...this.spec, ...Object.fromEntries(SECTIONS.map((it) => [it, Object.fromEntries(held(it))])) };
  }

  /** Each after the parts that it needs. */
  inOrder(): string[] {
    return dependencyOrder(this.names, (part) => this.needsOf(part).map((need) => need.part)).order;
  }

  needsOf(part: string): Need[] {
    const { computePools, clusters, datasets, projects, virtualClusters } = this.specOf(part);
    const used = {
      networks: [...sortedEntries(computePools), ...sortedEntries(clusters)].flatMap(([, it]) => it.network ?? []),
      clusters: [
        ...sortedEntries(datasets).flatMap(([, it]) => it.clusters),
        ...sortedEntries(projects).flatMap(([, it]) => Object.keys(it.clusters ?? {})),
        ...sortedEntries(virtualClusters).map(([, it]) => it.cluster),
      ],
    };
    return (["networks", "clusters"] as const).flatMap((section) =>
      [...new Set(used[section])].flatMap((name) => {
        const holder = this.holderOf(section, name) ?? part;
        return holder === part ? [] : { section, name, part: holder };
      }),
    );
  }

  /** The organizations with a consumer in the part, each with the GPUs that it holds in the others. */
  organizationsOf(
    part: string,
    holdings: Readonly<Record<string, readonly LedgerEntry[]>>,
  ): PlatformSpec["organizations"] {
    const holder = ({ path: [section, name] }: LedgerEntry) =>
      section === "organizations" ? undefined : this.holderOf(section as SectionName, String(name));
    const used = sortedEntries(this.spec.organizations).flatMap(([name, organization]) => {
      const all = getOwn(holdings, name) ?? [];
      if (!all.some((it) => holder(it) === part)) return [];
      const outside = all.filter((it) => holder(it) !== part).map(({ allocation }) => allocation.gpus);
      const gpus = sum(outside.map(gpusIn));
      return [[name, { ...organization, heldElsewhere: { ...organization.heldElsewhere, gpus } }] as const];
    });
    return Object.fromEntries(used);
  }
}
