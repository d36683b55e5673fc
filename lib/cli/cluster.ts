import type { Route } from "../features/ssh/route";
import {
  type AnyRecord,
  type ClusterRecord,
  type MachineRecord,
  type PoolRecord,
  RECORD_VERSION,
  type Stored,
} from "../rollout/record-format";
import { findStacks, type Stack } from "./app";
import { choose } from "./choose";
import { Failure } from "./failure";
import { pullState, type Resource } from "./state";

/** All that state says of one cluster. */
export interface Cluster extends Stored<ClusterRecord> {
  readonly stack: Stack;
  /** The controllers in their order, and then the workers that take steps. Each has its whole route. */
  readonly machines: readonly MachineRecord[];
  readonly pools: readonly PoolRecord[];
  readonly state: readonly Resource[];
}

export interface Selection {
  readonly stack?: string;
  readonly cluster?: string;
}

export const isController = ({ controller }: MachineRecord): boolean => controller !== undefined;

function noRecord(stack: Stack, state: readonly Resource[]): Failure {
  const hasCluster = state.some(({ address }) => /^tls_private_key\..*login-key/.test(address));
  return new Failure(
    hasCluster
      ? `the state of stack ${stack.name} has no record of its cluster, as release 0.1.0 wrote none. ` +
          "Deploy once with this release, which adds it. docs/updating.md says what else that deploy does"
      : `the state of stack ${stack.name} has no cluster; deploy it first, or see that the backend and workspace are right`,
  );
}

export function clustersIn(stack: Stack, state: readonly Resource[]): Cluster[] {
  const records = state
    .filter(({ type }) => type === "terraform_data")
    .map(({ attributes }) => (attributes.input ?? attributes.triggers_replace) as Stored | null)
    .filter((record): record is Stored => typeof record?.squall === "number" && "kind" in record);
  if (records.some(({ squall }) => squall > RECORD_VERSION)) {
    throw new Failure(`stack ${stack.name} was deployed with a newer release of cdktf-squall; update yours`);
  }
  const all = <Kind extends AnyRecord["kind"]>(kind: Kind, of?: Stored): Extract<Stored, { kind: Kind }>[] =>
    records.filter(
      (each): each is Extract<Stored, { kind: Kind }> => each.kind === kind && (!of || each.cluster === of.cluster),
    );
  const clusters = all("cluster").map((record) => {
    const access = JSON.parse(all("access", record)[0]?.route ?? "{}") as Partial<Route>;
    const place = ({ controller = Number.MAX_SAFE_INTEGER }: MachineRecord): number => controller;
    const machines = all("machine", record)
      .map((machine) => ({ ...machine, route: { ...machine.route, ...access } }))
      .sort((a, b) => place(a) - place(b) || a.name.localeCompare(b.name, "en", { numeric: true }));
    return { ...record, stack, machines, pools: all("pool", record), state };
  });
  if (clusters.length === 0) throw noRecord(stack, state);
  return clusters;
}

/** Finds the cluster that the options mean. It reads one stack's state alone, as the others may need other logins. */
export async function findCluster(selection: Selection): Promise<Cluster> {
  const stacks = findStacks();
  const having = stacks.filter(({ clusters }) => clusters.includes(selection.cluster?.trim().toLowerCase() ?? ""));
  const stack = await choose("stack", having.length > 0 && !selection.stack ? having : stacks, selection.stack);
  const clusters = clustersIn(stack, await pullState(stack));
  const isUnique = (name: string): boolean => clusters.filter((each) => each.name === name).length === 1;
  const choices = clusters.map((each) => ({ name: isUnique(each.name) ? each.name : each.cluster, each }));
  return (await choose("cluster", choices, selection.cluster)).each;
}

/** The key with which Terraform logs in to the machines. */
export function loginKey(cluster: Cluster, loginPublicKey = cluster.loginPublicKey): Resource {
  const { state, name } = cluster;
  const key = state.find(
    ({ type, attributes }) => type === "tls_private_key" && attributes.public_key_openssh === loginPublicKey,
  );
  if (!key)
    throw new Failure(
      `state lacks the login key of cluster ${name}; see "Bring a key back" in docs/troubleshooting.md`,
    );
  return key;
}

/** The certificates that a deploy has signed with the cluster's CA. Each holds that CA's key, be it ours or the user's. */
export function signedByCa({ state, caCertificate }: Cluster): Resource[] {
  return state.filter(
    ({ type, attributes }) =>
      type === "tls_locally_signed_cert" && caCertificate.includes(String(attributes.ca_cert_pem).trim()),
  );
}
