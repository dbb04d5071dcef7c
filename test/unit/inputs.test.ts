import assert from "node:assert/strict";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { Dataset, Organization, Project } from "pulumi-gpu-platform";
import { ROOT } from "../../lab/paths";
import { definitions, walk } from "../../scripts/generate/json-schema";
import { isMap } from "../../src/base/data";
import { loadPlatform } from "../../src/file/load";
import { declared, unknownKubeconfig } from "../support/mocks";
import { execute } from "../support/process";
import { declareWhole, STACKS } from "../upgrade/golden/records";
import { PLATFORMS } from "../upgrade/golden/world";

const SCHEMAS = definitions();

/** Each text of `value` that its schema marks, with its path. */
function markedIn(node, value, path = []) {
  if (!isMap(node) || value === undefined) return [];
  if (node.passThrough) return typeof value === "string" ? [{ node, path }] : [];
  const forms = [SCHEMAS[node.$ref?.split("/").at(-1)], ...(node.anyOf ?? []), ...(node.allOf ?? [])];
  const items = Array.isArray(value) || isMap(value) ? Object.entries(value) : [];
  const schemaOf = (key) => (Array.isArray(value) ? node.items : (node.properties?.[key] ?? node.additionalProperties));
  return [
    ...forms.flatMap((form) => markedIn(form, value, path)),
    ...items.flatMap(([key, item]) => markedIn(schemaOf(key), item, [...path, key])),
  ];
}

describe("the golden platforms, with an output for every text that only passes through", () => {
  const stacks = STACKS.filter(({ part }) => !part);
  const marked = stacks.map(({ name }) =>
    markedIn(SCHEMAS.PlatformSpec, loadPlatform(join(PLATFORMS, `${name}.yaml`)).spec),
  );
  let plain, withOutputs;

  before(async function () {
    this.timeout(300_000);
    const asOutputs = stacks.map((it, index) => ({ ...it, asOutputs: marked[index].map(({ path }) => path) }));
    [plain, withOutputs] = await Promise.all([declareWhole(ROOT, stacks), declareWhole(ROOT, asOutputs)]);
  });

  it("use each marked key", () => {
    const used = new Set(marked.flat().map(({ node }) => JSON.stringify(node)));
    const all = [];
    walk({ definitions: SCHEMAS }, (node) => node.passThrough && all.push(JSON.stringify(node)));
    assert.ok(all.length > 40);
    assert.deepEqual(
      all.filter((it) => !used.has(it)),
      [],
    );
  });

  /** Outputs cannot be sorted, and these lists are sets. */
  const SETS = ["subjects", "adminGroupObjectIDs"];
  const sorted = (items) => items.map((it) => JSON.stringify(Array.isArray(it) ? sorted(it) : it)).sort();
  const inputsOf = ({ resources }, urnOf = (it) => it.urn) =>
    Object.fromEntries(
      resources.map((it) => [
        urnOf(it),
        JSON.parse(JSON.stringify(it.inputs), (key, value) => (SETS.includes(key) ? sorted(value) : value)),
      ]),
    );

  for (const { name } of stacks) {
    it(`${name}: declares the same as with plain texts, under the same names or their aliases`, () => {
      const expected = inputsOf(plain[name]);
      const actual = inputsOf(
        withOutputs[name],
        ({ urn, aliases }) => [urn, ...aliases].find((it) => it in expected) ?? urn,
      );
      assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
      for (const urn in expected) assert.deepEqual({ [urn]: actual[urn] }, { [urn]: expected[urn] });
    });
  }
});

describe("an output as an argument", () => {
  it("is recorded by its value, unless that is secret or unknown", async () => {
    const tags = { a: Promise.resolve("1"), b: pulumi.secret("hidden"), c: pulumi.output(pulumi.unknown) };
    const resources = await declared(() => new Organization("research", { tags }));
    const { summary } = resources.get("Organization research");
    assert.deepEqual(summary.tags, ["a=1", "b=a secret output", "c=an output that is not known yet"]);
    assert.doesNotMatch(JSON.stringify(summary), /hidden/);
  });

  it("is refused by name where it would decide something", async () => {
    const members = { admins: pulumi.output(["group:leads"]) };
    await assert.rejects(
      declared(() => new Project("vision", { namespace: Promise.resolve("vision"), members })),
      /namespace: A pulumi.Output or Promise is not valid here: this value decides a name[^]*members.admins: A pulumi.Output/,
    );
  });

  it("reaches a project through a dataset's facts", async () => {
    const resources = await declared(() => {
      const cluster = unknownKubeconfig();
      const nfs = { server: pulumi.output("10.0.0.7"), path: "/corpus" };
      const { facts } = new Dataset("corpus", { clusters: { train: cluster }, size: "1Ti", nfs });
      assert.ok(pulumi.Output.isInstance(facts.nfs.server));
      new Project("vision", {
        clusters: { train: { cluster } },
        datasets: { corpus: { dataset: facts, access: "readOnly" } },
      });
    });
    assert.equal(resources.get("PersistentVolume vision/train/corpus").spec.nfs.server, "10.0.0.7");
  });

  for (const [member, message] of [
    ["leads", /Cluster "train", members.admins\[0]: The output's value is not valid here. It must be user:NAME/],
    ["group:system:authenticated", /members.admins\[0]: group:system:authenticated is every user/],
  ]) {
    it(`is checked once it is known: ${member}`, async () => {
      // In a process of its own, since a failed output rejects promises that nobody can handle.
      const program = `const pulumi = require("@pulumi/pulumi");
        pulumi.runtime.setMocks({ newResource: ({ name, inputs }) => ({ id: name, state: inputs }) });
        const members = { admins: [pulumi.output("${member}")] };
        new (require("pulumi-gpu-platform").Cluster)("train", { existing: { context: "train" }, members });`;
      const { code, output } = await execute(process.execPath, ["-e", program], { cwd: ROOT });
      assert.notEqual(code, 0);
      assert.match(output, message);
    });
  }
});
