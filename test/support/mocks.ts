import * as pulumi from "@pulumi/pulumi";
import { waitForRPCs } from "@pulumi/pulumi/runtime/settings";

/** Has the library ask clusters and clouds, as it does with an engine. */
export const pretendEngine = () => Object.assign(pulumi.runtime.getMonitor(), { getChannel: () => undefined });

/**
 * Runs a program under Pulumi's mocks, which show wiring only, and returns each resource's inputs by type and name.
 * The program gets that map too, to see what is registered so far.
 */
export async function declared(program, config = {}, { preview = true, isLive = false } = {}) {
  const resources = new Map();
  const newResource = ({ type, name, inputs }) => {
    resources.set(`${type.split(":").at(-1)} ${name}`, inputs);
    return { id: name, state: { ...inputs, metadata: { ...inputs.metadata, uid: name } } };
  };
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "test", "test", preview);
  if (isLive) pretendEngine();
  pulumi.runtime.setAllConfig(config);
  await program(resources);
  await waitForRPCs();
  return resources;
}

/** A kubeconfig that is not known yet, as on a first preview, so that nothing asks a cluster. */
export const unknownKubeconfig = () => ({ kubeconfig: pulumi.output(pulumi.unknown) });

/** The warnings that a program logs. Under mocks there is no engine, so the SDK writes them to the console. */
export async function warningsOf(program): Promise<string[]> {
  const warnings: string[] = [];
  const { warn } = console;
  console.warn = (line: string) => void warnings.push(line.replace("warning: [runtime] ", ""));
  try {
    await declared(program);
  } finally {
    console.warn = warn;
  }
  return warnings;
}
