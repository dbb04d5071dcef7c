/** References to the networks and clusters of other parts. */
import * as pulumi from "@pulumi/pulumi";
import { UNMANAGED_CLUSTER } from "../../clouds/rules";
import { getOwn } from "../../src/base/data";
import { quote } from "../../src/base/messages";
import { ProblemReport } from "../../src/base/problems";
import { firstName } from "../../src/base/renaming";
import { type FabricFacts, USUAL_FABRIC_FACTS } from "../../src/model/fabric/fabric";
import { ClusterTenancy } from "../../src/model/tenancy/cluster-tenancy";
import { declaredAccess } from "../../src/platform/cluster";
import { connectionsOf, planNetwork } from "../../src/platform/network";
import type { ClusterAccess, ClusterSpec, NetworkSpec, PoolFacts } from "../../src/spec";
import { Connection, type ConnectionTransforms } from "../connection/connection";
import { Component, throwIfErrors } from "../kit/component";
import type { PartOutputs } from "../kit/part-outputs";
import type { NetworkFacts } from "../network/reference";
import type { ExclusionTransforms } from "../objects/admission-policy";
import { TenantPolicies } from "../objects/tenant-policies";
import type { ClusterReference } from "../references/cluster";
import { NetworkReference } from "../references/network";
import type { Region } from "../region";
import { fingerprintOf } from "./part-outputs";

/** @internal */
export class OtherPartNetwork implements NetworkFacts {
  readonly id: pulumi.Output<string>;
  readonly subnetId: pulumi.Output<string>;
  readonly cidr: string;
  readonly reference: NetworkReference;

  constructor(
    name: string,
    all: Readonly<Record<string, NetworkSpec>>,
    readonly region: Region,
    outputs: PartOutputs,
  ) {
    const spec = getOwn(all, name) as NetworkSpec;
    const report = new ProblemReport();
    const planned = planNetwork(name, spec, region.plan, connectionsOf(name, all), report);
    const plan = throwIfErrors("Network", name, report.problems, planned);
    this.cidr = plan.cidr;
    this.id = outputs.read("networks", name, "id");
    this.subnetId = outputs.read("networks", name, "subnetId");
    this.reference = new NetworkReference({ ...plan, id: this.id, subnetId: this.subnetId }, region.cloud);
  }
}

/**
 * Provides one connection for all of this part's tenants. It is not a `Cluster`, which `review` would count. @internal
 */
export class OtherPartCluster extends Component implements ClusterAccess {
  readonly kubeconfig: ClusterAccess["kubeconfig"];
  readonly context?: string;
  readonly reference: ClusterReference;

  constructor(
    resourceName: string,
    readonly name: string,
    spec: ClusterSpec,
    { pools, fabric = USUAL_FABRIC_FACTS }: { readonly pools: readonly PoolFacts[]; readonly fabric?: FabricFacts },
    outputs: PartOutputs,
    transform: (ConnectionTransforms & ExclusionTransforms) | undefined,
    opts: pulumi.ComponentResourceOptions,
  ) {
    super("Reference", resourceName, { summary: { name: `cluster/${name}` }, problems: [], transform }, opts);
    const { optional: isOptional } = spec;
    const existing = declaredAccess(spec);
    const isHandedOver = !existing || typeof existing.kubeconfig === "object";
    this.kubeconfig = isHandedOver ? pulumi.secret(outputs.read("clusters", name, "kubeconfig")) : existing.kubeconfig;
    this.context = existing?.context;
    const after = outputs.read("clusters", name, "stamp").apply(async (stamp) => {
      if (stamp === fingerprintOf(pools, spec)) return;
      await pulumi.log.warn(
        `The pools or the scheduling of cluster ${quote(name)} have changed in the file, but not yet in part ${quote(outputs.part)}. If quotas here rely on that, run \`pulumi up\` there first.`,
        this,
      );
    });
    const expectedUid = outputs.find("clusters", name, "uid");
    const access = {
      kubeconfig: this.kubeconfig,
      context: this.context,
      firstName: firstName(name, spec.renamedFrom),
      isOptional,
      expectedUid,
      after,
    };
    const connection = new Connection(resourceName, name, access, this, transform);
    const policies = new TenantPolicies({
      name: resourceName,
      parent: () => this,
      transform,
      kubernetes: spec.version,
    });
    this.reference = {
      name,
      firstName: connection.firstName,
      tenancy: new ClusterTenancy(spec),
      plan: { ...UNMANAGED_CLUSTER, facts: { ...UNMANAGED_CLUSTER.facts, fabric } },
      connect: () => connection,
      policiesFor: () => policies,
    };
    this.registerOutputs();
  }
}
