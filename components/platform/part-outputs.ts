/**
 * The outputs that one part of a split platform exports to the others. They are stored in state: add keys, and change
 * none.
 */
import * as pulumi from "@pulumi/pulumi";
import { getOwn, mapValues, sortedEntries } from "../../src/base/data";
import { contentHash } from "../../src/base/names";
import { declaredAccess } from "../../src/platform/cluster";
import type { ClusterSpec, PoolFacts, SchedulingSpec } from "../../src/spec";
import type { Cluster } from "../cluster";
import type { GpuPool } from "../gpu-pool/gpu-pool";
import { secretValue } from "../kit/secrets";
import type { Network } from "../network/network";
import type { Region } from "../region";

function hashedPool({
  name,
  gpu,
  sharing,
  size,
  nodes,
  selector,
  gpuConfig,
  fabric,
  nvlinkDomain,
  provisioningClass,
}: PoolFacts) {
  const { mig, timeSlice, mps, hami, renameByDefault, migStrategy } = sharing ?? {};
  const { tasksPerGpu, memoryOvercommit, coreOvercommit, besideDevicePlugin } = hami ?? {};
  return [
    name,
    gpu && { model: gpu.model, count: gpu.count },
    sharing && {
      mig,
      timeSlice,
      mps,
      renameByDefault,
      migStrategy,
      hami: hami && { tasksPerGpu, memoryOvercommit, coreOvercommit, besideDevicePlugin },
    },
    typeof size === "number" ? size : { min: size.min, max: size.max },
    nodes,
    ...(selector ? [selector] : []),
    ...(gpuConfig === "external" ? [gpuConfig] : []),
    ...sortedEntries<unknown>({ fabric, nvlinkDomain, provisioningClass }),
  ];
}

function hashedScheduling({ placement, scheduler, preemption, priorityClasses }: SchedulingSpec) {
  const classes = mapValues(priorityClasses, (it) => ({ value: it.value, preempts: it.preempts, default: it.default }));
  return { placement, scheduler, preemption, priorityClasses: priorityClasses && classes };
}

/**
 * A hash of what tenants rely on, so that their part can tell when the cluster's part is behind the file. The two may
 * run different releases, so a new key may count only where it is set. @internal
 */
export const fingerprintOf = (
  pools: readonly PoolFacts[],
  { scheduling, queueing, quotaBy, topology, fabrics }: ClusterSpec,
): string =>
  contentHash([
    pools.map(hashedPool),
    scheduling && hashedScheduling(scheduling),
    queueing,
    ...sortedEntries<unknown>({
      quotaBy,
      topology,
      rails: fabrics && mapValues(fabrics, ({ rails }) => Object.keys(rails ?? {}).sort()),
    }),
  ]);

interface Declared {
  readonly regions: Readonly<Record<string, Region>>;
  readonly networks: Readonly<Record<string, Network>>;
  readonly clusters: Readonly<Record<string, Cluster>>;
  readonly pools: Readonly<Record<string, Readonly<Record<string, GpuPool>>>>;
}

/** @internal */
export function outputsOf(
  { regions, networks, clusters, pools }: Declared,
  specs: Readonly<Record<string, ClusterSpec>> | undefined,
): object {
  return {
    regions: mapValues(regions, ({ cloud }) =>
      mapValues(cloud.tenantCredentials, (credentials) => pulumi.secret(credentials)),
    ),
    networks: mapValues(networks, ({ id, subnetId }) => ({ id, subnetId })),
    clusters: mapValues(specs, (spec, name) => {
      const given = declaredAccess(spec)?.kubeconfig;
      const facts = Object.values(getOwn(pools, name) ?? {}).map((pool) => pool.facts);
      const kubeconfig = typeof given === "object" ? secretValue(given) : getOwn(clusters, name)?.kubeconfig;
      const access = getOwn(clusters, name)?.connection.access;
      const uid = access && pulumi.unsecret(access.apply(({ identity }) => identity?.uid));
      return { stamp: fingerprintOf(facts, spec), kubeconfig, uid };
    }),
  };
}
