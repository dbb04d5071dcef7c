import { getOwn, isMap } from "../../base/data";
import type { ClusterSpec } from "../../spec";

/** The settings of a cluster's bundle that its projects depend on. Under `apps`, only the job operators count. */
export type BundleFacts = Pick<
  ClusterSpec,
  "scheduling" | "queueing" | "quotaBy" | "topology" | "kueue" | "fabrics" | "neonvm" | "apps"
>;

/** The namespace of an app that the cluster has. */
export function namespaceOfApp({ apps }: BundleFacts, app: string, usual = app): string | undefined {
  const setting = getOwn(apps, app) ?? "off";
  if (!isMap(setting)) return setting === "off" ? undefined : usual;
  return setting.state === "off" ? undefined : ((setting.namespace as string | undefined) ?? usual);
}
