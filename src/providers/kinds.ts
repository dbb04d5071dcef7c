/** The kinds of dynamic resource that need no cloud. Their names are stored in users' state. */
import { chartCrds } from "./bundle/chart-crds";
import { crdWait } from "./bundle/crd-wait";
import { bundleGate } from "./bundle/gate";
import { bundleGuard } from "./bundle/guard";
import { manifest } from "./bundle/manifest";
import { nodeWait } from "./bundle/node-wait";
import { apiEndpoints } from "./cluster/api-endpoints";
import { clusterIdentity } from "./cluster/cluster-identity";
import { clusterRules } from "./cluster/cluster-rules";
import { protection } from "./cluster/protection";
import { kueueObjectHandler } from "./kueue/kueue-object";
import { adoptedNamespaceLabels } from "./namespaces/adopted-namespace-labels";
import { namespaceOwner } from "./namespaces/namespace-owner";
import { removalGuard } from "./namespaces/removal-guard";
import { cordon, drain } from "./nodes/maintenance";
import { poolNodeLabels } from "./nodes/pool-node-labels";
import { poolOrigin } from "./nodes/pool-origin";
import { defaultPullSecret } from "./projects/default-pull-secret";
import { projectGate, projectGuard } from "./projects/project-guard";
import { queueGuard } from "./projects/queue-guard";
import { serviceAccountToken } from "./projects/service-account-token";
import { volumeReservation } from "./projects/volume-reservation";
import { proxyPodGuard, virtualNodeRemoval } from "./targets/virtual-nodes";
import { virtualKubeconfig } from "./virtual-cluster/virtual-kubeconfig";

export const CORE_HANDLERS = {
  ApiEndpoints: apiEndpoints,
  BundleGate: bundleGate,
  BundleGuard: bundleGuard,
  ChartCrds: chartCrds,
  ClusterIdentity: clusterIdentity,
  ClusterRules: clusterRules,
  Cordon: cordon,
  CrdWait: crdWait,
  DefaultPullSecret: defaultPullSecret,
  Drain: drain,
  KueueObject: kueueObjectHandler,
  Manifest: manifest,
  NamespaceMarks: adoptedNamespaceLabels,
  NamespaceOwner: namespaceOwner,
  NodeMarks: poolNodeLabels,
  NodeWait: nodeWait,
  PoolOrigin: poolOrigin,
  ProjectGate: projectGate,
  ProjectGuard: projectGuard,
  Protection: protection,
  ProxyPodGuard: proxyPodGuard,
  QueueGuard: queueGuard,
  RemovalGuard: removalGuard,
  ServiceAccountToken: serviceAccountToken,
  VirtualKubeconfig: virtualKubeconfig,
  VirtualNodeRemoval: virtualNodeRemoval,
  VolumeReservation: volumeReservation,
};

type CoreHandlers = typeof CORE_HANDLERS;

/** Each kind's handler. A cloud merges its own in, so that `DynamicResource` is typed for them too. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- Only an interface can be merged into.
export interface HandlerKinds extends CoreHandlers {}
