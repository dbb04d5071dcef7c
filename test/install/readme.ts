import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";

export const blocksOf = (page) =>
  [...readFileSync(join(ROOT, page), "utf8").matchAll(/^ *```(.*)\n([^]*?)^ *```$/gm)].map(([, language, text]) => ({
    language,
    text,
  }));

export const README_BLOCKS = blocksOf("README.md");

export const readmeBlocks = (wanted) =>
  README_BLOCKS.filter(({ language }) => language === wanted).map(({ text }) => text);

export const readmeCommands = () =>
  readmeBlocks("sh")
    .flatMap((text) => text.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim()))
    .filter(Boolean);
