import * as pulumi from "@pulumi/pulumi";
import type { BuiltPool, CloudTransforms } from "../../clouds/builder-contract";
import { CLOUD_TRANSFORMS, loadBuilder } from "../../clouds/builders";
import { groupBy } from "../../src/base/data";
import { quote } from "../../src/base/messages";
import { childName } from "../../src/base/names";
import { ProblemReport } from "../../src/base/problems";
import { firstName } from "../../src/base/renaming";
import { renamableCluster, renamed } from "../../src/kubernetes/ownership";
import type { Toleration } from "../../src/kubernetes/pod";
import { poolExclusion } from "../../src/model/admission/exclusion";
import { resourcesOf } from "../../src/model/gpu/cluster-gpus";
import { nodesAre } from "../../src/model/gpu/node-ranges";
import { type NodeTemplate, placementLabels } from "../../src/model/gpu/node-template";
import type { Pool } from "../../src/model/gpu/pool";
import { gpuModels } from "../../src/model/gpu/schema";
import { tolerationsOf } from "../../src/model/scheduling/flavors";
import { planClusterPool, poolAllocation, poolKeys } from "../../src/platform/pool";
import { poolSummary } from "../../src/platform/summaries";
import { section } from "../../src/schema/values";
import type { GpuPoolSpec, PlatformSpec, PoolFacts } from "../../src/spec";
import { Cluster } from "../cluster";
import { CONNECTION_TRANSFORMS, type ConnectionTransforms } from "../connection/connection";
import type { ClusterConnection } from "../connection/user-provider";
import { type Named, nameOf, parseArguments } from "../kit/arguments";
import { Component, throwIfErrors } from "../kit/component";
import { DynamicResource } from "../kit/dynamic-resource";
import { stackName } from "../kit/owner";
import { claimFormerNames, withAliases } from "../kit/renaming";
import { checkTransforms, type OptionsTransform } from "../kit/transform";
import { EXCLUSION_TRANSFORMS, type ExclusionTransforms } from "../objects/admission-policy";
import { declareExclusion } from "../objects/exclusion";
import { resolveCluster } from "../references/cluster";
import { type AksClusterFacts, resolveForeignCluster } from "./foreign-cluster";
import { declareMaintenance } from "./maintenance";

export interface GpuPoolTransforms extends ConnectionTransforms, ExclusionTransforms, CloudTransforms {
  /** The labels and taints on an existing cluster's nodes. */
  readonly nodeMarks?: OptionsTransform;
  /** The cordon and the drain of each node in maintenance. */
  readonly maintenance?: OptionsTransform;
}

export interface GpuPoolArgs<Text = pulumi.Input<string>>
  extends Named, GpuPoolSpec<Text>, Pick<PlatformSpec, "gpuModels"> {
  /** Default: the cluster of the Kubernetes provider in the options. */
  readonly cluster?: Cluster | ClusterConnection;
  /** Locates an existing `cluster` in Azure. The pool then takes `flavor` and `size`, and creates its own nodes. */
  readonly aksCluster?: AksClusterFacts;
  readonly transform?: GpuPoolTransforms;
}

const TRANSFORMS = [
  ...CONNECTION_TRANSFORMS,
  ...EXCLUSION_TRANSFORMS,
  "nodeMarks",
  "maintenance",
] satisfies (keyof GpuPoolTransforms)[];

const schema = section({ ...poolKeys, gpuModels: gpuModels.optional() });

/** Nodes of one kind, with the labels and taints for their GPUs and sharing mode. */
export class GpuPool extends Component {
  readonly name: string;
  /** The pool as plain data, for a `Project` in another stack. */
  readonly facts: PoolFacts;
  /** Selects the pool's nodes. */
  readonly nodeSelector: Readonly<Record<string, string>>;
  /** Lets a pod onto the pool's nodes. */
  readonly tolerations: Toleration[];
  /** The extended resources that its nodes offer, such as `nvidia.com/gpu`. The cluster's other pools can affect the names. */
  readonly resourceNames: pulumi.Output<string[]>;
  /** What the cloud made for it: `agentPool` on AKS, and each server by its name on OpenStack. */
  readonly cloudIds: Readonly<Record<string, pulumi.Output<string>>>;
  /** The labels and taints of the pool's nodes. With `selector`, give them to whatever makes the nodes. */
  readonly nodeTemplate: NodeTemplate;
  /** @internal */
  readonly plan: Pool;

  constructor(resourceName: string, args: GpuPoolArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, cluster: given, aksCluster, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, TRANSFORMS, report.at("transform"), CLOUD_TRANSFORMS);
    const name = nameOf(resourceName, args, report);
    const cluster = resolveCluster(given, name, opts, report.at("cluster"));
    const { gpuModels, ...spec } = parseArguments(schema, data, report) ?? {};
    const own = given instanceof Cluster ? given : undefined;
    const foreign = aksCluster && resolveForeignCluster(aksCluster, cluster.plan, spec, report);
    const host = aksCluster ? foreign?.plan : cluster.plan;
    const planned = host && planClusterPool(name, spec, host, gpuModels, report);
    const holder = `GpuPool ${quote(resourceName)}`;
    cluster.tenancy.claim(`The name ${quote(name)}`, holder, report.at("name"), "Give this pool another.");
    const holderOf = (node: string) => cluster.tenancy.otherHolderOf(`Node ${node}`, holder);
    for (const [other, taken] of groupBy(planned?.pool.nodes ?? [], holderOf)) {
      if (other) report.at("nodes").error(`Node ${nodesAre(taken)} already in ${other}.`, "Keep a node in one pool.");
    }
    if (planned) cluster.tenancy.pools.add(planned.pool, report);
    if (planned) cluster.ledger?.charge(`pool ${cluster.name}/${name}`, poolAllocation(planned.pool), report);
    const former = claimFormerNames(
      { kind: "GpuPool", resourceName, name, renamedFrom: spec.renamedFrom, parent: opts?.parent },
      report,
    );
    const plan = throwIfErrors("GpuPool", resourceName, report.problems, planned);
    const { pool, facts } = plan;
    const summary = poolSummary(own?.name, plan, spec);
    super(
      "GpuPool",
      resourceName,
      { summary, settings: spec, problems: report.problems, transform },
      withAliases(resourceName, former, opts),
    );

    this.name = name;
    this.facts = facts;
    this.plan = pool;
    this.nodeSelector = placementLabels(pool);
    this.nodeTemplate = { labels: pool.labels, taints: pool.taints };
    const connection = cluster.connect(resourceName, this, transform);
    const owner = { name: resourceName, parent: this, transform };
    const builder = own?.built ?? foreign?.builder;
    const others = () => cluster.tenancy.pools.besides(pool);
    let nodes: BuiltPool | undefined;
    if (builder) {
      const names = { pool: name, firstName: firstName(name, spec.renamedFrom) };
      const origin = new DynamicResource("PoolOrigin", resourceName, names, { parent: this });
      nodes = builder.declarePool(owner, plan, connection, origin);
    } else {
      const cloud = loadBuilder(cluster.plan.cloud, holder);
      nodes = cloud.adoptNodes?.(owner, plan, connection, others, transform?.nodeMarks);
    }
    this.tolerations = tolerationsOf(pool);
    // Resolves after the later pools are declared too.
    this.resourceNames = pulumi.output(Promise.resolve().then(() => resourcesOf(pool, others())));
    this.cloudIds = nodes?.cloudIds ?? {};
    declareMaintenance(owner, plan, connection, nodes, transform?.maintenance);
    connection.warnOfImpact(this, (impact) => impact.ofPool(pool, plan.maintenance.nodes, others(), stackName()));
    const { exclusiveTo } = pool;
    if (exclusiveTo) {
      const exclusive = (it: string) => childName(it, "exclusive");
      const renamable = [renamableCluster(cluster.name, -3), renamed("pool", name, spec.renamedFrom, -2, pool.label)];
      const ownership = { names: [exclusive(resourceName), ...former.map(exclusive)], renamable } as const;
      const over = (names: readonly string[] = []) => poolExclusion({ ...pool, nodes: names }, exclusiveTo);
      const exclusion = {
        ...over(pool.nodes),
        ...(nodes?.selected && { allowedIf: nodes.selected.apply((names) => over(names).allowedIf) }),
      };
      const policy = declareExclusion(ownership, exclusion, connection, { parent: this }, transform);
      connection.guardRemoval(resourceName, policy, { parent: this });
    }
    this.registerOutputs();
  }
}
