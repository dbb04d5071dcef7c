/** What a change can destroy on Azure. */
import { cloudIdentity } from "../../../src/model/infra/identity";
import type { CloudAssets } from "../../contract";
import type { AksPlan } from "./cluster";
import type { AzureNetwork } from "./network";
import type { AgentPoolPlan } from "./pool";

const placeOf = ({ name, platform, settings: { location, resourceGroup } }: AzureNetwork["region"]) => ({
  location,
  "resource group": resourceGroup ?? cloudIdentity(platform, "region", name).cloudName,
});

export const AZURE_ASSETS: CloudAssets<AzureNetwork, AksPlan, AgentPoolPlan> = {
  ofRegion(region) {
    const { location, "resource group": name } = placeOf(region);
    return region.settings.resourceGroup ? [] : [{ type: "ResourceGroup", name, builtFrom: { location } }];
  },
  networkBuiltFrom: ({ region, cloudName, details }) => ({
    ...placeOf(region),
    name: cloudName,
    subnet: details.subnet.cidr,
  }),
  ofCluster: ({ name, cloudName, podCidr, serviceCidr, isPublic }) => [
    {
      type: "ManagedCluster",
      role: "cluster",
      name,
      builtFrom: { "name in the cloud": cloudName, podCidr, serviceCidr, "api.public": isPublic },
    },
  ],
  ofPool({ firstName, azureName, createOnly: { vmSize, ...others } }) {
    const builtFrom = { flavor: vmSize, ...others };
    return [{ type: "AgentPool", role: "machineSet", key: firstName, name: azureName, builtFrom }];
  },
};
