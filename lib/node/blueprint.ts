import type { Construct } from "constructs";
import type { NetworkingSettings } from "../features/networking/settings";

/** What the config of every node is made from. */
export interface Blueprint<S extends NetworkingSettings = NetworkingSettings> {
  /** Holds what many machines share, so that it stands once in the stack. */
  readonly scope: Construct;
  readonly settings: S;
  /** The cluster CA's certificate. */
  readonly caCertificate: string;
  /** What controllers trust in its place. During a rotation, that is the previous one too. */
  readonly trustedCertificates?: string;
  /** The bootstrap token. With `join: "identity"` a cluster has one only once `user`, a name for a warning, asks for it. */
  readonly token: (user: string) => string;
}
