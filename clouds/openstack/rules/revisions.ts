/**
 * Hashes that servers carry in their metadata. Each key is spelt out, and frozen: another spelling, or a further key
 * that is set by default, would replace or reboot every server that exists.
 */
import { contentHash } from "../../../src/base/names";
import type { RebootSpec } from "../../../src/spec";
import type { FurtherPort, ServerSetPlan } from "./servers";

/** Neutron changes none of these on a port that is in use. */
export const portHash = ({ name, network, vnicType, portSecurity }: FurtherPort): string =>
  contentHash([name, network, vnicType, portSecurity ?? null]);

/** `revision` holds further settings whose change replaces the servers. */
export const settingsHash = (plan: ServerSetPlan, revision?: unknown): string =>
  contentHash({
    bootVolume: plan.bootVolume && { gigabytes: plan.bootVolume.gigabytes, type: plan.bootVolume.type },
    zone: plan.zone,
    antiAffinity: plan.antiAffinity,
    revision: revision,
    ports: plan.ports.length > 0 ? plan.ports.map(portHash) : undefined,
  });

export interface RebootTarget {
  readonly id: string;
  readonly poolReboot?: RebootSpec;
  readonly ownReboot?: RebootSpec;
}

const trigger = (spec: RebootSpec | undefined) => spec && { trigger: spec.trigger, hard: spec.hard };

export const rebootHash = (was: RebootTarget, is: RebootTarget): string =>
  contentHash(
    [was, is].map((it) => ({ id: it.id, poolReboot: trigger(it.poolReboot), ownReboot: trigger(it.ownReboot) })),
  );
