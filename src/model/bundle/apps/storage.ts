import { sortedEntries, sortedUnique } from "../../../base/data";
import { SCRATCH_PROVISIONER, scratchClass, snapshotClass, storageClass } from "../../storage/classes";
import { type BundleTarget, deploymentWith } from "../app";
import { defineApp } from "../app-definition";

const scratchPools = ({ clusterGpus }: BundleTarget) => clusterGpus.pools.filter(({ scratch }) => scratch);

/** Under a name of its own, so that it can run beside the one that K3s brings. */
export const localPathProvisioner = defineApp({
  pins: { "1.1.0": { chart: "0.0.37", busybox: "1.37" } },
  build: (pins) => ({
    spec: {
      repository: "oci://ghcr.io/rancher/local-path-provisioner/charts",
      version: pins.chart,
      privileged: true,
      images: {
        "image.repository": "docker.io/rancher/local-path-provisioner",
        "helperImage.repository": "docker.io/library/busybox",
      },
    },
    isWanted: (target) => scratchPools(target).length > 0,
    probe: deploymentWith("app.kubernetes.io/instance=local-path-provisioner"),
    values: (context) => ({
      helperImage: { tag: pins.busybox },
      storageClass: { create: false, provisionerName: SCRATCH_PROVISIONER },
      nodePathMap: [
        {
          node: "DEFAULT_PATH_FOR_NON_LISTED_NODES",
          paths: sortedUnique(scratchPools(context).map((it) => it.scratch?.path)),
        },
      ],
    }),
    nodeTolerations: ["configmap.helperPod.tolerations"],
    controllerTolerations: ["tolerations"],
    objects: (context) => scratchPools(context).map(scratchClass),
  }),
});

export const storageClasses = defineApp({
  pins: { "1.1.0": {} },
  build: () => ({
    spec: { namespace: "kube-system" },
    isWanted: ({ settings }) => settings.storageClasses !== undefined,
    objects: ({ settings }) => sortedEntries(settings.storageClasses).map(([name, it]) => storageClass(name, it)),
  }),
});

export const snapshotClasses = defineApp({
  pins: { "1.1.0": {} },
  build: () => ({
    spec: { namespace: "kube-system" },
    isWanted: ({ settings }) => settings.snapshotClasses !== undefined,
    needs: ["snapshot-controller"],
    objects: ({ settings }) => sortedEntries(settings.snapshotClasses).map(([name, it]) => snapshotClass(name, it)),
  }),
});
