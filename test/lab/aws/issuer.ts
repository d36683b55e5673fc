// The tokens that STS signs for outside services, and the documents by which those verify them.
import { createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { REGION } from "../../terraform/aws/moto";
import { statePath } from "../harness/paths";
import { issuerHost } from "./addresses";
import { refusal, type Reply } from "./message";
import type { Session } from "./roles";

/** moto's. */
const ACCOUNT = "123456789012";

/** In a file, as the scenario signs with it too. */
function keyOf(host: string): string {
  const path = statePath(`${host}.key`);
  if (!existsSync(path)) {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    writeFileSync(path, privateKey.export({ type: "pkcs8", format: "pem" }));
  }
  return readFileSync(path, "utf8");
}

/** A token of that issuer with these claims, which is valid from now on. */
export function signToken(host: string, claims: object, seconds = 300): string {
  const iat = Math.floor(Date.now() / 1000);
  const text = [
    { alg: "RS256", kid: host, typ: "JWT" },
    { ...claims, iss: `https://${host}`, iat, exp: iat + seconds },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${text}.${sign("sha256", Buffer.from(text), keyOf(host)).toString("base64url")}`;
}

export function issuerDocument(host: string, path: string): Reply {
  const issuer = `https://${host}`;
  const key = { ...createPublicKey(keyOf(host)).export({ format: "jwk" }), kid: host, use: "sig", alg: "RS256" };
  const document = {
    "/.well-known/openid-configuration": { issuer, jwks_uri: `${issuer}/.well-known/jwks.json` },
    "/.well-known/jwks.json": { keys: [key] },
  }[path];
  return {
    status: document ? 200 : 404,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(document ?? {}),
  };
}

export function getWebIdentityToken({ role, instance }: Session, parameters: URLSearchParams): Reply {
  const [aud, seconds] = [parameters.get("Audience.member.1"), Number(parameters.get("DurationSeconds") ?? 300)];
  const isWhole = parameters.get("Version") === "2011-06-15" && parameters.get("SigningAlgorithm") === "RS256";
  if (!aud || !isWhole || !(seconds >= 60 && seconds <= 3600))
    return refusal("sts", 400, "ValidationError", "A parameter is wrong.");
  const own = {
    aws_account: ACCOUNT,
    ec2_source_instance_arn: `arn:aws:ec2:${REGION}:${ACCOUNT}:instance/${instance}`,
  };
  const claims = { aud, sub: `arn:aws:iam::${ACCOUNT}:role/${role}`, "https://sts.amazonaws.com/": own };
  const result = `<WebIdentityToken>${signToken(issuerHost("ours"), claims, seconds)}</WebIdentityToken>`;
  return {
    status: 200,
    body: `<GetWebIdentityTokenResponse>\n  <GetWebIdentityTokenResult>\n    ${result}\n  </GetWebIdentityTokenResult>\n</GetWebIdentityTokenResponse>\n`,
  };
}
