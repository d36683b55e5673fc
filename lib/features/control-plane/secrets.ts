import { Bytes } from "@cdktf/provider-random/lib/bytes";
import { PrivateKey } from "@cdktf/provider-tls/lib/private-key";
import type { Construct } from "constructs";
import { helperProvider } from "../../terraform/providers";
import type { Leaves } from "../components/static-pod";
import { Authority, type Identity, type KeyPair, newKey } from "../pki/authority";
import { ofGeneration } from "../pki/rotation";
import type { ControlPlaneSettings } from "./settings";

type Leaf = Leaves[string];

/** The keys that sign service accounts' tokens. */
export interface TokenKeys {
  readonly serviceAccountKey: PrivateKey;
  /** Where the platform needs one, API servers sign with this, and still take the tokens of the key above. */
  readonly rsaTokenKey?: PrivateKey;
}

/** Every key and certificate that a cluster's machines have in common. */
export interface Secrets extends TokenKeys {
  readonly clusterCa: Authority;
  readonly aggregationCa: Authority;
  /** Signs kubelets' serving certificates. A Node names its own addresses, so the cluster's CA must not. */
  readonly kubeletCa?: Authority;
  /** All of the CAs that the cluster has. */
  readonly authorities: readonly Authority[];
  /** Absent with an external etcd. */
  readonly etcd?: { readonly ca: Authority; readonly apiServer: Leaf; readonly operator: Leaf };
  readonly apiServer: Leaf;
  readonly kubeletClient: Leaf;
  readonly aggregationClient: Leaf;
  readonly controllerManager: Leaf;
  readonly scheduler: Leaf;
  /** What our scripts on controllers call the API with. */
  readonly operator: Leaf;
  readonly admin: KeyPair;
  /** During the overlap of a rotation. */
  readonly previousTokenKeys?: TokenKeys;
  /** By generation. All stay, as sshd is told to refuse each earlier one. */
  readonly loginKeys: readonly PrivateKey[];
  /** The one that every machine takes: during an overlap, the previous one. */
  readonly loginKey: PrivateKey;
  /** Of the newest, for a cloud that puts a key on new machines itself. */
  readonly loginPublicKey: string;
  /** By generation, in base64. Old keys stay, so that old snapshots can be read. */
  readonly encryptionKeys: readonly string[];
}

/** The admin kubeconfig's group. Unlike system:masters, its rights come from a binding that can be taken away. */
export const ADMIN_GROUP = "squall:admins";
export const KUBELET_CLIENT = "kube-apiserver-kubelet-client";
export const AGGREGATION_CLIENT = "front-proxy-client";

function servingIdentity(settings: ControlPlaneSettings): Identity {
  const service = "kubernetes.default.svc";
  const { apiHost, apiAddress } = settings.platform;
  return {
    commonName: "kube-apiserver",
    uses: ["server_auth"],
    hosts: [
      apiHost,
      ...["kubernetes", "kubernetes.default", service, `${service}.${settings.clusterDomain}`],
      ...["localhost", "127.0.0.1", "::1"],
      ...settings.apiServiceIps,
      ...(settings.apiServer.extraSans ?? []),
      ...(apiAddress === undefined || apiAddress === apiHost ? [] : [apiAddress]),
    ],
  };
}

export function createSecrets(scope: Construct, settings: ControlPlaneSettings): Secrets {
  helperProvider(scope, "tls");
  helperProvider(scope, "random");
  const leaf = (ca: Authority, id: string, identity: Identity): Leaf => ({
    ...ca.issue(scope, id, identity),
    issuer: ca.name,
  });
  const client = (ca: Authority, id: string, commonName: string, organization?: string): Leaf =>
    leaf(ca, id, { commonName, organization, uses: ["client_auth"] });
  const { keyGeneration, trustPrevious } = settings.certificates;
  const tokenKeys = (generation: number): TokenKeys => ({
    serviceAccountKey: newKey(scope, ofGeneration("service-account-key", generation)),
    rsaTokenKey: settings.platform.rsaTokens
      ? new PrivateKey(scope, ofGeneration("rsa-token-key", generation), { algorithm: "RSA", rsaBits: 2048 })
      : undefined,
  });

  const clusterCa = new Authority(scope, "cluster", settings);
  const aggregationCa = new Authority(scope, "aggregation", settings);
  const etcdCa = settings.etcd.external ? undefined : new Authority(scope, "etcd", settings);
  const kubeletCa = settings.verifyKubelets ? new Authority(scope, "kubelet", settings) : undefined;
  const loginKeys = Array.from(
    { length: keyGeneration + 1 },
    (_, generation) => new PrivateKey(scope, ofGeneration("login-key", generation), { algorithm: "ED25519" }),
  );
  // Like the CAs before, these stay in state until the next rotation.
  const earlierTokenKeys = keyGeneration > 0 ? tokenKeys(keyGeneration - 1) : undefined;
  return {
    clusterCa,
    aggregationCa,
    kubeletCa,
    authorities: [clusterCa, aggregationCa, etcdCa, kubeletCa].filter((ca) => ca !== undefined),
    etcd: etcdCa && {
      ca: etcdCa,
      apiServer: client(etcdCa, "etcd-client", "kube-apiserver-etcd-client"),
      operator: client(etcdCa, "etcd-operator", "squall-etcd-client"),
    },
    apiServer: leaf(clusterCa, "api-server", servingIdentity(settings)),
    kubeletClient: client(clusterCa, "kubelet-client", KUBELET_CLIENT),
    aggregationClient: client(aggregationCa, "aggregation-client", AGGREGATION_CLIENT),
    controllerManager: client(clusterCa, "controller-manager", "system:kube-controller-manager"),
    scheduler: client(clusterCa, "scheduler", "system:kube-scheduler"),
    operator: client(clusterCa, "operator", "squall:controller", "system:masters"),
    admin: client(clusterCa, "admin", "kubernetes-admin", ADMIN_GROUP),
    ...tokenKeys(keyGeneration),
    previousTokenKeys: trustPrevious ? earlierTokenKeys : undefined,
    loginKeys,
    loginKey: loginKeys.at(trustPrevious ? -2 : -1)!,
    loginPublicKey: loginKeys.at(-1)!.publicKeyOpenssh,
    encryptionKeys: Array.from(
      { length: settings.encryptionKeyGeneration + 1 },
      (_, generation) => new Bytes(scope, `encryption-key-${generation}`, { length: 32 }).base64,
    ),
  };
}

/** The one with which API servers sign. */
export function tokenSigner({ serviceAccountKey, rsaTokenKey }: TokenKeys): PrivateKey {
  return rsaTokenKey ?? serviceAccountKey;
}

/** The keys whose tokens are valid, the newest first. */
export function validTokenKeys(secrets: Secrets): TokenKeys[] {
  return secrets.previousTokenKeys ? [secrets, secrets.previousTokenKeys] : [secrets];
}
