/** A certificate authority of your own. */
export interface CertificateAuthority {
  /** The CA's certificate, as PEM. That of an intermediate CA may be followed by its issuers'. */
  readonly certificate: string;
  /** Its private key, as PEM. It must be a token, such as a variable, so that it stays out of `cdk.tf.json`. */
  readonly privateKey: string;
  /**
   * The CA that this one replaces, for a rotation. It must be allowed to sign one more CA below it.
   * @default - none; `trustPrevious` needs it
   */
  readonly previous?: Omit<CertificateAuthority, "previous">;
}

/** Lifetimes of certificates, and who signs them. */
export interface CertificateOptions {
  /**
   * Lifetime of the CAs. It is read when they are made, and when `caGeneration` is raised.
   * @default 87600 (ten years)
   */
  readonly caValidityHours?: number;
  /**
   * Raise it to issue the CAs' certificates again, with the same keys and `caValidityHours`.
   * @default 0
   */
  readonly caGeneration?: number;
  /**
   * Raise it by one, along with `trustPrevious`, to replace the keys of all CAs, the key of service accounts, the bootstrap
   * token and Terraform's login key. Pools replace their workers, and other workers are drained. At most 100.
   * @default 0
   */
  readonly keyGeneration?: number;
  /**
   * Keeps the keys of the generation before `keyGeneration` valid. Take it out in a second deploy, which ends the rotation.
   * @default false
   */
  readonly trustPrevious?: boolean;
  /**
   * Plans warn when a CA has less than this left.
   * @default 17520 (two years), or a fifth of `caValidityHours` if that is less
   */
  readonly caWarningHours?: number;
  /**
   * Lifetime of all other certificates.
   * @default 8760 (a year)
   */
  readonly leafValidityHours?: number;
  /**
   * A deploy renews a certificate that has less than this left. Controllers renew their own at half of it.
   * @default a quarter of `leafValidityHours`
   */
  readonly renewBeforeHours?: number;
  /**
   * Signs the certificates of the API server and its clients.
   * @default - a CA that Terraform makes
   */
  readonly clusterCa?: CertificateAuthority;
  /**
   * Signs the certificates of etcd and its clients.
   * @default - a CA that Terraform makes
   */
  readonly etcdCa?: CertificateAuthority;
  /**
   * Signs the certificate that the API server shows to aggregated APIs.
   * @default - a CA that Terraform makes
   */
  readonly aggregationCa?: CertificateAuthority;
}

/** Who signs a cluster's certificates, and for how long. */
export interface PkiProps {
  /**
   * Lifetimes of certificates, and CAs of your own.
   * @default - CAs last ten years and the rest one
   */
  readonly certificates?: CertificateOptions;
}
