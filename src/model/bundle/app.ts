/** What the library knows about an app. */
import type { ProblemReport } from "../../base/problems";
import type { KubeObject } from "../../kubernetes/object";
import type { AppSpec, ClusterSpec, PlatformSpec } from "../../spec";
import type { ClusterGpus } from "../gpu/cluster-gpus";
import type { ClusterPlan } from "../infra/cluster";
import type { ManifestEdits } from "./manifest";
import type { PullSecretPaths } from "./pulling";

/** A cluster's keys that are for its bundle. */
export type BundleSettings<Text = string> = Pick<
  ClusterSpec<Text>,
  | "autoUpgrade"
  | "allowDowngrade"
  | "apps"
  | "gpuHosts"
  | "scheduling"
  | "queueing"
  | "kueue"
  | "quotaBy"
  | "topology"
  | "fabrics"
  | "gpuMetrics"
  | "monitoring"
  | "nodeHealth"
  | "storageClasses"
  | "snapshotClasses"
  | "backup"
  | "etcdBackup"
  | "nodeClaims"
  | "kaito"
  | "neonvm"
  | "apiServerCidrs"
  | "loadBalancerAddresses"
  | "scans"
>;
export type Values = Record<string, unknown>;

export interface BundleTarget {
  readonly clusterPlan: ClusterPlan;
  /** Its original name, which is in the paths of its backups. */
  readonly cluster: string;
  readonly presentName?: string;
  readonly clusterGpus: ClusterGpus;
  readonly settings: BundleSettings;
  readonly registries?: PlatformSpec["registries"];
}

export interface AppContext extends BundleTarget {
  /** Whether the cluster has the app, be it ours or external. */
  readonly has: (app: string) => boolean;
  /** That app, with the user's settings. */
  readonly chosen: (app: string) => { readonly spec: AppSpec; readonly isExternal: boolean } | undefined;
  /** Where the built-in apps run or would run, chosen or not. */
  readonly builtInNamespaces: readonly string[];
  /** An image's address on the mirror, if there is one. */
  readonly image: (original: string) => string;
}

/** Shows that an app runs, however it was installed: an object's API path, or a list's with a label selector. */
export interface Probe {
  readonly path: string;
  readonly selector?: string;
  /** Where other ways of installing it leave other traces. */
  readonly alternatives?: readonly Probe[];
}

/** An app that a chart installs along with its own, and of which a cluster can run only one. */
export interface Subchart {
  readonly name: string;
  readonly probe: Probe;
}

export const deploymentWith = (selector: string): Probe => ({ path: "/apis/apps/v1/deployments", selector });
export const daemonSetWith = (selector: string): Probe => ({ path: "/apis/apps/v1/daemonsets", selector });
export const crdNamed = (name: string): Probe => ({
  path: `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`,
});

/** A chart value that the platform's own plans, such as quotas, count on. */
export interface ExpectedValue {
  readonly path: readonly string[];
  readonly value: unknown;
  /** What follows from another value, as a sentence. */
  readonly otherwise: string;
  /** How to get that effect in the platform's own keys. */
  readonly instead: string;
}

export interface BuiltInApp {
  /** As a user would write it. Images are given as the chart's own defaults. */
  readonly spec: AppSpec;
  /** Without it, the app is optional. */
  readonly isWanted?: (target: BundleTarget) => boolean;
  /** Set for an app with `isWanted` that users may also turn on under `apps`. */
  readonly isOptional?: boolean;
  /** Apps that it brings along and is installed after. */
  readonly needs?: readonly string[];
  readonly probe?: Probe;
  /** Where the cluster's maker supplies the app, this finds that install. The app is then external by default. */
  readonly providedAs?: (target: BundleTarget) => Probe | undefined;
  /** Set for a name that can only be marked external. An app of the user's by that name takes its place. */
  readonly isPlaceholder?: boolean;
  /** Gets the values after the user's were merged over ours. */
  readonly subcharts?: (values: Values) => Subchart[];
  readonly values?: (context: AppContext, namespace: string) => Values;
  /** Gets the values after the user's were merged over ours. */
  readonly completeValues?: (values: Values, context: AppContext) => Values;
  readonly expectedValues?: (context: AppContext) => ExpectedValue[];
  readonly edits?: (context: AppContext) => ManifestEdits;
  /** Where some clusters need another manifest than the spec's. */
  readonly manifestFor?: (context: AppContext) => string | undefined;
  /** Paths of the tolerations of its DaemonSets for pool nodes, and of its other pods. */
  readonly nodeTolerations?: readonly string[];
  readonly controllerTolerations?: readonly string[];
  /** Paths of the `affinity` of its DaemonSets that would otherwise land on virtual nodes. */
  readonly daemonSetAffinities?: readonly string[];
  /** Paths of the `updateStrategy` of its DaemonSets whose restart disturbs no running pod. */
  readonly updateStrategies?: readonly string[];
  /** Secrets, ConfigMaps and quotas are made before the release, and other objects after it. */
  readonly objects?: (context: AppContext, namespace: string, values: Values) => KubeObject[];
  /** Set where the platform needs those objects whoever installed the app. */
  readonly hasObjectsIfExternal?: boolean;
  /** Where its chart does not take `imagePullSecrets: [{ name }]`. */
  readonly pullSecrets?: PullSecretPaths;
  /** Set where something else names its namespace. */
  readonly isNamespaceFixed?: boolean;
  /** Set where the chart has a `crds` folder and nothing that upgrades it. */
  readonly leavesCrdsStale?: boolean;
  /** Custom resources that the app creates itself, as `Kind` or `Kind/name`. Removing the app may delete them. */
  readonly selfMade?: readonly string[];
  readonly check?: (context: AppContext, report: ProblemReport, values: Values) => void;
}

/** The same image, or registry, at several paths. */
export const atEach = (paths: readonly string[], value: string) =>
  Object.fromEntries(paths.map((path) => [path, value]));

export const OPERATOR_RESTART = "Its pods restart on every GPU node, and new GPU pods wait for them.";
