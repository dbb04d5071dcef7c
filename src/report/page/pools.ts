/** Each pool as a bar divided among its projects, with the layout of its cards. */
import { canonicalJson, groupBy } from "../../base/data";
import { count } from "../../base/messages";
import { exceeds, sum } from "../../base/numbers";
import { type Line, poolName } from "../lines";
import type { Report } from "../report";
import { figure } from "../tables";
import { type Html, markup } from "./html";

const MOST_POOLS = 24;
const MOST_SEGMENTS = 6;
const COLOURS = 6;

type Pool = Report["pools"][number];

function cards({ layout = [] }: Pool): Html[] {
  return [...groupBy(layout, canonicalJson).values()].map((alike) => {
    const [slices = []] = alike;
    const unused = 1 - sum(slices.map(({ share }) => share));
    const parts = slices.map(
      ({ profile, share }) => markup`<span style="flex: ${share} 0 0" title="${profile}">${profile}</span>`,
    );
    const rest =
      slices.length === 0
        ? markup`<span style="flex: 1">whole</span>`
        : unused > 0.01 && markup`<span class="free" style="flex: ${unused} 0 0">unused</span>`;
    return markup`<div><div class="card">${parts}${rest}</div><small>${count(alike.length, "card")} of each node</small></div>`;
  });
}

function bar(pool: Pool, lines: readonly Line[], colourOf: (project: string) => string): Html {
  const grants = lines
    .flatMap(({ project, gpus }) => (project && gpus ? { name: project, gpus, colour: colourOf(project) } : []))
    .sort((a, b) => b.gpus - a.gpus);
  const rest = grants.slice(MOST_SEGMENTS);
  const segments = [
    ...grants.slice(0, MOST_SEGMENTS),
    { name: count(rest.length, "more project"), gpus: sum(rest.map(({ gpus }) => gpus)), colour: "other" },
    { name: "free", gpus: pool.free, colour: undefined },
  ].filter(({ gpus }) => exceeds(gpus, 0));
  const label = ({ name, gpus }: (typeof segments)[number]) => `${name} ${figure(gpus)}`;
  const spans = segments.map((it) =>
    it.colour
      ? markup`<span style="flex: ${it.gpus * 1000} 0 0; background: var(--${it.colour})">${label(it)}</span>`
      : markup`<span class="free" style="flex: ${it.gpus * 1000} 0 0">${label(it)}</span>`,
  );
  const facts = [
    `${figure(pool.offered)} ${pool.model} on ${count(pool.nodes, "node")}`,
    pool.sharing && pool.sharing !== "whole" && `shared by ${pool.sharing}`,
    exceeds(pool.granted, pool.offered) && `overcommitted, with ${figure(pool.granted)} granted`,
    pool.now && `${figure(pool.now.inUse)} in use`,
  ];
  return markup`<div><h3>${poolName(pool)} <small>${facts.filter(Boolean).join(" · ")}</small></h3>
    <div class="bar" aria-hidden="true">${spans}</div><small>${segments.map(label).join(" · ")}</small>
    ${pool.layout && markup`<div class="cards">${cards(pool)}</div>`}</div>`;
}

export function poolBars({ pools, lines, projects }: Report): Html {
  const byPool = groupBy(
    lines.filter(({ pool }) => pool),
    poolName,
  );
  const ranks = new Map(projects.map(({ project }, rank) => [project, rank]));
  const colourOf = (project: string) => `team${(ranks.get(project) ?? 0) % COLOURS}`;
  const largest = pools.toSorted((a, b) => b.offered - a.offered).slice(0, MOST_POOLS);
  const choice =
    pools.length > MOST_POOLS && ` These are the ${MOST_POOLS} largest of ${figure(pools.length)}; the table has all.`;
  return markup`<p class="quiet">Who is granted each pool's cards. A slice counts as its part of a card.${choice}</p>
    ${largest.map((pool) => bar(pool, byPool.get(poolName(pool)) ?? [], colourOf))}`;
}
