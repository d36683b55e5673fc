import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { restoreWord } from "../features/etcd/snapshot-source";
import { SCRIPT_DIRECTORY } from "../files/files";
import type { ControllerBalancer } from "../files/node-json";
import { DataResource } from "../terraform/data";
import { named } from "../terraform/text";
import { controllerMembers, isReachable, type Member } from "./bundle";
import type { Host } from "./host";
import { type Phase, PHASES } from "./phases";
import { restoreProvisioners } from "./restore";
import type { Settings } from "./settings";
import { announce, type Provisioners, runScript, say, shortHash, step, twice } from "./step";

type Steps = readonly ITerraformDependable[];

/** Each peer that has data first shows it, so that the first controller cannot mistake a stopped cluster for none. */
function initProvisioners([first, ...peers]: readonly Member[]): Provisioners {
  const vouch = `if sudo test -d /var/lib/etcd/member; then sudo bash ${SCRIPT_DIRECTORY}/vouch.sh; fi`;
  return [
    ...peers.flatMap(({ host }) =>
      host.connect("vouch", (connection) => [{ type: "remote-exec", connection, inline: [vouch] }]),
    ),
    ...runScript(first!.host, first!.bundle, "init"),
  ];
}

/** Takes former controllers out of the cluster. Terraform destroys no machine that surges until this is done. */
function retire(
  scope: Construct,
  { host, bundle }: Member,
  hosts: readonly Host[],
  restored: string,
  after: Steps,
): DataResource {
  const machines = hosts.map(({ name, machine }) => `${name} ${machine.id} ${machine.nodeName ?? ""}`);
  const triggers = named(scope, "retire-triggers", shortHash([...machines, restored]));
  const { waitForReady, timeouts } = host.props.fleet.blueprint.settings;
  const provisioners = runScript(host, bundle, "retire", ...(waitForReady ? [`${timeouts.readySeconds}`] : []));
  const { done } = twice(scope, "retire", { provisioners, triggers, after }, say(PHASES.retire));
  // Terraform destroys an old machine after the changes to what has depended on it. A step that failed no longer has.
  new DataResource(scope, "seal", { input: triggers as never, dependsOn: [done] });
  return done;
}

/** The points of the controllers' rollout. A list of `DataResource` has a step of each of `members`. */
export interface ControllerSteps {
  /** The controllers that this deploy reaches. */
  readonly members: readonly Member[];
  readonly staged: readonly DataResource[];
  /** After these, one controller has data. */
  readonly founded: Steps;
  /** The last step of a restore. */
  readonly restore?: DataResource;
  readonly prepared: readonly DataResource[];
  /** A new cluster has an API after the first. */
  readonly joins: readonly DataResource[];
  readonly converged: readonly DataResource[];
  readonly verified: readonly DataResource[];
  /** After this, the controllers of the props are the only ones. */
  readonly retired: DataResource;
  /** After a rotation, the first step that writes with the new key. */
  readonly newKey?: DataResource;
  readonly done: readonly DataResource[];
}

/** API servers of a live cluster begin to verify kubelets only once `after` has given every kubelet its certificate. */
export function verifyKubeletSteps(
  scope: Construct,
  settings: Settings,
  members: readonly Member[],
  after: Steps,
): DataResource {
  const words = ["verify-kubelets", String(settings.timeouts.readySeconds)];
  const provisioners = members.flatMap(({ host, bundle }) => runScript(host, bundle, "converge", ...words));
  const triggers = shortHash(members.map(({ host }) => host.machine.id));
  return twice(scope, "verify-kubelets", { provisioners, triggers, after }, say(PHASES["verify-kubelets"])).done;
}

/** Brings every controller to its bundle. */
export function controllerSteps(
  scope: Construct,
  settings: Settings,
  hosts: readonly Host[],
  { start, api, balancer }: { start: Steps; api: Steps; balancer?: ControllerBalancer },
): ControllerSteps {
  const all = controllerMembers(hosts, balancer);
  const members = all.filter(({ host }) => isReachable(host));
  const { etcd } = settings;
  const restored = restoreWord(etcd.restore);
  const prelude = (member: Member, id: string): Provisioners => {
    const phase = member === members[0] ? PHASES[id as Phase] : undefined;
    if (id === "stage") return announce(member.host, phase);
    return phase ? say(phase) : [];
  };
  const on = (member: Member, id: string, after: Steps, script: string, ...words: string[]): DataResource =>
    step(member.host, id, {
      provisioners: [...prelude(member, id), ...runScript(member.host, member.bundle, script, ...words)],
      triggers: id === "prepare" ? member.host.machine.id : member.triggers,
      after,
    });
  const inTurn = (id: string, after: Steps, mode: string): DataResource[] =>
    members.reduce<DataResource[]>(
      (made, member) => [...made, on(member, id, made.length > 0 ? made.slice(-1) : after, "converge", mode)],
      [],
    );

  const staged = members.map((member) => on(member, "stage", start, "stage"));
  const created = etcd.external
    ? staged
    : [twice(scope, "init", { provisioners: initProvisioners(all), after: staged }, say(PHASES.init)).done];
  const restore =
    etcd.restore &&
    twice(
      scope,
      "restore",
      {
        provisioners: restoreProvisioners(scope, etcd.restore, all),
        triggers: { restore: restored },
        after: created,
        timed: true,
      },
      say(PHASES.restore),
    ).done;
  const founded = restore ? [restore] : created;
  const prepared = members.map((member) => on(member, "prepare", founded, "prepare"));
  // All at once: etcd adds no member while another is missing, so two lost ones must both be removed first.
  const joins = members.map((member) => on(member, "join", prepared, "join", restored));
  const converged = inTurn("converge", joins, "install");
  const verified = inTurn("verify", converged.slice(-1), "verify");
  // Before all that needs every API server to have this deploy's files, since an old machine keeps its own.
  const retired = retire(scope, members[0]!, hosts, restored, [...verified.slice(-1), ...api]);
  const hasNewKey = settings.encryptionKeyGeneration > 0 || settings.certificates.trustPrevious;
  const newKeys = hasNewKey ? inTurn("new-key", [retired], "new-key") : [];
  const done = newKeys.length > 0 ? inTurn("new-key-verify", newKeys.slice(-1), "new-key").slice(-1) : [retired];
  return { members, staged, founded, restore, prepared, joins, converged, verified, retired, newKey: newKeys[0], done };
}
