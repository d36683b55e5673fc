import type { BackupJson } from "../../files/node-json";
import { type Services, timer } from "../../files/units";
import type { NodePlatform } from "../basics/platform";
import type { EtcdSettings } from "./settings";
import { storePrefix } from "./snapshot-source";

// Where a machine asks for its identity's credentials, whichever of the stores' makers runs it.
const METADATA_URL = "http://169.254.169.254";

/** What the backup and restore scripts read in node.json. */
export function backupConfig({ etcd, clusterName }: EtcdSettings, platform: NodePlatform = {}): BackupJson | undefined {
  if (etcd.backup === false) return undefined;
  const { keep = 24, recoveryKey, s3, gcs, azureBlob } = etcd.backup ?? {};
  const store = s3 ?? gcs ?? azureBlob;
  const kind = s3 ? "s3" : gcs ? "gcs" : "azureBlob";
  const clientId = azureBlob && azureBlob.sasToken === undefined ? platform.azureClientId : undefined;
  return {
    keep,
    recoveryKey,
    store: store && { kind, prefix: storePrefix(clusterName, store), metadataUrl: METADATA_URL, clientId, ...store },
  };
}

export function backupServices({ etcd }: EtcdSettings): Services[] {
  if (etcd.external || etcd.backup === false) return [];
  return [timer("backup", "Back up etcd", { OnCalendar: etcd.backup?.schedule ?? "hourly", Persistent: "true" })];
}
