/**
 * The built-in GPU models. MIG figures and full driver versions are those of NVIDIA's mig-parted v0.15.0 and its MIG User
 * Guide. For other cards, only the driver's branch is given.
 */
import type { GpuModelSpec, MigProfileSpec } from "../../spec";

const slices = (computeSlices: number, memorySlices: number): MigProfileSpec => ({ computeSlices, memorySlices });
const media = (profile: MigProfileSpec): MigProfileSpec => ({ ...profile, maxCount: 1, mediaExclusive: true });

const nvidia = (gigabytes: number, minDriver?: string): GpuModelSpec => ({
  vendor: "nvidia",
  memory: `${gigabytes}Gi`,
  minDriver,
});
/** Maxwell, Pascal and Volta, which the drivers after branch 580 have dropped. */
const legacy = (gigabytes: number): GpuModelSpec => ({ ...nvidia(gigabytes), maxMpsClients: 16, maxDriver: "580" });
const ascend = (cores: number, ...templates: string[]): GpuModelSpec => ({
  vendor: "ascend",
  vnpu: { cores, templates },
});
const amd = (gigabytes: number): GpuModelSpec => ({ vendor: "amd", memory: `${gigabytes}Gi` });

/** Seven-slice cards share one geometry, and differ in the gigabytes that their profiles are named after. */
function sevenSlices(eighth: number, quarter: number, half: number, whole: number, minDriver: string): GpuModelSpec {
  const profiles = {
    [`1g.${eighth}gb`]: slices(1, 1),
    [`1g.${eighth}gb+me`]: media(slices(1, 1)),
    [`1g.${quarter}gb`]: slices(1, 2),
    [`2g.${quarter}gb`]: slices(2, 2),
    [`3g.${half}gb`]: slices(3, 4),
    [`4g.${half}gb`]: slices(4, 4),
    [`7g.${whole}gb`]: slices(7, 8),
  };
  return { ...nvidia(whole, minDriver), mig: { computeSlices: 7, memorySlices: 8, profiles } };
}

const A30_PROFILES = {
  "1g.6gb": slices(1, 1),
  "1g.6gb+me": media(slices(1, 1)),
  "2g.12gb": slices(2, 2),
  "2g.12gb+me": media(slices(2, 2)),
  "4g.24gb": slices(4, 4),
};

const RTX_PRO_6000_PROFILES = {
  "1g.24gb": slices(1, 3),
  "1g.24gb+me": media(slices(1, 3)),
  "1g.24gb+gfx": slices(1, 3),
  "1g.24gb+me.all": media(slices(1, 3)),
  "1g.24gb-me": slices(1, 3),
  "2g.48gb": slices(2, 6),
  "2g.48gb+gfx": slices(2, 6),
  "2g.48gb+me.all": media(slices(2, 6)),
  "2g.48gb-me": slices(2, 6),
  "4g.96gb": slices(4, 12),
  "4g.96gb+gfx": slices(4, 12),
};

/** Files rely on the short names that these and a user's own models answer to, such as `H200`. Add to the next table. */
export const CORE_MODELS: Readonly<Record<string, GpuModelSpec>> = {
  "A30-24GB": { ...nvidia(24, "460.73.01"), mig: { computeSlices: 4, memorySlices: 4, profiles: A30_PROFILES } },
  "A100-40GB": sevenSlices(5, 10, 20, 40, "450.80.02"),
  "A100-80GB": sevenSlices(10, 20, 40, 80, "450.80.02"),
  "H100-80GB": sevenSlices(10, 20, 40, 80, "525.85.12"),
  "H100-94GB": sevenSlices(12, 24, 47, 94, "525.85.12"),
  "H100-96GB": sevenSlices(12, 24, 48, 96, "525.85.12"),
  "H200-141GB": sevenSlices(18, 35, 71, 141, "550.90.07"),
  "GH200-144GB": sevenSlices(18, 36, 72, 144, "535"),
  "B200-180GB": sevenSlices(23, 45, 90, 180, "570.133.20"),
  "GB200-186GB": { ...sevenSlices(23, 47, 93, 186, "570.133.20"), multiNodeNvlink: true },
  "B300-269GB": sevenSlices(34, 67, 135, 269, "580.82.07"),
  "GB300-278GB": { ...sevenSlices(35, 70, 139, 278, "580"), multiNodeNvlink: true },
  "RTX-PRO-6000-96GB": {
    ...nvidia(96, "575.51.03"),
    mig: { computeSlices: 4, memorySlices: 12, profiles: RTX_PRO_6000_PROFILES },
  },
  T4: nvidia(16),
  "V100-16GB": legacy(16),
  "V100-32GB": legacy(32),
  A10: nvidia(24, "460"),
  L4: nvidia(24, "525"),
  L40S: nvidia(48, "535"),
  MI210: amd(64),
  MI250X: amd(128),
  MI300X: amd(192),
  MI325X: amd(256),
  V710: amd(24),
  // Some have 32 cores.
  Ascend910: ascend(30, "vir02", "vir04", "vir08", "vir16"),
  Ascend310P: {
    ...ascend(8, "vir01", "vir02", "vir02_1c", "vir04", "vir04_3c", "vir04_3c_ndvpp", "vir04_4c_dvpp"),
    resource: "huawei.com/Ascend310P",
  },
  Ascend910B2: ascend(24, "vir06_1c_16g", "vir12_3c_32g"),
  Ascend910B3: ascend(20, "vir05_1c_16g", "vir10_3c_32g"),
  Ascend910B4: ascend(20, "vir05_1c_8g", "vir10_3c_16g", "vir10_3c_16g_nm", "vir10_4c_16g_m"),
  Metax: { vendor: "metax" },
  Cambricon: { vendor: "cambricon" },
  Iluvatar: { vendor: "iluvatar" },
};

export const BUILT_IN_MODELS: Readonly<Record<string, GpuModelSpec>> = {
  ...CORE_MODELS,
  "A800-40GB": sevenSlices(5, 10, 20, 40, "470"),
  "A800-80GB": sevenSlices(10, 20, 40, 80, "470"),
  "PG506-96GB": sevenSlices(12, 24, 48, 96, "460"),
  "H800-80GB": sevenSlices(10, 20, 40, 80, "525"),
  "H800-94GB": sevenSlices(12, 24, 47, 94, "525"),
  "H20-96GB": sevenSlices(12, 24, 48, 96, "535"),
  "H20-141GB": sevenSlices(18, 35, 71, 141, "550"),
  "GH200-96GB": sevenSlices(12, 24, 48, 96, "535"),
  K80: { ...legacy(12), maxDriver: "470" },
  M60: legacy(8),
  P4: legacy(8),
  P40: legacy(24),
  P100: legacy(16),
  "P100-12GB": legacy(12),
  T4G: nvidia(16),
  A2: nvidia(16, "470"),
  A10G: nvidia(24, "460"),
  A16: nvidia(16, "460"),
  A40: nvidia(48, "455"),
  L2: nvidia(24, "535"),
  L20: nvidia(48, "535"),
  L40: nvidia(48, "525"),
  GB10: nvidia(128, "580"),
  "Quadro-RTX-6000": nvidia(24),
  "Quadro-RTX-8000": nvidia(48),
  "RTX-A4000": nvidia(16, "460"),
  "RTX-A4500": nvidia(20, "470"),
  "RTX-A5000": nvidia(24, "460"),
  "RTX-A6000": nvidia(48, "455"),
  "RTX-4000-Ada": nvidia(20, "535"),
  "RTX-5000-Ada": nvidia(32, "535"),
  "RTX-6000-Ada": nvidia(48, "525"),
  "RTX-3090": nvidia(24, "455"),
  "RTX-4090": nvidia(24, "520"),
  "RTX-5090": nvidia(32, "570"),
  MI100: amd(32),
  MI300A: amd(128),
  MI350X: amd(288),
  MI355X: amd(288),
};

/**
 * The MiB that nvidia-smi reports where that is less than the advertised memory, with ECC as the card ships. From its
 * published output.
 */
export const REPORTED_MEBIBYTES: Readonly<Record<string, number>> = {
  T4: 15360,
  A10: 23028,
  A10G: 23028,
  L4: 23034,
  A40: 46068,
  L40: 46068,
  L40S: 46068,
  "RTX-4090": 24564,
  "RTX-A5000": 24564,
  "RTX-A6000": 49140,
  "RTX-6000-Ada": 49140,
  "RTX-PRO-6000-96GB": 97887,
  "H100-80GB": 81559,
  "H100-94GB": 95830,
  "H100-96GB": 97871,
  "H800-80GB": 81559,
  "H20-96GB": 97871,
  "H20-141GB": 143771,
  "H200-141GB": 143771,
  "GH200-96GB": 97871,
  "B200-180GB": 183359,
  "GB200-186GB": 189471,
};
