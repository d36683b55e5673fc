import { type Cluster, isController, loginKey } from "../cluster";
import { reported } from "../session";
import { judgeCertificates } from "./certificates";
import { etcdHealth, etcdProblems } from "./etcd";
import { type Asked, type Backup, type NodeConfig, passed } from "./facts";
import type { ControllerHealth, Problem, Report } from "./report";
import { judgeRotation } from "./rotation";
import { rebuild, some } from "./words";
import { judgeAddons, judgeNodes } from "./workloads";

type Etcd = Report["etcd"];

/** Each component of a controller besides etcd, with the prop that configures it. */
const PROPS: Readonly<Record<string, string>> = {
  kubelet: "kubelet",
  "kube-apiserver": "apiServer",
  "kube-controller-manager": "controllerManager",
  "kube-scheduler": "scheduler",
};

function isDeployFinished(cluster: Cluster): boolean {
  const [began, finished] = [cluster.began, cluster.finished].map((at) =>
    cluster.state.find(({ address }) => address === at),
  );
  // Every step depends on the login key.
  const { address } = loginKey(cluster);
  const failed = cluster.state.some(({ tainted, dependencies }) => tainted && dependencies.includes(address));
  return !failed && began !== undefined && finished?.attributes.triggers_replace === began.attributes.id;
}

const hasLostQuorum = (etcd: Etcd): boolean => etcd?.some(({ quorum }) => quorum === false) ?? false;

/** How to give a machine's place to a new one, where etcd can bear that. */
function replacement(cluster: Cluster, { machine }: Asked, etcd: Etcd): string {
  const anew = rebuild(cluster, machine);
  if (!isController(machine) || etcd?.length === 0) return anew;
  const isAlone = cluster.machines.filter(isController).length === 1;
  if (isAlone) return `${anew}, and set etcd.restore to a snapshot that is kept elsewhere`;
  if (hasLostQuorum(etcd)) return `${anew}, but only along with etcd.restore`;
  const isSpare = etcd?.every(({ members }) => members.every(({ name, healthy }) => healthy || name === machine.name));
  return isSpare ? anew : `${anew}, once the other controllers are healthy`;
}

function controllerProblems(cluster: Cluster, asked: Asked, health: ControllerHealth, etcd: Etcd): Problem[] {
  const { name } = asked.machine;
  const problem = (message: string, fix: string): Problem[] => [{ kind: "controller", message, fix }];
  const anew = replacement(cluster, asked, etcd);
  if (asked.error) {
    const message = `${name} does not answer: ${asked.error.replace(/\.$/, "")}.`;
    return problem(
      message,
      `Start it, or if it is only slow, raise --timeout. To deploy without it, name it in unreachableControllers. If it is lost, ${anew}.`,
    );
  }
  if (passed(asked, "config") === false) return problem(`${name} has not been set up.`, "Deploy again.");
  // Without a quorum, only the kubelet can be expected to be well.
  const unwell = Object.keys(health.components).filter(
    (each) => health.components[each] === false && (!hasLostQuorum(etcd) || each === "kubelet"),
  );
  if (unwell.length === 0) return [];
  const props = [...new Set(unwell.map((each) => PROPS[each] ?? "etcd"))];
  return problem(
    `Not healthy on ${name}: ${unwell.join(", ")}.`,
    `Put back the last change to ${props.join(" or ")}. If there was none, see squall support for the cause, or ${anew}.`,
  );
}

function judgeBackups(controllers: readonly Asked[]): [Report["backup"], Problem[]] {
  const configs = controllers.flatMap((asked) => reported<NodeConfig>(asked, "config") ?? []);
  if (configs.length === 0) return [null, []];
  if (!configs.some(({ backup }) => backup)) return [{ enabled: false, lastSuccess: null }, []];
  const backups = controllers.flatMap((asked) => {
    const backup = reported<Backup>(asked, "backup");
    return backup ? [{ ...backup, name: asked.machine.name }] : [];
  });
  const [failed, stopped] = [backups.filter((each) => each.failed), backups.filter(({ timer }) => timer !== "active")];
  const problems: Problem[] = [];
  if (failed[0]) {
    problems.push({
      kind: "backup",
      message: `The last backup failed on ${some(failed.map(({ name }) => name))}: ${failed[0].reason.slice(0, 300)}`,
      fix: `Correct etcd.backup, or its store. To try at once: squall ssh ${failed[0].name} sudo systemctl start squall-backup`,
    });
  }
  if (stopped[0]) {
    problems.push({
      kind: "backup",
      message: `The timer of backups is stopped on ${some(stopped.map(({ name }) => name))}.`,
      fix: "Any change to etcd.backup starts it again, and so does sudo systemctl start squall-backup.timer there.",
    });
  }
  const last = Math.max(0, ...backups.map(({ succeeded }) => succeeded ?? 0));
  return [{ enabled: true, lastSuccess: last > 0 ? new Date(last * 1000).toISOString() : null }, problems];
}

function judgeFiles(cluster: Cluster, all: readonly Asked[], etcd: Etcd): [Report["changedFiles"], Problem[]] {
  const checked = all.filter((asked) => passed(asked, "files"));
  const changed = checked
    .map((asked) => ({ asked, paths: asked.reports.get("files")!.text.split("\n").filter(Boolean) }))
    .filter(({ paths }) => paths.length > 0);
  const problems = changed.map(({ asked, paths }): Problem => ({
    kind: "files",
    message: `Changed by hand on ${asked.machine.name}: ${some(paths, 3)}.`,
    fix:
      "Make the same change in the props, or undo it (the originals are in /var/lib/squall/installed), " +
      `or ${replacement(cluster, asked, etcd)}.`,
  }));
  const byMachine = Object.fromEntries(changed.map(({ asked, paths }) => [asked.machine.name, paths]));
  return [checked.length > 0 ? byMachine : null, problems];
}

/** Why a machine's answer is not whole, unless that is a problem of its own. */
function gap(asked: Asked, etcdNames: readonly string[]): string | undefined {
  const { machine, error } = asked;
  if (error) return isController(machine) ? undefined : error;
  const own = ["config", "files", "certificates", ...(isController(machine) ? ["backup"] : [])];
  const components = isController(machine) ? [...etcdNames, ...Object.keys(PROPS)] : [];
  if ([...own, ...components].some((name) => passed(asked, name) === null)) return "too slow for --timeout";
  const failed = own.filter((name) => !passed(asked, name));
  return failed.length > 0 ? `could not read its ${failed.join(", ")}` : undefined;
}

/** Makes a report of what the machines said. */
export function judge(cluster: Cluster, all: readonly Asked[], now: Date): Report {
  const asked = all.filter(({ machine }) => isController(machine));
  const config = asked.map((each) => reported<NodeConfig>(each, "config")).find(Boolean);
  const etcdNames = Object.keys(config?.etcd ?? {});
  const etcd = config ? etcdNames.map((name) => etcdHealth(name, asked)) : null;
  const controllers = asked.map((each) => {
    const names = each.error ? [] : [...etcdNames, ...Object.keys(PROPS)];
    const components = Object.fromEntries(names.map((name) => [name, passed(each, name)]));
    return { name: each.machine.name, answers: !each.error, components };
  });
  const unwell = controllers
    .filter(({ answers, components }) => !answers || components.kubelet === false)
    .map(({ name }) => name);
  const deployFinished = isDeployFinished(cluster);
  const [nodes, ofNodes] = judgeNodes(cluster, asked, unwell);
  const [addons, ofAddons] = judgeAddons(asked, deployFinished);
  const [backup, ofBackups] = judgeBackups(asked);
  const [nextExpiry, ofCertificates] = judgeCertificates(cluster, all, now);
  const [changedFiles, ofFiles] = judgeFiles(cluster, all, etcd);

  const isSeen = controllers.some(({ answers }) => answers);
  const reasons = asked.map(({ machine, error }) => `\n${machine.name}: ${error}`).join("");
  const blind: Problem = {
    kind: "controller",
    message: `No controller answers.${reasons}`,
    fix: "See that sshAllowedCidrs admits you, or set ssh.tunnelCommand or ssh.tunnel. A slow way needs a longer --timeout.",
  };
  const unfinished: Problem = {
    kind: "deploy",
    message: "The last deploy failed, was stopped, or still runs.",
    fix: 'Mend what it said and deploy again. For a way back, see "After a failed deploy" in docs/troubleshooting.md.',
  };
  const problems = [
    ...(etcd ?? []).flatMap((each) => etcdProblems(each, asked, now)),
    ...(isSeen ? asked.flatMap((each, i) => controllerProblems(cluster, each, controllers[i]!, etcd)) : [blind]),
    ...[...ofNodes, ...ofAddons, ...ofBackups, ...ofCertificates, ...ofFiles],
    ...(deployFinished ? [] : [unfinished]),
    ...judgeRotation(asked),
  ];
  const gaps = all.flatMap((each) => {
    const why = gap(each, etcdNames);
    return why ? [[each.machine.name, why] as const] : [];
  });
  const isWhole = nodes !== null && addons !== null && !asked.some((each) => gap(each, etcdNames));
  const health = isSeen && problems.length > 0 ? "degraded" : isSeen && isWhole ? "healthy" : "unknown";
  const parts = { controllers, etcd, nodes, backup, nextExpiry, addons, changedFiles, deployFinished };
  return { cluster: cluster.name, health, ...parts, problems, unchecked: Object.fromEntries(gaps) };
}
