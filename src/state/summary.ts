/**
 * What a component records about itself in state and previews, for the commands to read. A summary holds no secret,
 * and nothing about a sibling. Stored summaries stay readable, so add optional keys and never change one.
 */
import * as z from "zod";

export const SUMMARY_VERSION = 1;

const names = z.array(z.string());
const amounts = z.record(z.string(), z.union([z.string(), z.number()]));
const holding = z.object({ committed: z.number(), reserved: z.number() });
const range = z.object({ min: z.number(), max: z.number() });
const machines = z.object({
  size: z.number(),
  flavor: z.string().optional(),
  hourlyPricePerNode: z.number().optional(),
});

const app = z.object({
  name: z.string(),
  external: z.boolean().optional(),
  version: z.string().optional(),
  driver: z.string().optional(),
});

/** A project's namespace in one cluster. */
const namespace = z.object({
  cluster: z.string(),
  quota: amounts,
  gpus: holding,
  adopted: z.boolean().optional(),
  datasets: z.array(z.object({ name: z.string(), access: z.string() })).optional(),
  queue: z
    .object({
      name: z.string(),
      borrowing: amounts,
      /** The queue beside the default one, and the pools that only it serves. */
      noTopology: z.object({ name: z.string(), pools: names }).optional(),
      preempts: z.boolean().optional(),
    })
    .optional(),
  /** Set where quota is by pool. */
  pools: z
    .array(
      z.object({
        pool: z.string(),
        label: z.string(),
        resource: z.string(),
        amount: z.number(),
        mayBorrow: z.number(),
      }),
    )
    .optional(),
});

export type NamespaceSummary = z.infer<typeof namespace>;

const ofSeveralKinds = {
  name: z.string(),
  tags: names,
  platform: z.string(),
  part: z.string(),
  cloud: z.string(),
  region: z.string(),
  cluster: z.string(),
  project: z.string(),
  organization: z.string(),
  namespace: z.string(),
  kubernetes: z.string(),
  scheduler: z.string(),
  replace: names,
  /** Its keys of the platform file, as JSON. */
  settings: z.string(),
};

const ofInfrastructure = {
  tenants: names,
  cidr: z.string(),
  controlPlane: machines,
  systemPool: machines,
  overcommit: z.number(),
  oidc: z.object({ issuer: z.string(), clientId: z.string() }),
};

const ofPools = {
  size: range,
  /** For a compute pool, how many servers are stopped. For a GPU pool, whether it is. */
  stopped: z.union([z.boolean(), z.number()]),
  spot: z.boolean(),
  publicIps: z.boolean(),
  flavor: z.string(),
  hourlyPricePerNode: z.number(),
  gpu: z.object({
    vendor: z.string().optional(),
    model: z.string(),
    perNode: z.number(),
    resource: z.string().optional(),
  }),
  sharing: z.object({
    mode: z.string(),
    mig: z.array(z.record(z.string(), z.number())).optional(),
    replicas: z.number().optional(),
    keepsName: z.boolean().optional(),
    singleStrategy: z.boolean().optional(),
    external: z.boolean().optional(),
    hami: z.looseObject({ tasksPerGpu: z.number() }).optional(),
    vnpu: z.record(z.string(), z.number()).optional(),
  }),
  exclusiveTo: z.string(),
  /** In place of `exclusiveTo`, where that is not one project. */
  exclusiveToGroup: z.object({ projects: names, organization: z.string().optional() }),
  /** The folder of its local volumes. */
  scratch: z.string(),
  fabric: z.string(),
  nvlinkDomain: z.number(),
  label: z.string(),
  selector: z.array(z.object({ key: z.string(), value: z.string() })),
  /** With a selector: the keys of the labels, and of the taints, without which a node does not work as declared. */
  neededMarks: z.object({ labels: names, taints: names }),
  driver: z.object({ version: z.string(), paused: z.boolean(), waitsForJobs: z.boolean() }),
  maintenance: names,
};

const ofBundles = {
  bundle: z.string(),
  preview: z.boolean(),
  endOfLife: z.string(),
  apps: z.array(app),
  upgradeHour: z.number(),
  quotaBy: z.string(),
  fairSharing: z.boolean(),
  readyTimeout: z.string(),
  /** The pools that Kueue places by topology. */
  placedPools: z.array(z.object({ name: z.string(), levels: names })),
  fabrics: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      driver: z.string(),
      rails: names,
      mtu: z.number().optional(),
      addressesPerNode: z.number().optional(),
    }),
  ),
};

const ofTenants = {
  quota: amounts,
  heldElsewhere: amounts,
  gpus: holding,
  clusters: z.array(namespace),
  registries: names,
  weight: z.number(),
  export: z.string(),
  mountedOn: names,
  highAvailability: z.boolean(),
  edges: z.array(z.object({ from: z.string(), to: z.string(), optional: z.boolean().optional() })),
  pool: z.string(),
};

export const summarySchema = z
  .object({ ...ofSeveralKinds, ...ofInfrastructure, ...ofPools, ...ofBundles, ...ofTenants })
  .partial();

export type Summary = z.infer<typeof summarySchema>;
