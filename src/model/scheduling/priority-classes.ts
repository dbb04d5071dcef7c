import { sortedEntries } from "../../base/data";
import type { ProblemReport } from "../../base/problems";
import type { SchedulingSpec } from "../../spec";

export function checkPriorityClasses({ priorityClasses }: SchedulingSpec = {}, report: ProblemReport): void {
  const classes = sortedEntries(priorityClasses);
  for (const [name] of classes.filter(([name]) => /^(system|koord)-/.test(name))) {
    report.at("priorityClasses", name).error("Names that start like this are reserved.", "Use another name.");
  }
  for (const [name] of classes.filter(([, it]) => it.default).slice(1)) {
    report.at("priorityClasses", name, "default").error("A cluster has one default class.", "Keep one.");
  }
  for (const [name] of classes.filter(([, it]) => it.default && it.projects)) {
    report
      .at("priorityClasses", name, "projects")
      .error(
        "Other projects' pods would get the default class, and be refused for it.",
        "Remove projects, or default.",
      );
  }
}

const classesOf = (project: string, { priorityClasses }: SchedulingSpec = {}) =>
  sortedEntries(priorityClasses).filter(([, { projects }]) => projects?.includes(project) ?? true);

/** Kueue has one switch for a whole queue, and none for a class. */
export const preemptsWithinQueue = (project: string, scheduling: SchedulingSpec | undefined): boolean =>
  classesOf(project, scheduling).some(([, { preempts }]) => preempts);

/** The classes that are declared not to preempt, and would in this project's queue. */
export function preemptingUndeclared(project: string, scheduling: SchedulingSpec | undefined): string[] {
  if (!preemptsWithinQueue(project, scheduling)) return [];
  const classes = classesOf(project, scheduling);
  // Without a default class, a pod that names none has priority 0.
  const lowest = Math.min(
    ...classes.map(([, { value }]) => value),
    classes.some(([, it]) => it.default) ? Infinity : 0,
  );
  return classes.flatMap(([name, { value, preempts }]) => (!preempts && value > lowest ? name : []));
}
