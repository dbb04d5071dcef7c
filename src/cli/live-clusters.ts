/** The clusters of a stack, by the logins in its state. Each list is fetched once. */
import { KubernetesApi, NODES } from "../clients/kubernetes/api";
import { helmReleases } from "../clients/kubernetes/helm";
import type { KubeAccess } from "../clients/kubernetes/kubeconfig";
import { remembered } from "../clients/remembered";
import { Failure } from "../model/failure";
import type { NodeReport } from "../model/node";
import type { Deployment } from "../model/status/deployment";
import { handled } from "../model/record";

export class LiveClusters {
  private readonly access = new Map<unknown, KubeAccess>();

  constructor(deployment: Deployment) {
    for (const component of deployment.components)
      for (const { outputs } of deployment.childrenOf(component, handled("ClusterIdentity")))
        this.access.set(outputs?.cluster, outputs?.access as KubeAccess);
  }

  readonly api = remembered(async (cluster: string) => {
    const access = this.access.get(cluster);
    if (!access) throw new Failure(`The state holds no login for cluster ${cluster}.`);
    return KubernetesApi.connect(access);
  });

  readonly nodes = remembered(async (cluster: string) => (await this.api(cluster)).list<NodeReport>(NODES));
  readonly releases = remembered(async (cluster: string) => helmReleases(await this.reached(cluster)));

  /** The cluster's own row tells why it cannot be asked, so the rows of what is in it need not. */
  async reached(cluster: string): Promise<KubernetesApi> {
    await this.nodes(cluster).catch((error: unknown) => {
      throw error instanceof Failure ? new Failure(`Cluster ${cluster} cannot be asked.`) : error;
    });
    return this.api(cluster);
  }

  /** None where the cluster does not know the kind. */
  list<T>(cluster: string, path: string, selector = ""): Promise<T[]> {
    return this.lists(JSON.stringify([cluster, path, selector])) as Promise<T[]>;
  }

  private readonly lists = remembered(async (key: string) => {
    const [cluster, path, selector] = JSON.parse(key) as [string, string, string];
    return (await this.reached(cluster)).listIfKnown(path, selector);
  });
}
