import {
  access,
  allowsMore,
  destructive,
  disruptive,
  each,
  type Effects,
  gains,
  grant,
  harmless,
  isSet,
  loses,
  TAGS,
} from "../../schema/effects";
import { ALLOW_FROM_EFFECT, EXEMPTION_EFFECT } from "../tenancy/effects";
import type { virtualClusterKeys } from "./schema";

const restarts = disruptive.felt("Its API server restarts. Its workloads keep running.");
const address = access.felt("Its address may change, and its kubeconfig with it.");

export const VIRTUAL_CLUSTER_EFFECTS: Effects<typeof virtualClusterKeys> = {
  project: grant,
  namespace: destructive,
  pools: access.widensIf(allowsMore),
  quota: each(grant),
  exemptFrom: EXEMPTION_EFFECT,
  allowFrom: ALLOW_FROM_EFFECT,
  allowTo: access.widensIf(gains).felt("Connections to those that are taken out end.", loses),
  highAvailability: restarts,
  version: restarts,
  expose: {
    by: address.widensIf(isSet),
    host: address,
    ingressClass: address,
    gateway: address,
    annotations: each(access.holding("freeText")),
  },
  chart: {
    repository: restarts,
    chart: restarts,
    version: restarts,
    valuesUnder: restarts,
    values: restarts.holding("freeText"),
  },
  timeout: harmless,
  tags: TAGS,
};
