import { existsSync } from "node:fs";
import { Failure } from "../base/failure";
import { count } from "../base/messages";
import { formatProblems, isError } from "../base/problems";
import { declaredPlatform } from "../file/declared-platform";
import { loadPlatform } from "../file/load";
import { reviewFiles } from "../review/files/review-files";
import { atRevision } from "./git";
import { printReview, type ReviewOutput } from "./review";
import { checkedPlatform } from "./valid-platform";

export interface DiffOptions extends ReviewOutput {
  readonly base?: string;
}

const DECLARING = { withDeclarations: true };

/** The former file may have errors, since a change must be able to mend them. */
function readFormer(file: string) {
  const loaded = loadPlatform(file, DECLARING);
  const errors = loaded.problems.filter(isError);
  return { ...declaredPlatform(loaded), errors };
}

function formerPlatform(file: string, base: string | undefined) {
  if (base !== undefined)
    return atRevision(base, file, (copy) =>
      existsSync(copy) ? readFormer(copy) : { declarations: [], layout: undefined, errors: [] },
    );
  const former = readFormer(file);
  if (former.declarations.length === 0) throw new Failure(formatProblems(file, former.errors));
  return former;
}

export function diff(oldFile: string, newFile: string, options: DiffOptions): number {
  const next = declaredPlatform(checkedPlatform(newFile, DECLARING));
  const { errors, ...old } = formerPlatform(oldFile, options.base);
  const review = reviewFiles(old, next, options.failOn, options.allow);
  if (errors.length === 0) return printReview(review, options);
  const doubt = `What is deployed. The former file has ${count(errors.length, "error")}, so it never was, and what it could not declare counts as new.`;
  const parts = next.layout ? [...new Set([...(review.parts ?? []), ...next.layout.order])] : null;
  return printReview({ ...review, parts, needsPreview: [doubt, ...(review.needsPreview ?? [])] }, options);
}
