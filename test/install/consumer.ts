import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { folderWith } from "../support/files";
import { lab } from "../support/lab";
import { execute } from "../support/process";

/** The newest SDKs ask for newer plugins than the lab has built, and one on PATH serves any version. */
function builtPlugins() {
  const plugins = join(lab.env.PULUMI_HOME, "plugins");
  const isBuilt = lab.env.PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION;
  return isBuilt ? readdirSync(plugins).flatMap((it) => (it.startsWith("resource-") ? join(plugins, it) : [])) : [];
}

/** A user's folder outside the checkout, and their shell in it. */
export class Consumer {
  constructor(folder, env) {
    Object.assign(this, { folder, env });
  }

  /** In an empty project. `path` comes before PATH. */
  static start(env, path = []) {
    // `npm test` passes on the checkout's own settings and programs.
    const inherited = Object.entries(lab.env).filter(
      ([name]) => !/^npm_(package|lifecycle|execpath|node_execpath|config_local_prefix)/.test(name),
    );
    const ownPath = lab.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
    return new Consumer(folderWith({ "package.json": "{}" }), {
      ...Object.fromEntries(inherited),
      ...env,
      PATH: [...path, ...builtPlugins(), ...ownPath].join(delimiter),
      PULUMI_BACKEND_URL: `file://${folderWith()}`,
      PULUMI_SKIP_CONFIRMATIONS: "true",
      PULUMI_OPTION_SKIP_PREVIEW: "true",
      // Some SDKs download a plugin in their install script.
      npm_config_ignore_scripts: "true",
      npm_config_audit: "false",
      npm_config_fund: "false",
      npm_config_update_notifier: "false",
    });
  }

  /** With npm's scripts on, and a `pulumi` that does nothing when one of them asks it for a plugin. */
  withScripts() {
    const idle = folderWith({ pulumi: "#!/bin/sh\n" });
    chmodSync(join(idle, "pulumi"), 0o755);
    const PATH = `${idle}${delimiter}${this.env.PATH}`;
    return new Consumer(this.folder, { ...this.env, PATH, npm_config_ignore_scripts: "false" });
  }

  /** In a new folder below, which finds the same packages. */
  below(name, files = {}) {
    const folder = join(this.folder, name);
    mkdirSync(folder);
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
    return new Consumer(folder, this.env);
  }

  attempt = (commands) => execute("sh", ["-ec", commands], { cwd: this.folder, env: this.env });

  async type(commands) {
    const { code, output } = await this.attempt(commands);
    assert.equal(code, 0, `${commands}\n${output}`);
    return output;
  }

  has = (file) => existsSync(join(this.folder, file));
  read = (file) => readFileSync(join(this.folder, file), "utf8");
  versionOf = (name) => JSON.parse(this.read(`node_modules/${name}/package.json`)).version;
}
