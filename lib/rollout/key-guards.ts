import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { validTokenKeys } from "../features/control-plane/secrets";
import { ofGeneration } from "../features/pki/rotation";
import type { DataResource } from "../terraform/data";
import { milestone } from "../terraform/pending";
import { fingerprint } from "../terraform/text";
import type { KeyedBlueprint } from "./fleet";
import { atLeastFirst, byOne, unchanged } from "./guard";
import type { Host } from "./host";

type Steps = readonly ITerraformDependable[];

export const BRING_BACK = `If state has lost the key, see "Bring a key back" in Squall's docs/troubleshooting.md.`;

/**
 * Refuses a plan that replaces a key, or makes it again. The new key is unknown to a plan, so no condition can compare
 * it. But a milestone that the key triggers takes the plan's time, which is known.
 */
function guardKey(
  scope: Construct,
  id: string,
  key: { readonly value: string; readonly what: string; readonly advice?: string },
  { after, resetBy }: { after: Steps; resetBy?: Record<string, unknown> },
): DataResource {
  const made = milestone(scope, `${id}-made`, {
    triggersReplace: { key: fingerprint(key.value) },
    dependsOn: [...after],
  });
  const message =
    `This plan would replace ${key.what}, which the cluster depends on. Plan again without -replace, or untaint the key. ` +
    (key.advice ?? BRING_BACK);
  return unchanged(scope, `${id}-kept`, made.getStringAttribute("input"), message, { triggersReplace: resetBy });
}

/** A machine takes its host key at its first boot. `after` has logged in with it. */
export function guardHostKey(host: Host, after: Steps): DataResource {
  const key = {
    value: host.key.id,
    what: `the SSH host key of ${host.name}`,
    advice: "To give the machine a new one, rebuild it in the same deploy.",
  };
  return guardKey(host, "host-key", key, { after, resetBy: { machine: host.props.revision?.id ?? host.machine.id } });
}

/** Guards the keys that last as long as the cluster. `after` has put them to use. */
export function guardKeys(scope: Construct, { secrets, settings }: KeyedBlueprint, after: Steps): DataResource[] {
  const { keyGeneration } = settings.certificates;
  const tokenKeys = validTokenKeys(secrets).flatMap(({ serviceAccountKey, rsaTokenKey }, age) => [
    {
      id: ofGeneration("service-account", keyGeneration - age),
      value: serviceAccountKey.privateKeyPem,
      what: "the key that signs service accounts' tokens",
    },
    ...(rsaTokenKey
      ? [
          {
            id: ofGeneration("rsa-token", keyGeneration - age),
            value: rsaTokenKey.privateKeyPem,
            what: "the RSA key that signs tokens",
          },
        ]
      : []),
  ]);
  const keys = [
    ...secrets.authorities
      .flatMap((ca) => (ca.isOwn ? [] : [ca, ca.previous ?? []].flat()))
      .map(({ node, name, privateKey }) => ({ id: node.id, value: privateKey, what: `the key of the ${name} CA` })),
    ...tokenKeys,
    ...secrets.loginKeys.map(({ id }, generation) => ({
      id: ofGeneration("login", generation),
      value: id,
      what: "the key with which Terraform logs in",
    })),
  ];
  return keys.map((key) => guardKey(scope, key.id, key, { after }));
}

const IN_USE = "encryptionKeyGeneration can only rise, by one at a time: Secrets may be under the newest key.";

/** The key of a first deploy is in use before any later record is written. */
export function guardFirstEncryptionKey(scope: Construct, { settings }: KeyedBlueprint): DataResource {
  return atLeastFirst(scope, "first-encryption-key", settings.encryptionKeyGeneration, IN_USE);
}

/** Until every API server can read the newest key, none writes with it, and a rotation can be taken back. */
export function guardEncryptionKeys(
  scope: Construct,
  { secrets, settings }: KeyedBlueprint,
  after: Steps,
): DataResource[] {
  const advice = `To rotate it, raise encryptionKeyGeneration. ${BRING_BACK}`;
  return [
    byOne(scope, "encryption-key", settings.encryptionKeyGeneration, IN_USE, { dependsOn: [...after] }),
    ...secrets.encryptionKeys.map((value, generation) => {
      const key = { value, what: `the encryption key of generation ${generation}`, advice };
      return guardKey(scope, `encryption-key-${generation}`, key, { after });
    }),
  ];
}
