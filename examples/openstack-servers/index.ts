import { ComputePool, Network, Region } from "pulumi-gpu-platform";
import type { OpenStackTransforms } from "pulumi-gpu-platform/openstack";

// The login comes from OS_CLOUD, or from the other OS_* variables.
const region = new Region("lon", {
  openstack: {},
  flavors: { "gpu.small": { gpu: { model: "H100-80GB", count: 1 } } },
});
const network = new Network("core", { region, cidr: "10.10.0.0/24" });

// Whatever the library has no key for, a transform sets on the provider's own resource.
const cloud: OpenStackTransforms = { server: (args) => void (args.stopBeforeDestroy = true) };

const pool = new ComputePool("slurm", {
  network,
  flavor: "gpu.small",
  size: 2,
  image: { distro: "ubuntu", version: "24.04" },
  firewall: [{ protocol: "tcp", port: "6817-6819", from: ["pool"] }],
  transform: { cloud },
});

export const addresses = Object.values(pool.servers).map(({ address }) => address);
