import { cloudProbes } from "../../../clouds/probes";
import { compareText, groupBy, sortedEntries } from "../../base/data";
import { Failure } from "../../base/failure";
import { list, quote, suggest } from "../../base/messages";
import { type Health, rollUp } from "../../model/infra/health";
import { Parts } from "../../platform/parts";
import type { PlatformSpec } from "../../spec";
import type { Deployment } from "../../state/deployment";
import { dynamicType, idOf, type RecordedComponent, shortTypeOf } from "../../state/record";
import { projectsOf } from "../../state/users";
import { endOfLifeFindings, expiryFindings, type Finding, healthOf } from "../../status/findings";
import type { CloudProbe } from "../../status/probe";
import { unfinishedFindings } from "../../status/unfinished";
import { EXIT } from "../exit-codes";
import { LiveClusters } from "../live-clusters";
import { deploymentsOf } from "../stacks";
import { table } from "../table";
import { validPlatform } from "../valid-platform";
import { AppProbes } from "./apps";
import { ClusterProbes } from "./clusters";
import { DriftProbes } from "./drift";
import { type GpuUse, ProjectProbes } from "./projects";

export interface StatusOptions {
  readonly stack?: string;
  readonly json?: boolean;
  readonly tag?: readonly string[];
  readonly project?: string;
}

interface Row {
  readonly id: string;
  readonly health: Health;
  readonly problems: readonly string[];
}

/** Other kinds get no row, since there is nothing to check. */
const CHECKED_KINDS = [
  "cluster",
  "pool",
  "compute-pool",
  "bundle",
  "dataset",
  "project",
  "virtual-cluster",
  "target",
  "autoscaling-vm",
];

/** `all` are the components of every stack that is asked, since a project may be in another part than its pools. */
function selected(
  deployment: Deployment,
  clouds: readonly CloudProbe[],
  all: readonly RecordedComponent[],
  { tag = [], project }: StatusOptions,
): RecordedComponent[] {
  const isChecked = (it: RecordedComponent) =>
    CHECKED_KINDS.includes(it.kind) || clouds.some((cloud) => cloud.covers(it));
  // A `Reference` component owns the admission policies of this stack's tenants in a cluster.
  const holdsPolicies = (it: RecordedComponent) =>
    deployment.childrenOf(it).some(({ urn }) => shortTypeOf(urn) === "ValidatingAdmissionPolicy");
  const projects = all.filter(({ kind }) => kind === "project");
  const namespace = projects.find(({ name }) => name === project)?.summary.namespace;
  if (project !== undefined && namespace === undefined) {
    const remedy = suggest(
      project,
      projects.map(({ name }) => name),
      "Leave --project out.",
    );
    throw new Failure(`The stack has no project ${quote(project)}. ${remedy}`);
  }
  const serves = (it: RecordedComponent) =>
    project === undefined || projectsOf(it, all).includes(project) || it.summary.namespace === namespace;
  return deployment.components.filter(
    (it) => (isChecked(it) || holdsPolicies(it)) && serves(it) && tag.every((one) => it.summary.tags?.includes(one)),
  );
}

function tokenFindings(component: RecordedComponent, deployment: Deployment): Finding[] {
  return deployment.childrenOf(component, dynamicType("ServiceAccountToken")).flatMap(({ outputs = {} }) => {
    const what = `The token of ${String(outputs.account)} on ${String(outputs.cluster)}`;
    return expiryFindings(
      what,
      Date.parse(String(outputs.expiresAt)),
      Date.now(),
      Date.parse(String(outputs.issuedAt)),
    );
  });
}

function undeployed(whole: PlatformSpec, components: readonly RecordedComponent[], part: string | undefined): Row[] {
  const spec = part === undefined ? whole : new Parts(whole).specOf(part);
  const sections = {
    region: spec.regions,
    network: spec.networks,
    cluster: spec.clusters,
    "compute-pool": spec.computePools,
    project: spec.projects,
    dataset: spec.datasets,
    "virtual-cluster": spec.virtualClusters,
    target: spec.targets,
    "autoscaling-vm": spec.autoscalingVms,
  };
  const deployed = new Set(components.map(idOf));
  return [
    ...Object.entries(sections).flatMap(([kind, all]) => Object.keys(all ?? {}).map((name) => idOf({ kind, name }))),
    ...sortedEntries(spec.clusters).flatMap(([cluster, { pools }]) =>
      sortedEntries(pools).map(([name]) => `pool/${cluster}/${name}`),
    ),
  ]
    .filter((id) => !deployed.has(id))
    .map((id) => ({ id, health: "unknown", problems: ["The file declares it, but it is not in this stack."] }));
}

function rowOf(id: string, findings: readonly Finding[]): Row {
  return { id, health: healthOf(findings), problems: [...new Set(findings.flatMap(({ problem }) => problem ?? []))] };
}

function print(health: Health, rows: readonly Row[], gpus: readonly GpuUse[]): void {
  const lines = rows.flatMap(({ id, health, problems: [first = "", ...more] }) => [
    [id, health, first],
    ...more.map((problem) => ["", "", problem]),
  ]);
  const uses = gpus.map((it) =>
    [
      it.project,
      it.cluster,
      it.pool === undefined ? it.resource : `${it.resource} in pool ${it.pool}`,
      it.offered,
      it.mayBorrow ? `${it.granted} (+${it.mayBorrow})` : it.granted,
      it.used,
    ].map((cell) => String(cell ?? "?")),
  );
  console.log(table([["COMPONENT", "HEALTH", "PROBLEM"], ...lines]));
  if (uses.length > 0)
    console.log(`\n${table([["PROJECT", "CLUSTER", "RESOURCE", "OFFERED", "GRANTED", "IN USE"], ...uses])}`);
  console.log(`\nOverall: ${health}`);
}

async function statusOf(deployment: Deployment, all: readonly RecordedComponent[], options: StatusOptions) {
  const clouds = cloudProbes(deployment);
  const components = selected(deployment, clouds, all, options);
  const live = new LiveClusters();
  const projects = new ProjectProbes(deployment, live);
  const probes = [
    ...clouds,
    new ClusterProbes(deployment, live),
    new AppProbes(deployment, live),
    projects,
    new DriftProbes(deployment, live),
  ];
  const ask = async (component: RecordedComponent) => ({
    id: idOf(component),
    findings: [
      ...(await Promise.all(probes.map((it) => it.findings(component)))).flat(),
      ...tokenFindings(component, deployment),
      ...endOfLifeFindings(component.summary, Date.now()),
    ],
  });
  const found = await Promise.all(components.map(ask));
  return { found, gpus: (await Promise.all(components.map((it) => projects.gpuUse(it)))).flat() };
}

export async function status(file: string | undefined, options: StatusOptions): Promise<number> {
  const spec = file === undefined ? undefined : validPlatform(file);
  const deployments = deploymentsOf(options.stack, spec);
  const all = deployments.flatMap(({ components }) => components);
  const results = [];
  for (const deployment of deployments) results.push(await statusOf(deployment, all, options));
  // Several parts can hold something of one region or cluster.
  const byId = groupBy(
    results.flatMap(({ found }) => found),
    ({ id }) => id,
  );
  if (byId.size === 0)
    throw new Failure(
      options.tag?.length
        ? `Nothing has the tags ${list(options.tag)}. Write each as key=value.`
        : "The stack has nothing to check. Check --stack, or run `pulumi up`.",
    );
  const isFiltered = options.tag !== undefined || options.project !== undefined;
  const rows = [
    ...[...byId].map(([id, same]) =>
      rowOf(
        id,
        same.flatMap(({ findings }) => findings),
      ),
    ),
    ...deployments.flatMap((it) => {
      const unfinished = unfinishedFindings(it);
      return unfinished.length > 0 ? rowOf(`stack/${it.stackName}`, unfinished) : [];
    }),
    ...(spec && !isFiltered ? undeployed(spec, all, deployments.length > 1 ? undefined : deployments[0]?.part) : []),
  ];
  rows.sort((a, b) => compareText(a.id, b.id));
  const gpus = results.flatMap(({ gpus }) => gpus);
  const health = rollUp(rows.map((row) => row.health));
  if (options.json) console.log(JSON.stringify({ health, components: rows, gpus }, null, 2));
  else print(health, rows, gpus);
  return health === "healthy" ? EXIT.fine : EXIT.alarm;
}
