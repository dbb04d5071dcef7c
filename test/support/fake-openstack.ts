import { pretendEngine } from "./mocks";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as pulumi from "@pulumi/pulumi";
import { getMonitor, waitForRPCs } from "@pulumi/pulumi/runtime/settings";
import { getStore } from "@pulumi/pulumi/runtime/state";
import { OpenStackApi } from "../../clouds/openstack/client/api";
import { listen } from "../../lab/listen";
import { Platform } from "../../src";
import { answerOpenStack, OUTPUTS } from "../upgrade/golden/world";

/**
 * An OpenStack on loopback. `routes` maps "METHOD PATH" to a reply, a status, or a function of the request's body and
 * URL. `token` gets the login's identity, and returns fields of its token or a status.
 */
export async function fakeOpenStack(
  routes = {},
  { services = ["load-balancer"], token = (_identity): unknown => ({}) } = {},
) {
  const logIn = ({ auth }) => {
    const own = token(auth.identity);
    if (typeof own === "number") return own;
    const catalog = ["identity", "compute", "network", "image", ...services].map((type) => ({
      type,
      endpoints: [
        { interface: "internal", region_id: "one", url: `${origin}/internal/${type}` },
        { interface: "public", region_id: "one", url: `${origin}/${type}` },
      ],
    }));
    const project = { id: "ml", name: "ml", domain: { id: "default", name: "Default" } };
    const roles = ["member", "reader"].map((name) => ({ id: `${name}-id`, name }));
    const fields = { expires_at: "2999-01-01T00:00:00Z", user: { id: "ann" }, project, roles, catalog };
    return { token: { ...fields, ...(own as object) } };
  };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const url = new URL(request.url, origin);
      const route =
        { "POST /v3/auth/tokens": logIn, ...routes }[`${request.method} ${url.pathname}`] ??
        answerOpenStack(origin, url.pathname) ??
        404;
      const reply = typeof route === "function" ? route(body && JSON.parse(body), url) : route;
      const headers = { "content-type": "application/json", "x-subject-token": "token" };
      response.writeHead(typeof reply === "number" ? reply : 200, headers);
      response.end(JSON.stringify(typeof reply === "number" ? {} : reply));
    });
  });
  const origin = `http://${await listen(server.unref())}`;
  const access = { auth: { auth_url: `${origin}/v3`, username: "ann", password: "any", project_id: "ml" } };
  return { origin, access, api: OpenStackApi.connect(access) };
}

/** Declares one cluster on that cloud under Pulumi's mocks. The result gives the inputs of all resources of a kind. */
export async function declaredOn({ origin }, cluster) {
  const resources = [];
  const newResource = ({ type, name, inputs }) => {
    const kind = type.split(":").at(-1);
    resources.push({ kind, inputs });
    const outputs =
      kind === "RegionGate" ? { ...OUTPUTS.RegionGate(), projectId: "ml" } : OUTPUTS[kind]?.(inputs, name);
    return { id: name, state: { ...inputs, ...outputs } };
  };
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "test", "test", true);
  pretendEngine();
  Object.assign(getMonitor(), { registerErrorHook: (_, callback) => callback(null, {}) });
  const auth = { url: origin, username: "ann", password: pulumi.secret("any"), project: "ml" };
  const train = {
    network: "core",
    version: "1.34.3",
    controlPlane: { flavor: "medium" },
    credentials: { user: "current" },
  };
  const spec = {
    name: "test",
    regions: { lon: { openstack: { auth }, flavors: { medium: {} } } },
    networks: { core: { region: "lon", cidr: "10.10.0.0/24" } },
    clusters: { train: { ...train, ...cluster } },
  };
  new Platform("platform", { spec });
  await waitForRPCs();
  // The SDK's server for hooks would keep the process alive.
  getStore().callbacks?.shutdown();
  getStore().callbacks = undefined;
  return (kind) => resources.filter((it) => it.kind === kind).map(({ inputs }) => inputs);
}
