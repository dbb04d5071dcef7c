import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";

export const README_BLOCKS = [
  ...readFileSync(join(ROOT, "README.md"), "utf8").matchAll(/^ *```(.*)\n([^]*?)^ *```$/gm),
].map(([, language, text]) => ({ language, text }));

export const readmeBlocks = (wanted) =>
  README_BLOCKS.filter(({ language }) => language === wanted).map(({ text }) => text);

export const readmeCommands = () =>
  readmeBlocks("sh")
    .flatMap((text) => text.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim()))
    .filter(Boolean);
