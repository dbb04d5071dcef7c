import { builtClusterKeys } from "../../src/model/infra/cluster-schema";
import { builtPoolKeys } from "../../src/model/infra/machine-schema";
import type { CloudRules } from "../contract";
import { gpuOperatorOnAks } from "./apps/gpu-operator";
import { gpuProvisioner, PROVISIONER } from "./apps/gpu-provisioner";
import { kaitoWorkspace } from "./apps/kaito-workspace";
import { multusOnAks } from "./apps/multus";
import { kaito, nodeClaims } from "./rules/app-schema";
import { AZURE_ASSETS } from "./rules/assets";
import type { AksPlan } from "./rules/cluster";
import { AZURE_EFFECTS } from "./rules/effects";
import { planAzureCluster, planAzurePool, planForeignAks } from "./rules/facts";
import { entraLogin } from "./rules/login";
import { AZURE, AZURE_RESERVED, type AzureNetwork, planAzureNetwork } from "./rules/network";
import type { AgentPoolPlan } from "./rules/pool";
import { aksQuotaNeeds } from "./rules/quota";
import { AZURE_TYPES, explainPoolReplacement } from "./rules/review";
import { aks, AKS_DRAIN_TIMEOUT, azureNetworkKeys, azurePoolKeys, azureRegion } from "./rules/schema";
import { gpuSize } from "./rules/sizes";
import { azureStarter } from "./rules/starter";

export const azure: CloudRules<AzureNetwork, AksPlan, AgentPoolPlan> = {
  id: AZURE,
  title: "Azure",
  packages: ["@pulumi/azure-native"],
  keys: {
    network: azureNetworkKeys,
    cluster: { ...builtClusterKeys, aks: aks.optional().describe("Settings of a cluster on Azure.") },
    pool: { ...builtPoolKeys, ...azurePoolKeys },
  },
  effects: AZURE_EFFECTS,
  assets: AZURE_ASSETS,
  pathKeys: [],
  upgradeDrainTimeout: AKS_DRAIN_TIMEOUT,
  regions: {
    schema: azureRegion,
    example: "{ location: NAME }",
    reservedRanges: AZURE_RESERVED,
    planNetwork: planAzureNetwork,
    planForeignCluster: planForeignAks,
  },
  resourceTypes: AZURE_TYPES,
  starter: azureStarter,
  apps: { [PROVISIONER]: gpuProvisioner, "kaito-workspace": kaitoWorkspace },
  appKeys: { nodeClaims: nodeClaims.optional(), kaito: kaito.optional() },
  appOverlays: { multus: multusOnAks, "gpu-operator": gpuOperatorOnAks },
  planCluster: planAzureCluster,
  planPool: planAzurePool,
  gpuOfMachine: (type) => gpuSize(type)?.gpu,
  checkWithoutBundle({ gpuProvisioner }, { offers }, report) {
    if (gpuProvisioner || offers.length > 0)
      report.warn("Without a bundle, nothing offers the cluster's GPUs to pods.", "Add bundle: 1.1.0.");
  },
  quotaNeeds: aksQuotaNeeds,
  explainReplacement: explainPoolReplacement,
  personalLogin: entraLogin,
};
