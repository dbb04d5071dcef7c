/**
 * What the golden platforms run against: clusters and clouds that hold nothing yet, and the outputs that providers
 * would give. All of it is the same on every run, so that hashes over it are too.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const PLATFORMS = join(__dirname, "platforms");
export const NOW = Date.parse("2026-01-05T12:00:00Z");
export const SUBSCRIPTION = "/subscriptions/00000000-0000-4000-8000-000000000001";

/** Each of `names` is a context. */
export const kubeconfigOf = (...names) =>
  JSON.stringify({
    clusters: names.map((name) => ({ name, cluster: { server: `https://${name}.example.com` } })),
    contexts: names.map((name) => ({ name, context: { cluster: name, user: "admin" } })),
    users: [{ name: "admin", user: { token: "token" } }],
    "current-context": names[0],
  });

const auth = { auth_url: "https://keystone.example.com/v3", username: "admin", password: "any", project_name: "admin" };
export const CLOUDS = JSON.stringify({ clouds: { ams: { auth } } });

function kubernetes(host, path, method) {
  if (path === "/version") return { gitVersion: "v1.34.3" };
  if (path === "/api/v1/namespaces/kube-system") return { metadata: { name: "kube-system", uid: `uid-${host}` } };
  if (method === "POST" && path.endsWith("/selfsubjectaccessreviews")) return { status: { allowed: true } };
  // Collections lie at an odd depth below the API's version, and objects at an even one.
  const below = /^\/(?:api|apis\/[^/]+)\/[^/]+\/(.+)/.exec(path)?.[1];
  return below?.split("/").length % 2 === 1 ? { items: [], metadata: {} } : undefined;
}

const CLOUD_LISTS = {
  roles: ["admin", "member", "load-balancer_member"].map((name) => ({ id: `role-${name}`, name })),
  providers: [{ name: "amphora" }],
  networks: [{ id: "rail", name: "rail" }],
  ports: [{ device_id: "router" }],
  routers: [{ id: "router", external_gateway_info: { external_fixed_ips: [{ ip_address: "203.0.113.1" }] } }],
};

export function answerOpenStack(origin, path) {
  if (path === "/v3/auth/tokens") {
    const catalog = ["compute", "network", "image", "load-balancer"].map((type) => ({
      type,
      endpoints: [{ interface: "public", region_id: "one", url: `${origin}/${type}` }],
    }));
    const project = { id: "admin", name: "admin", domain: { id: "default", name: "Default" } };
    return { token: { expires_at: "2999-01-01T00:00:00Z", user: { id: "admin" }, project, catalog } };
  }
  if (path === "/compute/limits")
    return { limits: { absolute: { maxTotalInstances: -1, maxTotalCores: -1, maxTotalRAMSize: -1 } } };
  const list = /^\/(?:v3|compute|[\w-]+\/v2(?:\.0)?)(?:\/lbaas)?\/(?:os-)?([\w-]+)(?:\/detail)?$/.exec(path)?.[1];
  return list && { [list.replaceAll("-", "_")]: CLOUD_LISTS[list] ?? [] };
}

/** Any number of clusters, told apart by their host names, and one OpenStack. What it does not know is a 404. */
export async function answer(request, response) {
  await text(request);
  const { origin, hostname, pathname } = new URL(request.url, `http://${request.headers.host}`);
  const body = kubernetes(hostname, pathname, request.method) ?? answerOpenStack(origin, pathname);
  const headers = { "content-type": "application/json", "x-subject-token": "token" };
  response.writeHead(body ? 200 : 404, headers).end(JSON.stringify(body ?? { message: "not found" }));
}

/** AKS stops only a pool that runs, so this one of azure.yaml is there from the start. */
const RUNNING_POOL = "stopped44996";

/** By the function's name. */
export const INVOKES = {
  getClientConfig: () => ({ subscriptionId: SUBSCRIPTION.split("/")[2] }),
  getVirtualNetwork: () => ({}),
  getManagedCluster: ({ resourceName }) => ({
    oidcIssuerProfile: { issuerURL: `https://issuer.example.com/${resourceName}/` },
    agentPoolProfiles: [{ name: RUNNING_POOL }],
  }),
  listManagedClusterUserCredentials: ({ resourceName }) => ({
    kubeconfigs: [{ value: btoa(kubeconfigOf(resourceName)) }],
  }),
};

const pair = { certificate: readFileSync(join(PLATFORMS, "ca.crt"), "utf8"), key: "key" };
const KEYS = {
  ca: pair,
  etcdCa: pair,
  frontProxyCa: pair,
  serviceAccount: { publicKey: "public", key: "key" },
  encryptionKey: "encryption",
  joinSeed: "seed",
};

/** By the last part of the type: the outputs that the program reads, and that repeat no input. */
export const OUTPUTS = {
  AdminKubeconfig: ({ cluster }) => ({ kubeconfig: kubeconfigOf(cluster) }),
  ApiEndpoints: () => ({ endpoints: [{ address: "10.10.0.10", port: 6443 }] }),
  ApplicationCredential: (_, id) => ({ credentialId: id, secret: "secret" }),
  ClusterCredential: (_, id) => ({ credentialId: id, secret: "secret" }),
  ClusterKeys: () => ({ keys: KEYS }),
  Cordon: () => ({ since: new Date(NOW).toISOString() }),
  FloatingIp: () => ({ address: "203.0.113.10" }),
  ImagePin: (_, id) => ({ imageId: id }),
  LoadBalancer: (_, id) => ({ vipPortId: `${id}/port`, vipAddress: "10.10.0.5" }),
  NodeMarks: ({ listsNodes }) => (listsNodes ? { selected: [] } : {}),
  Port: () => ({ allFixedIps: ["10.10.0.10"] }),
  RandomPassword: () => ({ result: "password" }),
  RegionGate: () => ({ projectId: "admin", external: { id: "external", name: "public" } }),
  ServiceAccount: ({ metadata }, id) => ({ metadata: { ...metadata, uid: id } }),
  ServiceAccountToken: ({ cluster }) => ({ kubeconfig: kubeconfigOf(cluster), expiresAt: "2999-01-01T00:00:00Z" }),
  UserAssignedIdentity: ({ resourceName: name }) => ({
    principalId: `${name}/principal`,
    clientId: `${name}/client`,
    tenantId: "tenant",
  }),
  VirtualKubeconfig: ({ namespace }) => ({ kubeconfig: kubeconfigOf(namespace) }),
  VlanNetwork: () => ({ vlan: 100 }),
};
