import {
  ValidatingAdmissionPolicy,
  type ValidatingAdmissionPolicyArgs,
} from "@pulumi/kubernetes/admissionregistration/v1/validatingAdmissionPolicy";
import {
  ValidatingAdmissionPolicyBinding,
  type ValidatingAdmissionPolicyBindingArgs,
} from "@pulumi/kubernetes/admissionregistration/v1/validatingAdmissionPolicyBinding";
import type * as pulumi from "@pulumi/pulumi";
import { type Transform, transformed } from "../kit/transform";

export interface ExclusionTransforms {
  /** Each admission policy that the component creates to keep tenants from what is not theirs. */
  readonly admissionPolicy?: Transform<ValidatingAdmissionPolicyArgs>;
  readonly admissionPolicyBinding?: Transform<ValidatingAdmissionPolicyBindingArgs>;
}

/** @internal */
export const EXCLUSION_TRANSFORMS = ["admissionPolicy", "admissionPolicyBinding"] as const;

/**
 * A policy, and the binding that enforces it.
 * @internal
 */
export function declareAdmissionPolicy(
  name: string,
  args: ValidatingAdmissionPolicyArgs,
  opts: pulumi.CustomResourceOptions,
  transform: ExclusionTransforms = {},
): pulumi.Resource[] {
  const policy = new ValidatingAdmissionPolicy(...transformed(transform.admissionPolicy, name, args, opts));
  const binding = { metadata: args.metadata, spec: { policyName: policy.metadata.name, validationActions: ["Deny"] } };
  return [
    policy,
    new ValidatingAdmissionPolicyBinding(...transformed(transform.admissionPolicyBinding, name, binding, opts)),
  ];
}
