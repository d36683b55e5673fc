import { noAutomaticReboots } from "../features/os/updates";
import { textFile } from "../files/files";
import { ignitionFile } from "../files/ignition-file";
import type { BaseConfig, SharedConfig } from "../ignition/input";
import type { Blueprint } from "./blueprint";

/** Uploads are readable by all, so they go where only `core` can look. */
export const UPLOAD_DIRECTORY = "/var/lib/squall-upload";

// SELinux labels a key by this pattern of name.
const HOST_KEY = "/etc/ssh/ssh_host_squall_key";

/** What every machine needs to take its bundle: Terraform can log in, sshd shows the pinned key, and nothing reboots. */
export function firstBoot({ scope, settings }: Blueprint, id: string, loginPublicKeys: string[]): SharedConfig {
  const { storage, systemd } = noAutomaticReboots(settings);
  // With this line sshd offers no other key, which Terraform might prefer to the pinned one.
  const sshd = textFile("/etc/ssh/sshd_config.d/10-squall.conf", [`HostKey ${HOST_KEY}`]);
  const config = {
    passwd: { users: [{ name: "core", sshAuthorizedKeys: loginPublicKeys }] },
    storage: {
      directories: [{ path: UPLOAD_DIRECTORY, mode: 0o700, user: { name: "core" } }],
      files: [ignitionFile({ ...sshd, mode: 0o600 }), ...(storage?.files ?? [])],
    },
    systemd,
  };
  return { scope, id, config };
}

export function hostKeyConfig(privateKey: string): BaseConfig {
  return { storage: { files: [ignitionFile({ path: HOST_KEY, content: privateKey })] } };
}
