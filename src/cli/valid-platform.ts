import { Failure } from "../base/failure";
import { formatProblems, isError } from "../base/problems";
import { loadPlatform } from "../file/load";
import type { CheckedPlatform, CheckOptions } from "../platform/check";
import type { PlatformSpec } from "../spec";

/** Throws if the file has errors. */
export function checkedPlatform(
  file: string,
  options?: CheckOptions,
): CheckedPlatform & { readonly spec: PlatformSpec } {
  const { spec, ...checked } = loadPlatform(file, options);
  const errors = checked.problems.filter(isError);
  if (!spec || errors.length > 0) throw new Failure(formatProblems(file, errors));
  return { ...checked, spec };
}

export const validPlatform = (file: string): PlatformSpec => checkedPlatform(file).spec;
