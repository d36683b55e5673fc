import { CertRequest } from "@cdktf/provider-tls/lib/cert-request";
import { DataTlsCertificate } from "@cdktf/provider-tls/lib/data-tls-certificate";
import { LocallySignedCert } from "@cdktf/provider-tls/lib/locally-signed-cert";
import { PrivateKey } from "@cdktf/provider-tls/lib/private-key";
import { SelfSignedCert } from "@cdktf/provider-tls/lib/self-signed-cert";
import { type TerraformElement } from "cdktf";
import { Construct } from "constructs";
import { addressOf } from "../../terraform/address";
import { DataResource } from "../../terraform/data";
import { expression } from "../../terraform/expression";
import { literal, named, secret } from "../../terraform/text";
import { warnUnless } from "../../terraform/warning";
import { isIp } from "../../validation/addresses";
import { firstCertificate } from "./chain";
import type { CertificateAuthority } from "./props";
import { ofGeneration } from "./rotation";
import type { PkiSettings } from "./settings";

/** A certificate and its key, as PEM. */
export interface KeyPair {
  readonly certificate: string;
  readonly privateKey: string;
}

/** Who a certificate speaks for. */
export interface Identity {
  readonly commonName: string;
  readonly organization?: string;
  readonly uses: readonly ("server_auth" | "client_auth")[];
  /** Names and literal addresses. */
  readonly hosts?: readonly string[];
  /** Addresses that may be tokens. */
  readonly addresses?: readonly string[];
  /** Lasts as long as a CA, and is issued again only along with it. */
  readonly lasting?: boolean;
}

export type AuthorityName = "cluster" | "etcd" | "aggregation" | "kubelet";

/** A new ECDSA P-256 key. */
export function newKey(scope: Construct, id: string): PrivateKey {
  return new PrivateKey(scope, id, { algorithm: "ECDSA", ecdsaCurve: "P256" });
}

/** A certificate authority: the user's, or one that Terraform makes. */
export class Authority extends Construct implements KeyPair {
  /** Its own certificate alone. A server that trusted its root too would let in all that the root ever signed. */
  readonly certificate: string;
  /** With those of its issuers, for clients that take only a root as the end of a chain. */
  readonly chain: string;
  readonly privateKey: string;
  /** Whether the user gave it. */
  readonly isOwn: boolean;
  /** The CA before this one. It stays in state until the next rotation, as the end of this one may be refused. */
  readonly earlier?: Authority;
  /** The same, for as long as it is trusted. */
  readonly previous?: Authority;

  constructor(
    scope: Construct,
    readonly name: AuthorityName,
    private readonly settings: PkiSettings,
    readonly generation = settings.certificates.keyGeneration,
    own: CertificateAuthority | undefined = name === "kubelet" ? undefined : settings.certificates[`${name}Ca`],
  ) {
    super(scope, ofGeneration(`${name}-ca`, generation));
    this.isOwn = own !== undefined;
    if (this.isNewest && generation > 0 && (!own || own.previous)) {
      this.earlier = new Authority(scope, name, settings, generation - 1, own?.previous);
      this.previous = settings.certificates.trustPrevious ? this.earlier : undefined;
    }
    if (own) {
      const first = firstCertificate(own.certificate);
      this.chain = named(this, "own-certificate", literal(own.certificate));
      this.certificate = first === own.certificate ? this.chain : named(this, "own-signer", literal(first));
      this.privateKey = named(this, "own-key", secret(own.privateKey));
      const parsed = new DataTlsCertificate(this, "parsed", { content: this.certificate });
      this.warnOfExpiry(parsed, parsed.certificates.get(0).notAfter, `give certificates.${name}Ca a new certificate`);
      return;
    }
    this.privateKey = newKey(this, "key").privateKeyPem;
    const reissue = new DataResource(this, "generation", {
      input: { generation: settings.certificates.caGeneration ?? 0 },
    });
    const certificate = new SelfSignedCert(this, "certificate", {
      privateKeyPem: this.privateKey,
      subject: [{ commonName: this.node.id, organization: settings.clusterName }],
      isCaCertificate: true,
      setSubjectKeyId: true,
      allowedUses: ["cert_signing", "crl_signing", "digital_signature"],
      validityPeriodHours: settings.certificates.caValidityHours,
      lifecycle: {
        ignoreChanges: ["validity_period_hours", "subject", "allowed_uses"],
        replaceTriggeredBy: [addressOf(reissue)],
      },
    });
    this.certificate = this.chain = certificate.certPem;
    this.warnOfExpiry(certificate, certificate.validityEndTime, "raise certificates.caGeneration");
  }

  /** What a verifier on a controller trusts. Its own certificate comes first, where openssl looks for the signer. */
  get trusted(): string {
    return this.previous ? `${this.certificate}\n${this.previous.certificate}` : this.certificate;
  }

  private get isNewest(): boolean {
    return this.generation === this.settings.certificates.keyGeneration;
  }

  /** Makes a key and a certificate for it, which a deploy renews inside the renewal window. */
  issue(scope: Construct, id: string, identity: Identity): KeyPair {
    const { caValidityHours, leafValidityHours, renewBeforeHours } = this.settings.certificates;
    const leaf = new Construct(scope, ofGeneration(id, this.generation));
    const privateKeyPem = newKey(leaf, "key").privateKeyPem;
    const hosts = [...new Set(identity.hosts)];
    const request = new CertRequest(leaf, "request", {
      privateKeyPem,
      subject: [{ commonName: identity.commonName, organization: identity.organization }],
      dnsNames: hosts.filter((host) => !isIp(host)),
      ipAddresses: [...hosts.filter((host) => isIp(host)), ...(identity.addresses ?? [])],
    });
    const certificate = new LocallySignedCert(leaf, "certificate", {
      certRequestPem: request.certRequestPem,
      caCertPem: this.chain,
      caPrivateKeyPem: this.privateKey,
      allowedUses: ["digital_signature", ...identity.uses],
      ...(identity.lasting
        ? { validityPeriodHours: caValidityHours, lifecycle: { ignoreChanges: ["validity_period_hours"] } }
        : { validityPeriodHours: leafValidityHours, earlyRenewalHours: renewBeforeHours }),
    });
    return { certificate: certificate.certPem, privateKey: privateKeyPem };
  }

  private warnOfExpiry(about: TerraformElement, end: string, fix: string): void {
    if (!this.isNewest) return;
    const hours = this.settings.certificates.caWarningHours;
    warnUnless(
      about,
      expression(
        [end, hours],
        (time, left) => `timecmp(timeadd(plantimestamp(), format("%dh", ${left})), ${time}) < 0`,
      ),
      `The ${this.name} CA of cluster ${this.settings.clusterName} expires at ${end}. To extend it with the same key, ${fix}.`,
    );
  }
}
