import type * as pulumi from "@pulumi/pulumi";
import { ProblemReport } from "../src/base/problems";
import { OrganizationLedger } from "../src/model/quota/ledger";
import { organization } from "../src/model/quota/schema";
import { organizationSummary } from "../src/platform/summaries";
import type { OrganizationSpec } from "../src/spec";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";

export interface OrganizationArgs<Text = pulumi.Input<string>> extends Named, OrganizationSpec<Text> {}

/** One quota over several projects. Each consumer that is given this organization is counted as it is declared. */
export class Organization extends Component {
  readonly name: string;
  /** @internal */
  readonly ledger: OrganizationLedger;

  constructor(resourceName: string, args: OrganizationArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, ...data } = args;
    const report = new ProblemReport();
    const name = nameOf(resourceName, args, report);
    const parsed = parseArguments(organization, data, report);
    const ledger = new OrganizationLedger(name, parsed ?? {}, report);
    const spec = throwIfErrors("Organization", resourceName, report.problems, parsed);
    super(
      "Organization",
      resourceName,
      { summary: organizationSummary(name, spec), settings: spec, problems: report.problems },
      opts,
    );
    this.name = name;
    this.ledger = ledger;
    this.registerOutputs();
  }
}
