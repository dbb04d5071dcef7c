import * as pulumi from "@pulumi/pulumi";
import { AppBundle, Cluster, GpuPool, Region } from "pulumi-gpu-platform";

// The group and the cluster are yours: this stack neither changes nor deletes them.
const region = new Region("weu", { azure: { location: "westeurope", resourceGroup: "shop" } });
const cluster = new Cluster("shop", { existing: { context: "shop" } });

const pool = new GpuPool("t4", {
  cluster,
  aksCluster: { region, name: "shop" },
  flavor: "Standard_NC4as_T4_v3",
  size: { min: 1, max: 4 },
  sharing: { timeSlice: 2 },
});

// NVIDIA's operator installs the driver and sets up the sharing.
new AppBundle("shop", {
  cluster,
  pools: [pool],
  version: "1.0.0",
  // AKS brings its own.
  apps: { "metrics-server": "off" },
  mirror: new pulumi.Config().get("mirror"),
});

export const nodeSelector = pool.nodeSelector;
