/** Lifts the limit on locked memory, which RDMA needs, on a compute pool's servers. */
import { stringify } from "yaml";

/** For logins, and for services such as slurmd. cloud-init runs it early in each boot. */
const BOOT_HOOK = `#cloud-boothook
#!/bin/sh
mkdir -p /etc/security/limits.d /etc/systemd/system.conf.d
printf '%s - memlock unlimited\\n' '*' root > /etc/security/limits.d/99-gpu-platform.conf
printf '[Manager]\\nDefaultLimitMEMLOCK=infinity\\n' > /etc/systemd/system.conf.d/gpu-platform.conf
systemctl daemon-reexec
`;

/** The kinds of user data that cloud-init takes as a part of an archive, by how they start. */
const PART_TYPES = [
  [/^#cloud-config\s/, "text/cloud-config"],
  [/^#!/, "text/x-shellscript"],
  [/^#cloud-boothook\s/, "text/cloud-boothook"],
  [/^## ?template: ?jinja\s/, "text/jinja2"],
] as const;

const typeOf = (userData: string) => PART_TYPES.find(([start]) => start.test(userData.trimStart()))?.[1];

export const canUnlockMemory = (userData: string | undefined): boolean =>
  userData === undefined || typeOf(userData) !== undefined;

/** User data of another kind, such as MIME or Ignition, stays as it is. */
export function withUnlockedMemory(userData: string | undefined): string | undefined {
  if (!canUnlockMemory(userData)) return userData;
  const own = userData === undefined ? [] : [{ type: typeOf(userData), content: userData }];
  const parts = [{ type: "text/cloud-boothook", content: BOOT_HOOK }, ...own];
  return `#cloud-config-archive\n${stringify(parts, { version: "1.1", lineWidth: 0 })}`;
}
