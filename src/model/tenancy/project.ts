import { getOwn, sortedEntries, sortedUnique } from "../../base/data";
import { quote, suggest } from "../../base/messages";
import { safeName } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import { checkRename, firstName } from "../../base/renaming";
import { ORGANIZATION_LABEL, PROJECT_LABEL } from "../../kubernetes/labels";
import type { KubeObject, RegistryCredentials } from "../../kubernetes/object";
import { registryCredentialsFor } from "../../kubernetes/pull-secret";
import { amountOf } from "../../kubernetes/quantity";
import type { ComputeAmounts, PlatformSpec, ProjectSpec, Quota } from "../../spec";
import { type Exclusion, storageClassExclusion } from "../admission/exclusion";
import { exemptionLabel, flags, grantLabel, isolationLabel, type Labels } from "../admission/labels";
import { fabricsOf, projectNetworks } from "../fabric/fabric";
import { isGpuResource } from "../gpu/resource-names";
import { warnOfTinyBytes } from "../quota/byte-amounts";
import { cardsByPool, gpusHeld, type PoolCards } from "../quota/capacity";
import { cardsBehindDevices, deviceClassIn } from "../quota/device-classes";
import { addHoldings, committed, gpusIn, type Holding } from "../quota/ledger";
import { extendedResourceIn, type NamespaceQuota, type QuotaLimits, widened } from "../quota/quota";
import type { PodQueuePlan } from "../scheduling/scheduler";
import { schedulersOf } from "../scheduling/schedulers";
import { checkRoomForTokens, planRoles, planServiceAccount, type RolePlan, type ServiceAccountPlan } from "./access";
import { namespaceOfApp } from "./bundle-facts";
import { CLAIM_ROOM, type Mount } from "./datasets";
import { type TrafficPeer, trafficPeers } from "./isolation";
import { checkNamespaceMetadata } from "./namespace-metadata";
import { planPoolUse, type PoolUse, type TenantCluster } from "./pool-use";
import { DEFAULT_REQUESTS, PROJECT_DEFAULTS } from "./schema";

export interface NamespacePlan extends PoolUse {
  readonly cluster: string;
  readonly isAdopted: boolean;

  /** Its ResourceQuota, which has room for what it borrows, for its fabrics and for its datasets. */
  readonly enforced: QuotaLimits;
  readonly mounts: readonly Mount[];
  /** Those of its pools' RoCE rails. */
  readonly networks: readonly KubeObject[];
  readonly podQueue?: PodQueuePlan;
  readonly gpus: Holding;
  /** Only reports need this. `only` names the pools that the namespace is confined to. */
  readonly cardsByPool: (only?: readonly string[]) => PoolCards[];
  /** Unset where the project is not isolated. */
  readonly peers?: TrafficPeer[];
  /** Set where its egress is limited. */
  readonly egressPeers?: TrafficPeer[];
  readonly exclusions: readonly Exclusion[];
  /** What the cluster's tenant policies need to know of the project. */
  readonly admissionLabels: Labels;
  /** In an Admiralty source: the limits on the pods that do not have the priority class of its proxy pods. */
  readonly localQuota?: { readonly hard: QuotaLimits; readonly proxyClass: string };
  /** The priority classes of the proxy pods that start here, or that lead here. */
  readonly proxyClasses?: readonly string[];
}

export interface ProjectPlan {
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  /** The labels that come from defaults. An adopted namespace keeps its own values for them. */
  readonly defaultLabels: readonly string[];
  readonly logins: readonly RegistryCredentials[];
  readonly roles: readonly RolePlan[];
  readonly serviceAccounts: readonly ServiceAccountPlan[];
  readonly containerDefaults: Record<"requests" | "limits", Record<string, string>>;
  readonly namespaces: readonly NamespacePlan[];
  readonly gpus: Holding;
}

const isIsolated = ({ networkIsolation = PROJECT_DEFAULTS.networkIsolation }: ProjectSpec) => networkIsolation;

const POD_SECURITY = "pod-security.kubernetes.io";
export const ENFORCED_LEVEL = `${POD_SECURITY}/enforce`;

export interface ProjectContext {
  /** Who claims the namespace, in messages. */
  readonly holder?: string;
  readonly mounts?: readonly Mount[];
  readonly registries?: PlatformSpec["registries"];
}

/** The project-wide values that each of its namespaces is planned from. */
interface ProjectInputs extends Required<Pick<ProjectContext, "holder" | "mounts">> {
  readonly name: string;
  readonly spec: ProjectSpec;
  readonly namespace: string;
  readonly namespaceReport: ProblemReport;
  readonly defaultLimits: Record<string, string>;
  readonly report: ProblemReport;
}

export const namespaceOf = (name: string, { namespace, renamedFrom }: ProjectSpec): string =>
  namespace ?? safeName(firstName(name, renamedFrom));

function checkSettings(name: string, spec: ProjectSpec, report: ProblemReport): void {
  checkRename(name, spec.renamedFrom, report);
  checkNamespaceMetadata(spec, report);
  const byCluster = (key: "exclusiveStorageClasses" | "borrowing") =>
    Object.keys(spec[key] ?? {}).map((cluster) => [cluster, report.at(key, cluster)] as const);
  const adopted = (spec.adopt ?? []).map((cluster, index) => [cluster, report.at("adopt", index)] as const);
  for (const [cluster, here] of [...byCluster("exclusiveStorageClasses"), ...byCluster("borrowing"), ...adopted]) {
    if (getOwn(spec.clusters, cluster)) continue;
    const remedy = suggest(cluster, Object.keys(spec.clusters ?? {}));
    here.dependsOn(report.at("clusters")).error("The project is not on this cluster.", remedy);
  }
  if (!isIsolated(spec) && spec.allowFrom?.length) {
    report.at("allowFrom").warn("This has no effect while networkIsolation is false.", "Remove one of the two.");
  }
}

function admissionLabelsOf(enforced: QuotaLimits, podQueue: PodQueuePlan | undefined, { spec }: ProjectInputs): Labels {
  const granted = sortedEntries(enforced).flatMap(([key, amount]) => {
    const resource = extendedResourceIn(key) ?? key;
    return amountOf(amount) > 0 && (deviceClassIn(key) !== undefined || isGpuResource(resource)) ? resource : [];
  });
  return {
    ...flags([
      ...granted.map(grantLabel),
      ...(spec.exemptFrom ?? []).map(exemptionLabel),
      ...(isIsolated(spec) ? [isolationLabel("ingress")] : []),
      ...(spec.allowTo ? [isolationLabel("egress")] : []),
    ]),
    ...podQueue?.namespaceLabels,
  };
}

function planNamespace(
  cluster: string,
  wanted: Quota,
  tenantCluster: TenantCluster,
  inputs: ProjectInputs,
): NamespacePlan {
  const { name, spec, namespace, holder, report } = inputs;
  const { clusterGpus, tenancy, bundleFacts = {} } = tenantCluster;
  const user = { project: name, organization: spec.organization };
  const thing = `Namespace ${quote(namespace)} of cluster ${quote(cluster)}`;
  tenancy.claim(thing, holder, inputs.namespaceReport, "Give the project another namespace.");
  const use = planPoolUse(cluster, wanted, tenantCluster, inputs);
  const { quota, queue, implied, pools } = use;
  for (const grant of quota.grants) tenancy.capacity.grant(user, grant, clusterGpus);
  warnOfMissingLimits(quota, inputs.defaultLimits, tenantCluster.quotaReport.dependsOn(report.at("containerDefaults")));
  checkRoomForTokens(wanted, spec, tenantCluster.quotaReport);
  const exclusions = sortedUnique(getOwn(spec.exclusiveStorageClasses, cluster) ?? []).map((storageClass) => {
    const here = report.at("exclusiveStorageClasses", cluster);
    tenancy.claim(`Storage class ${quote(storageClass)}`, holder, here, "Keep it in one project.");
    return storageClassExclusion(storageClass, name);
  });
  const mounts = inputs.mounts.filter(({ clusters }) => clusters.includes(cluster));

  const enforced = { ...widened(quota.hard, queue?.borrowing ?? {}, ...mounts.map(() => CLAIM_ROOM)), ...implied };
  const { namespaces, deviceClasses } = tenancy.settings;
  const gpus = addHoldings([
    gpusHeld(user, quota.grants, clusterGpus),
    committed(cardsBehindDevices(quota.hard, deviceClasses)),
  ]);
  const [podQueue] = schedulersOf(bundleFacts).flatMap(
    (scheduler) => scheduler.planPodQueue?.(firstName(name, spec.renamedFrom), quota.grants, gpusIn(gpus)) ?? [],
  );
  // KubeRay's operator calls each head pod.
  const operators = [namespaceOfApp(bundleFacts, "kuberay-operator") ?? []].flat().map((it) => `namespace:${it}`);
  return {
    ...use,
    cluster,
    isAdopted: spec.adopt?.includes(cluster) ?? false,
    enforced,
    gpus,
    cardsByPool: (only) =>
      cardsByPool(user, quota.grants, {
        ...clusterGpus,
        offers: clusterGpus.offers.filter(({ pool }) => only?.includes(pool.name) ?? true),
      }),
    peers: isIsolated(spec) ? trafficPeers([...(spec.allowFrom ?? []), ...operators], namespaces) : undefined,
    egressPeers: spec.allowTo && trafficPeers(spec.allowTo, namespaces),
    admissionLabels: admissionLabelsOf(enforced, podQueue, inputs),
    exclusions,
    mounts,
    networks: fabricsOf(pools, bundleFacts.fabrics).flatMap((fabric) => projectNetworks(namespace, fabric)),
    podQueue,
  };
}

/** Plans the project on those of its clusters that `findCluster` returns. */
export function planProject(
  name: string,
  spec: ProjectSpec,
  findCluster: (cluster: string) => TenantCluster | undefined,
  report: ProblemReport,
  { holder = `project ${quote(name)}`, mounts = [], registries }: ProjectContext = {},
): ProjectPlan {
  const namespace = namespaceOf(name, spec);
  const namespaceReport = spec.namespace ? report.at("namespace") : report.dependsOn(report.at("namespace"));
  const isAllAdopted = Object.keys(spec.clusters ?? {}).every((cluster) => spec.adopt?.includes(cluster));
  if ((namespace === "default" && !(spec.adopt && isAllAdopted)) || namespace.startsWith("kube-")) {
    namespaceReport.error(
      `Namespace ${quote(namespace)} is reserved by Kubernetes.`,
      "Give the project another namespace.",
    );
  }
  checkSettings(name, spec, report);
  const containerDefaults = planContainerDefaults(spec, report.at("containerDefaults"));
  const defaultLimits = containerDefaults.limits;
  const inputs = { name, spec, namespace, namespaceReport, defaultLimits, holder, mounts, report };
  const namespaces = sortedEntries(spec.clusters).flatMap(([cluster, wanted]) => {
    const tenantCluster = findCluster(cluster);
    return tenantCluster ? planNamespace(cluster, wanted, tenantCluster, inputs) : [];
  });

  if (spec.weight !== undefined && (spec.organization === undefined || namespaces.every(({ queue }) => !queue)))
    report
      .at("weight")
      .dependsOn(report.at("organization"), report.at("clusters"))
      .warn(
        "This has no effect, since the project borrows nowhere.",
        "Give it an organization, and a cluster with queueing: kueue.",
      );

  const level = spec.podSecurity ?? PROJECT_DEFAULTS.podSecurity;
  const levels = { [ENFORCED_LEVEL]: level, [`${POD_SECURITY}/warn`]: level };
  return {
    namespace,
    annotations: spec.annotations,
    labels: {
      ...spec.labels,
      [PROJECT_LABEL]: safeName(name),
      ...(spec.organization && { [ORGANIZATION_LABEL]: safeName(spec.organization) }),
      ...levels,
    },
    defaultLabels: spec.podSecurity ? [] : Object.keys(levels),
    roles: planRoles(spec, namespace, report),
    serviceAccounts: sortedEntries(spec.serviceAccounts).map(([key, account]) =>
      planServiceAccount(key, account, report.at("serviceAccounts", key)),
    ),
    logins: registryCredentialsFor(registries, name),
    containerDefaults,
    namespaces,
    gpus: addHoldings(namespaces.map(({ gpus }) => gpus)),
  };
}

function planContainerDefaults(
  { containerDefaults }: ProjectSpec,
  report: ProblemReport,
): ProjectPlan["containerDefaults"] {
  const planned: ProjectPlan["containerDefaults"] = { requests: {}, limits: {} };
  for (const part of ["requests", "limits"] as const)
    warnOfTinyBytes(containerDefaults?.[part]?.memory ?? 0, report.at(part, "memory"));
  for (const [kind, usual] of sortedEntries(DEFAULT_REQUESTS) as [keyof ComputeAmounts, string][]) {
    const limit = containerDefaults?.limits?.[kind];
    const isAboveLimit = (amount: string | number) => limit !== undefined && amountOf(amount) > amountOf(limit);
    const request = containerDefaults?.requests?.[kind] ?? (isAboveLimit(usual) ? String(limit) : usual);
    if (isAboveLimit(request))
      report.at("requests", kind).error(`${request} is above the limit (${limit}).`, "Lower it.");
    planned.requests[kind] = String(request);
    if (limit !== undefined) planned.limits[kind] = String(limit);
  }
  return planned;
}

function warnOfMissingLimits({ hard }: NamespaceQuota, defaults: Record<string, string>, report: ProblemReport): void {
  for (const kind of Object.keys(DEFAULT_REQUESTS)) {
    if (hard[`limits.${kind}`] === undefined || defaults[kind] !== undefined) continue;
    report
      .at(`limits.${kind}`)
      .warn(`Every container without a ${kind} limit will be refused.`, `Set containerDefaults.limits.${kind}.`);
  }
}
