/** What we read of a running pod. */
import { getOwn } from "../base/data";
import { sum } from "../base/numbers";
import type { LiveTaint } from "./node";
import { amountOf } from "./quantity";

type Texts = Readonly<Record<string, string>>;

export interface Container {
  readonly resources?: { readonly requests?: Texts; readonly limits?: Texts };
  readonly restartPolicy?: string;
  readonly ports?: readonly object[];
  readonly env?: readonly { readonly name: string; readonly value?: string; readonly valueFrom?: object }[];
  readonly envFrom?: readonly { readonly prefix?: string }[];
}

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

export interface Volume {
  readonly nfs?: { readonly server: string; readonly path: string };
  readonly csi?: { readonly driver?: string; readonly volumeAttributes?: Texts };
  readonly persistentVolumeClaim?: { readonly claimName: string };
}

export interface KubePod {
  readonly metadata: {
    readonly name: string;
    readonly namespace: string;
    readonly labels?: Texts;
    readonly annotations?: Texts;
    readonly deletionTimestamp?: string;
    readonly ownerReferences?: readonly { readonly kind: string; readonly name?: string }[];
  };
  readonly spec: {
    readonly containers: readonly Container[];
    readonly initContainers?: readonly Container[];
    readonly nodeName?: string;
    readonly schedulingGates?: readonly { readonly name: string }[];
    readonly hostNetwork?: boolean;
    readonly nodeSelector?: Texts;
    readonly schedulerName?: string;
    readonly runtimeClassName?: string;
    readonly priorityClassName?: string;
    readonly tolerations?: readonly Partial<Record<"key" | "operator" | "value" | "effect", string>>[];
    readonly volumes?: readonly Volume[];
  };
}

export const podId = ({ metadata }: KubePod): string => `${metadata.namespace}/${metadata.name}`;

/** Regular and init containers. Ephemeral ones do not survive a restart. */
export const containersOf = ({ spec }: KubePod): Container[] => [...spec.containers, ...(spec.initContainers ?? [])];

export const isOwnedBy = ({ metadata }: KubePod, ...kinds: string[]): boolean =>
  metadata.ownerReferences?.some(({ kind }) => kinds.includes(kind)) ?? false;

/** A drain leaves these where they are. */
export const belongsToNode = (pod: KubePod): boolean => isOwnedBy(pod, "DaemonSet", "Node");

/** What a pod counts against a ResourceQuota's key. */
export function usageOf({ spec: { containers, initContainers = [] } }: KubePod, key: string): number {
  const [, kind, resource = ""] = /^(requests|limits)\.(.+)$/.exec(key) ?? [];
  if (kind === undefined) return key === "pods" ? 1 : 0;
  const amount = ({ resources }: Container) =>
    amountOf(getOwn(resources?.[kind as "requests" | "limits"], resource) ?? 0);
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === "Always");
  return Math.max(sum([...containers, ...sidecars].map(amount)), ...initContainers.map(amount));
}

export interface Toleration {
  readonly key?: string;
  readonly operator: string;
  readonly value?: string;
  readonly effect?: string;
}

export function tolerates(
  tolerations: readonly Partial<Toleration>[] | undefined,
  { key, value = "", effect }: LiveTaint,
): boolean {
  return (tolerations ?? []).some(
    (it) =>
      (it.effect || effect) === effect &&
      (it.key || key) === key &&
      (it.operator === "Exists" || (it.value ?? "") === value),
  );
}
