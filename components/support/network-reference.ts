import * as pulumi from "@pulumi/pulumi";
import type { Report } from "../../src/model/problems";
import { cidr, name, section } from "../../src/model/schema/values";
import { checkedRegion, Network } from "../network";
import type { Region } from "../region";
import { parseArguments } from "./arguments";
import type { BuiltNetwork, Cloud } from "./cloud";
import { AzureSubnet } from "../../src/model/azure/subnet";
import { NetworkElsewhere } from "../parts/references";

/** A network that another stack, or someone else, made. `cidr` is its subnet's. On OpenStack that must have a router to the region's external network. */
export interface NetworkFacts {
  readonly region: Region;
  readonly id: pulumi.Input<string>;
  readonly subnetId: pulumi.Input<string>;
  readonly cidr: string;
  readonly project?: string;
}

const schema = section({ cidr, project: name.optional() });

/** @internal */
export function referToNetwork(
  given: Network | NetworkFacts | undefined,
  report: Report,
): (BuiltNetwork & { cloud: Cloud }) | undefined {
  if (given instanceof Network) return { ...given.plan, ...given.ids, cloud: given.region.cloud };
  if (given instanceof NetworkElsewhere) return { ...given.built, cloud: given.region.cloud };
  if (!given?.id || !given.subnetId)
    return report.error("This is not a network.", "Pass a Network, or { region, id, subnetId, cidr }.");
  const { region: _, id, subnetId, ...data } = given;
  const [region, facts] = [checkedRegion(given.region, report.at("region")), parseArguments(schema, data, report)];
  return (
    region &&
    facts && {
      ...facts,
      region: region.plan,
      connected: [],
      subnet: region.plan.azure && new AzureSubnet(facts.cidr),
      id: pulumi.output(id),
      subnetId: pulumi.output(subnetId),
      cloud: region.cloud,
    }
  );
}
