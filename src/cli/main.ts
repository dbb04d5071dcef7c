#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { Failure } from "../base/failure";
import { EXIT } from "./exit-codes";

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

/** In the order of the help. Loading takes longer than most commands do, so only the one asked for is loaded. */
const GROUPS = [
  { commands: ["init", "discover"], load: () => import("./commands/setup.js") },
  { commands: ["check", "workload", "graph"], load: () => import("./commands/inspect.js") },
  { commands: ["diff", "review"], load: () => import("./commands/review.js") },
  { commands: ["status", "report", "kubeconfig", "adopt", "forget"], load: () => import("./commands/operate.js") },
];

async function main(command = ""): Promise<void> {
  const program = new Command("gpu-platform")
    .description("Creates, checks and inspects GPU platforms that are deployed with Pulumi.")
    .showHelpAfterError()
    .exitOverride();
  const asked = GROUPS.find(({ commands }) => commands.includes(command));
  for (const { load } of asked ? [asked] : GROUPS) (await load()).addTo(program);
  await program.parseAsync();
}

main(process.argv[2]).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.usage;
  else if (error instanceof Failure) {
    console.error(error.message);
    process.exitCode = EXIT.problems;
  } else throw error;
});
