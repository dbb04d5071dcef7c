import { createServer } from "node:http";
import { listen } from "../../lab/listen";
import { Arm } from "../../lab/stand-ins/azure/arm";
import { ARM_VARIABLE, serveArm } from "../../lab/stand-ins/azure/calls";

/** A stand-in for Azure for one suite alone, in which every AKS cluster is the given one. */
export async function ownAzure({ plane }) {
  const arm = new Arm(async () => ({ plane, stop: async () => {} }));
  return { arm, env: { [ARM_VARIABLE]: `http://${await listen(createServer(serveArm(arm)).unref())}` } };
}
