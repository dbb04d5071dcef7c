/** GPU-hours of a period, from the samples that the recording rules left. A minute without one is a gap, and counts nothing. */
import { groupBy } from "../base/data";
import { sum } from "../base/numbers";
import { SAMPLE_SECONDS, SERIES } from "../model/monitoring/usage-rules";
import type { Fleet } from "./fleet";
import type { Line } from "./lines";

export const HOUR_SECONDS = 3600;
const SAMPLES_IN_HOUR = HOUR_SECONDS / SAMPLE_SECONDS;
/** Prometheus 2 includes both ends of a range, and would count a sample on the hour twice. */
const HOUR = `${HOUR_SECONDS * 1000 - 1}ms`;

/** For a range query with a step of an hour. `max` takes one of several replicas. */
export const HOURLY_QUERIES = {
  held: `max by (namespace, pool) (sum_over_time(${SERIES.held}[${HOUR}]))`,
  measured: `max(count_over_time(${SERIES.measured}[${HOUR}]))`,
};

/** In seconds since 1970, on the hour. */
export interface Period {
  readonly from: number;
  readonly to: number;
}

/** As Prometheus answers. Each time is the end of its hour. */
export interface RangeSeries {
  readonly metric: Readonly<Record<string, string>>;
  readonly values: readonly (readonly [number, string])[];
}

export type HourlySamples = Readonly<Record<keyof typeof HOURLY_QUERIES, readonly RangeSeries[]>>;

/** Whole hours in a row, in each of which some minutes are missing. */
export interface Gap {
  readonly cluster: string;
  readonly from: string;
  readonly to: string;
  readonly missingMinutes: number;
}

export interface UsageStep {
  readonly project: string;
  readonly from: string;
  readonly gpuHours: number;
}

export const timeText = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(":00.000", "");

/** A short period is drawn by the hour, and a longer one by the day. */
export const stepHoursOf = ({ from, to }: Period): number => (to - from <= 72 * HOUR_SECONDS ? 1 : 24);

function gapsIn(cluster: string, { from, to }: Period, measured: readonly RangeSeries[]): Gap[] {
  const counts = new Map(measured.flatMap(({ values }) => values));
  const gaps: { start: number; end: number; samples: number }[] = [];
  for (let end = from + HOUR_SECONDS; end <= to; end += HOUR_SECONDS) {
    const samples = SAMPLES_IN_HOUR - Number(counts.get(end) ?? 0);
    const last = gaps.at(-1);
    if (samples <= 0) continue;
    if (last?.end === end - HOUR_SECONDS) Object.assign(last, { end, samples: last.samples + samples });
    else gaps.push({ start: end - HOUR_SECONDS, end, samples });
  }
  return gaps.map(({ start, end, samples }) => ({
    cluster,
    from: timeText(start),
    to: timeText(end),
    missingMinutes: (samples * SAMPLE_SECONDS) / 60,
  }));
}

/** A pool that the file no longer has keeps its label for a name, and has no price. */
export function recordedUse(fleet: Fleet, cluster: string, period: Period, { held, measured }: HourlySamples) {
  const step = stepHoursOf(period) * HOUR_SECONDS;
  const hoursIn = (values: RangeSeries["values"]) =>
    sum(values.map(([, samples]) => Number(samples))) / SAMPLES_IN_HOUR;
  const series = held.map(({ metric: { namespace = "", pool: label }, values }) => {
    const project = fleet.projectIn(cluster, namespace);
    const pool = fleet.gpusOn(cluster)?.pools.find((it) => it.label === label)?.name ?? label;
    const price = fleet.pools.find((it) => it.cluster === cluster && it.pool === pool)?.hourlyPricePerGpu;
    const gpuHours = hoursIn(values);
    const line: Line = { holder: "project", project, cluster, pool, gpuHours, usageCost: price && price * gpuHours };
    const byStep = groupBy(values, ([end]) => Math.floor((end - HOUR_SECONDS - period.from) / step));
    const steps = [...byStep].map(([index, some]): UsageStep => ({
      project,
      from: timeText(period.from + index * step),
      gpuHours: hoursIn(some),
    }));
    return { line, steps };
  });
  return {
    lines: series.map(({ line }) => line),
    steps: series.flatMap(({ steps }) => steps),
    gaps: gapsIn(cluster, period, measured),
  };
}
