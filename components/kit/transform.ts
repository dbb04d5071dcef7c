import type * as pulumi from "@pulumi/pulumi";
import { isMap, sortedEntries } from "../../src/base/data";
import { suggest } from "../../src/base/messages";
import type { ProblemReport } from "../../src/base/problems";
import { withInputs } from "./inputs";

/** Changes a child's arguments and options in place, just before it is declared. `name` is its Pulumi name. */
export type Transform<Args, Options = pulumi.CustomResourceOptions> = (args: Args, opts: Options, name: string) => void;

/** The arguments of a child's constructor, with the program's inputs, after the user's transform. */
export const transformed = <Args, Options>(
  transform: Transform<Args, Options> | undefined,
  name: string,
  args: NoInfer<Args>,
  opts: NoInfer<Options>,
): [string, Args, Options] => transformedAsIs(transform, name, withInputs(args), opts);

/** For a child that is one of our components, and so reads placeholders. */
export function transformedAsIs<Args, Options>(
  transform: Transform<Args, Options> | undefined,
  name: string,
  args: NoInfer<Args>,
  opts: NoInfer<Options>,
): [string, Args, Options] {
  if (!transform) return [name, args, opts];
  // Children share labels and options, so each transform gets a copy of its own.
  const ownArgs = copy(args);
  const ownOpts = copy(opts);
  transform(ownArgs, ownOpts, name);
  return [name, ownArgs, ownOpts];
}

function copy<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copy) as T;
  return isMap(value)
    ? (Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)])) as T)
    : value;
}

/** For a child whose arguments are all derived from the component's, so that only its options can change. */
export type OptionsTransform = (opts: pulumi.CustomResourceOptions, name: string) => void;

export function optionsOf(transform: OptionsTransform | undefined, name: string, opts: pulumi.CustomResourceOptions) {
  const own = copy(opts);
  transform?.(own, name);
  return own;
}

export interface DynamicTransforms {
  /** Each of the library's own dynamic resources, such as a guard, after any transform that is for it alone. */
  readonly dynamic?: OptionsTransform;
}

/** A type's keys at run time. It does not compile if one is missing. @internal */
export const keysOf =
  <T>() =>
  <const Keys extends readonly (keyof T)[]>(keys: [keyof T] extends [Keys[number]] ? Keys : never): Keys =>
    keys;

/** A misspelt transform would silently change nothing. `groups` are the keys that hold further transforms. @internal */
export function checkTransforms(
  given: object | undefined,
  keys: readonly string[],
  report: ProblemReport,
  groups: Readonly<Record<string, readonly string[]>> = {},
): void {
  for (const [key, value] of sortedEntries(given as Record<string, unknown> | undefined)) {
    const here = report.at(key);
    if (Object.hasOwn(groups, key)) {
      if (isMap(value)) checkTransforms(value, groups[key] ?? [], here);
      else here.error("This is not a map of transforms.", `Write ${key}: { CHILD: (args, opts) => ... }.`);
    } else if (!keys.includes(key))
      here.error("There is no such transform.", suggest(key, [...keys, ...Object.keys(groups)]));
    else if (typeof value !== "function")
      here.error("This is not a function.", "Pass one that changes its arguments in place.");
  }
}
