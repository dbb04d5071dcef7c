// npm run test:install. It is not part of CI: it is slow, and the newest SDKs change from day to day.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gt, minVersion } from "semver";
import { shellQuoted } from "../../lab/shell";
import { pinnedTool } from "../../lab/tools/conda";
import { devDependencies, peerDependencies } from "../../package.json";
import { ownAzure } from "../support/own-azure";
import { CLI } from "../support/process";
import { Consumer } from "./consumer";
import { deployReadme, deployStarter, INIT_OPTIONS, readmeProject, usersCluster } from "./deployments";
import { CLOUD_SDKS, gitUrl, packedFile } from "./sources";

const SDKS = ["@pulumi/pulumi", "@pulumi/kubernetes"];
const COMPILER = "typescript@5 ts-node";
const ON_CLOUDS = `
import { Network, type PlatformTransforms, Region } from "pulumi-gpu-platform";
import type { AzureTransforms } from "pulumi-gpu-platform/azure";
import type { OpenStackTransforms } from "pulumi-gpu-platform/openstack";

const cloud: AzureTransforms = { virtualNetwork: (args) => void (args.flowTimeoutInMinutes = 7) };
const region = new Region("weu", { azure: { location: "westeurope" } });
new Network("core", { region, cidr: "10.20.0.0/22", transform: { cloud } });

// Inline, under the cloud's own key.
new Network("side", { region, cidr: "10.30.0.0/22", transform: { azure: { subnet: (args) => void args.addressPrefix } } });

// As a program written before outputs were taken reads a platform's arguments.
export const transform: PlatformTransforms = {
  project: (args) => void [args.tags?.team?.toUpperCase(), args.members?.admins?.[0]?.trim(), args.clusters?.train?.cluster.valueOf()],
  cluster: (args) => void args.existing?.context,
};

// @ts-expect-error: the SDK's own types reach the transform.
export const misspelt: OpenStackTransforms = { server: (args) => void (args.stopBeforeDestory = true) };
`;

const PACKAGE_MANAGERS = [
  ["pnpm@10", "pnpm add", {}],
  [
    "yarn@1",
    "yarn add --ignore-scripts --registry $YARN_NPM_REGISTRY_SERVER",
    {
      ".yarnrc": "disable-self-update-check true\n",
      "package.json": JSON.stringify({ resolutions: { [SDKS[0]]: devDependencies[SDKS[0]] } }),
    },
  ],
  [
    "@yarnpkg/cli-dist@4",
    "yarn add",
    { "yarn.lock": "", ".yarnrc.yml": "nodeLinker: node-modules\nenableScripts: false\n" },
  ],
];
const YARN_IN_TESTS = { YARN_ENABLE_TELEMETRY: "false" };

const showVersions = (user, names) =>
  console.log(`      ${names.map((name) => `${name} ${user.versionOf(name)}`).join(", ")}`);

describe("the package, outside the checkout", () => {
  const cluster = usersCluster();

  describe("from a git URL, on Node 22, with the newest SDKs of all clouds", () => {
    let user, azure;

    before(async () => {
      azure = await ownAzure(cluster);
      user = Consumer.start({ ...cluster.env, ...azure.env }, [dirname(await pinnedTool("node"))]);
      assert.match(await user.type("node --version"), /^v22\./);
      await user.withScripts().type(`npm install ${await gitUrl()} ${CLOUD_SDKS.join(" ")} ${COMPILER}`);
      assert.ok(gt(user.versionOf("@pulumi/pulumi"), devDependencies["@pulumi/pulumi"]));
      showVersions(user, [...SDKS, ...CLOUD_SDKS]);
    });

    for (const type of ["commonjs", "module"]) {
      it(`passes a strict tsc, deploys, is reviewed and destroyed, as ${type}`, async () => {
        const project = readmeProject(user, type, ON_CLOUDS);
        await project.type("npx --no -- tsc");
        await deployReadme(project, cluster, async () => {
          const network = azure.arm.list().find((it) => it.inputs.flowTimeoutInMinutes);
          assert.equal(network.inputs.flowTimeoutInMinutes, 7);
          assert.match(await project.type("npx --no gpu-platform review --stack dev"), /: no changes/);
        });
        assert.deepEqual(azure.arm.list(), []);
      });
    }
  });

  it("deploys from the packed file with the oldest SDKs that it allows, and passes a tsc that checks its declarations", async () => {
    const user = Consumer.start(cluster.env);
    const oldest = SDKS.map((name) => `${name}@~${minVersion(peerDependencies[name])}`);
    await user.type(`npm install ${await packedFile()} ${oldest.join(" ")} ${COMPILER}`);
    showVersions(user, SDKS);
    const project = readmeProject(user, "commonjs");
    await project.type("npx --no -- tsc --skipLibCheck false");
    await deployReadme(project, cluster);
  });

  for (const [manager, add, files] of PACKAGE_MANAGERS) {
    it(`deploys, refreshes and destroys from the packed file, installed by ${manager}`, async () => {
      const tools = Consumer.start({});
      await tools.type(`npm install ${manager}`);
      const registry = (await tools.type("npm config get registry")).trim();
      const env = { ...cluster.env, YARN_NPM_REGISTRY_SERVER: registry, ...YARN_IN_TESTS };
      const user = readmeProject(Consumer.start(env, [join(tools.folder, "node_modules/.bin")]), "commonjs");
      for (const [file, text] of Object.entries(files)) writeFileSync(join(user.folder, file), text);
      const sdks = SDKS.map((name) => `${name}@${devDependencies[name]}`);
      await user.type(
        `${add} pulumi-gpu-platform@file:${await packedFile()} ${sdks.join(" ")} ${COMPILER} @types/node@20`,
      );
      await user.type("node_modules/.bin/tsc");
      await deployReadme(user, cluster, () => user.type("pulumi refresh"));
    });
  }

  it("deploys a project that the checkout's own init wrote, which links the checkout", async () => {
    const user = Consumer.start(cluster.env);
    const command = `node ${shellQuoted(CLI)} init ${INIT_OPTIONS}`;
    await deployStarter(user, cluster, await user.type(command));
  });
});
