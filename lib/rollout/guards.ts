import { DataTlsPublicKey } from "@cdktf/provider-tls/lib/data-tls-public-key";
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Authority } from "../features/pki/authority";
import { rotationPhase } from "../features/pki/rotation";
import { addressOf } from "../terraform/address";
import { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import type { KeyedBlueprint } from "./fleet";
import { allUnchanged, byOne, neverOlderPatch, OLD_VALUE, START_AFRESH, unchanged } from "./guard";
import { BRING_BACK } from "./key-guards";
import type { Settings } from "./settings";

const ELSE = "Put it back, or make a new cluster and move the workloads there.";

function fixedProps(settings: Settings): Record<string, string> {
  const { certificates } = settings;
  const source = (own: unknown): string => (own ? "your own" : "made by Terraform");
  return {
    clusterName: settings.clusterName,
    os: settings.os,
    podCidr: settings.podCidrs.join(),
    serviceCidr: settings.serviceCidrs.join(),
    clusterDomain: settings.clusterDomain,
    networking: settings.networking,
    "etcd.external": settings.etcd.external ? "set" : "not set",
    "certificates.clusterCa": source(certificates.clusterCa),
    "certificates.etcdCa": source(certificates.etcdCa),
    "certificates.aggregationCa": source(certificates.aggregationCa),
    ...settings.platform.fixed,
  };
}

/** Each generation of a CA has a guard, so the `previous` of a user's own must be the one that the cluster has. */
function authorityGuards(scope: Construct, { secrets }: KeyedBlueprint): ITerraformDependable[] {
  const guard = ({ name, node, privateKey }: Authority): { guard: DataResource; key: string } => {
    const key = new DataTlsPublicKey(scope, `${node.id}-public-key`, { privateKeyPem: privateKey })
      .publicKeyFingerprintSha256;
    const message =
      `The key of the ${name} CA cannot change on a live cluster: its nodes trust the old one. Put it back. To replace it, ` +
      `raise certificates.keyGeneration with trustPrevious: true, and give the old CA as \`previous\` if it is your own. ${BRING_BACK}`;
    return { guard: unchanged(scope, `${node.id}-key`, key, message), key };
  };
  return secrets.authorities.flatMap((ca) => {
    const [now, before] = [guard(ca), ca.earlier && guard(ca.earlier)];
    if (!before) return [now.guard];
    const precondition = {
      condition: expression([now.key, before.key], (one, other) => `${one} != ${other}`),
      errorMessage: `certificates.${ca.name}Ca has the key of its \`previous\`, which a rotation would leave valid. Give it a new key.`,
    };
    const differs = ca.isOwn
      ? [new DataResource(scope, `${ca.name}-ca-differs`, { lifecycle: { precondition: [precondition] } })]
      : [];
    return [now.guard, before.guard, ...differs];
  });
}

/** Refuses what a live cluster cannot take. The rollout starts after `guards`. `firstPhase` is a token for `rotationPhase` at the first deploy. */
export function guardProps(
  scope: Construct,
  blueprint: KeyedBlueprint,
): { guards: ITerraformDependable[]; firstPhase: string } {
  const fixed = allUnchanged(
    scope,
    "fixed",
    fixedProps(blueprint.settings),
    (prop, value) =>
      `${prop} cannot change from "${OLD_VALUE}" to "${value}" on a live cluster. ${ELSE} ${START_AFRESH}`,
    { phase: rotationPhase(blueprint.settings) },
  );
  const firstPhase = expression([], () => `try(${addressOf(fixed)}["clusterName"].input.phase, 0)`);
  return { guards: [fixed, ...authorityGuards(scope, blueprint)], firstPhase };
}

/** Refuses to go further than one finished deploy may. A deploy that failed can be tried again, but not passed. */
export function guardProgress(
  scope: Construct,
  settings: Settings,
  after: Record<"controlPlane" | "workers", readonly ITerraformDependable[]>,
): void {
  const [, minor = 0, patch = 0] = settings.kubernetesVersion.split(".").map((part) => parseInt(part, 10));
  const version = `kubernetesVersion cannot change to ${settings.kubernetesVersion}:`;
  const dependsOn = [...after.controlPlane];
  byOne(
    scope,
    "minor-version",
    minor,
    `${version} that is a downgrade, or skips a minor. Upgrade one minor a deploy.`,
    {
      dependsOn,
    },
  );
  byOne(
    scope,
    "worker-version",
    minor,
    `${version} the workers must run the minor before it first. Finish a deploy of that one.`,
    {
      dependsOn: [...after.workers],
    },
  );
  neverOlderPatch(scope, { minor, patch }, `${version} that is a downgrade.`, { dependsOn });
  const rotation =
    "encryptionKeyGeneration cannot rise again before its last change has been deployed. Finish that deploy first.";
  byOne(scope, "encryption-key-deployed", settings.encryptionKeyGeneration, rotation, { dependsOn });
}
