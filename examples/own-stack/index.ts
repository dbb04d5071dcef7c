import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { AppBundle, Cluster, Dataset, GpuPool, Project } from "pulumi-gpu-platform";

const config = new pulumi.Config();
const provider = new k8s.Provider("train", { context: "train", clusterIdentifier: "train" });

// Resources of your own: the addresses of a file server and an object store, and an account that deploys.
const namespace = new k8s.core.v1.Namespace("shared", {}, { provider }).metadata.name;
const addressOf = (name: string, port: number) => {
  const metadata = { namespace, annotations: { "pulumi.com/skipAwait": "true" } };
  const spec = { selector: { app: name }, ports: [{ port }] };
  return new k8s.core.v1.Service(name, { metadata, spec }, { provider }).spec.clusterIP;
};
const deployer = new k8s.core.v1.ServiceAccount("deployer", { metadata: { namespace } }, { provider }).metadata.name;

const cluster = new Cluster("train", {}, { providers: [provider] });
const pool = new GpuPool("h100", { cluster, nodes: ["gpu-1"], gpu: { model: "H100-80GB", count: 8 } });
const bundle = new AppBundle("train", {
  cluster,
  pools: [pool],
  version: "1.1.0",
  mirror: config.get("mirror"),
  backup: {
    endpoint: pulumi.interpolate`http://${addressOf("s3", 9000)}:9000`,
    bucket: pulumi.interpolate`${namespace}-backups`,
    accessKey: config.requireSecret("accessKey"),
    secretKey: config.requireSecret("secretKey"),
    schedules: { nightly: { cron: "0 2 * * *" } },
  },
});
const corpus = new Dataset("corpus", {
  clusters: { train: cluster },
  size: "2Ti",
  nfs: { server: addressOf("nfs", 2049), path: "/corpus" },
});
new Project("vision", {
  members: { editors: ["group:vision", pulumi.interpolate`serviceAccount:${namespace}/${deployer}`] },
  clusters: { train: { bundle, quota: { "nvidia.com/gpu": 4 } } },
  datasets: { corpus: { dataset: corpus, access: "readOnly" } },
  tags: { deployer },
});

export const { endpoint } = cluster;
export const { nodeSelector, tolerations, resourceNames } = pool;
