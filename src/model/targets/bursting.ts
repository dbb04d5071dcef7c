import { list } from "../../base/messages";

/** The remedy for a source with queues, whichever scheduler its target names. */
export function burstingAdvice(source: string, others: readonly string[]): string {
  const to = list(others.filter((it) => it !== source));
  return `Write scheduler: kueue and to: [${to}], without mutual. Jobs that name the target's queue then run there, and all others on ${source}. For Kueue to choose among them all, send from a further cluster, which needs no GPUs, to [${source}, ${to}].`;
}
