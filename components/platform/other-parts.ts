import type * as pulumi from "@pulumi/pulumi";
import { getOwn } from "../../src/base/data";
import { childName } from "../../src/base/names";
import { firstName } from "../../src/base/renaming";
import type { Need } from "../../src/platform/parts";
import type { ConnectionTransforms } from "../connection/connection";
import { PartOutputs } from "../kit/part-outputs";
import type { Region } from "../region";
import type { PlatformArgs } from "./platform";
import { OtherPartCluster, OtherPartNetwork } from "./references";
import type { Scope } from "./scope";

/** What a stack reads from the other parts of a split platform. It is empty for a platform in one stack. @internal */
export class OtherParts {
  private readonly outputs: ReadonlyMap<string, PartOutputs>;

  constructor(
    private readonly scope: Scope,
    outputsOf: PlatformArgs["outputsOf"],
  ) {
    const parts = [...new Set(scope.needs.map(({ part }) => part))];
    this.outputs = new Map(parts.map((part) => [part, new PartOutputs(part, outputsOf?.(part))]));
  }

  /** Set for a region that another part owns. */
  outputsFor(region: string): PartOutputs | undefined {
    const need = this.scope.needs.find(({ section, name }) => section === "networks" && this.regionOf(name) === region);
    return need && this.outputs.get(need.part);
  }

  networks(regions: Readonly<Record<string, Region>>): Record<string, OtherPartNetwork> {
    const { networks = {} } = this.scope.whole;
    const regionOf = (name: string) => getOwn(regions, this.regionOf(name)) as Region;
    return this.each("networks", (name, outputs) => new OtherPartNetwork(name, networks, regionOf(name), outputs));
  }

  /** Each with its pools and its bundle's settings, as the file has them. */
  clusters(platformName: string, parent: pulumi.Resource, transform: ConnectionTransforms) {
    const { whole, poolFacts, sites } = this.scope;
    return this.each("clusters", (name, outputs) => {
      const spec = getOwn(whole.clusters, name) ?? {};
      const pools = getOwn(poolFacts, name) ?? [];
      const site = getOwn(sites, name);
      const child = childName(platformName, firstName(name, spec.renamedFrom));
      const cluster = new OtherPartCluster(child, name, spec, { pools, fabric: site?.fabric }, outputs, transform, {
        parent,
      });
      return { cluster, pools, bundle: site?.bundleFacts };
    });
  }

  private regionOf(network: string): string {
    return getOwn(this.scope.whole.networks, network)?.region ?? "";
  }

  private each<T>(wanted: Need["section"], refer: (name: string, outputs: PartOutputs) => T): Record<string, T> {
    const needs = this.scope.needs.filter(({ section }) => section === wanted);
    return Object.fromEntries(
      needs.map(({ name, part }) => [name, refer(name, this.outputs.get(part) as PartOutputs)]),
    );
  }
}
