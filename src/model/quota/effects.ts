import { capacity, type Effect, type Effects, grant, TAGS } from "../../schema/effects";
import type { amounts, organization } from "./schema";

export const amountEffects = (effect: Effect): Effects<typeof amounts> => ({
  gpus: effect,
  servers: effect,
  clusters: effect,
  networks: effect,
  publicIps: effect,
});

export const ORGANIZATION_EFFECTS: Effects<typeof organization> = {
  quota: amountEffects(grant),
  heldElsewhere: amountEffects(capacity),
  tags: TAGS,
};
