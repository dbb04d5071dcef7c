// A hand-written Pulumi program with the Kubernetes objects of the benchmark's projects, and the library's client settings.
/* global require */
/* eslint-disable @typescript-eslint/no-require-imports -- Pulumi runs this file as it is. */
const k8s = require("@pulumi/kubernetes");

const provider = new k8s.Provider("alpha", { context: "alpha", kubeClientSettings: { qps: 1000, burst: 1000 } });
const apiGroup = "rbac.authorization.k8s.io";

for (const name of require("./projects.json")) {
  const labels = {
    "gpu-platform/project": name,
    "pod-security.kubernetes.io/enforce": "baseline",
    "pod-security.kubernetes.io/warn": "baseline",
  };
  const namespace = new k8s.core.v1.Namespace(name, { metadata: { name, labels } }, { provider }).metadata.name;
  const metadata = { name: "gpu-platform", namespace };
  const hard = {
    "requests.nvidia.com/gpu": "1",
    "requests.cpu": "32",
    "requests.nvidia.com/gpu.shared": "0",
    "requests.amd.com/gpu": "0",
  };
  new k8s.core.v1.ResourceQuota(name, { metadata, spec: { hard } }, { provider });
  const limits = [{ type: "Container", defaultRequest: { cpu: "100m", memory: "128Mi" } }];
  new k8s.core.v1.LimitRange(name, { metadata, spec: { limits } }, { provider });
  const isolation = { podSelector: {}, policyTypes: ["Ingress"], ingress: [{ from: [{ podSelector: {} }] }] };
  new k8s.networking.v1.NetworkPolicy(name, { metadata, spec: isolation }, { provider });
  for (const [key, role, group] of [
    ["admin", "admin", `${name}-leads`],
    ["editor", "edit", name],
  ]) {
    const binding = {
      metadata: { name: `gpu-platform-${key}`, namespace },
      roleRef: { apiGroup, kind: "ClusterRole", name: role },
      subjects: [{ apiGroup, kind: "Group", name: group }],
    };
    new k8s.rbac.v1.RoleBinding(`${name}-${key}`, binding, { provider });
  }
}
