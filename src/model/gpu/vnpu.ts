/** Ascend's static vNPUs. The host makes them, and the device plugin offers each template as a resource. */
import { sortedEntries } from "../../base/data";
import { list, quote } from "../../base/messages";
import { sum } from "../../base/numbers";
import type { ProblemReport } from "../../base/problems";
import type { GpuModelSpec } from "../../spec";

export type VnpuLayout = Readonly<Record<string, number>>;

/** AI cores, then CPUs, memory and whether it has the media engines. */
export const VNPU_TEMPLATE = /^vir(\d+)(?:_(\d+)c)?(?:_(\d+g))?(?:_(dvpp|ndvpp|m|nm))?$/;
const MEDIA: Record<string, string> = { m: "dvpp", nm: "ndvpp" };

export const coresOf = (template: string): number => Number(VNPU_TEMPLATE.exec(template)?.[1]);

/** As `huawei.com/Ascend910-12c.3cpu.32g` for `vir12_3c_32g`. */
export function vnpuResource(chipResource: string, template: string): string {
  const [, , cpus, memory, media = ""] = VNPU_TEMPLATE.exec(template) ?? [];
  const parts = [`${coresOf(template)}c`, cpus && `${cpus}cpu`, memory, MEDIA[media] ?? media];
  return `${chipResource}-${parts.filter(Boolean).join(".")}`;
}

export function checkVnpuLayout(
  { name, vnpu }: GpuModelSpec & { readonly name: string },
  layout: VnpuLayout,
  report: ProblemReport,
): VnpuLayout | undefined {
  if (!vnpu) return report.error(`${name} has no vNPUs.`, "Remove this, or give the model vnpu under gpuModels.");
  const entries = sortedEntries(layout);
  if (entries.length === 0)
    return report.dependsOn(report).error("The layout has no vNPU.", `Add one of: ${list(vnpu.templates)}.`);
  const unknown = entries.filter(([template]) => !vnpu.templates.includes(template));
  for (const [template] of unknown)
    report.at(template).error(`${name} has no template ${quote(template)}.`, `Use one of: ${list(vnpu.templates)}.`);
  if (unknown.length > 0) return undefined;
  const cores = sum(entries.map(([template, n]) => n * coresOf(template)));
  if (cores <= vnpu.cores) return layout;
  return report.error(
    `These take ${cores} AI cores, and a chip of ${name} has ${vnpu.cores}.`,
    "Use fewer, or smaller ones.",
  );
}
