/** Where a cluster's Prometheus is, and how it finds what to scrape. */
import type { ClusterSpec } from "../../spec";

export const PROMETHEUS_APP = "kube-prometheus-stack";
export const MONITORING_NAMESPACE = "monitoring";

type Settings = Pick<ClusterSpec, "monitoring" | "gpuMetrics">;

/** Undefined if nothing is to scrape GPU metrics. The chart selects by its release's name. */
export function scrapeLabels({ monitoring, gpuMetrics }: Settings): Record<string, string> | undefined {
  if (!monitoring) return gpuMetrics && (gpuMetrics.labels ?? {});
  return monitoring.external ? (monitoring.external.labels ?? {}) : { release: PROMETHEUS_APP };
}

/** `service` is NAME:PORT. */
export function prometheusOf({ monitoring }: Settings): { namespace: string; service: string } | undefined {
  if (!monitoring) return undefined;
  const given = monitoring.external?.service ?? `${MONITORING_NAMESPACE}/${PROMETHEUS_APP}-prometheus:9090`;
  const [namespace = "", service = ""] = given.split("/");
  return { namespace, service };
}
