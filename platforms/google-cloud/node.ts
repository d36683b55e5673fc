import { join } from "node:path";
import { type DataDisk, type NodePlatform, withDataDisks } from "../../lib/cluster";
import { readScript } from "../../lib/files";
import type { BaseConfig } from "../../lib/ignition";
import { dataUrl } from "../../lib/terraform";

const SCRIPTS = join(__dirname, "scripts");
const FORWARDED_IPS = "/etc/squall-forwarded-ips.sh";

/** Keeps the project's SSH keys and OS Login, which would replace sshd's config on Flatcar, off the nodes. */
export const SSH_METADATA = { "block-project-ssh-keys": "true", "enable-oslogin": "false" };

function forwardedIps(): BaseConfig {
  const unit = [
    "[Unit]",
    "Description=Accept traffic of passthrough load balancers",
    "Wants=network-online.target",
    "After=network-online.target",
    "[Service]",
    `ExecStart=/bin/bash -c "while :; do bash ${FORWARDED_IPS}; sleep 10; done"`,
    "Restart=always",
    "[Install]",
    "WantedBy=multi-user.target",
  ];
  const source = dataUrl(readScript(SCRIPTS, "forwarded-ips.sh"));
  return {
    storage: { files: [{ path: FORWARDED_IPS, mode: 0o644, contents: { source } }] },
    systemd: { units: [{ name: "squall-forwarded-ips.service", enabled: true, contents: `${unit.join("\n")}\n` }] },
  };
}

/** What Google Cloud adds to a node. */
export function nodePlatform(dataDisks?: readonly DataDisk[], { routeForwardedIps = false } = {}): NodePlatform {
  const platform = {
    identityScript: readScript(SCRIPTS, "identity.sh"),
    identityHasAddresses: true,
    tokenScript: readScript(SCRIPTS, "token.sh"),
    ignition: routeForwardedIps ? forwardedIps() : undefined,
    limit: { bytes: 262_144, platform: "Google Cloud" },
  };
  return withDataDisks(platform, dataDisks, readScript(SCRIPTS, "find-disk.sh"));
}
