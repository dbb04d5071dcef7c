/** `diff` and `review`, which share their gates and formats. */
import type { Command } from "commander";
import { parseGate } from "../../review/gates";
import type { DiffOptions } from "../diff";
import { PulumiStack } from "../pulumi";
import type { ReviewOutput } from "../review";
import { listOf } from "./parsers";

interface ReviewOptions extends ReviewOutput {
  readonly stack?: string;
  readonly refresh?: boolean;
}

const withReviewOptions = (command: Command) =>
  command
    .option("--json", "write the result as JSON")
    .option(
      "--fail-on <gates>",
      "exit with 3 on any of: data, clusters, pools, access, disruption, changes, gpu-loss=N, cost-rise=N",
      listOf(parseGate),
    )
    .option("--allow <ids>", "exempt these components from --fail-on, such as pool/train/h100", listOf(String));

export function addTo(program: Command): void {
  const diffCommand = program
    .command("diff")
    .description("review a change from two platform files, as Markdown for a pull request; offline")
    .usage("[options] <old> <new> | --base <revision> <file>")
    .argument("<old>", "the platform file before the change; with --base, the file as it is now")
    .argument("[new]", "the platform file after the change")
    .option("--base <revision>", "compare the file with itself in this git revision, such as origin/main");
  withReviewOptions(diffCommand).action(
    async (first: string, second: string | undefined, options: DiffOptions, command: Command) => {
      if ((second === undefined) === (options.base === undefined))
        command.error("error: give two files, or --base and one");
      process.exitCode = (await import("../diff.js")).diff(first, second ?? first, options);
    },
  );

  const reviewCommand = program
    .command("review")
    .description("summarize a preview's effect on GPUs, tenants and cost, as Markdown for a pull request")
    .argument("[preview]", "the output of `pulumi preview --json --show-sames`; default: standard input")
    .option("-s, --stack <name>", "run the preview of this stack")
    .option("--refresh", "with --stack: compare with the live resources, not only with the state");
  withReviewOptions(reviewCommand).action(
    async (file: string | undefined, options: ReviewOptions, command: Command) => {
      if (file !== undefined && options.stack !== undefined)
        command.error("error: give a preview or --stack, not both");
      if (options.refresh && options.stack === undefined) command.error("error: --refresh needs --stack");
      if (file === undefined && options.stack === undefined && process.stdin.isTTY)
        command.error("error: give a preview, or --stack");
      // The rules load while Pulumi runs.
      const [preview, { review, readPreviewFile }] = await Promise.all([
        options.stack === undefined ? undefined : new PulumiStack(options.stack).preview(options),
        import("../review.js"),
      ]);
      process.exitCode = review(preview ?? (await readPreviewFile(file)), options);
    },
  );
}
