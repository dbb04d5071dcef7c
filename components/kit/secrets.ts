import * as pulumi from "@pulumi/pulumi";
import type { ProblemReport } from "../../src/base/problems";
import { ConfigSecret, secretKeysIn } from "../../src/base/secrets";
import type { RegistryCredentials } from "../../src/kubernetes/object";
import { dockerConfig } from "../../src/kubernetes/pull-secret";
import type { Secret } from "../../src/spec";
import { withInputs } from "./inputs";

function fromConfig(key: string): pulumi.Output<string> | undefined {
  const colon = key.indexOf(":");
  return new pulumi.Config(colon < 0 ? undefined : key.slice(0, colon)).getSecret(key.slice(colon + 1));
}

/** Reports each `{ secret: KEY }` in checked data that the stack's config lacks. */
export function checkSecretsAreSet(data: unknown, report: ProblemReport): void {
  for (const { key, path } of secretKeysIn(data)) {
    if (fromConfig(key) !== undefined) continue;
    report.at(...path).error(`The stack's config has no ${key}.`, `Run \`pulumi config set --secret ${key}\`.`);
  }
}

/** The content of a pull secret. */
export function dockerConfigOf(registries: readonly RegistryCredentials[]): pulumi.Output<string> {
  return pulumi
    .all(
      registries.map((registry) =>
        pulumi.output({ ...withInputs(registry), password: secretValue(registry.password) }),
      ),
    )
    .apply(dockerConfig);
}

/** The value of a secret that has passed `checkSecretsAreSet`. */
export function secretValue(secret: Secret): pulumi.Output<string> {
  return pulumi.secret(
    secret instanceof ConfigSecret ? (fromConfig(secret.secret) ?? "") : (secret as pulumi.Output<string>),
  );
}
