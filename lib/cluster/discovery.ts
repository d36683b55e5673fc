import type { Construct } from "constructs";
import { JWKS_PATH, jwksUri } from "../features/control-plane/issuer";
import { tokenSigner, validTokenKeys } from "../features/control-plane/secrets";
import { nodeFunction } from "../terraform/node-function";
import type { Bootstrap } from "./bootstrap";

/** Where the documents belong, below the issuer's URL. The API server serves its own at the same paths. */
export const DISCOVERY_PATHS = { configuration: ".well-known/openid-configuration", jwks: JWKS_PATH } as const;

/** The JSON text of each document. Neither holds a secret. */
type DiscoveryDocuments = Readonly<Record<keyof typeof DISCOVERY_PATHS, string>>;

// kube-apiserver names a key by the SHA-256 of its DER form, and Terraform cannot hash binary data.
const RENDER = `({ issuer, jwksUri, publicKeys }) => {
  const crypto = require("node:crypto");
  const keys = publicKeys.split(/(?=-----BEGIN)/).map((pem) => {
    const key = crypto.createPublicKey(pem);
    const kid = crypto.createHash("sha256").update(key.export({ type: "spki", format: "der" })).digest("base64url");
    const { kty, crv, x, y, n, e } = key.export({ format: "jwk" });
    return { use: "sig", kty, kid, crv, alg: kty === "RSA" ? "RS256" : "ES256", x, y, n, e };
  });
  return {
    configuration: JSON.stringify({
      issuer,
      jwks_uri: jwksUri,
      authorization_endpoint: "urn:kubernetes:programmatic_authorization",
      response_types_supported: ["id_token"],
      subject_types_supported: ["public"],
      id_token_signing_alg_values_supported: [keys[0].alg],
      claims_supported: ["aud", "exp", "iat", "iss", "sub"],
    }),
    jwks: JSON.stringify({ keys }),
  };
}`;

/** What someone outside the cluster needs in order to verify its service-account tokens, by OpenID Connect discovery. */
export function discoveryDocuments(scope: Construct, id: string, bootstrap: Bootstrap): DiscoveryDocuments {
  const issuer = bootstrap.settings.serviceAccountIssuer;
  const result = nodeFunction(scope, id, RENDER, {
    issuer,
    jwksUri: jwksUri(issuer),
    publicKeys: validTokenKeys(bootstrap.secrets)
      .map((keys) => tokenSigner(keys).publicKeyPem)
      .join(""),
  });
  return { configuration: result("configuration"), jwks: result("jwks") };
}
