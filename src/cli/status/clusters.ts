/** Checks the nodes, apps and targets of a stack's clusters. */
import { getOwn, valueAt } from "../../base/data";
import { safeName } from "../../base/names";
import { NODES, type V1Node } from "../../clients/kubernetes/api";
import { credentialExpiry } from "../../clients/kubernetes/kubeconfig";
import { findObject, type KubernetesObject } from "../../clients/kubernetes/objects";
import { podsOn } from "../../clients/kubernetes/pods";
import { isRolledOut, type Workload } from "../../clients/kubernetes/rollout";
import { DECLARED_LABEL, POOL_LABEL } from "../../kubernetes/labels";
import { isReady, type KubeNode, nameOf } from "../../kubernetes/node";
import { KUEUE_API } from "../../model/scheduling/kueue-objects";
import { topologyMismatches } from "../../model/scheduling/live-topology";
import type { StackCluster } from "../../state/clusters";
import type { Deployment } from "../../state/deployment";
import { dynamicType, type RecordedComponent, type StoredResource } from "../../state/record";
import {
  activityFindings,
  broken,
  type Conditioned,
  degraded,
  expiryFindings,
  type Finding,
  HEALTHY,
  readinessFindings,
} from "../../status/findings";
import { declaredLabelsAndTaints, nodeDriftFindings } from "../../status/label-drift";
import {
  driverFindings,
  fabricFindings,
  maintenanceFinding,
  missingNodeFindings,
  nodeReadiness,
  poolNodeFinding,
} from "../../status/nodes";
import { probe } from "../../status/probe";
import { declaredMarks, isSelectedBy, selectionOf } from "../../status/selected-nodes";
import type { LiveClusters } from "../live-clusters";

export class ClusterProbes {
  constructor(
    private readonly deployment: Deployment,
    private readonly live: LiveClusters,
  ) {}

  findings(component: RecordedComponent): Promise<Finding[]> {
    const { kind } = component;
    if (kind === "cluster") return probe(() => this.cluster(this.deployment.clusterOf(component)), broken);
    return probe(async () => {
      if (kind === "pool") return this.pool(component);
      if (kind === "target") return this.target(component);
      if (kind === "bundle") return [...(await this.releases(component)), ...(await this.appObjects(component))];
      return kind === "virtual-cluster" ? this.releases(component) : [];
    });
  }

  private async cluster(cluster: StackCluster): Promise<Finding[]> {
    const nodes = await this.live.nodes(cluster);
    const expiry = credentialExpiry((await this.live.api(cluster)).config)?.getTime() ?? Infinity;
    const pools = this.deployment.components.filter(
      (it) => it.kind === "pool" && it.summary.selector && this.deployment.clusterOf(it).name === cluster.name,
    );
    const poolless = nodes.filter(
      (node) => !getOwn(node.metadata?.labels, POOL_LABEL) && !pools.some(({ summary }) => isSelectedBy(summary, node)),
    );
    return [HEALTHY, ...poolless.map(nodeReadiness), ...expiryFindings("Its kubeconfig", expiry, Date.now())];
  }

  private async pool(component: RecordedComponent): Promise<Finding[]> {
    const cluster = this.deployment.clusterOf(component);
    const { summary } = component;
    const api = await this.live.reached(cluster);
    const label = summary.label ?? safeName(summary.name ?? "");
    const declared = declaredLabelsAndTaints(this.deployment, component);
    const all = await this.live.nodes(cluster);
    const marks = declaredMarks(this.deployment, component);
    const selection = summary.selector && selectionOf(all, summary, marks);
    // A named node that has lost the pool's label is still the pool's.
    const nodes =
      selection?.members ??
      all.filter((it) => getOwn(it.metadata?.labels, POOL_LABEL) === label || declared.has(nameOf(it)));
    const maintenance = new Set(summary.maintenance);
    const findingsOf = async (node: KubeNode) => {
      const name = nameOf(node);
      const drift = selection?.unmarked.has(node)
        ? []
        : nodeDriftFindings(node, selection ? marks : declared.get(name));
      if (maintenance.has(name)) return [maintenanceFinding(node, await podsOn(api, name)), ...drift];
      if (selection?.unfit.has(node)) return [nodeReadiness(node)];
      return [
        poolNodeFinding(node, summary),
        ...driverFindings(node, summary),
        ...fabricFindings(node, summary),
        ...drift,
      ];
    };
    return [
      ...missingNodeFindings(nodes, [...declared.keys()], summary),
      ...(selection?.findings ?? []),
      ...this.topologyFindings(component, nodes),
      ...(await Promise.all(nodes.map(findingsOf))).flat(),
    ];
  }

  private topologyFindings({ summary }: RecordedComponent, nodes: readonly KubeNode[]): Finding[] {
    const bundle = this.deployment.components.find(
      (it) => it.kind === "bundle" && it.summary.cluster === summary.cluster,
    );
    const placed = bundle?.summary.placedPools?.find(({ name }) => name === summary.name);
    return placed ? topologyMismatches({ ...placed, nvlinkDomain: summary.nvlinkDomain }, nodes).map(degraded) : [];
  }

  private async releases(component: RecordedComponent): Promise<Finding[]> {
    const cluster = this.deployment.clusterOf(component);
    const revisions = await this.live.releases(cluster);
    const lists = ["deployments", "daemonsets", "statefulsets"].map((kind) =>
      this.live.list<Workload>(cluster, `/apis/apps/v1/${kind}`, "app.kubernetes.io/managed-by=Helm"),
    );
    const workloads = (await Promise.all(lists)).flat();
    const findingsOf = ({ outputs }: StoredResource): Finding => {
      const name = String(outputs?.name);
      const namespace = outputs?.namespace;
      const { status = "gone" } = revisions.find((it) => it.release === name && it.namespace === namespace) ?? {};
      if (status !== "deployed") return broken(`Release ${name} is ${status}.`);
      const recorded = (it: Workload, key: string) =>
        valueAt(it, ["metadata", "annotations", `meta.helm.sh/release-${key}`]);
      const late = workloads.find(
        (it) => recorded(it, "name") === name && recorded(it, "namespace") === namespace && !isRolledOut(it),
      );
      return late ? degraded(`${late.metadata.name} of release ${name} has pods that are not ready.`) : HEALTHY;
    };
    return this.deployment.childrenOf(component, "kubernetes:helm.sh/v3:Release").map(findingsOf);
  }

  /** The custom resources that go with the apps, such as claims for nodes. A run does not wait for them. */
  private async appObjects(component: RecordedComponent): Promise<Finding[]> {
    const api = await this.live.reached(this.deployment.clusterOf(component));
    const declared = this.deployment
      .childrenOf(component)
      .map(({ inputs }) => inputs as Partial<KubernetesObject> | undefined)
      .filter((it): it is KubernetesObject => it?.metadata?.labels?.[DECLARED_LABEL] !== undefined)
      .filter(({ apiVersion }) => apiVersion.includes("/"));
    const findings = declared.map(async (it) =>
      readinessFindings(`${it.kind} ${it.metadata.name}`, await findObject<Conditioned>(api, it)),
    );
    return (await Promise.all(findings)).flat();
  }

  private async target(component: RecordedComponent): Promise<Finding[]> {
    const { edges = [] } = component.summary;
    const named = (name = "") => this.deployment.clusterOf(component, name);
    await Promise.all(edges.flatMap(({ from, to }) => [from, to]).map((name) => this.live.reached(named(name))));
    const virtualNode = async (guard: StoredResource) => {
      const { outputs } = guard;
      const source = this.deployment.clusters.of(guard) ?? named(edges[0]?.from);
      const nodes = await this.live.list<V1Node>(source, NODES, String(outputs?.selector));
      return nodes.some(isReady) ? HEALTHY : broken(`No virtual node with ${String(outputs?.selector)} is ready.`);
    };
    const worker = async ({ outputs }: StoredResource) => {
      const name = String(valueAt(outputs, ["metadata", "name"]));
      const workers = await this.live.list<Conditioned>(named(edges[0]?.from), `/apis/${KUEUE_API}/multikueueclusters`);
      return activityFindings(`Worker ${name}`, name, workers)[0] ?? HEALTHY;
    };
    return Promise.all([
      ...this.deployment.childrenOf(component, dynamicType("ProxyPodGuard")).map(virtualNode),
      ...this.deployment.childrenOf(component, `kubernetes:${KUEUE_API}:MultiKueueCluster`).map(worker),
    ]);
  }
}
