import { Construct } from "constructs";
import { ADMIN_GROUP } from "../features/control-plane/secrets";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { jsonExpression, literal, named } from "../terraform/text";
import type { KeyedBlueprint } from "./fleet";
import type { Host } from "./host";
import type { ExpectedPool } from "./readiness";
import { type AnyRecord, type ClusterRecord, RECORD_VERSION, type Stored } from "./record-format";

/**
 * Describes a cluster in state, for the `squall` command. Nothing depends on a record. Each is written as soon as what it
 * describes is there, and changed in place, so a failed deploy leaves them true.
 */
export class Records extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly blueprint: KeyedBlueprint,
    progress: Pick<ClusterRecord, "began" | "finished">,
  ) {
    super(scope, id);
    const { settings, secrets } = blueprint;
    this.write("cluster", {
      kind: "cluster",
      name: settings.clusterName,
      platform: settings.platform.name,
      apiEndpoint: literal(settings.apiEndpoint),
      adminGroup: ADMIN_GROUP,
      caCertificate: secrets.clusterCa.certificate,
      loginPublicKey: secrets.loginKey.publicKeyOpenssh,
      ...progress,
    });
    const { tunnelCommand: command, proxy } = settings.ssh;
    if (command === undefined && proxy === undefined) return;
    const route = expression(
      [named(this, "route", jsonExpression({ command, proxy }))],
      (json) => `sensitive(${json})`,
    );
    // A plan would show a sensitive input again, as the output.
    new DataResource(this, "access", { triggersReplace: this.stamp({ kind: "access", route }) as never });
  }

  /** `controller` is its place among the controllers. */
  addMachine({ name, generation, key, loginKey, machine }: Host, controller?: number): void {
    const tunnel = this.blueprint.settings.ssh.tunnel && machine.tunnel;
    const route = {
      host: literal(machine.sshHost),
      ...(tunnel && { command: tunnel.command.map(literal), check: tunnel.check.map(literal) }),
    };
    this.write(`machine-${name}`, {
      kind: "machine",
      name,
      controller,
      generation,
      hostKey: key.publicKey,
      loginPublicKey: loginKey === this.blueprint.secrets.loginKey ? undefined : loginKey.publicKeyOpenssh,
      route,
    });
  }

  addPool({ name, min }: ExpectedPool): void {
    this.write(`pool-${name}`, { kind: "pool", name, min });
  }

  private stamp(record: AnyRecord): Stored {
    return { squall: RECORD_VERSION, cluster: literal(this.node.scope!.node.path), ...record };
  }

  private write(id: string, record: AnyRecord): void {
    new DataResource(this, id, { input: this.stamp(record) as never });
  }
}
