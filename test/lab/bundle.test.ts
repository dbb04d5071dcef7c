import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { permissiveCrd } from "../../lab/charts/crds";
import { hollowChart } from "../../lab/charts/hollow";
import { serve } from "../../lab/charts/repository";
import { WEEKDAYS } from "../../src/base/time";
import { installed, removeCrds } from "../support/charts";
import { beta } from "../support/kubectl";
import { lifecycle } from "../support/lifecycle";
import { TestStack } from "../support/stack";
import { serveWithPrivateCa } from "../support/tls";

const PASSWORD = "repository-password";
const MANIFEST = "{ apiVersion: v1, kind: ConfigMap, metadata: { name: from-manifest }, data: { a: b } }";
const crd = (version) =>
  permissiveCrd("example.com/v1", "Widget", "widgets").replace('"annotations":{}', `"annotations":{"v":"${version}"}`);

/** A pod that no node takes keeps Helm waiting. */
const WAITING = `{{ if .Values.hang }}
{ apiVersion: v1, kind: Pod, metadata: { name: waiting }, spec: { nodeSelector: { none: none }, containers: [{ name: a, image: a }] } }
{{ end }}`;

const chart = (version) =>
  hollowChart("mine", version, {
    "values.yaml": "kept: 1\nchanged: 1",
    "crds/widget.yaml": crd(version),
    "templates/gadget.yaml": permissiveCrd("example.com/v1", "Gadget", "gadgets"),
    "templates/waiting.yaml": WAITING,
  });

describe("a bundle of the user's own, from a private repository", () => {
  let url, caFile;

  before(async () => {
    const content = serve({
      charts: { "/charts": ["1.0.0", "2.0.0", "3.0.0"].map(chart) },
      files: { "/v1/all.yaml": MANIFEST },
    });
    ({ url, caFile } = await serveWithPrivateCa((request, response) =>
      request.headers.authorization === `Basic ${btoa(`robot:${PASSWORD}`)}`
        ? content(request, response)
        : response.writeHead(401).end(),
    ));
  });
  after(() => removeCrds(beta));

  function platform(bundle, settings = {}) {
    const login = { username: "robot", password: { secret: "password" }, caFile, mirror: false };
    const sha256 = createHash("sha256").update(MANIFEST).digest("hex");
    const mine = {
      ...login,
      repository: `${url}/charts`,
      version: "1.0.0",
      values: { changed: 2 },
      secretValues: { "db.password": { secret: "password" } },
    };
    const bundles = {
      "5.0.0": { apps: { mine, plain: { ...login, manifest: `${url}/v1/all.yaml`, sha256, after: ["mine"] } } },
      "5.1.0": { basedOn: "5.0.0", apps: { mine: { version: "2.0.0" } } },
      "5.2.0": { basedOn: "5.0.0", apps: { mine: { version: "3.0.0" } } },
    };
    return { bundles, clusters: { beta: { existing: { context: "beta" }, bundle, ...settings } } };
  }
  const hanging = (more) => ({ apps: { mine: { values: { hang: true }, ...more } } });
  const withPassword = async (spec) => {
    const stack = await TestStack.ofPlatform(spec);
    await stack.setSecret("password", PASSWORD);
    return stack;
  };

  const killDuringInstall = (stack) => stack.kill(stack.startUp(), () => beta.get("pod waiting -n mine"));

  lifecycle(
    () => withPassword(platform("5.0.0")),
    (life) => {
      it("installs the chart with its values, and the manifest", async () => {
        assert.deepEqual(await installed(beta, "mine"), {
          version: "1.0.0",
          values: { kept: 1, changed: 2, db: { password: PASSWORD } },
        });
        assert.equal((await beta.get("configmap from-manifest")).data.a, "b");
        assert.ok(!(JSON.stringify(await life.stack.resources()) + life.stack.log).includes(PASSWORD));
      });

      it("upgrades a chart's CRDs with it", async () => {
        await life.stack.declare(platform("5.1.0")).up();
        assert.equal((await beta.get("crd widgets.example.com")).metadata.annotations.v, "2.0.0");
      });

      it("refuses a downgrade, a changed manifest and a missing external app at preview", async () => {
        await life.stack.declare(platform("5.0.0")).fails("preview", /runs bundle 5.1.0, and 5.0.0 is older/);
        await life.stack
          .declare(platform("5.1.0", { apps: { plain: { sha256: "0".repeat(64) } } }))
          .fails("preview", /has the checksum/);
        const theirs = { state: "external", repository: url, version: "1.0.0" };
        await life.stack
          .declare(platform("5.1.0", { apps: { theirs } }))
          .fails("preview", /theirs is marked external, but the cluster does not have it/);
      });

      it("does not delete CRDs that hold the user's objects", async () => {
        await beta.create({ apiVersion: "example.com/v1", kind: "Gadget", metadata: { name: "precious" } });
        const lost = /would delete its CRDs, and with them: Gadget\/default\/precious/;
        await life.stack.declare(platform("5.1.0", { apps: { mine: "off" } })).fails("up", lost);
        await life.stack.fails("destroy", lost);
        await beta.run("delete gadget precious");
      });

      it("recovers from an upgrade that failed", async () => {
        await life.stack.declare(platform("5.1.0", hanging({ timeout: "2s" }))).fails("up", /deadline|timed out/);
        await life.stack.declare(platform("5.1.0")).up();
        assert.equal((await installed(beta, "mine")).values.hang, undefined);
      });

      it("recovers from an upgrade that was killed", async () => {
        await killDuringInstall(life.stack.declare(platform("5.1.0", hanging())));
        await life.stack.declare(platform("5.1.0", { apps: { mine: { values: { kept: 2 } } } })).up();
        assert.equal((await installed(beta, "mine")).values.kept, 2);
      });

      it("moves up by itself inside its window, and stays there outside it", async function () {
        const windowAt = (time) => [
          { days: [WEEKDAYS[time.getUTCDay()]], start: time.getUTCHours(), end: time.getUTCHours() + 1 },
        ];
        // The hour may end during the first try.
        this.retries(1);
        life.stack.declare(platform("5.1.0", { autoUpgrade: windowAt(new Date()) }));
        const { versions } = JSON.parse((await life.stack.command("review", "--json")).stdout);
        await life.stack.up();
        assert.deepEqual(
          versions.map(({ what, from, to }) => `${what} ${from} ${to}`),
          ["bundle 5.1.0 5.2.0", "mine 2.0.0 3.0.0"],
        );
        assert.equal((await installed(beta, "mine")).version, "3.0.0");
        await life.stack.declare(platform("5.1.0", { autoUpgrade: windowAt(new Date(Date.now() + 86_400_000)) })).up();
        assert.equal((await installed(beta, "mine")).version, "3.0.0");
      });

      it("goes down when that is allowed", async () => {
        await life.stack.declare(platform("5.0.0", { allowDowngrade: true })).up();
        assert.equal((await installed(beta, "mine")).version, "1.0.0");
      });
    },
  );

  for (const [how, stop] of Object.entries({
    failed: (stack) =>
      stack.declare(platform("5.0.0", hanging({ timeout: "2s" }))).fails("up", /deadline|timed out|failed status/),
    "was killed": (stack) => killDuringInstall(stack.declare(platform("5.0.0", hanging()))),
  })) {
    it(`recovers from a first install that ${how}`, async () => {
      const stack = await withPassword({});
      await stop(stack);
      await stack.declare(platform("5.0.0")).up();
      assert.equal((await installed(beta, "mine")).values.hang, undefined);
      await stack.destroy();
    });
  }
});

describe("an app that someone else installed", () => {
  it("is refused at preview until it is marked external, and is then never touched", async () => {
    await beta.run("create deployment reloader --image=reloader");
    await beta.run("label deployment reloader app.kubernetes.io/name=reloader");
    const platform = (reloader) => ({
      clusters: { beta: { existing: { context: "beta" }, bundle: "1.0.0", apps: { reloader } } },
    });
    const stack = await TestStack.ofPlatform(platform("on"));
    await stack.fails("preview", /reloader is installed already.*apps: \{ reloader: external \}/);
    await stack.declare(platform("external")).up();
    assert.ok(!(await beta.names("namespaces")).includes("reloader"));
    await stack.destroy();
    await beta.run("delete deployment reloader --cascade=foreground");
  });
});
