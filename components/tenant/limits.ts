import { LimitRange } from "@pulumi/kubernetes/core/v1/limitRange";
import { ResourceQuota } from "@pulumi/kubernetes/core/v1/resourceQuota";
import { NetworkPolicy, type NetworkPolicyArgs } from "@pulumi/kubernetes/networking/v1/networkPolicy";
import type * as pulumi from "@pulumi/pulumi";
import { EGRESS_POLICY, LOCAL_QUOTA, TENANT_OBJECT } from "../../src/kubernetes/labels";
import { childName } from "../../src/base/names";
import { isolationFrom, isolationTo } from "../../src/model/tenancy/isolation";
import type { NamespacePlan, ProjectPlan } from "../../src/model/tenancy/project";
import type { Connection } from "../connection/connection";
import { declareObject } from "../objects/objects";
import { transformed } from "../kit/transform";
import type { TenantOwner } from "./namespace";

/**
 * The queue, quotas, defaults and network policies of a namespace. `options` are those of an object in it.
 * @internal
 */
export function declareLimits(
  { name, policies, transform = {} }: TenantOwner,
  { namespace, containerDefaults: { requests, limits } }: ProjectPlan,
  { queue, enforced, localQuota, peers, egressPeers }: NamespacePlan,
  connection: Connection,
  options: (...after: pulumi.Resource[]) => pulumi.CustomResourceOptions,
): pulumi.Resource[] {
  const metadata = { name: TENANT_OBJECT, namespace };
  const isolate = (child: string, args: NetworkPolicyArgs) =>
    new NetworkPolicy(...transformed(transform.networkPolicy, child, args, options()));
  const defaults = {
    type: "Container",
    defaultRequest: requests,
    ...(Object.keys(limits).length > 0 && { default: limits }),
  };

  // The main quota includes room for borrowing and for proxy pods. These must exist first, to keep other pods out of
  // that room.
  const first: pulumi.Resource[] = (queue?.queues ?? []).map(({ localQueue }, index) =>
    declareObject(
      index === 0 ? name : childName(name, localQueue.metadata.name),
      localQueue,
      options(),
      transform.queue,
    ),
  );
  if (localQuota) {
    const scope = { scopeName: "PriorityClass", operator: "NotIn", values: [localQuota.proxyClass] };
    const args = {
      metadata: { name: LOCAL_QUOTA, namespace },
      spec: { hard: localQuota.hard, scopeSelector: { matchExpressions: [scope] } },
    };
    first.push(new ResourceQuota(...transformed(transform.localQuota, childName(name, "local"), args, options())));
  }
  const quota = { metadata, spec: { hard: enforced } };
  const declared = [
    ...first,
    new ResourceQuota(...transformed(transform.resourceQuota, name, quota, options(...first))),
    new LimitRange(...transformed(transform.limitRange, name, { metadata, spec: { limits: [defaults] } }, options())),
  ];
  if (peers) declared.push(isolate(name, { metadata, spec: isolationFrom(peers) }));
  if (egressPeers) {
    const spec = policies.apiEndpoints(connection).apply((api) => isolationTo(egressPeers, api ?? []));
    declared.push(isolate(childName(name, "egress"), { metadata: { name: EGRESS_POLICY, namespace }, spec }));
  }
  return declared;
}
