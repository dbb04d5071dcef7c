import { Instance } from "@pulumi/openstack/compute/instance";
import { ServerGroup } from "@pulumi/openstack/compute/serverGroup";
import { Port } from "@pulumi/openstack/networking/port";
import * as pulumi from "@pulumi/pulumi";
import { SERVER_MARKS, type Server, type ServerSetPlan } from "../../src/model/cloud/servers";
import { contentHash } from "../../src/model/names";
import { list } from "../../src/model/problems";
import { isAdopting } from "../../src/providers/adoption";
import { neverBooted } from "../../src/providers/openstack/servers";
import type { NetworkIds } from "../support/cloud";
import { inNeutron, type Children } from "./children";
import type { Site } from "./site";
import { explainBootFailures } from "./boot-failure";

export interface Boot {
  readonly userData?: pulumi.Input<string>;
  readonly keyPair?: string;
  readonly power?: "on" | "off";
  readonly configDrive?: boolean;
  /** Further settings whose change replaces the server. */
  readonly revision?: unknown;
  readonly after?: pulumi.Input<pulumi.Resource[]>;
}

const { image, port, settings, attempt, replaced } = SERVER_MARKS;

const REPLACEMENT = {
  // The provider would resize or rebuild in place, which previews as an update and wipes the disk.
  replaceOnChanges: ["flavorName", "imageId", ...[image, port, settings, attempt].map((key) => `metadata.${key}`)],
  // Nova cannot give these back when a server is adopted, so the marks above stand for those that matter.
  ignoreChanges: [
    "userData",
    "keyPair",
    "networks",
    "blockDevices",
    "schedulerHints",
    "availabilityZoneHints",
    "configDrive",
  ],
  // The old server holds the port, and the GPUs that the new one needs.
  deleteBeforeReplace: true,
};

export const addressOf = (of: Port): pulumi.Output<string> => of.allFixedIps.apply(([first = ""]) => first);

/** Like servers, with their image and their server group. */
export class ServerSet {
  readonly imageId: pulumi.Output<string>;
  private readonly children: Children;
  private readonly onError: pulumi.ErrorHook;
  private readonly group?: ServerGroup;

  constructor(
    { children, admin }: Site,
    private readonly plan: ServerSetPlan,
    private readonly network: NetworkIds,
  ) {
    const { cloudName: name, flavor, antiAffinity, ownerTags } = plan;
    this.children = children;
    this.onError = explainBootFailures(children, name);
    const existing = children.account.ask({}, (cloud) => cloud.servers({ tags: ownerTags.join() }));
    const inUse = isAdopting() ? existing.apply(([first]) => first?.metadata[image] ?? "") : undefined;
    const pin = {
      access: admin.access,
      query: plan.image,
      flavor: flavor.name,
      volumeGigabytes: plan.bootVolume?.gigabytes,
      imageId: inUse,
    };
    // With the region's login, which a first preview knows even where the tenant is still to be made.
    this.imageId = children.dynamic("ImagePin", pin, ["imageId"]).output("imageId");

    children.account.ask(existing, async (cloud, servers) => {
      const more = plan.servers.length - servers.length;
      const lacking = await cloud.quotaShortfall(flavor.name, more);
      if (lacking.length === 0) return;
      await pulumi.log.warn(
        `The new servers would exceed Nova's quota: they need ${list(lacking)}. Have it raised, or ask for fewer.`,
        children.owner.parent,
      );
    });

    if (antiAffinity === "none") return;
    const policy = antiAffinity === "hard" ? "anti-affinity" : "soft-anti-affinity";
    // A group cannot be renamed, and a new one would not hold the servers of a renamed pool.
    const options = {
      ignoreChanges: ["name"],
      foundBy: {
        service: "Nova",
        path: "/os-server-groups",
        fields: { name },
        orHolding: existing.apply((all) => all.map(({ id }) => id)),
      } as const,
    };
    this.group = new ServerGroup(
      ...children.of(children.transform.serverGroup, undefined, { name, policies: [policy] }, options),
    );
  }

  declarePort(
    { key, name }: Server,
    securityGroupIds: pulumi.Input<string>[],
    allowedAddresses: readonly string[] = [],
  ): Port {
    const { children, network } = this;
    const args = {
      name,
      networkId: network.id,
      fixedIps: [{ subnetId: network.subnetId }],
      adminStateUp: true,
      securityGroupIds,
      allowedAddressPairs: allowedAddresses.map((ipAddress) => ({ ipAddress })),
      tags: [...this.plan.ownerTags],
    };
    return new Port(
      ...children.of(children.transform.port, key, args, {
        foundBy: inNeutron("ports", name, { network_id: network.id }),
      }),
    );
  }

  declareServer(
    { key, name, isToReplace }: Server,
    { id: portId }: Port,
    { userData, keyPair, power = "on", configDrive, revision, after }: Boot,
  ): Instance {
    const { children, imageId, group } = this;
    const { account } = children;
    const { flavor, bootVolume, zone, antiAffinity, ownerTags, metadata } = this.plan;
    // Counting up replaces a server: one that `replace` names anew, or one that failed to build, which the provider would call done.
    const attempts = account.ask(portId, async (cloud, id) => {
      const present = await cloud.serverOn(id);
      const isDue = present && (neverBooted(present) || (isToReplace && !present.metadata[replaced]));
      return String(Number(present?.metadata[attempt] ?? 1) + (isDue ? 1 : 0));
    });
    const volume = bootVolume && {
      uuid: imageId,
      sourceType: "image",
      destinationType: "volume",
      bootIndex: 0,
      volumeSize: bootVolume.gigabytes,
      volumeType: bootVolume.type,
      deleteOnTermination: true,
    };
    const args = {
      name,
      flavorName: flavor.name,
      ...(volume ? { blockDevices: [volume] } : { imageId }),
      networks: [{ port: portId }],
      schedulerHints: group && [{ group: group.id }],
      availabilityZoneHints: zone,
      // The provider would take text that happens to be base64 for its encoding.
      userData:
        userData === undefined
          ? undefined
          : pulumi.output(userData).apply((text) => Buffer.from(text).toString("base64")),
      keyPair,
      configDrive,
      powerState: power === "on" ? "active" : "shutoff",
      tags: [...ownerTags],
      metadata: {
        ...metadata,
        [image]: imageId,
        [port]: portId,
        [settings]: contentHash({ bootVolume, zone, antiAffinity, revision }),
        [attempt]: attempts,
        ...(isToReplace && { [replaced]: "true" }),
      },
    };
    const foundBy = { service: "Nova", path: "/servers", query: { name }, fields: { name } } as const;
    return new Instance(
      ...children.of(children.transform.server, key, args, {
        ...REPLACEMENT,
        after,
        foundBy,
        hooks: { onError: [this.onError] },
      }),
    );
  }
}
