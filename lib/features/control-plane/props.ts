import type { StaticPodOptions } from "../components/props";

/** Login with an OpenID Connect provider. */
export interface OidcOptions {
  /** The provider's HTTPS URL, exactly as in its tokens' `iss` claim. */
  readonly issuerUrl: string;
  /** The audience that tokens must have. */
  readonly clientId: string;
  /**
   * The claim that names the user.
   * @default "sub"
   */
  readonly usernameClaim?: string;
  /**
   * Put before each user's name, so that it cannot be taken for a built-in one or another issuer's. `"-"` means none.
   * @default "oidc:"
   */
  readonly usernamePrefix?: string;
  /**
   * The claim that lists the user's groups.
   * @default - users have no groups
   */
  readonly groupsClaim?: string;
  /**
   * Put before each group's name. `"-"` means none.
   * @default "oidc:"
   */
  readonly groupsPrefix?: string;
  /**
   * Claims that tokens must have, with their values.
   * @default - none
   */
  readonly requiredClaims?: Readonly<Record<string, string>>;
  /**
   * The CA of the provider's certificate, as PEM.
   * @default - the usual public CAs
   */
  readonly ca?: string;
}

/** The audit log, in /var/log/kubernetes/audit on each controller. */
export interface AuditOptions {
  /**
   * An `audit.k8s.io/v1` Policy.
   * @default - who did what, with the bodies of changes but never those of Secrets, ConfigMaps or tokens
   */
  readonly policy?: Readonly<Record<string, unknown>>;
  /**
   * Size at which the log is rotated.
   * @default 100
   */
  readonly maxSizeMiB?: number;
  /**
   * Number of rotated logs to keep.
   * @default 10
   */
  readonly maxBackups?: number;
  /**
   * Age at which a rotated log is deleted.
   * @default 30
   */
  readonly maxAgeDays?: number;
}

/** Options of the API server. */
export interface ApiServerOptions extends StaticPodOptions {
  /**
   * More names and addresses for its certificate.
   * @default - none
   */
  readonly extraSans?: readonly string[];
  /**
   * Where it listens. With `"node"`, each controller uses its own address, which leaves port 6443 of a virtual address
   * to a balancer there. An address other than `0.0.0.0` or `::` suits a single controller only.
   * @default - all addresses
   */
  readonly bindAddress?: string;
  /**
   * Login with an OpenID Connect provider, or with several. Each of several needs prefixes of its own.
   * @default - none
   */
  readonly oidc?: OidcOptions | readonly OidcOptions[];
  /**
   * Turns the audit log on, with our defaults or your options.
   * @default false
   */
  readonly audit?: AuditOptions | boolean;
}

/** The control plane of a cluster, and its secrets. */
export interface ControlPlaneProps {
  /**
   * Options of the API server.
   * @default - none
   */
  readonly apiServer?: ApiServerOptions;
  /**
   * Options of the controller manager.
   * @default - none
   */
  readonly controllerManager?: StaticPodOptions;
  /**
   * Options of the scheduler.
   * @default - none
   */
  readonly scheduler?: StaticPodOptions;
  /**
   * Issuer URL in service-account tokens. Tokens of the default issuer stay valid when you set another.
   * @default `https://kubernetes.default.svc.<clusterDomain>`
   */
  readonly serviceAccountIssuer?: string;
  /**
   * How a new worker proves that it may join. With `"token"`, all share one that lets its holder be any node. With
   * `"identity"`, each can get a certificate for its own name alone. It changes in place, and pools replace their workers.
   * @default "token"
   */
  readonly join?: "token" | "identity";
  /**
   * Raise it to replace the token that workers join with. Pools replace their workers.
   * @default 0
   */
  readonly bootstrapTokenGeneration?: number;
  /**
   * Raise it by one to encrypt all Secrets with a new key.
   * @default 0
   */
  readonly encryptionKeyGeneration?: number;
}
