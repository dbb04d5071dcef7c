import { crdNamed } from "../app";
import { defineApp } from "../app-definition";

/** The cluster's own, unless a user gives this app a chart. */
export const prometheusOperator = defineApp({
  stage: "crds",
  pins: { "1.0.0": {} },
  build: () => ({
    spec: { state: "external" },
    isWanted: ({ settings }) => settings.monitoring?.external !== undefined,
    isOptional: true,
    probe: crdNamed("prometheusrules.monitoring.coreos.com"),
  }),
});
