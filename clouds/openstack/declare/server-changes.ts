/** Predicts what a run will do to a set of servers, from the live ones, before any of them changes. */
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../../src/base/failure";
import { quote } from "../../../src/base/messages";
import { neverBooted, type NovaServer } from "../handlers/servers";
import type { BootRequest } from "../lookups/boot-rights";
import type { CloudLookups } from "../lookups/lookups";
import { type Server, SERVER_MARKS, type ServerSetPlan } from "../rules/servers";

/** The desired state of the servers. */
export interface Wanted {
  /** In the order of the servers. A preview does not know the IDs of new ports. */
  readonly portIds: readonly (string | undefined)[];
  /** Likewise, the hash of each one's further ports. Empty without any. */
  readonly furtherPorts: readonly (string | undefined)[];
  readonly imageId: string;
  readonly settings: string;
  /** The flavor assumed for servers whose metadata records none. */
  readonly firstFlavor?: string;
}

export interface ServerChange {
  readonly name: string;
  /** Incrementing it forces a replacement. */
  readonly attempt: number;
  readonly isCreated: boolean;
  /** Whether the change deletes a server that has booted. */
  readonly deletes: boolean;
  readonly present?: NovaServer;
}

async function changeOf(
  cloud: CloudLookups,
  plan: ServerSetPlan,
  { name, isToReplace }: Server,
  index: number,
  wanted: Wanted,
): Promise<ServerChange> {
  const portId = wanted.portIds[index];
  const onPort = portId === undefined ? undefined : await cloud.serverOn(portId);
  const present = onPort ?? (await cloud.serverNamed(name, plan.ownerTags));
  if (!present) return { name, attempt: 1, isCreated: true, deletes: false };
  const recorded = (key: keyof typeof SERVER_MARKS) => present.metadata[SERVER_MARKS[key]];
  // Neither a manual resize, nor updating the file to match one, replaces a server.
  const hasFlavor = [recorded("flavor") ?? wanted.firstFlavor, present.flavor.original_name].includes(plan.flavor.name);
  // Force a replacement of a server that failed to build, which the provider takes as created, that has another flavor,
  // or that is newly listed in `replace`.
  const mustReplace = neverBooted(present) || !hasFlavor || (isToReplace === true && !recorded("replaced"));
  const isCreated =
    mustReplace ||
    !onPort ||
    recorded("image") !== wanted.imageId ||
    recorded("settings") !== wanted.settings ||
    (recorded("furtherPorts") ?? "") !== wanted.furtherPorts[index];
  const attempt = Number(recorded("attempt") ?? 1) + (mustReplace ? 1 : 0);
  return { name, attempt, isCreated, deletes: isCreated && !neverBooted(present), present };
}

export interface ChangeContext {
  readonly component: pulumi.Resource;
  readonly isRolling: boolean;
  /** Set in a preview of a tenant's servers: this same run may raise the tenant's quota first. */
  readonly isQuotaPending: boolean;
}

/** Throws if a server would be deleted and its replacement cannot be built. */
export async function planChanges(
  cloud: CloudLookups,
  plan: ServerSetPlan,
  wanted: Wanted,
  { component, isRolling, isQuotaPending }: ChangeContext,
): Promise<ServerChange[]> {
  const changes = await Promise.all(plan.servers.map((server, index) => changeOf(cloud, plan, server, index, wanted)));
  const obstacles = await cloud.capacity.obstacles({
    ...plan,
    imageId: wanted.imageId,
    predecessors: changes.filter(({ isCreated }) => isCreated).map(({ present }) => present),
    isRolling,
    deletes: changes.some(({ deletes }) => deletes),
  });
  const texts = obstacles.map(({ text }) => text);
  if (obstacles.some(({ risksServerLoss, isQuota }) => risksServerLoss && !(isQuota && isQuotaPending)))
    throw new Failure(
      [`servers could be deleted and not built again, so ${plan.cloudName} stays as it is.`, ...texts].join("\n"),
    );

  const resized = changes.flatMap(({ name, isCreated, present }) => {
    const actual = present?.flavor.original_name;
    if (isCreated || actual === undefined || actual === plan.flavor.name) return [];
    return `${name} has flavor ${quote(actual)}, not ${quote(plan.flavor.name)}. To rebuild it, name it under replace.`;
  });
  for (const text of [...texts, ...resized]) await pulumi.log.warn(text, component);
  return changes;
}

/** Throws if servers are to be created that Nova will refuse this project. Without `changes`, all are new. */
export async function refuseUnbootable(
  cloud: CloudLookups,
  { cloudName, flavor, bootVolume, servers }: ServerSetPlan,
  { changes, ...request }: Pick<BootRequest, "imageId" | "tenant"> & { readonly changes?: readonly ServerChange[] },
): Promise<void> {
  if (!(changes?.some(({ isCreated }) => isCreated) ?? servers.length > 0)) return;
  // A cloud's policy may let anyone boot a flavor without a disk.
  const hasBootedSo = changes?.some(
    ({ present }) =>
      present?.flavor.original_name === flavor.name &&
      !present["os-extended-volumes:volumes_attached"]?.some((it) => it.delete_on_termination),
  );
  const problems = await cloud.bootProblems({
    ...request,
    flavor: flavor.name,
    needsDisk: !bootVolume && !hasBootedSo,
  });
  if (problems.length > 0) throw new Failure([`the servers of ${cloudName} cannot be built.`, ...problems].join("\n"));
}
