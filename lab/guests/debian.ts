/** The guests' operating system. Debian 13's systemd is the last that runs on cgroup v1. */
import { join } from "node:path";
import { run } from "../shell";
import { cached } from "../tools/cache";
import { unpack } from "../tools/debian";

const SUITE = "trixie";
const PACKAGES = [
  ...["systemd-sysv", "systemd-resolved", "udev", "dbus", "cloud-init", "netplan.io", "openssh-server", "sudo"],
  ...["containerd", "runc", "containernetworking-plugins", "iptables", "iproute2", "procps", "kmod"],
  ...["curl", "openssl", "tzdata", "e2fsprogs", "busybox-static"],
];

export async function debianRoot(): Promise<string> {
  const title = "Installing the guests' Debian, once (about 2 min)";
  const folder = await cached("guest-debian", [SUITE, PACKAGES], title, async (folder) => {
    const tools = join(folder, "tools");
    await unpack(tools, ["mmdebstrap", "debian-archive-keyring"]);
    await run(
      "unshare",
      [
        ...["--mount", "mmdebstrap", "--mode=root", "--variant=apt"],
        `--keyring=${join(tools, "usr/share/keyrings/debian-archive-keyring.gpg")}`,
        `--include=${PACKAGES.join()}`,
        // A package cache may hold an old index.
        '--aptopt=Acquire::Check-Valid-Until "false"',
        "--dpkgopt=path-exclude=/usr/share/doc/*",
        ...[SUITE, join(folder, "root")],
      ],
      { env: { ...process.env, PATH: `${tools}/usr/bin:${process.env.PATH}` } },
    );
  });
  return join(folder, "root");
}
