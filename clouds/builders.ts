/** The list of the clouds' Pulumi halves. Each is loaded when it is first used, and its SDK with it. */
import * as pulumi from "@pulumi/pulumi";
import { TRANSFORMS as azure } from "./azure/declare/transforms";
import type { CloudBuilder } from "./builder-contract";
import { TRANSFORMS as openstack } from "./openstack/declare/transforms";
import { cloudById, type CloudId } from "./rules";

/* eslint-disable @typescript-eslint/no-require-imports -- A constructor cannot wait for import(). */
const LOADERS: Record<CloudId, () => { builder: CloudBuilder }> = {
  existing: () => require("./existing/declare/builder") as typeof import("./existing/declare/builder"),
  openstack: () => require("./openstack/declare/region") as typeof import("./openstack/declare/region"),
  azure: () => require("./azure/declare/region") as typeof import("./azure/declare/region"),
};
/* eslint-enable @typescript-eslint/no-require-imports */

/** By their key under `transform`, the transforms for the clouds' own resources. @internal */
export const CLOUD_TRANSFORMS = { openstack, azure, cloud: [...new Set([...openstack, ...azure])] };

/**
 * `user` names what needs the cloud, for the message about a missing SDK.
 * @internal
 */
export function loadBuilder(cloud: string, user: string): CloudBuilder {
  try {
    return LOADERS[cloud as CloudId]().builder;
  } catch (error) {
    if (!(error instanceof Error && error.message.startsWith("Cannot find module '@pulumi/"))) throw error;
    throw new pulumi.RunError(
      `${user} needs its cloud's SDK. Run \`npm install ${cloudById(cloud).packages.join(" ")}\`.`,
    );
  }
}
