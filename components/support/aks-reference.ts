import { planExistingHost } from "../../src/model/azure/pool-host";
import type { Report } from "../../src/model/problems";
import { matching } from "../../src/model/schema/values";
import type { GpuPoolSpec } from "../../src/model/spec";
import { checkedRegion } from "../network";
import type { Region } from "../region";
import { parseArguments } from "./arguments";

/** An AKS cluster that this library did not build. */
export interface AksClusterFacts {
  /** With the cluster's group as its `azure.resourceGroup`. */
  readonly region: Region;
  /** The cluster's name in Azure. Changing it replaces the pool. */
  readonly name: string;
}

const clusterName = matching(/^[A-Za-z0-9]([\w-]{0,61}[A-Za-z0-9])?$/, "the name of an AKS cluster");

/**
 * `report` stands at the pool.
 * @internal
 */
export function referToAks(given: AksClusterFacts, isBuiltHere: boolean, pool: GpuPoolSpec, report: Report) {
  const here = report.at("aksCluster");
  if (isBuiltHere) return here.error("The cluster is built here, and makes its own pools.", "Remove this.");
  const region = checkedRegion(given.region, here.at("region"));
  const name = parseArguments(clusterName, given.name, here.at("name"));
  if (region && !region.plan.azure?.resourceGroup)
    return here.at("region").error("It names no Azure resource group.", "Set azure.resourceGroup to the cluster's.");
  if (!region || name === undefined) return undefined;
  const aks = planExistingHost(name, region.plan, pool, report);
  return { plan: { aks }, builder: region.cloud.poolsOf?.(aks) };
}
