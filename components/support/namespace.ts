import { Namespace, type NamespaceArgs } from "@pulumi/kubernetes/core/v1/namespace";
import type * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/model/failure";
import { OWNER_ANNOTATION } from "../../src/model/labels";
import { quote } from "../../src/model/problems";
import type { Connection } from "./connection";
import { transformed, type Transform } from "./transform";
import { ownerName } from "./owner";

/**
 * A namespace that is ours alone. Older providers take over one that exists without a word, and would delete it with
 * all its contents on removal, so that is refused first.
 */
export function declareOwnNamespace(
  name: string,
  metadata: { name: string; labels: Readonly<Record<string, string>> },
  connection: Connection,
  parent: pulumi.Resource,
  transform: Transform<NamespaceArgs> | undefined,
  after: pulumi.Resource[] = [],
  formerNames: readonly string[] = [],
): Namespace {
  const owner = ownerName(name);
  const isFree = connection.once(async (cluster) => {
    const found = await cluster.namespaceOwner(metadata.name);
    if (found === undefined || [name, ...formerNames].map(ownerName).includes(found)) return;
    const remedy = found
      ? `If only the stack was renamed, set its annotation ${OWNER_ANNOTATION} to ${owner}; otherwise use another namespace.`
      : "Use another namespace; or, for a project, name this cluster under adopt.";
    const whose = found ? `belongs to ${found}` : "was made by someone else";
    throw new Failure(`namespace ${quote(metadata.name)} exists and ${whose}, so ${name} cannot own it. ${remedy}`);
  });
  const args = { metadata: { ...metadata, annotations: { [OWNER_ANNOTATION]: owner } } };
  return new Namespace(
    ...transformed(transform, name, args, { parent, ...connection.objectOptions, dependsOn: [...after, isFree] }),
  );
}
