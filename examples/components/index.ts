import { Deployment } from "@pulumi/kubernetes/apps/v1";
import * as pulumi from "@pulumi/pulumi";
import { AppBundle, Cluster, GpuPool, Project } from "pulumi-gpu-platform";

const cluster = new Cluster("train", { existing: { context: "train" } });
const pools = [
  new GpuPool("slices", {
    cluster,
    nodes: ["gpu-1"],
    gpu: { model: "A100-80GB", count: 2 },
    sharing: { mig: { "1g.10gb": 7 } },
  }),
];
const bundle = new AppBundle("train", { cluster, pools, version: "1.0.0", mirror: new pulumi.Config().get("mirror") });
const project = new Project("vision", {
  members: { editors: ["group:vision"] },
  clusters: { train: { cluster, pools, bundle, quota: { "nvidia.com/mig-1g.10gb": 4 } } },
});

// A resource of your own. The preview fails if no pool or quota could ever serve its pods.
const { metadata, spec, resources } = project.workload("train", { slice: "1g.10gb" });
const labels = { app: "inference" };
new Deployment(
  "inference",
  {
    metadata: { namespace: project.namespace },
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: {
        metadata: { ...metadata, labels: { ...metadata.labels, ...labels } },
        spec: { ...spec, containers: [{ name: "server", image: "registry.example.com/inference:1", resources }] },
      },
    },
  },
  { provider: cluster.provider, dependsOn: project },
);
