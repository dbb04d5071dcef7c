import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { ROOT } from "../../lab/paths";
import { merge } from "../../src/base/data";
import { declaredPlatform } from "../../src/file/declared-platform";
import { checkPlatform } from "../../src/platform/check";
import { Parts } from "../../src/platform/parts";
import { reviewFiles } from "../../src/review/files/review-files";
import { parseGate } from "../../src/review/gates";
import { reviewMarkdown } from "../../src/review/markdown";
import { folderWith } from "../support/files";
import { repositoryWith } from "../support/git";
import { CLI, execute } from "../support/process";

const H100 = { model: "H100-80GB", count: 8 };
const BASE = {
  name: "acme",
  clusters: {
    train: {
      existing: { context: "train" },
      bundle: "1.1.0",
      pools: {
        h100: { nodes: ["dgx-[001-018]"], gpu: H100 },
        notebooks: { nodes: ["dgx-019"], gpu: H100, sharing: { mig: { "1g.10gb": 7 } } },
      },
    },
  },
  projects: {
    rl: { members: { admins: ["group:rl"] }, clusters: { train: { "nvidia.com/gpu": 64 } } },
    interns: { clusters: { train: { "nvidia.com/mig-1g.10gb": 8 } } },
  },
};
const GATES = ["data", "clusters", "pools", "access", "disruption", "gpu-loss=0"].map(parseGate);

function declared(data) {
  const checked = checkPlatform(JSON.parse(JSON.stringify(data)), Date.now(), { withDeclarations: true });
  assert.deepEqual(
    checked.problems.filter(({ severity }) => severity === "error"),
    [],
  );
  return declaredPlatform(checked);
}
const without = (data, section, ...names) => ({
  ...data,
  [section]: Object.fromEntries(Object.entries(data[section]).filter(([name]) => !names.includes(name))),
});
const between = (old, next, allowed) => reviewFiles(declared(old), declared(next), GATES, allowed);
const diffOf = (change, allowed) => between(BASE, merge(BASE, change), allowed);
const trippedBy = (review) => review.tripped.map(({ gate, ids }) => `${gate} ${ids}`);
const pools = (pools) => ({ clusters: { train: { pools } } });

describe("a review of two files", () => {
  it("finds no change in the order of a list of members", () => {
    const members = (...admins) => merge(BASE, { projects: { rl: { members: { admins } } } });
    assert.deepEqual(between(members("user:a", "user:b"), members("user:b", "user:a")).changed, []);
  });

  it("follows a node into a MIG pool, and names only the projects that could run on it", () => {
    const review = diffOf(pools({ h100: { nodes: ["dgx-[001-017]"] }, notebooks: { nodes: ["dgx-[018-019]"] } }));
    const effect =
      "dgx-018 moves from pool h100 to pool notebooks. The MIG layout changes, which evicts every GPU pod there.";
    assert.deepEqual(review.disruptive, [{ id: "pool/train/notebooks", effect, projects: ["rl"] }]);
    assert.deepEqual(trippedBy(review), ["disruption pool/train/notebooks"]);
  });

  it("takes no node for lost that a selector may find, and says that it cannot tell", () => {
    const next = structuredClone(BASE);
    next.clusters.train.pools.h100 = { selector: { group: "h100" }, size: 18, gpu: H100 };
    const review = between(BASE, next);
    assert.deepEqual(review.disruptive, []);
    assert.match(review.needsPreview.at(-1), /Which nodes the selector of pool\/train\/h100 finds/);
  });

  it("names only those with slices when a MIG layout changes", () => {
    const [{ projects }] = diffOf(pools({ notebooks: { sharing: { mig: { "1g.10gb": 5 } } } })).disruptive;
    assert.deepEqual(projects, ["interns"]);
  });

  it("tells of admins, privileges and opened walls, which trip the gate unless they are allowed", () => {
    const change = {
      projects: { rl: { members: { admins: ["group:everyone"] }, podSecurity: "privileged", networkIsolation: false } },
    };
    assert.deepEqual(
      diffOf(change).access.map(({ change, widens }) => [change, widens]),
      [
        ["members.admins gains group:everyone and loses group:rl", true],
        ["networkIsolation is set to false", true],
        ["podSecurity is set to privileged", true],
      ],
    );
    assert.deepEqual(
      [trippedBy(diffOf(change)), trippedBy(diffOf(change, ["project/rl"]))],
      [["access project/rl"], []],
    );
    assert.deepEqual(
      trippedBy(between(merge(BASE, change), merge(BASE, { projects: { rl: { members: { admins: [] } } } }))),
      ["disruption project/rl"],
    );
  });

  it("lets a team's editors pass the gate, but not everyone who can log in", () => {
    const editors = (member) => trippedBy(diffOf({ projects: { rl: { members: { editors: [member] } } } }));
    assert.deepEqual([editors("group:ml"), editors("group:system:authenticated")], [[], ["access project/rl"]]);
  });

  it("names a new team with its grant", () => {
    const review = diffOf({ projects: { speech: { clusters: { train: { "nvidia.com/gpu": 8 } } } } });
    assert.deepEqual([review.added, review.tripped], [["project/speech"], []]);
    assert.match(
      reviewMarkdown(review),
      /Who gets what\n\n- `project\/speech`: clusters.train.nvidia.com\/gpu is set to 8/,
    );
  });

  it("takes a rename for no loss, and one without renamedFrom for the loss of data", () => {
    const renamed = (more) =>
      between(BASE, merge(without(BASE, "projects", "rl"), { projects: { agents: { ...BASE.projects.rl, ...more } } }));
    assert.deepEqual(renamed({ renamedFrom: "rl" }).destructive, []);
    assert.ok(trippedBy(renamed()).includes("data project/rl"));
  });

  it("prints no chart value, and keeps users' text from becoming markup", () => {
    const review = diffOf({
      clusters: { train: { apps: { "gpu-operator": { values: { licenseText: "hunter2" } } } } },
      projects: { rl: { members: { editors: ["user:<b>@octocat"] } } },
    });
    assert.doesNotMatch(JSON.stringify(review), /hunter2/);
    assert.match(reviewMarkdown(review), /apps.gpu-operator.values is set/);
    assert.doesNotMatch(reviewMarkdown(review), /<b>|@octocat/);
  });
});

describe("the parts that a change touches", () => {
  const SPLIT = merge(BASE, { parts: { base: ["clusters"], team: { holds: ["projects"], per: "entry" } } });
  const partsOf = (change) => between(SPLIT, merge(SPLIT, change)).parts;
  const EDGE = { clusters: { edge: { existing: { context: "edge" } } }, projects: { rl: { clusters: { edge: {} } } } };

  it("are a project's own, or a cluster's and then its tenants'", () => {
    assert.deepEqual(partsOf({}), []);
    assert.deepEqual(partsOf({ projects: { rl: { tags: { a: "b" } } } }), ["team-rl"]);
    assert.deepEqual(partsOf(pools({ h100: { nodes: ["dgx-[001-010]"] } })), ["base", "team-interns", "team-rl"]);
    assert.equal(diffOf({}).parts, null);
  });

  it("have the tenants leave before their cluster goes", () => {
    assert.deepEqual(
      [partsOf(EDGE), between(merge(SPLIT, EDGE), SPLIT).parts],
      [
        ["base", "team-rl"],
        ["team-rl", "base"],
      ],
    );
  });

  it("say when no order works", () => {
    const other = {
      clusters: { cloud: { existing: { context: "cloud" } } },
      projects: { rl: { clusters: { cloud: {} } } },
    };
    assert.match(between(merge(SPLIT, EDGE), merge(SPLIT, other)).needsPreview.at(-1), /make this two changes/);
  });

  it("include one that has lost its last entry, which a program still accepts", () => {
    const next = without(SPLIT, "projects", "rl");
    assert.deepEqual(between(SPLIT, next).parts, ["team-rl"]);
    assert.deepEqual(
      ["team-rl", "teams"].map((part) => new Parts(next).isKnown(part)),
      [true, false],
    );
  });

  it("count an entry that moves as destroyed, with its former part first", () => {
    const review = between(SPLIT, merge(SPLIT, { parts: { alone: ["projects.rl"] } }));
    assert.deepEqual(
      [review.parts, review.destructive[0].cause],
      [["team-rl", "alone"], "it moves from part team-rl to alone"],
    );
    assert.ok(trippedBy(review).includes("data project/rl"));
  });

  it("by shards stay the same for every project when another is added or it is renamed", () => {
    const holders = (projects) => {
      const parts = new Parts({ name: "p", parts: { t: { holds: ["projects"], shards: 20 } }, projects });
      return Object.keys(projects).map((name) => parts.holderOf("projects", name));
    };
    // Users' stacks hold their projects by these.
    assert.deepEqual(holders({ rl: {}, interns: {} }), ["t-4", "t-11"]);
    assert.deepEqual(holders({ agents: { renamedFrom: "rl" }, interns: {}, a: {} }).slice(0, 2), ["t-4", "t-11"]);
  });

  it("cannot come from two rules, or from a rule of two kinds", () => {
    const parts = { t: { holds: ["projects"], shards: 2, per: "entry" }, "t-1": ["clusters"] };
    const messages = checkPlatform({ ...BASE, parts })
      .problems.map(({ message }) => message)
      .join(" ");
    assert.match(messages, /shards or per, not both.*The rule "t" makes parts of such names/);
  });
});

describe("gpu-platform diff", function () {
  this.timeout(30_000);
  /** With no Pulumi, kubeconfig or login. */
  const diff = (cwd, ...args) =>
    execute(process.execPath, [CLI, "diff", ...args], { cwd, env: { PATH: "/usr/bin:/bin", HOME: cwd } });
  const files = () => ({
    "base.yaml": stringify(
      merge(BASE, { clusters: { train: { apps: { extras: { manifest: "./extras", namespace: "default" } } } } }),
    ),
    "extras/map.yaml": "{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }",
    "env/prod.yaml": "extends: [../base.yaml, teams/*.yaml]",
    "env/teams/a.yaml": "projects: { a: { clusters: { train: {} } } }",
  });

  it("compares a file with a revision, with its overlays and local manifests, and leaves the repository as it was", async () => {
    const { folder, git, edit } = repositoryWith(files());
    const changed = async () =>
      JSON.parse((await diff(join(folder, "env"), "--base", "main", "prod.yaml", "--json")).stdout).changed;
    assert.deepEqual(await changed(), []);
    edit({
      "env/teams/b.yaml": "projects: { b: {} }",
      "extras/map.yaml": "{ apiVersion: v1, kind: ConfigMap, metadata: { name: b } }",
    });
    git("add", "env");
    const status = git("status", "--porcelain");
    assert.deepEqual(await changed(), ["bundle/train", "project/b"]);
    assert.equal(git("status", "--porcelain"), status);
  });

  it("takes a file that the revision lacks for new, and reviews the mending of a broken one", async () => {
    const { folder, edit } = repositoryWith({
      "broken.yaml": stringify(merge(BASE, { projects: { rl: { podSecurity: "none" } } })),
    });
    edit({ "new.yaml": stringify(BASE), "broken.yaml": stringify(BASE) });
    assert.match((await diff(folder, "--base", "main", "new.yaml")).stdout, /New: `bundle\/train`/);
    assert.match((await diff(folder, "--base", "main", "broken.yaml")).stdout, /The former file has 1 error/);
  });

  it("says what is wrong with its input", async () => {
    const [{ folder }, plain] = [
      repositoryWith(files()),
      folderWith({ "p.yaml": stringify(BASE), "bad.yaml": "nme: x" }),
    ];
    for (const [cwd, args, code, message] of [
      [folder, ["--base", "--output=x", "base.yaml"], 1, /has no revision "--output=x". Fetch it/],
      [plain, ["--base", "main", "p.yaml"], 1, /is in no git repository/],
      [plain, ["gone.yaml", "p.yaml"], 1, /"gone.yaml" does not exist/],
      [plain, ["p.yaml", "bad.yaml"], 1, /bad.yaml:1/],
      [plain, ["p.yaml"], 2, /give two files, or --base and one/],
    ]) {
      const result = await diff(cwd, ...args);
      assert.deepEqual([result.code, message.test(result.output)], [code, true], result.output);
    }
  });

  it("prints what the README shows", async () => {
    const readme = readFileSync(join(ROOT, "README.md"), "utf8");
    const [, args] = /^npm run -s diff -- (.*)$/m.exec(readme);
    const { code, stdout } = await diff(ROOT, ...args.split(" "));
    const shown = readme.match(/^> (###|-) .*/gm).map((line) => line.slice(2));
    assert.deepEqual([code, shown.filter((line) => !stdout.includes(line))], [3, []]);
  });
});
