/** What happens to one component. A review is made of these, whether they come from a preview or from two files. */
import type { AssetRole } from "../model/infra/assets";
import type { Subject, SummarizedComponent } from "../state/record";
import type { Summary } from "../state/summary";
import type { SettingChange } from "./settings";

/** A resource that is deleted or replaced. */
export interface Casualty {
  readonly action: string;
  /** The last part of its Pulumi type. */
  readonly type: string;
  readonly name: string;
  readonly role?: AssetRole;
  readonly isRetained: boolean;
  /** It only points at what is kept elsewhere, as a dataset's volume does. */
  readonly isPointer?: boolean;
  /** The names of the settings that force a replacement. A value could be a secret. */
  readonly reasons: readonly string[];
}

/**
 * A component before and after, or a resource outside our components. Without `--show-sames`, both sides may be
 * missing.
 */
export interface Change extends Subject {
  readonly before?: SummarizedComponent;
  readonly after?: SummarizedComponent;
  readonly isChanged: boolean;
  /** Whether more changes than what a component records of itself. */
  readonly changesResources: boolean;
  /** Unset if the state is from a release that recorded none. */
  readonly settings: readonly SettingChange[] | undefined;
  readonly casualties: readonly Casualty[];
  /** Why they go, where its settings do not show that. */
  readonly cause?: string;
  readonly addsMachines: boolean;
  /** The preview's warnings about running pods, and that the live nodes differ from their declaration. */
  readonly impacts: readonly string[];
  readonly mismatches: readonly string[];
  /** The projects that use it before the change. */
  projects(): string[];
}

/** The nodes that were added to `maintenance` or `replace`. */
export const newlyNamed = (
  key: "maintenance" | "replace",
  was: Summary | undefined,
  is: Summary | undefined,
): string[] => {
  const known = new Set(was?.[key]);
  return is?.[key]?.filter((node) => !known.has(node)) ?? [];
};
