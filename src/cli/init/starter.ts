/** The first platform of a new project: one cluster, one GPU pool and one team. */
import { findSize } from "../../model/azure/sizes";
import { findGpuModel } from "../../model/gpu/catalog";
import { Report } from "../../model/problems";

/** What a user may say about the platform, by the name of its option. */
export interface Answers {
  readonly context?: string;
  readonly nodes?: readonly string[];
  readonly gpu?: string;
  readonly gpusPerNode?: string;
  readonly cloud?: string;
  readonly location?: string;
  readonly flavor?: string;
  readonly controlPlaneFlavor?: string;
  readonly allowedCidrs?: readonly string[];
}

export interface Starter {
  /** The answers that it takes, each with the value that stands in for a missing one. */
  readonly examples: Answers;
  /** The cloud's SDKs. */
  readonly packages: readonly string[];
  /** The sections of the platform file, before they are checked. */
  sections(answers: Answers): Record<string, unknown>;
}

const gpuOf = ({ gpu, gpusPerNode = "" }: Answers) => ({
  model: gpu,
  count: /^\d+$/.test(gpusPerNode) ? Number(gpusPerNode) : gpusPerNode,
});

const builtCluster = ({ allowedCidrs }: Answers, version: string) => ({
  network: "core",
  version,
  bundle: "1.0.0",
  api: allowedCidrs && { allowedCidrs },
});

/** A model that is not known is reported when the whole platform is checked. */
function projectsWith(model: string | undefined) {
  const resource = model === undefined ? undefined : findGpuModel(model, undefined, new Report())?.resource;
  return { team: { members: { editors: ["group:team"] }, clusters: { main: resource ? { [resource]: 1 } : {} } } };
}

const networks = { core: { region: "home", cidr: "10.10.0.0/22" } };

export const STARTERS = {
  existing: {
    examples: { context: "main", nodes: ["gpu-1"], gpu: "H100-80GB", gpusPerNode: "8" },
    packages: [],
    sections: (answers) => ({
      clusters: {
        main: {
          existing: { context: answers.context },
          bundle: "1.0.0",
          pools: { gpus: { nodes: answers.nodes, gpu: gpuOf(answers) } },
        },
      },
      projects: projectsWith(answers.gpu),
    }),
  },
  openstack: {
    examples: {
      cloud: "openstack",
      flavor: "g.h100.8",
      gpu: "H100-80GB",
      gpusPerNode: "8",
      controlPlaneFlavor: "m.medium",
      allowedCidrs: undefined,
    },
    packages: ["@pulumi/openstack", "@pulumi/random"],
    sections: (answers) => ({
      regions: {
        home: {
          openstack: { cloud: answers.cloud },
          flavors: { [String(answers.controlPlaneFlavor)]: {}, [String(answers.flavor)]: { gpu: gpuOf(answers) } },
        },
      },
      networks,
      clusters: {
        main: {
          ...builtCluster(answers, "1.34.3"),
          controlPlane: { flavor: answers.controlPlaneFlavor, size: 3 },
          pools: { gpus: { flavor: answers.flavor, size: 1 } },
        },
      },
      projects: projectsWith(answers.gpu),
    }),
  },
  azure: {
    examples: { location: "westeurope", flavor: "Standard_NC4as_T4_v3", allowedCidrs: undefined },
    packages: ["@pulumi/azure-native"],
    sections(answers) {
      const { location, flavor = "" } = answers;
      const size = findSize({ flavors: {}, gpuModels: undefined, report: new Report() }, flavor, new Report());
      return {
        regions: { home: { azure: { location } } },
        networks,
        clusters: {
          main: { ...builtCluster(answers, "1.35"), pools: { gpus: { flavor, size: { min: 0, max: 1 } } } },
        },
        projects: projectsWith(size?.gpu?.model),
      };
    },
  },
} satisfies Record<string, Starter>;
