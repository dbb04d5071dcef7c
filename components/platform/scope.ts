/** Checks a whole platform, and selects what this stack declares. */
import type * as pulumi from "@pulumi/pulumi";
import { getOwn, sortedEntries } from "../../src/base/data";
import { list, quote, suggest } from "../../src/base/messages";
import { isError, type Problem, ProblemReport } from "../../src/base/problems";
import { loadPlatform } from "../../src/file/load";
import { mirror } from "../../src/model/bundle/app-schema";
import { type CheckedPlatform, checkPlatform } from "../../src/platform/check";
import { withImplied } from "../../src/platform/implied";
import { type Need, Parts } from "../../src/platform/parts";
import type { PlatformSpec } from "../../src/spec";
import { warnOfUnusedProvider } from "../connection/user-provider";
import { parseArguments, withoutPromises } from "../kit/arguments";
import { throwIfErrors } from "../kit/component";
import { checkSecretsAreSet } from "../kit/secrets";
import { checkTransforms } from "../kit/transform";
import { EXCLUSION_TRANSFORMS } from "../objects/admission-policy";
import type { PlatformArgs } from "./platform";
import { PLATFORM_TRANSFORMS } from "./transforms";

/** @internal */
export interface Scope extends Pick<CheckedPlatform, "poolFacts" | "sites" | "problems"> {
  readonly whole: PlatformSpec;
  /** Without the entries of other parts, but with the regions of the networks that it needs. */
  readonly thisPart: PlatformSpec;
  readonly needs: readonly Need[];
  /** The argument, which overrides the file's. */
  readonly mirror: PlatformSpec["mirror"];
}

function checkPart(
  { part, outputsOf }: PlatformArgs,
  whole: PlatformSpec,
  needs: readonly Need[],
  report: ProblemReport,
): void {
  const parts = new Parts(whole);
  const { names } = parts;
  if (part === undefined) {
    if (whole.parts) report.at("part").error("The platform is split into parts.", `Name one of: ${list(names)}.`);
  } else if (!parts.isKnown(part)) {
    report.at("part").error(`There is no part ${quote(part)}.`, suggest(part, names, "Declare it under parts."));
  } else if (!names.includes(part)) {
    report.at("part").warn(`Part ${quote(part)} holds nothing.`, "Remove its stack after this run.");
  } else if (!outputsOf && needs.length > 0) {
    report.at("outputsOf").error(`Part ${quote(part)} needs others.`, "Pass a function that reads their outputs.");
  }
}

function scopeOf(part: string | undefined, whole: PlatformSpec, { holdings = {} }: CheckedPlatform) {
  if (part === undefined) return { thisPart: whole, needs: [] };
  const parts = new Parts(whole);
  const spec = parts.specOf(part);
  const needs = parts.needsOf(part);
  const used = needs.flatMap(
    ({ section, name }) => (section === "networks" && getOwn(whole.networks, name)?.region) || [],
  );
  const regions = {
    ...spec.regions,
    ...Object.fromEntries(sortedEntries(whole.regions).filter(([name]) => used.includes(name))),
  };
  const holdsAny = (...sections: (object | undefined)[]) => sections.some((it) => Object.keys(it ?? {}).length > 0);
  const installs = holdsAny(spec.clusters, spec.virtualClusters);
  // Leave out unused sections, so that the stack's config need not have their secrets.
  const thisPart = {
    ...spec,
    regions,
    organizations: parts.organizationsOf(part, holdings),
    ...(!installs && { bundles: undefined, mirror: undefined }),
    ...(!installs && !holdsAny(spec.projects) && { registries: undefined }),
  };
  return { thisPart, needs };
}

/** @internal */
export function checkedScope(
  resourceName: string,
  args: PlatformArgs,
  opts: pulumi.ComponentResourceOptions | undefined,
): Scope {
  const checked =
    "file" in args ? loadPlatform(args.file) : { ...checkPlatform(withoutPromises(args.spec)), locate: undefined };
  const whole = checked.spec && withImplied(checked.spec);
  const ofArguments = new ProblemReport();
  const ofSecrets = new ProblemReport();
  const ownMirror = parseArguments(mirror.optional(), args.mirror, ofArguments.at("mirror"));
  const partCluster = [...EXCLUSION_TRANSFORMS, "dynamic"];
  checkTransforms(args.transform, PLATFORM_TRANSFORMS, ofArguments.at("transform"), { partCluster });
  if (!args.transform?.cluster)
    warnOfUnusedProvider(
      opts,
      undefined,
      "To use it, set args.existing to { provider } in transform.cluster.",
      ofArguments,
    );
  const scope = whole && scopeOf(args.part, whole, checked);
  if (scope && !checked.problems.some((it) => isError(it) && it.path[0] === "parts"))
    checkPart(args, whole, scope.needs, ofArguments);
  checkSecretsAreSet(args.mirror ? { ...scope?.thisPart, mirror: undefined } : scope?.thisPart, ofSecrets);
  const problems: Problem[] = [
    ...ofArguments.problems,
    ...checked.problems,
    ...ofSecrets.problems.map((problem) => ({ ...problem, ...checked.locate?.(problem.path) })),
  ];
  return throwIfErrors(
    "Platform",
    resourceName,
    problems,
    scope && { ...scope, whole, mirror: ownMirror, poolFacts: checked.poolFacts, sites: checked.sites, problems },
  );
}
