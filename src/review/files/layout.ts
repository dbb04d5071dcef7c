/** Where a platform's components are among its parts, and which parts read them. */
import { sortedEntries } from "../../base/data";
import type { CheckedPlatform } from "../../platform/check";
import { Parts, type SectionName } from "../../platform/parts";
import type { PlatformSpec } from "../../spec";

/** An entry of the file, as in `clusters.train`, or a section that no part holds, as in `mirror`. */
export type EntryKey = string;

export interface Layout {
  readonly order: readonly string[];
  readonly holders: ReadonlyMap<EntryKey, string>;
  /** By part, the entries of other parts and the shared sections that its resources depend on. */
  readonly reads: ReadonlyMap<string, readonly EntryKey[]>;
}

function readsOf(part: string, parts: Parts, whole: PlatformSpec): EntryKey[] {
  const { clusters, virtualClusters, projects } = parts.specOf(part);
  const installs = sortedEntries<unknown>({ ...clusters, ...virtualClusters }).length > 0;
  const tenants = sortedEntries(projects).map(([, project]) => project);
  return [
    "name",
    "gpuModels",
    ...(installs ? ["bundles", "mirror"] : []),
    ...(installs || tenants.length > 0 ? ["registries"] : []),
    ...tenants.flatMap(({ datasets }) => Object.keys(datasets ?? {}).map((name) => `datasets.${name}`)),
    ...parts
      .needsOf(part)
      .flatMap(({ section, name }) => [
        `${section}.${name}`,
        ...(section === "networks" ? [`regions.${whole.networks?.[name]?.region}`] : []),
      ]),
  ];
}

export function layoutOf({ spec, declarations = [], holdings }: CheckedPlatform): Layout | undefined {
  if (!spec?.parts) return undefined;
  const parts = new Parts(spec);
  const holderOf = ([section, name]: readonly (string | number)[]) =>
    section === undefined || section === "organizations"
      ? undefined
      : parts.holderOf(section as SectionName, String(name));
  const reads = new Map(parts.names.map((part) => [part, new Set(readsOf(part, parts, spec))]));
  for (const [organization, all] of sortedEntries(holdings))
    for (const { path } of all) reads.get(holderOf(path) ?? "")?.add(`organizations.${organization}`);
  const holders = declarations.flatMap(({ entry }) => {
    const holder = holderOf(entry);
    return holder === undefined ? [] : [[entry.join("."), holder] as const];
  });
  return {
    order: parts.inOrder(),
    holders: new Map(holders),
    reads: new Map([...reads].map(([part, keys]) => [part, [...keys]])),
  };
}
