/** Holds a plan against the cluster as Azure has it now. */
import { quote } from "../problems";
import { SYSTEM_POOL, type AksPlan } from "./cluster";
import { NODE_POOL_LABEL } from "./labels";
import type { AgentPoolPlan } from "./pool";
import type { PoolHost } from "./pool-host";
import { isOlder, MAX_POOL_LAG, minorOf } from "./versions";

export interface LivePool {
  readonly name: string;
  readonly vmSize?: string;
  readonly count?: number;
  readonly availabilityZones?: readonly string[];
  readonly nodeTaints?: readonly string[];
  readonly nodeLabels?: Readonly<Record<string, string>>;
  readonly currentOrchestratorVersion?: string;
  readonly provisioningState?: string;
}

export interface LiveCluster {
  readonly currentKubernetesVersion?: string;
  readonly powerState?: { readonly code?: string };
  readonly aadProfile?: object;
  readonly agentPoolProfiles?: readonly LivePool[];
}

function versionProblem(
  { version }: AksPlan,
  { currentKubernetesVersion: running = version, agentPoolProfiles = [] }: LiveCluster,
): string | undefined {
  if (isOlder(version, running))
    return `It runs Kubernetes ${running}, and there is no downgrade to ${version}. Keep ${running}.`;
  if (minorOf(version) - minorOf(running) > 1)
    return `It runs Kubernetes ${running}, and ${version} would skip a minor. Upgrade to 1.${minorOf(running) + 1} first.`;
  const behind = agentPoolProfiles.find(
    (it) => minorOf(version) - minorOf(it.currentOrchestratorVersion ?? version) > MAX_POOL_LAG,
  );
  return (
    behind &&
    `Agent pool ${behind.name} would be more than ${MAX_POOL_LAG} minors behind. Upgrade it first${behind.name === SYSTEM_POOL ? ", with `az aks nodepool upgrade`" : ""}.`
  );
}

export function clusterProblem(plan: AksPlan, live: LiveCluster): string | undefined {
  if (live.powerState?.code === "Stopped") return "It is stopped, and then takes no change. Run `az aks start`.";
  if (live.aadProfile && !plan.entra) return "AKS cannot turn Entra off again. Put aks.entra back.";
  return plan.isVersionFloating ? undefined : versionProblem(plan, live);
}

export function systemPoolWarning(
  { systemPool: { size, count, zones, isReserved } }: AksPlan,
  live: LiveCluster,
): string | undefined {
  const pool = live.agentPoolProfiles?.find(({ name }) => name === SYSTEM_POOL);
  const declared = [size.name.toLowerCase(), count, zones, isReserved];
  const real = [
    pool?.vmSize?.toLowerCase(),
    pool?.count,
    pool?.availabilityZones?.toSorted() ?? [],
    Boolean(pool?.nodeTaints?.length),
  ];
  if (!pool || declared.join() === real.join()) return undefined;
  return `aks.systemPool counts only when the cluster is made, and the pool has ${pool.count} of ${pool.vmSize}. Change it with \`az aks nodepool\`, or put the setting back.`;
}

export function poolProblem(plan: AgentPoolPlan, cluster: PoolHost, live: LiveCluster | undefined): string | undefined {
  const pool = live?.agentPoolProfiles?.find(({ name }) => name === plan.azureName);
  if (!pool)
    return plan.isStopped
      ? "AKS can only stop a pool that runs. Let this run make it with power: on, and stop it in the next."
      : undefined;
  const running = pool.currentOrchestratorVersion ?? plan.version;
  return !cluster.isVersionFloating && isOlder(plan.version, running)
    ? `It runs Kubernetes ${running}, and there is no downgrade to ${plan.version}. Keep ${running}.`
    : undefined;
}

/** The pools that gpu-provisioner made, and whose claim is gone. */
export function leftoverPools({ agentPoolProfiles = [] }: LiveCluster, claims: readonly string[]): string[] {
  const isLeft = ({ name, nodeLabels = {}, provisioningState }: LivePool) =>
    NODE_POOL_LABEL in nodeLabels && !claims.includes(name) && provisioningState !== "Deleting";
  return agentPoolProfiles.filter(isLeft).map(({ name }) => name);
}

export function removalProblem(
  asked: readonly string[],
  leftovers: readonly string[],
  { agentPoolProfiles = [] }: LiveCluster,
): string | undefined {
  const inUse = agentPoolProfiles.find(
    ({ name, provisioningState }) =>
      asked.includes(name) && !leftovers.includes(name) && provisioningState !== "Deleting",
  );
  return (
    inUse && `Agent pool ${quote(inUse.name)} is not left over from a claim. Take it out of aks.removeLeftoverPools.`
  );
}
