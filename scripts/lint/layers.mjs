/**
 * The folders of the library, lowest first. A file may import its own folder and those before it, so there is no cycle.
 * An entry is a folder with all below it, or one file. `clouds/*` is each cloud, which imports no other.
 */

/** Plain data in, plain data out: no Pulumi and no I/O. */
const PURE = [
  "src/spec.ts",
  "src/base",
  "src/kubernetes",
  "src/schema",
  "src/model/gpu",
  "src/model/storage",
  "src/model/monitoring",
  "src/model/fabric",
  "src/model/quota",
  "src/model/scheduling",
  "src/model/admission",
  "src/model/tenancy",
  "src/model/workload",
  "src/model/infra",
  "src/model/vm",
  "src/model/bundle",
  "src/model/targets",
  "src/model/virtual-cluster",
  "src/state",
  "src/status",
  "clouds/contract.ts",
  "clouds/*/rules",
  "clouds/*/kubeadm",
  "clouds/*/apps",
  "clouds/*/index.ts",
  "clouds/rules.ts",
  "src/platform",
  "src/review",
  "src/report",
];

/** The command line loads these, and works without Pulumi. */
const IO = [
  "src/file",
  "src/clients",
  "clouds/*/client",
  "clouds/*/status",
  "clouds/probes.ts",
  "clouds/*/discover",
  "clouds/discoverers.ts",
  "src/cli",
];

/** What the engine runs for dynamic resources. */
const HANDLERS = [
  "src/providers/runtime",
  "src/providers/cluster",
  "src/providers/nodes",
  "src/providers/namespaces",
  "src/providers/kueue",
  "src/providers/bundle",
  "src/providers/projects",
  "src/providers/targets",
  "src/providers/virtual-cluster",
  "src/providers/kinds.ts",
  "clouds/*/handlers",
  "clouds/handlers.ts",
  "src/handlers.ts",
];

/** What a program runs. */
const COMPONENTS = [
  "src/lookups",
  "clouds/*/lookups",
  "components/kit",
  "components/connection",
  "components/objects",
  "clouds/builder-contract.ts",
  "clouds/*/declare",
  "clouds/builders.ts",
  "components/references",
  "components/tenant",
  "components/organization.ts",
  "components/region.ts",
  "components/network",
  "components/compute-pool.ts",
  "components/cluster.ts",
  "components/gpu-pool",
  "components/workload.ts",
  "components/virtual-cluster.ts",
  "components/any-cluster.ts",
  "components/app-bundle",
  "components/dataset.ts",
  "components/project",
  "components/target",
  "components/autoscaling-vm.ts",
  "components/platform",
  "src/index.ts",
];

export const LAYERS = { PURE, IO, HANDLERS, COMPONENTS };

/** The only files outside a cloud's folder that may import it, or name it. */
export const CLOUD_LISTS = [
  "clouds/rules.ts",
  "clouds/builders.ts",
  "clouds/handlers.ts",
  "clouds/probes.ts",
  "clouds/discoverers.ts",
];
