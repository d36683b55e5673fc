import type { Construct } from "constructs";
import type { NodePlatform } from "../features/basics/platform";
import { ownContainerdFiles } from "../features/containerd/machine";
import { identityFile } from "../features/kubelet/files";
import { checkedOptionFiles } from "../features/kubelet/node-options";
import type { NodeProps } from "../features/kubelet/props";
import { noAutomaticReboots } from "../features/os/updates";
import { keyLabel } from "../features/pki/rotation";
import type { NodeFile } from "../files/files";
import { compactFile } from "../files/ignition-file";
import { snippetConfigs } from "../ignition/admit";
import type { SharedConfig } from "../ignition/input";
import type { SnippetInput } from "../ignition/snippet";
import { renderUserData } from "../ignition/user-data";
import { expression } from "../terraform/expression";
import { sha256 } from "../terraform/hash";
import { fingerprint, jsonExpression, named } from "../terraform/text";
import type { Blueprint } from "./blueprint";
import { commonFiles, reserved } from "./node-files";

/** What the workers of one pool are made from. */
export interface PoolInput {
  readonly pool: string;
  /** The same for every pool of a cluster, but for its `ignition`. */
  readonly platform: NodePlatform;
  readonly node: NodeProps;
  readonly snippets?: readonly SnippetInput[];
}

/** The part of user data that pools have in common. */
interface Common {
  readonly files: readonly NodeFile[];
  readonly shared: SharedConfig;
}

/** Renders the user data of a cluster's pools, which gives a worker everything. It may hold the bootstrap token. */
export class PoolUserData {
  private readonly kinds = new Map<string, Common>();

  constructor(private readonly blueprint: Blueprint) {}

  render(scope: Construct, id: string, input: PoolInput, containerd = this.ownContainerd(scope, input)): string {
    const { pool, platform, node, snippets = [] } = input;
    const { settings } = this.blueprint;
    const common = this.common(platform, containerd.length === 0);
    const paths = [...(common.shared.config.storage?.files ?? []), ...containerd].map(({ path }) => path);
    const own = [
      ...containerd,
      ...checkedOptionFiles(scope, settings, { role: "pool-worker", kubelet: node.kubelet, paths }),
      identityFile("pool-worker", {
        ...node,
        nodeLabels: { ...node.nodeLabels, "squall/pool": pool, ...keyLabel(settings) },
      }),
    ];
    return renderUserData(scope, id, {
      os: settings.os,
      osChannel: settings.osChannel,
      base: [{ ...common.shared, moreFiles: own.map(compactFile) }],
      ...reserved([...common.files, ...own]),
      snippets,
      snippetsProp: "snippets",
      limit: platform.limit,
    });
  }

  /**
   * User data whose workers have the label `squall/config`, by which a deploy tells them from older ones. Its value is a
   * hash of the rest of the user data, and of `machine`: all else for which the cloud replaces a worker.
   */
  labelled(
    scope: Construct,
    input: PoolInput,
    machine: object,
  ): { readonly userData: string; readonly config: string } {
    const containerd = this.ownContainerd(scope, input);
    const unlimited = { ...input, platform: { ...input.platform, limit: undefined } };
    const unlabelled = this.render(scope, "unlabelled", unlimited, containerd);
    const hash = fingerprint(named(scope, "config-text", unlabelled + jsonExpression(machine)));
    const config = named(
      scope,
      "config",
      expression([hash], (all) => `substr(${all}, 0, 12)`),
    );
    const nodeLabels = { ...input.node.nodeLabels, "squall/config": config };
    return {
      userData: this.render(scope, "user-data", { ...input, node: { ...input.node, nodeLabels } }, containerd),
      config,
    };
  }

  private ownContainerd(scope: Construct, { node, snippets }: PoolInput): NodeFile[] {
    const configs = snippetConfigs(scope, snippets, "snippets");
    return ownContainerdFiles(scope, this.blueprint.settings, node.containerd, configs);
  }

  private common(platform: NodePlatform, withContainerd: boolean): Common {
    const kind = sha256(JSON.stringify(platform.ignition ?? {})).slice(0, 8);
    const id = `pool-worker-${kind}${withContainerd ? "" : "-without-containerd"}`;
    const earlier = this.kinds.get(id);
    if (earlier) return earlier;
    const { scope, settings } = this.blueprint;
    const { components, enable } = commonFiles(this.blueprint, "pool-worker", platform);
    const files = Object.values(withContainerd ? components : { ...components, containerd: [] }).flat();
    const more = [noAutomaticReboots(settings), platform.ignition ?? {}];
    const units = ["containerd.service", "kubelet.service", ...enable].map((name) => ({ name, enabled: true }));
    const config = {
      passwd: { users: [{ name: "core", sshAuthorizedKeys: [...settings.sshAuthorizedKeys] }] },
      systemd: { units: [...units, ...more.flatMap(({ systemd }) => systemd?.units ?? [])] },
      storage: { files: [...files.map(compactFile), ...more.flatMap(({ storage }) => storage?.files ?? [])] },
    };
    const common = { files, shared: { scope, id, config } };
    this.kinds.set(id, common);
    return common;
  }
}
