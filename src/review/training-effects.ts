/** How a change to a cluster's queueing, topology or fabrics, or to a pool's place in them, affects running work. */
import { canonicalJson, groupBy } from "../base/data";
import { list } from "../base/messages";
import { secondsOf } from "../base/time";
import { describeExclusivity, exclusiveTaintValue } from "../model/gpu/exclusivity";
import { rdmaResourceOf } from "../model/gpu/offers";
import { KUEUE_DEFAULTS } from "../model/scheduling/schema";
import type { Summary } from "../state/summary";

function queueingEffects(was: Summary, is: Summary): string[] {
  const timeouts = [was, is].map(({ readyTimeout = KUEUE_DEFAULTS.readyTimeout }) => readyTimeout) as [string, string];
  return [
    was.quotaBy !== is.quotaBy &&
      `Quota is counted by ${is.quotaBy ?? "resource"} from now on. Running work stays, but no queue counts it or takes it back until it restarts.`,
    !was.fairSharing && is.fairSharing && "Fair sharing starts, so one borrower's work can be evicted for another's.",
    secondsOf(timeouts[1]) < secondsOf(timeouts[0]) &&
      `Work whose pods are not ready is evicted after ${timeouts[1]}, not ${timeouts[0]}.`,
  ].filter((it) => typeof it === "string");
}

function topologyEffects({ placedPools: old = [] }: Summary, { placedPools = [] }: Summary): string[] {
  const changed = placedPools.filter(
    ({ name, levels }) => old.find((it) => it.name === name)?.levels.join() !== levels.join(),
  );
  return [...groupBy(changed, ({ levels }) => list(levels, 16))].map(
    ([levels, pools]) =>
      `Kueue places work on pool ${list(pools.map(({ name }) => name))} by ${levels}. Running work stays. A node that lacks one of these labels gets no new work.`,
  );
}

function fabricEffects({ fabrics: old = [] }: Summary, { fabrics = [] }: Summary): string[] {
  const hasRoce = (all: typeof old) => all.some(({ type }) => type === "roce");
  const effects = fabrics.flatMap(({ name, driver, ...network }) => {
    const {
      name: _,
      driver: formerDriver = "host",
      ...formerNetwork
    } = old.find((it) => it.name === name) ?? { name, driver: undefined, ...network };
    return [
      driver !== formerDriver &&
        `Fabric ${name} gets the ${driver} driver. That reloads the network cards' modules and restarts the GPU driver, which ends all GPU work on the nodes.`,
      canonicalJson(network) !== canonicalJson(formerNetwork) &&
        `The network of fabric ${name} changes. Running pods keep their interfaces and addresses, and may not reach pods that start later.`,
    ];
  });
  const multus =
    hasRoce(old) !== hasRoce(fabrics) &&
    "Multus and the rails' CNI plugins change on the fabric's nodes, and the bundle's Cilium, if any, restarts.";
  return [...effects, multus].filter((it) => typeof it === "string");
}

const exclusivityOf = ({ exclusiveTo, exclusiveToGroup }: Summary) =>
  exclusiveTo === undefined ? exclusiveToGroup : { projects: [exclusiveTo] };

function poolEffects(was: Summary, is: Summary): string[] {
  const [old, next] = [was, is].map(exclusivityOf);
  const isNewTaint = old && next && exclusiveTaintValue(old, "pool") !== exclusiveTaintValue(next, "pool");
  const isNarrower = next && (!old || isNewTaint || old.projects.some((it) => !next.projects.includes(it)));
  return [
    was.fabric !== undefined &&
      was.fabric !== is.fabric &&
      `It leaves fabric ${was.fabric}, so pods that ask for ${rdmaResourceOf(was)} no longer start on its nodes.`,
    was.nvlinkDomain !== undefined &&
      is.nvlinkDomain === undefined &&
      "Its jobs lose their ComputeDomains, and may span racks.",
    isNarrower &&
      `It becomes exclusive to ${describeExclusivity(next)}. Running pods stay, but ${isNewTaint ? "must tolerate the new value of its taint" : "others' do not get there"} at a restart.`,
  ].filter((it) => typeof it === "string");
}

export const trainingEffects = (was: Summary, is: Summary): string[] =>
  [queueingEffects, topologyEffects, fabricEffects, poolEffects].flatMap((part) => part(was, is));
