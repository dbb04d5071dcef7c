import * as pulumi from "@pulumi/pulumi";
import { formerNames } from "../../src/model/renaming";
import type { RenamedFrom } from "../../src/model/spec";

/** A former Pulumi name is taken to differ from the present one as the component's own name does. */
export function formerResourceNames(
  resourceName: string,
  name: string,
  renamedFrom: RenamedFrom | undefined,
): string[] {
  if (!resourceName.endsWith(name)) return [];
  return formerNames(renamedFrom).flatMap((former) =>
    former === name ? [] : resourceName.slice(0, -name.length) + former,
  );
}

/** Children whose names start with their parent's inherit these. */
export function withAliases(former: readonly string[], opts: pulumi.ComponentResourceOptions | undefined) {
  return former.length > 0 ? pulumi.mergeOptions(opts, { aliases: former.map((name) => ({ name })) }) : opts;
}
