import { chartValues } from "../../schema/chart-values";
import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import {
  anyKey,
  dnsLabel,
  dnsName,
  duration,
  exactVersion,
  listOf,
  matching,
  name,
  named,
  oneOf,
  section,
  tags,
  text,
  url,
  version,
} from "../../schema/values";
import { apps, bundleVersion } from "../bundle/app-schema";
import { quota } from "../quota/schema";
import { exemptFrom, trafficSource } from "../tenancy/schema";

const expose = section({
  by: oneOf("ingress", "loadBalancer", "gateway").describe("An ingress or a Gateway must pass TLS through."),
  host: dnsName.optional().describe("Its DNS name. Default for a load balancer: the address that it gets."),
  ingressClass: passThrough(dnsName).optional().describe("Default: the cluster's default class."),
  gateway: matching(/^[a-z0-9-]+\/[a-z0-9.-]+$/, "NAMESPACE/NAME")
    .optional()
    .describe("The Gateway, as `NAMESPACE/NAME`."),
  annotations: named(passThrough(text), anyKey).optional().describe("For the ingress, the service or the route."),
}).meta({ id: "ExposureSpec" });

const chart = section({
  repository: withDefault(url("https", "http", "oci"), "https://charts.loft.sh"),
  chart: withDefault(matching(/^\w[\w.-]*$/, "a chart's name"), "vcluster"),
  version: withDefault(exactVersion, "0.36.1", "Required for another chart."),
  valuesUnder: matching(/^[\w-]+$/, "a key of the chart's values")
    .optional()
    .describe("For a chart that wraps vcluster's: the key of its values."),
  values: chartValues.optional().describe("Merged over the library's values."),
}).meta({ id: "VirtualChartSpec" });

export const virtualClusterKeys = {
  project: name.describe("The project that it belongs to, and whose organization it counts against."),
  namespace: dnsLabel
    .optional()
    .describe("Changing it replaces the virtual cluster. Default: its name, prefixed with `vcluster-`."),
  pools: listOf(name).optional().describe("The only pools whose nodes it sees and uses. Default: all."),
  quota: quota.optional().describe("As a project's, and apart from it. It covers the control plane too."),
  exemptFrom,
  allowFrom: listOf(trafficSource)
    .optional()
    .describe("Who may connect to its workloads from outside, written as a project's. Default: nobody."),
  allowTo: listOf(trafficSource)
    .optional()
    .describe("What its workloads may reach besides each other and public addresses, written likewise."),
  highAvailability: optIn("Three API servers on three etcd members, in place of SQLite. Cannot be turned off again."),
  version: withDefault(version, "1.35.0", "Its Kubernetes version, in full."),
  expose: expose.optional().describe("How it is reached from outside. Default: only from inside the host cluster."),
  chart: chart.optional().describe("Changes or replaces the chart."),
  timeout: withDefault(duration, "10m", "How long to wait for it and its kubeconfig."),
  tags: tags.optional(),
};

export const virtualCluster = section({
  cluster: name.describe("The host cluster."),
  ...virtualClusterKeys,
  bundle: bundleVersion.optional().describe("A bundle to install inside it. Needs `expose`."),
  apps: apps.optional().describe("As a cluster's."),
}).meta({ id: "VirtualClusterSpec" });

export const VIRTUAL_CLUSTER_DEFAULTS = defaultsOf(virtualClusterKeys);
