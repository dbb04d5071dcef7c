import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../lab/paths";
import { Consumer } from "../install/consumer";
import { usersCluster } from "../install/deployments";
import { packedFile } from "../install/sources";
import { lab } from "../support/lab";

describe("examples/own-stack, from the packed file in an empty project", () => {
  const cluster = usersCluster();
  let user, previewed;
  const first = async (what) => (await cluster.kubectl.get(what)).items[0];
  const edit = (from, to) => writeFileSync(join(user.folder, "index.ts"), user.read("index.ts").replace(from, to));
  const settles = () => user.type("pulumi preview --diff --expect-no-changes");

  before(async () => {
    user = Consumer.start({ ...cluster.env, npm_config_prefer_offline: "true" });
    cpSync(join(ROOT, "examples/own-stack"), user.folder, { recursive: true });
    await user.type(`npm pkg delete dependencies.pulumi-gpu-platform && npm install ${await packedFile()}`);
  });

  it("passes a strict tsc, and its own test with no network and no kubeconfig", async () => {
    const output = await user.type("npx --no -- tsc && KUBECONFIG=none unshare --map-root-user --net npm test");
    assert.match(output, /3 passing/);
  });

  it("previews all its resources while the outputs are unknown", async () => {
    await user.type(`pulumi stack init dev && pulumi config set mirror ${lab.env.GPU_PLATFORM_MIRROR}
      pulumi config set --secret accessKey access && pulumi config set --secret secretKey secret`);
    const review = JSON.parse(await user.type("npx --no gpu-platform review --stack dev --json"));
    previewed = review.counts.create;
    assert.match(JSON.stringify(review.access), /backup.bucket is set to shared-\w+-backups/);
  });

  it("deploys its outputs through its own provider, and settles", async () => {
    await user.type("pulumi up");
    const { items: services } = await cluster.kubectl.get("services -A");
    const serviceOf = (name) => services.find(({ metadata }) => metadata.name.startsWith(`${name}-`));
    const { namespace } = serviceOf("nfs").metadata;
    assert.equal((await first("persistentvolumes")).spec.nfs.server, serviceOf("nfs").spec.clusterIP);
    const deployer = (await first("rolebindings -n vision")).subjects.find(({ kind }) => kind === "ServiceAccount");
    assert.deepEqual([deployer.namespace, /^deployer-/.test(deployer.name)], [namespace, true]);
    const values = JSON.stringify(await cluster.kubectl.get("configmaps -n velero"));
    assert.ok(values.includes(`${namespace}-backups`) && values.includes(serviceOf("s3").spec.clusterIP), values);
    assert.match(await user.type(`npx --no gpu-platform status --stack dev --tag deployer=${deployer.name}`), /vision/);

    const { resources } = JSON.parse(await user.type("pulumi stack export")).deployment;
    assert.equal(resources.filter(({ type }) => type === "pulumi:providers:kubernetes").length, 1);
    const isCounted = ({ external, urn }) => !external && !urn.includes("::default");
    assert.equal(previewed, resources.filter(isCounted).length);
    const { endpoint, resourceNames } = JSON.parse(await user.type("pulumi stack output --json"));
    assert.ok(cluster.kubeconfig.includes(endpoint) && endpoint.startsWith("https://"), endpoint);
    assert.deepEqual(resourceNames, ["nvidia.com/gpu"]);
    await settles();
  });

  it("keeps the volume when the output is written as plain text, and the objects when the provider becomes ours", async () => {
    const { metadata, spec } = await first("persistentvolumes");
    const before = user.read("index.ts");
    edit('server: addressOf("nfs", 2049)', `server: (addressOf("nfs", 2049), "${spec.nfs.server}")`);
    edit("{}, { providers: [provider] }", '{ existing: { context: "train" } }');
    const uids = async () =>
      [await first("persistentvolumes"), await first("quota -n vision")].map((it) => it.metadata.uid);
    const [, quota] = await uids();
    await user.type("pulumi up");
    assert.deepEqual(await uids(), [metadata.uid, quota]);
    writeFileSync(join(user.folder, "index.ts"), before);
    await user.type("pulumi up");
    assert.deepEqual(await uids(), [metadata.uid, quota]);
  });

  it("stops at an output that is not valid, and at credentials for another cluster than the provider's", async () => {
    const before = user.read("index.ts");
    const other = `{ provider, kubeconfig: "${lab.env.KUBECONFIG}", context: "gamma" }`;
    const slips = [
      [
        "serviceAccount:${namespace}",
        "${namespace}",
        /Project "vision", members.editors\[1]: The output's value is not valid/,
      ],
      [
        /$/,
        `new Project("stray", { clusters: { other: { cluster: ${other} } } });`,
        /its provider reaches another cluster/,
      ],
    ];
    for (const [from, to, message] of slips) {
      edit(from, to);
      const { code, output } = await user.attempt("pulumi preview");
      assert.notEqual(code, 0, output);
      assert.match(output, message);
      writeFileSync(join(user.folder, "index.ts"), before);
    }
  });

  it("is destroyed", async () => {
    await user.type("pulumi destroy");
    assert.deepEqual(await cluster.kubectl.names("persistentvolumes"), []);
    assert.deepEqual(await cluster.kubectl.names("nodes -l gpu-platform/pool"), []);
  });
});
