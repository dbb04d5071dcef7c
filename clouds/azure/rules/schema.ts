import * as z from "zod";
import { WEEKDAYS } from "../../../src/base/time";
import { defaultsOf, optIn, withDefault } from "../../../src/schema/defaults";
import { passThrough } from "../../../src/schema/pass-through";
import {
  either,
  flag,
  listOf,
  matching,
  name,
  number,
  oneOf,
  onOrOff,
  portRange,
  section,
  text,
  uuid,
  wholeNumber,
} from "../../../src/schema/values";

export const azureRegion = section({
  location: z
    .preprocess(
      (it) => (typeof it === "string" ? it.toLowerCase().replaceAll(" ", "") : it),
      matching(/^[a-z0-9]+$/, "a location such as westeurope"),
    )
    .describe("Such as `westeurope`. Cannot change."),
  subscriptionId: passThrough(uuid).optional().describe("Default: that of the Azure CLI, or of `ARM_SUBSCRIPTION_ID`."),
  tenantId: passThrough(uuid).optional().describe("Default: that of the credentials."),
  resourceGroup: matching(/^[\w.()-]{0,89}[\w()-]$/, "a resource group's name")
    .optional()
    .describe("One that exists. Default: the region makes its own."),
})
  .meta({ id: "AzureSpec" })
  .describe("An Azure region. Its GPU sizes are built in.");

const zones = listOf(matching(/^[123]$/, "1, 2 or 3"));

export const aks = section({
  systemPool: section({
    flavor: withDefault(text, "Standard_D4s_v5"),
    size: withDefault(wholeNumber(1, 1000), 2),
    zones: zones.optional().describe("Default: none."),
    reserved: optIn("Keeps out all pods but critical add-ons."),
  })
    .optional()
    .describe("The pool that AKS itself needs. It is set when the cluster is made; later edits only draw a warning."),
  entra: section({
    adminGroups: listOf(passThrough(uuid)).describe(
      "Object IDs of the groups that are cluster admins. Whoever runs Pulumi must be in one.",
    ),
    login: withDefault(
      oneOf("azurecli", "spn", "msi", "workloadidentity"),
      "azurecli",
      "How kubelogin gets a token. `spn` reads `AZURE_CLIENT_ID` and `AZURE_CLIENT_SECRET`, not `ARM_*`.",
    ),
  })
    .optional()
    .describe("Authentication through Entra, with local accounts disabled. Cannot be undone. Default: local accounts."),
  tier: withDefault(oneOf("free", "standard", "premium"), "free", "`premium` turns on long-term support."),
  upgradeChannel: withDefault(
    oneOf("none", "patch", "stable", "rapid"),
    "none",
    "Lets AKS upgrade Kubernetes, which reimages all nodes.",
  ),
  nodeOsUpgrades: withDefault(oneOf("none", "securityPatch", "nodeImage"), "none", "Lets AKS patch or reimage nodes."),
  maintenance: section({
    day: oneOf(...WEEKDAYS).describe("The day on which it opens."),
    start: wholeNumber(0, 23).describe("The hour at which it opens, in UTC."),
    hours: withDefault(wholeNumber(4, 24), 4),
  })
    .optional()
    .describe("The weekly window for both kinds of upgrade."),
  gpuProvisioner: oneOf("selfHosted", "managed")
    .optional()
    .describe("Runs gpu-provisioner in this mode, for `nodeClaims` and KAITO. Needs a bundle."),
  removeLeftoverPools: listOf(matching(/^[a-z][a-z0-9]{0,11}$/, "an agent pool's name"))
    .optional()
    .describe("Pools that a claim left behind, to delete with the Azure CLI."),
}).meta({ id: "AksSpec" });

/** Azure's word for a spot price that goes up to the regular one. */
export const REGULAR_PRICE = -1;

const spot = section({
  maxPrice: withDefault(
    number(REGULAR_PRICE),
    REGULAR_PRICE,
    "In US dollars an hour, to five decimals; -1 is the regular price.",
  ),
  eviction: withDefault(oneOf("delete", "deallocate"), "delete", "A deallocated node keeps its quota."),
}).meta({ id: "SpotSpec" });

export const azurePoolKeys = {
  spot: either("true, false, or a map with maxPrice or eviction", flag, spot)
    .optional()
    .describe("On Azure: nodes that can be taken away. Changing it replaces the pool."),
  zones: zones.optional().describe("On Azure: several zones, in place of `zone`. Changing them replaces the pool."),
  placementGroup: name
    .optional()
    .describe("On Azure: keeps nodes near those of pools that name the same. Changing it replaces the pool."),
  os: withDefault(oneOf("ubuntu", "azureLinux"), "ubuntu", "On Azure. Changing it replaces the pool."),
  azureDriver: flag
    .optional()
    .describe(
      "Lets AKS install NVIDIA's driver, in place of the operator. Changing it replaces the pool. Default: only where the size needs it.",
    ),
  maxSurge: wholeNumber(1, 1000)
    .optional()
    .describe("On Azure: spare nodes during an upgrade, in place of `maxUnavailable`. They need quota."),
  replacement: withDefault(
    oneOf("createFirst", "deleteFirst"),
    "createFirst",
    "On Azure: a replacement with no gap, or with no further quota.",
  ),
  power: withDefault(onOrOff(), "on", "On Azure: stops a pool that runs. Its GPUs may not come back."),
};

export const azureNetworkKeys = {
  publicPorts: listOf(portRange)
    .optional()
    .describe("On Azure: TCP ports that the internet may reach, for LoadBalancer services. Default: none."),
};

/** The default of `drainTimeout` while AKS upgrades a pool. */
export const AKS_DRAIN_TIMEOUT = "30m";

export const AKS_DEFAULTS = defaultsOf(aks);
export const SPOT_DEFAULTS = defaultsOf(spot);
export const AZURE_POOL_DEFAULTS = defaultsOf(azurePoolKeys);
