/** What has a job's pods start together, close to each other, and on one rack's NVLink. */
import { count, quote, suggest } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { computeDomain, NVLINK_LEVEL } from "../fabric/compute-domains";
import type { Pool } from "../gpu/pool";
import { HOSTNAME_LEVEL, isPlacedByKueue, levelsOf, TOPOLOGY_ANNOTATIONS } from "../scheduling/topology";
import { gangAffinity } from "./affinity";
import { placingScheduler } from "./pod";
import type { Manifest, ManifestRequest, TenantContext } from "./request";

export interface GangPlan {
  readonly annotations: Record<string, string>;
  readonly affinity: object;
  /** What must exist before the job. */
  readonly objects: Manifest[];
  /** The ResourceClaimTemplate of its ComputeDomain. */
  readonly channel?: string;
}

export const NO_GANG: GangPlan = { annotations: {}, affinity: {}, objects: [] };

export type GangRequest = ManifestRequest & Required<Pick<ManifestRequest, "name" | "nodes" | "count">>;

/** On each pod of a printed workload, with its name. */
export const NAME_LABEL = "app.kubernetes.io/name";

function checkRacks(
  { nodes, count: cards, racks }: GangRequest,
  pool: Pool,
  isPlaced: boolean,
  report: ProblemReport,
): void {
  const { nvlinkDomain, gpus, name } = pool;
  const here = report.at("racks");
  if (!nvlinkDomain)
    return racks === undefined ? undefined : here.error(`Pool ${quote(name)} has no NVLink racks.`, "Remove this.");
  const parts = racks ?? 1;
  if (cards !== gpus?.count)
    report
      .at("count")
      .error("A node serves one ComputeDomain, so a job's pods take whole nodes here.", `Ask for ${gpus?.count}.`);
  if (parts > 1 && !isPlaced)
    here.error("Only Kueue can divide a job among racks, and it does not place this pool's.", "Remove this.");
  else if (nodes % parts !== 0)
    here.error(`${count(nodes, "node")} do not divide into ${parts} equal parts.`, "Change one of the two.");
  else if (nodes / parts > nvlinkDomain)
    report
      .at("nodes")
      .error(
        `An NVLink rack of pool ${quote(name)} has ${count(nvlinkDomain, "node")}, not ${nodes / parts}.`,
        `Ask for fewer${isPlaced ? ", or set racks to divide the job, whose parts then talk over the fabric" : ""}.`,
      );
}

/** Preferring the node has Kueue try each level upwards, and names none that an edit of the topology could remove. */
function topologyAnnotations(
  { nodes, racks = 1, within }: GangRequest,
  levels: readonly string[],
  pool: Pool,
): Record<string, string> {
  const { preferred, required, sliceLevel, sliceSize } = TOPOLOGY_ANNOTATIONS;
  if (racks > 1)
    return {
      ...(within === undefined ? { [preferred]: NVLINK_LEVEL } : { [required]: within }),
      [sliceLevel]: NVLINK_LEVEL,
      [sliceSize]: String(nodes / racks),
    };
  const narrowest = levels.findLast((it) => it === within || (pool.nvlinkDomain && it === NVLINK_LEVEL));
  return narrowest === undefined ? { [preferred]: HOSTNAME_LEVEL } : { [required]: narrowest };
}

export function planGang(request: GangRequest, pool: Pool, context: TenantContext, report: ProblemReport): GangPlan {
  const { name, nodes, within, racks = 1, priorityClass } = request;
  const { bundleFacts, clusterGpus, tenant } = context;
  const { namespace } = tenant;
  const isPlaced = isPlacedByKueue(pool, bundleFacts, clusterGpus);
  const levels = levelsOf(pool, bundleFacts).filter((it) => it !== HOSTNAME_LEVEL);
  const allowed = racks > 1 ? levels.slice(0, levels.indexOf(NVLINK_LEVEL)) : levels;
  if (within !== undefined && !allowed.includes(within))
    report.at("within").error(`${quote(within)} is no level that could hold this job.`, suggest(within, allowed));
  checkRacks(request, pool, isPlaced, report);
  const gang = { name, namespace, project: context.firstName ?? context.project, pods: nodes, priorityClass };
  const ofScheduler = placingScheduler([pool], context)?.planGang?.(gang);
  if (!ofScheduler && !tenant.plan.queue)
    report.warn(
      "This cluster starts a job's pods one by one, so a job that does not fit holds GPUs while it waits.",
      "Have the platform team set queueing: kueue, and topology.",
    );
  const required = levels.filter((it) => it === within || (pool.nvlinkDomain && it === NVLINK_LEVEL));
  return {
    annotations: { ...ofScheduler?.annotations, ...(isPlaced && topologyAnnotations(request, levels, pool)) },
    affinity: isPlaced || levels.length === 0 ? {} : gangAffinity({ [NAME_LABEL]: name }, levels, required),
    objects: [...(ofScheduler?.objects ?? []), ...(pool.nvlinkDomain ? [computeDomain(name, namespace)] : [])],
    channel: pool.nvlinkDomain ? name : undefined,
  };
}
