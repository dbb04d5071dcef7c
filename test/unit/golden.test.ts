import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { listen } from "../../lab/listen";
import { ROOT } from "../../lab/paths";
import { withEdits } from "../../src/model/bundle/manifest";
import { run } from "../../src/handlers";
import { compare } from "../upgrade/golden/compare";
import { unsetKeys } from "../upgrade/golden/coverage";
import { declareAll, isRecorded, readRecord, releasesOf, STACKS, UNKNOWN } from "../upgrade/golden/records";
import { answer } from "../upgrade/golden/world";
import { INTENDED_RESTARTS, isCoveredBy, unintended } from "../upgrade/restarts";
import { aliasesOf, labelOf } from "../upgrade/urns";

const FIRST_RELEASE = ["azure", "existing", "openstack", "parts.regions", "parts.clusters", "parts.tenants"];

describe("the golden platforms", () => {
  const schema = JSON.parse(readFileSync(join(ROOT, "platform.schema.json"), "utf8"));
  const files = STACKS.flatMap(({ layers }) => layers);

  it("together set every key of the platform file", () => {
    const remedy = "Set these in a file of test/upgrade/golden/platforms that has no record yet.";
    const unset = unsetKeys(schema, files);
    assert.deepEqual(unset, [], `${unset.join(", ")}: ${remedy}`);
  });

  it("would lack a key that the schema gains, at any depth", () => {
    const grown = structuredClone(schema);
    for (const { properties } of [grown, grown.definitions.AksSpec.properties.entra, grown.definitions.TaintSpec])
      properties.added = {};
    const added = unsetKeys(grown, files).filter((key) => key.endsWith("added"));
    assert.deepEqual(added.sort(), ["AksSpec.entra.added", "TaintSpec.added", "added"]);
  });

  it("are as they were when they were recorded", () => {
    const recorded = STACKS.filter(isRecorded);
    for (const name of FIRST_RELEASE)
      assert.ok(
        recorded.some((it) => it.name === name),
        `${name} has no record.`,
      );
    for (const stack of recorded)
      assert.equal(stack.digest, readRecord(stack).platform, `Put ${stack.platform}.yaml back, and add another file.`);
  });
});

describe("this release, held against the golden records", () => {
  let declared;
  before(async function () {
    this.timeout(180_000);
    declared = await declareAll(ROOT);
  });

  it("declares every input with a known value", () => {
    const unknown = Object.values(declared)
      .flatMap(({ resources }) => resources)
      .filter((it) => JSON.stringify(it).includes(UNKNOWN))
      .map(({ urn }) => labelOf(urn));
    assert.deepEqual(unknown, [], `Add what these read to OUTPUTS in test/upgrade/golden/world.ts: ${unknown}`);
  });

  for (const [stack, release] of STACKS.flatMap((stack) => releasesOf(stack).map((it) => [stack, it]))) {
    it(`${stack.name} of release ${release}: deletes and replaces nothing, and restarts no driver and no CNI unless that is listed`, () => {
      const { harms, restarts } = compare(readRecord(stack, release), declared[stack.name]);
      assert.deepEqual([...harms, ...unintended(restarts)], []);
    });
  }

  it("lists only restarts that happen, each with its reason", () => {
    const restarts = STACKS.filter(isRecorded).flatMap((it) => compare(readRecord(it), declared[it.name]).restarts);
    const isSound = (listed) => listed.reason && restarts.some((it) => isCoveredBy(it, listed));
    assert.deepEqual(
      INTENDED_RESTARTS.filter((it) => !isSound(it)),
      [],
    );
  });
});

describe("the comparison with a golden record", () => {
  /** `edit` gets one resource of a copy of the record, and that copy. */
  function after(name, label, edit, intended = []) {
    const [record, copy] = [readRecord({ name }), readRecord({ name })];
    edit(
      copy.resources.find(({ urn }) => labelOf(urn) === label),
      copy,
    );
    const { harms, restarts } = compare(record, copy);
    return [...harms, ...unintended(restarts, intended)];
  }
  const setting = (path, value) => (resource) => {
    const keys = path.split(".");
    keys.slice(0, -1).reduce((it, key) => (it[key] ??= {}), resource.inputs)[keys.at(-1)] = value;
  };
  const SERVER = "Instance platform/small/control/ksjlk";
  const OPERATOR = "Release platform/train/gpu-operator";

  for (const [harm, name, label, path] of [
    ["replace", "openstack", SERVER, "metadata.gpu_platform_settings"],
    ["replace", "openstack", "ClusterRules platform/small", "fixed.podCidr"],
    ["replace", "openstack", "Member platform/small/control/ksjlk", "node"],
    ["replace", "openstack", "Subnet platform/core", "cidr"],
    ["replace", "azure", "AgentPool platform/burst/near", "agentPoolName"],
    ["replace", "existing", "Namespace platform/vision/train", "metadata.name"],
    ["replace", "existing", "PriorityClass platform/train/urgent", "value"],
    ["replace", "existing", "kubernetes platform/train/kubernetes", "clusterIdentifier"],
    ["restart", "existing", OPERATOR, "values.driver.version"],
    ["restart", "existing", "NVIDIADriver platform/train/gpu-operator/pool-big", "spec.version"],
    ["restart", "existing", "Manifest platform/vms/multus", "source.url"],
    ["restart", "openstack", "Release platform/train/cilium", "version"],
  ]) {
    it(`finds that another ${path} would ${harm} ${label}`, () =>
      assert.deepEqual(after(name, label, setting(path, "other")), [`${harm} ${label}: ${path}`]));
  }

  it("finds a node that would get another MIG layout", () => {
    const label = "NodeMarks platform/train/slices/nodes";
    const edit = ({ inputs }) => (inputs.labels.find(({ key }) => key === "nvidia.com/mig.config").value = "other");
    assert.deepEqual(after("existing", label, edit), [`restart ${label}: labels.nvidia.com/mig.config`]);
  });

  it("finds another provider, and another output for other parts", () => {
    const move = (it) => (it.provider = it.provider.replace("/par", "/lon"));
    assert.deepEqual(after("openstack", SERVER, move), [`replace ${SERVER}: its provider`]);
    const restamp = (_, { outputs }) => (outputs.partOutputs.clusters.edge.stamp = "other");
    assert.deepEqual(after("parts.clusters", "", restamp), ["change the output partOutputs.clusters.edge.stamp"]);
  });

  it("takes another name for a delete, unless an alias leads from the old one", () => {
    const rename = (it) => (it.urn += "-new");
    assert.deepEqual(after("openstack", SERVER, rename), [`delete ${SERVER}`]);
    assert.deepEqual(
      after("openstack", SERVER, (it) => rename(Object.assign(it, { aliases: [it.urn] }))),
      [],
    );
  });

  it("lets children inherit an alias, as the engine does", () => {
    const own = [{ urn: "", spec: { name: "new/before", type: "", parenturn: "", noparent: false } }];
    assert.deepEqual(aliasesOf("Pool$a:b:C::new/now", own, "Pool::new", ["Pool::old"]), [
      "Pool$a:b:C::new/before",
      "Pool$a:b:C::old/before",
      "Pool$a:b:C::old/now",
    ]);
  });

  it("passes a new resource, an update in place, an ignored input and a listed restart", () => {
    const add = (it, { resources }) => resources.push({ ...it, urn: `${it.urn}-new` });
    for (const edit of [add, setting("tags.2", "more"), setting("userData", "other")])
      assert.deepEqual(after("openstack", SERVER, edit), []);
    assert.deepEqual(after("existing", OPERATOR, setting("timeout", 1)), []);
    const listed = [{ kind: "Release", app: "gpu-operator", path: "values.driver" }];
    assert.deepEqual(after("existing", OPERATOR, setting("values.driver.version", "other"), listed), []);
    assert.equal(after("existing", OPERATOR, setting("values.mig.strategy", "none"), listed).length, 1);
  });
});

describe("the hashes that handlers write, which no record holds", () => {
  it("still mark the pods of a manifest with the same settings", () => {
    const objects = [
      { kind: "ConfigMap", metadata: { name: "settings" }, data: { "config.json": "{}" } },
      { kind: "Deployment", metadata: { name: "scheduler" } },
    ];
    const changes = { watermark: 0.7, scoring: { randomize: false } };
    const [, { spec }] = withEdits(objects, { json: { configMap: "settings", key: "config.json", changes } }, "");
    assert.deepEqual(spec.template.metadata.annotations, { "gpu-platform/settings": "sha-6f4aaaff" });
  });

  it("still mark a server with the same reboot", async () => {
    const marks = [];
    const nova = createServer(async (request, response) => {
      if (!request.url.startsWith("/compute/servers/one")) return answer(request, response);
      if (request.method === "PUT") marks.push(...Object.values((await json(request)).meta));
      response.end(JSON.stringify({ server: { id: "one", name: "one", status: "ACTIVE", metadata: {} } }));
    });
    const auth = { auth_url: `http://${await listen(nova.unref())}`, username: "u", password: "p", project_name: "p" };
    const inputs = (trigger) => ({
      handler: "Reboots",
      access: { auth },
      servers: [{ id: "one", poolReboot: { trigger, hard: true }, ownReboot: { trigger: "own" } }],
    });
    await run("update", "id", inputs("first"), inputs("second"));
    assert.deepEqual(marks, ["df8b2b3e"]);
  });
});
