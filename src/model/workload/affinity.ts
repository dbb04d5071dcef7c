/** Keeps a pod on its pools, and near or away from other pods. */
import { getOwn, sortedEntries, sortedUnique } from "../../base/data";
import { POOL_LABEL, WORKLOAD_LABEL } from "../../kubernetes/labels";
import type { SchedulingSpec } from "../../spec";
import { placementLabels } from "../gpu/node-template";
import type { Pool } from "../gpu/pool";
import { flavorLabels } from "../scheduling/flavors";

/** The stock scheduler has no per-pod strategy, but can prefer or avoid nodes that run other GPU pods. */
export function placementAffinity(placement: SchedulingSpec["placement"]) {
  const podAffinityTerm = {
    labelSelector: { matchLabels: { [WORKLOAD_LABEL]: "true" } },
    namespaceSelector: {},
    topologyKey: "kubernetes.io/hostname",
  };
  return {
    [placement === "spread" ? "podAntiAffinity" : "podAffinity"]: {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }],
    },
  };
}

type Labels = Pool["labels"];

const requirement = (key: string, operator: "In" | "NotIn", values: string[]) => ({ key, operator, values });

/**
 * Kueue compares an affinity only with the labels that a flavor has. So for each flavor that `own` does not contradict,
 * a term must rule out one of its labels. A node is in one pool, so some such term holds for it.
 */
function exclusionsFor(own: Labels, avoided: readonly Labels[]) {
  const open = avoided.filter((labels) =>
    sortedEntries(labels).every(([key, value]) => (getOwn(own, key) ?? value) === value),
  );
  return open.reduce<ReturnType<typeof requirement>[][]>(
    (terms, labels) =>
      terms.flatMap((term) =>
        sortedEntries(labels).flatMap(([key, value]) =>
          Object.hasOwn(own, key) ? [] : [[...term, requirement(key, "NotIn", [value])]],
        ),
      ),
    [[]],
  );
}

/** `avoided` are the other pools whose flavors Kueue could choose. */
export function nodeAffinity(pools: readonly Pool[], avoided: readonly Pool[]) {
  const placements = sortedUnique(pools.map(placementLabels));
  const names = sortedUnique(placements.flatMap((labels) => getOwn(labels, POOL_LABEL) ?? []));
  const selectors = placements.filter((labels) => !Object.hasOwn(labels, POOL_LABEL));
  const termsFor = (own: Labels, required: ReturnType<typeof requirement>[]) =>
    exclusionsFor(own, avoided.map(flavorLabels)).map((excluded) => ({ matchExpressions: [...required, ...excluded] }));
  const nodeSelectorTerms = [
    ...(names[0] === undefined ? [] : termsFor({ [POOL_LABEL]: names[0] }, [requirement(POOL_LABEL, "In", names)])),
    ...selectors.flatMap((labels) =>
      termsFor(
        labels,
        sortedEntries(labels).map(([key, value]) => requirement(key, "In", [value])),
      ),
    ),
  ];
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

/** For a job that Kueue does not place. The first pod picks the domain, whether or not the others fit there. */
export function gangAffinity(matchLabels: Labels, preferred: readonly string[], required: readonly string[]) {
  const term = (topologyKey: string) => ({ labelSelector: { matchLabels }, topologyKey });
  return {
    podAffinity: {
      ...(required.length > 0 && { requiredDuringSchedulingIgnoredDuringExecution: required.map(term) }),
      preferredDuringSchedulingIgnoredDuringExecution: preferred.map((level) => ({
        weight: 100,
        podAffinityTerm: term(level),
      })),
    },
  };
}
