import { Failure } from "../base/failure";
import { Parts } from "../platform/parts";
import type { PlatformSpec } from "../spec";
import type { Deployment } from "../state/deployment";
import { PulumiStack } from "./pulumi";

const PART = "{part}";

/** The state of one stack; or, for a name such as `prod-{part}`, of the stack of each part. */
export function deploymentsOf(stack: string | undefined, spec: PlatformSpec | undefined): Deployment[] {
  if (!stack?.includes(PART)) return [new PulumiStack(stack).deployment()];
  if (!spec?.parts) throw new Failure(`${PART} stands for each part of a platform file. Give a file that has parts.`);
  return new Parts(spec).inOrder().map((part) => new PulumiStack(stack.replaceAll(PART, part)).deployment());
}
