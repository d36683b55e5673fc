// What `squall status --json` prints. docs/cli.md describes it, and fields may only be added.

export interface Problem {
  readonly kind: "controller" | "etcd" | "nodes" | "backup" | "certificate" | "addon" | "files" | "deploy" | "rotation";
  readonly message: string;
  readonly fix: string;
}

export interface ControllerHealth {
  readonly name: string;
  readonly answers: boolean;
  /** Whether each is healthy, or null if it did not say in time. */
  readonly components: Readonly<Record<string, boolean | null>>;
}

export interface MemberHealth {
  readonly name: string;
  /** Null if it did not say in time. */
  readonly healthy: boolean | null;
  readonly sizeBytes: number | null;
  readonly quotaBytes: number | null;
}

export interface EtcdHealth {
  readonly name: string;
  readonly quorum: boolean | null;
  readonly leader: string | null;
  readonly alarms: readonly string[];
  readonly members: readonly MemberHealth[];
}

export interface NodeGroup {
  readonly pool: string;
  /** Null for a pool with no Nodes. */
  readonly version: string | null;
  readonly ready: number;
  readonly total: number;
}

/** Null stands for what could not be learned. */
export interface Report {
  readonly cluster: string;
  readonly health: "healthy" | "degraded" | "unknown";
  readonly controllers: readonly ControllerHealth[];
  /** Empty with an external etcd. */
  readonly etcd: readonly EtcdHealth[] | null;
  readonly nodes: readonly NodeGroup[] | null;
  readonly backup: { readonly enabled: boolean; readonly lastSuccess: string | null } | null;
  readonly nextExpiry: { readonly certificate: string; readonly expires: string } | null;
  readonly addons: { readonly total: number; readonly failed: readonly string[] } | null;
  readonly changedFiles: Readonly<Record<string, readonly string[]>> | null;
  readonly deployFinished: boolean;
  readonly problems: readonly Problem[];
  /** Machines that did not say all in time, with the reason. */
  readonly unchecked: Readonly<Record<string, string>>;
}
