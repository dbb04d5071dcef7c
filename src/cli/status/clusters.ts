/** Asks a stack's clusters about their nodes, apps and targets. */
import { KubernetesApi, NODES, type V1Node } from "../../clients/kubernetes/api";
import { credentialExpiry, type KubeAccess } from "../../clients/kubernetes/kubeconfig";
import { podsOn } from "../../clients/kubernetes/pods";
import { isRolledOut, type Workload } from "../../clients/kubernetes/rollout";
import { own, valueAt } from "../../model/data";
import { KUEUE_API } from "../../model/kueue";
import { POOL_LABEL } from "../../model/labels";
import { safeName } from "../../model/names";
import { isReady, type NodeReport } from "../../model/node";
import { count } from "../../model/problems";
import { handled, type RecordedComponent, type StoredResource } from "../../model/record";
import type { Deployment } from "../../model/status/deployment";
import { activityFindings, broken, degraded, expiryFindings, HEALTHY } from "../../model/status/findings";
import type { Conditioned, Finding } from "../../model/status/findings";
import { driverFindings, maintenanceFinding, nodeReadiness, poolNodeFinding } from "../../model/status/nodes";
import type { LiveClusters } from "../live-clusters";
import { probe } from "./probe";

export class ClusterProbes {
  constructor(
    private readonly deployment: Deployment,
    private readonly live: LiveClusters,
  ) {}

  findings(component: RecordedComponent): Promise<Finding[]> {
    const { kind, name } = component;
    if (kind === "cluster") return probe(() => this.cluster(name), broken);
    return probe(async () => {
      if (kind === "pool") return this.pool(component);
      if (kind === "target") return this.target(component);
      return kind === "bundle" || kind === "virtual-cluster" ? this.releases(component) : [];
    });
  }

  private async cluster(name: string): Promise<Finding[]> {
    const nodes = await this.live.nodes(name);
    const expiry = credentialExpiry((await this.live.api(name)).config)?.getTime() ?? Infinity;
    const poolless = nodes.filter(({ metadata }) => !own(metadata?.labels, POOL_LABEL));
    return [HEALTHY, ...poolless.map(nodeReadiness), ...expiryFindings("Its kubeconfig", expiry, Date.now())];
  }

  private clusterOf(component: RecordedComponent): string {
    const [identity] = this.deployment.childrenOf(component, handled("ClusterIdentity"));
    return component.summary.cluster ?? String(identity?.outputs?.cluster);
  }

  private async pool(component: RecordedComponent): Promise<Finding[]> {
    const [cluster, { summary }] = [this.clusterOf(component), component];
    const api = await this.live.reached(cluster);
    const label = summary.label ?? safeName(summary.name ?? "");
    const nodes = (await this.live.nodes(cluster)).filter(
      ({ metadata }) => own(metadata?.labels, POOL_LABEL) === label,
    );
    const least = summary.stopped ? 0 : (summary.size?.min ?? 0);
    const lack = nodes.length < least ? [broken(`It has ${nodes.length} of ${count(least, "node")}.`)] : [];
    const judge = async (node: NodeReport) => {
      const name = node.metadata?.name ?? "";
      if (summary.maintenance?.includes(name)) return [maintenanceFinding(node, await podsOn(api, name))];
      return [poolNodeFinding(node, summary), ...driverFindings(node, summary)];
    };
    return [...lack, ...(await Promise.all(nodes.map(judge))).flat()];
  }

  private async releases(component: RecordedComponent): Promise<Finding[]> {
    const cluster = this.clusterOf(component);
    const revisions = await this.live.releases(cluster);
    const lists = ["deployments", "daemonsets", "statefulsets"].map((kind) =>
      this.live.list<Workload>(cluster, `/apis/apps/v1/${kind}`, "app.kubernetes.io/managed-by=Helm"),
    );
    const workloads = (await Promise.all(lists)).flat();
    const judge = ({ outputs }: StoredResource): Finding => {
      const [name, namespace] = [String(outputs?.name), outputs?.namespace];
      const { status = "gone" } = revisions.find((it) => it.release === name && it.namespace === namespace) ?? {};
      if (status !== "deployed") return broken(`Release ${name} is ${status}.`);
      const recorded = (it: Workload, key: string) =>
        valueAt(it, ["metadata", "annotations", `meta.helm.sh/release-${key}`]);
      const late = workloads.find(
        (it) => recorded(it, "name") === name && recorded(it, "namespace") === namespace && !isRolledOut(it),
      );
      return late ? degraded(`${late.metadata.name} of release ${name} has pods that are not ready.`) : HEALTHY;
    };
    return this.deployment.childrenOf(component, "kubernetes:helm.sh/v3:Release").map(judge);
  }

  private async target(component: RecordedComponent): Promise<Finding[]> {
    const { edges = [] } = component.summary;
    await Promise.all(edges.flatMap(({ from, to }) => [from, to]).map((cluster) => this.live.reached(cluster)));
    const virtualNode = async ({ outputs }: StoredResource) => {
      const api = await KubernetesApi.connect(outputs?.access as KubeAccess);
      const nodes = await api.list<V1Node>(NODES, String(outputs?.selector));
      return nodes.some(isReady) ? HEALTHY : broken(`No virtual node with ${String(outputs?.selector)} is ready.`);
    };
    const worker = async ({ outputs }: StoredResource) => {
      const name = String(valueAt(outputs, ["metadata", "name"]));
      const workers = await this.live.list<Conditioned>(edges[0]?.from ?? "", `/apis/${KUEUE_API}/multikueueclusters`);
      return activityFindings(`Worker ${name}`, name, workers)[0] ?? HEALTHY;
    };
    return Promise.all([
      ...this.deployment.childrenOf(component, handled("ProxyPodGuard")).map(virtualNode),
      ...this.deployment.childrenOf(component, `kubernetes:${KUEUE_API}:MultiKueueCluster`).map(worker),
    ]);
  }
}
