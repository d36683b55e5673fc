import { Construct } from "constructs";
import type { Addon } from "../addons/addon";
import { type BootstrapToken, newBootstrapToken } from "../features/control-plane/bootstrap-token";
import { createSecrets, type Secrets, tokenSigner } from "../features/control-plane/secrets";
import { kubeletConfiguration } from "../features/kubelet/configuration";
import type { SharedConfig } from "../ignition/input";
import { kubeconfig } from "../kubernetes/kubeconfig";
import { firstBoot } from "../node/first-boot";
import type { KeyedBlueprint } from "../rollout/fleet";
import type { Settings } from "../rollout/settings";
import { expression } from "../terraform/expression";
import { keepLifecycles } from "../terraform/lifecycle";
import { nodeFunction } from "../terraform/node-function";
import { base64, literal, named, toJson } from "../terraform/text";
import { requireTerraform } from "../terraform/version";
import { Problems } from "../validation/problems";
import { type BootstrapProps, readBootstrapProps } from "./bootstrap-props";

/** What a machine made elsewhere needs to join as a worker. */
export interface JoinConfiguration {
  /** The API's URL. */
  readonly apiEndpoint: string;
  /** The bootstrap token. Sensitive. */
  readonly token: string;
  /** The file for the kubelet's `--bootstrap-kubeconfig`, with the CA that it verifies the cluster by. Sensitive. */
  readonly kubeconfig: string;
  /** The CA's certificate, for /etc/kubernetes/ca.crt. */
  readonly caCertificate: string;
  /** The file for the kubelet's `--config`. */
  readonly kubeletConfiguration: string;
}

const PUBLIC_KEY_HASH = `({ certificate }) => {
  const { X509Certificate, createHash } = require("node:crypto");
  const key = new X509Certificate(certificate).publicKey.export({ type: "spki", format: "der" });
  return { hash: "sha256:" + createHash("sha256").update(key).digest("hex") };
}`;

/** What a cluster's core makes its Bootstrap from. */
export class CoreInput {
  constructor(
    readonly settings: Settings,
    /** `addons` are all that the cluster installs besides its pod network. */
    readonly core: { readonly addons: readonly Addon[]; readonly poolVersions: readonly string[] },
  ) {}
}

/** A cluster's keys, certificates and kubeconfigs, from which every platform's nodes are configured. */
export class Bootstrap extends Construct {
  /** A kubeconfig with all rights. Sensitive. */
  readonly kubeconfigAdmin: string;
  /** The cluster CA's certificate, as PEM, with its issuers' if you gave those. */
  readonly caCertificate: string;
  /** The key that verifies service-account tokens, as PEM. */
  readonly serviceAccountPublicKey: string;
  /** @internal */
  readonly settings: Settings;
  /** @internal */
  readonly secrets: Secrets;
  /**
   * The core that made it, unless it stands alone. A part finds its cluster by this.
   * @internal
   */
  readonly core?: CoreInput["core"];
  /** @internal */
  readonly blueprint: KeyedBlueprint;
  /**
   * With `join: "identity"`, it is absent until something asks for it.
   * @internal
   */
  token?: BootstrapToken;
  /**
   * Is called when that happens.
   * @internal
   */
  onToken?: () => void;
  private readonly caText: string;
  private forKubelets?: string;
  private hash?: string;
  private join?: JoinConfiguration;

  constructor(scope: Construct, id: string, props: BootstrapProps);
  /** @internal */
  constructor(scope: Construct, id: string, props: CoreInput);
  constructor(scope: Construct, id: string, props: BootstrapProps | CoreInput) {
    super(scope, id);
    this.core = props instanceof CoreInput ? props.core : undefined;
    this.settings = props instanceof CoreInput ? props.settings : readBootstrapProps(this, props);
    this.secrets = createSecrets(this, this.settings);
    const { settings, secrets } = this;
    const { clusterCa, admin, loginKeys } = secrets;
    if (settings.join === "token") this.token = newBootstrapToken(this, settings);
    const blueprint = {
      scope: this,
      settings,
      secrets,
      token: (user: string) => this.useToken(user),
      caCertificate: clusterCa.certificate,
      trustedCertificates: clusterCa.trusted,
    };
    const boot = (name: string, keys: typeof loginKeys): SharedConfig =>
      firstBoot(
        blueprint,
        name,
        keys.map(({ publicKeyOpenssh }) => publicKeyOpenssh),
      );
    const original = boot("first-boot", loginKeys.slice(0, 1));
    const newest = loginKeys.length > 1 ? boot("first-boot-newest", loginKeys.slice(-1)) : original;
    const valid = clusterCa.previous ? boot("first-boot-overlap", loginKeys.slice(-2)) : newest;
    this.blueprint = { ...blueprint, firstBoot: { original, newest, valid } };
    this.caCertificate = clusterCa.chain;
    this.serviceAccountPublicKey = tokenSigner(secrets).publicKeyPem;
    this.caText = base64(this, "ca-text", this.caCertificate);
    this.kubeconfigAdmin = this.kubeconfig("kubeconfig-admin", {
      "client-certificate-data": base64(this, "admin-certificate-text", admin.certificate),
      "client-key-data": base64(this, "admin-key-text", admin.privateKey),
    });
    if (this.token) this.forKubelets = this.kubeconfigKubelet;
    keepLifecycles(this);
    requireTerraform(this);
  }

  /** The kubeconfig that a new worker's kubelet asks for its certificate with. Sensitive. It holds the bootstrap token. */
  get kubeconfigKubelet(): string {
    this.forKubelets ??= this.kubeconfig("kubeconfig-kubelet", { token: this.useToken("kubeconfigKubelet") });
    return this.forKubelets;
  }

  /** `sha256:` and the hash of the cluster CA's public key, as kubeadm prints it. Terraform runs `node` to get it. */
  get caPublicKeyHash(): string {
    this.hash ??= nodeFunction(this, "ca-hash", PUBLIC_KEY_HASH, { certificate: this.caCertificate })("hash");
    return this.hash;
  }

  /** What a machine made elsewhere needs to join as a worker. */
  get joinConfiguration(): JoinConfiguration {
    this.join ??= {
      apiEndpoint: this.settings.apiEndpoint,
      token: this.useToken("joinConfiguration"),
      kubeconfig: this.kubeconfigKubelet,
      caCertificate: this.blueprint.caCertificate,
      kubeletConfiguration: named(
        this,
        "kubelet-configuration",
        literal(toJson(kubeletConfiguration(this.settings, "worker", this.settings.kubelet))),
      ),
    };
    return this.join;
  }

  private kubeconfig(id: string, user: Record<string, string>): string {
    const cluster = { server: this.settings.apiEndpoint, "certificate-authority-data": this.caText };
    const config = kubeconfig(this.settings.clusterName, cluster, user);
    return named(
      this,
      id,
      expression([config], (value) => `yamlencode(${value})`),
    );
  }

  private useToken(user: string): string {
    if (!this.token) {
      this.token = newBootstrapToken(this, this.settings);
      keepLifecycles(this);
      new Problems(this.node.scope ?? this).warn(
        "join",
        `is "identity", but the cluster keeps a bootstrap token for ${user}, and its holders can be any node; do without that`,
      );
      this.onToken?.();
    }
    return `${this.token.id}.${this.token.secret}`;
  }
}
