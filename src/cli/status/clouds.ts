/** Asks OpenStack about a stack's servers, and about objects that bear its platform's tag but are not in its state. */
import { OpenStackApi, type Service } from "../../clients/openstack/api";
import { serverHealth } from "../../model/cloud/health";
import { platformTag } from "../../model/cloud/identity";
import { handled, SERVER_TYPE, type RecordedComponent, type StoredResource } from "../../model/record";
import type { Deployment } from "../../model/status/deployment";
import { broken, degraded, HEALTHY, unknown, type Finding } from "../../model/status/findings";
import { remembered } from "../../clients/remembered";
import { probe } from "./probe";

interface CloudObject {
  readonly id: string;
  readonly name?: string;
  readonly status?: string;
  readonly tags?: readonly string[];
}

const TAGGED: Record<string, [Service, string]> = {
  Network: ["Neutron", "/networks"],
  Subnet: ["Neutron", "/subnets"],
  Router: ["Neutron", "/routers"],
  Port: ["Neutron", "/ports"],
  "Security group": ["Neutron", "/security-groups"],
  "Floating IP": ["Neutron", "/floatingips"],
};

export class CloudProbes {
  private readonly ids: ReadonlySet<string | undefined>;

  constructor(private readonly deployment: Deployment) {
    this.ids = new Set(deployment.resources.map(({ id }) => id));
  }

  async findings(component: RecordedComponent): Promise<Finding[]> {
    if (component.kind === "region" && component.summary.cloud === "openstack")
      return probe(() => this.leaks(component), broken);
    const servers = this.deployment.childrenOf(component, SERVER_TYPE);
    return probe(() => Promise.all(servers.map((server) => this.serverFinding(server))));
  }

  private tagged(region: RecordedComponent, service: Service, path: string, query = {}): Promise<CloudObject[]> {
    const [gate] = this.deployment.childrenOf(region, handled("RegionGate"));
    const api = OpenStackApi.connect(gate?.outputs?.access ?? {});
    return api.list(service, path, { ...query, tags: platformTag(region.summary.platform ?? "") });
  }

  private readonly serversIn = remembered((region: RecordedComponent) =>
    this.tagged(region, "Nova", "/servers/detail", region.summary.tenants?.length ? { all_tenants: "1" } : {}),
  );

  private async serverFinding(server: StoredResource): Promise<Finding> {
    const name = String(server.outputs?.name);
    const region = this.deployment.components.find(({ urn }) => urn === this.deployment.providerOwnerOf(server));
    if (region?.kind !== "region") return unknown(`The region of server ${name} is not in this stack.`);
    const found = (await this.serversIn(region)).find(({ id }) => id === server.id);
    if (!found) return broken(`Server ${name} is gone.`);
    const health = serverHealth(found.status, server.inputs?.powerState === "shutoff" ? "off" : "on");
    return health === "healthy" ? HEALTHY : { health, problem: `Server ${name} is ${found.status}.` };
  }

  private async leaks(region: RecordedComponent): Promise<Finding[]> {
    const found: [string, CloudObject[]][] = [["Server", await this.serversIn(region)]];
    for (const [kind, where] of Object.entries(TAGGED)) found.push([kind, await this.tagged(region, ...where)]);
    // Other parts' objects bear the platform's tag too, so a part answers only for the owners that it knows.
    const known = new Set(this.deployment.resources.flatMap(({ inputs }) => inputs?.tags ?? []));
    const isOurs = ({ tags = [] }: CloudObject) =>
      this.deployment.part === undefined || tags.every((it) => known.has(it));
    return found.flatMap(([kind, objects]) =>
      objects
        .filter((it) => !this.ids.has(it.id) && isOurs(it))
        .map(({ id, name }) =>
          degraded(`${kind} ${name ? `${name} (${id})` : id} has the platform's tag, but is not in the state.`),
        ),
    );
  }
}
