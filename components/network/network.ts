import type * as pulumi from "@pulumi/pulumi";
import type { CloudTransforms } from "../../clouds/builder-contract";
import { CLOUD_TRANSFORMS } from "../../clouds/builders";
import { isIpv4Cidr } from "../../src/base/addresses";
import { quote } from "../../src/base/messages";
import { ProblemReport } from "../../src/base/problems";
import { connectedRange, NETWORK_ALLOCATION, networkKeys, planNetwork } from "../../src/platform/network";
import { networkSummary } from "../../src/platform/summaries";
import { section } from "../../src/schema/values";
import type { NetworkSpec } from "../../src/spec";
import { type Named, nameOf, parseArguments } from "../kit/arguments";
import { Component, throwIfErrors } from "../kit/component";
import { checkTransforms } from "../kit/transform";
import type { Organization } from "../organization";
import { NetworkReference } from "../references/network";
import { checkedRegion, type Region } from "../region";

export interface NetworkArgs<Text = pulumi.Input<string>>
  extends Named, Omit<NetworkSpec<Text>, "region" | "connectedTo"> {
  readonly region: Region;
  /** The CIDRs of networks that you route to this one. Nothing on it may overlap them. */
  readonly connectedTo?: readonly string[];
  /** The organization whose quota it counts against. */
  readonly organization?: Organization;
  readonly transform?: CloudTransforms;
}

const schema = section(networkKeys);

/** A private network with outbound access, and an address range reserved for storage. */
export class Network extends Component {
  readonly name: string;
  readonly region: Region;
  readonly id: pulumi.Output<string>;
  readonly subnetId: pulumi.Output<string>;
  readonly cidr: string;
  /** The addresses reserved for storage systems, which DHCP does not assign. */
  readonly storageRange?: string;
  /** Set if the region has `vlans`. */
  readonly vlan?: pulumi.Output<number>;
  /** @internal */
  readonly reference: NetworkReference;

  constructor(resourceName: string, args: NetworkArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, region, organization, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, ["dynamic"], report.at("transform"), CLOUD_TRANSFORMS);
    const name = nameOf(resourceName, args, report);
    const spec = parseArguments(schema, data, report);
    const connected = (spec?.connectedTo ?? []).flatMap((it, index) =>
      isIpv4Cidr(it)
        ? connectedRange(it)
        : (report.at("connectedTo", index).error(`${quote(it)} is not a CIDR.`, "Pass that network's cidr.") ?? []),
    );
    const planned =
      checkedRegion(region, report.at("region")) && spec && planNetwork(name, spec, region.plan, connected, report);
    organization?.ledger.charge(`network ${name}`, NETWORK_ALLOCATION, report.at("organization"));
    const plan = throwIfErrors("Network", resourceName, report.problems, planned);
    super(
      "Network",
      resourceName,
      {
        summary: networkSummary(plan, spec ?? {}),
        settings: { ...spec, region: plan.region.name },
        problems: report.problems,
        transform,
      },
      opts,
    );

    const { vlan, ...ids } = region.cloud.network({ name: resourceName, parent: this, transform }, plan);
    const { id, subnetId } = ids;
    this.reference = new NetworkReference({ ...plan, ...ids }, region.cloud);
    this.name = name;
    this.region = region;

    this.id = id;
    this.subnetId = subnetId;
    this.cidr = plan.cidr;
    this.storageRange = plan.storageRange;
    this.vlan = vlan;
    this.registerOutputs({ subnetId, vlan });
  }
}
