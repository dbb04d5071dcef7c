import type * as pulumi from "@pulumi/pulumi";
import { ifKnown } from "../../../components/kit/inputs";

/** For `dependsOn`: holds a resource back until the output has settled, and adds no dependency to the state. */
export const settled = (output: pulumi.Output<unknown>): pulumi.Input<pulumi.Resource> =>
  // Resolves to `[]`, which `dependsOn` awaits and then ignores.
  ifKnown(output).then((): unknown => []) as Promise<pulumi.Resource>;
