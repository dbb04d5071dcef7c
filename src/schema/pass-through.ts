import * as z from "zod";
import { Failure } from "../base/failure";
import { deferredOf, placeholderFor } from "../base/placeholders";
import { isOutput } from "../base/secrets";

/**
 * Marks a text that decides no name, count or check. A component then takes a `pulumi.Input` for it, which is checked
 * against `schema` once it is known. Planners get a placeholder: see src/base/placeholders.ts.
 */
export function passThrough<Schema extends z.ZodType<string>>(schema: Schema): Schema {
  const check = (value: unknown) => {
    const { data, error } = schema.safeParse(value);
    if (!error) return data;
    // An output may be a secret, so its value is not shown.
    throw new Failure(`The output's value is not valid here. It must be ${error.issues[0]?.message}.`);
  };

  const accept = z.superRefine<string>(
    (value, context) => {
      context.issues.length = 0;
      if (isOutput(value)) context.value = placeholderFor({ from: value, compute: check });
    },
    { when: ({ value }) => isOutput(value) || deferredOf(value) !== undefined },
  );
  return schema.check(accept).meta({ passThrough: true });
}
