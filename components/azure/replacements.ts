import type * as pulumi from "@pulumi/pulumi";
import type { PlannedPool } from "../../src/model/cluster-pool";
import type { InputsOf } from "../../src/providers/resource";
import type { Children } from "./children";

type Reach = Pick<InputsOf<"MachineReplacement">, "subscriptionId" | "resourceGroup" | "cluster" | "access">;

/** Declares a pool's `replace`. Each comes after the cluster's `writes` so far, and joins them. */
export function declareReplacements(
  children: Children,
  { agentPool, pool, maintenance }: PlannedPool,
  reach: Reach,
  writes: pulumi.Resource[],
): void {
  if (!agentPool) return;
  for (const node of agentPool.replace) {
    const inputs = {
      ...reach,
      node,
      pool: pool.label,
      agentPool: agentPool.azureName,
      count: agentPool.isAutoscaled ? undefined : agentPool.min,
      drainSeconds: maintenance.drainSeconds,
    };
    writes.push(children.dynamic("MachineReplacement", inputs, { after: [...writes] }, node));
  }
}
