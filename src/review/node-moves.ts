/** Follows the named nodes that enter, leave or change pools. */
import { canonicalJson, groupBy, valueAt } from "../base/data";
import { list } from "../base/messages";
import { ProblemReport } from "../base/problems";
import { expandRanges } from "../model/gpu/node-ranges";
import { idOf } from "../state/record";
import type { Summary } from "../state/summary";
import type { Change } from "./changes";
import type { Disruption } from "./disruption";

function nodesOf({ summary }: { summary: Summary }): string[] {
  const ranges = valueAt(JSON.parse(summary.settings ?? "{}"), ["nodes"]) as string[] | undefined;
  return expandRanges(ranges ?? [], new ProblemReport())?.flat() ?? [];
}

/** A side is unset where the node is in no pool. */
function effectOfMove(was: Summary | undefined, is: Summary | undefined): string | undefined {
  const differs = (read: (pool: Summary) => unknown) =>
    canonicalJson(was && read(was)) !== canonicalJson(is && read(is));
  if (differs(({ sharing }) => (sharing?.external ? undefined : sharing?.mig)))
    return "The MIG layout changes, which evicts every GPU pod there.";
  if (differs(({ driver }) => driver?.version)) return "The driver changes, which evicts every GPU pod there.";
  if (differs(({ sharing }) => sharing?.replicas ?? sharing?.hami))
    return "The cards are shared in another way. The device plugin restarts, and offers other amounts.";
  if (was) return "Running pods stay, but those that select the former pool do not start there again.";
  return undefined;
}

export function nodeMoves(changes: readonly Change[]): Disruption[] {
  const pools = changes.filter(
    ({ kind, settings, after }) => kind === "pool" && (!after || settings?.some(({ path }) => path[0] === "nodes")),
  );
  return [...groupBy(pools, (it) => (it.after ?? it.before)?.summary.cluster).values()].flatMap((ofCluster) => {
    const cluster = (ofCluster[0]?.after ?? ofCluster[0]?.before)?.summary.cluster;
    // Only the cluster knows whether a selector finds a node, and the preview asks it.
    const maySelect = (side: "before" | "after") =>
      changes.some(({ [side]: it }) => it?.summary.selector && it.summary.cluster === cluster);
    const holders = (side: "before" | "after") =>
      new Map(
        ofCluster.flatMap((pool) => (pool[side] ? nodesOf(pool[side]) : []).map((node) => [node, pool] as const)),
      );
    const [former, present] = [holders("before"), holders("after")];
    const moved = [...new Set([...former.keys(), ...present.keys()])].filter(
      (it) => former.get(it) !== present.get(it),
    );
    const routes = groupBy(moved, (node) => [former.get(node)?.name, present.get(node)?.name].join());
    return [...routes.values()].flatMap((nodes) => {
      const [from, to] = [former, present].map((side) => side.get(nodes[0] ?? ""));
      const [was, is] = [from?.before?.summary, to?.after?.summary];
      const effect = effectOfMove(was, is);
      // A new pool's first nodes, and a removed pool's last, are told with the pool.
      if (
        !effect ||
        (!from && maySelect("before")) ||
        (!to && maySelect("after")) ||
        (!from && !to?.before) ||
        (!to && !from?.after)
      )
        return [];
      const route = `from ${was ? `pool ${was.name}` : "no pool"} to ${is ? `pool ${is.name}` : "no pool"}`;
      const verb = nodes.length > 1 ? "move" : "moves";
      return {
        id: idOf((to ?? from) as Change),
        effect: `${list(nodes, 4)} ${verb} ${route}. ${effect}`,
        projects: from?.projects() ?? [],
      };
    });
  });
}
