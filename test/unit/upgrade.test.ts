import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { HANDLERS } from "../../src/handlers";
import { SHIM } from "../../src/providers/runtime/shim";
import { fileOf, mapTexts, readRecording } from "../upgrade/recording";
import { RELEASES } from "../upgrade/releases";

const RECORDED = RELEASES.flatMap((release) =>
  readdirSync(dirname(fileOf("local", release))).map((file) => [basename(file, ".json"), release]),
);

const KINDS_OF_THE_FIRST_RELEASE = `
  AdminKubeconfig ApplicationCredential BundleGate BundleGuard ChartCrds ClusterIdentity ClusterKeys ClusterRules Cordon
  DefaultPullSecret Drain Founding ImagePin LeftoverRemoval MachineReplacement Manifest Member NamespaceMarks NodeMarks
  PoolOrigin ProjectGuard ProjectLeftovers Protection ProxyPodGuard QueueGuard Reboots RegionGate ServiceAccountToken
  ServiceLoadBalancers StoredConfiguration Vacancy VirtualKubeconfig VirtualNodeRemoval VlanNetwork
`.match(/\w+/g);

describe("what users' state holds", () => {
  it("is a shim whose text never changes", () => {
    assert.equal(
      SHIM,
      'exports.handler = () => Object.fromEntries(["check", "diff", "create", "read", "update", "delete"].map((method) => [method, (...args) => require("pulumi-gpu-platform/handlers").run(method, ...args)]));',
    );
  });

  it("is recorded for every kind of handler of the first release, and this release serves all that are recorded", () => {
    const resources = RECORDED.flatMap((it) => readRecording(...it).resources);
    const kinds = [...new Set(resources.flatMap(({ inputs }) => inputs?.handler ?? []))];
    assert.deepEqual(
      KINDS_OF_THE_FIRST_RELEASE.filter((kind) => !kinds.includes(kind)),
      [],
    );
    assert.deepEqual(
      kinds.filter((kind) => !(kind in HANDLERS)),
      [],
    );
  });

  it("is recorded for parts, an adopted namespace, a queue and an autoscaling VM", () => {
    const { resources } = readRecording("split.tenants", "1");
    const has = (kind, isExternal) =>
      resources.some((it) => it.type.endsWith(`:${kind}`) && it.external === isExternal);
    assert.ok(has("StackReference", true) && has("Namespace", true));
    assert.ok(has("ClusterQueue") && has("AutoscalingVm") && has("VirtualMachine"));
  });

  it("is recorded with no credential, no path and no address of a lab", () => {
    // A key, the same in base64, a token, a kubeconfig, a path, and a port on loopback.
    const leak =
      /-----BEGIN|LS0tLS1CRUdJT|eyJ[\w-]{20}|current-context|\/(tmp|home|root|Users)\/|node_modules|127\.0\.0\.1:\d{5}/;
    for (const environment of RECORDED) {
      assert.equal(leak.exec(readFileSync(fileOf(...environment), "utf8"))?.[0], undefined, environment.join());
      const [shown, secret] = [new Set(), new Set()];
      mapTexts(readRecording(...environment).resources, (text, isSecret) => (isSecret ? secret : shown).add(text));
      const hidden = [...secret].filter((text) => !shown.has(text));
      assert.ok(hidden.some((text) => text.startsWith("<<kubeconfig")));
      assert.deepEqual(
        hidden.filter((text) => !/^(redacted|<<[\w ]+>>)$/.test(text)),
        [],
      );
    }
  });
});
