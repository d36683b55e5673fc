import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { restoreSource } from "../features/etcd/snapshot-source";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { isPending, milestone, PLANNED } from "../terraform/pending";
import { literal, named } from "../terraform/text";
import type { ControllerSteps } from "./controllers";
import { highest, lastNumber, type NumberGuard, unchanged, withinOne } from "./guard";
import type { Host } from "./host";
import type { Facts } from "./facts";
import { guardQuorum, ONLY_CONTROLLER } from "./quorum";
import { guardRoster } from "./roster";
import type { Settings } from "./settings";
import { guardUnreachable } from "./unreachable";

// These guards go by what has happened to each controller, and not by what earlier props asked for.
// docs/architecture.md says when each record is written. Release 0.1.0 kept records by a controller's place in the list.
// They decide until those by its name are written, and after that only tell how many controllers there were.

type Steps = readonly ITerraformDependable[];

const mustRise = (name: string): string => `The generation of ${name} can only rise, by one at a time.`;

/** The generation that was last asked of a controller. */
export type Asked = Readonly<Record<"byName" | "byPlace", NumberGuard>>;

/** The rollout starts after these. In a surge, an earlier generation would make a third machine under the first's name. */
export function guardGenerations(scope: Construct, { platform }: Settings, controllers: readonly Host[]): Asked[] {
  return controllers.map((host, index) => {
    const back = platform.surge ? " To go back after a surge that failed, raise it again, with the earlier props." : "";
    return {
      byName: withinOne(host, "asked", host.generation, mustRise(host.name) + back, !platform.surge),
      byPlace: lastNumber(scope, `controller-${index}-generation`, host.generation),
    };
  });
}

/** A single controller holds the only copy of the data, so it is destroyed first only along with a restore from elsewhere. */
function guardOnlyController(scope: Construct, { etcd, platform }: Settings, only: Host, after: Steps): DataResource[] {
  const restore = restoreSource(etcd.restore) === undefined ? etcd.restore : undefined;
  const guard = (id: string, options: object): DataResource =>
    unchanged(scope, id, String(only.generation), ONLY_CONTROLLER, { ...options, dependsOn: [...after] });
  return [
    guard("only-controller", { triggersReplace: { restore: restore?.id ?? "" }, follow: platform.surge }),
    // Taking `restore` out also resets the first guard.
    guard("only-controller-without-restore", { follow: restore !== undefined || platform.surge }),
  ];
}

/** Release 0.1.0 kept only a sum of all generations and additions. A token for how far the props are past it. */
function changesSinceRelease(scope: Construct, controllers: readonly Host[]): string {
  const sum = controllers.reduce((all, { generation }) => all + generation, (controllers.length - 1) / 2);
  const record = new DataResource(scope, "controller-changes", {
    input: { even: sum, odd: sum },
    lifecycle: { ignoreChanges: ["input"] },
  });
  return expression([record.getStringAttribute("input")], (input) => `(${sum} - max(${input}.even, ${input}.odd))`);
}

/** What state knows of one controller. */
interface Records {
  readonly host: Host;
  /** The highest generation that may have been a member. */
  readonly member: NumberGuard;
  /** Pending while the generation of the props is not that one. */
  readonly raised: DataResource;
  /** Pending until it may have been a member. */
  readonly known: DataResource;
  /** An unreachable controller has none, since it may be removed from etcd. */
  readonly joined?: DataResource;
}

function record(host: Host, index: number, steps: ControllerSteps): Records {
  const scope = new Construct(host, "guard");
  const { generation, machine } = host;
  // The first controller has data before any other is prepared.
  const dependsOn = [...(index === 0 ? steps.founded : steps.prepared)];
  const member = highest(scope, "member", generation, mustRise(host.name), { dependsOn });
  const raised = milestone(scope, "raised", { triggersReplace: { generation }, dependsOn });
  const known = milestone(scope, "known", { dependsOn: [member.guard, raised] });
  const join = steps.joins[steps.members.findIndex((each) => each.host === host)];
  const joined = join && milestone(scope, "joined", { triggersReplace: { machine: machine.id }, dependsOn: [join] });
  return { host, member, raised, known, joined };
}

/** A token for one entry of `Facts.controllers`. Under the release's records, every machine that stays counts as joined. */
function controllerFacts(
  records: Records,
  asked: Asked,
  place: DataResource,
  released: string,
  changes: string,
): string {
  const { host, member, raised, known, joined } = records;
  const { generation } = host;
  return expression(
    [
      ...[host.name, host.machine.isNew, host.isStuck ?? false, released, changes],
      ...[asked.byName.last, asked.byPlace.last, member.last, place.getStringAttribute("input.value")],
      ...[place, raised, known].map(isPending),
      joined ? isPending(joined) : false,
    ],
    (name, isNew, stuck, old, since, previous, oldPrevious, last, oldName, noPlace, isRaised, noName, unjoined) => {
      const unknown = `(${old} ? ${noPlace} : ${noName})`;
      const wasMember = `${old} ? ${since} > 0 || ${oldPrevious} > ${generation} : ${isRaised} && ${last} == ${previous}`;
      const fields = {
        name,
        known: `!${unknown}`,
        new: isNew,
        destroyed: `!${unknown} && ${isNew} && (${wasMember})`,
        absent: `${old} ? ${isNew} || ${unknown} : ${unjoined}`,
        off: String(!joined),
        stuck,
        placed: `!${noPlace}`,
        moved: `${old} && ${oldName} != ${name}`,
        jumped: `${old} && abs(${oldPrevious} - ${generation}) > 1`,
      };
      return `{${Object.entries(fields)
        .map(([key, value]) => `${key} = ${value}`)
        .join(", ")}}`;
    },
  );
}

/** Guards the controllers' names, number and rebuilds. No controller may join before `records` are written. */
export function guardControllers(
  scope: Construct,
  settings: Settings,
  controllers: readonly Host[],
  { asked, steps }: { asked: readonly Asked[]; steps: ControllerSteps },
): { records: DataResource[]; facts: Facts } {
  const count = controllers.length;
  const all = controllers.map((host, index) => record(host, index, steps));
  const byName = milestone(scope, "by-name", { dependsOn: all.map(({ known }) => known) });
  const places = controllers.map(
    ({ name }, index) =>
      new DataResource(scope, `controller-${index}-name`, {
        input: { value: literal(name), ...PLANNED },
        lifecycle: { ignoreChanges: ["input"] },
        dependsOn: [byName],
      }),
  );
  const released = named(
    scope,
    "has-released-records",
    expression([places[0]!, byName].map(isPending), (noPlace, noNames) => `!${noPlace} && ${noNames}`),
  );
  const changes = changesSinceRelease(scope, controllers);
  const each = all.map((own, index) => controllerFacts(own, asked[index]!, places[index]!, released, changes));
  const { restore, joins } = steps;
  const regrouped =
    restore && milestone(scope, "regrouped", { triggersReplace: { restore: restore.id }, dependsOn: [...joins] });
  const no = expression([], () => "false");
  const facts: Facts = {
    count,
    controllers: named(scope, "controllers", expression([each], String)),
    released,
    changes,
    restoring: restore ? isPending(restore) : no,
    regrouping: regrouped ? isPending(regrouped) : no,
  };
  guardQuorum(scope, settings, facts);
  guardUnreachable(scope, settings, facts, steps);
  const isOnlyCopy = count === 1 && !settings.etcd.external;
  const records = [
    ...places,
    ...(isOnlyCopy ? guardOnlyController(scope, settings, controllers[0]!, steps.founded) : []),
    guardRoster(scope, settings, facts, { controllers, steps, first: all[0]!.known }),
  ];
  return { records, facts };
}
