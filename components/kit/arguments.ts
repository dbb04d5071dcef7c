import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { isMap } from "../../src/base/data";
import type { ProblemReport } from "../../src/base/problems";
import { isOutput } from "../../src/base/secrets";
import { parse } from "../../src/schema/parse";
import { name as nameSchema } from "../../src/schema/values";
import { checkSecretsAreSet } from "./secrets";

export interface Named {
  /** The name in labels, cloud objects and messages. Default: the Pulumi name. */
  readonly name?: string;
}

/** The schema's synchronous parser would throw at a promise. @internal */
export function withoutPromises(data: unknown): unknown {
  if (data instanceof Promise) return pulumi.output(data);
  if (Array.isArray(data)) return data.map(withoutPromises);
  return isMap(data) ? Object.fromEntries(Object.entries(data).map(([key, it]) => [key, withoutPromises(it)])) : data;
}

/** @internal */
export function parseArguments<T>(schema: z.ZodType<T>, data: unknown, report: ProblemReport): T | undefined {
  const parsed = parse(schema, withoutPromises(data), report);
  checkSecretsAreSet(parsed, report);
  return parsed;
}

export function nameOf(resourceName: string, { name = resourceName }: Named, report: ProblemReport): string {
  parse(nameSchema, withoutPromises(name), report.at("name"));
  return isOutput(name) ? resourceName : String(name);
}
