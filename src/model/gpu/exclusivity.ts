/** Who may use a pool. */
import { sortedUnique } from "../../base/data";
import { list } from "../../base/messages";
import { safeName } from "../../base/names";
import type { ProblemReport } from "../../base/problems";
import type { ExclusiveTo } from "../../spec";

/** Either some projects, or one organization. */
export interface Exclusivity {
  readonly projects: readonly string[];
  readonly organization?: string;
}

/** Whose pods are in question. */
export interface PoolUser {
  readonly project?: string;
  readonly organization?: string;
}

type Restricted = { readonly exclusiveTo?: Exclusivity };

export function planExclusivity(given: ExclusiveTo | undefined, report: ProblemReport): Exclusivity | undefined {
  if (given === undefined) return undefined;
  if (typeof given === "string") return { projects: [given] };
  if (!Array.isArray(given)) return { projects: [], organization: given.organization };
  if (given.length === 0) return report.error("Nobody could use the pool.", "Name a project, or remove this.");
  return { projects: sortedUnique(given) };
}

export const mayUse = ({ exclusiveTo }: Restricted, { project, organization }: PoolUser): boolean =>
  !exclusiveTo ||
  exclusiveTo.projects.some((it) => it === project) ||
  (organization !== undefined && exclusiveTo.organization === organization);

/** The project that has the pool to itself. */
export const soleUserOf = ({ exclusiveTo }: Restricted): string | undefined =>
  exclusiveTo?.projects.length === 1 ? exclusiveTo.projects[0] : undefined;

export const describeExclusivity = ({ projects, organization }: Exclusivity): string =>
  organization === undefined
    ? `project${projects.length === 1 ? "" : "s"} ${list(projects)}`
    : `organization ${organization}`;

/** That of a list names the pool, so that editing the list changes no taint. No project's name has a dot here. */
export function exclusiveTaintValue(exclusiveTo: Exclusivity, poolLabel: string): string {
  if (exclusiveTo.organization !== undefined) return `organization.${safeName(exclusiveTo.organization, 50)}`;
  const project = soleUserOf({ exclusiveTo });
  return project === undefined ? `pool.${safeName(poolLabel, 58)}` : safeName(project);
}
