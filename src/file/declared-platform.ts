/** Reduces a loaded platform to what `diff` compares. */
import { getOwn, sortedEntries, valueAt } from "../base/data";
import { Failure } from "../base/failure";
import { isLocal } from "../model/bundle/local-source";
import type { CheckedPlatform } from "../platform/check";
import type { Declaration } from "../platform/declarations";
import type { DeclaredPlatform } from "../review/files/file-changes";
import { layoutOf } from "../review/files/layout";
import type { Apps, PlatformSpec } from "../spec";
import { chartDigest, readManifest } from "./local-apps";

function digestOf(key: "chart" | "manifest", path: string): string {
  try {
    return (key === "chart" ? chartDigest(path) : readManifest(path).sha256).slice(0, 8);
  } catch (error) {
    if (error instanceof Failure) return "unreadable";
    throw error;
  }
}

/** An edit to a local chart or manifest changes no key, so its digest is added to its path. */
function withDigests(spec: PlatformSpec): (declaration: Declaration) => Declaration {
  const digests = new Map<string, string>();
  return (declaration) => {
    const { kind, entry, summary } = declaration;
    const holders =
      kind === "platform"
        ? Object.keys(spec.bundles ?? {}).map((it) => ["bundles", it])
        : kind === "bundle"
          ? [[]]
          : [];
    const local = holders.flatMap((holder) =>
      sortedEntries(valueAt(spec, [...entry, ...holder, "apps"]) as Apps | undefined).flatMap(([name, app]) =>
        (["chart", "manifest"] as const).flatMap((key) => {
          const path = typeof app === "object" ? app[key] : undefined;
          return path !== undefined && isLocal(path) ? { at: [...holder, "apps", name], key, path } : [];
        }),
      ),
    );
    if (local.length === 0) return declaration;
    const settings: unknown = JSON.parse(summary.settings ?? "{}");
    for (const { at, key, path } of local) {
      const app = valueAt(settings, at) as Record<string, string>;
      if (!digests.has(path)) digests.set(path, digestOf(key, path));
      app[key] = `${getOwn(app, key)} (${digests.get(path)})`;
    }
    return { ...declaration, summary: { ...summary, settings: JSON.stringify(settings) } };
  };
}

/** `checked` must have its declarations. */
export function declaredPlatform(checked: CheckedPlatform): DeclaredPlatform {
  const { spec, declarations = [] } = checked;
  return { declarations: spec ? declarations.map(withDigests(spec)) : [], layout: layoutOf(checked) };
}
