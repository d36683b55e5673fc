import type { PrivateKey } from "@cdktf/provider-tls/lib/private-key";
import { Lazy } from "cdktf";
import type { Construct } from "constructs";
import { newKey } from "../features/pki/authority";
import { addressOf } from "../terraform/address";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";

/** The generation that each machine had when state first recorded these. Release 0.1.0 kept one key through all. */
class FirstGenerations extends DataResource {
  static of(scope: Construct): FirstGenerations {
    return (scope.node.tryFindChild("first-generations") as FirstGenerations) ?? new FirstGenerations(scope);
  }

  private constructor(
    scope: Construct,
    readonly generations: Record<string, number> = {},
  ) {
    const input = Lazy.anyValue({ produce: () => ({ generations }) }) as never;
    super(scope, "first-generations", { input, lifecycle: { ignoreChanges: ["input"] } });
  }
}

interface HostKeyProps {
  /** The same for all machines of a cluster. */
  readonly shared: Construct;
  readonly name: string;
  readonly generation: number;
  /** What replaces a machine that has no generations. */
  readonly revision?: DataResource;
}

/** A machine's SSH host key, which it takes at its first boot. Each generation of the machine has its own. */
export class HostKey {
  /** The key of its first generation, which lasts as long as the host. */
  readonly first: PrivateKey;
  /** That of the generation before stays too, as a rebuild may be taken back while the old machine runs. */
  readonly resources: readonly PrivateKey[];
  readonly id: string;
  readonly privateKey: string;
  readonly publicKey: string;

  constructor(host: Construct, { shared, name, generation, revision }: HostKeyProps) {
    this.first = newKey(host, "host-key");
    if (revision) this.first.lifecycle = { replaceTriggeredBy: [addressOf(revision)] };
    const later = [generation, generation - 1]
      .filter((each) => each > 0)
      .map((each) => newKey(host, `host-key-${each}`));
    this.resources = [this.first, ...later];
    const record = revision ? undefined : FirstGenerations.of(shared);
    if (record && generation > 0) record.generations[name] = generation;
    const pick = (attribute: "id" | "privateKeyOpenssh" | "publicKeyOpenssh"): string =>
      record && later[0]
        ? expression(
            [record.getStringAttribute("input.generations"), name, this.first[attribute], later[0][attribute]],
            (all, key, first, own) => `(${generation} <= lookup(${all}, ${key}, 0) ? ${first} : ${own})`,
          )
        : this.first[attribute];
    [this.id, this.privateKey, this.publicKey] = [pick("id"), pick("privateKeyOpenssh"), pick("publicKeyOpenssh")];
  }
}
