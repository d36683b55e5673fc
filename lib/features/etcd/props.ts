import type { StaticPodOptions } from "../components/props";

/** An etcd that you run yourself. */
export interface ExternalEtcd {
  /** HTTPS URLs of its members. */
  readonly endpoints: readonly string[];
  /** The CA of its members' certificates, as PEM. */
  readonly ca: string;
  /** The certificate that the API server shows, as PEM. */
  readonly clientCertificate: string;
  /** That certificate's key, as PEM. It must be a token, so that it stays out of `cdk.tf.json`. */
  readonly clientKey: string;
}

/** A bucket of S3, or of a store with the same API. */
export interface S3Store {
  /** The bucket, which must exist. */
  readonly bucket: string;
  /** The bucket's region. */
  readonly region: string;
  /**
   * Put before each snapshot's name.
   * @default `<clusterName>/`
   */
  readonly prefix?: string;
  /**
   * URL of a store other than Amazon's.
   * @default - Amazon S3 in `region`
   */
  readonly endpoint?: string;
  /**
   * The id of an access key.
   * @default - the controller's instance role
   */
  readonly accessKeyId?: string;
  /**
   * The secret of that key, best given as a token.
   * @default - the controller's instance role
   */
  readonly secretAccessKey?: string;
}

/** A bucket of Google Cloud Storage. */
export interface GcsStore {
  /** The bucket, which must exist. */
  readonly bucket: string;
  /**
   * Put before each snapshot's name.
   * @default `<clusterName>/`
   */
  readonly prefix?: string;
  /**
   * URL of the service, such as a private endpoint.
   * @default "https://storage.googleapis.com"
   */
  readonly endpoint?: string;
  /**
   * The access id of an HMAC key.
   * @default - the controller's service account
   */
  readonly accessKeyId?: string;
  /**
   * The secret of that key, best given as a token.
   * @default - the controller's service account
   */
  readonly secretAccessKey?: string;
}

/** A container of Azure Blob Storage. */
export interface AzureBlobStore {
  /** The container's URL, such as `https://example.blob.core.windows.net/backups`. It must exist. */
  readonly containerUrl: string;
  /**
   * Put before each snapshot's name.
   * @default `<clusterName>/`
   */
  readonly prefix?: string;
  /**
   * A shared access signature that may read, write, delete and list, best given as a token.
   * @default - the controller's managed identity
   */
  readonly sasToken?: string;
}

/** Scheduled snapshots. Each controller keeps its own, and copies them to at most one store. */
export interface EtcdBackup {
  /**
   * When to take one, as a systemd calendar expression.
   * @default "hourly"
   */
  readonly schedule?: string;
  /**
   * How many snapshots of each controller to keep, there and in the store.
   * @default 24
   */
  readonly keep?: number;
  /**
   * An RSA or ECDSA public key, as PEM. Beside each snapshot then lie the keys of its Secrets, encrypted to this key, for
   * `etcd.restore.encryptionKeys`. Keep the private key apart from Terraform's state.
   * @default - none; only this cluster's state can read the Secrets in its snapshots
   */
  readonly recoveryKey?: string;
  /**
   * Copies snapshots to S3.
   * @default - no copy
   */
  readonly s3?: S3Store;
  /**
   * Copies snapshots to Google Cloud Storage.
   * @default - no copy
   */
  readonly gcs?: GcsStore;
  /**
   * Copies snapshots to Azure Blob Storage.
   * @default - no copy
   */
  readonly azureBlob?: AzureBlobStore;
}

/** Replaces all of the cluster's data. */
export interface EtcdRestore {
  /**
   * Where the data comes from: `"store:<name>"` or `"store:latest"` for a snapshot in the store of `etcd.backup`,
   * `"controller-<i>:<path>"` for one on a controller, `"controller-<i>"` for the data that a surviving controller
   * holds, an HTTPS URL, or the path of a file where Terraform runs.
   */
  readonly snapshot: string;
  /** Any name for this restore. Each id runs once, so it may stay in the props. */
  readonly id: string;
  /**
   * For a snapshot of a cluster whose state is lost: all of that cluster's encryption keys in base64, from generation 0 on.
   * The list, or each key, must be a token. The deploy encrypts every Secret again with this cluster's own key.
   * @default - none; the snapshot must be this cluster's
   */
  readonly encryptionKeys?: readonly string[];
}

/** Options of etcd. */
export interface EtcdOptions extends StaticPodOptions {
  /**
   * Uses your etcd and runs none. A cluster cannot change between the two.
   * @default - a member on each controller
   */
  readonly external?: ExternalEtcd;
  /**
   * Keeps Events in a second etcd, which is not backed up.
   * @default false
   */
  readonly separateEvents?: boolean;
  /**
   * Scheduled snapshots, or `false` for none.
   * @default - hourly, the last 24 kept on each controller
   */
  readonly backup?: EtcdBackup | false;
  /**
   * Restores a snapshot, once for each id.
   * @default - none
   */
  readonly restore?: EtcdRestore;
}

/** The store of a cluster's data. */
export interface EtcdProps {
  /**
   * Options of etcd, with backup and restore.
   * @default - a member on each controller, backed up there
   */
  readonly etcd?: EtcdOptions;
}
