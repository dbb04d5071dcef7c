import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Consumer } from "../install/consumer";
import { usersCluster } from "../install/deployments";
import { blocksOf } from "../install/readme";
import { packedFile } from "../install/sources";
import { lab } from "../support/lab";

const AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "test"],
    [`GIT_${role}_EMAIL`, "test@example.com"],
  ]),
);

describe("the tutorial", () => {
  const cluster = usersCluster();

  it("runs as it is written, prints what it shows, and leaves the cluster as it was", async () => {
    const env = { ...cluster.env, ...AUTHOR, LIBRARY: await packedFile(), npm_config_prefer_offline: "true" };
    const [{ text: setUp }, ...steps] = blocksOf("docs/tutorial.md");
    const home = Consumer.start(env);
    await home.type(setUp);
    const user = new Consumer(join(home.folder, "platform"), home.env);
    // Unlike in a reader's run, the lab serves the charts.
    const file = join(user.folder, "dev.yaml");
    writeFileSync(file, `mirror: ${lab.env.GPU_PLATFORM_MIRROR}\n${readFileSync(file, "utf8")}`);

    let output = "";
    let transcript = "";
    for (const { language, text } of steps) {
      if (language === "sh") transcript += output = await user.type(text.replace("30m", "2m"));
      else for (const line of text.trim().split("\n")) assert.ok(output.includes(line), `${line}\n${output}`);
    }
    for (const node of ["gpu-1", "gpu-2"]) assert.match(transcript, RegExp(`hello-\\S+ +1/1 +Running .* ${node} `));
    assert.deepEqual(await cluster.kubectl.names("nodes -l gpu-platform/pool"), []);
    assert.deepEqual(await cluster.kubectl.names("namespaces -l gpu-platform/project"), []);
  });
});
