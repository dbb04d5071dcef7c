import { asSet } from "../../data";
import { safeName } from "../../names";
import { ADMIRALTY_NAMESPACE } from "../../targets/admiralty";
import { deploymentWith, type AppContext, type AppObject, type BuiltInApp } from "../app";
import { SHARED_FLAVOR } from "../../tenancy/queueing";

const PARTS = {
  controllerManager: "agent",
  scheduler: "scheduler",
  restarter: "restarter",
  postDeleteJob: "remove-finalizers",
};
const CONTROLLER = { matchLabels: { "app.kubernetes.io/name": "admiralty", component: "controller-manager" } };
const [WEBHOOK_PORT, HEALTH_PORT, KUBELET_PORT] = [9443, 8080, 10250];

/** The port for logs and exec asks nobody who they are, so only the API server may reach it. */
function policies({ kubeadm, settings: { apiServerCidrs = [] } }: AppContext, namespace: string): AppObject[] {
  const metadata = { name: "logs-and-exec", namespace };
  const tunnel = {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "kube-system" } },
    podSelector: { matchLabels: { app: "konnectivity-agent" } },
  };
  const ingress = [
    { ports: [{ port: WEBHOOK_PORT }, { port: HEALTH_PORT }] },
    {
      ports: [{ port: KUBELET_PORT }],
      from: [tunnel, ...asSet(apiServerCidrs).map((cidr) => ({ ipBlock: { cidr } }))],
    },
  ];
  const standard = {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata,
    spec: { podSelector: CONTROLLER, policyTypes: ["Ingress"], ingress },
  };
  if (!kubeadm || kubeadm.bringsOwnCni) return [standard];
  // Cilium matches no node by its address.
  const fromNodes = {
    fromEntities: ["kube-apiserver"],
    toPorts: [{ ports: [{ port: String(KUBELET_PORT), protocol: "TCP" }] }],
  };
  const named = { ...metadata, name: "logs-and-exec-api-server" };
  return [
    standard,
    {
      apiVersion: "cilium.io/v2",
      kind: "CiliumNetworkPolicy",
      metadata: named,
      spec: { endpointSelector: CONTROLLER, ingress: [fromNodes] },
    },
  ];
}

export const admiralty: BuiltInApp = {
  spec: {
    repository: "oci://public.ecr.aws/admiralty",
    version: "0.17.0",
    namespace: ADMIRALTY_NAMESPACE,
    kubernetes: ["1.27", "1.28", "1.29", "1.30", "1.31"],
    images: Object.fromEntries(
      Object.entries(PARTS).map(([part, image]) => [
        `${part}.image.repository`,
        `public.ecr.aws/admiralty/admiralty-${image}`,
      ]),
    ),
  },
  needs: ["cert-manager"],
  isNamespaceFixed: true,
  pullSecrets: { name: ["imagePullSecretName"] },
  probe: deploymentWith("app.kubernetes.io/name=admiralty"),
  values: ({ cluster, kubeadm, aks }) => ({
    // Two sources of one name would delete each other's objects in a target.
    clusterName: (kubeadm ?? aks)?.cloudName ?? safeName(cluster),
    fullnameOverride: "admiralty",
    // Targets write their own bindings: the controller's outlive their Source.
    sourceController: { enabled: false },
  }),
  controllerTolerations: Object.keys(PARTS).map((part) => `${part}.tolerations`),
  objects: policies,
  selfMade: ["ClusterSummary"],
  check({ kubeadm, aks, settings }, report) {
    if (aks || kubeadm?.bringsOwnCni === false || settings.apiServerCidrs) return;
    report
      .at("apiServerCidrs")
      .given(report.at("apiServerCidrs"))
      .warn(
        "Admiralty's port for logs and exec is closed to all but a konnectivity tunnel.",
        "Set this to where the API servers connect from, or to [].",
      );
  },
};

export const kueue: BuiltInApp = {
  spec: {
    repository: "oci://registry.k8s.io/kueue/charts",
    version: "0.19.2",
    namespace: "kueue-system",
    images: { "controllerManager.manager.image.repository": "registry.k8s.io/kueue/kueue" },
  },
  isNamespaceFixed: true,
  pullSecrets: { references: ["controllerManager.imagePullSecrets"] },
  probe: deploymentWith("app.kubernetes.io/name=kueue"),
  controllerTolerations: ["controllerManager.tolerations"],
  isWanted: ({ settings }) => settings.queueing === "kueue",
  isOptional: true,
  objects: ({ settings }) => (settings.queueing === "kueue" ? [SHARED_FLAVOR] : []),
  hasObjectsIfExternal: true,
};
