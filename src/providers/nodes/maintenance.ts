/**
 * A node in maintenance. The cordon is a separate resource, so that it stays in place, and in the state, when a drain
 * fails.
 */
import { Failure } from "../../base/failure";
import { quote, suggest } from "../../base/messages";
import { NODES, type V1Node } from "../../clients/kubernetes/api";
import type { KubeAccess } from "../../clients/kubernetes/kubeconfig";
import { MAINTENANCE_ANNOTATION, MAINTENANCE_HOLDERS_ANNOTATION, POOL_LABEL } from "../../kubernetes/labels";
import { isQuarantined } from "../../kubernetes/node";
import { connect, inspect } from "../cluster/connect";
import { updateTrigger, type Handler, stateOnly } from "../runtime/handler";
import { evictAll } from "./drain";

export interface OfNode {
  readonly access: KubeAccess;
  readonly node: string;
}

export interface CordonInputs extends OfNode {
  /** The pool's label. Set if the pool's nodes are only known to the cluster. */
  readonly pool?: string;
  /** Changes when the node is rebuilt, which uncordons it. */
  readonly machine?: string;
  /** The pool's Pulumi name. */
  readonly holder?: string;
  /** Filled in by `check`. */
  readonly lastOpen?: string;
}

export interface CordonOutputs {
  /** Empty once someone has uncordoned the node. */
  readonly since: string;
}

export async function requireNodeOfPool({ access, node }: OfNode, pool: string): Promise<void> {
  const nodes = await (await connect(access)).list<V1Node>(NODES, `${POOL_LABEL}=${pool}`);
  const names = nodes.map(({ metadata }) => metadata?.name ?? "");
  if (!names.includes(node)) throw new Failure(`Pool ${pool} has no node ${quote(node)}. ${suggest(node, names)}`);
}

const isOurs = ({ metadata }: V1Node) => metadata?.annotations?.[MAINTENANCE_ANNOTATION] !== undefined;

function holdersBesides({ metadata }: V1Node, ...holders: (string | undefined)[]): string[] {
  const all = JSON.parse(metadata?.annotations?.[MAINTENANCE_HOLDERS_ANNOTATION] ?? "[]") as string[];
  return all.filter((it) => !holders.includes(it));
}

async function cordonNode({ access, node: name, holder }: CordonInputs, state?: CordonInputs): Promise<CordonOutputs> {
  const since = new Date().toISOString();
  const api = await connect(access);
  await api.modify<V1Node>(`${NODES}/${name}`, (node) => {
    // Leave someone else's cordon alone, so that we never lift it.
    if (node.spec?.unschedulable && !isOurs(node)) return;
    const holders = JSON.stringify([...holdersBesides(node, holder, state?.holder), ...(holder ? [holder] : [])]);
    const annotations = { [MAINTENANCE_ANNOTATION]: since, ...node.metadata?.annotations };
    node.spec = { ...node.spec, unschedulable: true };
    node.metadata = { ...node.metadata, annotations: { ...annotations, [MAINTENANCE_HOLDERS_ANNOTATION]: holders } };
  });
  return { since };
}

function uncordonNode(node: V1Node, { holder }: CordonInputs): void {
  if (!isOurs(node)) return;
  const annotations = node.metadata?.annotations ?? {};
  const others = holdersBesides(node, holder);
  annotations[MAINTENANCE_HOLDERS_ANNOTATION] = JSON.stringify(others);
  if (others.length > 0) return;
  delete annotations[MAINTENANCE_ANNOTATION];
  delete annotations[MAINTENANCE_HOLDERS_ANNOTATION];
  if (!isQuarantined(node)) delete node.spec?.unschedulable;
}

async function isSchedulable({ access, node }: OfNode): Promise<boolean> {
  const found = await (await connect(access)).find<V1Node>(`${NODES}/${node}`);
  return found !== undefined && !found.spec?.unschedulable;
}

export const cordon: Handler<CordonInputs, CordonOutputs> = {
  inputs: {
    access: "update",
    node: "replace",
    pool: "update",
    machine: "update",
    holder: "update",
    lastOpen: "update",
  },
  async check(inputs, old) {
    if (!old && inputs.pool !== undefined) await requireNodeOfPool(inputs, inputs.pool);
    return { lastOpen: updateTrigger(old && (await isSchedulable(inputs)) ? [inputs.node] : [], old?.lastOpen) };
  },
  needsUpdate: ({ since }) => since === "",
  create: (inputs) => cordonNode(inputs),
  update: cordonNode,
  read: async (state) => ({ since: (await isSchedulable(state)) ? "" : state.since }),
  async delete(state) {
    await inspect(state.access, (api) =>
      api.modify<V1Node>(`${NODES}/${state.node}`, (node) => uncordonNode(node, state)),
    );
  },
};

export interface DrainInputs extends OfNode {
  readonly cordonedSince: string;
  readonly seconds: number;
}

async function drainNode({ access, node, seconds }: DrainInputs): Promise<object> {
  const outcome = "and stays cordoned. Let them end, or raise drainTimeout, and run again.";
  await evictAll(await connect(access), node, seconds, outcome);
  return {};
}

export const drain: Handler<DrainInputs> = {
  ...stateOnly,
  inputs: { access: "update", node: "replace", cordonedSince: "update", seconds: "update" },
  create: drainNode,
  update: drainNode,
};
