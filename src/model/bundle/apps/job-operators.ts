/** The operators of multi-node jobs. Their versions are those that the bundle's Kueue is built against. */
import type { KubeObject } from "../../../kubernetes/object";
import { externalAddress } from "../../admission/object-rules";
import { matching } from "../../admission/policy";
import { type AppContext, deploymentWith } from "../app";
import { type AppDefinitions, defineApp } from "../app-definition";
import { openToEditors, policyForProjects } from "./tenant-access";

/** By app, the kinds of job as Kueue's configuration names them. */
export const FRAMEWORKS_OF_APPS = {
  jobset: ["jobset.x-k8s.io/jobset"],
  "kubeflow-trainer": ["trainer.kubeflow.org/trainjob"],
  "kuberay-operator": ["ray.io/rayjob", "ray.io/rayservice", "ray.io/raycluster"],
  lws: ["leaderworkerset.x-k8s.io/leaderworkerset"],
} as const;

export const JOB_OPERATORS = Object.keys(FRAMEWORKS_OF_APPS);

/** No chart lets editors create its kinds, or upgrades its CRDs. Kueue's webhooks refuse pods while it starts. */
const COMMON = { hasObjectsIfExternal: true, leavesCrdsStale: true };
const AFTER = ["kueue"];

/** A CRD stays when its app is removed, so it does not show that the app runs. */
const controllerNamed = (name: string) => ({
  ...deploymentWith(`app.kubernetes.io/name=${name}`),
  alternatives: [deploymentWith(`app.kubernetes.io/part-of=${name}`)],
});

const jobset = defineApp({
  pins: { "1.1.0": { chart: "0.12.0" } },
  build: (pins) => ({
    ...COMMON,
    spec: {
      repository: "oci://registry.k8s.io/jobset/charts",
      version: pins.chart,
      namespace: "jobset-system",
      after: AFTER,
      images: { "image.repository": "registry.k8s.io/jobset/jobset" },
    },
    probe: controllerNamed("jobset"),
    pullSecrets: { references: ["image.pullSecrets"] },
    controllerTolerations: ["controller.tolerations"],
    objects: () => openToEditors("jobset", { "jobset.x-k8s.io": ["jobsets"] }),
  }),
});

/** A TrainJob must name a runtime. The chart's own would reach its webhook before that answers. */
function torchRuntime(image: string): KubeObject {
  const job = {
    metadata: { labels: { "trainer.kubeflow.org/trainjob-ancestor-step": "trainer" } },
    spec: { template: { spec: { containers: [{ name: "node", image }] } } },
  };
  return {
    apiVersion: "trainer.kubeflow.org/v1alpha1",
    kind: "ClusterTrainingRuntime",
    metadata: { name: "gpu-platform-torch", labels: { "trainer.kubeflow.org/framework": "torch" } },
    spec: {
      mlPolicy: { numNodes: 1, torch: {} },
      template: { spec: { replicatedJobs: [{ name: "node", template: job }] } },
    },
  };
}

const isOurs = ({ chosen }: AppContext, app: string) => !chosen(app)?.isExternal;

const trainer = defineApp({
  pins: { "1.1.0": { chart: "2.2.1", torch: "docker.io/pytorch/pytorch:2.10.0-cuda12.8-cudnn9-runtime" } },
  build: (pins) => ({
    ...COMMON,
    spec: {
      repository: "oci://ghcr.io/kubeflow/charts",
      version: pins.chart,
      namespace: "kubeflow-system",
      after: AFTER,
      images: { "image.registry": "ghcr.io" },
    },
    needs: ["jobset"],
    probe: { ...controllerNamed("kubeflow-trainer"), alternatives: [deploymentWith("app.kubernetes.io/name=trainer")] },
    pullSecrets: { references: ["image.pullSecrets"] },
    controllerTolerations: ["manager.tolerations"],
    values: () => ({ jobset: { install: false } }),
    expectedValues: () => [
      {
        path: ["jobset", "install"],
        value: false,
        otherwise: "The chart would install a second, older JobSet.",
        instead: "The app jobset comes with it.",
      },
    ],
    objects: (context) => [
      ...openToEditors("kubeflow-trainer", { "trainer.kubeflow.org": ["trainjobs", "trainingruntimes"] }),
      ...(isOurs(context, "kubeflow-trainer") ? [torchRuntime(context.image(pins.torch))] : []),
    ],
  }),
});

const leaderWorkerSet = defineApp({
  pins: { "1.1.0": { chart: "0.9.0" } },
  build: (pins) => ({
    ...COMMON,
    spec: {
      repository: "oci://registry.k8s.io/lws/charts",
      version: pins.chart,
      namespace: "lws-system",
      after: AFTER,
      images: { "image.manager.repository": "registry.k8s.io/lws/lws" },
    },
    probe: controllerNamed("lws"),
    controllerTolerations: ["tolerations"],
    objects: () => openToEditors("lws", { "leaderworkerset.x-k8s.io": ["leaderworkersets", "leaderworkersets/scale"] }),
  }),
});

const kubeRay = defineApp({
  pins: { "1.1.0": { chart: "1.6.2" } },
  build: (pins) => ({
    ...COMMON,
    spec: {
      repository: "https://ray-project.github.io/kuberay-helm",
      version: pins.chart,
      after: AFTER,
      images: { "image.repository": "quay.io/kuberay/operator" },
    },
    probe: { ...controllerNamed("kuberay-operator"), alternatives: [deploymentWith("app.kubernetes.io/name=kuberay")] },
    controllerTolerations: ["tolerations"],
    objects: (_, namespace) => [
      ...openToEditors("kuberay-operator", { "ray.io": ["rayjobs", "rayclusters", "rayservices"] }),
      // The operator copies a Service from a tenant's RayCluster, with its own cluster-wide rights.
      ...policyForProjects("kuberay-operator", [matching("", ["services"])], {}, [
        {
          ...externalAddress,
          bindsOnlyMembers: false,
          when: `request.userInfo.username.startsWith("system:serviceaccount:${namespace}:")`,
        },
      ]),
    ],
  }),
});

export const JOB_OPERATOR_APPS: AppDefinitions = {
  jobset,
  "kubeflow-trainer": trainer,
  "kuberay-operator": kubeRay,
  lws: leaderWorkerSet,
};
