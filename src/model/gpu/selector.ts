/** Pools whose nodes are those with certain labels, whichever they are at the time. */
import { getOwn, sortedEntries } from "../../base/data";
import { quote } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { VIRTUAL_NODE_LABEL } from "../../kubernetes/labels";
import { type KubeNode, nameOf } from "../../kubernetes/node";
import type { Pool } from "./pool";

type Labels = Readonly<Record<string, string>>;

const isPartOf = (selector: Labels, labels: Labels | undefined) =>
  Object.entries(selector).every(([key, value]) => getOwn(labels, key) === value);

/** Admiralty copies the labels of another cluster's nodes to a virtual one, which belongs to no pool here. */
export const selects = (selector: Labels, { metadata }: KubeNode): boolean =>
  isPartOf(selector, metadata?.labels) && getOwn(metadata?.labels, VIRTUAL_NODE_LABEL) === undefined;

/** As `kubectl --selector` takes it. */
export const selectorText = (selector: Labels): string =>
  sortedEntries(selector)
    .map(([key, value]) => `${key}=${value}`)
    .join();

/** Labels from the list in which state keeps them. */
export const labelsFrom = (pairs: readonly Readonly<Record<"key" | "value", string>>[]): Labels =>
  Object.fromEntries(pairs.map(({ key, value }) => [key, value]));

/** What decides which nodes a pool has. */
export interface Membership {
  readonly name: string;
  readonly nodes: readonly string[];
  readonly selector?: Labels;
  /** What the pool writes on its nodes. */
  readonly labels: Labels;
}

export function membersOf<Node extends KubeNode>(
  { nodes: named, selector }: Pick<Membership, "nodes" | "selector">,
  nodes: readonly Node[],
): Node[] {
  const names = new Set(named);
  return nodes.filter((node) => (selector ? selects(selector, node) : names.has(nameOf(node))));
}

/** The pools of one cluster, so that no selector takes another pool's nodes. */
export class PoolSelectors {
  private readonly pools: { pool: Pool; carried: Labels }[] = [];
  private readonly selecting: typeof this.pools = [];

  /** Refuses the overlaps that are certain. Any other depends on the nodes' labels, so the preview looks for it. */
  add(pool: Pool, report: ProblemReport): void {
    const added = { pool, carried: { ...pool.selector, ...pool.labels } };
    const takesAll = ({ pool: { selector } }: typeof added, { carried }: typeof added) =>
      selector !== undefined && isPartOf(selector, carried);
    const other = (pool.selector ? this.pools : this.selecting).find(
      (it) => takesAll(it, added) || takesAll(added, it),
    );
    this.pools.push(added);
    if (pool.selector) this.selecting.push(added);
    if (!other) return;
    const [{ pool: wide }, { pool: narrow }] = takesAll(added, other) ? [added, other] : [other, added];
    report
      .at(pool.selector ? "selector" : "labels")
      .error(
        `Pool ${quote(wide.name)} selects ${selectorText(wide.selector ?? {})}, which every node of pool ${quote(narrow.name)} has too.`,
        `A node is in one pool: add a label that tells them apart to the selector of ${quote(wide.name)}.`,
      );
  }

  besides(pool: Pool): Pool[] {
    return this.pools.map((it) => it.pool).filter((it) => it !== pool);
  }
}
