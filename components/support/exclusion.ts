import {
  ValidatingAdmissionPolicy,
  type ValidatingAdmissionPolicyArgs,
} from "@pulumi/kubernetes/admissionregistration/v1/validatingAdmissionPolicy";
import {
  ValidatingAdmissionPolicyBinding,
  type ValidatingAdmissionPolicyBindingArgs,
} from "@pulumi/kubernetes/admissionregistration/v1/validatingAdmissionPolicyBinding";
import type * as pulumi from "@pulumi/pulumi";
import { otherProjects, type Exclusion } from "../../src/model/tenancy/exclusion";
import { transformed, type Transform } from "./transform";

export interface ExclusionTransforms {
  /** The policy that keeps other projects away from an exclusive pool or storage class, or all from a dataset's export. */
  readonly admissionPolicy?: Transform<ValidatingAdmissionPolicyArgs>;
  readonly admissionPolicyBinding?: Transform<ValidatingAdmissionPolicyBindingArgs>;
}

/** @internal */
export function declareExclusion(
  name: string,
  exclusion: Exclusion,
  opts: pulumi.CustomResourceOptions,
  transform: ExclusionTransforms = {},
): pulumi.Resource[] {
  const metadata = { name: exclusion.name };
  // A claim's class cannot change, while a pod can gain tolerations.
  const operations = exclusion.resource === "pods" ? ["CREATE", "UPDATE"] : ["CREATE"];
  const spec = {
    failurePolicy: "Fail",
    matchConstraints: {
      namespaceSelector: otherProjects(exclusion.project),
      resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations, resources: [exclusion.resource] }],
    },
    validations: [{ expression: exclusion.allowedIf, message: exclusion.message, reason: "Forbidden" }],
  };
  const policy = new ValidatingAdmissionPolicy(
    ...transformed(transform.admissionPolicy, name, { metadata, spec }, opts),
  );
  const binding = { metadata, spec: { policyName: policy.metadata.name, validationActions: ["Deny"] } };
  return [
    policy,
    new ValidatingAdmissionPolicyBinding(...transformed(transform.admissionPolicyBinding, name, binding, opts)),
  ];
}
