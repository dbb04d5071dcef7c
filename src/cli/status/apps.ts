/** Checks what a stack runs in its clusters: releases, manifests, the apps' own objects and VMs. */
import { valueAt } from "../../base/data";
import { list } from "../../base/messages";
import { findObject, type KubernetesObject } from "../../clients/kubernetes/objects";
import { isRolledOut, type Workload } from "../../clients/kubernetes/rollout";
import { DECLARED_LABEL } from "../../kubernetes/labels";
import type { Deployment } from "../../state/deployment";
import { dynamicType, type RecordedComponent, shortTypeOf, type StoredResource } from "../../state/record";
import {
  broken,
  type Conditioned,
  degraded,
  type Finding,
  HEALTHY,
  readinessFindings,
  REFRESH,
} from "../../status/findings";
import { probe } from "../../status/probe";
import type { LiveClusters } from "../live-clusters";

/** NeonVM's phases in which the guest runs. */
const RUNNING = ["Running", "Scaling", "PreMigrating", "Migrating"];

export class AppProbes {
  constructor(
    private readonly deployment: Deployment,
    private readonly live: LiveClusters,
  ) {}

  findings(component: RecordedComponent): Promise<Finding[]> {
    return probe(async () => {
      if (component.kind === "autoscaling-vm") return this.machine(component);
      if (component.kind === "virtual-cluster") return this.releases(component);
      if (component.kind !== "bundle") return [];
      return (
        await Promise.all([this.releases(component), this.manifests(component), this.appObjects(component)])
      ).flat();
    });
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

  private async manifests(component: RecordedComponent): Promise<Finding[]> {
    const api = await this.live.reached(this.deployment.clusterOf(component));
    const findingsOf = async ({ urn, outputs }: StoredResource) => {
      const app = urn.split("/").at(-1);
      const paths = (outputs?.paths ?? []) as string[];
      const objects = await Promise.all(paths.map((path) => api.find<Workload>(path)));
      const named = (test: (found: Workload | undefined, path: string) => unknown) =>
        list(
          paths.filter((path, at) => test(objects[at], path)).map((path) => path.split("/").slice(-2).join("/")),
          4,
        );
      const gone = named((found) => !found);
      const late = named((found, path) => found && path.startsWith("/apis/apps/") && !isRolledOut(found));
      return [
        ...(gone ? [broken(`App ${app} lacks ${gone}. ${REFRESH}`)] : [HEALTHY]),
        ...(late ? [degraded(`${late} of app ${app} has pods that are not ready.`)] : []),
      ];
    };
    return (await Promise.all(this.deployment.childrenOf(component, dynamicType("Manifest")).map(findingsOf))).flat();
  }

  private async machine(component: RecordedComponent): Promise<Finding[]> {
    const api = await this.live.reached(this.deployment.clusterOf(component));
    const declared = this.deployment.childrenOf(component).find(({ urn }) => shortTypeOf(urn) === "VirtualMachine");
    const found = declared && (await findObject<object>(api, declared.inputs as unknown as KubernetesObject));
    if (!found) return [broken(`Its VirtualMachine is gone. ${REFRESH}`)];
    const phase = valueAt(found, ["status", "phase"]);
    if (typeof phase !== "string") return [degraded("NeonVM has not started it. Check NeonVM's controller.")];
    return [RUNNING.includes(phase) ? HEALTHY : (phase === "Failed" ? broken : degraded)(`Its phase is ${phase}.`)];
  }
}
