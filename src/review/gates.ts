/** The gates of `--fail-on`: changes that fail a review, unless `--allow` names them. */
import { Failure } from "../base/failure";
import { count, list, quote, suggest } from "../base/messages";
import { sum } from "../base/numbers";
import { idOf } from "../state/record";
import type { Change } from "./changes";
import type { Destruction, Loss } from "./destruction";
import type { Disruption } from "./disruption";
import type { ListedSetting } from "./listed-settings";
import { gpuTotals, mayCostMore, monthlyCost } from "./totals";

/** What a review found, without what `--allow` names. */
export interface Findings {
  readonly changes: readonly Change[];
  readonly destructive: readonly Destruction[];
  readonly disruptive: readonly Disruption[];
  readonly access: readonly ListedSetting[];
}

export type Gate =
  | { readonly name: Loss | (typeof OTHER_GATES)[number] }
  | { readonly name: "gpu-loss" | "cost-rise"; readonly most: number };

export interface TrippedGate {
  readonly gate: Gate["name"];
  readonly reason: string;
  /** What `--allow` would have to name. */
  readonly ids: readonly string[];
}

const LOSSES = { data: "Data is destroyed", clusters: "A cluster is lost", pools: "A pool is replaced or removed" };

const OTHER_GATES = ["access", "disruption", "changes"] as const;
const PLAIN_GATES = [...(Object.keys(LOSSES) as Loss[]), ...OTHER_GATES];

export function parseGate(text: string): Gate {
  const plain = PLAIN_GATES.find((name) => name === text);
  if (plain) return { name: plain };
  const [, name, most] = /^(gpu-loss|cost-rise)=(\d+(?:\.\d+)?)$/.exec(text) ?? [];
  if (name) return { name: name as "gpu-loss" | "cost-rise", most: Number(most) };
  throw new Failure(
    `There is no gate ${quote(text)}. ${suggest(text, [...PLAIN_GATES, "gpu-loss=0", "cost-rise=1000"])}`,
  );
}

/** A gain in one model does not make up for a loss in another. */
const gpusLost = (changes: readonly Change[]) =>
  sum(gpuTotals(changes, false).map(({ change }) => Math.max(0, -change)));
const costRise = (changes: readonly Change[]) => monthlyCost(changes, false).change;

const idsOf = (found: readonly { id: string }[]) => [...new Set(found.map(({ id }) => id))];

function judge(gate: Gate, { changes, destructive, disruptive, access }: Findings) {
  const idsWhere = (isToBlame: (change: Change) => boolean) => changes.filter(isToBlame).map(idOf);
  switch (gate.name) {
    case "gpu-loss": {
      const lost = gpusLost(changes);
      const reason = `The platform loses ${count(lost, "GPU")}, above the limit of ${gate.most}`;
      return { reason, ids: lost > gate.most ? idsWhere((it) => gpusLost([it]) > 0) : [] };
    }
    case "cost-rise": {
      const rise = costRise(changes);
      const unpriced = idsWhere(mayCostMore);
      if (rise <= gate.most)
        return { reason: `The cost is unknown without a price for ${list(unpriced, 3)}`, ids: unpriced };
      const reason = `The monthly cost rises by ${rise}, above the limit of ${gate.most}`;
      return { reason, ids: idsWhere((it) => costRise([it]) > 0 || mayCostMore(it)) };
    }
    case "access": {
      const widened = idsOf(access.filter(({ widens }) => widens));
      const unknown = idsWhere((it) => !it.settings && it.changesResources);
      const reason =
        widened.length > 0
          ? "Someone gains an admin's role or a privilege, or a wall is opened"
          : "The state does not record who had what, so a gain cannot be ruled out";
      return { reason, ids: [...widened, ...unknown] };
    }
    case "disruption":
      return { reason: "Running work is disrupted", ids: idsOf(disruptive) };
    case "changes":
      return { reason: "Resources change", ids: idsWhere((it) => it.changesResources) };
    default:
      return {
        reason: LOSSES[gate.name],
        ids: idsOf(destructive.filter(({ losses }) => losses.some((it) => it === gate.name))),
      };
  }
}

export function trippedGates(gates: readonly Gate[], findings: Findings): TrippedGate[] {
  return gates
    .map((gate): TrippedGate => ({ gate: gate.name, ...judge(gate, findings) }))
    .filter(({ ids }) => ids.length > 0);
}
