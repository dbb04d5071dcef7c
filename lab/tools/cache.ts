import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { contentHash } from "../../src/base/names";
import { exclusively } from "../lock";
import { CACHE } from "../paths";
import { step } from "../progress";

const folderOf = (name: string, pins: unknown) =>
  join(CACHE, `${name}-${contentHash([pins, process.platform, process.arch])}`);
const DONE = ".complete";

export const isCached = (name: string, pins: unknown): boolean => existsSync(join(folderOf(name, pins), DONE));

/** A folder of the user's cache, keyed by its pins and filled once. An install that was cut short starts over. */
export async function cached(
  name: string,
  pins: unknown,
  title: string,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const folder = folderOf(name, pins);
  const done = join(folder, DONE);
  if (existsSync(done)) return folder;
  await step(title, () =>
    exclusively(folder, async () => {
      if (existsSync(done)) return;
      rmSync(folder, { recursive: true, force: true });
      await fill(folder);
      writeFileSync(done, "");
    }),
  );
  return folder;
}
