import { Aspects, type ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Addon } from "../addons/addon";
import { checkAddons, checkClashes } from "../addons/expand";
import { ADDONS } from "../addons/feature";
import { Manifest } from "../addons/manifest";
import { hasAutoscaler } from "../catalog/cluster-autoscaler";
import { rebootCoordinator } from "../catalog/kured";
import type { Platform } from "../features/basics/platform";
import type { ContainerdOptions } from "../features/containerd/props";
import { RuntimeClasses } from "../features/containerd/runtime-classes";
import { accessManifest } from "../features/control-plane/access";
import { joinGroup } from "../features/control-plane/join";
import { networkAddons } from "../features/networking/addons";
import { PoolUserData } from "../node/pool-user-data";
import type { ExpectedPool } from "../rollout/readiness";
import { Rollout, type RolloutProps } from "../rollout/rollout";
import type { Settings } from "../rollout/settings";
import { addressOf } from "../terraform/address";
import { Problems } from "../validation/problems";
import { warnOfChartMirrors, warnOfUnusedOverrides } from "./artifacts";
import type { Bootstrap } from "./bootstrap";
import { asDependency, type ClusterCredentials, providerCredentials, refuseCreateBeforeDestroy } from "./dependents";
import { PoolHome } from "./pool-home";

/** What a platform has made for a cluster. `core` is installed after the pod network, and `addons` before the user's. */
export interface PlatformResources extends RolloutProps, Pick<Platform, "autoscalerValues" | "ingressAddress"> {}

/** The part of a cluster's core that needs the platform's resources: its rollout, its add-ons and its pools. */
export class Deployment extends PoolHome {
  readonly rollout: Rollout;
  readonly readyForWorkers: ITerraformDependable[];
  readonly ready: ITerraformDependable & ITerraformDependable[];
  readonly credentials: ClusterCredentials;
  /** The cluster's, with the platform's addresses and values for add-ons, and with the add-ons that were added since. */
  settings: Settings;
  private coreAddons: readonly Addon[];
  private readonly runtimeClasses: RuntimeClasses;

  constructor(
    cluster: Construct,
    scope: Construct,
    bootstrap: Bootstrap,
    private readonly resources: PlatformResources,
  ) {
    super(cluster, bootstrap.blueprint);
    const { ingressAddress, autoscalerValues } = resources;
    const settings = {
      ...bootstrap.settings,
      platform: { ...bootstrap.settings.platform, ingressAddress, autoscalerValues },
    };
    const blueprint = { ...bootstrap.blueprint, settings };
    this.settings = settings;
    this.runtimeClasses = new RuntimeClasses(settings.containerd);
    const access = (): Addon => accessManifest(settings, bootstrap.secrets, bootstrap.token);
    this.coreAddons = [access(), ...networkAddons(settings), ...(resources.core ?? [])];
    const addons = this.afterWorkers(settings, new Problems(cluster));
    this.rollout = new Rollout(scope, blueprint, { ...resources, core: this.coreAddons, addons });
    bootstrap.onToken = (): void => {
      this.coreAddons = [access(), ...this.coreAddons.slice(1)];
      this.rollout.setCore(this.coreAddons);
    };
    this.readyForWorkers = this.rollout.readyForWorkers;
    this.ready = asDependency(this.rollout.end);
    this.credentials = providerCredentials(scope, blueprint, this.rollout.end);
    refuseCreateBeforeDestroy(cluster, addressOf(this.rollout.end));
    // An override may be for an add-on that has yet to be added.
    Aspects.of(cluster).add({
      visit: (node) => {
        if (node !== cluster) return;
        warnOfUnusedOverrides(this.settings, this.addons, new Problems(cluster));
        warnOfChartMirrors(this.settings, this.addons, new Problems(cluster));
      },
    });
  }

  /** All that the cluster installs besides its pod network. */
  get addons(): readonly Addon[] {
    return [...(this.resources.core ?? []), ...this.ours(this.settings), ...this.settings.addons];
  }

  override admit(pool: Construct, settings: Settings): PoolUserData {
    if (settings.kubernetesVersion !== this.settings.kubernetesVersion)
      this.rollout.poolVersions.push(settings.kubernetesVersion);
    return super.admit(pool, settings);
  }

  expect(pool: ExpectedPool, groups: readonly ITerraformDependable[]): void {
    this.rollout.addPool(pool, groups);
  }

  letJoin(subject: string): void {
    this.rollout.joiners.push(joinGroup(subject));
  }

  addAddon(addon: Addon): void {
    const problems = new Problems(this.cluster);
    const settings = { ...this.settings, addons: [...this.settings.addons, addon] };
    ADDONS.rules.addons([...settings.addons], "addons", problems);
    problems.throwIfAny();
    checkAddons(settings, settings.addons, problems, this.settings.addons.length);
    if (settings.platform.autoscales && hasAutoscaler(settings) && !hasAutoscaler(this.settings)) {
      problems.add(
        "addAddon()",
        "was given Cluster Autoscaler, whose rights are granted as the cluster is made; put it in the prop addons",
      );
    }
    problems.throwIfAny();
    this.rollout.setAddons(this.afterWorkers(settings, problems));
    this.settings = settings;
  }

  addRuntimes(owner: string, options: ContainerdOptions | undefined, prop: string, problems: Problems): void {
    const isNew = this.runtimeClasses.add(owner, options, prop, problems);
    problems.throwIfAny();
    if (isNew) this.rollout.setAddons(this.afterWorkers(this.settings, problems));
  }

  private ours(settings: Settings): Addon[] {
    const objects = this.runtimeClasses.objects();
    const classes = objects.length > 0 ? [new Manifest({ name: "squall-runtime-classes", objects })] : [];
    return [...classes, ...(this.resources.addons ?? []), ...rebootCoordinator(settings)];
  }

  /** The add-ons that follow the workers. It throws if one of the user's clashes with one of ours. */
  private afterWorkers(settings: Settings, problems: Problems): Addon[] {
    const ours = this.ours(settings);
    checkClashes(settings, [...this.coreAddons, ...ours], settings.addons, problems);
    problems.throwIfAny();
    return [...ours, ...settings.addons];
  }
}
