/** Checks a stack's servers and load balancers, and finds objects that have its platform's tag but are not in its state. */
import { memoized } from "../../../src/base/memoize";
import { platformTag } from "../../../src/model/infra/identity";
import type { Deployment } from "../../../src/state/deployment";
import { dynamicType, type RecordedComponent, type StoredResource } from "../../../src/state/record";
import { broken, degraded, type Finding, HEALTHY, unknown } from "../../../src/status/findings";
import { type CloudProbe, probe } from "../../../src/status/probe";
import { OpenStackApi, type Service } from "../client/api";
import { serverHealth } from "../rules/health";
import { OPENSTACK } from "../rules/region";
import { SERVER_TYPE } from "../rules/review";

interface CloudObject {
  readonly id: string;
  readonly name?: string;
  readonly status?: string;
  readonly provisioning_status?: string;
  readonly operating_status?: string;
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

/** Octavia reports `OFFLINE` until its monitor's first result, so that alone is no fault. */
function balancerHealth(what: string, found: CloudObject | undefined): Finding {
  if (!found) return broken(`${what} is gone.`);
  if (found.provisioning_status === "ERROR")
    return broken(`${what} is in error. Ask the cloud's operator for a failover.`);
  if (found.provisioning_status !== "ACTIVE") return degraded(`${what} is ${found.provisioning_status}.`);
  if (found.operating_status === "ERROR") return broken(`${what} reaches none of its members.`);
  return found.operating_status === "DEGRADED" ? degraded(`${what} reaches only some of its members.`) : HEALTHY;
}

export class OpenStackProbe implements CloudProbe {
  private readonly ids: ReadonlySet<string | undefined>;

  constructor(private readonly deployment: Deployment) {
    this.ids = new Set(deployment.resources.map(({ id }) => id));
  }

  covers({ kind, summary }: RecordedComponent): boolean {
    return kind === "region" && summary.cloud === OPENSTACK;
  }

  async findings(component: RecordedComponent): Promise<Finding[]> {
    if (this.covers(component)) return probe(() => this.leaks(component), broken);
    const servers = this.deployment.childrenOf(component, SERVER_TYPE);
    const balancers = this.deployment.childrenOf(component, "openstack:loadbalancer/loadBalancer:LoadBalancer");
    return probe(() =>
      Promise.all([...servers.map((it) => this.serverFinding(it)), ...balancers.map((it) => this.balancerFinding(it))]),
    );
  }

  private tagged(region: RecordedComponent, service: Service, path: string, query = {}): Promise<CloudObject[]> {
    const [gate] = this.deployment.childrenOf(region, dynamicType("RegionGate"));
    const api = OpenStackApi.connect(gate?.outputs?.access ?? {});
    return api.list(service, path, { ...query, tags: platformTag(region.summary.platform ?? "") });
  }

  private readonly serversIn = memoized((region: RecordedComponent) =>
    this.tagged(region, "Nova", "/servers/detail", region.summary.tenants?.length ? { all_tenants: "1" } : {}),
  );

  private regionOf(resource: StoredResource): RecordedComponent | undefined {
    const owner = this.deployment.providerOwnerOf(resource);
    return this.deployment.components.find(({ urn, kind }) => urn === owner && kind === "region");
  }

  private async balancerFinding(balancer: StoredResource): Promise<Finding> {
    const what = `Load balancer ${String(balancer.outputs?.name)}`;
    const region = this.regionOf(balancer);
    if (!region) return unknown(`${what} has its region in another stack.`);
    const found = (await this.tagged(region, "Octavia", "/lbaas/loadbalancers")).find(({ id }) => id === balancer.id);
    return balancerHealth(what, found);
  }

  private async serverFinding(server: StoredResource): Promise<Finding> {
    const name = String(server.outputs?.name);
    const region = this.regionOf(server);
    if (!region) return unknown(`The region of server ${name} is not in this stack.`);
    const found = (await this.serversIn(region)).find(({ id }) => id === server.id);
    if (!found) return broken(`Server ${name} is gone.`);
    const health = serverHealth(found.status, server.inputs?.powerState === "shutoff" ? "off" : "on");
    return health === "healthy" ? HEALTHY : { health, problem: `Server ${name} is ${found.status}.` };
  }

  private async leaks(region: RecordedComponent): Promise<Finding[]> {
    const found: [string, CloudObject[]][] = [["Server", await this.serversIn(region)]];
    for (const [kind, where] of Object.entries(TAGGED)) found.push([kind, await this.tagged(region, ...where)]);
    // Other parts' objects have the platform's tag too, so a part reports only those whose owner tags it knows.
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
