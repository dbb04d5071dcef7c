import { sortedEntries } from "../../base/data";
import { mebibytes } from "../../kubernetes/quantity";
import { type GpuModel, usableMebibytes } from "./catalog";
import { cardShare, migResource } from "./mig";
import type { Pool } from "./pool";
import { isWholeCard, type NodeGpus } from "./sharing";
import { coresOf, vnpuResource } from "./vnpu";

export const HAMI_MEMORY = "nvidia.com/gpumem";
export const HAMI_CORES = "nvidia.com/gpucores";
export const RDMA_RESOURCE = "rdma/shared_ib";
/** How many pods may share a node's RDMA cards. */
export const RDMA_SHARES = 63;

/** The device plugin takes no dash in a name. */
export const rdmaResourceOf = ({ fabric }: Pick<Pool, "fabric">): string =>
  fabric === undefined ? RDMA_RESOURCE : `rdma/${fabric.replaceAll("-", "_")}`;

export const isFabricOffer = ({ pool, resource }: Offer): boolean => pool.rdma && resource === rdmaResourceOf(pool);

/** With the pool at its largest. */
export const totalOffered = ({ pool, perNode }: Offer): number => perNode * pool.size.max;

/** The cluster-wide settings that decide what resources are called. */
export interface Naming {
  readonly migStrategy: "none" | "single" | "mixed";
  /** The resource that counts HAMi's cards. */
  readonly hamiResource: string;
}

/** One resource that the nodes of a pool offer to pods. */
export interface Offer {
  readonly pool: Pool;
  readonly resource: string;
  readonly perNode: number;
  /** The part of a physical card that one unit represents. */
  readonly cardsPerUnit: number;
  /** The MIG profile or vNPU template, if the resource is a slice. */
  readonly profile?: string;
}

export function offersOf(pool: Pool, naming: Naming): Offer[] {
  const rdma = pool.rdma ? [{ resource: rdmaResourceOf(pool), perNode: RDMA_SHARES, cardsPerUnit: 0 }] : [];
  return [...(pool.gpus ? gpuOffers(pool.gpus, naming) : []), ...rdma].map((offer) => ({ pool, ...offer }));
}

/** A quota may count a card's advertised memory, unless the card reports over 1% less, as those with ECC in GDDR do. */
function grantableMebibytes(model: GpuModel): number {
  const advertised = mebibytes(model.memory ?? 0);
  return usableMebibytes(model) < 0.99 * advertised ? usableMebibytes(model) : advertised;
}

function gpuOffers(gpus: NodeGpus, naming: Naming): Omit<Offer, "pool">[] {
  const { model, count, hami, vnpu } = gpus;
  if (vnpu)
    return sortedEntries(vnpu).map(([profile, n]) => ({
      resource: vnpuResource(model.resource, profile),
      perNode: count * n,
      cardsPerUnit: coresOf(profile) / (model.vnpu?.cores ?? 1),
      profile,
    }));
  if (hami) {
    const memory = Math.floor(grantableMebibytes(model) * hami.memoryOvercommit);
    const cores = Math.floor(100 * hami.coreOvercommit);
    return [
      { resource: naming.hamiResource, perNode: count * hami.tasksPerGpu, cardsPerUnit: 0 },
      { resource: HAMI_MEMORY, perNode: count * memory, cardsPerUnit: 1 / memory },
      { resource: HAMI_CORES, perNode: count * cores, cardsPerUnit: 1 / cores },
    ];
  }
  const replicas = gpus.timeSlice ?? gpus.mps;
  return devicesOf(gpus, naming).map((device) =>
    replicas
      ? {
          ...device,
          resource: gpus.keepsName ? device.resource : `${device.resource}.shared`,
          perNode: device.perNode * replicas,
          cardsPerUnit: device.cardsPerUnit / replicas,
        }
      : device,
  );
}

function devicesOf(gpus: NodeGpus, { migStrategy }: Naming): Omit<Offer, "pool">[] {
  const { model, count, mig } = gpus;
  const isSingle = gpus.hasSingleStrategy ?? (!gpus.isExternal && migStrategy === "single");
  const wholeCards = mig ? mig.filter(isWholeCard).length : count;
  const whole = wholeCards > 0 ? [{ resource: model.resource, perNode: wholeCards, cardsPerUnit: 1 }] : [];
  const instances = new Map<string, number>();
  for (const [profile, n] of (mig ?? []).flatMap((layout) => sortedEntries(layout))) {
    instances.set(profile, (instances.get(profile) ?? 0) + n);
  }
  const slices = [...instances].map(([profile, perNode]) => ({
    resource: isSingle ? model.resource : migResource(profile),
    perNode,
    cardsPerUnit: model.mig ? cardShare(model.mig, profile) : 1,
    profile,
  }));
  return [...whole, ...slices];
}

/** Kubernetes limits an extended resource only under `requests.`; HAMi reads its own two under `limits.`. */
export function quotaKey(resource: string): string {
  return `${resource === HAMI_MEMORY || resource === HAMI_CORES ? "limits" : "requests"}.${resource}`;
}
