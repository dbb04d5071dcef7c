/** A platform as a Mermaid flowchart. */
import { getOwn, sortedEntries } from "../base/data";
import { parsePoolKey } from "../model/quota/pool-grants";
import type { GpuPoolSpec, PlatformSpec } from "../spec";

/** Mermaid reads `#35;` as the character of that number, and nothing in it as syntax. */
const label = (...lines: string[]) =>
  `"${lines.map((line) => line.replace(/[^\w ./+-]/gu, (it) => `#${it.codePointAt(0)};`)).join("<br>")}"`;

const indented = (lines: readonly string[]) => lines.map((line) => `  ${line}`);

export function platformGraph(spec: PlatformSpec): string {
  // Names never become ids, since `end` and others are keywords.
  const ids = new Map<string, string>();
  const id = (kind: string, name: string) => {
    const key = `${kind}/${name}`;
    if (!ids.has(key)) ids.set(key, `${kind}${ids.size}`);
    return ids.get(key) ?? "";
  };
  const box = (kind: string, name: string, lines: readonly string[]) =>
    lines.length === 0
      ? [`${id(kind, name)}[${label(`${kind} ${name}`)}]`]
      : [`subgraph ${id(kind, name)}[${label(`${kind} ${name}`)}]`, ...indented(lines), "end"];
  const regionOf = (network: string | undefined) => getOwn(spec.networks, network ?? "")?.region;

  const machines = ({
    nodes,
    size,
    flavor,
    gpu,
    sharing,
    nvlinkDomain,
  }: Pick<GpuPoolSpec, "nodes" | "size" | "flavor" | "gpu" | "sharing" | "nvlinkDomain">) => {
    const number = nodes?.length ?? (typeof size === "object" ? `${size.min}-${size.max}` : size);
    const modes = sortedEntries({ ...sharing }).map(([mode]) => mode);
    return [
      `${number} x ${flavor ?? (gpu ? `${gpu.count} ${gpu.model}` : "node")}`,
      ...modes,
      ...(nvlinkDomain ? [`NVLink racks of ${nvlinkDomain}`] : []),
    ];
  };
  const inRegion = (region: string | undefined) => [
    ...sortedEntries(spec.clusters)
      .filter(([, { network }]) => regionOf(network) === region)
      .flatMap(([name, { pools, fabrics, topology }]) =>
        box("cluster", name, [
          ...(topology?.length ? [`${id("topology", name)}[/${label("topology", ...topology)}/]`] : []),
          ...sortedEntries(fabrics).map(
            ([fabric, { type, rails }]) =>
              `${id("fabric", `${name}/${fabric}`)}{{${label(`fabric ${fabric}`, type, ...Object.keys(rails ?? {}).sort())}}}`,
          ),
          ...sortedEntries(pools).flatMap(([pool, { fabric }]) =>
            fabric === undefined ? [] : `${id("pool", `${name}/${pool}`)} --- ${id("fabric", `${name}/${fabric}`)}`,
          ),
          ...sortedEntries(pools).map(
            ([pool, it]) => `${id("pool", `${name}/${pool}`)}[${label(pool, ...machines(it))}]`,
          ),
          ...sortedEntries(spec.virtualClusters)
            .filter(([, { cluster }]) => cluster === name)
            .map(([virtual]) => `${id("virtual", virtual)}[[${label(virtual, "virtual cluster")}]]`),
        ]),
      ),
    ...sortedEntries(spec.computePools)
      .filter(([, { network }]) => regionOf(network) === region)
      .map(([name, it]) => `${id("servers", name)}[${label(name, ...machines(it))}]`),
  ];

  const regions = [
    ...sortedEntries(spec.regions).flatMap(([name]) => box("region", name, inRegion(name))),
    ...inRegion(undefined),
  ];
  const projects = sortedEntries(spec.projects).flatMap(([name, { clusters }]) => [
    `${id("project", name)}([${label(`project ${name}`)}])`,
    ...sortedEntries(clusters).flatMap(([cluster, quota]) => [
      `${id("project", name)} --> ${id("cluster", cluster)}`,
      ...sortedEntries(quota).flatMap(([key, amount]) => {
        const { pool, resource = "cards" } = parsePoolKey(key) ?? {};
        return pool === undefined
          ? []
          : `${id("project", name)} -->|${label(`${amount} ${resource}`)}| ${id("pool", `${cluster}/${pool}`)}`;
      }),
    ]),
  ]);
  const owned = [
    ...sortedEntries(spec.virtualClusters).map(([name, { project }]) => [project, id("virtual", name)]),
    ...sortedEntries(spec.computePools).map(([name, { project, network }]) => [
      project ?? getOwn(spec.networks, network)?.project,
      id("servers", name),
    ]),
  ].flatMap(([project, what]) => (project === undefined ? [] : `${id("project", project)} --> ${what}`));
  const datasets = [
    ...sortedEntries(spec.datasets).map(([name]) => `${id("dataset", name)}[(${label(`dataset ${name}`)})]`),
    ...sortedEntries(spec.projects).flatMap(([name, project]) =>
      sortedEntries(project.datasets).map(
        ([dataset, access]) => `${id("project", name)} -->|${access}| ${id("dataset", dataset)}`,
      ),
    ),
  ];
  const targets = sortedEntries(spec.targets).flatMap(([name, { from, to, mutual }]) => {
    const all = [...new Set([from, ...to])];
    return (mutual ? all : [from]).flatMap((source, index) =>
      all
        .slice(index + 1)
        .map((it) => `${id("cluster", source)} ${mutual ? "<" : ""}-.->|${label(name)}| ${id("cluster", it)}`),
    );
  });
  return `${["flowchart LR", ...indented([...regions, ...projects, ...owned, ...datasets, ...targets])].join("\n")}\n`;
}
