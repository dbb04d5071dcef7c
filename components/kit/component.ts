import * as pulumi from "@pulumi/pulumi";
import { quote } from "../../src/base/messages";
import { formatProblem, formatProblems, isError, type Problem } from "../../src/base/problems";
import type { ComponentKind } from "../../src/platform/effects";
import { settingsOf } from "../../src/platform/settings";
import { kindOfType } from "../../src/state/record";
import { type Summary, SUMMARY_VERSION } from "../../src/state/summary";
import { noteDeclared } from "./declared";
import { fromDescribed, noteOrigins } from "./inputs";
import { withoutRepeats } from "./repeated-warnings";
import { noteComponent } from "./shared-names";
import type { DynamicTransforms, OptionsTransform } from "./transform";

/** @internal */
export interface CheckedArgs {
  readonly summary: Summary;
  /** Its keys of the platform file, with references as names. */
  readonly settings?: object;
  readonly problems: readonly Problem[];
  readonly transform?: DynamicTransforms;
}

/** A component whose arguments were checked before it was registered, and which records a summary in their place. */
export abstract class Component extends pulumi.ComponentResource {
  /** @internal */
  private readonly warnings: readonly Problem[];
  /** @internal */
  readonly dynamicTransform?: OptionsTransform;

  /** @internal */
  protected constructor(kind: string, name: string, checked: CheckedArgs, opts: pulumi.ComponentResourceOptions = {}) {
    noteOrigins(`${kind} ${quote(name)}`, checked.settings);
    const summary = fromDescribed([checked.summary, checked.settings] as const, ([facts, settings]) => ({
      version: SUMMARY_VERSION,
      ...facts,
      settings: settings && settingsOf(kindOfType(kind) as ComponentKind, settings),
    }));
    const transformations = [...(opts.transformations ?? []), noteDeclared];
    super(`gpu-platform:index:${kind}`, name, { summary }, { ...opts, transformations });
    if (checked.summary.name !== undefined) noteComponent(kind, checked.summary.name);
    this.dynamicTransform = checked.transform?.dynamic;
    this.warnings = checked.problems;
    // A Platform has already logged the warnings of its file, with file and line.
    const logged = opts.parent instanceof Component ? opts.parent.warnings : [];
    for (const problem of withoutRepeats(checked.problems, logged, kind, checked.summary))
      void pulumi.log.warn(formatProblem({ ...problem, severity: "error" }), this);
  }
}

/** Stops the program with all errors at once, and no stack trace. If there are none, it returns `result`. */
export function throwIfErrors<T>(kind: string, name: string, problems: readonly Problem[], result: T | undefined): T {
  const errors = problems.filter(isError);
  if (errors.length === 0 && result !== undefined) return result;
  throw new pulumi.RunError(formatProblems(`${kind} ${quote(name)}`, errors));
}
