/** The bundles that come with the library. Each app's own file holds its pins. */
import { cloudById, CLOUDS } from "../../clouds/rules";
import { getOwn, mapValues } from "../base/data";
import { type AppDefinitions, withOverlays } from "../model/bundle/app-definition";
import { admiralty } from "../model/bundle/apps/admiralty";
import { amdGpuOperator } from "../model/bundle/apps/amd-gpu-operator";
import { ascend, ASCEND } from "../model/bundle/apps/ascend";
import { certManager } from "../model/bundle/apps/cert-manager";
import { cilium } from "../model/bundle/apps/cilium";
import { DRA_DRIVER, draDriver } from "../model/bundle/apps/dra-driver";
import { gatewayApi } from "../model/bundle/apps/gateway-api";
import { gpuAlerts } from "../model/bundle/apps/gpu-alerts";
import { gpuOperator } from "../model/bundle/apps/gpu-operator";
import { hami } from "../model/bundle/apps/hami";
import { JOB_OPERATOR_APPS } from "../model/bundle/apps/job-operators";
import { keda } from "../model/bundle/apps/keda";
import { koordinator } from "../model/bundle/apps/koordinator";
import { kueue } from "../model/bundle/apps/kueue";
import { metalLb } from "../model/bundle/apps/metallb";
import { metricsServer } from "../model/bundle/apps/metrics-server";
import { gpuMonitoring, kubePrometheusStack } from "../model/bundle/apps/monitoring";
import { NEONVM_APPS } from "../model/bundle/apps/neonvm";
import { networkOperator } from "../model/bundle/apps/network-operator";
import { NFD, nodeFeatureDiscovery } from "../model/bundle/apps/node-feature-discovery";
import { nvSentinel } from "../model/bundle/apps/nvsentinel";
import { prometheusOperator } from "../model/bundle/apps/prometheus-operator";
import { reloader } from "../model/bundle/apps/reloader";
import { snapshotController } from "../model/bundle/apps/snapshot-controller";
import { localPathProvisioner, snapshotClasses, storageClasses } from "../model/bundle/apps/storage";
import { trivyOperator } from "../model/bundle/apps/trivy-operator";
import { velero } from "../model/bundle/apps/velero";
import { volcano } from "../model/bundle/apps/volcano";
import { vpa } from "../model/bundle/apps/vpa";
import type { Bundle, ShippedBundles } from "../model/bundle/catalog";
import { PROMETHEUS_APP } from "../model/monitoring/prometheus";

const SUPPORTED_KUBERNETES = { "1.0.0": ["1.34", "1.35"], "1.1.0": ["1.34", "1.35", "1.36"] };

export const APPS: AppDefinitions = {
  "gateway-api": gatewayApi,
  cilium,
  "metrics-server": metricsServer,
  "cert-manager": certManager,
  [NFD]: nodeFeatureDiscovery,
  "gpu-operator": gpuOperator,
  hami,
  "network-operator": networkOperator,
  "amd-gpu-operator": amdGpuOperator,
  admiralty,
  kueue,
  ...JOB_OPERATOR_APPS,
  [DRA_DRIVER]: draDriver,
  ...NEONVM_APPS,
  volcano,
  koordinator,
  "prometheus-operator": prometheusOperator,
  "gpu-alerts": gpuAlerts,
  [PROMETHEUS_APP]: kubePrometheusStack,
  "gpu-monitoring": gpuMonitoring,
  nvsentinel: nvSentinel,
  [ASCEND]: ascend,
  "local-path-provisioner": localPathProvisioner,
  "storage-classes": storageClasses,
  "snapshot-classes": snapshotClasses,
  velero,
  "snapshot-controller": snapshotController,
  metallb: metalLb,
  reloader,
  vpa,
  keda,
  "trivy-operator": trivyOperator,
  ...Object.fromEntries(CLOUDS.flatMap(({ apps = {} }) => Object.entries(apps))),
};

function appsOf(version: string): Bundle["builtIn"] {
  const apps = Object.entries(APPS).flatMap(([name, definition]) => {
    const app = definition.inBundle(version);
    return app ? [[name, withOverlays(app, (cloud) => getOwn(cloudById(cloud).appOverlays, name))] as const] : [];
  });
  return Object.fromEntries(apps);
}

export const SHIPPED_BUNDLES: ShippedBundles = {
  byVersion: mapValues(SUPPORTED_KUBERNETES, (kubernetes, version) => ({ kubernetes, builtIn: appsOf(version) })),
  traits: APPS,
};
