/** Sums a fleet's lines by pool, project, organization and label. This is the output of `report --json`: add keys, and change none. */
import { compareText, getOwn, groupBy, sortedEntries } from "../base/data";
import { sum } from "../base/numbers";
import type { Fleet } from "./fleet";
import { addedUp, type Line, merged, poolName } from "./lines";
import type { FleetNode, liveUse } from "./live";
import { type Period, type recordedUse, stepHoursOf, timeText } from "./usage";

export interface Observations {
  /** Of each cluster that answered. */
  readonly live?: readonly (ReturnType<typeof liveUse> & { readonly cluster: string })[];
  readonly usage?: { readonly period: Period; readonly byCluster: readonly ReturnType<typeof recordedUse>[] };
  /** What could not be asked. */
  readonly problems?: readonly string[];
}

/** The four add up to the cards that are present. A broken node's cards count as that, whatever its pods hold. */
function cardStates(nodes: readonly FleetNode[]) {
  const total = (amount: (node: FleetNode) => number, ...states: FleetNode["state"][]) =>
    sum(nodes.filter(({ state }) => states.includes(state)).map(amount));
  const held = ({ gpus, inUse }: FleetNode) => Math.min(gpus, inUse);
  const free = (node: FleetNode) => node.gpus - held(node);
  return {
    inUse: total(held, "healthy", "cordoned"),
    idle: total(free, "healthy"),
    cordoned: total(free, "cordoned"),
    broken: total(({ gpus }) => gpus, "failing", "not ready"),
  };
}

const largestFirst = <Row extends { gpus?: number; monthlyCost?: number }>(rows: Row[]) =>
  rows.sort((a, b) => (b.monthlyCost ?? 0) - (a.monthlyCost ?? 0) || (b.gpus ?? 0) - (a.gpus ?? 0));

function byHolder({ spec }: Fleet, lines: readonly Line[]) {
  const byProject = groupBy(
    lines.filter(({ holder }) => holder === "project"),
    ({ project = "" }) => project,
  );
  const names = [...new Set([...Object.keys(spec.projects ?? {}), ...byProject.keys()])].sort(compareText);
  const projects = names.map((project) => {
    const { organization, labels, tags } = getOwn(spec.projects, project) ?? {};
    return { project, organization, labels: { ...tags, ...labels }, ...addedUp(byProject.get(project) ?? []) };
  });
  const byOrganization = groupBy(projects, ({ organization }) => organization);
  const organizations = sortedEntries(spec.organizations).map(([organization, { quota, heldElsewhere }]) => {
    const measures = addedUp(byOrganization.get(organization) ?? []);
    const headroom =
      quota?.gpus === undefined ? undefined : quota.gpus - (heldElsewhere?.gpus ?? 0) - (measures.gpus ?? 0);
    return { organization, headroom, ...measures };
  });
  const labelled = projects.flatMap((project) =>
    sortedEntries(project.labels).map(([label, value]) => ({ label, value, project })),
  );
  const labels = [...groupBy(labelled, ({ label, value }) => `${label}=${value}`)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, same]) => ({
      label: same[0]?.label ?? "",
      value: same[0]?.value ?? "",
      ...addedUp(same.map(({ project }) => project)),
    }));
  return { projects: largestFirst(projects), organizations: largestFirst(organizations), labels };
}

function usageOf({ period, byCluster }: NonNullable<Observations["usage"]>) {
  const steps = groupBy(
    byCluster.flatMap(({ steps }) => steps),
    ({ project, from }) => `${from} ${project}`,
  );
  return {
    from: timeText(period.from),
    to: timeText(period.to),
    gaps: byCluster.flatMap(({ gaps }) => gaps),
    stepHours: stepHoursOf(period),
    steps: [...steps]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([, [first, ...rest]]) =>
        first ? { ...first, gpuHours: sum([first, ...rest].map(({ gpuHours }) => gpuHours)) } : [],
      ),
  };
}

export function reportOf(fleet: Fleet, { live, usage, problems = [] }: Observations = {}) {
  const lines = merged([
    ...fleet.lines,
    ...[...(live ?? []), ...(usage?.byCluster ?? [])].flatMap(({ lines }) => lines),
  ]);
  const nodes = live?.flatMap(({ nodes }) => nodes);
  const answered = new Set<string | undefined>(live?.map(({ cluster }) => cluster));
  const [linesByPool, nodesByPool] = [
    groupBy(
      lines.filter(({ pool }) => pool),
      poolName,
    ),
    groupBy(nodes ?? [], poolName),
  ];
  const of = (holder: Line["holder"], some: readonly Line[] = lines) =>
    addedUp(some.filter((it) => it.holder === holder));
  const pools = fleet.pools.map((pool) => {
    const own = linesByPool.get(poolName(pool)) ?? [];
    return {
      ...pool,
      granted: of("project", own).gpus ?? 0,
      free: of("ungranted", own).gpus ?? 0,
      monthlyCost: addedUp(own).monthlyCost ?? 0,
      now: answered.has(pool.cluster) ? cardStates(nodesByPool.get(poolName(pool)) ?? []) : undefined,
    };
  });
  const [granted, ungranted] = [of("project"), of("ungranted")];
  return {
    platform: fleet.spec.name,
    totals: {
      offered: sum(pools.map(({ offered }) => offered)),
      granted: granted.gpus ?? 0,
      free: ungranted.gpus ?? 0,
      monthlyCost: addedUp(lines).monthlyCost ?? 0,
      grantedCost: granted.monthlyCost ?? 0,
      ungrantedCost: ungranted.monthlyCost ?? 0,
      sharedCost: of("shared").monthlyCost ?? 0,
      now: nodes && { ...cardStates(nodes), queued: granted.queued ?? 0 },
      gpuHours: usage && (granted.gpuHours ?? 0),
      usageCost: usage && (granted.usageCost ?? 0),
    },
    pools,
    ...byHolder(fleet, lines),
    lines,
    nodes,
    usage: usage && usageOf(usage),
    unpriced: fleet.unpriced,
    problems,
  };
}

export type Report = ReturnType<typeof reportOf>;
