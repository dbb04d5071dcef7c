import { Instance } from "@pulumi/openstack/compute/instance";
import { ServerGroup, type ServerGroupArgs } from "@pulumi/openstack/compute/serverGroup";
import { Port } from "@pulumi/openstack/networking/port";
import { getVersion } from "@pulumi/openstack/utilities";
import * as pulumi from "@pulumi/pulumi";
import { ifKnown, withInputs } from "../../../components/kit/inputs";
import { isMocked, orUnknown } from "../../../components/kit/mocks";
import { contentHash } from "../../../src/base/names";
import { derived } from "../../../src/base/placeholders";
import { isAdopting } from "../../../src/providers/runtime/adoption";
import type { NetworkIds } from "../../builder-contract";
import { VIRTUAL_ADDRESS_TAG } from "../rules/load-balancers";
import { settingsHash } from "../rules/revisions";
import { type Server, SERVER_MARKS, type ServerSetPlan } from "../rules/servers";
import { explainBootFailures } from "./boot-failure";
import { type ChildOptions, type Children, inNeutron } from "./children";
import type { DeclareContext } from "./context";
import { furtherPortsOf } from "./further-ports";
import { planChanges, refuseUnbootable, type ServerChange } from "./server-changes";

export interface SetOptions {
  readonly groupIds: pulumi.Input<string>[];
  readonly allowedAddresses?: readonly string[];
  /** One that any of the servers may take. Their ports allow it, and record it in a tag. */
  readonly virtualAddress?: pulumi.Output<string>;
  /** Further settings whose change replaces the servers. */
  readonly revision?: unknown;
  /** Whether the servers are replaced a few at a time. */
  readonly isRolling?: boolean;
}

export interface Boot {
  readonly userData?: pulumi.Input<string>;
  readonly keyPair?: string;
  readonly power?: "on" | "off";
  readonly configDrive?: boolean;
  readonly after?: ChildOptions["after"];
}

const { image, port, furtherPorts, settings, attempt, replaced } = SERVER_MARKS;

/**
 * A refresh changes these when an operator recreates the flavor, or resizes or rebuilds a server. So they are ignored,
 * and the server's metadata tracks the declared values.
 */
const DRIFTING = ["flavorName", "imageId"] as const;

const REPLACEMENT = {
  // The provider would resize or rebuild in place, which previews as an update and wipes the disk.
  replaceOnChanges: [...DRIFTING, ...[image, port, furtherPorts, settings, attempt].map((key) => `metadata.${key}`)],
  // Nova cannot return these when a server is imported, so the metadata above tracks those that matter.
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

/** The SDK takes a list up to 4.x, and a string from 5.0 on. */
export const policiesFor = (sdkVersion: string, policy: string) =>
  (parseInt(sdkVersion.replace(/^v/, "")) >= 5 ? policy : [policy]) as ServerGroupArgs["policies"];

const hashOf = (ids: pulumi.Output<string>[]) => pulumi.all(ids).apply((all) => contentHash(all));

/** With one unknown value, the provider takes all the metadata for unknown, and a preview shows no replacement. */
const knownOr = async (hash: pulumi.Output<string>, otherwise: string) => (await ifKnown(hash)) ?? otherwise;

export const addressOf = (of: Port): pulumi.Output<string> => orUnknown(of.allFixedIps).apply(([first = ""]) => first);

/** Identical servers, with their ports, their image and their server group. */
export class ServerSet<S extends Server = Server> {
  readonly serverPorts: readonly { readonly server: S; readonly port: Port }[];
  /**
   * In the order of the servers. Every server waits for this, which fails unless those to be replaced can be rebuilt.
   */
  readonly changes: pulumi.Output<ServerChange[]>;
  /** By server. */
  private readonly furtherPortIds: ReadonlyMap<string, pulumi.Output<string>[]>;
  private readonly imageId: pulumi.Output<string>;
  private readonly settings: pulumi.Output<string>;
  private readonly children: Children;
  private readonly hooks: pulumi.ResourceHookBinding;
  private readonly group?: ServerGroup;

  constructor(
    { children, admin }: DeclareContext,
    private readonly plan: Omit<ServerSetPlan, "servers"> & { readonly servers: readonly S[] },
    private readonly network: NetworkIds,
    setOptions: SetOptions,
  ) {
    const { revision, isRolling = false } = setOptions;
    const { cloudName: name, flavor, antiAffinity, ownerTags } = plan;
    const { account, owner } = children;
    this.children = children;
    this.hooks = isMocked() ? {} : { onError: [explainBootFailures(children, name)] };
    const existing = account.query({}, (cloud) => (isAdopting() ? cloud.servers({ tags: ownerTags.join() }) : []));
    const inUse = isAdopting() ? existing.apply(([first]) => first?.metadata[image] ?? "") : undefined;
    const inputs = {
      // The region's credentials, which a first preview knows even if the tenant does not exist yet.
      access: admin.access,
      query: plan.image,
      flavor: flavor.name,
      volumeGigabytes: plan.bootVolume?.gigabytes,
      imageId: inUse,
    };
    const pin = children.dynamic("ImagePin", inputs, ["imageId", "firstFlavor"]);
    this.imageId = pin.output("imageId");
    this.settings = pulumi.output(withInputs(derived(revision, (it) => settingsHash(plan, it))));
    this.serverPorts = plan.servers.map((server) => ({
      server,
      port: this.declarePort(server, setOptions),
    }));

    const declareFurtherPorts = furtherPortsOf(children, plan, setOptions.groupIds);
    this.furtherPortIds = new Map(
      plan.servers.map((server) => [server.name, declareFurtherPorts(server).map(({ id }) => id)]),
    );

    const wanted = {
      furtherPorts: Promise.all(
        [...this.furtherPortIds.values()].map((ids) => (ids.length > 0 ? ifKnown(hashOf(ids)) : Promise.resolve(""))),
      ),
      portIds: Promise.all(this.serverPorts.map(({ port }) => ifKnown(port.id))),
      imageId: this.imageId,
      settings: this.settings,
      // With `--target`, the pin may still be an earlier release's.
      firstFlavor: ifKnown(pin.output("firstFlavor")),
    };
    const isQuotaPending = pulumi.runtime.isDryRun() && account !== admin;
    const changes = account.query(wanted, (cloud, known) =>
      planChanges(cloud, plan, known, { component: owner.parent, isRolling, isQuotaPending }),
    );
    // With the region's credentials, since a first preview knows neither a tenant's nor its `changes`.
    const boot = {
      imageId: this.imageId,
      changes: ifKnown(changes),
      tenant: account === admin ? undefined : { projectId: ifKnown(account.projectId) },
    };
    const checked = admin.query(boot, (cloud, known) => refuseUnbootable(cloud, plan, known));
    this.changes = pulumi.all([changes, checked]).apply(([all]) => all);

    if (antiAffinity === "none") return;
    const policy = antiAffinity === "hard" ? "anti-affinity" : "soft-anti-affinity";
    // A group cannot be renamed, and a new group would not contain the servers of a renamed pool.
    const options = {
      ignoreChanges: ["name"],
      foundBy: {
        service: "Nova",
        path: "/os-server-groups",
        fields: { name },
        orContaining: existing.apply((all) => all.map(({ id }) => id)),
      } as const,
    };
    this.group = new ServerGroup(
      ...children.of(
        children.transform.serverGroup,
        undefined,
        { name, policies: policiesFor(getVersion(), policy) },
        options,
      ),
    );
  }

  private declarePort({ key, name }: Server, { groupIds, allowedAddresses = [], virtualAddress }: SetOptions): Port {
    const { children, network } = this;
    const virtual = virtualAddress ? [virtualAddress] : [];
    const args = {
      name,
      networkId: network.id,
      fixedIps: [{ subnetId: network.subnetId }],
      adminStateUp: true,
      securityGroupIds: groupIds,
      allowedAddressPairs: [...allowedAddresses, ...virtual].map((ipAddress) => ({ ipAddress })),
      tags: [...this.plan.ownerTags, ...virtual.map((it) => pulumi.concat(VIRTUAL_ADDRESS_TAG, it))],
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
    { userData, keyPair, power = "on", configDrive, after }: Boot,
  ): Instance {
    const { children, imageId, group } = this;
    const { flavor, bootVolume, zone, ownerTags, metadata } = this.plan;
    const further = this.furtherPortIds.get(name) ?? [];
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
      networks: [portId, ...further].map((id) => ({ port: id })),
      schedulerHints: group && [{ group: group.id }],
      availabilityZoneHints: zone,
      // Always encode: the provider would pass on text that happens to be valid base64 as if it were encoded already.
      userData:
        userData === undefined
          ? undefined
          : pulumi.output(withInputs(userData)).apply((text) => Buffer.from(text).toString("base64")),
      keyPair,
      configDrive,
      powerState: power === "on" ? "active" : "shutoff",
      tags: [...ownerTags],
      metadata: {
        ...metadata,
        [image]: imageId,
        [port]: portId,
        ...(further.length > 0 && { [furtherPorts]: knownOr(hashOf(further), "of new ports") }),
        [settings]: knownOr(this.settings, "of new settings"),
        [attempt]: this.changes.apply((all) => String(all.find((it) => it.name === name)?.attempt)),
        [SERVER_MARKS.flavor]: flavor.name,
        ...(isToReplace && { [replaced]: "true" }),
      },
    };
    const foundBy = { service: "Nova", path: "/servers", query: { name }, fields: { name } } as const;
    const options = { ...REPLACEMENT, after, foundBy, hooks: this.hooks };
    const [resourceName, final, opts] = children.of(children.transform.server, key, args, options);
    // The metadata does not track a value that a transform has changed, so such a value is not ignored.
    const declared = { flavorName: flavor.name, imageId };
    const ignoreChanges = DRIFTING.filter((it) => final[it] === declared[it]);
    return new Instance(resourceName, final, pulumi.mergeOptions(opts, { ignoreChanges }));
  }
}
