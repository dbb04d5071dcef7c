import * as pulumi from "@pulumi/pulumi";
import { planRegion, type RegionPlan } from "../src/model/cloud/region";
import { Report } from "../src/model/problems";
import { gpuModels } from "../src/model/schema/gpu";
import { regionKeys } from "../src/model/schema/region";
import { name as nameSchema, section } from "../src/model/schema/values";
import type { PlatformSpec, RegionSpec } from "../src/model/spec";
import { regionSummary } from "../src/model/summary";
import { nameOf, parseArguments, type Named } from "./support/arguments";
import { loadCloud, type Cloud, type CloudTransforms, type Tenant } from "./support/cloud";
import { Component, orStop } from "./support/component";
import type { PartOutputs } from "./parts/outputs";

export interface RegionArgs extends Named, RegionSpec, Pick<PlatformSpec, "gpuModels"> {
  /** The start of every cloud object's name. Default: the Pulumi project's and the stack's. */
  readonly platform?: string;
  readonly transform?: CloudTransforms;
  /** @internal */
  readonly elsewhere?: PartOutputs;
}

const schema = section({ ...regionKeys, platform: nameSchema.optional(), gpuModels: gpuModels.optional() });

/** A place in a cloud, with its login and machine types. Without tenants it creates nothing, so each stack can have its own. */
export class Region extends Component {
  readonly name: string;
  /** For your own resources in this region. */
  readonly provider: pulumi.ProviderResource;
  /** By project. */
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** @internal */
  readonly plan: RegionPlan;
  /** @internal */
  readonly cloud: Cloud;

  constructor(resourceName: string, args: RegionArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, transform, elsewhere, ...data } = args;
    const report = new Report();
    const name = nameOf(resourceName, args, report);
    const {
      platform = `${pulumi.getProject()}-${pulumi.getStack()}`,
      gpuModels,
      ...spec
    } = parseArguments(schema, data, report) ?? {};
    const planned = planRegion({ name, platform, gpuModels }, spec, report);
    const plan = orStop("Region", resourceName, report.problems, planned);
    const Kind = loadCloud(plan);
    super("Region", resourceName, { summary: regionSummary(plan, spec), problems: report.problems }, opts);

    this.name = name;
    this.plan = plan;
    this.cloud = new Kind({ name: resourceName, parent: this, transform }, plan, elsewhere);
    this.provider = this.cloud.provider;
    this.tenants = this.cloud.tenants;
    this.registerOutputs();
  }
}
