/** Upstream's chart values, schemas and CRDs, read in place from a folder beside the checkout. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./paths";

export const SHARED = resolve(ROOT, process.env.GPU_PLATFORM_SHARED ?? "../shared");

export function upstreamFile(app: string, path: string): string | undefined {
  const file = join(SHARED, "upstream", app, path);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

export function upstreamCrds(app: string): string[] {
  const folder = join(SHARED, "upstream", app, "crds");
  // No release ships this one, so no cluster has it.
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((file) => !file.includes("kaitonodeclasses"))
        .map((file) => readFileSync(join(folder, file), "utf8"))
    : [];
}

/**
 * The fullest copy of an app's data, for checks that install nothing. Most hollow charts keep to `upstream`: they
 * would install every CRD in `upstream-added`, and Kueue's Workload alone has 1.4 MB.
 */
function referenceFolder(app: string): string | undefined {
  return ["upstream-added", "upstream"].map((it) => join(SHARED, it, app)).find(existsSync);
}

export function referenceFile(app: string, path: string): string | undefined {
  const folder = referenceFolder(app);
  return folder && existsSync(join(folder, path)) ? readFileSync(join(folder, path), "utf8") : undefined;
}

export function referenceCrds(app: string): string[] {
  const folder = referenceFolder(app);
  const files = folder && existsSync(join(folder, "crds")) ? readdirSync(join(folder, "crds")) : [];
  return files.flatMap((file) => referenceFile(app, join("crds", file)) ?? []);
}
