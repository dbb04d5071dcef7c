/** NeonVM has no chart. Its manifests go in upstream's order, each once the one before has rolled out. */
import { overlaps } from "../../../base/addresses";
import { sortedUnique } from "../../../base/data";
import { amountOf } from "../../../kubernetes/quantity";
import type { AppSpec, NeonVmSpec } from "../../../spec";
import { VM_CRD } from "../../vm/neonvm";
import { NEONVM_DEFAULTS } from "../../vm/schema";
import { type AppContext, type BuiltInApp, crdNamed, daemonSetWith } from "../app";
import { type AppDefinition, type AppDefinitions, defineApp } from "../app-definition";
import { hasVirtualNodes, NOT_VIRTUAL, ROLLING_UPDATE } from "../daemon-sets";
import type { ManifestEdits } from "../manifest";
import { controllerTolerations, nodeTolerations } from "../tolerations";

const RELEASES = "https://github.com/neondatabase/autoscaling/releases/download";

/** All the manifests come from one release. */
const PINS = { "1.0.0": { release: "v0.49.1", kubernetes: ["1.31"] } };

export const NEONVM_OVERLAY = "10.100.0.0/16";
const NAMESPACE = "Namespace/neonvm-system";

interface Step extends Pick<BuiltInApp, "needs" | "probe" | "check"> {
  readonly file: string;
  readonly spec?: (pins: { kubernetes: string[] }) => AppSpec;
  readonly edits?: (settings: NeonVmSpec, context: AppContext) => ManifestEdits;
}

function step({ file, spec, edits, ...rest }: Step): AppDefinition {
  return defineApp({
    pins: PINS,
    build: (pins) => ({
      ...rest,
      spec: { manifest: `${RELEASES}/${pins.release}/${file}.yaml`, ...spec?.(pins) },
      isWanted: ({ settings }) => settings.neonvm !== undefined,
      edits: (context) => ({
        // On a tainted pool without the agent, a VM would never scale.
        daemonSetTolerations: nodeTolerations(context.clusterGpus),
        updateStrategy: ROLLING_UPDATE,
        ...(hasVirtualNodes(context) && { daemonSetRequirement: NOT_VIRTUAL }),
        ...edits?.(context.settings.neonvm ?? {}, context),
      }),
    }),
  });
}

/** Upstream repeats five objects in two files each. The bundle owns the namespace, and the earlier file the rest. */
const IN_OWN_NAMESPACE = { namespace: "neonvm-system", privileged: true };
const REPEATED = [
  NAMESPACE,
  "DaemonSet/neonvm-runner-image-loader",
  ...["for-pods", "for-vms", "ipam"].map((it) => `NetworkAttachmentDefinition/neonvm-overlay-${it}`),
];

/** Bitnami has withdrawn the versioned tags from the first. */
const MULTUS_IMAGE = { from: "docker.io/bitnami/multus-cni", to: "docker.io/bitnamilegacy/multus-cni" };

const multus = step({
  file: "multus-dev",
  // A mirror that works holds the image under its first name.
  edits: (_, { image }) => (image(MULTUS_IMAGE.from) === MULTUS_IMAGE.from ? { movedImage: MULTUS_IMAGE } : {}),
  // The network operator's own gives way to this one.
  probe: {
    ...daemonSetWith("app=multus,!nvidia.network-operator.state"),
    alternatives: [daemonSetWith("app=rke2-multus")],
  },
  check({ clusterPlan }, report) {
    const clash = clusterPlan.facts.addressRanges.find((range) => overlaps(range, NEONVM_OVERLAY));
    if (clash)
      report
        .at("neonvm")
        .error(
          `NeonVM's overlay is fixed at ${NEONVM_OVERLAY}, which overlaps ${clash}.`,
          "Use a cluster with other ranges.",
        );
  },
});

const monitor = (
  name: string,
  namespace: string,
  matchLabels: object,
  ports: number[],
  labels: Record<string, string> | undefined,
) => ({
  apiVersion: "monitoring.coreos.com/v1",
  kind: "PodMonitor",
  metadata: { name, namespace, labels },
  spec: { selector: { matchLabels }, podMetricsEndpoints: ports.map((portNumber) => ({ portNumber })) },
});

export const NEONVM_APPS: AppDefinitions = {
  multus,
  whereabouts: step({ file: "whereabouts", needs: ["multus"], probe: daemonSetWith("app=whereabouts") }),
  "neonvm-image-loader": step({
    file: "neonvm-runner-image-loader",
    needs: ["whereabouts"],
    spec: () => IN_OWN_NAMESPACE,
    edits: () => ({ without: [NAMESPACE] }),
  }),
  neonvm: step({
    file: "neonvm",
    needs: ["cert-manager", "neonvm-image-loader"],
    spec: ({ kubernetes }) => ({ ...IN_OWN_NAMESPACE, kubernetes }),
    edits: () => ({ without: [NAMESPACE] }),
    probe: crdNamed(VM_CRD),
  }),
  "neonvm-controller": step({
    file: "neonvm-controller",
    needs: ["neonvm"],
    edits: (_, context) => ({ without: REPEATED, deploymentTolerations: controllerTolerations(context) }),
  }),
  "neonvm-vxlan-controller": step({ file: "neonvm-vxlan-controller", needs: ["neonvm-controller"] }),
  "autoscale-scheduler": step({
    file: "autoscale-scheduler",
    needs: ["neonvm-vxlan-controller"],
    edits: ({ watermark, scoring, ignoredNamespaces }, context) => ({
      deploymentTolerations: controllerTolerations(context),
      json: {
        configMap: "scheduler-plugin-config",
        key: "autoscale-enforcer-config.json",
        changes: {
          watermark,
          scoring: scoring && {
            minUsageScore: scoring.minUsageScore,
            scorePeak: scoring.scorePeak,
            maxUsageScore: scoring.maxUsageScore,
            randomize: scoring.randomize,
          },
          ignoredNamespaces: ignoredNamespaces && sortedUnique(ignoredNamespaces),
        },
      },
    }),
  }),
  "autoscaler-agent": step({
    file: "autoscaler-agent",
    needs: ["autoscale-scheduler"],
    edits: ({ computeUnit: { cpus, memory } = NEONVM_DEFAULTS.computeUnit }) => ({
      // It asks for a whole CPU on every node, and would stay pending on a full one.
      daemonSetPriorityClass: "system-node-critical",
      json: {
        configMap: "autoscaler-agent-config",
        key: "config.json",
        changes: { scaling: { computeUnit: { vCPUs: amountOf(cpus), mem: String(memory) } } },
      },
    }),
  }),
  "neonvm-metrics": defineApp({
    pins: PINS,
    build: () => ({
      spec: { namespace: "kube-system" },
      isWanted: ({ settings }) => settings.neonvm?.metrics !== undefined,
      needs: ["prometheus-operator", "autoscaler-agent"],
      objects({ settings }) {
        const labels = settings.neonvm?.metrics?.labels;
        return [
          monitor("autoscaler-agent", "kube-system", { name: "autoscaler-agent" }, [9100, 9101], labels),
          monitor("autoscale-scheduler", "kube-system", { name: "autoscale-scheduler" }, [9100], labels),
          monitor("neonvm-controller", "neonvm-system", { "control-plane": "controller" }, [8080], labels),
        ];
      },
    }),
  }),
};
