/** The whole pod template of a printed workload. */
import { getOwn, mapValues, sortedEntries } from "../../base/data";
import { safeName } from "../../base/names";
import { amountOf } from "../../kubernetes/quantity";
import type { Pool } from "../gpu/pool";
import { QUEUE_LABEL } from "../scheduling/kueue-objects";
import { commandOf, DEFAULT_IMAGE } from "./commands";
import { type GangPlan, type GangRequest, NAME_LABEL } from "./gang";
import type { TenantContext, Workload } from "./request";

const MASTER_PORT = "29500";
const NON_ROOT_USER = 1000;

/** torchrun takes its options from the variables with `PET_`. The others are what most launchers read. */
export function rendezvousEnv({ nodes, count }: GangRequest, master: string): object[] {
  const value = (name: string, text: string | number) => ({ name, value: String(text) });
  const index = { fieldRef: { fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']" } };
  return [
    ...["", "PET_"].flatMap((prefix) => [
      value(`${prefix}MASTER_ADDR`, master),
      value(`${prefix}MASTER_PORT`, MASTER_PORT),
      value(`${prefix}NNODES`, nodes),
      { name: `${prefix}NODE_RANK`, valueFrom: index },
    ]),
    value("PET_NPROC_PER_NODE", count),
  ];
}

function fabricEnv({ kind, rdma }: GangRequest, { tenant }: TenantContext): object[] {
  // Naming the transport turns NCCL's silent fallback to TCP into an error.
  const ofTest = kind === "nccl-test" && { NCCL_DEBUG: "WARN", ...(rdma && { NCCL_NET: "IB" }) };
  return sortedEntries({ ...(rdma && tenant.ncclEnv), ...ofTest }).map(([name, value]) => ({ name, value }));
}

function securityContextOf(
  { rdma }: GangRequest,
  pool: Pool,
  { tenant: { podSecurity } }: TenantContext,
): object | undefined {
  if (podSecurity === "privileged")
    return rdma && !pool.unlimitedMemlock ? { capabilities: { add: ["IPC_LOCK"] } } : undefined;
  if (podSecurity !== "restricted") return undefined;
  return {
    runAsNonRoot: true,
    runAsUser: NON_ROOT_USER,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    seccompProfile: { type: "RuntimeDefault" },
  };
}

/** A limit is set where a quota demands one, or where the project's default would be below the request. */
export function computeResources({ requests: wanted }: GangRequest, { tenant }: TenantContext) {
  const requests = mapValues({ ...wanted }, String);
  const { limits: defaults } = tenant.containerDefaults;
  const needsLimit = (kind: string, amount: string) => {
    const usual = getOwn(defaults, kind);
    return usual === undefined
      ? Object.hasOwn(tenant.plan.enforced, `limits.${kind}`)
      : amountOf(amount) > amountOf(usual);
  };
  const all = sortedEntries({ ...tenant.containerDefaults.requests, ...requests });
  return { requests, limits: Object.fromEntries(all.filter(([kind, amount]) => needsLimit(kind, amount))) };
}

export interface TemplateParts {
  readonly pod: Workload;
  readonly pool: Pool;
  readonly gang: GangPlan;
  readonly env: readonly object[];
}

export function podTemplate(request: GangRequest, { pod, pool, gang, env }: TemplateParts, context: TenantContext) {
  const { requests, limits } = computeResources(request, context);
  const datasets = context.tenant.plan.mounts.map(({ name, access }) => ({
    volume: safeName(`dataset-${name}`),
    claimName: safeName(name),
    name,
    readOnly: access === "readOnly" || undefined,
  }));
  const variables = [
    ...env,
    ...fabricEnv(request, context),
    // That user has no home in most images.
    ...(context.tenant.podSecurity === "restricted" ? [{ name: "HOME", value: "/tmp" }] : []),
  ];
  const container = {
    name: "main",
    image: request.image ?? DEFAULT_IMAGE,
    command: commandOf(request),
    env: variables.length > 0 ? variables : undefined,
    resources: {
      requests: Object.keys(requests).length > 0 ? requests : undefined,
      limits: { ...limits, ...pod.resources.limits },
      claims: gang.channel && [{ name: "nvlink" }],
    },
    securityContext: securityContextOf(request, pool, context),
    volumeMounts: [
      { name: "shm", mountPath: "/dev/shm" },
      ...datasets.map(({ volume, name, readOnly }) => ({ name: volume, mountPath: `/datasets/${name}`, readOnly })),
    ],
  };
  const annotations = { ...pod.metadata.annotations, ...gang.annotations };
  // Kueue copies the queue's label from the job itself.
  const { [QUEUE_LABEL]: _, ...labels } = pod.metadata.labels;
  return {
    metadata: {
      labels: { [NAME_LABEL]: request.name, ...labels },
      annotations: Object.keys(annotations).length > 0 ? annotations : undefined,
    },
    spec: {
      containers: [container],
      volumes: [
        // The runtime's 64 MiB is too little for NCCL, and for PyTorch's data loaders.
        { name: "shm", emptyDir: { medium: "Memory" } },
        ...datasets.map(({ volume, claimName, readOnly }) => ({
          name: volume,
          persistentVolumeClaim: { claimName, readOnly },
        })),
      ],
      resourceClaims: gang.channel && [{ name: "nvlink", resourceClaimTemplateName: gang.channel }],
      ...pod.spec,
      affinity: { ...pod.spec.affinity, ...gang.affinity },
    },
  };
}
