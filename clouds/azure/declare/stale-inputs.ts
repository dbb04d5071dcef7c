import * as pulumi from "@pulumi/pulumi";
import { isMocked } from "../../../components/kit/mocks";
import { Failure } from "../../../src/base/failure";
import { type LiveCluster, type LivePool, stalePoolsProblem, staleSettingsProblem } from "../rules/live";
import { FORCES_NEW } from "./managed-cluster";

const poolsIn = (props: Record<string, unknown> | undefined) => (props?.agentPoolProfiles ?? []) as LivePool[];

/**
 * An ignored input is still sent, from state, and a refresh copies every pool into `agentPoolProfiles`. Only a hook
 * sees what an update is about to send, so this one compares that with the live cluster.
 */
export function refusingStaleInputs(name: string, lookUp: () => Promise<LiveCluster>): pulumi.ResourceHookBinding {
  if (isMocked()) return {};
  const check: pulumi.ResourceHookFunction = async ({ newInputs, oldOutputs }) => {
    const live = await lookUp();
    const problem =
      stalePoolsProblem(poolsIn(newInputs), poolsIn(oldOutputs), live) ??
      staleSettingsProblem(FORCES_NEW, newInputs, oldOutputs, live);
    if (problem) throw new Failure(problem);
  };
  return { beforeUpdate: [new pulumi.ResourceHook(`gpu-platform:stale-inputs:${name}`, check, { onDryRun: true })] };
}
