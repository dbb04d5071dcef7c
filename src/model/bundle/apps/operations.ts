/** Optional apps for running workloads. */
import { asSet } from "../../data";
import { secondsOf } from "../../units";
import { atEach, deploymentWith, type BuiltInApp } from "../app";
import { nodeTolerations } from "../tolerations";

export const metalLb: BuiltInApp = {
  spec: {
    repository: "https://metallb.github.io/metallb",
    version: "0.16.1",
    namespace: "metallb-system",
    privileged: true,
    images: {
      "controller.image.repository": "quay.io/metallb/controller",
      "speaker.image.repository": "quay.io/metallb/speaker",
    },
  },
  isWanted: ({ settings }) => (settings.loadBalancerAddresses ?? []).length > 0,
  probe: deploymentWith("app.kubernetes.io/name=metallb"),
  // Announcing on the local network needs no routing daemon.
  values: () => ({ frrk8s: { enabled: false } }),
  nodeTolerations: ["speaker.tolerations"],
  controllerTolerations: ["controller.tolerations"],
  objects({ settings: { loadBalancerAddresses = [] } }, namespace) {
    if (loadBalancerAddresses.length === 0) return [];
    const common = { apiVersion: "metallb.io/v1beta1", metadata: { name: "default", namespace } };
    return [
      { ...common, kind: "IPAddressPool", spec: { addresses: asSet(loadBalancerAddresses) } },
      { ...common, kind: "L2Advertisement", spec: { ipAddressPools: ["default"] } },
    ];
  },
  selfMade: ["ServiceL2Status", "ConfigurationState"],
  check({ kubeadm, aks }, report) {
    if (kubeadm ?? aks)
      report.at("loadBalancerAddresses").error("The cloud serves LoadBalancer services.", "Remove this.");
  },
};

export const reloader: BuiltInApp = {
  spec: {
    repository: "https://stakater.github.io/stakater-charts",
    version: "2.2.16",
    images: { "image.repository": "ghcr.io/stakater/reloader" },
  },
  pullSecrets: { references: ["global.imagePullSecrets"] },
  probe: deploymentWith("app.kubernetes.io/name=reloader"),
  // Its default edits a container's environment, which the workload's owner would then undo.
  values: () => ({ reloader: { reloadStrategy: "annotations" } }),
  controllerTolerations: ["reloader.deployment.tolerations"],
};

export const vpa: BuiltInApp = {
  spec: {
    repository: "https://charts.fairwinds.com/stable",
    version: "5.0.0",
    images: {
      "recommender.image.repository": "registry.k8s.io/autoscaling/vpa-recommender",
      "updater.image.repository": "registry.k8s.io/autoscaling/vpa-updater",
      "admissionController.image.repository": "registry.k8s.io/autoscaling/vpa-admission-controller",
      "admissionController.certGen.image.repository": "registry.k8s.io/ingress-nginx/kube-webhook-certgen",
      "tests.image.repository": "alpine/kubectl",
    },
  },
  needs: ["metrics-server"],
  probe: deploymentWith("app.kubernetes.io/name=vpa"),
  controllerTolerations: ["recommender", "updater", "admissionController", "admissionController.certGen"].map(
    (it) => `${it}.tolerations`,
  ),
  leavesCrdsStale: true,
};

export const keda: BuiltInApp = {
  spec: {
    repository: "https://kedacore.github.io/charts",
    version: "2.20.2",
    images: { "global.image.registry": "ghcr.io" },
  },
  probe: deploymentWith("app=keda-operator"),
  values: () => ({ crds: { additionalAnnotations: { "helm.sh/resource-policy": "keep" } } }),
  controllerTolerations: ["tolerations"],
};

export const trivyOperator: BuiltInApp = {
  spec: {
    repository: "https://aquasecurity.github.io/helm-charts",
    version: "0.34.0",
    namespace: "trivy-system",
    privileged: true,
    images: {
      ...atEach(
        [
          "image.registry",
          "trivy.image.registry",
          "trivy.dbRegistry",
          "trivy.javaDbRegistry",
          "policiesBundle.registry",
        ],
        "mirror.gcr.io",
      ),
      "nodeCollector.registry": "ghcr.io",
    },
  },
  isWanted: ({ settings }) => settings.scans !== undefined,
  pullSecrets: {
    references: ["image.pullSecrets"],
    name: ["trivy.image.imagePullSecret", "nodeCollector.imagePullSecret"],
  },
  probe: deploymentWith("app.kubernetes.io/name=trivy-operator"),
  values({ stack, settings: { scans } }) {
    if (!scans) return {};
    const { cis, vulnerabilities } = scans;
    return {
      operator: {
        clusterComplianceEnabled: cis !== undefined,
        vulnerabilityScannerEnabled: vulnerabilities !== undefined,
        // An image is scanned again when its report expires.
        ...(vulnerabilities && { scannerReportTTL: `${secondsOf(vulnerabilities)}s` }),
      },
      ...(cis && {
        compliance: { cron: cis, specs: ["k8s-cis-1.23"] },
        nodeCollector: { tolerations: nodeTolerations(stack) },
      }),
    };
  },
  controllerTolerations: ["tolerations", "trivyOperator.scanJobTolerations"],
  leavesCrdsStale: true,
  check({ settings: { scans } }, report) {
    if (!scans || scans.cis || scans.vulnerabilities) return;
    report.at("scans").given(report.at("scans")).error("This names no scan.", "Add cis or vulnerabilities.");
  },
};
