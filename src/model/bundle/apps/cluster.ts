/** What a cluster needs to have a network, a cloud and the usual APIs. */
import { crdNamed, daemonSetWith, deploymentWith, type BuiltInApp, type BundleTarget } from "../app";
import { API_PORT } from "../../kubeadm/plan";

const OPENSTACK_CHARTS = "https://kubernetes.github.io/cloud-provider-openstack";
const CLOUD_CONFIG = "cloud-config";

const needsCni = ({ kubeadm }: BundleTarget) => kubeadm !== undefined && !kubeadm.bringsOwnCni;
const isOnOpenStack = ({ kubeadm }: BundleTarget) => kubeadm !== undefined;

const onlyOnOpenStack =
  (app: string): BuiltInApp["check"] =>
  ({ kubeadm }, report) => {
    if (!kubeadm)
      report.at("apps", app).error("This app serves clusters that are built here on OpenStack.", "Remove it.");
  };

export const gatewayApi: BuiltInApp = {
  spec: { manifest: "https://github.com/kubernetes-sigs/gateway-api/releases/download/v1.6.1/standard-install.yaml" },
  probe: crdNamed("gateways.gateway.networking.k8s.io"),
};

export const cilium: BuiltInApp = {
  spec: {
    repository: "https://helm.cilium.io",
    version: "1.20.0",
    namespace: "kube-system",
    images: {
      "image.repository": "quay.io/cilium/cilium",
      "operator.image.repository": "quay.io/cilium/operator",
      "envoy.image.repository": "quay.io/cilium/cilium-envoy",
      "certgen.image.repository": "quay.io/cilium/certgen",
      "hubble.relay.image.repository": "quay.io/cilium/hubble-relay",
      "hubble.ui.backend.image.repository": "quay.io/cilium/hubble-ui-backend",
      "hubble.ui.frontend.image.repository": "quay.io/cilium/hubble-ui",
    },
  },
  isWanted: needsCni,
  // Its operator looks for these CRDs once, when it starts.
  needs: ["gateway-api"],
  probe: daemonSetWith("k8s-app=cilium"),
  values: ({ kubeadm, has }) => ({
    // It would otherwise move Multus's configuration out of the way.
    ...(has("multus") && { cni: { exclusive: false } }),
    gatewayAPI: { enabled: true },
    kubeProxyReplacement: true,
    rollOutCiliumPods: true,
    operator: { rollOutPods: true, ...(kubeadm?.controlPlaneSize === 1 && { replicas: 1 }) },
    ...(kubeadm && {
      k8sServiceHost: kubeadm.apiHost,
      k8sServicePort: API_PORT,
      ipam: { operator: { clusterPoolIPv4PodCIDRList: [kubeadm.podCidr] } },
    }),
  }),
};

export const cloudController: BuiltInApp = {
  spec: {
    repository: OPENSTACK_CHARTS,
    version: "2.36.0",
    namespace: "kube-system",
    images: { "image.repository": "registry.k8s.io/provider-os/openstack-cloud-controller-manager" },
  },
  isWanted: isOnOpenStack,
  probe: daemonSetWith("app.kubernetes.io/name=openstack-cloud-controller-manager"),
  values: ({ kubeadm }) => ({
    cluster: { name: kubeadm?.cloudName },
    secret: { create: false, name: CLOUD_CONFIG },
    podAnnotations: { "gpu-platform/cloud-config": kubeadm?.cloudConfigId },
    // It runs before any node is ready, and so before cluster DNS.
    dnsPolicy: "Default",
    tolerations: [{ operator: "Exists" }],
    enabledControllers: ["cloud-node", "cloud-node-lifecycle", "service"],
  }),
  objects: ({ kubeadm }, namespace) =>
    kubeadm
      ? [
          {
            apiVersion: "v1",
            kind: "Secret",
            metadata: { name: CLOUD_CONFIG, namespace },
            textParts: { "cloud.conf": [kubeadm.cloudConfig ?? ""], "ca.crt": [kubeadm.cloudCa ?? ""] },
          },
        ]
      : [],
  check: onlyOnOpenStack("openstack-cloud-controller-manager"),
};

const sidecar = (name: string) => `registry.k8s.io/sig-storage/${name}`;

export const cinderCsi: BuiltInApp = {
  spec: {
    repository: OPENSTACK_CHARTS,
    version: "2.36.0",
    namespace: "kube-system",
    images: {
      "csi.attacher.image.repository": sidecar("csi-attacher"),
      "csi.provisioner.image.repository": sidecar("csi-provisioner"),
      "csi.snapshotter.image.repository": sidecar("csi-snapshotter"),
      "csi.resizer.image.repository": sidecar("csi-resizer"),
      "csi.livenessprobe.image.repository": sidecar("livenessprobe"),
      "csi.nodeDriverRegistrar.image.repository": sidecar("csi-node-driver-registrar"),
      "csi.plugin.image.repository": "registry.k8s.io/provider-os/cinder-csi-plugin",
    },
  },
  isWanted: isOnOpenStack,
  needs: ["openstack-cloud-controller-manager"],
  probe: daemonSetWith("app=openstack-cinder-csi"),
  values({ kubeadm }) {
    const podAnnotations = { "gpu-platform/cloud-config": kubeadm?.cloudConfigId };
    return {
      clusterID: kubeadm?.cloudName,
      secret: { enabled: true, hostMount: false, name: CLOUD_CONFIG },
      storageClass: { delete: { isDefault: true } },
      csi: { plugin: { nodePlugin: { podAnnotations }, controllerPlugin: { podAnnotations } } },
    };
  },
  controllerTolerations: ["csi.plugin.controllerPlugin.tolerations"],
  check: onlyOnOpenStack("openstack-cinder-csi"),
};

export const metricsServer: BuiltInApp = {
  spec: {
    repository: "https://kubernetes-sigs.github.io/metrics-server",
    version: "3.13.1",
    namespace: "kube-system",
    images: {
      "image.repository": "registry.k8s.io/metrics-server/metrics-server",
      "addonResizer.image.repository": "registry.k8s.io/autoscaling/addon-resizer",
    },
  },
  // AKS brings its own.
  isWanted: ({ aks }) => !aks,
  probe: { path: "/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io" },
  // kubeadm's kubelets serve certificates that they signed themselves.
  values: ({ kubeadm }) => (kubeadm ? { args: ["--kubelet-insecure-tls"] } : {}),
  controllerTolerations: ["tolerations"],
};

export const certManager: BuiltInApp = {
  spec: { repository: "https://charts.jetstack.io", version: "v1.21.1", images: { imageRegistry: "quay.io" } },
  pullSecrets: { references: ["global.imagePullSecrets"] },
  probe: deploymentWith("app.kubernetes.io/name=cert-manager"),
  values: () => ({ crds: { enabled: true, keep: true } }),
  controllerTolerations: [
    "tolerations",
    "webhook.tolerations",
    "cainjector.tolerations",
    "startupapicheck.tolerations",
  ],
};
