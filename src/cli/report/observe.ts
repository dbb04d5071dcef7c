/** Asks a platform's clusters what their cards do now, and their Prometheus what they did. */
import { getOwn, mapValues } from "../../base/data";
import { Failure } from "../../base/failure";
import { errorMessage } from "../../base/messages";
import { send } from "../../clients/http";
import { NAMESPACES } from "../../clients/kubernetes/api";
import { podsIn } from "../../clients/kubernetes/pods";
import { prometheusOf } from "../../model/monitoring/prometheus";
import { KUEUE_API } from "../../model/scheduling/kueue-objects";
import type { Fleet } from "../../report/fleet";
import { liveUse, type QueuedWorkload } from "../../report/live";
import type { Observations } from "../../report/report";
import {
  HOUR_SECONDS,
  HOURLY_QUERIES,
  type HourlySamples,
  type Period,
  type RangeSeries,
  recordedUse,
} from "../../report/usage";
import type { StackCluster } from "../../state/clusters";
import type { Deployment } from "../../state/deployment";
import { LiveClusters } from "../live-clusters";

export interface Sources {
  readonly deployments?: readonly Deployment[];
  readonly period?: Period;
  /** By cluster, in place of the way through its API server. */
  readonly prometheusUrls: Readonly<Record<string, URL>>;
}

interface Answer {
  readonly data?: { readonly result?: readonly RangeSeries[] };
  /** Set where a store behind it did not answer. */
  readonly warnings?: readonly string[];
}

/** A week at a time stays within Prometheus's limits on points and samples, and within the time that we wait. */
const WEEK_SECONDS = 7 * 24 * HOUR_SECONDS;
const CLUSTERS_AT_ONCE = 16;

async function hourlySamples(get: (path: string) => Promise<unknown>, { from, to }: Period): Promise<HourlySamples> {
  const seriesOf = async (query: string) => {
    const all: RangeSeries[] = [];
    for (let start = from; start < to; start += WEEK_SECONDS) {
      const range = { start: start + HOUR_SECONDS, end: Math.min(to, start + WEEK_SECONDS), step: HOUR_SECONDS };
      const search = new URLSearchParams({ query, ...mapValues(range, String) });
      const { data, warnings = [] } = ((await get(`api/v1/query_range?${search.toString()}`)) ?? {}) as Answer;
      if (!data?.result) throw new Failure("Its answer is not that of Prometheus. Check the address.");
      if (warnings.length > 0) throw new Failure(`Prometheus answered in part: ${warnings.join(" ")}`);
      all.push(...data.result);
    }
    return all;
  };
  return { held: await seriesOf(HOURLY_QUERIES.held), measured: await seriesOf(HOURLY_QUERIES.measured) };
}

async function getFrom(base: URL, path: string): Promise<unknown> {
  const { status, body } = await send(new URL(path, base)).catch((error: unknown) => {
    throw new Failure(`${base.origin} does not answer (${errorMessage(error)}).`);
  });
  if (status !== 200) throw new Failure(`${base.origin} answers with status ${status}.`);
  return body;
}

export async function observe(fleet: Fleet, { deployments, period, prometheusUrls }: Sources): Promise<Observations> {
  const live = new LiveClusters();
  const deployed = new Map(
    deployments?.flatMap((it) =>
      it.components.filter(({ kind }) => kind === "cluster").map((cluster) => [cluster.name, it.clusterOf(cluster)]),
    ),
  );
  const problems: string[] = [];

  function clusterNamed(name: string): StackCluster {
    const found = deployed.get(name);
    if (!found) throw new Failure("It is in no stack that was given. Check --stack.");
    return found;
  }

  async function now(cluster: string) {
    const api = await live.api(clusterNamed(cluster));
    const [nodes, pods, workloads] = await Promise.all([
      live.nodes(clusterNamed(cluster)),
      podsIn(api),
      api.listIfKnown<QueuedWorkload>(`/apis/${KUEUE_API}/workloads`),
    ]);
    return { cluster, ...liveUse(fleet, cluster, { nodes, pods, workloads }) };
  }

  async function getFromPrometheus(cluster: string, path: string): Promise<unknown> {
    const url = getOwn(prometheusUrls, cluster);
    if (url) return getFrom(url, path);
    const found = prometheusOf(getOwn(fleet.spec.clusters, cluster) ?? {});
    if (!found) throw new Failure("It has no monitoring. Add that, or give --prometheus.");
    const api = await live.api(clusterNamed(cluster));
    return api.request("GET", `${NAMESPACES}/${found.namespace}/services/${found.service}/proxy/${path}`);
  }

  /** A cluster that fails hides no other. */
  async function fromEach<T>(what: string, ask: (cluster: string) => Promise<T>): Promise<Map<string, T>> {
    const [answers, waiting] = [new Map<string, T>(), fleet.clusters];
    const work = async () => {
      for (let cluster = waiting.shift(); cluster !== undefined; cluster = waiting.shift()) {
        try {
          answers.set(cluster, await ask(cluster));
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          problems.push(`The ${what} of cluster ${cluster} is unknown. ${error.message}`);
        }
      }
    };
    await Promise.all(Array.from({ length: CLUSTERS_AT_ONCE }, work));
    return answers;
  }

  const present = deployments && (await fromEach("present use", now));
  const past =
    period &&
    (await fromEach("past use", (cluster) => hourlySamples((path) => getFromPrometheus(cluster, path), period)));
  return {
    live: present && fleet.clusters.flatMap((cluster) => present.get(cluster) ?? []),
    usage: period && {
      period,
      byCluster: fleet.clusters.map((cluster) =>
        recordedUse(fleet, cluster, period, past?.get(cluster) ?? { held: [], measured: [] }),
      ),
    },
    problems: problems.sort(),
  };
}
