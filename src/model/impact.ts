/** Which running pods a change would shut out. Each answer is one sentence, or none. */
import { canonical, entries, own, sum } from "./data";
import type { Taint } from "./gpu/pool";
import { isOwnedBy, podId, usageOf, type PodReport, type Requirement } from "./pod";
import { list, rounded } from "./problems";
import type { TrafficPeer } from "./tenancy/isolation";
import type { Hard } from "./tenancy/quota";
import { amountOf, exceeds } from "./units";

/** Opens each such warning of a preview, where `review` looks for it. */
export const IMPACT = "Running pods are affected";

export const naming = (pods: readonly PodReport[], sentence: (names: string) => string): string[] =>
  pods.length > 0 ? [sentence(list(pods.map(podId), 20))] : [];

/** The limits that are new, or lower than those in force. */
export const tightened = (planned: Hard, inForce: Hard | undefined): [string, string][] =>
  entries(planned).filter(([key, amount]) => !(amountOf(own(inForce, key) ?? NaN) <= amountOf(amount)));

/** `defaultLimits` are what the namespace gives a container that states none. */
export function shutOutByQuota(
  [key, amount]: [string, string],
  pods: readonly PodReport[],
  defaultLimits: Hard,
): string[] {
  const used = sum(pods.map((pod) => usageOf(pod, key)));
  const users = exceeds(used, amountOf(amount)) ? pods.filter((pod) => usageOf(pod, key) > 0) : [];
  const resource = /^limits\.(cpu|memory)$/.exec(key)?.[1];
  const isUnlimited = ({ spec }: PodReport) =>
    resource !== undefined &&
    !own(defaultLimits, resource) &&
    spec.containers.some(({ resources }) => !own(resources?.limits, resource));
  const refusal = amountOf(amount) === 0 || users.length === 1 ? "refuses" : "refuses the first to restart of";
  return [
    ...naming(
      users,
      (names) =>
        `The quota of ${key} is ${amount}, and ${rounded(used)} are in use. It ${refusal} ${names}${refusal === "refuses" ? " at a restart" : ""}.`,
    ),
    ...naming(
      pods.filter(isUnlimited),
      (names) => `The quota of ${key} refuses ${names} at a restart, for stating no such limit.`,
    ),
  ];
}

function tolerates({ spec }: PodReport, { key, value = "", effect }: Taint): boolean {
  return (spec.tolerations ?? []).some(
    (it) =>
      (it.effect || effect) === effect &&
      (it.key || key) === key &&
      (it.operator === "Exists" || (it.value ?? "") === value),
  );
}

export function shutOutByTaint(taint: Taint, pods: readonly PodReport[]): string[] {
  if (taint.effect === "PreferNoSchedule") return [];
  // The kubelet starts a static pod whatever the scheduler would say.
  const intolerant = pods.filter((pod) => !tolerates(pod, taint) && !isOwnedBy(pod, "Node"));
  return naming(intolerant, (names) =>
    taint.effect === "NoExecute"
      ? `The taint ${taint.key} evicts ${names} at once.`
      : `The taint ${taint.key} keeps ${names} off the pool's nodes at a restart.`,
  );
}

export interface Selector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly Requirement[];
}

function selects({ matchLabels, matchExpressions = [] }: Selector, { metadata: { labels } }: PodReport): boolean {
  const holds = ({ key, operator, values }: Requirement) => {
    const value = own(labels, key);
    return (value !== undefined && (values?.includes(value) ?? true)) === (operator === "In" || operator === "Exists");
  };
  return entries(matchLabels).every(([key, value]) => own(labels, key) === value) && matchExpressions.every(holds);
}

/** Whether a policy admits fewer than the one in force. */
export function admitsFewer(planned: readonly TrafficPeer[], inForce: readonly TrafficPeer[] | undefined): boolean {
  return inForce?.some((peer) => !planned.some((it) => canonical(it) === canonical(peer))) ?? true;
}

/** Pods that others' policies isolate already lose nothing, since policies only add what is allowed. */
export function shutOutByIsolation(
  pods: readonly PodReport[],
  services: readonly Selector[],
  isolated: readonly Selector[],
): string[] {
  const serves = (pod: PodReport) =>
    pod.spec.containers.some(({ ports }) => ports?.length) || services.some((it) => selects(it, pod));
  const exposed = pods.filter(
    (pod) => !pod.spec.hostNetwork && serves(pod) && !isolated.some((it) => selects(it, pod)),
  );
  return naming(
    exposed,
    (names) => `The network policy cuts ${names} off at once from all that allowFrom does not name.`,
  );
}
