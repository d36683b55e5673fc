import type { MachineRecord } from "../../rollout/record-format";
import { type Cluster, isController } from "../cluster";
import { inTurns } from "../process";
import type { Answer, Session } from "../session";

// The reports of scripts/status.sh that are JSON.

export interface NodeConfig {
  /** The port of each cluster of etcd. Workers have none. */
  readonly etcd: Readonly<Record<string, number>> | null;
  readonly backup: boolean;
  readonly renewal: { readonly beforeSeconds: number } | null;
  readonly keys?: { readonly generation: number; readonly trustPrevious: boolean } | null;
}

/** etcd gives large numbers as strings, and leaves out those that are 0. */
export interface EtcdStatus {
  readonly header: { readonly member_id: string };
  readonly leader?: string;
  readonly dbSize: string;
  readonly raftIndex?: string;
  readonly errors?: readonly string[];
}

export interface EtcdMembers {
  readonly members: readonly { readonly ID: string; readonly name?: string; readonly isLearner?: boolean }[];
}

export interface Backup {
  readonly failed: boolean;
  readonly reason: string;
  /** The state of the timer. */
  readonly timer: string;
  /** In seconds since 1970. */
  readonly succeeded: number | null;
}

/** A machine, and what it said. */
export interface Asked extends Answer {
  readonly machine: MachineRecord;
}

/** The status of curl when its time is up. */
const TIMED_OUT = 28;

/** Whether a report succeeded. One that is late gives null: a busy machine is no broken one, and needs another cure. */
export function passed({ reports }: Answer, name: string): boolean | null {
  const { status = TIMED_OUT } = reports.get(name) ?? {};
  return status === TIMED_OUT ? null : status === 0;
}

/** What a login takes, which the machine's own requests must leave of the time. */
const LOGIN_SHARE = 0.4;
const WORKERS_AT_ONCE = 8;

/** Asks every machine that takes steps, and gives what they have said within the time. */
export async function gather(cluster: Cluster, session: Session, seconds: number): Promise<Asked[]> {
  const time = new AbortController();
  const timer = setTimeout(() => time.abort(), seconds * 1000);
  const ask = async (machine: MachineRecord): Promise<Asked> => {
    if (time.signal.aborted) return { machine, reports: new Map(), error: "no time was left to ask it" };
    const login = session.login(machine, time.signal);
    return { machine, ...(await session.ask(login, "status", seconds * (1 - LOGIN_SHARE), time.signal)) };
  };
  const workers = cluster.machines.filter((machine) => !isController(machine));
  const all = await Promise.all([
    ...cluster.machines.filter(isController).map(ask),
    inTurns(workers, WORKERS_AT_ONCE, ask),
  ]);
  clearTimeout(timer);
  return all.flat();
}
