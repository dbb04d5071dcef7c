import { DRA_DRIVER } from "../../src/model/bundle/apps/dra-driver";
import { JOB_OPERATORS } from "../../src/model/bundle/apps/job-operators";
import { MELLANOX_API } from "../../src/model/fabric/fabric";
import { referenceCrds, upstreamCrds } from "../upstream";

/** A CRD that accepts anything. */
export function permissiveCrd(apiVersion: string, kind: string, plural: string, scope = "Namespaced"): string {
  const [group = "", name] = apiVersion.split("/");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const annotations = group.endsWith(".k8s.io") ? { "api-approved.kubernetes.io": "unapproved, a stand-in" } : {};
  return JSON.stringify({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, annotations },
    spec: { group, scope, names: { kind, plural }, versions: [{ name, served: true, storage: true, schema }] },
  });
}

const [ADMIRALTY, KUEUE] = ["multicluster.admiralty.io/v1alpha1", "kueue.x-k8s.io/v1beta2"];

/** For the kinds that the library creates, where upstream's are not at hand. */
const PERMISSIVE: Record<string, string[]> = {
  "gateway-api": [permissiveCrd("gateway.networking.k8s.io/v1", "Gateway", "gateways")],
  "network-operator": [
    permissiveCrd(MELLANOX_API, "NicClusterPolicy", "nicclusterpolicies", "Cluster"),
    permissiveCrd(MELLANOX_API, "NicNodePolicy", "nicnodepolicies", "Cluster"),
    permissiveCrd(MELLANOX_API, "MacvlanNetwork", "macvlannetworks", "Cluster"),
  ],
  "kubeflow-trainer": [
    permissiveCrd("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "clustertrainingruntimes", "Cluster"),
  ],
  "gpu-operator": [permissiveCrd("nvidia.com/v1alpha1", "NVIDIADriver", "nvidiadrivers", "Cluster")],
  "gpu-provisioner": [permissiveCrd("karpenter.sh/v1", "NodeClaim", "nodeclaims", "Cluster")],
  "kaito-workspace": [permissiveCrd("kaito.sh/v1beta1", "Workspace", "workspaces")],
  admiralty: [
    ...["Source", "Target", "PodChaperon"].map((kind) => permissiveCrd(ADMIRALTY, kind, `${kind.toLowerCase()}s`)),
    ...["ClusterSource", "ClusterTarget"].map((kind) =>
      permissiveCrd(ADMIRALTY, kind, `${kind.toLowerCase()}s`, "Cluster"),
    ),
  ],
  kueue: [
    permissiveCrd(KUEUE, "LocalQueue", "localqueues"),
    permissiveCrd(KUEUE, "Topology", "topologies", "Cluster"),
    ...[
      "ResourceFlavor",
      "ClusterQueue",
      "AdmissionCheck",
      "MultiKueueCluster",
      "MultiKueueConfig",
      "ProvisioningRequestConfig",
    ].map((kind) => permissiveCrd(KUEUE, kind, `${kind.toLowerCase()}s`, "Cluster")),
  ],
  neonvm: [permissiveCrd("vm.neon.tech/v1", "VirtualMachine", "virtualmachines")],
  cilium: [permissiveCrd("cilium.io/v2", "CiliumNetworkPolicy", "ciliumnetworkpolicies")],
  volcano: [
    permissiveCrd("scheduling.volcano.sh/v1beta1", "Queue", "queues", "Cluster"),
    permissiveCrd("scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups"),
  ],
  "kube-prometheus-stack": [
    permissiveCrd("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules"),
    permissiveCrd("monitoring.coreos.com/v1", "PodMonitor", "podmonitors"),
  ],
  "snapshot-controller": [
    permissiveCrd("snapshot.storage.k8s.io/v1", "VolumeSnapshotClass", "volumesnapshotclasses", "Cluster"),
  ],
  velero: [permissiveCrd("velero.io/v1", "Schedule", "schedules")],
  metallb: [
    permissiveCrd("metallb.io/v1beta1", "IPAddressPool", "ipaddresspools"),
    permissiveCrd("metallb.io/v1beta1", "L2Advertisement", "l2advertisements"),
  ],
};

/** Their CRDs are large, but only the suites that test them install these apps. */
const OF_TRAINING = [...JOB_OPERATORS, DRA_DRIVER, "network-operator"];

/** Upstream's, where they are at hand. */
export function crdsOf(app: string): string[] {
  const real = OF_TRAINING.includes(app) ? referenceCrds(app) : upstreamCrds(app);
  return real.length > 0 ? real : (PERMISSIVE[app] ?? []);
}
