/** Reads and writes objects of any kind. */
import { Failure } from "../../base/failure";
import { withRetries } from "../retry";
import type { KubernetesApi, V1ObjectMeta } from "./api";

export interface KubernetesObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: V1ObjectMeta;
}

export const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
export const isCrd = ({ kind }: KubernetesObject): boolean => kind === "CustomResourceDefinition";

export const FIELD_MANAGER = "gpu-platform";

class UnknownKind extends Failure {}

async function pathOf(
  api: KubernetesApi,
  { apiVersion, kind, metadata }: KubernetesObject,
  namespace: string,
): Promise<string> {
  const group = apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  const served = await api.find<{ resources: { name: string; kind: string; namespaced: boolean }[] }>(group);
  const resource = served?.resources.find((it) => it.kind === kind && !it.name.includes("/"));
  if (!resource)
    throw new UnknownKind(`The cluster has no ${kind} in ${apiVersion}. Name the app that brings it under after.`);
  const scope = resource.namespaced ? `/namespaces/${metadata.namespace ?? namespace}` : "";
  return `${group}${scope}/${resource.name}/${encodeURIComponent(metadata.name ?? "")}`;
}

/** Applies an object on the server, and returns its path. A kind whose CRD is brand new gets a moment to appear. */
export async function applyObject(api: KubernetesApi, object: KubernetesObject, namespace: string): Promise<string> {
  const path = await withRetries(
    () => pathOf(api, object, namespace),
    (error) => error instanceof UnknownKind,
  );
  await api.request(
    "PATCH",
    `${path}?fieldManager=${FIELD_MANAGER}&force=true&fieldValidation=Strict`,
    object,
    "application/apply-patch+yaml",
  );
  return path;
}

/** Undefined if the cluster lacks it, or its kind. */
export async function findObject<T>(api: KubernetesApi, object: KubernetesObject): Promise<T | undefined> {
  try {
    return await api.find<T>(await pathOf(api, object, "default"));
  } catch (error) {
    if (error instanceof UnknownKind) return undefined;
    throw error;
  }
}
