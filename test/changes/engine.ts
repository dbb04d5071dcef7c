/** The preview that the engine would give between two sets of declared resources. Mocks run no provider, so this speaks for them. */
import { valueAt } from "../../src/base/data";
import { changedPaths, isUnder } from "../upgrade/changes";
import { forcesReplacement } from "../upgrade/golden/replacements";
import { kindOf, labelOf, typeOf } from "../upgrade/urns";

/** By the providers' schemas, besides a resource's own `replaceOnChanges`. Only what can take machines along is listed. */
const FORCE_NEW = {
  AgentPool: ["agentPoolName", "resourceName", "resourceGroupName"],
  ManagedCluster: ["resourceName", "resourceGroupName"],
  ResourceGroup: ["resourceGroupName"],
  Subnet: ["networkId", "cidr"],
  Port: ["networkId"],
  Network: [],
};

/** The inputs whose change their guard refuses. */
const FIXED = { ClusterRules: "fixed", PoolOrigin: "firstName" };

function isReplacing(resource, path, before) {
  // Both are decided by asking the cloud, where the library's images are public and `replace` is new.
  if (path.join(".") === "query.organization") return false;
  if (path.join(".") === "metadata.gpu_platform_replaced") return valueAt(before, path) === undefined;
  if (kindOf(resource.urn) === "Release") return isUnder(path, ["name", "namespace"]);
  if (!/^(openstack|azure-native|random|pulumi):/.test(typeOf(resource.urn)))
    return kindOf(resource.urn) !== "ClusterRules" && forcesReplacement(resource, path, before);
  return isUnder(path, [...resource.options.replaceOnChanges, ...(FORCE_NEW[kindOf(resource.urn)] ?? [])]);
}

const longUrn = (urn) =>
  `urn:pulumi:golden::golden::${urn.replace(/^.*?(?=::)/, (types) =>
    types
      .split("$")
      .map((it) =>
        it.includes(":") ? it.replace(/^dynamic:/, "pulumi-nodejs:dynamic/gpu-platform:") : `gpu-platform:index:${it}`,
      )
      .join("$"),
  )}`;

const stateOf = (it) =>
  it && {
    urn: longUrn(it.urn),
    parent: longUrn(it.parent),
    inputs: it.inputs,
    retainOnDelete: it.options.retainOnDelete,
  };

const movesCluster = (was, is) => is.provider.includes("providers:kubernetes") && was.provider !== is.provider;

/** `isRefused` says that a guard would stop the run, since the setting cannot change. */
export function previewBetween(...sides) {
  // A read changes nothing.
  const [old, next] = sides.map((all) => all.filter(({ options }) => !options.read));
  const unmatched = new Map(old.map((it) => [it.urn, it]));
  /** The IDs of the resources that are replaced. Under the mocks, their successors have the same. */
  const staleIds = new Set();
  let isRefused = false;
  const steps = next.map((is) => {
    const was = [is.urn, ...is.aliases].map((urn) => unmatched.get(urn)).find(Boolean);
    const step = { urn: longUrn(is.urn), before: stateOf(was), after: stateOf(is), reasons: [] };
    if (!was) return { ...step, action: "create" };
    unmatched.delete(was.urn);
    const stale = changedPaths({}, is.inputs).filter((path) => staleIds.has(valueAt(is.inputs, path)));
    const changed = [...changedPaths(was.inputs, is.inputs), ...stale].filter(
      (path) => !isUnder(path, is.options.ignoreChanges),
    );
    const trigger = is.options.replacementTrigger;
    const isTriggered = trigger !== was.options.replacementTrigger || staleIds.has(trigger) || movesCluster(was, is);
    const reasons = changed.filter((path) => isReplacing(is, path, was.inputs)).map((path) => path.join("."));
    isRefused ||= changed.some(([key]) => key === FIXED[kindOf(is.urn)]);
    if (reasons.length === 0 && !isTriggered) return { ...step, action: changed.length > 0 ? "update" : "same" };
    staleIds.add(labelOf(is.urn).replace(" ", "/"));
    // A pin is updated in place, to another image.
    return { ...step, action: kindOf(is.urn) === "ImagePin" ? "update" : "replace", reasons };
  });
  const deleted = [...unmatched.values()].map((was) => ({
    urn: longUrn(was.urn),
    action: "delete",
    before: stateOf(was),
    reasons: [],
  }));
  return { steps: [...steps, ...deleted], isWhole: true, isRefused };
}
