import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";
import { lab } from "../support/lab";
import { admin, adminAuth, neutron } from "../support/openstack";
import { ProjectStack, projectWith } from "../support/project";

export const ENVIRONMENTS = readdirSync(join(ROOT, "stacks")).flatMap(
  (file) => /^Pulumi\.(.+)\.yaml$/.exec(file)?.[1] ?? [],
);

/** The root project's own program and stack config, on this platform. */
export async function stackOf(environment, platform, env = {}) {
  const folder = projectWith({ "Pulumi.yaml": "Pulumi.yaml", "tsconfig.json": "tsconfig.json", stacks: "stacks" });
  const stack = await ProjectStack.in(folder, env, environment);
  for (const [, key] of JSON.stringify(platform).matchAll(/\{"secret":"(.+?)"\}/g))
    await stack.setSecret(key, "redacted");
  return stack.write(`stacks/${environment}.yaml`, JSON.stringify(platform));
}

/** Of a preview. Where that fails, its errors are told without the megabytes around them. */
export async function stepsOf(stack) {
  const { code, stdout, output } = await stack.start(["preview", "--json", "--show-sames"]).done;
  assert.ok(stdout.startsWith("{"), output);
  const { steps, diagnostics = [] } = JSON.parse(stdout);
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  assert.equal(code, 0, errors.join(""));
  return steps;
}

/** The steps of a preview that replace or delete. */
export const harmfulSteps = (steps) =>
  steps
    .filter(({ op }) => !["same", "update", "create", "read"].includes(op))
    .map(({ op, urn, replaceReasons = [] }) => `${op} ${urn} ${replaceReasons}`);

export const usesOpenStack = ({ regions = {} }) => Object.values(regions).some(({ openstack }) => openstack);

/** The nodes that each context's cluster must have. */
export const existingClustersOf = ({ clusters = {} }) =>
  Object.values(clusters)
    .filter(({ existing }) => existing)
    .map(({ existing, pools = {} }) => [existing.context, Object.values(pools).flatMap(({ nodes }) => nodes)]);

/** What differs from lab to lab, and was there before the stack. */
export async function labFacts(platform) {
  const mirror = ["mirror", new URL(lab.env.GPU_PLATFORM_MIRROR).host];
  if (!usesOpenStack(platform)) return [mirror];
  const ids = (kind, all) => all.map(({ name, id }) => [`${kind} ${name}`, id]);
  return [
    mirror,
    ["keystone", new URL(adminAuth().auth_url).host],
    ["project", (await admin().session()).project.id],
    ...ids("network", await neutron("networks", { "router:external": "true" })),
    ...ids("role", await admin().list("Keystone", "/roles")),
    ...ids("image", await admin().list("Glance", "/images", { limit: "200" })),
  ];
}
