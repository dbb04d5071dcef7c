import type { z } from "zod";
import type { Report } from "../../src/model/problems";
import { parse } from "../../src/model/schema/parse";
import { name as nameSchema } from "../../src/model/schema/values";
import { checkSecretsAreSet } from "./secrets";

export interface Named {
  /** The name in labels, cloud objects and messages. Default: the Pulumi name. */
  readonly name?: string;
}

/** @internal */
export function parseArguments<T>(schema: z.ZodType<T>, data: unknown, report: Report): T | undefined {
  const parsed = parse(schema, data, report);
  checkSecretsAreSet(parsed, report);
  return parsed;
}

export function nameOf(resourceName: string, { name = resourceName }: Named, report: Report): string {
  parse(nameSchema, name, report.at("name"));
  return String(name);
}
