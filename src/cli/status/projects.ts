/** Checks a project's quotas, datasets and queues. */
import { getOwn, mapValues, sortedEntries } from "../../base/data";
import { Failure } from "../../base/failure";
import { safeName } from "../../base/names";
import { exceeds, sum } from "../../base/numbers";
import type { V1ObjectMeta } from "../../clients/kubernetes/api";
import { DATASET_LABEL, POOL_LABEL, TENANT_OBJECT } from "../../kubernetes/labels";
import { isReady, type KubeNode } from "../../kubernetes/node";
import { amountOf } from "../../kubernetes/quantity";
import { deviceClassIn } from "../../model/quota/device-classes";
import { type LiveQuota, otherQuotaWarning } from "../../model/quota/other-quotas";
import { extendedResourceIn } from "../../model/quota/quota";
import { flavorName } from "../../model/scheduling/flavors";
import { KUEUE_API } from "../../model/scheduling/kueue-objects";
import { NO_TOPOLOGY_QUEUE } from "../../model/scheduling/pool-queues";
import type { StackCluster } from "../../state/clusters";
import type { Deployment } from "../../state/deployment";
import type { RecordedComponent } from "../../state/record";
import type { NamespaceSummary } from "../../state/summary";
import { pathOfKind } from "../../status/drift";
import { activityFindings, broken, type Conditioned, degraded, type Finding, REFRESH } from "../../status/findings";
import { probe } from "../../status/probe";
import { isSelectedBy } from "../../status/selected-nodes";
import type { LiveClusters } from "../live-clusters";

export interface GpuUse {
  readonly project: string;
  readonly cluster: string;
  readonly resource: string;
  /** Set where quota is by pool. */
  readonly pool?: string;
  readonly granted: number;
  /** On top of `granted`. Set if the project has a queue. */
  readonly mayBorrow?: number;
  /**
   * What the cluster's ready, schedulable nodes offer. Null for a device class. Like `used`, null if the cluster is
   * unreachable.
   */
  readonly offered: number | null;
  readonly used: number | null;
}

interface Listed<Status> {
  readonly metadata: V1ObjectMeta;
  readonly status?: Status;
}

type Quota = Listed<Partial<Record<"hard" | "used", Record<string, string>>>>;

type LiveQueue = Listed<{
  readonly flavorsReservation?: readonly { name: string; resources: readonly { name: string; total: string }[] }[];
}>;

const CLUSTER_QUEUES = `/apis/${KUEUE_API}/clusterqueues`;

const offeredBy = (nodes: readonly KubeNode[], resource: string) =>
  sum(nodes.map(({ status }) => amountOf(getOwn(status?.allocatable, resource) ?? 0)));

interface ProjectInCluster extends NamespaceSummary {
  readonly at: StackCluster;
  readonly namespace?: string;
}

export class ProjectProbes {
  constructor(
    private readonly deployment: Deployment,
    private readonly live: LiveClusters,
  ) {}

  async findings(component: RecordedComponent): Promise<Finding[]> {
    const parts = this.clustersOf(component).map((inCluster) =>
      probe(async () =>
        (
          await Promise.all([
            this.quota(inCluster),
            this.otherQuotas(inCluster),
            this.datasets(inCluster),
            this.queue(inCluster),
          ])
        ).flat(),
      ),
    );
    return (await Promise.all(parts)).flat();
  }

  async gpuUse(component: RecordedComponent): Promise<GpuUse[]> {
    const project = component.name;
    const uses = this.clustersOf(component).map(async (inCluster) => {
      const { cluster, quota, queue, at } = inCluster;
      const live = await Promise.all([this.live.nodes(at), this.quotaIn(inCluster)]).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
      });
      const nodes = live?.[0].filter((node) => isReady(node) && !node.spec?.unschedulable);
      if (inCluster.pools) return this.poolUse(project, inCluster, nodes);
      return sortedEntries(quota).flatMap(([key, amount]) => {
        const deviceClass = deviceClassIn(key);
        const resource = deviceClass ? `deviceClass/${deviceClass}` : extendedResourceIn(key);
        const granted = amountOf(amount);
        const mayBorrow = queue && amountOf(getOwn(queue.borrowing, key) ?? 0);
        if (resource === undefined || (granted === 0 && !mayBorrow)) return [];
        const offered = nodes && !deviceClass ? offeredBy(nodes, resource) : null;
        const used = live ? amountOf(getOwn(live[1]?.status?.used, key) ?? 0) : null;
        return { project, cluster, resource, offered, granted, mayBorrow, used };
      });
    });
    return (await Promise.all(uses)).flat();
  }

  /** `nodes` is undefined if the cluster is unreachable. */
  private async poolUse(
    project: string,
    inCluster: ProjectInCluster,
    nodes: readonly KubeNode[] | undefined,
  ): Promise<GpuUse[]> {
    const { cluster, at, pools = [], queue } = inCluster;
    const queues =
      nodes &&
      (await this.live.list<LiveQueue>(at, CLUSTER_QUEUES).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
      }));
    const reserved = queues
      ?.filter(({ metadata }) => metadata.name === queue?.name || metadata.name === queue?.noTopology?.name)
      .flatMap(({ status }) => status?.flavorsReservation ?? []);
    return pools.map(({ pool, label, resource, amount, mayBorrow }) => {
      const summary = this.deployment.components.find(
        (it) => it.kind === "pool" && it.name === `${cluster}/${pool}`,
      )?.summary;
      const members = nodes?.filter(
        (node) =>
          getOwn(node.metadata?.labels, POOL_LABEL) === label || (summary?.selector && isSelectedBy(summary, node)),
      );
      const totals = reserved
        ?.filter(({ name }) => name === flavorName({ label }))
        .flatMap(({ resources }) => resources.filter(({ name }) => name === resource));
      const used = totals ? sum(totals.map(({ total }) => amountOf(total))) : null;
      return {
        project,
        cluster,
        resource,
        pool,
        offered: members ? offeredBy(members, resource) : null,
        granted: amount,
        mayBorrow,
        used,
      };
    });
  }

  private clustersOf(component: RecordedComponent): ProjectInCluster[] {
    const { clusters = [], namespace } = component.summary;
    return clusters.map((it) => ({ ...it, namespace, at: this.deployment.clusterOf(component, it.cluster) }));
  }

  private async quotaIn({ at, namespace }: ProjectInCluster): Promise<Quota | undefined> {
    const quotas = await this.live.list<Quota>(at, pathOfKind("ResourceQuota"));
    return quotas.find(({ metadata }) => metadata.namespace === namespace && metadata.name === TENANT_OBJECT);
  }

  /** A missing quota is reported by the drift probes. */
  private async quota(inCluster: ProjectInCluster): Promise<Finding[]> {
    const { cluster } = inCluster;
    const found = await this.quotaIn(inCluster);
    if (!found) return [];
    return sortedEntries(found.status?.hard).flatMap(([key, limit]) => {
      const used = getOwn(found.status?.used, key) ?? "0";
      if (!exceeds(amountOf(used), amountOf(limit))) return [];
      return degraded(
        `It uses ${used} of ${key} on ${cluster}, above its quota of ${limit}, so a pod that restarts is refused.`,
      );
    });
  }

  private async otherQuotas({ at, cluster, namespace, quota }: ProjectInCluster): Promise<Finding[]> {
    const quotas = await this.live.list<LiveQuota>(at, pathOfKind("ResourceQuota"));
    return quotas
      .filter(({ metadata }) => metadata.namespace === namespace)
      .flatMap((it) => otherQuotaWarning(it, mapValues(quota, String), cluster) ?? [])
      .map(degraded);
  }

  private async datasets({ cluster, at, namespace, datasets }: ProjectInCluster): Promise<Finding[]> {
    if (!datasets) return [];
    const claims = await this.live.list<Listed<{ phase: string }>>(at, "/api/v1/persistentvolumeclaims", DATASET_LABEL);
    return datasets.flatMap(({ name }) => {
      const claim = claims.find(({ metadata }) => metadata.namespace === namespace && metadata.name === safeName(name));
      const phase = claim?.status?.phase ?? "gone";
      return phase === "Bound" ? [] : broken(`Its claim for dataset ${name} on ${cluster} is ${phase}. ${REFRESH}`);
    });
  }

  private async queue({ cluster, at, queue }: ProjectInCluster): Promise<Finding[]> {
    if (!queue) return [];
    const queues = await this.live.list<Conditioned>(at, CLUSTER_QUEUES);
    return [
      ...activityFindings(`Its queue on ${cluster}`, queue.name, queues),
      ...(queue.noTopology
        ? activityFindings(`Its queue ${NO_TOPOLOGY_QUEUE} on ${cluster}`, queue.noTopology.name, queues)
        : []),
    ];
  }
}
