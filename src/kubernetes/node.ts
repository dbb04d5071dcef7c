export interface LiveTaint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

export interface NodeCondition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

/** What we read of a Kubernetes node. */
export interface KubeNode {
  readonly metadata?: {
    readonly name?: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string>;
    readonly creationTimestamp?: Date | string;
  };
  readonly spec?: { readonly unschedulable?: boolean; readonly taints?: readonly LiveTaint[] };
  readonly status?: {
    readonly allocatable?: Record<string, string>;
    readonly conditions?: readonly NodeCondition[];
  };
}

export const nameOf = ({ metadata }: KubeNode): string => metadata?.name ?? "";

export const taintText = ({ key, value, effect }: LiveTaint): string => `${key}${value ? `=${value}` : ""}:${effect}`;

export const isReady = ({ status }: KubeNode): boolean =>
  status?.conditions?.some((it) => it.type === "Ready" && it.status === "True") ?? false;

export const CONTROL_PLANE_LABEL = "node-role.kubernetes.io/control-plane";

export const isControlPlane = (node: KubeNode): boolean => node.metadata?.labels?.[CONTROL_PLANE_LABEL] !== undefined;

/** The faults that NVSentinel reports. Its conditions have many types, but one form of reason. */
export const faultsOf = ({ status }: KubeNode): NodeCondition[] =>
  status?.conditions?.filter((it) => it.status === "True" && it.reason === `${it.type}IsNotHealthy`) ?? [];

/** Whether NVSentinel wants the node cordoned. To uncordon it would cancel that. */
export const isQuarantined = ({ metadata }: KubeNode): boolean =>
  metadata?.annotations?.quarantineHealthEvent !== undefined;
