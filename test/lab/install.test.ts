// test/install/matrix.test.ts has the other sources, Nodes and SDKs.
import assert from "node:assert/strict";
import { name, scripts } from "../../package.json";
import { Consumer } from "../install/consumer";
import { deployReadme, deployStarter, INIT_OPTIONS, readmeProject, usersCluster } from "../install/deployments";
import { README_BLOCKS, readmeCommands } from "../install/readme";
import { CLOUD_SDKS, packedFile } from "../install/sources";

describe("the packed file, in an empty project with no cloud SDK", () => {
  const cluster = usersCluster();
  let user, readme;

  before(async () => {
    user = Consumer.start({ ...cluster.env, npm_config_prefer_offline: "true" });
    await user.type(`npm install ${await packedFile()}`);
    readme = readmeProject(user, "module");
  });

  it("deploys and destroys, as CommonJS, by the commands that init prints", async () => {
    await deployStarter(user, cluster, await user.type(`npx --no gpu-platform init ${INIT_OPTIONS}`));
    assert.deepEqual(
      CLOUD_SDKS.filter((sdk) => user.has(`node_modules/${sdk}`)),
      [],
    );
  });

  it("deploys and destroys the README's program, as an ES module", () => deployReadme(readme, cluster));

  it("leaves no other block or command of the README untried", async () => {
    // graph.test.ts holds the picture against the command.
    const untried = README_BLOCKS.filter(({ language }) => !["yaml", "ts", "sh", "mermaid"].includes(language));
    assert.deepEqual(untried, []);
    // diff.test.ts runs the one that is left out.
    for (const command of readmeCommands().filter((it) => !it.startsWith("npm run -s diff "))) {
      const [, script] = /^npm (?:run |(?=start|stop|test))(\S+)$/.exec(command) ?? [];
      // start.test.ts runs the first two, and this run is one of the others.
      if (script) assert.ok(["start", "stop", "test", "test:unit"].includes(script) && scripts[script], command);
      // An install is tried above, from a source on this machine.
      else if (command.startsWith("npm install")) assert.ok(command.includes(name), command);
      else await readme.type(/ init\b/.test(command) ? `cd "$(mktemp -d ./new.XXXX)" && ${command}` : command);
    }
  });

  it("asks for itself, in a further project, from where it came", async () => {
    await user.type("node_modules/.bin/gpu-platform init further");
    const [, file] = /^file:(.*\.tgz)$/.exec(JSON.parse(user.read("further/package.json")).dependencies[name]);
    assert.ok(user.has(`further/${file}`));
  });

  it("names the SDK that a region lacks", async () => {
    const region = `new (require("${name}").Region)("weu", { azure: { location: "westeurope" } })`;
    assert.match((await user.attempt(`node -e '${region}'`)).output, /Run `npm install @pulumi\/azure-native`/);
  });
});
