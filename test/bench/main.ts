// npm run bench [-- GROUP...]: prints the table of docs/speed.md, and fails if a target is missed.
import { checking, importing } from "./offline";
import { firstUpInOneStack, inOneStack, inParts } from "./stacks";
import { worstFiles } from "./worst-files";

const GROUPS = { inParts, inOneStack, firstUpInOneStack, checking, importing, worstFiles };

async function main(names) {
  const unknown = names.find((name) => !(name in GROUPS));
  if (unknown) throw new Error(`There is no group ${unknown}. Use some of: ${Object.keys(GROUPS).join(", ")}.`);
  console.log("| Measure | Ours | Baseline | Result | Target |\n| --- | --- | --- | --- | --- |");
  for (const name of names) {
    for await (const { measure, ours, baseline, figure, target, isMet } of await GROUPS[name]()) {
      console.log(`| ${[measure, ours, baseline, figure, isMet ? target : `${target}: **missed**`].join(" | ")} |`);
      if (!isMet) process.exitCode = 1;
    }
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS)).catch((error) => {
  console.error(error);
  process.exit(1);
});
