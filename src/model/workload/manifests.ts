/** A Job, JobSet, Deployment, notebook or NCCL test that a project's quota, queue and policies admit. */
import { sortedEntries } from "../../base/data";
import { count, list, quote } from "../../base/messages";
import type { ProblemReport } from "../../base/problems";
import { amountOf } from "../../kubernetes/quantity";
import type { Offer } from "../gpu/offers";
import { DEFAULT_QUEUE, QUEUE_LABEL } from "../scheduling/kueue-objects";
import { namespaceOfApp } from "../tenancy/bundle-facts";
import { checkAdmission, type Needs } from "./admission";
import { type GangRequest, NAME_LABEL, NO_GANG, planGang } from "./gang";
import { matchingOffers, mostPerPod } from "./offers";
import { needsOf, planPod } from "./pod";
import type { Manifest, ManifestRequest, TenantContext, WorkloadKind, WorkloadManifests } from "./request";
import { computeResources, podTemplate, rendezvousEnv } from "./template";

type Metadata = Manifest["metadata"];
type Template = ReturnType<typeof podTemplate>;

const REPLICATED_JOB = "node";
const JOBSET_RESTARTS = 3;

const isJob = (kind: WorkloadKind) => kind !== "deployment" && kind !== "notebook";

const indexedJob = (nodes: number, { metadata, spec }: Template, subdomain?: string) => ({
  completionMode: "Indexed",
  completions: nodes,
  parallelism: nodes,
  // One rank cannot rejoin the others, so a retry would only hold the GPUs.
  backoffLimit: 0,
  template: { metadata, spec: { restartPolicy: "Never", subdomain, ...spec } },
});

/** A headless Service gives the pods their host names. */
function job({ name, nodes }: GangRequest, metadata: Metadata, template: Template): Manifest[] {
  const spec = { clusterIP: "None", publishNotReadyAddresses: true, selector: { [NAME_LABEL]: name } };
  const service = { apiVersion: "v1", kind: "Service", metadata: { name, namespace: metadata.namespace }, spec };
  const jobSpec = indexedJob(nodes, template, nodes > 1 ? name : undefined);
  return [...(nodes > 1 ? [service] : []), { apiVersion: "batch/v1", kind: "Job", metadata, spec: jobSpec }];
}

function jobSet({ nodes }: GangRequest, metadata: Metadata, template: Template): Manifest[] {
  const spec = {
    failurePolicy: { maxRestarts: JOBSET_RESTARTS },
    replicatedJobs: [{ name: REPLICATED_JOB, replicas: 1, template: { spec: indexedJob(nodes, template) } }],
  };
  return [{ apiVersion: "jobset.x-k8s.io/v1alpha2", kind: "JobSet", metadata, spec }];
}

function deployment({ name, nodes }: GangRequest, metadata: Metadata, template: Template): Manifest[] {
  const spec = {
    replicas: nodes,
    // With the quota in use, a further pod would wait for ever for the one that it replaces.
    strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
    selector: { matchLabels: { [NAME_LABEL]: name } },
    template,
  };
  return [{ apiVersion: "apps/v1", kind: "Deployment", metadata, spec }];
}

const BUILDERS = { job, jobset: jobSet, "nccl-test": job, deployment, notebook: deployment };

const firstHostOf = ({ kind, name, nodes }: GangRequest) =>
  nodes === 1 ? "localhost" : kind === "jobset" ? `${name}-${REPLICATED_JOB}-0-0.${name}` : `${name}-0.${name}`;

function checkKind(request: GangRequest, offer: Offer, { bundleFacts }: TenantContext, report: ProblemReport): void {
  const { kind, nodes, count: units, image } = request;
  const { pool, perNode, resource } = offer;
  if (kind === "jobset" && namespaceOfApp(bundleFacts, "jobset") === undefined)
    report
      .at("kind")
      .error(
        "The cluster has no JobSet operator.",
        "Use the kind job, or have the platform team add apps: { jobset: on }.",
      );
  if (kind === "notebook" && nodes > 1) report.at("nodes").error("A notebook runs on one node.", "Remove this.");
  if (kind === "nccl-test" && (offer.cardsPerUnit !== 1 || offer.profile || pool.gpus?.model.vendor !== "nvidia"))
    report.at("pool").error("The test needs whole NVIDIA cards.", "Name another pool.");
  else if (image === undefined && pool.gpus?.model.vendor !== "nvidia")
    report.at("image").error("The default image is for NVIDIA's cards.", "Name one.");
  if (kind === "nccl-test" && nodes > 1 && units !== perNode)
    report.at("count").error("Pods that share a node would not test the network.", `Ask for ${perNode}.`);
  for (const key of isJob(kind) && nodes > 1 ? [] : (["racks", "within"] as const))
    if (request[key] !== undefined) report.at(key).error("This is for a job on several nodes.", "Remove it.");
  const most = pool.size.max * Math.floor(perNode / units);
  if (units <= perNode && nodes > most)
    report
      .at("nodes")
      .error(
        `Pool ${quote(pool.name)} has room for ${count(most, "pod")} with ${units} of ${resource}, not ${nodes}.`,
        "Ask for fewer.",
      );
}

function computeNeeds(request: GangRequest, context: TenantContext): Needs {
  const { requests, limits } = computeResources(request, context);
  const defaults = context.tenant.containerDefaults;
  const amounts = [
    ...sortedEntries({ ...defaults.requests, ...requests }),
    ...sortedEntries({ ...defaults.limits, ...limits }).map(([kind, amount]) => [`limits.${kind}`, amount] as const),
  ];
  const needsService = request.kind === "jobset" || (isJob(request.kind) && request.nodes > 1);
  return {
    ...Object.fromEntries(amounts.map(([key, amount]) => [key, request.nodes * amountOf(amount)])),
    pods: request.nodes,
    services: needsService ? 1 : 0,
  };
}

export function planManifests(
  given: ManifestRequest,
  context: TenantContext,
  report: ProblemReport,
): WorkloadManifests | undefined {
  const { kind, name = kind, nodes = kind === "nccl-test" ? 2 : 1 } = given;
  const offers = matchingOffers(given, context, report);
  const [offer] = offers;
  if (!offer) return undefined;
  if (offers.length > 1)
    return report
      .at("pool")
      .error(`Pools ${list(offers.map(({ pool }) => pool.name))} fit, and a workload stays in one.`, "Name it.");
  const { pool } = offer;
  const isGang = isJob(kind) && nodes > 1;
  const { count = isGang || kind === "nccl-test" ? mostPerPod(offer) : 1, rdma = isGang && pool.rdma } = given;
  const request = { ...given, name, nodes, count, rdma };
  checkKind(request, offer, context, report);
  const pod = planPod(request, offers, context, report);
  const gang = isGang ? planGang(request, pool, context, report) : NO_GANG;
  checkAdmission(
    { ...needsOf(pod, request, nodes), ...computeNeeds(request, context) },
    [pool],
    context,
    nodes > 1 ? `this ${kind}` : "the pod",
    report,
  );
  const env = isJob(kind) ? rendezvousEnv(request, firstHostOf(request)) : [];
  const queue = context.tenant.plan.queue && (pod.queue ?? DEFAULT_QUEUE);
  const metadata = { name, namespace: context.tenant.namespace, ...(queue && { labels: { [QUEUE_LABEL]: queue } }) };
  const manifests = [
    ...gang.objects,
    ...BUILDERS[kind](request, metadata, podTemplate(request, { pod, pool, gang, env }, context)),
  ];
  // This drops the undefined fields.
  return { ...pod, manifests: JSON.parse(JSON.stringify(manifests)) as Manifest[] };
}
