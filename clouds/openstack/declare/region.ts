import * as pulumi from "@pulumi/pulumi";
import { DynamicResource } from "../../../components/kit/dynamic-resource";
import { withPlainFailure } from "../../../components/kit/failures";
import { ifKnown, withInputs } from "../../../components/kit/inputs";
import { isMocked } from "../../../components/kit/mocks";
import type { PartOutputs } from "../../../components/kit/part-outputs";
import { secretValue } from "../../../components/kit/secrets";
import { transformed } from "../../../components/kit/transform";
import { getOwn, mapValues, sortedEntries } from "../../../src/base/data";
import { quote } from "../../../src/base/messages";
import { firstName } from "../../../src/base/renaming";
import { mebibytes } from "../../../src/kubernetes/quantity";
import type { ClusterPlan } from "../../../src/model/infra/cluster";
import type { ComputePoolPlan } from "../../../src/model/infra/compute-pool";
import type { NetworkInfo, NetworkPlan } from "../../../src/model/infra/network";
import type { OpenStackSpec } from "../../../src/spec";
import type { BuiltNetwork, CloudBuilder, ParentComponent, RegionBuilder } from "../../builder-contract";
import { connect } from "../handlers/connect";
import type { KubeadmPlan } from "../kubeadm/plan";
import type { CloudAccess } from "../lookups/lookups";
import type { ComputeServersPlan } from "../rules/compute-pool";
import type { OpenStackNetwork, OpenStackRegionPlan } from "../rules/region";
import { OPENSTACK_AUTH_DEFAULTS } from "../rules/schema";
import { Account, transformsOf } from "./account";
import { Children } from "./children";
import { declareCluster } from "./cluster";
import { declareComputePool } from "./compute-pool";
import type { DeclareContext } from "./context";
import { CredentialGuards, DEPTH } from "./credential-guards";
import { declareNetwork } from "./network";
import { declareTenant, type OpenStackTenant, type TenantCredentials, tenantOf } from "./tenant";

/** With `cloud` or environment variables, no credential is stored in state, so none can go stale there. */
function accessOf({ cloud, auth, regionName, caFile }: OpenStackSpec): pulumi.Output<CloudAccess> {
  const { userDomain = OPENSTACK_AUTH_DEFAULTS.userDomain, projectDomain = userDomain } = auth ?? {};
  const credentials = auth?.password
    ? {
        username: auth.username,
        password: secretValue(auth.password),
        project_name: auth.project,
        user_domain_name: userDomain,
        project_domain_name: projectDomain,
      }
    : auth?.applicationCredentialSecret && {
        application_credential_id: auth.applicationCredentialId,
        application_credential_secret: secretValue(auth.applicationCredentialSecret),
      };
  return pulumi.output(withInputs({ cloud, regionName, caFile, auth: auth && { auth_url: auth.url, ...credentials } }));
}

/**
 * The credentials, tied to the project that the gate has recorded. `--target` skips the gate's check, so this repeats
 * it.
 */
function verified(region: string, credentials: pulumi.Output<CloudAccess>, gate: DynamicResource<"RegionGate">) {
  const deployedTo = pulumi.output({
    region,
    projectId: gate.output("projectId"),
    regionName: ifKnown(gate.output("regionName")),
  });
  return pulumi.all([credentials, deployedTo]).apply(async ([value, deployedTo]): Promise<CloudAccess> => {
    const access = { ...value, deployedTo };
    if (!isMocked()) await withPlainFailure(`Region ${quote(region)}`, () => connect(access));
    return access;
  });
}

class OpenStackRegion implements RegionBuilder {
  readonly provider: pulumi.ProviderResource;
  readonly tenants: Readonly<Record<string, OpenStackTenant>>;
  readonly tenantCredentials: Readonly<Record<string, TenantCredentials>>;
  private readonly region: Omit<DeclareContext, "children">;

  constructor(owner: ParentComponent, plan: OpenStackRegionPlan, otherPartOutputs?: PartOutputs) {
    const { settings: openstack } = plan;
    const flavors = sortedEntries(plan.flavors).map(([name, { cpus, memory, gpu, bareMetal = false }]) => ({
      name,
      cpus,
      mebibytes: memory === undefined ? undefined : mebibytes(memory),
      gpus: gpu?.count ?? 0,
      bareMetal,
    }));
    const inputs = {
      region: plan.name,
      access: accessOf(openstack),
      flavors,
      externalNetwork: openstack.externalNetwork,
    };
    const [, , opts] = transformed(
      transformsOf(owner).dynamic,
      owner.name,
      { kind: "RegionGate" },
      { parent: owner.parent },
    );
    const gate = new DynamicResource("RegionGate", owner.name, inputs, opts, ["projectId", "regionName", "external"]);
    const access = verified(plan.name, inputs.access, gate);
    const admin = new Account(owner, owner.name, plan.name, access, gate.output("projectId"));
    const guards = new CredentialGuards(new Children(owner, admin));
    this.region = {
      admin,
      guards,
      external: gate.output("external"),
      endpoint: admin.query({}, (cloud) => cloud.endpoint()),
      guestEndpoint: () => admin.query({}, (cloud) => cloud.guestEndpoint(openstack.guestEndpointType)),
    };
    this.provider = admin.provider;
    this.tenants = mapValues(openstack.tenants, (spec, name) => {
      const project = firstName(name, spec.renamedFrom);
      const children = new Children(owner, admin).under(project);
      if (!otherPartOutputs)
        return guards.around(children, DEPTH.tenant, (it) =>
          declareTenant({ ...this.region, children: it }, plan, project, spec),
        );
      const credentials = otherPartOutputs.read<pulumi.Unwrap<TenantCredentials>>("regions", plan.name, name);
      const access = pulumi.secret(credentials.access);
      const cloudsYaml = pulumi.secret(credentials.cloudsYaml);
      return tenantOf(children, plan, { projectId: credentials.projectId, access, cloudsYaml });
    });
    this.tenantCredentials = mapValues(
      otherPartOutputs ? {} : this.tenants,
      ({ projectId, account: { access }, cloudsYaml }) => ({
        projectId,
        access,
        cloudsYaml,
      }),
    );
  }

  network(owner: ParentComponent, plan: NetworkPlan<OpenStackNetwork>) {
    return this.onNetwork(owner, plan, 0, (context) => declareNetwork(context, plan));
  }

  computePool(owner: ParentComponent, { details: plan }: ComputePoolPlan<ComputeServersPlan>, network: BuiltNetwork) {
    return this.onNetwork(owner, network, DEPTH.computePool, (context) => declareComputePool(context, plan, network));
  }

  cluster(owner: ParentComponent, { details: kubeadm }: ClusterPlan<KubeadmPlan>, network: BuiltNetwork) {
    const depth = DEPTH.cluster(kubeadm.controlPlane.servers.length);
    return this.onNetwork(owner, network, depth, (context) => declareCluster(context, kubeadm, network));
  }

  /** Everything on a network is created in that network's OpenStack project. */
  private onNetwork<T>(
    owner: ParentComponent,
    { project }: NetworkInfo,
    depth: number,
    declare: (context: DeclareContext) => T,
  ): T {
    const tenant = project === undefined ? undefined : getOwn(this.tenants, project);
    return this.region.guards.around(
      new Children(owner, tenant?.account ?? this.region.admin),
      (tenant ? DEPTH.tenant : 0) + DEPTH.network + depth,
      (children) => declare({ ...this.region, children }),
    );
  }
}

export const builder: CloudBuilder = {
  region: (owner, plan: OpenStackRegionPlan, otherPartOutputs) => new OpenStackRegion(owner, plan, otherPartOutputs),
};
