import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import { dnsName, duration, labels, matching, quantity, section, wholeNumber } from "../../schema/values";

export const maxTemperature = withDefault(wholeNumber(30, 120), 85, "Alerts above this many degrees Celsius.");

export const monitoring = section({
  retention: withDefault(duration, "45d", "How long Prometheus keeps its data, and so how far back a report can look."),
  size: withDefault(quantity, "50Gi", "Of Prometheus's volume. It is set when the volume is made."),
  storageClass: passThrough(dnsName)
    .optional()
    .describe("Of that volume, likewise. Default: the cluster's default class."),
  external: section({
    service: matching(
      /^[a-z0-9-]+\/[a-z0-9-]+:[a-z0-9-]+$/,
      "NAMESPACE/NAME:PORT, such as monitoring/prometheus-operated:9090",
    ).describe("Its Service, as `NAMESPACE/NAME:PORT`. The rules and dashboards go in that namespace."),
    labels: labels.optional().describe("The labels by which it selects monitors and rules."),
  })
    .optional()
    .describe("Uses the cluster's own Prometheus, which the Prometheus operator runs, and installs none."),
  maxTemperature,
}).meta({ id: "MonitoringSpec" });

export const nodeHealth = section({
  cordon: optIn("Also cordons a node with a fatal fault. Its pods stay. Needs a default storage class, for MongoDB."),
}).meta({ id: "NodeHealthSpec" });

export const MONITORING_DEFAULTS = defaultsOf(monitoring);
