/** What a change does to the keys that the clouds share. */
import {
  access,
  allowsFewer,
  allowsMore,
  becomes,
  capacity,
  destructive,
  disruptive,
  each,
  type Effects,
  gains,
  harmless,
  turnsOff,
  turnsOn,
} from "../../schema/effects";
import type { builtClusterKeys } from "./cluster-schema";
import type { builtPoolKeys, nodeKeys, nodeSettings, ports, serverKeys } from "./machine-schema";

export const SERVER_EFFECTS: Effects<typeof serverKeys> = {
  image: { id: destructive, distro: destructive, version: destructive, gpuDriver: destructive, repin: destructive },
  bootVolume: { size: destructive, type: destructive },
  antiAffinity: destructive,
  zone: destructive,
  replace: destructive,
};

export const PORT_EFFECTS: Effects<typeof ports> = each({
  network: destructive,
  vnicType: destructive,
  portSecurity: destructive.widensIf(becomes(false)),
});

export const NODE_SETTING_EFFECTS: Effects<typeof nodeSettings> = {
  registryMirrors: each(destructive.holding("sequence")),
  dns: destructive.holding("sequence"),
  timeZone: destructive,
  timeServers: destructive.holding("sequence"),
  sysctls: each(destructive),
  maxPods: destructive,
  systemReserved: { cpu: destructive, memory: destructive },
  sshKeys: access.widensIf(gains),
};

export const NODE_EFFECTS: Effects<typeof nodeKeys> = { ...SERVER_EFFECTS, nodeSettings: NODE_SETTING_EFFECTS };

export const BUILT_POOL_EFFECTS: Effects<typeof builtPoolKeys> = {
  ...NODE_EFFECTS,
  flavor: destructive,
  size: capacity,

  version: destructive.felt("Its nodes are drained and upgraded, a few at a time."),
  evict: destructive,
  maxUnavailable: harmless,
};

export const BUILT_CLUSTER_EFFECTS: Effects<typeof builtClusterKeys> = {
  api: {
    public: destructive.widensIf(turnsOn),
    allowedCidrs: access
      .widensIf(allowsMore)
      .felt("Clients elsewhere lose the API, which may include Pulumi.", allowsFewer),
    address: disruptive.felt("Kubeconfigs must be regenerated."),
    names: destructive,
  },
  podCidr: destructive,
  serviceCidr: destructive,
  deletionProtection: access.widensIf(turnsOff),
};
