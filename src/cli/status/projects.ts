/** Asks clusters about a project's quotas, datasets and queues. */
import type { V1ObjectMeta } from "../../clients/kubernetes/api";
import { entries, own, sum } from "../../model/data";
import { Failure } from "../../model/failure";
import { KUEUE_API } from "../../model/kueue";
import { DATASET_LABEL, TENANT_OBJECT } from "../../model/labels";
import { safeName } from "../../model/names";
import { isReady } from "../../model/node";
import type { PlaceSummary, RecordedComponent } from "../../model/record";
import { activityFindings, broken, degraded, type Conditioned, type Finding } from "../../model/status/findings";
import { extendedResourceIn } from "../../model/tenancy/quota";
import { amountOf, exceeds } from "../../model/units";
import type { LiveClusters } from "../live-clusters";

export interface GpuUse {
  readonly project: string;
  readonly cluster: string;
  readonly resource: string;
  readonly granted: number;
  /** Beyond what is granted, where the project has a queue. */
  readonly mayBorrow?: number;
  /** By the cluster's ready, open nodes. Both are null while it cannot be asked. */
  readonly offered: number | null;
  readonly used: number | null;
}

interface Listed<Status> {
  readonly metadata: V1ObjectMeta;
  readonly status?: Status;
}

type Quota = Listed<Partial<Record<"hard" | "used", Record<string, string>>>>;

export class ProjectProbes {
  constructor(private readonly live: LiveClusters) {}

  async findings({ summary: { clusters = [], namespace } }: RecordedComponent): Promise<Finding[]> {
    const parts = clusters.flatMap((place) => [
      this.quota(place, namespace),
      this.datasets(place, namespace),
      this.queue(place),
    ]);
    return (await Promise.all(parts)).flat();
  }

  async gpuUse({ name: project, summary }: RecordedComponent): Promise<GpuUse[]> {
    const uses = (summary.clusters ?? []).map(async ({ cluster, quota, queue }) => {
      const live = await Promise.all([this.live.nodes(cluster), this.quotaIn(cluster, summary.namespace)]).catch(
        (error: unknown) => {
          if (!(error instanceof Failure)) throw error;
        },
      );
      const nodes = live?.[0].filter((node) => isReady(node) && !node.spec?.unschedulable);
      return entries(quota).flatMap(([key, amount]) => {
        const [resource, granted] = [extendedResourceIn(key), amountOf(amount)];
        const mayBorrow = queue && amountOf(own(queue.borrowing, key) ?? 0);
        if (resource === undefined || (granted === 0 && !mayBorrow)) return [];
        const offered = nodes
          ? sum(nodes.map(({ status }) => amountOf(own(status?.allocatable, resource) ?? 0)))
          : null;
        const used = live ? amountOf(own(live[1]?.status?.used, key) ?? 0) : null;
        return { project, cluster, resource, offered, granted, mayBorrow, used };
      });
    });
    return (await Promise.all(uses)).flat();
  }

  private async quotaIn(cluster: string, namespace: string | undefined): Promise<Quota | undefined> {
    const quotas = await this.live.list<Quota>(
      cluster,
      `/api/v1/resourcequotas?fieldSelector=metadata.name=${TENANT_OBJECT}`,
    );
    return quotas.find(({ metadata }) => metadata.namespace === namespace);
  }

  private async quota({ cluster }: PlaceSummary, namespace: string | undefined): Promise<Finding[]> {
    const found = await this.quotaIn(cluster, namespace);
    if (!found)
      return [broken(`Its quota on ${cluster} is gone, or its whole namespace. Run \`pulumi up --refresh\`.`)];
    return entries(found.status?.hard).flatMap(([key, limit]) => {
      const used = own(found.status?.used, key) ?? "0";
      if (!exceeds(amountOf(used), amountOf(limit))) return [];
      return degraded(
        `It uses ${used} of ${key} on ${cluster}, above its quota of ${limit}, so a pod that restarts is refused.`,
      );
    });
  }

  private async datasets({ cluster, datasets }: PlaceSummary, namespace: string | undefined): Promise<Finding[]> {
    if (!datasets) return [];
    const claims = await this.live.list<Listed<{ phase: string }>>(
      cluster,
      "/api/v1/persistentvolumeclaims",
      DATASET_LABEL,
    );
    return datasets.flatMap(({ name }) => {
      const claim = claims.find(({ metadata }) => metadata.namespace === namespace && metadata.name === safeName(name));
      const phase = claim?.status?.phase ?? "gone";
      const remedy = "Delete its PersistentVolume, which holds no data, and run `pulumi up --refresh`.";
      return phase === "Bound" ? [] : broken(`Its claim for dataset ${name} on ${cluster} is ${phase}. ${remedy}`);
    });
  }

  private async queue({ cluster, queue }: PlaceSummary): Promise<Finding[]> {
    if (!queue) return [];
    const queues = await this.live.list<Conditioned>(cluster, `/apis/${KUEUE_API}/clusterqueues`);
    return activityFindings(`Its queue on ${cluster}`, queue.name, queues);
  }
}
