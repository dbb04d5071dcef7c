/** The queries that components send to a cluster while the program runs. Lists are fetched once per cluster. */
import { memoized } from "../base/memoize";
import { withoutLogins } from "../base/redaction";
import { plainVersion } from "../base/versions";
import {
  isOutage,
  type KubernetesApi,
  NAMESPACES,
  type V1Namespace,
  type V1ObjectMeta,
} from "../clients/kubernetes/api";
import { credentialExpiry, type KubeAccess } from "../clients/kubernetes/kubeconfig";
import { CRDS, FIELD_MANAGER } from "../clients/kubernetes/objects";
import { until } from "../clients/retry";
import { OWNER_ANNOTATION } from "../kubernetes/labels";
import type { FieldSchema } from "../model/vm/known-fields";
import { readRecord } from "../providers/bundle/record";
import { connect } from "../providers/cluster/connect";
import { ImpactLookups } from "./impact";

export { isOutage, type KubeAccess };

export class ClusterLookups {
  readonly impact: ImpactLookups;

  private readonly namespaces = memoized<void, Map<string, V1Namespace>>(
    async () => new Map((await this.api.list<V1Namespace>(NAMESPACES)).map((it) => [it.metadata?.name ?? "", it])),
  );

  /** Empty if the cluster does not know the kind. */
  readonly namesIn = memoized(async (path: string) => {
    const objects = await this.api.listIfKnown<V1Namespace>(path);
    return objects.map(({ metadata }) => metadata?.name ?? "");
  });

  private constructor(private readonly api: KubernetesApi) {
    this.impact = new ImpactLookups(api, this.namespaces);
  }

  static async connect(access: KubeAccess): Promise<ClusterLookups> {
    return new ClusterLookups(await connect(access));
  }

  get endpoint(): string {
    return withoutLogins(this.api.config.cluster.server);
  }

  credentialExpiry(): Date | undefined {
    return credentialExpiry(this.api.config);
  }

  /** As in `1.34.3`, without a distribution's suffix. */
  async version(): Promise<string> {
    const { gitVersion } = await this.api.request<{ gitVersion: string }>("GET", "/version");
    return plainVersion(gitVersion);
  }

  async may(resourceAttributes: object): Promise<boolean> {
    const path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
    return (await this.api.request<{ status: { allowed: boolean } }>("POST", path, { spec: { resourceAttributes } }))
      .status.allowed;
  }

  /** The schema of a CRD's storage version, if the cluster has the CRD. */
  async schemaOf(crd: string): Promise<FieldSchema | undefined> {
    const found = await this.api.find<{
      spec: { versions: { storage: boolean; schema: { openAPIV3Schema: FieldSchema } }[] };
    }>(`${CRDS}/${crd}`);
    return found?.spec.versions.find(({ storage }) => storage)?.schema.openAPIV3Schema;
  }

  async serves(crd: string, version: string): Promise<boolean> {
    const found = await this.api.find<{ spec: { versions: { name: string; served: boolean }[] } }>(`${CRDS}/${crd}`);
    return found?.spec.versions.some(({ name, served }) => served && name === version) ?? false;
  }

  /** Undefined without Cilium, and empty for a key that is not set. */
  async ciliumSetting(key: string): Promise<string | undefined> {
    const path = `${NAMESPACES}/kube-system/configmaps/cilium-config`;
    const config = await this.api.find<{ data?: Record<string, string> }>(path);
    return config && (config.data?.[key] ?? "");
  }

  /** The DaemonSets with such a name that no manifest app of ours has applied. */
  async othersDaemonSets(name: RegExp): Promise<V1ObjectMeta[]> {
    const all = await this.api.list<{ metadata: V1ObjectMeta }>("/apis/apps/v1/daemonsets");
    return all
      .map(({ metadata }) => metadata)
      .filter((it) => name.test(it.name ?? "") && !it.managedFields?.some(({ manager }) => manager === FIELD_MANAGER));
  }

  async bundleVersion(): Promise<string | undefined> {
    return (await readRecord(this.api))?.version;
  }

  /** A snapshot from the program's first call. */
  async namespace(name: string): Promise<V1Namespace | undefined> {
    return (await this.namespaces()).get(name);
  }

  awaitNamespaceGone(name: string, seconds: number): Promise<void> {
    return until(seconds, async () => {
      if (await this.api.find(`${NAMESPACES}/${name}`))
        return `namespace ${name} is still terminating. See what blocks it with \`kubectl describe namespace ${name}\`. When it is gone, run \`pulumi up --refresh\`.`;
    });
  }

  async ownerOf(path: string): Promise<string | undefined> {
    return (await this.api.find<{ metadata: V1ObjectMeta }>(path))?.metadata.annotations?.[OWNER_ANNOTATION];
  }
}
