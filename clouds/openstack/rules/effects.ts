import {
  BUILT_CLUSTER_EFFECTS,
  BUILT_POOL_EFFECTS,
  NODE_EFFECTS,
  NODE_SETTING_EFFECTS,
  PORT_EFFECTS,
} from "../../../src/model/infra/effects";
import { amountEffects } from "../../../src/model/quota/effects";
import {
  access,
  capacity,
  destructive,
  disruptive,
  each,
  type Effects,
  gains,
  grant,
  harmless,
  RENAME,
  turnsOff,
} from "../../../src/schema/effects";
import type { cloudUserKeys, openStackClusterKeys, openStackRegion } from "./schema";

const cloudUser: Effects<typeof cloudUserKeys> = { roles: access.widensIf(gains), rotation: access, overlap: access };

const elsewhere = access.felt(
  "If that is another cloud, region or project, the stack loses sight of all that it made.",
);

const region: Effects<typeof openStackRegion> = {
  cloud: elsewhere,
  auth: {
    url: elsewhere,
    username: access,
    password: access,
    project: elsewhere,
    userDomain: access,
    projectDomain: elsewhere,
    applicationCredentialId: access,
    applicationCredentialSecret: access,
  },
  regionName: elsewhere,
  caFile: access.holding("path"),
  guestEndpointType: disruptive.felt("The cloud controller and Cinder CSI restart."),
  externalNetwork: destructive.felt("Routers get another gateway, and public addresses change."),
  vlans: { physicalNetwork: destructive, ranges: capacity },
  tenants: each({ ...cloudUser, quota: amountEffects(grant), renamedFrom: RENAME }),
};

const cluster: Effects<typeof openStackClusterKeys> = {
  ...BUILT_CLUSTER_EFFECTS,
  controlPlane: {
    ...NODE_EFFECTS,
    flavor: destructive,
    size: capacity,
    loadBalancer: destructive,
    drainTimeout: harmless,
  },
  cni: destructive,
  auditLog: destructive.widensIf(turnsOff),
  nodeSettings: NODE_SETTING_EFFECTS,
  joinTimeout: harmless,
  credentials: { ...cloudUser, user: access, applicationCredentialId: access, applicationCredentialSecret: access },
};

export const OPENSTACK_EFFECTS = {
  region,
  network: {},
  cluster,
  pool: { ...BUILT_POOL_EFFECTS, ports: PORT_EFFECTS },
};
