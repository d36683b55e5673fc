// What a user's resources and providers need in order to come after a cluster.
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { ADMIN_GROUP } from "../features/control-plane/secrets";
import type { Identity } from "../features/pki/authority";
import type { KeyedBlueprint } from "../rollout/fleet";
import type { DataResource } from "../terraform/data";
import { expression } from "../terraform/expression";
import { type Block, dependencies, editLast } from "../terraform/stack-json";
import { literal, named } from "../terraform/text";

/** What the kubernetes and helm providers log in with. It has every right, and lasts as long as the cluster's CA. */
export interface ClusterCredentials {
  /** The API's URL. A provider that has it waits for the cluster. */
  readonly host: string;
  /** The cluster CA's certificate, as PEM. */
  readonly clusterCaCertificate: string;
  /** The client's certificate, as PEM. */
  readonly clientCertificate: string;
  /** That certificate's key, as PEM. Sensitive. */
  readonly clientKey: string;
}

/** cdktf ignores a `dependsOn` that is no list, and an entry that is one. So this is both. */
export function asDependency(end: DataResource): ITerraformDependable & ITerraformDependable[] {
  return Object.assign([end], { fqn: end.fqn });
}

/**
 * A provider cannot refresh its resources while a plan does not know its config. So these values stay known through
 * upgrades and renewals, and the certificate is not the admin's. State holds the CA's key, so it reveals nothing more.
 */
export function providerCredentials(
  scope: Construct,
  { settings, secrets }: KeyedBlueprint,
  end: DataResource,
): ClusterCredentials {
  const identity: Identity = {
    commonName: "terraform",
    organization: ADMIN_GROUP,
    uses: ["client_auth"],
    lasting: true,
  };
  // A plan does not know the new certificate of a rotation's first deploy, so the old one serves until the second.
  const { clusterCa } = secrets;
  const [newest, earlier] = [clusterCa, clusterCa.earlier].map((ca) => ca?.issue(scope, "provider-login", identity));
  const { certificate, privateKey } = (clusterCa.previous ? earlier : newest)!;
  const endpoint = named(scope, "endpoint", literal(settings.apiEndpoint));
  return {
    host: expression([endpoint, end.id], (url, after) => `[${url}, ${after}][0]`),
    clusterCaCertificate: (clusterCa.previous ?? clusterCa).certificate,
    clientCertificate: certificate,
    clientKey: privateKey,
  };
}

/**
 * Terraform passes `create_before_destroy` on to all that a resource waits for, and etcd needs an
 * old controller gone first. `awaited` is an address.
 */
export function refuseCreateBeforeDestroy(cluster: Construct, awaited: string): void {
  editLast(cluster, (json) => {
    for (const [type, blocks] of Object.entries(json.resource ?? {})) {
      for (const [name, block] of Object.entries(blocks)) {
        const { create_before_destroy: isFirst } = Object.assign({}, ...[block.lifecycle].flat()) as Block;
        const provider = `provider.${String(block.provider ?? type).split(/[._]/)[0]}`;
        if (isFirst && [`${type}.${name}`, provider].some((start) => dependencies(json, start).has(awaited))) {
          throw new Error(
            `${cluster.node.path}: ${type}.${name} has createBeforeDestroy and waits for this cluster, so Terraform would ` +
              "make each new controller before it destroys the old. Take createBeforeDestroy out, or move it to another stack",
          );
        }
      }
    }
  });
}
