/** Logins to image registries, as the Secret that a kubelet reads. */
import type { AppObject } from "./bundle/app";
import { entries } from "./data";
import type { PlatformSpec, Secret } from "./spec";

/** In a project's namespace. */
export const PULL_SECRET = "gpu-platform-registries";
export const PULL_SECRET_TYPE = "kubernetes.io/dockerconfigjson";
export const PULL_SECRET_KEY = ".dockerconfigjson";

export interface Login<Password = Secret> {
  readonly host: string;
  readonly username: string;
  readonly password: Password;
}

/** For a project, those that it may have; for apps, all. */
export function loginsOf(registries: PlatformSpec["registries"], project?: string): Login[] {
  return entries(registries)
    .filter(([, { projects }]) => project === undefined || (projects?.includes(project) ?? true))
    .map(([host, { username, password }]) => ({ host, username, password }));
}

export function dockerConfig(logins: readonly Login<string>[]): string {
  const entryOf = ({ host, username, password }: Login<string>) =>
    [host, { username, password, auth: Buffer.from(`${username}:${password}`).toString("base64") }] as const;
  return JSON.stringify({ auths: Object.fromEntries(logins.map(entryOf)) });
}

export function pullSecretOf(name: string, namespace: string, logins: readonly Login[]): AppObject {
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, body: { type: PULL_SECRET_TYPE }, logins };
}
