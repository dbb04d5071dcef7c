/** Reads the period and the addresses that `report` is given. */
import { Failure } from "../../base/failure";
import { list, quote, suggest } from "../../base/messages";
import type { Period } from "../../report/usage";

export interface ReportOptions {
  readonly stack?: string;
  readonly from?: number;
  readonly to?: number;
  readonly prometheus?: readonly string[];
  readonly json?: boolean;
  readonly csv?: boolean;
  readonly html?: string;
}

/** In seconds. */
export function parseHour(text: string): number {
  const [, day, hour = "00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d)(?::00){0,2}Z?)?$/.exec(text.trim()) ?? [];
  const time = Date.parse(`${day}T${hour}:00Z`);
  // JavaScript takes 30 February for a day in March.
  if (Number.isNaN(time) || !new Date(time).toISOString().startsWith(`${day}`))
    throw new Failure("Give a day or a whole hour in UTC, as in 2026-11-01 or 2026-11-01T08:00.");
  return time / 1000;
}

export const periodOf = ({ from, to }: ReportOptions): Period | undefined =>
  from === undefined || to === undefined ? undefined : { from, to };

export function misuseOfReport(options: ReportOptions): string | undefined {
  const { from, to, stack, prometheus } = options;
  const period = periodOf(options);
  if (!period) return (from ?? to ?? prometheus) === undefined ? undefined : "give both --from and --to";
  if (period.to <= period.from) return "--to is the end of the period and not part of it, so it must come after --from";
  return (stack ?? prometheus) === undefined ? "a period needs --stack or --prometheus" : undefined;
}

/** `given` are CLUSTER=URL, or one URL for the only cluster. */
export function prometheusUrlsOf(given: readonly string[], clusters: readonly string[]): Record<string, URL> {
  const entries = given.map((text) => {
    const [, cluster = clusters.length === 1 ? clusters[0] : undefined, url = ""] =
      /^(?:([^=:]+)=)?(.*)$/s.exec(text) ?? [];
    if (cluster === undefined) throw new Failure(`Write --prometheus CLUSTER=URL, with one of: ${list(clusters)}.`);
    if (!clusters.includes(cluster))
      throw new Failure(`No cluster ${quote(cluster)} has GPUs. ${suggest(cluster, clusters)}`);
    if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url))
      throw new Failure("--prometheus takes a URL with no login in it, such as http://localhost:9090.");
    return [cluster, new URL(url.replace(/\/?$/, "/"))] as const;
  });
  return Object.fromEntries(entries);
}
