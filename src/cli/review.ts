import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { decodeText } from "../base/encoding";
import { Failure } from "../base/failure";
import { errorMessage } from "../base/messages";
import type { Gate } from "../review/gates";
import { reviewMarkdown } from "../review/markdown";
import { readPreview } from "../review/preview";
import { type Review, reviewPreview } from "../review/review";
import { EXIT } from "./exit-codes";

export interface ReviewOutput {
  readonly json?: boolean;
  readonly failOn?: readonly Gate[];
  readonly allow?: readonly string[];
}

/** Binary data then fails as any other input that is not a preview. */
const decode = (bytes: Buffer) => decodeText(bytes)?.text ?? "";

export async function readPreviewFile(file: string | undefined): Promise<string> {
  if (file === undefined || file === "-") return decode(await buffer(process.stdin));
  try {
    return decode(readFileSync(file));
  } catch (error) {
    throw new Failure(`${file} cannot be read (${errorMessage(error)}). Check the path.`);
  }
}

export const review = (preview: string, options: ReviewOutput): number =>
  printReview(reviewPreview(readPreview(preview), options.failOn, options.allow), options);

export function printReview(result: Review, { json }: ReviewOutput): number {
  process.stdout.write(json ? `${JSON.stringify(result, null, 2)}\n` : reviewMarkdown(result));
  return result.tripped.length > 0 ? EXIT.alarm : EXIT.fine;
}
