/** What projects' queues and MultiKueue's have in common. */
import { getOwn, sortedUnique } from "../../base/data";
import { sum } from "../../base/numbers";
import type { KubeObject } from "../../kubernetes/object";
import { amountOf, quantityOf } from "../../kubernetes/quantity";
import { extendedResourceIn, type QuotaLimits } from "../quota/quota";

export const KUEUE_GROUP = "kueue.x-k8s.io";
export const KUEUE_API = `${KUEUE_GROUP}/v1beta2`;
export const QUEUE_LABEL = `${KUEUE_GROUP}/queue-name`;

/** Kueue puts work that names no queue into the one of this name, so no pod can use borrowed quota without queueing. */
export const DEFAULT_QUEUE = "default";

/**
 * Kueue admits no job that asks for a resource which its queue does not list, and cannot express an unlimited quota.
 */
export const UNLIMITED_COUNT = 1e6;
const UNLIMITED_BYTES = 2 ** 50;
const ALWAYS_LISTED = ["cpu", "memory", "ephemeral-storage", "hugepages-2Mi", "hugepages-1Gi"];

export interface QueueResource {
  readonly name: string;
  readonly nominalQuota: string;
  readonly borrowingLimit?: string;
  readonly lendingLimit?: string;
}

export interface FlavorQuotas {
  readonly name: string;
  readonly resources: readonly QueueResource[];
}

export const kueueObject = (kind: string, name: string, spec: object, namespace?: string): KubeObject => ({
  apiVersion: KUEUE_API,
  kind,
  metadata: { name, namespace },
  spec,
});

/** Queues borrow only within a flavor. */
export const SHARED_FLAVOR = kueueObject("ResourceFlavor", "gpu-platform", {});

/** What a queue must list for these quotas, added up. `key` is the ResourceQuota's. */
export function queueResources(quotas: readonly QuotaLimits[]): (QueueResource & { key: string })[] {
  const keys = sortedUnique(quotas.flatMap((hard) => Object.keys(hard)));
  const extended = keys.flatMap((key) => {
    const name = extendedResourceIn(key);
    return name === undefined ? [] : { name, key, fallback: 0 };
  });
  const hugePages = keys.flatMap((key) => /^requests\.(hugepages-\w+)$/.exec(key)?.[1] ?? []);
  const standard = [...new Set([...ALWAYS_LISTED, ...hugePages])].map((name) => ({
    name,
    key: `requests.${name}`,
    fallback: name === "cpu" ? UNLIMITED_COUNT : UNLIMITED_BYTES,
  }));
  return [...standard, ...extended].map(({ name, key, fallback }) => {
    const amounts = quotas.map((hard) =>
      getOwn(hard, key) === undefined ? fallback : amountOf(getOwn(hard, key) ?? 0),
    );
    return { name, key, nominalQuota: quantityOf(sum(amounts)) };
  });
}

/** The flavors of each of `groups` list the same resources. */
export function clusterQueue(
  name: string,
  namespace: string,
  groups: readonly (readonly FlavorQuotas[])[],
  settings: object = {},
): KubeObject {
  return kueueObject("ClusterQueue", name, {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
    resourceGroups: groups.map((flavors) => ({
      coveredResources: flavors[0]?.resources.map((it) => it.name),
      flavors,
    })),
    ...settings,
  });
}

export const localQueue = (name: string, namespace: string, queue: string): KubeObject =>
  kueueObject("LocalQueue", name, { clusterQueue: queue }, namespace);
