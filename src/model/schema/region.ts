import { gpu } from "./gpu";
import { amounts } from "./tenancy";
import {
  address,
  anyKey,
  cidr,
  duration,
  flag,
  listOf,
  name,
  named,
  number,
  numberRange,
  oneOf,
  quantity,
  satisfying,
  secret,
  renamedFrom,
  section,
  tags,
  text,
  url,
  wholeNumber,
} from "./values";
import { isIpv4Cidr } from "../addresses";
import { azureRegion } from "./azure";
import { portRange } from "./compute";

const login = section({
  url: url("https", "http").describe("Keystone's address."),
  username: text.optional().describe("With `password` and `project`."),
  password: secret.optional().describe("The user's password."),
  project: text.optional().describe("The OpenStack project's name."),
  userDomain: text.optional().describe("Default: `Default`."),
  projectDomain: text.optional().describe("Default: the user's domain."),
  applicationCredentialId: text.optional().describe("In place of a user, with `applicationCredentialSecret`."),
  applicationCredentialSecret: secret.optional().describe("The application credential's secret."),
}).meta({ id: "OpenStackLogin" });

export const cloudUserKeys = {
  roles: listOf(text)
    .optional()
    .describe("Its roles. Default: `member`, and `load-balancer_member` where that exists."),
  rotation: text.optional().describe("Change this text to issue a new application credential."),
  overlap: duration
    .optional()
    .describe("The first `up` this long after a rotation revokes the old one. Default: `1d`."),
};

const tenant = section({
  ...cloudUserKeys,
  quota: amounts
    .optional()
    .describe("Its `servers`, `networks` and `publicIps` become OpenStack quotas. Default: the organization's."),
  renamedFrom: renamedFrom.optional().describe("Keeps the tenant of a renamed project. Default: the project's."),
}).meta({ id: "TenantSpec" });

const openstack = section({
  cloud: text.optional().describe("An entry of clouds.yaml. With neither this nor `auth`, the `OS_*` variables apply."),
  auth: login.optional().describe("A login from the stack's secrets."),
  regionName: text
    .optional()
    .describe("The region in Keystone's catalog. Default: that of the login, or the only one."),
  caFile: text.optional().describe("Path of a private CA's certificate."),
  externalNetwork: text
    .optional()
    .describe("The network of routers' gateways and public IPs. Default: the only external one."),
  vlans: section({
    physicalNetwork: text.describe("Neutron's name for it. Changing it replaces every network."),
    ranges: listOf(numberRange(1, 4094).meta({ id: "VlanRange" })).describe(
      "The IDs to choose from. A network keeps the one that it has.",
    ),
  })
    .optional()
    .describe("Makes each network a VLAN with the lowest free ID. Default: tenant networks."),
  tenants: named(tenant)
    .optional()
    .describe("Projects that get an OpenStack project, a user and an application credential."),
}).meta({ id: "OpenStackSpec" });

const flavor = section({
  cpus: wholeNumber(1).optional().describe("Checked against Nova."),
  memory: quantity.optional().describe("Checked against Nova, to within 5%."),
  gpu: gpu.optional().describe("The cards in each server. Default: none."),
  architecture: oneOf("x86_64", "aarch64").optional().describe("Default: `x86_64`."),
  bareMetal: flag.optional().describe("Default: false."),
  hourlyPrice: number(0).optional().describe("What one server costs per hour."),
}).meta({ id: "FlavorSpec" });

export const regionKeys = {
  openstack: openstack.optional().describe("An OpenStack region."),
  azure: azureRegion.optional().describe("An Azure region. Its GPU sizes are built in."),
  flavors: named(flavor, anyKey)
    .optional()
    .describe("The machine types that pools may use, by their names in the cloud."),
  tags: tags.optional(),
};

export const region = section(regionKeys).meta({ id: "RegionSpec" });

export const networkKeys = {
  cidr: cidr.describe("Its addresses, from /8 to /28. Changing it replaces the network and all servers on it."),
  project: name
    .optional()
    .describe("The project that it counts against. A tenant's network, and all on it, is in its OpenStack project."),
  dns: listOf(address).optional().describe("Name servers. Default: the cloud's."),
  storageRange: satisfying((it) => it === "none" || isIpv4Cidr(it), "an IPv4 network such as 10.0.3.0/24, or none")
    .optional()
    .describe("Kept out of DHCP, for storage systems; or `none`. Default: the last quarter."),
  publicPorts: listOf(portRange)
    .optional()
    .describe("On Azure: TCP ports that the internet may reach, for LoadBalancer services. Default: none."),
  connectedTo: listOf(
    satisfying((it) => isIpv4Cidr(it) || !it.includes("/"), "a network's name, or an IPv4 network such as 10.0.0.0/24"),
  )
    .optional()
    .describe("Networks, by name or CIDR, that you route to this one. Nothing on it may overlap them."),
  tags: tags.optional(),
};

export const network = section({ region: name.describe("Where it is."), ...networkKeys }).meta({ id: "NetworkSpec" });
