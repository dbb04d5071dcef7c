/** The platforms that are measured, and the same Kubernetes objects as one would write them by hand. */
import type { PlatformSpec } from "../../src/spec";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const keyed = <T>(length: number, prefix: string, entry: (index: number, name: string) => T) =>
  Object.fromEntries(range(length).map((index) => [`${prefix}${index}`, entry(index, `${prefix}${index}`)]));
const membersOf = (name: string) => ({ admins: [`group:${name}-leads`], editors: [`group:${name}`] });
const gpu = { model: "H100-80GB", count: 8 };

/** Each cluster has a bundle, a pool of whole cards and one of slices. */
export const fleet = (clusters: number, projects: number): PlatformSpec => ({
  name: "fleet",
  clusters: keyed(clusters, "c", (_, context) => ({
    existing: { context },
    bundle: "1.0.0",
    pools: {
      whole: { nodes: ["n1", "n2"], gpu },
      slices: { nodes: ["n3"], gpu, sharing: { mig: { "1g.10gb": 7 } } },
    },
  })),
  organizations: keyed(projects / 50, "o", () => ({ quota: { gpus: 200 } })),
  projects: keyed(projects, "p", (index, name) => ({
    organization: `o${Math.floor(index / 50)}`,
    members: membersOf(name),
    clusters: { [`c${index % clusters}`]: { "nvidia.com/gpu": 2, "nvidia.com/mig-1g.10gb": 7, cpu: 32 } },
  })),
});

export const PROJECTS = 200;

/** Projects on one of the lab's nodes. Each side of a comparison has its own, under its own prefix. */
export const tenants = (prefix: string): PlatformSpec => ({
  name: prefix,
  clusters: { alpha: { existing: { context: "alpha" }, overcommit: 25, pools: { h100: { nodes: [prefix], gpu } } } },
  projects: keyed(PROJECTS, prefix, (_, name) => ({
    members: membersOf(name),
    clusters: { alpha: { "nvidia.com/gpu": 1, cpu: 32 } },
  })),
});
