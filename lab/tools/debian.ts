/** Programs from the host's Debian, where PATH has none. */
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { step } from "../progress";
import { onPath, run } from "../shell";
import { cached } from "./cache";

/** Unpacks packages without installing them. */
export async function unpack(folder: string, packages: string[]): Promise<void> {
  mkdirSync(folder, { recursive: true });
  await run("apt-get", ["download", ...packages], { cwd: folder });
  for (const file of readdirSync(folder)) await run("dpkg", ["--extract", file, "."], { cwd: folder });
}

/** Why a program can be neither found nor installed. */
export const obstacleTo = (program: string): string | undefined =>
  onPath(program) || (onPath("apt-get") && process.getuid?.() === 0)
    ? undefined
    : `${program} is not on PATH, and only root on Debian can install it`;

export async function prometheusTool(program: "prometheus" | "promtool"): Promise<string> {
  const install = async (folder: string) => {
    await run("apt-get", ["update", "-qq"]);
    await unpack(folder, ["prometheus"]);
  };
  return (
    onPath(program) ??
    join(await cached("prometheus", [], "Unpacking Debian's Prometheus", install), "usr/bin", program)
  );
}

export async function chromium(): Promise<string> {
  if (!onPath("chromium"))
    await step("Installing Debian's Chromium", async () => {
      // Another lane may be installing packages.
      const apt = ["-qq", "-o", "DPkg::Lock::Timeout=600"];
      await run("apt-get", [...apt, "update"]);
      await run("apt-get", [...apt, "install", "-y", "--no-install-recommends", "chromium", "fonts-dejavu-core"]);
    });
  return onPath("chromium") ?? "chromium";
}
