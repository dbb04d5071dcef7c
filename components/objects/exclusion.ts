import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { quote } from "../../src/base/messages";
import { OWNER_ANNOTATION } from "../../src/kubernetes/labels";
import { ownerAdvice } from "../../src/kubernetes/ownership";
import { ADMISSION_POLICIES } from "../../src/lookups/impact";
import { type Exclusion, otherProjects } from "../../src/model/admission/exclusion";
import { WRITES } from "../../src/model/admission/policy";
import type { Connection } from "../connection/connection";
import { ownerName, type Ownership } from "../kit/owner";
import { declareAdmissionPolicy, type ExclusionTransforms } from "./admission-policy";
import { NEVER_PENDING } from "./objects";

/** Refuses a policy that another resource owns, since deleting either resource would delete the shared object. */
function ifPolicyIsFree(policy: string, { names, renamable }: Ownership, connection: Connection) {
  return connection.precondition(async (cluster) => {
    const found = await cluster.ownerOf(`${ADMISSION_POLICIES}/${policy}`);
    if (found === undefined || names.map(ownerName).includes(found)) return;
    const remedy = ownerAdvice(found, ownerName(names[0]), renamable);
    throw new Failure(`admission policy ${quote(policy)} exists and belongs to ${found}. ${remedy}`);
  });
}

/** @internal */
export function declareExclusion(
  ownership: Ownership,
  exclusion: Omit<Exclusion, "allowedIf"> & { readonly allowedIf: pulumi.Input<string> },
  connection: Connection,
  options: Pick<pulumi.CustomResourceOptions, "parent" | "dependsOn">,
  transform: ExclusionTransforms = {},
): pulumi.Resource[] {
  const [name] = ownership.names;
  const metadata = { name: exclusion.name, annotations: { [OWNER_ANNOTATION]: ownerName(name) } };
  const opts = pulumi.mergeOptions(
    { ...options, ...connection.objectOptions, ...NEVER_PENDING },
    { dependsOn: ifPolicyIsFree(exclusion.name, ownership, connection) },
  );
  const spec = {
    failurePolicy: "Fail",
    matchConstraints: {
      namespaceSelector: otherProjects(exclusion.exempt),
      resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: WRITES, resources: [exclusion.resource] }],
    },
    validations: [{ expression: exclusion.allowedIf, message: exclusion.message, reason: "Forbidden" }],
  };
  return declareAdmissionPolicy(name, { metadata, spec }, opts, transform);
}
