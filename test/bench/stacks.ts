/** 200 projects on the lab: with the library, in one stack and in parts; by hand with Pulumi; and with OpenTofu. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pinnedTool } from "../../lab/tools/conda";
import { groupBy, mapValues, merge } from "../../src/base/data";
import { sum } from "../../src/base/numbers";
import { Parts } from "../../src/platform/parts";
import { folderWith } from "../support/files";
import { alpha } from "../support/kubectl";
import { lab, startSharedLab, stopSharedLab } from "../support/lab";
import { CLI } from "../support/process";
import { TestStack } from "../support/stack";
import { PROJECTS, tenants } from "./fleet";
import { cost, ratio, sideBySide, timeRatio } from "./measure";

const [ROUNDS, SHARDS] = [3, 20];
const SPLIT = {
  ...tenants("split"),
  parts: { clusters: ["clusters"], tenants: { holds: ["projects"], shards: SHARDS } },
};

const beside = (file) => readFileSync(join(__dirname, file), "utf8");
const inFolderOf = (stack, ...words) => ({
  words,
  cwd: stack.folder,
  env: { ...lab.env, PULUMI_SKIP_CHECKPOINTS: "false" },
});
const pulumi = (stack, ...words) => inFolderOf(stack, "pulumi", "--non-interactive", ...words);
const command = (stack, ...words) => inFolderOf(stack, process.execPath, CLI, ...words);
const firstUp = (stack) => cost(pulumi(stack, "up", "--yes", "--skip-preview"));

const total = (costs) => ({
  seconds: sum(costs.map((it) => it.seconds)),
  megabytes: Math.max(...costs.map((it) => it.megabytes)),
});

const flatStack = async (projects, more = "") =>
  (await TestStack.ofProgram(beside("flat.js") + more)).write("projects.json", JSON.stringify(projects));

/** The same shards without the library. */
async function flatUpInParts() {
  const [parts, costs] = [new Parts(SPLIT), []];
  for (const projects of groupBy(Object.keys(SPLIT.projects), (it) => parts.holderOf("projects", it)).values())
    costs.push(await firstUp(await flatStack(projects.map((it) => it.replace("split", "flat")))));
  return total(costs);
}

async function upInParts() {
  const [stacks, costs] = [{}, []];
  for (const part of new Parts(SPLIT).inOrder()) {
    const program = `
      const { StackReference } = require("@pulumi/pulumi");
      const { Platform } = require("pulumi-gpu-platform");
      const outputsOf = () => new StackReference("organization/test/${stacks.clusters?.name}").getOutput("partOutputs");
      exports.partOutputs = new Platform("platform", { file: "platform.yaml", part: "${part}", outputsOf }).partOutputs;`;
    stacks[part] = await TestStack.ofPlatform(SPLIT, program);
    costs.push(await firstUp(stacks[part]));
  }
  return { stacks, ...total(costs) };
}

async function openTofu() {
  const [program, provider] = [await pinnedTool("tofu"), await pinnedTool("terraform-provider-kubernetes")];
  const cwd = folderWith({
    "main.tf": beside("main.tf"),
    "offline.tfrc": `provider_installation {\n  filesystem_mirror { path = "${join(dirname(provider), "../plugins")}" }\n}`,
  });
  const env = { ...lab.env, TF_CLI_CONFIG_FILE: "offline.tfrc", TF_VAR_kubeconfig: lab.env.KUBECONFIG };
  const tofu = (...words) => ({ words: [program, ...words], cwd, env });
  await cost(tofu("init"));
  return tofu;
}

/** Only the library has admission policies, which read these. */
const withoutAdmissionLabels = (labels = {}) =>
  Object.entries(labels).filter(([key]) => !/\.gpu-platform\/|\/policies$/.test(key));

/** A comparison means nothing unless every side made the same objects. */
async function assertSameObjects(prefixes) {
  const { items } = await alpha.get("namespaces,resourcequotas,limitranges,networkpolicies,rolebindings -A");
  const madeBy = (prefix) =>
    items
      .filter(({ metadata }) => (metadata.namespace ?? metadata.name).startsWith(prefix))
      .map(({ kind, metadata: { name, namespace, labels }, spec, roleRef, subjects }) =>
        JSON.stringify([
          kind,
          namespace,
          name,
          withoutAdmissionLabels(labels),
          spec,
          roleRef,
          subjects?.map((it) => it.name),
        ]).replaceAll(prefix, ""),
      )
      .sort();
  assert.equal(madeBy(prefixes[0]).length, PROJECTS * 6);
  for (const prefix of prefixes) assert.deepEqual(madeBy(prefix), madeBy(prefixes[0]));
}

/** Both sides refresh, and each round raises the one project's CPU quota once more. */
async function changingOne(stacks, tofu) {
  const part = new Parts(SPLIT).holderOf("projects", "split0");
  const stack = stacks[part];
  const setQuota = (round) => {
    stack.write("old.yaml", readFileSync(join(stack.folder, "platform.yaml")));
    stack.declare(merge(SPLIT, { projects: { split0: { clusters: { alpha: { cpu: 33 + round } } } } }));
    writeFileSync(join(tofu().cwd, "terraform.tfvars"), `cpu = "${33 + round}"`);
  };
  const commands = {
    diff: command(stack, "diff", "--json", "old.yaml", "platform.yaml"),
    parseOnly: inFolderOf(stack, process.execPath, join(__dirname, "parse-only.js"), "old.yaml", "platform.yaml"),
    review: { ...command(stack, "review", "--stack", stack.name, "--refresh", "--fail-on", "changes"), exitCodes: [3] },
    plan: { ...tofu("plan", "-detailed-exitcode"), exitCodes: [2] },
    up: pulumi(stack, "up", "--refresh", "--yes", "--skip-preview"),
    apply: tofu("apply", "-auto-approve"),
  };
  const costs = await sideBySide(ROUNDS, commands, setQuota);
  assert.deepEqual(JSON.parse((await cost(commands.diff)).output).parts, [part]);
  await assertSameObjects(["split", "tofu"]);
  return costs;
}

export async function inParts() {
  await startSharedLab(false, { alpha: ["split"] });
  const tofu = await openTofu();
  const [split, firstApply] = [await upInParts(), await cost(tofu("apply", "-auto-approve"))];
  const flat = await flatUpInParts();
  await assertSameObjects(["split", "flat"]);
  const { diff, parseOnly, review, plan, up, apply } = await changingOne(split.stacks, tofu);

  await stopSharedLab();
  return [
    timeRatio("`diff` of a change to one project, against `tofu plan`", diff, plan, 0.05),
    timeRatio("Floor: only loading its libraries and parsing both files", parseOnly, plan),
    timeRatio("`review --refresh` of the one part that it touches, against `tofu plan`", review, plan, 0.5),
    timeRatio("`up --refresh` of that part, against `tofu apply`", up, apply, 0.7),
    timeRatio(`First \`up\` of ${SHARDS + 1} parts, one after another, against \`tofu apply\``, split, firstApply, 2),
    timeRatio("Floor: the flat program in the same shards", flat, firstApply),
  ];
}

const named = (prefix) => Object.keys(tenants(prefix).projects);

export async function inOneStack() {
  await startSharedLab(false, { alpha: ["ours"] });
  const stacks = {
    ours: await TestStack.ofPlatform(tenants("ours")),
    flat: await flatStack(named("flat")),
    padded: await flatStack(named("padded"), beside("padding.js")),
  };
  for (const stack of Object.values(stacks)) await stack.up();
  const previews = (...flags) => mapValues(stacks, (it) => pulumi(it, "preview", "--expect-no-changes", ...flags));
  const [plain, fresh] = [await sideBySide(ROUNDS, previews()), await sideBySide(1, previews("--refresh"))];
  await assertSameObjects(["flat", "ours", "padded"]);
  const states = [await stacks.ours.resources(), await stacks.flat.resources()];
  await stopSharedLab();
  return [
    timeRatio("`preview` in one stack, against the flat program", plain.ours, plain.flat, 1.3),
    timeRatio("Floor: the flat program, with as many resources that do nothing", plain.padded, plain.flat),
    timeRatio("`preview --refresh`, against the flat program", fresh.ours, fresh.flat),
    ratio(
      "Resources, likewise",
      states.map((it) => it.length / 1000),
      undefined,
      "thousand",
    ),
    ratio(
      "State, likewise",
      states.map((it) => JSON.stringify(it).length / 1e6),
      undefined,
      "MB",
    ),
  ];
}

export async function firstUpInOneStack() {
  await startSharedLab(false, { alpha: ["ours"] });
  const flat = await firstUp(await flatStack(named("flat")));
  const ours = await firstUp(await TestStack.ofPlatform(tenants("ours")));
  await assertSameObjects(["flat", "ours"]);
  await stopSharedLab();
  return [timeRatio("First `up` in one stack, against the flat program", ours, flat)];
}
