/** The entry point `pulumi-gpu-platform/azure`. */
import type { RoleAssignmentArgs } from "@pulumi/azure-native/authorization/roleAssignment";
import type { ProximityPlacementGroupArgs } from "@pulumi/azure-native/compute/proximityPlacementGroup";
import type { AgentPoolArgs } from "@pulumi/azure-native/containerservice/agentPool";
import type { MaintenanceConfigurationArgs } from "@pulumi/azure-native/containerservice/maintenanceConfiguration";
import type { ManagedClusterArgs } from "@pulumi/azure-native/containerservice/managedCluster";
import type { FederatedIdentityCredentialArgs } from "@pulumi/azure-native/managedidentity/federatedIdentityCredential";
import type { UserAssignedIdentityArgs } from "@pulumi/azure-native/managedidentity/userAssignedIdentity";
import type { NetworkSecurityGroupArgs } from "@pulumi/azure-native/network/networkSecurityGroup";
import type { SecurityRuleArgs } from "@pulumi/azure-native/network/securityRule";
import type { SubnetArgs } from "@pulumi/azure-native/network/subnet";
import type { VirtualNetworkArgs } from "@pulumi/azure-native/network/virtualNetwork";
import type { ProviderArgs } from "@pulumi/azure-native/provider";
import type { ResourceGroupArgs } from "@pulumi/azure-native/resources/resourceGroup";
import type * as pulumi from "@pulumi/pulumi";
import { keysOf, type Transform } from "../../../components/kit/transform";

/** The type of `transform.azure`, and of `transform.cloud` on Azure. Each component calls only the transforms for its own children. */
export type AzureTransforms = {
  readonly provider?: Transform<ProviderArgs, pulumi.ResourceOptions>;
  readonly resourceGroup?: Transform<ResourceGroupArgs>;
  readonly virtualNetwork?: Transform<VirtualNetworkArgs>;
  readonly subnet?: Transform<SubnetArgs>;
  readonly securityGroup?: Transform<NetworkSecurityGroupArgs>;
  readonly securityRule?: Transform<SecurityRuleArgs>;
  readonly identity?: Transform<UserAssignedIdentityArgs>;
  readonly roleAssignment?: Transform<RoleAssignmentArgs>;
  readonly federatedCredential?: Transform<FederatedIdentityCredentialArgs>;
  /**
   * Fields whose change would replace the cluster, such as `linuxProfile` or `outboundType`, apply only at creation.
   */
  readonly managedCluster?: Transform<ManagedClusterArgs>;
  readonly maintenance?: Transform<MaintenanceConfigurationArgs>;
  readonly placementGroup?: Transform<ProximityPlacementGroupArgs>;
  /** A create-only field set here is not hashed into the pool's name, so changing it later fails. */
  readonly agentPool?: Transform<AgentPoolArgs>;
  /** The library's own dynamic resources. Only their options can change. */
  readonly dynamic?: Transform<{ readonly kind: string }>;
};

declare module "../../builder-contract" {
  interface CloudTransforms {
    readonly azure?: AzureTransforms;
  }
}

/** @internal */
export const TRANSFORMS = keysOf<AzureTransforms>()([
  "provider",
  "resourceGroup",
  "virtualNetwork",
  "subnet",
  "securityGroup",
  "securityRule",
  "identity",
  "roleAssignment",
  "federatedCredential",
  "managedCluster",
  "maintenance",
  "placementGroup",
  "agentPool",
  "dynamic",
]);
