import type { ReleaseArgs } from "@pulumi/kubernetes/helm/v3/release";
import * as pulumi from "@pulumi/pulumi";
import { isMap, mapValues } from "../../src/base/data";
import { ConfigSecret } from "../../src/base/secrets";
import { chartDigest } from "../../src/file/local-apps";
import type { Values } from "../../src/model/bundle/app";
import type { ChartPlan, RepositoryCredentials } from "../../src/model/bundle/app-plan";
import { withInputs } from "../kit/inputs";
import { secretValue } from "../kit/secrets";

const KEPT_REVISIONS = 10;

function withSecrets(value: unknown): unknown {
  if (value instanceof ConfigSecret) return secretValue(value);
  return isMap(value) ? mapValues(value, withSecrets) : value;
}

export function loginArgs({ username, password, caFile }: RepositoryCredentials) {
  return { username, password: password && secretValue(password), caFile };
}

function downloadSource(repository: string, plan: ChartPlan) {
  return repository.startsWith("oci://")
    ? { chart: `${repository.replace(/\/$/, "")}/${plan.chart}` }
    : { chart: plan.chart, repositoryOpts: { repo: repository, ...loginArgs(plan) } };
}

/** The provider sees only a new version in Chart.yaml. With the digest among its inputs, every edit is an upgrade. */
const localSource = (chart: string) => ({ chart, description: `Local chart, sha256:${chartDigest(chart)}` });

/** `current` is set if the bundle upgrades automatically, and then overrides the version and values of `declared`. */
export function releaseArgs(
  name: string,
  namespace: string,
  declared: ChartPlan,
  current: pulumi.Output<{ get(): ChartPlan }> | undefined,
): ReleaseArgs {
  const { repository, chart } = declared;
  const currentValue = <T>(pick: (plan: ChartPlan) => T) =>
    (current ? current.apply((it) => pick(it.get())) : pick(declared)) as pulumi.Input<T>;
  const version = currentValue((it) => it.version);
  return {
    name,
    namespace,
    ...(repository === undefined ? localSource(chart) : { ...downloadSource(repository, declared), version }),
    values: currentValue(({ values }) => withInputs(withSecrets(values)) as Values),
    timeout: declared.timeoutSeconds,
    maxHistory: KEPT_REVISIONS,
    // Helm would otherwise carry the old values over when the last one is removed.
    resetValues: true,
    // Lets an install follow one that failed before Pulumi could record it.
    replace: true,
    // A chart's hook may install the CRDs that its own templates are validated against.
    disableOpenapiValidation: true,
  };
}
