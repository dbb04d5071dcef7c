import type { V1Namespace, V1Node, V1ResourceQuota } from "@kubernetes/client-node" with {
  "resolution-mode": "import",
};
import { POOL_LABEL, PROJECT_LABEL, VIRTUAL_NODE_LABEL } from "../src/kubernetes/labels";
import { run } from "./shell";

function gpusIn(amounts: Record<string, string> | undefined): string {
  const gpus = Object.entries(amounts ?? {}).filter(([name, amount]) => name.includes("/") && amount !== "0");
  return gpus.map(([name, amount]) => `${amount} ${name.replace(/^requests\./, "")}`).join(", ") || "no GPUs";
}

/** A cluster's nodes and projects, as its API server reports them. */
export async function overview(cluster: string, env: NodeJS.ProcessEnv): Promise<string> {
  const list = async <T>(...what: string[]) =>
    (JSON.parse(await run("kubectl", ["--context", cluster, "get", ...what, "-o", "json"], { env })) as { items: T[] })
      .items;
  const quotas = await list<V1ResourceQuota>("resourcequotas", "--all-namespaces");
  const nodes = (await list<V1Node>("nodes", "-l", `!${VIRTUAL_NODE_LABEL}`)).map(
    ({ metadata, status }) =>
      `  node ${metadata?.name}, pool ${metadata?.labels?.[POOL_LABEL] ?? "none"}: offers ${gpusIn(status?.allocatable)}`,
  );
  const projects = (await list<V1Namespace>("namespaces", "-l", PROJECT_LABEL)).map(({ metadata }) => {
    const quota = quotas.find((it) => it.metadata?.namespace === metadata?.name);
    const kind = metadata?.name === metadata?.labels?.[PROJECT_LABEL] ? "project" : "virtual cluster in";
    return `  ${kind} ${metadata?.name}: may use ${gpusIn(quota?.spec?.hard)}`;
  });
  const targets = (
    await list<V1Namespace>("targets.multicluster.admiralty.io", "--all-namespaces").catch(() => [])
  ).map(({ metadata }) => `  target ${metadata?.namespace}/${metadata?.name}`);
  return [`Cluster ${cluster}`, ...nodes, ...projects, ...targets, ""].join("\n");
}
