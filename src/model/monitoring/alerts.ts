/** Alerts on cards. `critical` is for hardware that has failed, so that it can page. */
import { type ClusterGpus, hasPool } from "../gpu/cluster-gpus";
import { amdMetric, SERIES } from "./usage-rules";

const rule = (alert: string, expr: string, severity: string, summary: string, wait = "5m") => ({
  alert,
  expr,
  for: wait,
  labels: { severity },
  annotations: { summary },
});

/** What NVIDIA's device plugin takes for an application's own fault. */
const APPLICATION_XIDS = [13, 31, 43, 45, 68, 109];
/** Memory, NVLink or firmware has failed, or the card is off the bus. */
const FATAL_XIDS = [48, 64, 74, 79, 95, 119, 120, 140];

/** The metric is the last code, which a repeat does not change. */
const XID = "DCGM_FI_DEV_XID_ERRORS";
const FATAL_XID = FATAL_XIDS.map((code) => `${XID} == ${code}`).join(" or ");
const OTHER_XID = [XID, 0, ...APPLICATION_XIDS, ...FATAL_XIDS].join(" != ");

export const FAILING_NODES =
  'max by (node, condition) (kube_node_status_condition{condition=~"Gpu.*Watch|SysLogs.*", status="true"}) == 1';

export function cardAlerts(clusterGpus: ClusterGpus, hottest: number) {
  // Newer exporters spell the label in lower case.
  const card = "GPU {{ $labels.gpu }} of {{ or $labels.hostname $labels.Hostname }}";
  const amdCard = "GPU {{ $labels.gpu_id }} of {{ $labels.hostname }}";
  const chip = "NPU {{ $labels.id }} of {{ $labels.node }}";
  const byVendor = {
    nvidia: [
      rule("GpuTooHot", `DCGM_FI_DEV_GPU_TEMP > ${hottest}`, "warning", `${card} is at {{ $value }} C.`),
      rule("GpuXidError", FATAL_XID, "critical", `${card} reports Xid {{ $value }}, a hardware fault.`),
      rule("GpuXidNotice", OTHER_XID, "warning", `${card} reports Xid {{ $value }}.`),
      rule(
        "GpuMemoryFailing",
        "DCGM_FI_DEV_ROW_REMAP_FAILURE > 0",
        "critical",
        `${card} cannot remap a bad memory row.`,
      ),
    ],
    amd: [
      rule(
        "AmdGpuTooHot",
        `${amdMetric("gpu_junction_temperature")} > ${hottest}`,
        "warning",
        `${amdCard} is at {{ $value }} C.`,
      ),
      rule("AmdGpuUnhealthy", `${amdMetric("gpu_health")} == 0`, "critical", `${amdCard} is unhealthy.`),
    ],
    ascend: [
      rule("NpuTooHot", `npu_chip_info_temperature > ${hottest}`, "warning", `${chip} is at {{ $value }} C.`),
      rule("NpuUnhealthy", "npu_chip_info_health_status == 0", "critical", `${chip} is unhealthy.`),
    ],
  };
  return (["nvidia", "amd", "ascend"] as const).flatMap((vendor) =>
    hasPool(clusterGpus, vendor) ? byVendor[vendor] : [],
  );
}

export const NODE_ALERT = rule(
  "GpuNodeFailing",
  FAILING_NODES,
  "critical",
  "Node {{ $labels.node }} has the fault {{ $labels.condition }}.",
);

export const USAGE_ALERT = rule(
  "GpuUsageNotRecorded",
  `absent(${SERIES.measured})`,
  "warning",
  "Reports will show a gap. Check that kube-state-metrics runs, and exports the nodes' pool label.",
  "15m",
);
