import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { ContainerdOptions } from "../features/containerd/props";
import type { Blueprint } from "../node/blueprint";
import { PoolUserData } from "../node/pool-user-data";
import type { ExpectedPool } from "../rollout/readiness";
import type { Settings } from "../rollout/settings";
import { Problems } from "../validation/problems";
import { show } from "../validation/show";
import type { PlatformDefinition } from "./definition";
import type { ClusterProps } from "./settings";

/** What pools join: a cluster of their own stack, or the description of one. */
export abstract class PoolHome {
  /** For the `dependsOn` of a pool's groups. Their templates must not have it, or controllers would inherit their lifecycle. */
  abstract readonly readyForWorkers: ITerraformDependable[];
  private readonly shared: PoolUserData;
  private readonly pools = new Set<string>();

  protected constructor(
    readonly cluster: Construct,
    readonly blueprint: Blueprint<Settings>,
  ) {
    this.shared = new PoolUserData(blueprint);
  }

  /** Takes in a pool whose props have passed. It returns what renders the user data of a pool with these settings. */
  admit(pool: Construct, settings: Settings): PoolUserData {
    if (settings.kubernetesVersion === this.blueprint.settings.kubernetesVersion) return this.shared;
    return new PoolUserData({ ...this.blueprint, scope: pool, settings });
  }

  /** Installs the RuntimeClasses of a pool or a worker, which has these options as `prop`. */
  abstract addRuntimes(owner: string, options: ContainerdOptions | undefined, prop: string, problems: Problems): void;

  /** Makes the add-ons wait for a pool's groups, and the deploy for its workers, where it can. */
  abstract expect(pool: ExpectedPool, groups: readonly ITerraformDependable[]): void;

  /** With `join: "identity"`, lets in the machines whose tokens have this `sub`. */
  abstract letJoin(subject: string): void;

  /** Reports a name that another pool has. */
  claimPool(name: string, problems: Problems): void {
    if (this.pools.has(name)) {
      problems.add("name", `is ${show(name)}, as is another pool of ${this.cluster.node.path}; give each its own`);
    }
    this.pools.add(name);
  }

  /** The construct id of the pool that `addWorkerPool(name)` makes in `scope`. */
  poolId(scope: Construct, name: string): string {
    const problems = new Problems(scope);
    const id = `pool-${name}`;
    if (scope.node.tryFindChild(id)) this.claimPool(name.toLowerCase(), problems);
    problems.throwIfAny();
    if (/[A-Z]/.test(id)) {
      problems.warn(
        `addWorkerPool(${show(name)})`,
        "has capitals, which only its resources' addresses keep. On a live cluster leave them: another spelling replaces the pool",
      );
    }
    return id;
  }
}

/** What a cloud's pools need of their cluster, which has it as the field `site`. Each cloud adds its own. */
export interface PoolSite<Props extends ClusterProps = ClusterProps> {
  readonly core: {
    readonly definition: Pick<PlatformDefinition<Props>, "cluster">;
    readonly props: Props;
    readonly settings: Settings;
  };
  readonly deployment: PoolHome;
}
