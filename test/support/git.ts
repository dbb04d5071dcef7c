import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith } from "./files";

/** None of the user's own settings, such as signing, applies. */
const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** A repository whose one commit has these files. `edit` changes its work tree. */
export function repositoryWith(files) {
  const folder = folderWith();
  const git = (...args) => execFileSync("git", args, { cwd: folder, env: ENV, encoding: "utf8" });
  const edit = (changed) => {
    for (const [file, text] of Object.entries(changed)) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), text);
    }
  };
  edit(files);
  git("init", "--quiet", "--initial-branch", "main");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message", "Start");
  return { folder, git, edit };
}
