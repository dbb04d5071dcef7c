/** The nodes as a grid, by pool and topology. */
import { compareText, groupBy } from "../../base/data";
import { count } from "../../base/messages";
import { poolName } from "../lines";
import type { FleetNode } from "../live";
import { figure } from "../tables";
import { type Html, markup } from "./html";

const MOST_POOLS = 24;
const MOST_LISTED = 50;
const SIGNS = { failing: "✕", "not ready": "?", cordoned: "–" } as const;

const isBroken = ({ state }: Pick<FleetNode, "state">) => state === "failing" || state === "not ready";

function tile({ state, inUse, gpus }: Pick<FleetNode, "state" | "inUse" | "gpus">, title: string): Html {
  const sign = state === "healthy" ? Number(inUse.toFixed(1)) : SIGNS[state];
  const used = Math.round((100 * inUse) / gpus);
  return markup`<i class="node ${isBroken({ state }) ? "broken" : state}" style="--used: ${used}%" title="${title}">${sign}</i>`;
}

function grid([pool, nodes]: [string, FleetNode[]]): Html {
  const domains = [...groupBy(nodes, ({ domain }) => domain.join(" › "))].sort(([a], [b]) => compareText(a, b));
  const tileOf = (it: FleetNode) => tile(it, `${it.node}: ${it.state}, ${figure(it.inUse)} of ${it.gpus} in use`);
  return markup`<div><h3>${pool} <small>${count(nodes.length, "node")}</small></h3><div class="domains">${domains.map(
    ([domain, some]) => markup`<div><small>${domain}</small><div class="nodes">${some.map(tileOf)}</div></div>`,
  )}</div></div>`;
}

export function nodeGrids(nodes: readonly FleetNode[]): Html {
  const broken = nodes.filter(isBroken);
  const brokenIn = (some: readonly FleetNode[]) => some.filter(isBroken).length;
  const pools = [...groupBy(nodes, poolName)].sort(([, a], [, b]) => brokenIn(b) - brokenIn(a) || b.length - a.length);
  const listed = broken
    .slice(0, MOST_LISTED)
    .map((it) => markup`<li><b>${it.node}</b> in ${poolName(it)} is ${it.state}. ${it.faults.join(" ")}</li>`);
  const more = broken.length > MOST_LISTED && markup`<li>and ${figure(broken.length - MOST_LISTED)} more</li>`;
  const key = (state: FleetNode["state"], meaning: string) =>
    markup`<span style="white-space: nowrap">${tile({ state, inUse: state === "healthy" ? 4 : 0, gpus: 8 }, meaning)} ${meaning} &ensp;</span> `;
  const choice =
    pools.length > MOST_POOLS &&
    markup`<p class="quiet">${MOST_POOLS} of ${figure(pools.length)} pools: those with broken nodes, then the largest.</p>`;
  return markup`<p class="quiet">${key("healthy", "cards in use")}${key("failing", "failing")}${key("not ready", "not ready")}${key("cordoned", "cordoned")}</p>
    ${broken.length > 0 && markup`<ul class="caveats alarm">${listed}${more}</ul>`}${choice}${pools.slice(0, MOST_POOLS).map(grid)}`;
}
