import { Release, type ReleaseArgs } from "@pulumi/kubernetes/helm/v3/release";
import type { Provider } from "@pulumi/kubernetes/provider";
import type * as pulumi from "@pulumi/pulumi";
import { UNMANAGED_CLUSTER } from "../clouds/rules";
import { childName } from "../src/base/names";
import { ProblemReport } from "../src/base/problems";
import { mirror } from "../src/model/bundle/app-schema";
import { ClusterTenancy } from "../src/model/tenancy/cluster-tenancy";
import { registries } from "../src/model/tenancy/registry-schema";
import { planVirtualCluster } from "../src/model/virtual-cluster/plan";
import { virtualClusterKeys } from "../src/model/virtual-cluster/schema";
import { virtualClusterSummary } from "../src/platform/summaries";
import { section } from "../src/schema/values";
import type { PlatformSpec, PoolFacts, VirtualClusterSpec } from "../src/spec";
import type { Cluster } from "./cluster";
import { Connection } from "./connection/connection";
import type { ClusterConnection } from "./connection/user-provider";
import type { GpuPool } from "./gpu-pool/gpu-pool";
import { resolvePools } from "./gpu-pool/reference";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import { DynamicResource } from "./kit/dynamic-resource";
import { checkTransforms, optionsOf, type OptionsTransform, type Transform, transformed } from "./kit/transform";
import { releaseArgs } from "./objects/release";
import { TenantPolicies } from "./objects/tenant-policies";
import type { Organization } from "./organization";
import { type ClusterReference, resolveCluster } from "./references/cluster";
import { declaredIn } from "./tenant/guards";
import { TenantNamespace } from "./tenant/namespace";
import { PROJECT_TRANSFORMS, type ProjectTransforms } from "./tenant/transforms";

export interface VirtualClusterTransforms extends Pick<
  ProjectTransforms,
  | "provider"
  | "dynamic"
  | "admissionPolicy"
  | "admissionPolicyBinding"
  | "networkPolicy"
  | "namespace"
  | "resourceQuota"
  | "limitRange"
  | "pullSecret"
  | "guard"
> {
  readonly release?: Transform<ReleaseArgs>;
  readonly kubeconfig?: OptionsTransform;
}

export interface VirtualClusterArgs<Text = pulumi.Input<string>>
  extends
    Named,
    Omit<VirtualClusterSpec<Text>, "cluster" | "bundle" | "apps">,
    Pick<PlatformSpec<Text>, "mirror" | "registries"> {
  /** The host. Default: the cluster of the Kubernetes provider in the options. */
  readonly cluster?: Cluster | ClusterConnection;
  /** All the host's pools, of which `pools` chooses. */
  readonly hostPools?: readonly (GpuPool | PoolFacts)[];
  /** The organization whose quota it counts against. */
  readonly organization?: Organization;
  readonly transform?: VirtualClusterTransforms;
}

const schema = section({ ...virtualClusterKeys, mirror: mirror.optional(), registries: registries.optional() });

/** Selects the volume claims of its workloads, and not those of its control plane. */
const SYNCED = "vcluster.loft.sh/managed-by";

const TLS_ROUTES = "tlsroutes.gateway.networking.k8s.io";
const NO_TLS_ROUTES =
  "The host does not serve TLSRoute v1, which expose.by: gateway needs. Unless this run installs it, turn on the host's app gateway-api, or upgrade its Gateway API.";

/** A Kubernetes cluster inside a namespace of another. `AppBundle` and `Project` take it as they take a `Cluster`. */
export class VirtualCluster extends Component {
  readonly name: string;
  /** In the host cluster. */
  readonly namespace: string;
  readonly version: string;
  /** The admin kubeconfig, as a secret, for the address at which it is exposed. */
  readonly kubeconfig: pulumi.Output<string>;
  /** @internal */
  readonly reference: ClusterReference;
  /** @internal */
  private readonly connect: () => Connection;
  /** @internal */
  private connected?: Connection;

  constructor(resourceName: string, args: VirtualClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, cluster: given, hostPools = [], organization, transform = {}, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, [...PROJECT_TRANSFORMS, "release", "kubeconfig"], report.at("transform"));
    const name = nameOf(resourceName, args, report);
    const host = resolveCluster(given, "host", opts, report.at("cluster"));
    const spec = parseArguments(schema, data, report);
    const poolsReport = report.at("hostPools");
    const hostContext = {
      cluster: host.name,
      tenancy: host.tenancy,
      clusterGpus: resolvePools(hostPools, poolsReport),
      poolsReport,
      quotaReport: report.at("quota"),
    };
    const planned =
      spec &&
      planVirtualCluster(
        name,
        spec,
        hostContext,
        { organization: organization?.name, mirror: spec.mirror, registries: spec.registries },
        report,
      );
    if (planned)
      organization?.ledger.charge(`virtual cluster ${name}`, { gpus: planned.tenant.gpus }, report.at("quota"));
    const plan = throwIfErrors("VirtualCluster", resourceName, report.problems, planned);
    super(
      "VirtualCluster",
      resourceName,
      {
        summary: virtualClusterSummary(plan, spec ?? { project: args.project }, organization?.name),
        settings: { ...spec, cluster: host.name },
        problems: report.problems,
        transform,
      },
      opts,
    );

    const outer = host.connect(childName(resourceName, "host"), this, transform);
    if (spec?.expose?.by === "gateway")
      outer.warn(this, async (cluster) => ((await cluster.serves(TLS_ROUTES, "v1")) ? [] : [NO_TLS_ROUTES]));
    const { access } = outer;
    const { namespace } = plan.tenant;
    const rules = new DynamicResource(
      "ClusterRules",
      resourceName,
      { cluster: name, fixed: {}, oneWay: { highAvailability: plan.isHighlyAvailable } },
      { parent: this },
    );
    const policies = host.policiesFor(resourceName, transform);
    const { resources } = new TenantNamespace(
      {
        name: resourceName,
        parent: this,
        transform,
        policies,
        contents: { project: name, claims: SYNCED, release: plan.release },
      },
      plan.tenant,
      plan.namespace,
      outer,
    );
    const releaseOpts = { parent: this, ...outer.objectOptions, dependsOn: [rules, ...resources] };
    const release = new Release(
      ...transformed(
        transform.release,
        resourceName,
        releaseArgs(plan.release, namespace, plan.chart, undefined),
        releaseOpts,
      ),
    );
    const inputs = {
      access,
      namespace,
      release: plan.release,
      server: plan.server,
      timeoutSeconds: plan.chart.timeoutSeconds,
    };
    const waitOpts = optionsOf(transform.kubeconfig, resourceName, {
      parent: this,
      dependsOn: release,
      additionalSecretOutputs: ["kubeconfig"],
    });
    const adminKubeconfig = new DynamicResource("VirtualKubeconfig", resourceName, inputs, waitOpts, ["kubeconfig"]);
    const { cluster, firstName } = outer;
    const declared = declaredIn(plan.tenant, plan.namespace, policies, transform);
    const guardEntries = [
      {
        cluster,
        firstName: firstName === cluster ? undefined : firstName,
        access,
        namespace,
        claims: SYNCED,
        declared,
      },
    ];
    const guards = outer.guardRemoval(childName(resourceName, "release"), [release], { parent: this });
    new DynamicResource(
      "ProjectGuard",
      resourceName,
      { project: name, sites: guardEntries },
      optionsOf(transform.guard, resourceName, { parent: this, dependsOn: [release, adminKubeconfig, ...guards] }),
    );

    this.name = name;
    const ownPolicies = new TenantPolicies({
      name: resourceName,
      parent: () => this,
      transform,
      kubernetes: plan.version,
    });
    this.reference = {
      name,
      tenancy: new ClusterTenancy({}),
      kubernetes: plan.version,
      plan: UNMANAGED_CLUSTER,
      // Pulumi may run in a pod of the host, where the Service's own name resolves.
      isUnreachable: !plan.isExposed && process.env.KUBERNETES_SERVICE_HOST === undefined,
      connect: () => this.connection,
      policiesFor: () => ownPolicies,
    };
    this.namespace = namespace;
    this.version = plan.version;
    this.kubeconfig = adminKubeconfig.output("kubeconfig");
    this.connect = () =>
      new Connection(resourceName, name, { kubeconfig: this.kubeconfig }, this, transform, {
        clusterResource: release,
        isProtected: false,
        isHosted: true,
      });
    this.registerOutputs();
  }

  /** For your own resources in it. It is made on first use, as Pulumi can reach only a virtual cluster that is exposed. */
  get provider(): Provider {
    return this.connection.provider;
  }

  /** @internal */
  get connection(): Connection {
    return (this.connected ??= this.connect());
  }
}
