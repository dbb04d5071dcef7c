/** The changed settings as a review lists them: who gets what, and the rest. */
import type { ChangeKind } from "../schema/effects";
import { idOf } from "../state/record";
import type { Change } from "./changes";
import { describeSetting, keyOf } from "./settings";

export interface ListedSetting {
  readonly id: string;
  readonly key: string;
  readonly kind: ChangeKind;
  readonly change: string;
  /** It makes an admin, gives a privilege or opens a wall. */
  readonly widens: boolean;
}

export function listedSettings(changes: readonly Change[]) {
  const all = changes.flatMap((change) =>
    (change.settings ?? []).map((setting) => {
      const { kind, traits } = setting.effect;
      const widens = traits.widens?.(setting.before, setting.after) ?? false;
      const listed: ListedSetting = {
        id: idOf(change),
        key: keyOf(setting),
        kind,
        change: describeSetting(setting),
        widens,
      };
      return { listed, isAccess: kind === "access" || widens || traits.isGrant, isOfNewComponent: !change.before };
    }),
  );
  return {
    access: all.filter((it) => it.isAccess).map((it) => it.listed),
    settings: all.filter((it) => !it.isAccess && !it.isOfNewComponent).map((it) => it.listed),
  };
}
