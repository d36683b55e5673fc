import type { Route } from "../features/ssh/route";

// What a cluster tells the `squall` command through state. Each record is a `terraform_data`, and holds no key.

/** Fields may be added. Raise this only when a command that knows the last version would misread the records. */
export const RECORD_VERSION = 1;

export interface ClusterRecord {
  readonly kind: "cluster";
  readonly name: string;
  readonly platform: string;
  readonly apiEndpoint: string;
  /** The group that has all rights. */
  readonly adminGroup: string;
  /** By these two, the command finds the private keys in state. */
  readonly caCertificate: string;
  readonly loginPublicKey: string;
  /** Addresses. A deploy has finished when the second is there, and its trigger is the id of the first. */
  readonly began: string;
  readonly finished: string;
}

/** A machine that takes steps. */
export interface MachineRecord {
  readonly kind: "machine";
  readonly name: string;
  /** Its place among the controllers, if it is one. */
  readonly controller?: number;
  readonly generation: number;
  readonly hostKey: string;
  /** If it is not the cluster's. */
  readonly loginPublicKey?: string;
  /** Without what the record of access adds. */
  readonly route: Route;
}

export interface PoolRecord {
  readonly kind: "pool";
  readonly name: string;
  readonly min: number;
}

/** The user's own tunnel or proxy. */
export interface AccessRecord {
  readonly kind: "access";
  /** The JSON of a part of a `Route`. It may hold a password. */
  readonly route: string;
}

export type AnyRecord = ClusterRecord | MachineRecord | PoolRecord | AccessRecord;

/** `squall` is the version, and `cluster` the path of the cluster's rollout. */
export type Stored<T extends AnyRecord = AnyRecord> = T & { readonly squall: number; readonly cluster: string };
