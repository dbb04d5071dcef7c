/**
 * Declares the source and target objects of every edge. Each depends on those that it needs, so deletion runs in a safe
 * order.
 */
import { NamespacePatch } from "@pulumi/kubernetes/core/v1/namespacePatch";
import type * as pulumi from "@pulumi/pulumi";
import { sortedUnique } from "../../src/base/data";
import { childName } from "../../src/base/names";
import type { KubeObject } from "../../src/kubernetes/object";
import { NAMESPACE_LABELS, sourceObject, targetObject, virtualNodeSelector } from "../../src/model/targets/admiralty";
import type { Dispatcher, Edge, TargetPlan } from "../../src/model/targets/dispatcher";
import { managerObjects, workerLink, workerObjects } from "../../src/model/targets/multikueue";
import { DynamicResource } from "../kit/dynamic-resource";
import { transformed } from "../kit/transform";
import type { TargetCluster } from "./target-cluster";

type TargetClusterOf = (cluster: string) => TargetCluster;

function kubeconfigSecret(
  plan: TargetPlan,
  { sourceName }: Edge,
  key: string,
  kubeconfig: pulumi.Output<string>,
): KubeObject {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: sourceName, namespace: plan.dispatcher.credentialsNamespace(plan) },
    textParts: { [key]: [kubeconfig] },
  };
}

function wireAdmiraltyEdge(plan: TargetPlan, edge: Edge, targetClusterOf: TargetClusterOf): pulumi.Resource {
  const source = targetClusterOf(edge.from);
  const key = childName("to", edge.toKey);
  const secret =
    edge.from === edge.to
      ? []
      : [
          kubeconfigSecret(
            plan,
            edge,
            "config",
            targetClusterOf(edge.to).grantAccess(edge, [sourceObject(plan, edge)]),
          ),
        ];
  const name = childName(source.name, key);
  const inputs = { access: source.connection.access, target: plan.name, selector: virtualNodeSelector(plan, edge) };
  const removal = new DynamicResource(
    "VirtualNodeRemoval",
    name,
    inputs,
    source.handlerOptions(source.declareInOrder(key, secret, [])),
  );
  const target = source.declareInOrder(key, [targetObject(plan, edge)], [removal]);
  return new DynamicResource("ProxyPodGuard", name, inputs, source.handlerOptions(target));
}

function wireAdmiralty(plan: TargetPlan, targetClusterOf: TargetClusterOf): void {
  for (const cluster of sortedUnique(plan.edges.map(({ from }) => from))) {
    const source = targetClusterOf(cluster);
    const edges = plan.edges.filter(({ from }) => from === cluster);
    const wired = edges.map((edge) => ({ edge, guard: wireAdmiraltyEdge(plan, edge, targetClusterOf) }));
    // An optional target that is down must not keep pods from being sent to the others.
    const after = wired.filter(({ edge }) => !edge.isOptional).map(({ guard }) => guard);
    const args = { metadata: { name: plan.namespace, labels: NAMESPACE_LABELS } };
    source.objects.push(
      new NamespacePatch(...transformed(source.transform.namespaceLabel, source.name, args, source.options(after))),
    );
  }
}

function wireKueue(plan: TargetPlan, targetClusterOf: TargetClusterOf): void {
  const quotaOf = ({ to }: Edge) => targetClusterOf(to).projectNamespace.project?.quota ?? {};
  const links = plan.edges.flatMap((edge) => {
    const secret = kubeconfigSecret(
      plan,
      edge,
      "kubeconfig",
      targetClusterOf(edge.to).grantAccess(
        edge,
        workerObjects(plan, quotaOf(edge), targetClusterOf(edge.to).projectNamespace.project?.clusterQueue),
      ),
    );
    const link = targetClusterOf(edge.from).declareInOrder(childName("to", edge.toKey), [secret, workerLink(edge)], []);
    return edge.isOptional ? [] : link;
  });
  targetClusterOf(plan.edges[0]?.from ?? "").declareInOrder(
    "queue",
    managerObjects(plan, plan.edges.map(quotaOf)),
    links,
  );
}

/** @internal */
export const WIRING: Record<Dispatcher["app"], (plan: TargetPlan, targetClusterOf: TargetClusterOf) => void> = {
  admiralty: wireAdmiralty,
  kueue: wireKueue,
};
