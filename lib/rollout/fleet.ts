import { Fn } from "cdktf";
import type { NodePlatform } from "../features/basics/platform";
import type { Secrets } from "../features/control-plane/secrets";
import { checkedOptionFiles } from "../features/kubelet/node-options";
import { type NodeFile, SCRIPT_DIRECTORY, textFile } from "../files/files";
import type { SharedConfig, UserDataInput } from "../ignition/input";
import type { Blueprint } from "../node/blueprint";
import { hostKeyConfig } from "../node/first-boot";
import { commonFiles, reserved } from "../node/node-files";
import { packComponents, type Part } from "./payload";
import type { Settings } from "./settings";

/** A cluster's blueprint, with the keys that only the stack that deploys it has. */
export interface KeyedBlueprint extends Blueprint<Settings> {
  readonly secrets: Secrets;
  /** With the login keys that are valid now, with the newest alone, and as before any rotation. */
  readonly firstBoot: Readonly<Record<"valid" | "newest" | "original", SharedConfig>>;
}

/** A cloud may put its copy of an old login key back at boot, so old ones are revoked rather than deleted. */
function loginFiles({ settings, secrets }: KeyedBlueprint): NodeFile[] {
  const keys = secrets.loginKeys.map(({ publicKeyOpenssh }) => Fn.trimspace(publicKeyOpenssh));
  const authorized = [
    ...settings.sshAuthorizedKeys,
    ...keys.slice(1).slice(settings.certificates.trustPrevious ? -2 : -1),
  ];
  const revoked = keys.slice(0, secrets.loginKeys.indexOf(secrets.loginKey));
  return [
    textFile(`${SCRIPT_DIRECTORY}/authorized_keys`, authorized),
    ...(revoked.length > 0 ? [textFile(`${SCRIPT_DIRECTORY}/revoked_keys`, revoked)] : []),
  ];
}

/** What all machines of one role have in common, if they take a bundle. A cluster has one for each role. */
export class Fleet {
  /** What their snippets may not touch. */
  readonly reserved: Pick<UserDataInput, "reservedPaths" | "reservedUnits">;
  /** Of the files that they get from us, in the bundle or at their first boot. */
  readonly paths: readonly string[];
  readonly parts: readonly Part[];
  /** The kubelet's options, for a machine that has none of its own. */
  readonly kubeletParts: readonly Part[];

  constructor(
    readonly blueprint: KeyedBlueprint,
    readonly role: "controller" | "worker",
    readonly platform: NodePlatform,
  ) {
    const { scope, settings } = blueprint;
    const { components, enable } = commonFiles(blueprint, role, platform);
    const lists = [
      textFile(`${SCRIPT_DIRECTORY}/units`, enable),
      textFile(`${SCRIPT_DIRECTORY}/hosts`, platform.hosts ?? []),
      ...loginFiles(blueprint),
    ];
    const all = { ...components, base: [...(components.base ?? []), ...lists] };
    this.reserved = reserved(Object.values(all).flat());
    this.parts = packComponents(scope, `${role}-bundle`, all);
    const atBoot = [blueprint.firstBoot.valid.config, hostKeyConfig(""), platform.ignition].flatMap(
      (config) => config?.storage?.files ?? [],
    );
    this.paths = [...Object.values(all).flat(), ...atBoot].map(({ path }) => path);
    const options = checkedOptionFiles(scope.node.scope ?? scope, settings, { role, paths: this.paths });
    this.kubeletParts = packComponents(scope, `${role}-kubelet`, { kubelet: options });
  }
}
