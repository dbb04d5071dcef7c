/** Totals of GPUs, cost and quota, with every pool at its maximum size. */
import { sortedUnique } from "../base/data";
import { rounded, sum } from "../base/numbers";
import { gpusIn } from "../model/quota/ledger";
import { idOf, type SummarizedComponent } from "../state/record";
import type { Change } from "./changes";

/** `before` and `after` are null if the preview omits unchanged resources. */
export interface Total {
  readonly before: number | null;
  readonly after: number | null;
  readonly change: number;
}

const HOURS_IN_MONTH = 730;

/** `true` means that the machines are released. A number counts servers that are off but keep their GPUs. */
export const nodesOf = ({ summary }: SummarizedComponent) => (summary.stopped === true ? 0 : (summary.size?.max ?? 0));
export const gpusOf = (it: SummarizedComponent) => nodesOf(it) * (it.summary.gpu?.perNode ?? 0);

function machinesOf(it: SummarizedComponent | undefined) {
  if (!it) return [];
  const { controlPlane, systemPool, hourlyPricePerNode } = it.summary;
  return [{ size: nodesOf(it), hourlyPricePerNode }, controlPlane, systemPool].flatMap((set) => (set?.size ? set : []));
}

function totalOf(changes: readonly Change[], isWhole: boolean, amount: (it: SummarizedComponent) => number): Total {
  const on = (side: "before" | "after") => rounded(sum(changes.map(({ [side]: it }) => (it ? amount(it) : 0))));
  const before = on("before");
  const after = on("after");
  return { before: isWhole ? before : null, after: isWhole ? after : null, change: rounded(after - before) };
}

export function gpuTotals(changes: readonly Change[], isWhole: boolean): (Total & { model: string })[] {
  const models = sortedUnique(
    changes.flatMap(({ before, after }) => [before, after].flatMap((it) => it?.summary.gpu?.model ?? [])),
  );
  return models.map((model) => ({
    model,
    ...totalOf(changes, isWhole, (it) => (it.summary.gpu?.model === model ? gpusOf(it) : 0)),
  }));
}

export const unpricedNodes = (it: SummarizedComponent | undefined) =>
  sum(machinesOf(it).map(({ size, hourlyPricePerNode }) => (hourlyPricePerNode === undefined ? size : 0)));

/** Whether the change adds machines without a price, or switches to a flavor without one. */
export const mayCostMore = ({ before, after }: Change): boolean =>
  unpricedNodes(after) > (before?.summary.flavor === after?.summary.flavor ? unpricedNodes(before) : 0);

export const monthlyCostOf = (it: SummarizedComponent): number =>
  HOURS_IN_MONTH * sum(machinesOf(it).map(({ size, hourlyPricePerNode = 0 }) => size * hourlyPricePerNode));

export function monthlyCost(changes: readonly Change[], isWhole: boolean): Total & { unpriced: string[] } {
  const unpriced = changes.filter(({ before, after }) => unpricedNodes(after ?? before) > 0).map(idOf);
  return { ...totalOf(changes, isWhole, monthlyCostOf), unpriced };
}

/** The GPUs that each organization with a limit can still grant. Null on a side where it has none. */
export function gpuHeadroom(changes: readonly Change[]) {
  const on = (side: "before" | "after") => {
    const all = changes.flatMap((change) => change[side] ?? []);
    const held = new Map<string | undefined, number>();
    for (const it of all) {
      const { organization, clusters = [], gpus } = it.summary;
      const amount =
        it.kind === "compute-pool" ? gpusOf(it) : sum([gpus, ...clusters.map((at) => at.gpus)].map(gpusIn));
      held.set(organization, (held.get(organization) ?? 0) + amount);
    }
    const limited = all.filter(({ kind, summary }) => kind === "organization" && summary.quota?.gpus !== undefined);
    return new Map(
      limited.map(({ name, summary: { quota, heldElsewhere } }) => [
        name,
        rounded(Number(quota?.gpus) - Number(heldElsewhere?.gpus ?? 0) - (held.get(name) ?? 0)),
      ]),
    );
  };
  const before = on("before");
  const after = on("after");
  return sortedUnique([...before.keys(), ...after.keys()]).map((organization) => ({
    organization,
    before: before.get(organization) ?? null,
    after: after.get(organization) ?? null,
  }));
}
