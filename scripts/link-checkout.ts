// Pulumi's dynamic provider host cannot resolve a package's own name, so the checkout is linked into node_modules.
import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";

function link(target: string, path: string): void {
  rmSync(path, { force: true });
  symlinkSync(target, path);
}

mkdirSync("node_modules/.bin", { recursive: true });
link("..", "node_modules/pulumi-gpu-platform");
chmodSync("dist/bundle/cli.js", 0o755);
link("../../dist/bundle/cli.js", "node_modules/.bin/gpu-platform");
