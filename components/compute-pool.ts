import * as pulumi from "@pulumi/pulumi";
import type { CloudTransforms, ServerInfo } from "../clouds/builder-contract";
import { CLOUD_TRANSFORMS } from "../clouds/builders";
import { ProblemReport } from "../src/base/problems";
import { computePoolKeys } from "../src/model/infra/compute-pool-schema";
import { type Health, rollUp } from "../src/model/infra/health";
import { computePoolAllocation, planComputePool } from "../src/platform/compute-pool";
import { computePoolSummary } from "../src/platform/summaries";
import { section } from "../src/schema/values";
import type { ComputePoolSpec } from "../src/spec";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import { claimFormerNames, withAliases } from "./kit/renaming";
import { checkTransforms } from "./kit/transform";
import { Network } from "./network/network";
import { type NetworkFacts, resolveNetwork } from "./network/reference";
import type { Organization } from "./organization";

export interface ComputePoolArgs<Text = pulumi.Input<string>> extends Named, Omit<ComputePoolSpec<Text>, "network"> {
  /** Changing it replaces every server. */
  readonly network: Network | NetworkFacts;
  /** The organization whose quota it counts against, and whose images it may boot. */
  readonly organization?: Organization;
  readonly transform?: CloudTransforms;
}

const schema = section(computePoolKeys);

/** Plain servers of one flavor and image, with no Kubernetes. */
export class ComputePool extends Component {
  readonly name: string;
  /** By name. */
  readonly servers: Readonly<Record<string, ServerInfo>>;
  /** The health of its servers if they all agree, and otherwise `degraded`. */
  readonly health: pulumi.Output<Health>;

  constructor(resourceName: string, args: ComputePoolArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, network: given, organization, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, ["dynamic"], report.at("transform"), CLOUD_TRANSFORMS);
    const name = nameOf(resourceName, args, report);
    const resolved = resolveNetwork(given, report.at("network"));
    const spec = parseArguments(schema, data, report);
    const planned =
      resolved &&
      spec &&
      planComputePool({ name, spec, network: resolved.network, organization: organization?.name }, report);
    if (planned) organization?.ledger.charge(`compute pool ${name}`, computePoolAllocation(planned), report.at("size"));
    const former = claimFormerNames(
      { kind: "ComputePool", resourceName, name, renamedFrom: spec?.renamedFrom, parent: opts?.parent },
      report,
    );
    const { plan, network, cloud } = throwIfErrors(
      "ComputePool",
      resourceName,
      report.problems,
      planned && { plan: planned, ...resolved },
    );
    const checked = {
      summary: computePoolSummary(plan, spec ?? {}, organization?.name),
      settings: { ...spec, network: given instanceof Network ? given.name : undefined },
      problems: report.problems,
      transform,
    };
    super("ComputePool", resourceName, checked, withAliases(resourceName, former, opts));

    this.name = name;
    this.servers = cloud.computePool?.({ name: resourceName, parent: this, transform }, plan, network) ?? {};
    this.health = pulumi.all(Object.values(this.servers).map(({ health }) => health)).apply(rollUp);
    this.registerOutputs({ health: this.health });
  }
}
