/** Requests to a cloud's services, with a token that is renewed as needed. */
import { setTimeout as sleep } from "node:timers/promises";
import { canonicalJson, sortedUnique, valueAt } from "../../../src/base/data";
import { Failure } from "../../../src/base/failure";
import { list } from "../../../src/base/messages";
import { withoutLogins } from "../../../src/base/redaction";
import { type CloudAccess, type Credentials, credentialsOf, refuseOverrides } from "./credentials";
import { loginRequest, type Token } from "./login";
import { CloudFailure, exchange, hasCloudStatus } from "./transport";

/** Each service's types in the catalog, and the version that its paths start with. */
const SERVICES = {
  Keystone: { types: ["identity"], version: "/v3" },
  Nova: { types: ["compute"], version: "" },
  Neutron: { types: ["network"], version: "/v2.0" },
  Glance: { types: ["image"], version: "/v2" },
  Cinder: { types: ["volumev3", "block-storage"], version: "" },
  Octavia: { types: ["load-balancer"], version: "/v2" },
};

export type Service = keyof typeof SERVICES;
export type Query = Readonly<Record<string, string>>;
type Session = Token & { readonly id: string; readonly project: NonNullable<Token["project"]> };

/** The first version whose flavors come with their extra specs. */
const NOVA_VERSION = { "openstack-api-version": "compute 2.61" };
const RENEW_BEFORE_MS = 60_000;
/** Keystone revokes by whole seconds, so a new password or a lost role also voids the tokens issued later in that second. */
const REVOCATION_SPAN_MS = 1100;
/** The token that we had, one from the second of its revocation, and one from after it. */
const TOKENS_TO_TRY = 3;

function withVersion(url: string, version: string): string {
  const base = url.replace(/\/+$/, "");
  return version ? base.replace(/\/v\d(\.\d+)?$/, "") + version : base;
}

const connected = new Map<string, OpenStackApi>();

export class OpenStackApi {
  private current?: Promise<Session>;
  private loggedInAt = -Infinity;

  private constructor(readonly credentials: Credentials) {}

  /** For credentials that a provider uses too, and that must mean the same to both. */
  static connect(access: CloudAccess): OpenStackApi {
    if (access.auth) refuseOverrides(access.auth);
    return OpenStackApi.connectWithoutProvider(access);
  }

  /** All users of one login share its token. */
  static connectWithoutProvider(access: CloudAccess): OpenStackApi {
    const api = connected.get(canonicalJson(access)) ?? new OpenStackApi(credentialsOf(access));
    connected.set(canonicalJson(access), api);
    return api;
  }

  /** The same cloud with another login, and no token yet. */
  withApplicationCredential(id: string, secret: string): OpenStackApi {
    const auth = { auth_url: this.keystoneUrl, application_credential_id: id, application_credential_secret: secret };
    return new OpenStackApi({ ...this.credentials, auth, source: "the cluster's credentials" });
  }

  get keystoneUrl(): string {
    return withVersion(this.credentials.auth.auth_url, SERVICES.Keystone.version);
  }

  async session(refused?: Session): Promise<Session> {
    const known = this.current;
    const session = await known?.catch(() => undefined);
    if (session && session !== refused && Date.parse(session.expires_at) > Date.now() + RENEW_BEFORE_MS) return session;
    if (this.current === known || !this.current) this.current = refused ? this.logInAgain() : this.logIn();
    return this.current;
  }

  async request<T>(service: Service, method: string, path: string, body?: unknown): Promise<T> {
    const attempt = async (session: Session) => {
      const url = new URL((await this.endpoint(service)).url + path);
      const headers = { "x-auth-token": session.id, ...(service === "Nova" && NOVA_VERSION) };
      return (
        await exchange(this.credentials, { service, method, url, headers, body, isRepeatable: method !== "POST" })
      ).body as T;
    };
    let session = await this.session();
    for (let tried = 1; ; tried++) {
      try {
        return await attempt(session);
      } catch (error) {
        if (!hasCloudStatus(error, 401) || tried === TOKENS_TO_TRY) throw error;
      }
      session = await this.session(session);
    }
  }

  /** The reply, or nothing if there is no such object. */
  find<T>(service: Service, path: string, method = "GET"): Promise<T | undefined> {
    return this.request<T>(service, method, path).catch((error: unknown) => {
      if (hasCloudStatus(error, 404)) return undefined;
      throw error;
    });
  }

  async remove(service: Service, path: string): Promise<void> {
    await this.find(service, path, "DELETE");
  }

  /** All pages of a collection. */
  async list<T>(service: Service, path: string, query: Query = {}): Promise<T[]> {
    const key = path
      .replace(/\/detail$/, "")
      .replace(/.*\//, "")
      .replace(/^os-/, "")
      .replaceAll("-", "_");
    const items: T[] = [];
    let search: string | undefined = `?${new URLSearchParams(query).toString()}`;
    while (search !== undefined) {
      const page: Record<string, unknown> = await this.request(service, "GET", path + search);
      const found = page[key];
      if (!Array.isArray(found))
        throw new Failure(
          `${service} answered GET ${path} with something other than ${key}. Check its address in the catalog.`,
        );
      items.push(...(found as T[]));
      const links = page[`${key}_links`] as { rel: string; href: string }[] | undefined;
      const next = links?.find(({ rel }) => rel === "next")?.href ?? page.next ?? valueAt(page, ["links", "next"]);
      // Only the link's query counts: behind a proxy, its host is often wrong.
      search = typeof next === "string" && found.length > 0 ? next.slice(next.indexOf("?")) : undefined;
    }
    return items;
  }

  /** A service's URL in this region's catalog, if it has one. */
  async catalogUrl(
    service: Service,
    endpointType = this.credentials.endpointType ?? "public",
  ): Promise<string | undefined> {
    const { types, version } = SERVICES[service];
    const { region } = await this.endpoint("Neutron");
    const all = await this.endpointsOf(types, endpointType);
    // Regions often share one Keystone.
    const found = all.find((it) => it.region_id === region) ?? (service === "Keystone" ? all[0] : undefined);
    return found && withVersion(found.url, version);
  }

  private async endpointsOf(types: readonly string[], endpointType: string) {
    return ((await this.session()).catalog ?? [])
      .filter((it) => types.includes(it.type))
      .flatMap(({ endpoints }) => endpoints)
      .filter((it) => it.interface === endpointType.replace(/URL$/, ""));
  }

  async endpoint(service: Service): Promise<{ url: string; region: string }> {
    if (service === "Keystone") return { url: this.keystoneUrl, region: "" };
    const { types, version } = SERVICES[service];
    const { regionName, endpointType = "public" } = this.credentials;
    const all = await this.endpointsOf(types, endpointType);
    const regions = sortedUnique(all.map((it) => it.region_id));
    const found = all.find((it) => it.region_id === (regionName ?? (regions.length === 1 && regions[0])));
    if (found) return { url: withVersion(found.url, version), region: found.region_id };
    if (all.length === 0)
      throw new Failure(`The cloud's catalog has no ${service} (${list(types)}). Use a cloud that has it.`);
    throw new Failure(`${service} is in these regions: ${list(regions)}. Name one under regionName.`);
  }

  private async logInAgain(): Promise<Session> {
    await sleep(Math.max(0, this.loggedInAt + REVOCATION_SPAN_MS - performance.now()));
    return this.logIn();
  }

  private async logIn(): Promise<Session> {
    const { auth, source } = this.credentials;
    if (!URL.canParse(this.keystoneUrl))
      throw new Failure(`Keystone's address in ${source} is not a URL. Start it with https://.`);
    const request = {
      service: "Keystone",
      method: "POST",
      url: new URL(`${this.keystoneUrl}/auth/tokens`),
      body: loginRequest(auth),
      isRepeatable: true,
    };
    const { headers, body } = await exchange(this.credentials, request).catch((error: unknown) => {
      // Keystone's own words may quote the request.
      if (!hasCloudStatus(error, 400, 401, 404)) throw error;
      throw new CloudFailure(
        `Keystone at ${withoutLogins(this.keystoneUrl)} refused the login from ${source}. Check the address, the user, the password or secret, and the project.`,
        401,
      );
    });
    const token = valueAt(body, ["token"]) as Token | undefined;
    if (!token?.project) throw new Failure(`The login from ${source} is in no project. Name one there.`);
    this.loggedInAt = performance.now();
    return { ...token, project: token.project, id: String(headers["x-subject-token"]) };
  }
}
