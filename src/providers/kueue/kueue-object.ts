/**
 * A ResourceFlavor, Topology or AdmissionCheck. Kueue's finalizer holds these while a queue uses them, so the Kubernetes
 * provider could neither replace one nor delete it without hanging.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { canonicalJson, getOwn } from "../../base/data";
import { Failure } from "../../base/failure";
import type { KubernetesApi } from "../../clients/kubernetes/api";
import { applyObject, type KubernetesObject } from "../../clients/kubernetes/objects";
import { DECLARED_LABEL } from "../../kubernetes/labels";
import type { KubeAccess } from "../../clients/kubernetes/kubeconfig";
import { connect, inspect } from "../cluster/connect";
import type { Handler } from "../runtime/handler";
import { refuseLostLevels } from "./level-guard";

interface KueueObject extends KubernetesObject {
  readonly spec: object;
}

export interface Inputs {
  readonly access: KubeAccess;
  readonly object: KueueObject;
  /** Those of a flavor's topology. */
  readonly levels: readonly string[];
}

export interface Outputs {
  /** Set by a refresh that found another spec. */
  readonly isEdited: boolean;
}

const PLURALS: Record<string, string> = {
  ResourceFlavor: "resourceflavors",
  Topology: "topologies",
  AdmissionCheck: "admissionchecks",
};
/** Kueue frees an unused object at once. */
const RELEASE_POLLS_MS = [100, 200, 400, 800, 1500, 3000];

const collectionOf = ({ apiVersion, kind }: KueueObject) => `/apis/${apiVersion}/${PLURALS[kind]}`;
const pathOf = (object: KueueObject) => `${collectionOf(object)}/${object.metadata.name}`;
const isAsDeclared = (live: KueueObject, { spec }: KueueObject) =>
  !live.metadata.deletionTimestamp && canonicalJson(live.spec) === canonicalJson(spec);
const lostLevels = ({ levels }: Inputs, old: Inputs | undefined) =>
  old?.levels.filter((it) => !levels.includes(it)) ?? [];

/**
 * Most fields are immutable, and running work holds its quota and its nodes under the flavor's name. So the object is
 * recreated under that name. Its queues admit nothing in between, and evict nothing.
 */
async function makeRoom(api: KubernetesApi, object: KueueObject, live: KueueObject): Promise<void> {
  const trial = { ...object, metadata: { generateName: `${object.metadata.name}-` } };
  await api.request("POST", `${collectionOf(object)}?dryRun=All&fieldValidation=Strict`, trial);
  await api.remove(pathOf(object), live.metadata.uid);
  await api.modify<KueueObject>(pathOf(object), ({ metadata }) => delete metadata.finalizers);
}

async function converge({ access, object }: Inputs): Promise<Outputs> {
  const api = await connect(access);
  const { kind, metadata } = object;
  const live = await api.find<KueueObject>(pathOf(object));
  if (live && !getOwn(live.metadata.labels, DECLARED_LABEL))
    throw new Failure(
      `${kind} ${metadata.name} exists, and is not the platform's. Move its queues to one of another name, and delete it.`,
    );
  if (live && !isAsDeclared(live, object)) await makeRoom(api, object, live);
  await applyObject(
    api,
    { ...object, metadata: { ...metadata, labels: { ...metadata.labels, [DECLARED_LABEL]: "true" } } },
    "default",
  );
  return { isEdited: false };
}

export const kueueObjectHandler: Handler<Inputs, Outputs> = {
  inputs: { access: "update", object: "update", levels: "update" },
  check: (inputs, old) => refuseLostLevels(inputs.access, inputs.object.metadata.name ?? "", lostLevels(inputs, old)),
  needsUpdate: ({ isEdited }) => isEdited,
  create: converge,
  async read({ access, object }) {
    const live = await (await connect(access)).find<KueueObject>(pathOf(object));
    return live && { isEdited: !isAsDeclared(live, object) };
  },
  async update(inputs, state) {
    await refuseLostLevels(inputs.access, inputs.object.metadata.name ?? "", lostLevels(inputs, state));
    return converge(inputs);
  },
  /** A queue of another stack may still use it. Kueue then finishes the deletion when that has moved on. */
  delete: ({ access, object }) =>
    inspect(access, async (api) => {
      await api.remove(pathOf(object));
      for (const pause of RELEASE_POLLS_MS) if (await api.find(pathOf(object))) await sleep(pause);
    }),
};
