/** What a change does to the keys of projects, datasets and registries. */
import {
  access,
  allowsFewer,
  allowsMore,
  becomes,
  capacity,
  type Condition,
  destructive,
  disruptive,
  each,
  type Effects,
  gains,
  grant,
  harmless,
  itemsBeyond,
  loses,
  RENAME,
  TAGS,
} from "../../schema/effects";
import type { dataset } from "./dataset-schema";
import type { registries } from "./registry-schema";
import { type project, PROJECT_DEFAULTS } from "./schema";

/** Kubernetes' own groups, such as `system:authenticated`, hold far more than a team. */
export const gainsEveryone: Condition = (before, after) =>
  itemsBeyond(after, before).some((member) => /^(group:system:|user:system:anonymous$)/.test(String(member)));

const LEVELS: unknown[] = ["restricted", "baseline", "privileged"];
const laxity = (level: unknown) => LEVELS.indexOf(level ?? PROJECT_DEFAULTS.podSecurity);
const isLaxer: Condition = (before, after) => laxity(after) > laxity(before);

const rights = access.widensIf(gains);
const defaults = capacity;

export const EXEMPTION_EFFECT = rights.felt("Pods that relied on an exemption are refused at a restart.", loses);
export const ALLOW_FROM_EFFECT = rights.felt("Connections from those that are taken out end.", loses);

export const PROJECT_EFFECTS: Effects<typeof project> = {
  organization: grant,
  clusters: each(each(grant)),
  datasets: each(access),
  namespace: destructive,
  renamedFrom: RENAME,
  adopt: access.widensIf(gains),
  // Policies and meshes select namespaces by their labels.
  labels: each(access),
  annotations: each(access.holding("freeText")),
  borrowing: each(each(grant)),
  weight: grant,
  members: { admins: rights, editors: access.widensIf(gainsEveryone), viewers: access.widensIf(gainsEveryone) },
  permissions: { admins: rights, editors: rights, viewers: rights },
  podSecurity: access
    .widensIf(isLaxer)
    .felt("Pods that break the level are refused at a restart.", (before, after) => isLaxer(after, before)),
  containerDefaults: { requests: { cpu: defaults, memory: defaults }, limits: { cpu: defaults, memory: defaults } },
  networkIsolation: access
    .widensIf(becomes(false))
    .felt("Connections from outside the namespace end.", (before) => before === false),
  allowFrom: ALLOW_FROM_EFFECT,
  allowTo: access.widensIf(allowsMore).felt("Its pods' connections to all others end.", allowsFewer),
  exemptFrom: EXEMPTION_EFFECT,
  exclusiveStorageClasses: each(access.widensIf(loses)),
  serviceAccounts: each({
    role: access.widensIf(becomes("admin")),
    lifetime: access,
    renewBefore: harmless,
    overlap: access,
    rotation: access,
  }),
  tags: TAGS,
};

const newClaims = disruptive.felt("Its claims are recreated. The data stays.");

export const DATASET_EFFECTS: Effects<typeof dataset> = {
  clusters: access,
  size: harmless,
  nfs: {
    server: disruptive,
    path: disruptive,
    mountOptions: disruptive.felt("Running pods keep the former options."),
  },
  csi: {
    driver: disruptive,
    volumeHandle: disruptive,
    volumeAttributes: each(newClaims.holding("freeText")),
    secretRef: newClaims,
    mountOptions: disruptive.felt("Running pods keep the former options."),
  },
  tags: TAGS,
};

export const REGISTRY_EFFECTS: Effects<typeof registries> = each({
  username: access,
  password: access,
  projects: rights,
});
