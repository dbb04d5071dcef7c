/** Where a pool's nodes do not have the topology that is declared. Previews and `status` both ask. */
import { getOwn, groupBy } from "../../base/data";
import { count, quote } from "../../base/messages";
import { type KubeNode, nameOf } from "../../kubernetes/node";
import { NVLINK_LEVEL } from "../fabric/compute-domains";
import { nodesAre } from "../gpu/node-ranges";

export interface PlacedPool {
  readonly name: string;
  readonly levels: readonly string[];
  readonly nvlinkDomain?: number;
}

const valueOf = (node: KubeNode, level: string) => getOwn(node.metadata?.labels, level);

function missingLevels({ name, levels }: PlacedPool, nodes: readonly KubeNode[]): string[] {
  return levels.flatMap((level) => {
    const lacking = nodes.filter((node) => valueOf(node, level) === undefined).map(nameOf);
    if (lacking.length === 0) return [];
    const remedy =
      level === NVLINK_LEVEL
        ? "NVIDIA's feature discovery sets it once the driver runs."
        : "Label them, or correct topology.";
    return `In pool ${quote(name)}, ${nodesAre(lacking)} without the label ${level}, so Kueue places no work there. ${remedy}`;
  });
}

function oddRacks({ name, levels, nvlinkDomain }: PlacedPool, nodes: readonly KubeNode[]): string[] {
  const racks = [...groupBy(nodes, (node) => valueOf(node, NVLINK_LEVEL))].flatMap(([rack, some]) =>
    rack === undefined ? [] : [some],
  );
  if (!nvlinkDomain || racks.length === 0) return [];
  const largest = Math.max(...racks.map(({ length }) => length));
  const splitting = levels
    .slice(0, levels.indexOf(NVLINK_LEVEL))
    .find((level) => racks.some((rack) => new Set(rack.flatMap((node) => valueOf(node, level) ?? [])).size > 1));
  return [
    ...(largest === nvlinkDomain
      ? []
      : [
          `The largest NVLink rack of pool ${quote(name)} has ${count(largest, "node")}, and nvlinkDomain is ${nvlinkDomain}. Unless more will join, correct it.`,
        ]),
    ...(splitting === undefined
      ? []
      : [
          `A rack of pool ${quote(name)} spans several values of ${splitting}, so no job can have all of it. In topology, list ${NVLINK_LEVEL} before that level.`,
        ]),
  ];
}

export const topologyMismatches = (pool: PlacedPool, nodes: readonly KubeNode[]): string[] => [
  ...missingLevels(pool, nodes),
  ...oddRacks(pool, nodes),
];
