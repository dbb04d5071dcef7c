/** The entry point `pulumi-gpu-platform/openstack`. */
import type { compute, identity, loadbalancer, networking, ProviderArgs } from "@pulumi/openstack";
import type * as pulumi from "@pulumi/pulumi";
import type { RandomPasswordArgs } from "@pulumi/random";
import { keysOf, type Transform } from "../../../components/kit/transform";

/** The type of `transform.openstack`, and of `transform.cloud` on OpenStack. Each component calls only the transforms for its own children. */
export type OpenStackTransforms = {
  readonly provider?: Transform<ProviderArgs, pulumi.ResourceOptions>;
  readonly project?: Transform<identity.ProjectArgs>;
  readonly user?: Transform<identity.UserArgs>;
  readonly password?: Transform<RandomPasswordArgs>;
  readonly roleAssignment?: Transform<identity.RoleAssignmentArgs>;
  readonly computeQuota?: Transform<compute.QuotaSetV2Args>;
  readonly networkQuota?: Transform<networking.QuotaV2Args>;
  readonly network?: Transform<networking.NetworkArgs>;
  readonly subnet?: Transform<networking.SubnetArgs>;
  readonly router?: Transform<networking.RouterArgs>;
  readonly routerInterface?: Transform<networking.RouterInterfaceArgs>;
  readonly securityGroup?: Transform<networking.SecGroupArgs>;
  readonly securityGroupRule?: Transform<networking.SecGroupRuleArgs>;
  readonly port?: Transform<networking.PortArgs>;
  /** Those of a pool's `ports`. */
  readonly furtherPort?: Transform<networking.PortArgs>;
  readonly floatingIp?: Transform<networking.FloatingIpArgs>;
  readonly serverGroup?: Transform<compute.ServerGroupArgs>;
  readonly server?: Transform<compute.InstanceArgs>;
  readonly loadBalancer?: Transform<loadbalancer.LoadBalancerArgs>;
  readonly listener?: Transform<loadbalancer.ListenerArgs>;
  readonly loadBalancerPool?: Transform<loadbalancer.PoolArgs>;
  readonly loadBalancerMembers?: Transform<loadbalancer.MembersArgs>;
  readonly monitor?: Transform<loadbalancer.MonitorArgs>;
  /** The library's own dynamic resources, such as a VLAN network or an image's pin. Only their options can change. */
  readonly dynamic?: Transform<{ readonly kind: string }>;
};

declare module "../../builder-contract" {
  interface CloudTransforms {
    readonly openstack?: OpenStackTransforms;
  }
}

/** @internal */
export const TRANSFORMS = keysOf<OpenStackTransforms>()([
  "provider",
  "project",
  "user",
  "password",
  "roleAssignment",
  "computeQuota",
  "networkQuota",
  "network",
  "subnet",
  "router",
  "routerInterface",
  "securityGroup",
  "securityGroupRule",
  "port",
  "furtherPort",
  "floatingIp",
  "serverGroup",
  "server",
  "loadBalancer",
  "listener",
  "loadBalancerPool",
  "loadBalancerMembers",
  "monitor",
  "dynamic",
]);
