import type { PrivateKey } from "@cdktf/provider-tls/lib/private-key";
import { type SSHProvisionerConnection, type TerraformResource } from "cdktf";
import { Construct } from "constructs";
import type { NodeProps } from "../features/kubelet/props";
import { type Provisioners, SshAccess, type SshTarget } from "../features/ssh/tunnel";
import type { BaseConfig, SharedConfig } from "../ignition/input";
import type { SnippetInput } from "../ignition/snippet";
import { renderUserData } from "../ignition/user-data";
import { hostKeyConfig } from "../node/first-boot";
import { addressOf } from "../terraform/address";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { freeze, type LiveArguments } from "../terraform/freeze";
import { createFirst } from "../terraform/lifecycle";
import { overrides } from "../terraform/overrides";
import { isPending, milestone, PLANNED } from "../terraform/pending";
import { fingerprint, jsonExpression, named } from "../terraform/text";
import type { Fleet } from "./fleet";
import { HostKey } from "./host-key";

export interface HostProps {
  readonly fleet: Fleet;
  /** Unique in the cluster, and stable. */
  readonly name: string;
  /** Config of this machine alone, such as its static addresses. */
  readonly ignition?: BaseConfig;
  readonly snippets?: readonly SnippetInput[];
  readonly snippetsProp: string;
  readonly generation?: number;
  readonly node?: NodeProps & { readonly pool?: string };
  /** Without it, the platform's identity script or the hostname decides. */
  readonly nodeName?: string;
  /** For a machine that is replaced whenever its user data changes, as in a rotation: a resource that is replaced with it. */
  readonly revision?: DataResource;
  /** Props that wait for a generation. Plans say so when they differ from the machine's. */
  readonly machine?: Readonly<Record<string, unknown>>;
}

/** The machine that a platform made for a host. */
export interface Machine extends SshTarget {
  /** Changes when the machine is replaced. */
  readonly id: string;
  /** Its private addresses, the primary family first. Without any, its peers use `sshHost`. */
  readonly addresses: readonly string[];
  /** Its Node's name, where that follows from the machine's. */
  readonly nodeName?: string;
  /** Its resource, if nothing but a new generation may replace or stop it. */
  readonly frozen?: {
    readonly resource: TerraformResource;
    readonly live: LiveArguments;
    /** What it stands on and cannot share with its successor. In a surge these are replaced too, under the `name` that they have then. */
    readonly own?: readonly TerraformResource[];
  };
}

/** Makes a host's machine, which boots with `userData`. */
export type MakeMachine<M extends Machine> = (boot: { readonly scope: Construct; readonly userData: string }) => M;

/** A machine that takes a bundle: every controller, and a worker that no group manages. */
export class Host<M extends Machine = Machine> extends Construct {
  readonly name: string;
  readonly generation: number;
  /** Holds the host key. */
  readonly userData: string;
  /** Tells this host from an earlier one of the same name. */
  readonly instance: string;
  readonly key: HostKey;
  /** What Terraform logs in to it with. */
  readonly loginKey: PrivateKey;
  /** Its `id` changes with the generation too. `isNew` is a token for whether this plan makes it. */
  readonly machine: M & { readonly isNew: string };
  /** A resource that depends on the machine, and is made along with it. */
  readonly record: DataResource;
  /** A token for its name if the machine was built with other props than it has now, and else empty. */
  readonly outdated: string;
  /** A token for whether its generation has risen, while no plan will replace its machine. */
  readonly isStuck?: string;
  private readonly access: SshAccess;
  private readonly loginPrivateKey: string;

  constructor(
    scope: Construct,
    id: string,
    readonly props: HostProps,
    makeMachine: MakeMachine<M>,
  ) {
    super(scope, id);
    const { reserved, platform, blueprint } = props.fleet;
    this.name = props.name;
    this.generation = props.generation ?? 0;
    const { revision } = props;
    const { settings, secrets, firstBoot } = blueprint;
    this.key = new HostKey(this, { shared: blueprint.scope, name: this.name, generation: this.generation, revision });
    this.instance = revision?.id ?? expression([this.key.first.id], (hash) => `substr(${hash}, 0, 16)`);
    this.loginKey = revision ? secrets.loginKeys.at(-1)! : secrets.loginKey;
    this.loginPrivateKey = this.loginKey.privateKeyOpenssh;
    const render = (name: string, login: SharedConfig, limit?: typeof platform.limit): string =>
      renderUserData(this, name, {
        os: settings.os,
        osChannel: settings.osChannel,
        base: [login, hostKeyConfig(this.key.privateKey), ...[platform.ignition ?? [], props.ignition ?? []].flat()],
        ...reserved,
        snippets: props.snippets ?? [],
        snippetsProp: props.snippetsProp,
        login: true,
        limit,
      });
    this.userData = render("user-data", revision ? firstBoot.newest : firstBoot.valid, platform.limit);
    // A new login key reaches a live machine in its bundle, so it is no reason for a rebuild.
    const builtWith = firstBoot.valid === firstBoot.original ? this.userData : render("original", firstBoot.original);

    const made = makeMachine({ scope: this, userData: this.userData });
    const machine = `${made.id}/${this.generation}`;
    const wanted = fingerprint(named(this, "machine-props", builtWith + jsonExpression(props.machine ?? {})));
    this.record = new DataResource(this, "built-with", {
      input: { props: wanted, ...PLANNED },
      triggersReplace: { machine },
      lifecycle: { ignoreChanges: ["input"] },
    });
    this.machine = { ...made, id: machine, isNew: isPending(this.record) };
    if (made.frozen) {
      // Terraform replaces the machine only in the plan that changes the generation's record. If a surge then fails to
      // make the new one, the old one stays, and so does this record of it.
      const replaced = milestone(this, "made", { triggersReplace: { id: made.id }, dependsOn: [this.record] });
      if (settings.platform.surge) createFirst(replaced);
      this.isStuck = expression([this.machine.isNew, isPending(replaced)], (isNew, other) => `${isNew} && !${other}`);
    }
    this.access = new SshAccess(this, this.name, settings, made);
    const byOverrides = made.frozen
      ? expression([this.freeze(made.frozen), this.name], (same, name) => `(${same} ? "" : ${name})`)
      : "";
    this.outdated = expression(
      [this.record.getStringAttribute("input.props"), wanted, byOverrides, this.name],
      (old, now, otherwise, name) => `${old} == ${now} ? ${otherwise} : ${name}`,
    );
  }

  /** Returns a token for whether the machine was built with the overrides that it has now. */
  private freeze({ resource, live, own = [] }: NonNullable<Machine["frozen"]>): string {
    // Any change to this resource replaces the machine, so its input must keep this shape.
    const generation = new DataResource(this, "generation", {
      input: { generation: this.generation },
      lifecycle: { ignoreChanges: ["triggers_replace"] },
    });
    const given = overrides(this, "overrides", [freeze(resource, live, addressOf(generation))]);
    const { surge } = this.props.fleet.blueprint.settings.platform;
    for (const each of own) {
      const ignoreChanges = [...((each.lifecycle?.ignoreChanges as string[] | undefined) ?? []), "name"];
      each.lifecycle = {
        ...each.lifecycle,
        ignoreChanges,
        ...(surge && { replaceTriggeredBy: [addressOf(generation)] }),
      };
    }
    if (surge) [resource, ...own].forEach(createFirst);
    // A record of its own, which a machine that a release built gets at its next deploy.
    const record = new DataResource(this, "built-with-overrides", {
      input: given.input,
      triggersReplace: { machine: this.machine.id },
      lifecycle: { ignoreChanges: ["input"] },
    });
    return given.areAsIn(addressOf(record));
  }

  /** What `use` makes of a connection. `script` names the file that Terraform leaves in the home of `core`. */
  connect(script: string, use: (connection: SSHProvisionerConnection) => Provisioners): Provisioners {
    const { settings } = this.props.fleet.blueprint;
    const login = {
      type: "ssh",
      user: "core",
      privateKey: this.loginPrivateKey,
      hostKey: this.key.publicKey,
      agent: "false",
      timeout: `${settings.timeouts.connectSeconds}s`,
      scriptPath: `./.squall-${script}.sh`,
    } as const;
    return this.access.connect(login, use);
  }
}
