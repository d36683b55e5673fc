import { type ITerraformDependable, TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import type { NodePlatform } from "../features/basics/platform";
import { withRuntimeLabels } from "../features/containerd/runtime-classes";
import { withHealthGate } from "../node/health-gate";
import type { PoolUserData } from "../node/pool-user-data";
import type { Settings } from "../rollout/settings";
import { keepLifecycles } from "../terraform/lifecycle";
import { Problems } from "../validation/problems";
import { anything, readProps, required, type Rules } from "../validation/rules";
import { dnsLabel } from "../validation/values";
import type { WorkerPoolProps } from "./cloud-props";
import { type PoolSize, poolSize } from "./cloud-rules";
import type { ClusterCore } from "./core";
import type { Deployment } from "./deployment";
import type { PoolPlacement } from "./interfaces";
import type { PoolSite } from "./pool-home";
import { poolSettings } from "./pool-version";

/** The site of a cluster that is in the pool's own stack. */
export interface Site extends PoolSite {
  readonly core: ClusterCore;
  readonly deployment: Deployment;
}

type PoolOptions = Omit<WorkerPoolProps, "instanceType">;

/** All that the core knows of a cloud's pools. */
export interface PoolDefinition<Options, S extends PoolSite, Plan> {
  readonly platform: S["core"]["definition"];
  readonly rules: Rules<Options>;
  readonly renamed: Readonly<Record<string, string>>;
  /** Reports what is wrong between the options and the cluster, and returns what the cloud makes of them. */
  plan(pool: { name: string; props: Options; size: PoolSize; site: S }, problems: Problems): Plan;
}

/** What a pool is on every cloud. Like the cluster's core it is no construct, and makes its children in `scope`. */
export class Pool<Options extends PoolOptions, S extends PoolSite, Plan> {
  readonly name: string;
  /** Checked and normalised. */
  readonly props: Options;
  readonly site: S;
  readonly size: PoolSize;
  readonly plan: Plan;
  /** The cluster's, with the pool's own release. */
  readonly settings: Settings;
  private readonly renderer: PoolUserData;
  /** For the `dependsOn` of its groups. Their templates must not have it, or controllers would inherit their lifecycle. */
  readonly after: readonly ITerraformDependable[];

  constructor(
    private readonly scope: Construct,
    definition: PoolDefinition<Options, S, Plan>,
    given: Options & PoolPlacement,
  ) {
    const problems = new Problems(scope);
    const rules = { ...definition.rules, cluster: anything(), name: required(dnsLabel(40), "pool") };
    const named = { ...given, name: given?.name ?? scope.node.id };
    const props = withRuntimeLabels(readProps(named, rules as Rules<typeof named>, problems, definition.renamed));
    const { site } = (props.cluster ?? {}) as unknown as { site: S };
    if (site?.core.definition !== definition.platform) {
      problems.add("cluster", `is no ${definition.platform.cluster}; give the one that the pool joins`);
      problems.throwIfAny();
    }
    if (TerraformStack.of(site.deployment.cluster) !== TerraformStack.of(scope)) {
      problems.add(
        "cluster",
        'is in another stack, and each would wait for the other; make the pool there, or see "A pool in another stack" in Squall\'s docs/stacks.md',
      );
    }
    this.name = props.name;
    this.props = props;
    this.site = site;
    this.site.deployment.claimPool(this.name, problems);
    this.settings = poolSettings(site.core.settings, props, problems);
    this.size = poolSize(props, problems);
    this.plan = definition.plan({ name: this.name, props, size: this.size, site }, problems);
    problems.throwIfAny();
    site.deployment.addRuntimes(`pool ${this.name}`, props.containerd, "containerd", problems);
    this.after = site.deployment.readyForWorkers;
    this.renderer = site.deployment.admit(scope, this.settings);
  }

  /**
   * The Ignition JSON of its workers, and the value of their label `squall/config`. `machine` is all else for which the
   * cloud replaces a worker. With `healthGate`, port 10248 of a worker answers only once it has joined.
   */
  userData(platform: NodePlatform, machine: object, { healthGate = false } = {}): { userData: string; config: string } {
    const { nodeLabels, nodeTaints, kubelet, containerd, snippets } = this.props;
    const worker = { platform, node: { nodeLabels, nodeTaints, kubelet, containerd } };
    const input = { pool: this.name, snippets, ...(healthGate ? withHealthGate(this.settings, worker) : worker) };
    return this.renderer.labelled(this.scope, input, machine);
  }

  /** With `join: "identity"`, lets in the machines whose tokens have this `sub`. */
  letJoin(subject: string): void {
    this.site.deployment.letJoin(subject);
  }

  /** Makes the add-ons wait for its groups, and the deploy for its workers. The pool's constructor ends with this. */
  register(groups: readonly ITerraformDependable[], config?: string): void {
    const { name, size, props } = this;
    this.site.deployment.expect({ name, min: size.min, max: size.max, spot: props.spot, config }, groups);
    keepLifecycles(this.scope);
  }
}
