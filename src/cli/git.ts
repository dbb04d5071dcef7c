/** Reads a file as it was in a git revision, with the overlays and local charts that it names. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Failure } from "../base/failure";
import { quote } from "../base/messages";

function git(cwd: string, args: readonly string[], failure: string, env: NodeJS.ProcessEnv = {}): string {
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  if (error) throw new Failure(`git cannot be started (${error.message}). Put it on PATH, or give two files.`);
  if (status !== 0) throw new Failure(`${failure}\n${stderr}`.trim());
  return stdout.replace(/\n$/, "");
}

/** Writes the revision to a temporary folder through an index of its own, so the repository stays as it is. */
export function atRevision<T>(revision: string, file: string, read: (file: string) => T): T {
  const folder = dirname(file);
  const outside = `${file} is in no git repository. Give two files, without --base.`;
  const [root = "", prefix = ""] = git(folder, ["rev-parse", "--show-toplevel", "--show-prefix"], outside).split("\n");
  const unknown = `The repository has no revision ${quote(revision)}. Fetch it; in a workflow, check out with fetch-depth: 0.`;
  const tree = git(root, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{tree}`], unknown);
  const temporary = mkdtempSync(join(tmpdir(), "gpu-platform-diff-"));
  try {
    const env = { GIT_INDEX_FILE: join(temporary, "index"), GIT_LFS_SKIP_SMUDGE: "1" };
    const failure = `Revision ${quote(revision)} cannot be read.`;
    git(root, ["read-tree", "--no-sparse-checkout", tree], failure, env);
    git(root, ["checkout-index", "--all", `--prefix=${join(temporary, "tree")}/`], failure, env);
    return read(join(temporary, "tree", prefix, basename(file)));
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
