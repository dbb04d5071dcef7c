import * as pulumi from "@pulumi/pulumi";
import type { CloudBuilder, CloudTransforms, RegionBuilder, Tenant } from "../clouds/builder-contract";
import { CLOUD_TRANSFORMS, loadBuilder } from "../clouds/builders";
import { quote } from "../src/base/messages";
import { ProblemReport } from "../src/base/problems";
import { gpuModels } from "../src/model/gpu/schema";
import type { RegionPlan } from "../src/model/infra/region";
import { planRegion, regionKeys } from "../src/platform/region";
import { regionSummary } from "../src/platform/summaries";
import { name as nameSchema, section } from "../src/schema/values";
import type { PlatformSpec, RegionSpec } from "../src/spec";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import type { PartOutputs } from "./kit/part-outputs";
import { checkTransforms } from "./kit/transform";

export interface RegionArgs<Text = pulumi.Input<string>>
  extends Named, RegionSpec<Text>, Pick<PlatformSpec, "gpuModels"> {
  /** The prefix of every cloud object's name. Default: the Pulumi project and stack, joined by a dash. */
  readonly platform?: string;
  readonly transform?: CloudTransforms;
  /** @internal */
  readonly otherPartOutputs?: PartOutputs;
}

const schema = section({ ...regionKeys, platform: nameSchema.optional(), gpuModels: gpuModels.optional() });

/**
 * A cloud location, with its credentials and machine types. Without tenants it creates nothing, so each stack can have
 * its own.
 */
export class Region extends Component {
  readonly name: string;
  /** For your own resources in this region. */
  readonly provider: pulumi.ProviderResource;
  /** By project. */
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** @internal */
  readonly plan: RegionPlan;
  /** @internal */
  readonly cloud: RegionBuilder;

  constructor(resourceName: string, args: RegionArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, transform, otherPartOutputs, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, ["dynamic"], report.at("transform"), CLOUD_TRANSFORMS);
    const name = nameOf(resourceName, args, report);
    const {
      platform = `${pulumi.getProject()}-${pulumi.getStack()}`,
      gpuModels,
      ...spec
    } = parseArguments(schema, data, report) ?? {};
    const planned = planRegion({ name, platform, gpuModels }, spec, report);
    const plan = throwIfErrors("Region", resourceName, report.problems, planned);
    // Only a cloud with regions can have planned one.
    const builder = loadBuilder(plan.cloud, `Region ${quote(name)}`) as Required<CloudBuilder>;
    super(
      "Region",
      resourceName,
      { summary: regionSummary(plan, spec), settings: spec, problems: report.problems, transform },
      opts,
    );

    this.name = name;
    this.plan = plan;
    this.cloud = builder.region({ name: resourceName, parent: this, transform }, plan, otherPartOutputs);
    this.provider = this.cloud.provider;
    this.tenants = this.cloud.tenants;
    this.registerOutputs();
  }
}

/** @internal */
export function checkedRegion(region: unknown, report: ProblemReport): Region | undefined {
  return region instanceof Region ? region : report.error("This is not a Region.", "Pass the component.");
}
