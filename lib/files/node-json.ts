// The JSON files that our scripts read.

/** A program that download.sh gets. */
export interface Download {
  readonly version: string;
  /** With `{arch}` left in, as is `checksumUrl`. */
  readonly url: string;
  /** A file whose first word is the SHA-256. It is read for an architecture that `sha256` lacks. */
  readonly checksumUrl: string;
  readonly sha256?: { readonly amd64?: string; readonly arm64?: string };
}

/** Where store.sh keeps snapshots. Without credentials, it asks `metadataUrl` for those of the machine's identity. */
export interface StoreJson {
  readonly kind: "s3" | "gcs" | "azureBlob";
  readonly prefix: string;
  readonly metadataUrl: string;
  readonly endpoint?: string;
  readonly bucket?: string;
  readonly region?: string;
  readonly accessKeyId?: string;
  readonly secretAccessKey?: string;
  readonly containerUrl?: string;
  readonly sasToken?: string;
  /** Of the managed identity on Azure. */
  readonly clientId?: string;
}

export interface BackupJson {
  /** How many of its own snapshots a controller keeps. */
  readonly keep: number;
  readonly recoveryKey?: string;
  readonly store?: StoreJson;
}

/** What only a controller has in node.json. */
export interface ControllerJson {
  readonly binaries: { readonly kubectl: Download; readonly helm: Download };
  readonly images: NodeJson["images"];
  /** The client port of each etcd that runs here, by the cluster's name: `etcd` or `etcd-events`. */
  readonly etcd: Readonly<Record<string, number>>;
  readonly backup?: BackupJson;
  /** Absent before the first rotation. */
  readonly keys?: { readonly generation: number; readonly trustPrevious: boolean };
  /** How long a renewed certificate lasts, and how long before its end one is renewed. */
  readonly renewal: { readonly days: number; readonly beforeSeconds: number };
}

/** /opt/squall/node.json, which is the same on all nodes of a role. */
export interface NodeJson extends Partial<Omit<ControllerJson, "images">> {
  readonly role: "controller" | "worker" | "pool-worker";
  readonly apiEndpoint: string;
  readonly timeouts: Readonly<Record<"downloadSeconds" | "healthSeconds" | "drainSeconds", number>>;
  /** Environment variables for every script. */
  readonly proxy: Readonly<Record<string, string>>;
  /** Staging pulls them all. */
  readonly images: { readonly pause: string; readonly etcd?: string; readonly [component: string]: string | undefined };
}

/** /opt/squall/machine.json, on a machine that takes a bundle. */
export interface MachineJson {
  readonly name: string;
}

/** The same on a controller. */
export interface ControllerMachineJson extends MachineJson {
  /** Whether tasks run here. */
  readonly first: boolean;
  readonly index: number;
  /** The URL of its own API server. */
  readonly apiServer: string;
  /** `https://<host>:`, to which the scripts add a port. */
  readonly url: string;
  /** The `url` of each other controller that this deploy reaches. */
  readonly peers: readonly string[];
  /** Of the controllers that this deploy reaches, and of the others. */
  readonly names: readonly string[];
  readonly unreachable: readonly string[];
  readonly schedulable: boolean;
  /** Present if controllers surge. */
  readonly balancer?: ControllerBalancer;
}

/** The load balancer, as a controller reaches it. */
export interface ControllerBalancer {
  readonly address: string;
  /** Where it cannot lead a machine to itself: how long it may take to use a new controller. */
  readonly blindSeconds?: number;
}

/** /etc/kubernetes/kubelet/launch.json: what kubelet.sh installs. */
export interface LaunchJson {
  readonly kubelet: Download;
  readonly cniPlugins: Download;
  /** Where the kubelet goes. */
  readonly path: string;
  /** "4" and "6", the primary first. Only addresses.sh reads them. */
  readonly families?: readonly string[];
}

/** /etc/kubernetes/kubelet/identity.json: who a node is, as far as synth knows. */
export interface IdentityJson {
  readonly name?: string;
  readonly addresses?: readonly string[];
  /** Each is `key=value`. */
  readonly labels: readonly string[];
  /** As the kubelet's flag takes them. */
  readonly taints?: readonly string[];
}

/** An item of workers.json, which lists the workers that take a bundle for workers.sh. */
export interface WorkerJson {
  /** The value of its label `squall/machine`. */
  readonly machine: string;
  /** The value of its label `squall/instance`. */
  readonly instance: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly { readonly key: string; readonly value?: string; readonly effect: string }[];
}
