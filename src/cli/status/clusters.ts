/** Checks the nodes and targets of a stack's clusters. */
import { getOwn, valueAt } from "../../base/data";
import { safeName } from "../../base/names";
import { NODES, type V1Node } from "../../clients/kubernetes/api";
import { credentialExpiry } from "../../clients/kubernetes/kubeconfig";
import { podsOn } from "../../clients/kubernetes/pods";
import { POOL_LABEL } from "../../kubernetes/labels";
import { faultsOf, isReady, type KubeNode, nameOf } from "../../kubernetes/node";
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
} from "../../status/findings";
import { declaredLabelsAndTaints, nodeDriftFindings } from "../../status/label-drift";
import {
  cordonFindings,
  driverFindings,
  fabricFindings,
  faultFinding,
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
      return kind === "target" ? this.target(component) : [];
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
      const fault = faultsOf(node).length > 0 && faultFinding(node, await podsOn(api, name), summary);
      if (fault) return [fault, ...drift];
      if (selection?.unfit.has(node)) return [nodeReadiness(node)];
      return [
        poolNodeFinding(node, summary),
        ...cordonFindings(node),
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
