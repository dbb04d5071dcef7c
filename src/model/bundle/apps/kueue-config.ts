/** Kueue's configuration. Its chart takes it as one text, so this repeats what the chart would set. */
import { stringify } from "yaml";
import { sortedUnique } from "../../../base/data";
import { secondsOf } from "../../../base/time";
import { CHANNEL_CLASS, CHANNEL_RESOURCE } from "../../fabric/compute-domains";
import { hasPool } from "../../gpu/cluster-gpus";
import { HAMI_CORES, HAMI_MEMORY } from "../../gpu/offers";
import { KUEUE_GROUP } from "../../scheduling/kueue-objects";
import { KUBERNETES_FRAMEWORKS, KUEUE_DEFAULTS, OPERATOR_FRAMEWORKS } from "../../scheduling/schema";
import type { AppContext } from "../app";
import { FRAMEWORKS_OF_APPS } from "./job-operators";

function frameworksOf({ settings, has }: AppContext): string[] {
  const ofApps = Object.entries(FRAMEWORKS_OF_APPS).flatMap(([app, frameworks]) => (has(app) ? frameworks : []));
  return [...new Set([...KUBERNETES_FRAMEWORKS, ...(settings.kueue?.frameworks ?? OPERATOR_FRAMEWORKS), ...ofApps])];
}

const WORKERS = {
  "Job.batch": 5,
  Pod: 5,
  [`Workload.${KUEUE_GROUP}`]: 10,
  [`LocalQueue.${KUEUE_GROUP}`]: 5,
  [`ClusterQueue.${KUEUE_GROUP}`]: 5,
  [`ResourceFlavor.${KUEUE_GROUP}`]: 1,
};

/**
 * The chart copies this into its webhooks, which refuse every pod while Kueue is down. It names absent apps too, so that
 * a new one does not race the change. Selecting only projects would take Kueue away from users' own namespaces.
 */
function outsideTheBundle({ builtInNamespaces }: AppContext) {
  // Koordinator's chart makes its namespace itself.
  const values = sortedUnique([...builtInNamespaces, "kube-system", "koordinator-system"]).filter(
    (it) => it !== "default",
  );
  return { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "NotIn", values }] };
}

function resourcesOf({ clusterGpus }: AppContext) {
  // A HAMi pod asks for memory and cores per card, and quotas count them for all its cards.
  const multiplyBy = clusterGpus.hamiResource;
  const transformation = (input: string) => ({ input, strategy: "Replace", multiplyBy, outputs: { [input]: 1 } });
  const resources = {
    ...(hasPool(clusterGpus, "hami") && { transformations: [HAMI_MEMORY, HAMI_CORES].map(transformation) }),
    ...(clusterGpus.pools.some(({ nvlinkDomain }) => nvlinkDomain) && {
      deviceClassMappings: [{ name: CHANNEL_RESOURCE, deviceClassNames: [CHANNEL_CLASS] }],
    }),
  };
  return Object.keys(resources).length > 0 ? resources : undefined;
}

/** Go's durations have no days. */
function readyTimeout({ settings }: AppContext): string {
  const timeout = settings.kueue?.readyTimeout ?? KUEUE_DEFAULTS.readyTimeout;
  return /[dw]/.test(timeout) ? `${secondsOf(timeout)}s` : timeout;
}

const FAIR_SHARING = { preemptionStrategies: ["LessThanOrEqualToFinalShare", "LessThanInitialShare"] };

export const kueueConfig = (context: AppContext): string =>
  stringify({
    apiVersion: `config.${KUEUE_GROUP}/v1beta2`,
    kind: "Configuration",
    health: { healthProbeBindAddress: ":8081" },
    metrics: { bindAddress: ":8443" },
    webhook: { port: 9443 },
    leaderElection: { leaderElect: true, resourceName: `c1f6bfd2.${KUEUE_GROUP}` },
    controller: { groupKindConcurrency: WORKERS },
    clientConnection: { qps: 300, burst: 500 },
    integrations: { frameworks: frameworksOf(context) },
    resources: resourcesOf(context),
    fairSharing: context.settings.kueue?.fairSharing ? FAIR_SHARING : undefined,
    managedJobsNamespaceSelector: outsideTheBundle(context),
    waitForPodsReady: { timeout: readyTimeout(context) },
  });
