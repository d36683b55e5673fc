import type { AddonSettings } from "../addons/feature";
import type { NetworkingSettings } from "../features/networking/settings";
import type { SshSettings } from "../features/ssh/settings";
import type { Feature, WithDefaults } from "../validation/feature";
import type { Problems } from "../validation/problems";
import { flag, integer, known, list } from "../validation/rules";
import { show } from "../validation/show";
import { lowerCase } from "../validation/values";

/** How a deploy goes. */
export interface DeployProps {
  /**
   * Whether a deploy ends only once the API answers at its name, the controllers, the pod network and CoreDNS are ready,
   * and each pool runs this deploy's config.
   * @default true
   */
  readonly waitForReady?: boolean;
  /**
   * Makes a destroy of the cluster fail at plan. Rebuilds, renewals and rotations go on. It holds only while the cluster
   * is in the program.
   * @default false
   */
  readonly deletionProtection?: boolean;
  /**
   * The names of a minority of controllers that are off, such as `"controller-0"`. Deploys go on without them, but not
   * with an upgrade, a rotation or a restore. Taking a name out brings that controller up to date.
   * @default - none
   */
  readonly unreachableControllers?: readonly string[];
  /**
   * How many workers on bare metal or DigitalOcean may be drained or restarting at once. For more than 10, raise
   * Terraform's parallelism too. The pools of the other clouds roll at their own pace.
   * @default 1
   */
  readonly workerConcurrency?: number;
}

const DEFAULTS = { waitForReady: true, deletionProtection: false, unreachableControllers: [], workerConcurrency: 1 };

/** A cluster's props, checked, normalised and with their defaults. */
export interface Settings
  extends NetworkingSettings, AddonSettings, SshSettings, WithDefaults<DeployProps, typeof DEFAULTS> {}

function controllerNames({ controllerNames: names, controllerCount: length }: Settings["platform"]): readonly string[] {
  return names ?? Array.from({ length }, (_, index) => `controller-${index}`);
}

function checkUnreachable({ unreachableControllers: given, platform }: Settings, problems: Problems): void {
  if (given.length === 0 || problems.has("controllers")) return;
  const names = controllerNames(platform);
  const stray = given.find((name) => !names.includes(name));
  if (stray !== undefined) {
    problems.add("unreachableControllers", `has ${show(stray)}, which is no controller; use some of ${show(names)}`);
  } else if (2 * given.length >= names.length) {
    problems.add(
      "unreachableControllers",
      `names ${given.length} of ${names.length} controllers, and the cluster cannot work without a majority; ` +
        "bring them back, or leave it out, rebuild them and set etcd.restore",
    );
  }
}

export const DEPLOY: Feature<DeployProps, Settings> = {
  rules: {
    waitForReady: flag,
    deletionProtection: flag,
    unreachableControllers: known(list(known(lowerCase))),
    workerConcurrency: known(integer(1, 1000)),
  },
  defaults: DEFAULTS,
  derive: ({ unreachableControllers: given, platform }) => {
    const names = controllerNames(platform);
    // As in etcd.restore, a bare-metal controller may go by its place too.
    const named = (name: string): string =>
      names.includes(name) ? name : (names.find((_, index) => name === `controller-${index}`) ?? name);
    return { unreachableControllers: [...new Set(given.map(named))].sort() };
  },
  checks: [checkUnreachable],
};
