/** Refuses a request that the project's quota or queue would never admit. */
import { getOwn } from "../../base/data";
import { exceeds, rounded, sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import { amountOf, formatBytes } from "../../kubernetes/quantity";
import { quotaKey } from "../gpu/offers";
import type { Pool } from "../gpu/pool";
import { isGpuResource } from "../gpu/resource-names";
import type { Grant } from "../quota/quota";
import type { WorkloadContext } from "./request";

/** What all of a request's pods need together, by resource. */
export type Needs = Readonly<Record<string, number>>;

const inUnits = (resource: string, amount: number) =>
  resource === "memory" ? formatBytes(amount) : String(rounded(amount));

function checkQueue(
  resource: string,
  needed: number,
  pool: Pool | undefined,
  { tenant }: WorkloadContext,
  subject: string,
  report: ProblemReport,
): void {
  if (!tenant?.plan.queue || !isGpuResource(resource)) return;
  const { shares, quota, enforced } = tenant.plan;
  const isHere = (it: Pick<Grant, "resource" | "pool">) => it.resource === resource && it.pool?.name === pool?.name;
  const total = (grants: readonly Pick<Grant, "resource" | "pool" | "amount">[]) =>
    sum(grants.filter(isHere).map(({ amount }) => amount));
  const own = total(quota.grants);
  const limit = pool
    ? own + (shares.find(isHere)?.mayBorrow ?? 0)
    : amountOf(getOwn(enforced, quotaKey(resource)) ?? 0);
  const most = Math.min(limit, tenant.cohort ? total(tenant.cohort) : Infinity);
  const granted = `The project is granted ${own} of ${resource}${pool ? ` in pool ${pool.name}` : ""}`;
  if (needed > most) {
    const borrowed = most > own ? ` and can borrow ${most - own} more` : "";
    report.error(
      `${granted}${borrowed}, and ${subject} needs ${needed}.`,
      "Ask for less, or have the platform team raise it.",
    );
  } else if (needed > own)
    report.warn(
      `${granted}, and ${subject} needs ${needed}. It starts only while others' GPUs are idle, and is evicted when they need them.`,
      "Save checkpoints, or ask for less.",
    );
}

/** `pools` are those that may take the request. `subject` names it in messages. */
export function checkAdmission(
  needs: Needs,
  pools: readonly Pool[],
  context: WorkloadContext,
  subject: string,
  report: ProblemReport,
): void {
  const { shares = [], enforced = {}, queue } = context.tenant?.plan ?? {};
  const roomIn = (pool: Pool) =>
    sum(shares.filter((it) => it.pool === pool && it.resource in needs).map((it) => it.amount + it.mayBorrow));
  const roomiest = shares.length > 0 ? pools.toSorted((a, b) => roomIn(b) - roomIn(a))[0] : undefined;
  for (const [resource, needed] of Object.entries(needs)) {
    const granted = getOwn(
      enforced,
      resource === "pods" || resource === "services" || resource.startsWith("limits.") ? resource : quotaKey(resource),
    );
    if (queue && isGpuResource(resource) && (roomiest || needed <= amountOf(granted ?? 0)))
      checkQueue(resource, needed, roomiest, context, subject, report);
    else if (granted !== undefined && exceeds(needed, amountOf(granted)))
      report.error(
        `The project's quota of ${resource} is ${granted}, and ${subject} needs ${inUnits(resource.replace("limits.", ""), needed)}.`,
        "Raise it, or ask for less.",
      );
  }
}
