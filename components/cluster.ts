/* eslint-disable architecture/no-cloud-names -- The argument `existing` takes a provider, which no cloud's pure rules can. */
import type { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { BuiltCluster, CloudTransforms } from "../clouds/builder-contract";
import { CLOUD_TRANSFORMS } from "../clouds/builders";
import { childName } from "../src/base/names";
import { ProblemReport } from "../src/base/problems";
import { firstName } from "../src/base/renaming";
import type { BundleSettings } from "../src/model/bundle/app";
import { expiryWarning, versionWarning } from "../src/model/infra/access";
import { clusterAccessObjects } from "../src/model/tenancy/cluster-access";
import { ClusterTenancy } from "../src/model/tenancy/cluster-tenancy";
import { clusterAllocation, planCluster } from "../src/platform/cluster";
import { clusterKeys } from "../src/platform/cluster-schema";
import { clusterSummary } from "../src/platform/summaries";
import { section } from "../src/schema/values";
import type { ClusterSpec } from "../src/spec";
import { Connection, CONNECTION_TRANSFORMS, type ConnectionTransforms } from "./connection/connection";
import { type ClusterConnection, splitProvider } from "./connection/user-provider";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import { claimFormerNames, withAliases } from "./kit/renaming";
import { checkTransforms } from "./kit/transform";
import { Network } from "./network/network";
import { type NetworkFacts, resolveNetwork } from "./network/reference";
import { EXCLUSION_TRANSFORMS, type ExclusionTransforms } from "./objects/admission-policy";
import { declareObject, type ObjectTransform } from "./objects/objects";
import { TenantPolicies } from "./objects/tenant-policies";
import type { Organization } from "./organization";
import type { ClusterReference } from "./references/cluster";

export interface ClusterArgs<Text = pulumi.Input<string>>
  extends Named, Omit<ClusterSpec<Text>, "network" | "existing" | "pools" | "bundle" | keyof BundleSettings> {
  /** Builds the cluster on this network. Cannot change. */
  readonly network?: Network | NetworkFacts;
  /** A cluster that already runs. Without this and `network`, that of the Kubernetes provider in the options. */
  readonly existing?: ClusterConnection;
  /** The organization whose quota this cluster and its pools count against. */
  readonly organization?: Organization;
  readonly transform?: ClusterTransforms;
}

export interface ClusterTransforms
  extends ConnectionTransforms, CloudTransforms, ExclusionTransforms, MemberTransforms {}

export interface MemberTransforms {
  /** The ClusterRoleBindings and the ClusterRole for `members`. */
  readonly clusterRole?: ObjectTransform;
}

const TRANSFORMS = [
  ...CONNECTION_TRANSFORMS,
  ...EXCLUSION_TRANSFORMS,
  "clusterRole",
] satisfies (keyof ClusterTransforms)[];

// The clouds add their keys at run time, so the generated type is more complete than the inferred one.
const schema: z.ZodType<Omit<ClusterSpec, "network">> = section(clusterKeys);

/** A Kubernetes cluster. Removing an existing one from a program never deletes it. */
export class Cluster extends Component {
  readonly name: string;
  /** For your own resources in this cluster. */
  readonly provider: Provider;
  /** The version that the API server reports, as in `1.34.3`. */
  readonly version: pulumi.Output<string>;
  /** The URL of the API server. */
  readonly endpoint: pulumi.Output<string>;
  /** What the cloud made for it, by role: `managedCluster` and `identity` on AKS, the security groups on OpenStack. */
  readonly cloudIds: Readonly<Record<string, pulumi.Output<string>>>;
  /** The admin kubeconfig, as a secret. Set only for a cluster that this component builds. */
  readonly kubeconfig?: pulumi.Output<string>;
  /** @internal */
  readonly reference: ClusterReference;
  /** @internal */
  readonly built?: BuiltCluster;
  /** @internal */
  readonly connection: Connection;

  constructor(resourceName: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, network: given, existing, organization, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, TRANSFORMS, report.at("transform"), CLOUD_TRANSFORMS);
    const name = nameOf(resourceName, args, report);
    const { provider, access } = given && !existing ? {} : splitProvider(existing, opts, report.at("existing"));
    const parsed = parseArguments(schema, { ...data, existing: (existing ?? provider) && access }, report);
    if (provider && parsed?.optional)
      report
        .at("optional")
        .error(
          "A provider of your own fails the run while its cluster is down.",
          "Give a kubeconfig or a context in its place.",
        );
    const { network, cloud } = (given && resolveNetwork(given, report.at("network"))) ?? {};
    const planned =
      parsed &&
      planCluster(
        name,
        parsed,
        {
          isOnNetwork: given !== undefined,
          network,
          organization: organization?.name,
          hasProvider: provider !== undefined,
          now: Date.now(),
        },
        report,
      );
    if (planned) organization?.ledger.charge(`cluster ${name}`, clusterAllocation(planned), report.at("organization"));
    const former = claimFormerNames(
      { kind: "Cluster", resourceName, name, renamedFrom: parsed?.renamedFrom, parent: opts?.parent },
      report,
    );
    const { spec, plan } = throwIfErrors(
      "Cluster",
      resourceName,
      report.problems,
      planned && { spec: parsed, plan: planned },
    );
    const checked = {
      summary: clusterSummary(name, spec, plan),
      settings: { ...spec, network: given instanceof Network ? given.name : undefined },
      problems: report.problems,
      transform,
    };
    super("Cluster", resourceName, checked, withAliases(resourceName, former, opts));

    const built = network && cloud?.cluster({ name: resourceName, parent: this, transform }, plan, network);

    this.built = built;
    this.kubeconfig = built?.kubeconfig;
    this.name = name;

    this.connection = new Connection(
      resourceName,
      name,
      {
        ...(plan.facts.access ?? { kubeconfig: built?.kubeconfig }),
        provider,
        isOptional: spec.optional,
        firstName: firstName(name, spec.renamedFrom),
      },
      this,
      transform,
      built && { clusterResource: built.clusterResource, isProtected: spec.deletionProtection ?? false },
    );
    built?.onConnected?.(this.connection);
    const policies = new TenantPolicies({
      name: resourceName,
      firstName: former[0],
      parent: () => this,
      transform,
      kubernetes: spec.version,
    });
    this.reference = {
      name,
      firstName: this.connection.firstName,
      tenancy: new ClusterTenancy(spec),
      ledger: organization?.ledger,
      kubernetes: spec.version,
      plan: built ? { ...plan, details: built.details } : plan,
      provider: this.connection.provider,
      connect: () => this.connection,
      policiesFor: () => policies,
    };
    this.declareMembers(resourceName, spec, policies, transform);
    this.provider = this.connection.provider;
    this.version = this.connection.query(async (cluster) => {
      const warn = (text: string | undefined) => text && pulumi.log.warn(text, this);
      await warn(expiryWarning(name, cluster.credentialExpiry(), Date.now()));
      const version = await cluster.version();
      if (!built) await warn(versionWarning(name, spec.version, version));
      return version;
    }, spec.version ?? "");
    this.endpoint = this.connection.query(({ endpoint }) => endpoint, "");
    this.cloudIds = built?.cloudIds ?? {};
    this.registerOutputs({ version: this.version });
  }

  /** @internal */
  private declareMembers(
    resourceName: string,
    { members }: Pick<ClusterSpec, "members">,
    policies: TenantPolicies,
    transform?: MemberTransforms,
  ): void {
    const opts = { parent: this, ...this.connection.objectOptions };
    const objects = clusterAccessObjects(members, policies.id).map((object) =>
      declareObject(childName(resourceName, object.metadata.name), object, opts, transform?.clusterRole),
    );
    this.connection.guardRemoval(childName(resourceName, "members"), objects, { parent: this });
  }
}
