import { Lazy, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { Addon } from "../addons/addon";
import { addonTask, admissionScripts, makeWayTask } from "../addons/payload";
import { OWN_MACHINES } from "../features/basics/platform";
import { restoreWord } from "../features/etcd/snapshot-source";
import type { NodeFile } from "../files/files";
import type { ControllerBalancer, WorkerJson } from "../files/node-json";
import { taskScript } from "../files/scripts";
import type { Task } from "../files/task";
import { parseTaint } from "../kubernetes/taints";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { createFirst } from "../terraform/lifecycle";
import { jsonExpression, named } from "../terraform/text";
import { workerGroup, workerMember } from "./bundle";
import { guardControllers, guardGenerations } from "./controller-guards";
import { controllerSteps, verifyKubeletSteps } from "./controllers";
import { protectFromDeletion } from "./deletion-protection";
import type { KeyedBlueprint } from "./fleet";
import { guardProgress, guardProps } from "./guards";
import type { Host } from "./host";
import { guardEncryptionKeys, guardFirstEncryptionKey, guardHostKey, guardKeys } from "./key-guards";
import { warnOfOutdatedMachines } from "./outdated";
import { type Phase, PHASES } from "./phases";
import { type ApiBalancer, balancerTask, type ExpectedPool, readyTask } from "./readiness";
import { Records } from "./records";
import { guardRotation, keysTask } from "./rotation";
import type { Settings } from "./settings";
import { guardSkew } from "./skew";
import { bundleCommand, delay, run, runScript, say, step, twiceIfUnfinished } from "./step";
import { Summary } from "./summary";
import { TaskSteps } from "./task";

/** What a platform gives the rollout. */
export interface RolloutProps {
  readonly controllers: readonly Host[];
  /** What must exist before Terraform can reach a machine, and the machine its downloads. */
  readonly reachable: readonly ITerraformDependable[];
  /** What must exist before the API answers at its name. */
  readonly api: readonly ITerraformDependable[];
  /** Without one, the API's name and all behind it are the user's, and an add-on may bring them about. */
  readonly balancer?: ApiBalancer;
  /** The name or IPv4 address at which controllers reach the API's load balancer, if it is not that of `balancer`. */
  readonly balancerForNodes?: string;
  /** Installed before the workers, and not waited for. */
  readonly core?: readonly Addon[];
  /** Installed after the workers, in order. */
  readonly addons?: readonly Addon[];
  /** Runs before any pool's group is made or changed. */
  readonly beforePools?: Task;
}

/** How long a policy keeps a removed worker from registering again, where Terraform destroys that worker. */
const SHUT_OUT_SECONDS = 7 * 24 * 3600;

function scriptTask(script: string, triggers: Task["triggers"], ...files: NodeFile[]): Task {
  return {
    script,
    triggers,
    files: [taskScript(script), ...files],
  };
}

/** A platform that has no `balancer` has one that no step can wait for. */
function surgeBalancer(
  { platform }: Settings,
  { balancer, balancerForNodes }: RolloutProps,
): ControllerBalancer | undefined {
  const address = balancerForNodes ?? balancer?.address;
  if (!platform.surge || address === undefined) return undefined;
  return { address, blindSeconds: balancer ? undefined : 3 * platform.balancerDelaySeconds };
}

/** Release 0.1.0 made a resource with this id, and updating from it destroys nothing. */
function keepAddress(scope: Construct, id: string): void {
  if (!scope.node.tryFindChild(id)) new DataResource(scope, id, { lifecycle: { ignoreChanges: ["input"] } });
}

/** Delivers a cluster to its machines, in order. docs/architecture.md describes the steps. */
export class Rollout {
  /** For the `dependsOn` of a pool's group. Its template must not have it, or controllers would inherit its lifecycle. */
  readonly readyForWorkers: ITerraformDependable[];
  /** Is made once a deploy has done all else, and destroyed before all of the cluster. It never changes. */
  readonly end: DataResource;
  /** Replaces the add-ons that come after the workers. */
  readonly setAddons: (addons: readonly Addon[]) => void;
  /** Replaces those that come before them. */
  readonly setCore: (addons: readonly Addon[]) => void;
  /** In the first deploy of a rotation, lets nothing sign with the new keys before these resources have published them. */
  readonly signAfter: (publishers: readonly ITerraformDependable[]) => void;
  /** With `join: "identity"`, the groups that may join. */
  readonly joiners: string[] = [];
  /** The releases of the pools that do not run the cluster's. */
  readonly poolVersions: string[] = [];
  private readonly start: readonly ITerraformDependable[];
  private readonly hosts: Host[];
  private readonly beforeWorkers: readonly DataResource[];
  private readonly afterWorkers: DataResource;
  private readonly workers: WorkerJson[] = [];
  private readonly pools: ExpectedPool[] = [];
  /** The ids of steps after which the cluster is checked again. */
  private readonly changes: string[] = [];
  private readonly summary: Summary;
  private readonly records: Records;

  constructor(
    private readonly scope: Construct,
    blueprint: KeyedBlueprint,
    props: RolloutProps,
  ) {
    const { controllers, balancer, core = [], addons = [] } = props;
    const { settings } = blueprint;
    this.hosts = [...controllers];
    warnOfOutdatedMachines(blueprint, this.hosts);
    const restore = restoreWord(settings.etcd.restore);
    protectFromDeletion(scope, settings, controllers);
    const guards = new Construct(scope, "guard");
    const asked = guardGenerations(guards, settings, controllers);
    const fixed = guardProps(guards, blueprint);
    // One resource stands for all of these, since every machine waits for them.
    const dependsOn = [
      ...props.reachable,
      ...fixed.guards,
      ...asked.flatMap(({ byName, byPlace }) => [byName.guard, byPlace.guard]),
      guardFirstEncryptionKey(guards, blueprint),
    ];
    this.start = [new DataResource(scope, "start", { dependsOn })];
    const steps = controllerSteps(scope, settings, controllers, {
      start: this.start,
      api: props.api,
      balancer: surgeBalancer(settings, props),
    });
    const reachable = steps.members.map(({ host }) => host);
    const task = (name: Phase, work: Task, after: readonly ITerraformDependable[]): TaskSteps =>
      new TaskSteps(scope, name, { controller: reachable[0]!, restore, after, repeats: name === "make-way" }, work);

    const { verified, joins } = steps;
    const roster = guardControllers(guards, settings, controllers, { asked, steps });
    const records = [
      ...roster.records,
      ...guardKeys(guards, blueprint, steps.staged),
      ...controllers.map((host) =>
        guardHostKey(
          host,
          steps.staged.filter((_, index) => reachable[index] === host),
        ),
      ),
    ];
    // A controller that is taken out can then be put back for as long as it has not been retired.
    for (const { key } of controllers) key.resources.forEach(createFirst);
    const recorded = new DataResource(scope, "recorded", { dependsOn: records });
    // Its twin follows the controllers' steps, which may bring the API back, or older webhooks.
    const way = task("make-way", makeWayTask(settings, addons), steps.founded);
    delay(way.done, steps.done);
    for (const join of joins) delay(join, [recorded, way.first]);
    const keys = guardEncryptionKeys(guards, blueprint, [steps.retired]);
    if (steps.newKey) delay(steps.newKey, keys);
    let controlPlane = [way.done];
    const recovered = settings.etcd.restore?.encryptionKeys && { recovered: "" };
    if (settings.encryptionKeyGeneration > 0 || recovered) {
      const machines = controllers.map(({ machine }) => machine.id).join();
      const triggers = { generation: String(settings.encryptionKeyGeneration), machines, ...recovered };
      const rewrite = scriptTask("rewrite-secrets.sh", triggers, ...admissionScripts());
      controlPlane = [task("rewrite-secrets", rewrite, controlPlane).done];
    }
    const installed = task("core", addonTask(settings, "core", core), [...controlPlane, ...props.api]);
    const awaited = { settings, balancer, controllers: reachable.map(({ name }) => name) };
    const api = settings.waitForReady && balancer ? [task("api", balancerTask(awaited), [installed.done]).done] : [];
    const optional = (name: Phase, work?: Task): DataResource[] =>
      work ? [task(name, work, [installed.done]).done] : [];
    const admitting = [...optional("keys", keysTask(settings)), ...optional("joiners", this.joinersTask(settings))];
    this.beforeWorkers = [installed.first, ...api, ...admitting];
    this.readyForWorkers = [installed.done, ...api, ...admitting];
    keepAddress(scope, "first-deploy");
    this.readyForWorkers.push(...optional("before-pools", props.beforePools));

    const workers = this.lazyJson("worker-list", this.workers);
    const list = { path: "workers.json", content: workers };
    // A removed machine of the user's own may run for ever. Any other is destroyed, if only by a later deploy.
    const script = settings.platform.name === OWN_MACHINES.name ? "workers.sh" : `workers.sh ${SHUT_OUT_SECONDS}`;
    const members = task("workers", { ...scriptTask("workers.sh", { workers }, list), script }, this.readyForWorkers);
    this.afterWorkers = members.first;
    const added = task("addons", addonTask(settings, "addons", addons), [members.done]);

    // It comes last, since the pod network may need an add-on, and taking one out may be what mends the cluster.
    let workersDone = members.done;
    if (settings.waitForReady) {
      this.changes.push(
        ...[
          ...new Set([...verified, steps.retired, ...controlPlane]),
          installed.done,
          ...admitting,
          members.done,
          added.done,
        ].map((each) => each.id),
      );
      const ready = readyTask(awaited, this.lazyJson("pool-list", this.pools));
      const triggers = { ...ready.triggers, changes: this.lazyJson("changes", this.changes) };
      workersDone = task("ready", { ...ready, triggers }, [...controlPlane, added.done]).done;
    }
    if (settings.verifyKubelets)
      workersDone = verifyKubeletSteps(scope, settings, steps.members, [workersDone, added.done]);
    guardRotation(guards, settings, { steps, facts: roster.facts, first: fixed.firstPhase, finished: [workersDone] });
    guardProgress(guards, settings, { controlPlane, workers: [workersDone] });
    guardSkew(guards, settings.kubernetesVersion, this.poolVersions, [workersDone]);

    this.summary = new Summary(scope, "summary", settings);
    for (const host of controllers) this.summary.addMachine(host);
    for (const member of steps.members) this.summary.addMember(member);
    this.summary.setAddons([installed, added]);
    if (steps.restore) this.summary.addRestore(settings.etcd.restore!, steps.restore);
    this.records = new Records(scope, "records", blueprint, this.summary.watch([workersDone, added.done]));
    controllers.forEach((host, index) => this.records.addMachine(host, index));
    this.end = new DataResource(scope, "end", { dependsOn: [workersDone, added.done] });
    this.setAddons = (all): void => {
      way.set(makeWayTask(settings, all));
      added.set(addonTask(settings, "addons", all));
      this.summary.setAddons([installed, added]);
    };
    this.signAfter = (publishers): void => {
      if (settings.certificates.trustPrevious) delay(steps.converged.at(-1)!, publishers);
    };
    this.setCore = (all): void => {
      installed.set(addonTask(settings, "core", all));
      this.summary.setAddons([installed, added]);
    };
  }

  private joinersTask({ join }: Settings): Task | undefined {
    if (join !== "identity") return undefined;
    // Sorted, so that moving a pool in the source changes nothing.
    const sorted = expression(
      [this.lazyJson("joiner-list", this.joiners)],
      (json) => `jsonencode(sort(jsondecode(${json})))`,
    );
    const groups = named(this.scope, "joiner-groups", sorted);
    return scriptTask("joiners.sh", { groups }, { path: "groups.json", content: groups });
  }

  /** Makes the add-ons wait for a pool's groups, and the deploy for its workers. */
  addPool(pool: ExpectedPool, groups: readonly ITerraformDependable[]): void {
    this.pools.push(pool);
    this.records.addPool(pool);
    // Moving a pool in the source then changes nothing.
    this.pools.sort((a, b) => (a.name < b.name ? -1 : 1));
    delay(this.afterWorkers, groups);
    if (pool.config) this.summary.add("pools", pool.name, pool.config);
  }

  /** A token for the JSON of a list that pools and workers have yet to add to. */
  private lazyJson(id: string, list: readonly unknown[]): string {
    return named(this.scope, id, Lazy.stringValue({ produce: () => jsonExpression(list) }));
  }

  /** Adds a worker that takes a bundle. Workers get their steps at once, and take turns among themselves. */
  addWorker(host: Host): void {
    const member = workerMember(host);
    this.hosts.push(host);
    this.records.addMachine(host);
    this.summary.addMember(member);
    const { triggers } = member;
    const stage = step(host, "stage", {
      provisioners: runScript(host, member.bundle, "stage"),
      triggers,
      after: this.start,
    });
    keepAddress(this.scope, "admit");
    keepAddress(host, "join");
    const command = bundleCommand("converge-worker", String(host.props.fleet.blueprint.settings.workerConcurrency));
    const { done } = twiceIfUnfinished(
      host,
      "converge",
      // The step waits until its kubelet is let in, so it may run beside the twin of the core step.
      { triggers, after: [stage, ...this.beforeWorkers] },
      this.workers.length === 0 ? say(PHASES["converge-worker"]) : [],
      (once) => run(host, "converge-worker", member.bundle, command, once),
    );
    delay(this.afterWorkers, [done]);
    guardHostKey(host, [stage]);
    this.changes.push(done.id);
    this.joiners.push(workerGroup(host));
    const { nodeLabels = {}, nodeTaints = [] } = host.props.node ?? {};
    const taints = nodeTaints.map(parseTaint);
    this.workers.push({ machine: host.name, instance: host.instance, labels: nodeLabels, taints });
  }
}
