import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { SHIM } from "../../src/providers/shim";
import { fileOf, mapTexts, readRecording } from "../upgrade/recording";

describe("what users' state holds", () => {
  it("is a shim whose text never changes", () => {
    assert.equal(
      SHIM,
      'exports.handler = () => Object.fromEntries(["check", "diff", "create", "read", "update", "delete"].map((method) => [method, (...args) => require("pulumi-gpu-platform/handlers").run(method, ...args)]));',
    );
  });

  it("is recorded with no credential, no path and no address of a lab", () => {
    const environments = readdirSync(dirname(fileOf("local"))).map((file) => basename(file, ".json"));
    assert.deepEqual(environments, ["local", "prod", "staging"]);
    // A key, the same in base64, a token, a kubeconfig, a path, and a port on loopback.
    const leak =
      /-----BEGIN|LS0tLS1CRUdJT|eyJ[\w-]{20}|current-context|\/(tmp|home|root|Users)\/|node_modules|127\.0\.0\.1:\d{5}/;
    for (const environment of environments) {
      assert.equal(leak.exec(readFileSync(fileOf(environment), "utf8"))?.[0], undefined, environment);
      const [shown, secret] = [new Set(), new Set()];
      mapTexts(readRecording(environment).resources, (text, isSecret) => (isSecret ? secret : shown).add(text));
      const hidden = [...secret].filter((text) => !shown.has(text));
      assert.ok(hidden.includes("<<kubeconfig>>"));
      assert.deepEqual(
        hidden.filter((text) => !/^(redacted|<<[\w ]+>>)$/.test(text)),
        [],
      );
    }
  });
});
