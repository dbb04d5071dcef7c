import { daemonSetWith } from "../app";
import { defineApp } from "../app-definition";
import { hasVirtualNodes, onRealNodes } from "../daemon-sets";
import { hasRails } from "./network-objects";

/** The chart's own requirement. */
const ENVOY_NODES = { key: "cilium.io/no-schedule", operator: "NotIn", values: ["true"] };

export const cilium = defineApp({
  stage: "bootstrap",
  upgradeEffect: "The CNI restarts on every node, and new pods wait for it.",
  pins: { "1.0.0": { chart: "1.20.0" } },
  build: (pins) => ({
    spec: {
      repository: "https://helm.cilium.io",
      version: pins.chart,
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
    isWanted: ({ clusterPlan }) => clusterPlan.facts.cni === "bundle",
    // Its operator looks for these CRDs once, when it starts.
    needs: ["gateway-api"],
    probe: daemonSetWith("k8s-app=cilium"),
    daemonSetAffinities: ["affinity"],
    values: (context) => ({
      ...(hasVirtualNodes(context) && { envoy: { affinity: onRealNodes(ENVOY_NODES) } }),
      // It would otherwise move Multus's configuration out of the way.
      ...((context.has("multus") || hasRails(context)) && { cni: { exclusive: false } }),
      gatewayAPI: { enabled: true },
      kubeProxyReplacement: true,
      rollOutCiliumPods: true,
      operator: { rollOutPods: true },
    }),
  }),
});
