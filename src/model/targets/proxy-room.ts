import { entries } from "../data";
import { isOfPods, widened, type Hard } from "../tenancy/quota";

/** A proxy pod asks for all that the real one does, so the source's quota must also hold what runs in its targets. */
export const withProxyRoom = (own: Hard, targets: readonly Hard[]): Hard =>
  widened(own, ...targets.map((hard) => Object.fromEntries(entries(hard).filter(([key]) => isOfPods(key)))));
