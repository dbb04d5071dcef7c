import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";

type Exports = Record<string, string | { types: string }>;

/** The declarations of each entry of the package, by the entry's name. */
function entryPoints(): [string, string][] {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as { exports: Exports };
  return Object.entries(exports).flatMap(([path, target]) =>
    typeof target === "string" ? [] : [[path === "." ? "index" : basename(path), resolve(target.types)]],
  );
}

function configOf(name: string, declarations: string, files: string[], folder: string): ExtractorConfig {
  const compilerOptions = { target: "es2023", module: "node16", types: ["node"], strict: true, skipLibCheck: true };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: resolve("package.json"),
    configObject: {
      projectFolder: resolve(),
      mainEntryPointFilePath: declarations,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files } },
      // A type that is only reachable through another is as public as that one.
      apiReport: { enabled: true, includeForgottenExports: true, reportFileName: name, reportFolder: folder, reportTempFolder: folder },
    },
  });
}

/** The text of the report on each entry of the built package, by path. */
export function apiReports(): Map<string, string> {
  const [entries, folder] = [entryPoints(), mkdtempSync(join(tmpdir(), "gpu-platform-api-"))];
  const files = entries.map(([, declarations]) => declarations);
  const reports = new Map<string, string>();
  let compilerState: CompilerState | undefined;
  try {
    for (const [name, declarations] of entries) {
      const config = configOf(name, declarations, files, folder);
      compilerState ??= CompilerState.create(config);
      Extractor.invoke(config, { compilerState, localBuild: true, messageCallback: (it) => (it.handled = true) });
      // Whether a member has a comment is no part of the API.
      const text = readFileSync(join(folder, `${name}.api.md`), "utf8").replace(/^ *\/\/ (@public|\(undocumented\)).*\n/gm, "");
      reports.set(`api/${name}.api.md`, text);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return reports;
}
