import assert from "node:assert/strict";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gt } from "semver";
import { ROOT } from "../../lab/paths";
import { run, shellQuoted } from "../../lab/shell";
import { pinnedTool } from "../../lab/tools/conda";
import manifest from "../../package.json";
import { Consumer } from "../support/consumer";
import { folderWith } from "../support/files";
import { lab } from "../support/lab";
import { ownAzure } from "../support/own-azure";
import { ownCluster } from "../support/own-cluster";
import { README_BLOCKS, readmeBlocks, readmeCommands } from "../support/readme";

const CLOUD_SDKS = ["@pulumi/azure-native", "@pulumi/openstack", "@pulumi/random"];

const ON_CLOUDS = `
import { Network, Region } from "pulumi-gpu-platform";
import type { AzureTransforms } from "pulumi-gpu-platform/azure";
import type { OpenStackTransforms } from "pulumi-gpu-platform/openstack";

const cloud: AzureTransforms = { virtualNetwork: (args) => void (args.flowTimeoutInMinutes = 7) };
const region = new Region("weu", { azure: { location: "westeurope" } });
new Network("core", { region, cidr: "10.20.0.0/22", transform: { cloud } });

// @ts-expect-error: the SDK's own types reach the transform.
export const misspelt: OpenStackTransforms = { server: (args) => void (args.stopBeforeDestory = true) };
`;

/** The checkout as it is now, with what is not committed yet. */
async function repositoryOfCheckout() {
  const folder = folderWith();
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
  const git = (...args) =>
    run("git", [...identity, `--git-dir=${folder}`, `--work-tree=${ROOT}`, ...args], { cwd: ROOT });
  await run("git", ["init", "--bare", folder]);
  await git("add", "--all");
  await git("commit", "--message=checkout");
  return `git+${pathToFileURL(folder)}`;
}

describe("the package, in a project outside the checkout", () => {
  const cluster = ownCluster(["train"], ["gpu-1", "gpu-2", "gpu-3"]);
  const useMirror = ({ folder }, file) =>
    appendFileSync(join(folder, file), `mirror: ${lab.env.GPU_PLATFORM_MIRROR}\n`);
  const pooled = () => cluster.kubectl.names("nodes -l gpu-platform/pool");
  const quotaIn = async (namespace) => (await cluster.kubectl.get(`quota -n ${namespace}`)).items[0].spec.hard;

  async function destroy(user, namespace) {
    await user.type("pulumi destroy");
    assert.deepEqual(await pooled(), []);
    assert.ok(!(await cluster.kubectl.names("namespaces")).includes(namespace));
  }

  describe("from npm pack, as CommonJS, with no cloud SDK", () => {
    let user, printed;

    it("installs, and init writes a project with a schema that the editor finds", async () => {
      user = new Consumer({ "package.json": "{}" }, cluster.env);
      const packed = folderWith();
      await user.type(`npm pack ${shellQuoted(ROOT)} --pack-destination ${packed} && npm install ${packed}/*.tgz`);
      assert.deepEqual(
        CLOUD_SDKS.filter((name) => existsSync(join(user.folder, "node_modules", name))),
        [],
      );
      assert.equal((await user.attempt("npx --no gpu-platform init --location westeurope")).code, 2);
      printed = await user.type("npx --no gpu-platform init --context train --nodes gpu-1,gpu-2 --gpu L4");
      const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(user.folder, "dev.yaml"), "utf8"));
      assert.ok(existsSync(join(user.folder, schema)));
    });

    it("asks for itself, in a further project, from where it came", async () => {
      await user.type("npx --no gpu-platform init ../further");
      const further = join(user.folder, "../further");
      const source = JSON.parse(readFileSync(join(further, "package.json"), "utf8")).dependencies[manifest.name];
      assert.match(source, /^file:.*\.tgz$/);
      assert.ok(existsSync(join(further, source.slice("file:".length))));
    });

    it("deploys with the commands that init printed", async () => {
      useMirror(user, "dev.yaml");
      await user.type(printed.split("Next:")[1]);
      assert.deepEqual(await pooled(), ["gpu-1", "gpu-2"]);
      assert.equal((await quotaIn("team"))["requests.nvidia.com/gpu"], "1");
    });

    it("passes a strict tsc that checks the declarations too", () => user.type("npx --no -- tsc --skipLibCheck false"));

    it("names the SDK that a region lacks", async () => {
      const region = 'new (require("pulumi-gpu-platform").Region)("weu", { azure: { location: "westeurope" } })';
      assert.match((await user.attempt(`node -e '${region}'`)).output, /Run `npm install @pulumi\/azure-native`/);
    });

    it("is destroyed", () => destroy(user, "team"));
  });

  describe("from a git URL, as an ES module, on Node 22 with the newest SDKs, running the README", () => {
    let user, arm;

    it("installs, and passes a strict tsc", async () => {
      const azure = await ownAzure(cluster);
      const files = {
        "package.json": '{ "type": "module" }',
        "tsconfig.json": readFileSync(join(ROOT, "examples/components/tsconfig.json")),
        "Pulumi.yaml": "name: readme\nruntime: nodejs\nmain: index.ts\n",
        "platform.yaml": readmeBlocks("yaml").join("\n"),
        "index.ts": [...readmeBlocks("ts"), ON_CLOUDS].join("\n"),
      };
      arm = azure.arm;
      user = new Consumer(files, { ...cluster.env, ...azure.env }, [dirname(await pinnedTool("node"))]);
      await user.type(`npm install ${await repositoryOfCheckout()} ${CLOUD_SDKS.join(" ")} typescript@5 ts-node`);
      assert.match(await user.type("node --version"), /^v22\./);
      assert.ok(gt(user.versionOf("@pulumi/pulumi"), manifest.devDependencies["@pulumi/pulumi"]));
      await user.type("npx --no -- tsc");
    });

    it("deploys", async () => {
      useMirror(user, "platform.yaml");
      await user.type("npx --no gpu-platform check platform.yaml && pulumi stack init dev && pulumi up");
      assert.deepEqual(await pooled(), ["gpu-1", "gpu-2", "gpu-3"]);
      assert.equal((await quotaIn("vision"))["requests.nvidia.com/mig-1g.10gb"], "4");
      assert.equal(arm.list().find(({ type }) => type === "VirtualNetwork").inputs.flowTimeoutInMinutes, 7);
    });

    it("leaves no block or command of the README untried", async () => {
      // graph.test.ts holds the picture against the command.
      const tried = ["yaml", "ts", "sh", "mermaid"];
      assert.deepEqual(
        README_BLOCKS.filter(({ language }) => !tried.includes(language)),
        [],
      );
      for (const command of readmeCommands()) {
        const [, script] = /^npm (?:run |(?=start|stop|test))(\S+)$/.exec(command) ?? [];
        // start.test.ts runs the first two, and this run is one of the others.
        if (script)
          assert.ok(["start", "stop", "test", "test:unit"].includes(script) && manifest.scripts[script], command);
        // As above, from a repository of this machine.
        else if (/^npm install \S*pulumi-gpu-platform\S*$/.test(command)) continue;
        else await user.type(/ init\b/.test(command) ? `cd "$(mktemp -d ./new.XXXX)" && ${command}` : command);
      }
    });

    it("is destroyed", async () => {
      await destroy(user, "vision");
      assert.deepEqual(arm.list(), []);
    });
  });
});
