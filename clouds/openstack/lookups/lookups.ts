/** The queries that components send to OpenStack while the program runs. */
import { isIpv4 } from "../../../src/base/addresses";
import { sortedEntries } from "../../../src/base/data";
import { Failure } from "../../../src/base/failure";
import { list, quote, suggest } from "../../../src/base/messages";
import { until } from "../../../src/clients/retry";
import { isInState } from "../../../src/providers/runtime/adoption";
import { OpenStackApi, type Query, type Service } from "../client/api";
import type { CloudAccess, Route } from "../client/credentials";
import { hasCloudStatus, readPem } from "../client/transport";
import { isBootstrapped } from "../handlers/bootstrap-marker";
import { Capacity } from "../handlers/capacity";
import { findNovaServer, neverBooted, type NovaServer } from "../handlers/servers";
import { type Octavia, VIRTUAL_ADDRESS_TAG } from "../rules/load-balancers";
import { SERVER_MARKS } from "../rules/servers";
import { bootProblems, type BootRequest } from "./boot-rights";
import { findOctavia } from "./octavia";
import { findPortNetwork, type PortNetwork } from "./port-networks";
import { sharesZones } from "./zones";

export type { CloudAccess };

/** How to find an object without state. */
export interface Search {
  readonly service: Service;
  readonly path: string;
  /** Fields that must match exactly. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** Narrows the listing. Its filters may match loosely. */
  readonly query?: Query;
  /** A server group also matches if it contains one of these servers. */
  readonly orContaining?: readonly string[];
}

/** What another client of the cloud, such as the cloud controller, needs in order to connect. */
export interface Endpoint extends Route {
  readonly url: string;
  readonly domain: { readonly id: string; readonly name: string };
  readonly ca?: string;
}

interface Listed extends Record<string, unknown> {
  readonly id: string;
  readonly members?: readonly string[];
}

interface Port {
  readonly device_id: string;
}

interface Router {
  readonly id: string;
  readonly external_gateway_info: { readonly external_fixed_ips: readonly { readonly ip_address: string }[] } | null;
}

export class CloudLookups {
  readonly capacity: Capacity;
  private readonly api: OpenStackApi;
  private serversAtStart?: Promise<NovaServer[]>;

  constructor({ deployedTo, ...access }: CloudAccess) {
    this.api = OpenStackApi.connect(access);
    this.capacity = new Capacity(this.api);
  }

  async endpoint(): Promise<Endpoint> {
    const { auth, source, ...route } = this.api.credentials;
    const { project } = await this.api.session();
    const { region } = await this.api.endpoint("Neutron");
    return {
      ...route,
      regionName: region,
      url: this.api.keystoneUrl,
      domain: project.domain,
      ca: readPem(route.caFile),
    };
  }

  /**
   * The endpoint for nodes and tenants, which seldom reach an operator's internal network. Without `wanted`, an
   * interface that the cloud controller accepts is kept, since running clusters may rely on it.
   */
  async guestEndpoint(wanted: string | undefined): Promise<Endpoint> {
    const own = await this.endpoint();
    if (wanted === undefined && !own.endpointType?.endsWith("URL")) return own;
    if (wanted === undefined && own.endpointType === "publicURL") return { ...own, endpointType: "public" };
    const endpointType = wanted ?? "public";
    if (!(await this.api.catalogUrl("Nova", endpointType)))
      throw new Failure(
        `The cloud's catalog has no ${endpointType} endpoint for Nova. Name another interface under guestEndpointType.`,
      );
    return { ...own, endpointType, url: (await this.api.catalogUrl("Keystone", endpointType)) ?? own.url };
  }

  /** Throws unless the application credential works, and in this project. */
  async verifyCredential(id: string, secret: string): Promise<void> {
    const [own, given] = await Promise.all([
      this.api.session(),
      this.api.withApplicationCredential(id, secret).session(),
    ]);
    if (given.project.id === own.project.id) return;
    throw new Failure(
      `the cluster's application credential is for project ${given.project.name}, and its servers are in ${own.project.name}. Create one there.`,
    );
  }

  /** `unlessAdmin` is the message for a login that may not list roles. */
  async roleId(name: string, fallback: string | undefined, unlessAdmin: string): Promise<string> {
    const roles = await this.api.list<{ id: string; name: string }>("Keystone", "/roles").catch((error: unknown) => {
      throw hasCloudStatus(error, 403) ? new Failure(unlessAdmin) : error;
    });
    const id = (roles.find((role) => role.name === name) ?? roles.find((role) => role.name === fallback))?.id;
    if (id !== undefined) return id;
    throw new Failure(
      `Keystone has no role ${quote(name)}. ${suggest(
        name,
        roles.map((role) => role.name),
      )}`,
    );
  }

  bootProblems(request: BootRequest): Promise<string[]> {
    return bootProblems(this.api, request);
  }

  sharesZones(): Promise<boolean> {
    return sharesZones(this.api);
  }

  octavia(): Promise<Octavia> {
    return findOctavia(this.api);
  }

  portNetwork(nameOrId: string): Promise<PortNetwork> {
    return findPortNetwork(this.api, nameOrId);
  }

  async cidrsOf(networkId: string): Promise<string[]> {
    return (
      await this.api.list<{ cidr: string }>("Neutron", "/subnets", { network_id: networkId, ip_version: "4" })
    ).map(({ cidr }) => cidr);
  }

  /** The address from which a network's servers reach the outside. */
  async routerAddress(networkId: string): Promise<string> {
    const ports = await this.api.list<Port>("Neutron", "/ports", { network_id: networkId });
    const routers = await this.api.list<Router>("Neutron", "/routers");
    const router = routers.find(({ id }) => ports.some((port) => port.device_id === id));
    const address = router?.external_gateway_info?.external_fixed_ips.map((it) => it.ip_address).find(isIpv4);
    if (address !== undefined) return address;
    throw new Failure(
      `network ${networkId} has no router with a gateway. Give it one, or run \`pulumi refresh\` if it was deleted.`,
    );
  }

  /** The virtual address that the ports with these tags share, if they exist. */
  async virtualAddress(networkId: string, tags: readonly string[]): Promise<string | undefined> {
    const query = { network_id: networkId, tags: tags.join() };
    return (await this.api.list<{ tags?: string[] }>("Neutron", "/ports", query))
      .flatMap((port) => port.tags ?? [])
      .find((tag) => tag.startsWith(VIRTUAL_ADDRESS_TAG))
      ?.slice(VIRTUAL_ADDRESS_TAG.length);
  }

  isBootstrapped(groupId: string): Promise<boolean> {
    return isBootstrapped(this.api, groupId);
  }

  servers(query: Query = {}): Promise<NovaServer[]> {
    return this.api.list<NovaServer>("Nova", "/servers/detail", query);
  }

  /** The server that was attached to a port when this run began. */
  async serverOn(portId: string): Promise<NovaServer | undefined> {
    const listed = (await (this.serversAtStart ??= this.servers())).find(
      ({ metadata }) => metadata[SERVER_MARKS.port] === portId,
    );
    if (listed) return listed;
    // Nova silently omits the servers of a cell that is down from its list.
    const id = (await this.api.find<{ port: Port }>("Neutron", `/ports/${portId}`))?.port.device_id;
    return id ? findNovaServer(this.api, id) : undefined;
  }

  /** The server that had this name and these tags when this run began. */
  async serverNamed(name: string, tags: readonly string[]): Promise<NovaServer | undefined> {
    return (await (this.serversAtStart ??= this.servers())).find(
      (it) => it.name === name && tags.every((tag) => it.tags?.includes(tag)),
    );
  }

  /** Why a server could not be built. Nova records that a moment after it has set the status. */
  async bootFailure(id: string): Promise<{ name: string; reason: string } | undefined> {
    let server: NovaServer | undefined;
    await until(10, async () => {
      server = await findNovaServer(this.api, id);
      if (server && neverBooted(server) && !server.fault) return "Nova gives no reason.";
    });
    return server?.fault && { name: server.name, reason: server.fault.message.trim() };
  }

  /** The ID of the matching object, unless it is already in the state. */
  async findUntracked({ service, path, fields, query, orContaining = [] }: Search): Promise<string | undefined> {
    // An admin's listing has the objects of every project.
    const scope: Query =
      service === "Neutron" || service === "Octavia" ? { project_id: (await this.api.session()).project.id } : {};
    const all = await this.api.list<Listed>(service, path, { ...scope, ...query });
    const fits = (it: Listed) =>
      sortedEntries(fields).every(([key, value]) => (it[key] ?? null) === value) ||
      orContaining.some((id) => it.members?.includes(id));
    const ids = all.filter(fits).map(({ id }) => id);
    if (ids.some(isInState)) return undefined;
    if (ids.length <= 1) return ids[0];
    throw new Failure(
      `${service} has several objects in ${path} with ${JSON.stringify(fields)}: ${list(ids)}. Delete all but one.`,
    );
  }
}
