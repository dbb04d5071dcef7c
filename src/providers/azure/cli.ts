/** For what the provider cannot do. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Failure } from "../../model/failure";
import { reasonOf } from "../../model/problems";

export interface AksAddress {
  readonly subscriptionId: string;
  readonly resourceGroup: string;
  readonly cluster: string;
}

const DEADLINE_MS = 3_600_000;

/** Runs `az aks nodepool`, and returns its output. */
export async function nodepool(
  { subscriptionId, resourceGroup, cluster }: AksAddress,
  ...args: string[]
): Promise<string> {
  const where = [`--subscription=${subscriptionId}`, `--resource-group=${resourceGroup}`, `--cluster-name=${cluster}`];
  try {
    const command = ["aks", "nodepool", ...args, ...where, "--output=json"];
    return (await promisify(execFile)("az", command, { timeout: DEADLINE_MS })).stdout;
  } catch (error) {
    throw new Failure(
      `The Azure CLI failed (${reasonOf(error).trim()}). See that it is installed, and run \`az login\`.`,
    );
  }
}
