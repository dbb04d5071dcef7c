/** A ComputeDomain lets one job's pods share memory over a rack's NVLink. NVIDIA's DRA driver serves it. */
import type { KubeObject } from "../../kubernetes/object";

/** NVIDIA's feature discovery gives each NVLink rack a value of this label. */
export const NVLINK_LEVEL = "nvidia.com/gpu.clique";

export const COMPUTE_DOMAIN_GROUP = "resource.nvidia.com";
export const CHANNEL_CLASS = "compute-domain-default-channel.nvidia.com";
/** The name under which Kueue counts claims of that class. */
export const CHANNEL_RESOURCE = "nvidia.com/compute-domain-channel";

/** Its controller makes a ResourceClaimTemplate of the same name, which each pod claims. */
export const computeDomain = (name: string, namespace: string): KubeObject => ({
  apiVersion: `${COMPUTE_DOMAIN_GROUP}/v1beta1`,
  kind: "ComputeDomain",
  metadata: { name, namespace },
  spec: { numNodes: 0, channel: { resourceClaimTemplate: { name } } },
});
