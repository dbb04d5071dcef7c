import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { folderWith } from "./files";
import { lab } from "./lab";
import { execute } from "./process";

/** The newest SDKs ask for newer plugins than the lab has built, and one on PATH serves any version. */
function builtPlugins() {
  const plugins = join(lab.env.PULUMI_HOME, "plugins");
  const isBuilt = lab.env.PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION;
  return isBuilt ? readdirSync(plugins).flatMap((it) => (it.startsWith("resource-") ? join(plugins, it) : [])) : [];
}

/** A user's project outside the checkout, and their shell in it. */
export class Consumer {
  constructor(files, env, path = []) {
    this.folder = folderWith(files);
    // `npm test` passes on the checkout's own settings and programs.
    const inherited = Object.entries(lab.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
    );
    const ownPath = lab.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
    this.env = {
      ...Object.fromEntries(inherited),
      ...env,
      PATH: [...path, ...builtPlugins(), ...ownPath].join(delimiter),
      PULUMI_BACKEND_URL: `file://${folderWith()}`,
      PULUMI_SKIP_CONFIRMATIONS: "true",
      PULUMI_OPTION_SKIP_PREVIEW: "true",
      // Some SDKs download a plugin in their install script.
      npm_config_ignore_scripts: "true",
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    };
  }

  attempt = (commands) => execute("sh", ["-ec", commands], { cwd: this.folder, env: this.env });

  async type(commands) {
    const { code, output } = await this.attempt(commands);
    assert.equal(code, 0, `${commands}\n${output}`);
    return output;
  }

  versionOf = (name) =>
    JSON.parse(readFileSync(join(this.folder, "node_modules", name, "package.json"), "utf8")).version;
}
