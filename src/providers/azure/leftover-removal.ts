/** Deletes agent pools that no state holds. */
import { storedOnly, type Handler } from "../handler";
import { nodepool, type AksAddress } from "./cli";

export interface Inputs extends AksAddress {
  readonly pools: readonly string[];
}

async function remove(inputs: Inputs, state?: Inputs): Promise<object> {
  const present = (JSON.parse(await nodepool(inputs, "list")) as { name: string }[]).map(({ name }) => name);
  // A name that was asked for before may be a new claim's by now.
  for (const name of inputs.pools.filter((it) => present.includes(it) && !state?.pools.includes(it)))
    await nodepool(inputs, "delete", `--name=${name}`);
  return {};
}

export const leftoverRemoval: Handler<Inputs> = {
  ...storedOnly,
  inputs: { subscriptionId: "update", resourceGroup: "update", cluster: "update", pools: "update" },
  create: (inputs) => remove(inputs),
  update: remove,
};
