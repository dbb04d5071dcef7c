/**
 * Stands in for the GPU operator, its MIG manager and the device plugins: gives each node the resources that its labels
 * and the installed charts' values call for. It works them out as upstream does, not with the library's own planning.
 */
import type { CoreV1Api } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import { parse } from "yaml";
import { canonicalJson, mapValues } from "../../src/base/data";
import { GPU_COUNT_LABEL, GPU_MODEL_LABEL } from "../../src/kubernetes/labels";
import { amountOf, mebibytes } from "../../src/kubernetes/quantity";
import { BUILT_IN_MODELS } from "../../src/model/gpu/models";
import { VENDOR_RESOURCES } from "../../src/model/gpu/vendors";

/** On the ConfigMap in which a hollow chart records its values. */
export const CHART_LABEL = "lab/chart";

/** A node with this label keeps the capacity that it registered with. */
export const OWN_CAPACITY_LABEL = "lab/own-capacity";

type Labels = Readonly<Record<string, string>>;
type Resources = Record<string, number>;

interface ConfigFiles {
  readonly config?: { readonly default?: string; readonly data?: Record<string, string> };
}

export interface InstalledValues {
  readonly "gpu-operator"?: {
    readonly mig?: { readonly strategy?: string };
    readonly migManager?: ConfigFiles;
    readonly devicePlugin?: ConfigFiles & { readonly enabled?: boolean };
  };
  readonly hami?: {
    readonly resourceName: string;
    readonly devicePlugin: { deviceSplitCount: number; deviceMemoryScaling: number; deviceCoreScaling: number };
  };
}

interface MigEntry {
  readonly devices: "all" | number[];
  readonly "mig-devices"?: Resources;
}

interface Sharing {
  readonly renameByDefault?: boolean;
  readonly resources: { name: string; replicas: number }[];
}

export function resourcesOf(labels: Labels, installed: InstalledValues): Resources {
  const cards = Number(labels[GPU_COUNT_LABEL] ?? labels["nvidia.com/gpu.count"] ?? 0);
  if (cards === 0) return {};
  const model = Object.entries(BUILT_IN_MODELS).find(([name]) => name.toLowerCase() === labels[GPU_MODEL_LABEL])?.[1];
  const { "gpu-operator": operator, hami } = installed;
  if (hami && labels.gpu === "on") {
    // HAMi's scheduler counts memory and cores itself. The lab has only the stock scheduler, so nodes offer them.
    const { deviceSplitCount, deviceMemoryScaling, deviceCoreScaling } = hami.devicePlugin;
    return {
      [hami.resourceName]: cards * deviceSplitCount,
      "nvidia.com/gpumem": Math.floor(cards * mebibytes(model?.memory ?? 0) * deviceMemoryScaling),
      "nvidia.com/gpucores": Math.floor(cards * 100 * deviceCoreScaling),
    };
  }
  const vendor = model?.vendor ?? "nvidia";
  // Without the operator, the cluster is taken to run a plain device plugin of its own.
  if (!operator || vendor !== "nvidia") return { [model?.resource ?? VENDOR_RESOURCES[vendor]]: cards };
  if (operator.devicePlugin?.enabled === false || labels["nvidia.com/gpu.deploy.device-plugin"] === "false") return {};
  return shared(
    devices(cards, labels["nvidia.com/mig.config"], operator),
    labels["nvidia.com/device-plugin.config"],
    operator.devicePlugin,
  );
}

/** A label that names a layout which is not installed leaves the node with nothing. */
function devices(
  cards: number,
  layout: string | undefined,
  operator: NonNullable<InstalledValues["gpu-operator"]>,
): Resources {
  if (layout === undefined) return { "nvidia.com/gpu": cards };
  const file =
    operator.migManager?.config?.data?.["config.yaml"] ?? "mig-configs: { all-disabled: [{ devices: all }] }";
  const entries = (parse(file) as { "mig-configs": Record<string, MigEntry[]> })["mig-configs"][layout] ?? [];
  const resources: Resources = {};
  const add = (name: string, count: number) => (resources[name] = (resources[name] ?? 0) + count);
  for (const entry of entries) {
    const covered = entry.devices === "all" ? cards : entry.devices.length;
    if (!entry["mig-devices"]) add("nvidia.com/gpu", covered);
    for (const [profile, count] of Object.entries(entry["mig-devices"] ?? {})) {
      add(
        operator.mig?.strategy === "mixed" ? `nvidia.com/mig-${profile.replace("+", ".")}` : "nvidia.com/gpu",
        covered * count,
      );
    }
  }
  return resources;
}

function shared(resources: Resources, label: string | undefined, plugin: ConfigFiles | undefined): Resources {
  const key = label ?? plugin?.config?.default;
  const file = key ? plugin?.config?.data?.[key] : "{}";
  if (file === undefined) return {};
  const { sharing } = parse(file) as { sharing?: { timeSlicing?: Sharing; mps?: Sharing } };
  const method = sharing?.timeSlicing ?? sharing?.mps;
  const share = ([name, count]: [string, number]) => {
    const replicas = method?.resources.find((resource) => resource.name === name)?.replicas;
    return [replicas && method?.renameByDefault ? `${name}.shared` : name, count * (replicas ?? 1)] as const;
  };
  return Object.fromEntries(Object.entries(resources).map(share));
}

export async function advertiseGpus(api: CoreV1Api): Promise<void> {
  const charts = await api.listConfigMapForAllNamespaces({ labelSelector: `${CHART_LABEL} in (gpu-operator, hami)` });
  const installed = Object.fromEntries(
    charts.items.map(({ metadata, data }) => [
      metadata?.labels?.[CHART_LABEL],
      JSON.parse(data?.values ?? "{}") as unknown,
    ]),
  ) as InstalledValues;
  for (const { metadata, status } of (await api.listNode({ labelSelector: `!${OWN_CAPACITY_LABEL}` })).items) {
    const plain = Object.entries(status?.capacity ?? {}).filter(
      ([name]) => !name.includes("/") || name.startsWith("rdma/"),
    );
    const value = { ...Object.fromEntries(plain), ...resourcesOf(metadata?.labels ?? {}, installed) };
    const body = ["capacity", "allocatable"].map((field) => ({ op: "add", path: `/status/${field}`, value }));
    const amounts = (resources: object) =>
      canonicalJson(mapValues({ ...resources }, (amount) => amountOf(amount as string)));
    if (amounts(value) !== amounts(status?.capacity ?? {}))
      await api.patchNodeStatus({ name: metadata?.name ?? "", body });
  }
}
