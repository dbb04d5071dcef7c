/** Puts a program's inputs back where a plan has placeholders. */
import * as pulumi from "@pulumi/pulumi";
import { isMap } from "../../src/base/data";
import { type Deferred, deferredOf, isDeferred, PLACEHOLDER, placeholdersIn } from "../../src/base/placeholders";
import { formatPath } from "../../src/base/problems";
import { withPlainFailure } from "./failures";
import { unknownOutput } from "./mocks";

const outputs = new WeakMap<Deferred, pulumi.Output<unknown>>();
/** The component and the path that a placeholder was given at, for messages. */
const origins = new WeakMap<Deferred, string>();

/** @internal */
export function noteOrigins(subject: string, args: unknown): void {
  for (const { placeholder, path } of placeholdersIn(args)) {
    const deferred = deferredOf(placeholder) as Deferred;
    if (!origins.has(deferred)) origins.set(deferred, `${subject}, ${formatPath(path)}`);
  }
}

function originOf(deferred: Deferred | undefined): string {
  if (!deferred) return "An argument";
  return origins.get(deferred) ?? originOf(deferredOf(placeholdersIn(deferred.from)[0]?.placeholder));
}

function outputOf(placeholder: string): pulumi.Output<unknown> {
  const deferred = deferredOf(placeholder) as Deferred;
  const output =
    outputs.get(deferred) ??
    pulumi.output(withInputs(deferred.from) as pulumi.Input<string>).apply((value) =>
      // Providers leave out of a preview what they have not assigned yet, such as a Service's address.
      value === undefined && pulumi.runtime.isDryRun()
        ? unknownOutput()
        : withPlainFailure(originOf(deferred), () => deferred.compute(value as never)),
    );
  outputs.set(deferred, output);
  return output;
}

/** A copy of plain data, with `change` applied to each text that holds placeholders, split into its parts. */
function mapTexts(data: unknown, change: (parts: string[]) => unknown): unknown {
  if (typeof data === "string") return PLACEHOLDER.test(data) ? change(data.split(PLACEHOLDER).filter(Boolean)) : data;
  if (Array.isArray(data)) return data.map((item) => mapTexts(item, change));
  if (!isMap(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, mapTexts(item, change)]));
}

/** The same data, with an output in place of each placeholder. Pass it only to what takes inputs. @internal */
export function withInputs<Data>(data: Data): Data {
  if (!isDeferred(data)) return data;
  return mapTexts(data, (parts) => {
    const inputs = parts.map((part) => (deferredOf(part) ? outputOf(part) : part));
    return inputs.length === 1 ? inputs[0] : pulumi.concat(...inputs);
  }) as Data;
}

/** An output's value, or undefined in a preview that does not know it. It carries none of the output's dependencies. @internal */
export async function ifKnown<T>(output: pulumi.Output<T>): Promise<T | undefined> {
  let known: T | undefined;
  // Unlike `apply`, this settles for an unknown value too.
  await pulumi.isSecret(output.apply((value) => void (known = value)));
  return known;
}

async function describe(placeholder: string): Promise<string> {
  const output = outputOf(placeholder);
  if (await pulumi.isSecret(output)) return "a secret output";
  return ((await ifKnown(output)) as string | undefined) ?? "an output that is not known yet";
}

/**
 * `compute` of data in which each placeholder has become its value, or words that say why it cannot. So the result is
 * known in every preview, and never a secret. @internal
 */
export function fromDescribed<Data, Result>(data: Data, compute: (data: Data) => Result): Result | Promise<Result> {
  if (!isDeferred(data)) return compute(data);
  const described = placeholdersIn(data).map(async ({ placeholder: it }) => [it, await describe(it)] as const);
  return Promise.all(described).then((entries) => {
    const texts = new Map(entries);
    return compute(mapTexts(data, (parts) => parts.map((part) => texts.get(part) ?? part).join("")) as Data);
  });
}
