import { createPublicKey, type KeyObject } from "node:crypto";
import { list, refine, type Rule, text } from "../../validation/rules";
import { privateKey } from "../../validation/values";

const FORM = "give the text that starts with -----BEGIN PUBLIC KEY-----, as openssl pkey -pubout prints it";
const CURVES = ["prime256v1", "secp384r1", "secp521r1"];

function parse(typed: string): KeyObject | undefined {
  const [, label, body = ""] = /-----BEGIN (RSA )?PUBLIC KEY-----([^-]*)-----END/.exec(typed) ?? [];
  try {
    return createPublicKey({ key: Buffer.from(body, "base64"), format: "der", type: label ? "pkcs1" : "spki" });
  } catch {
    return undefined;
  }
}

/** A key to which openssl's cms can encrypt. */
export const recoveryKey: Rule<string> = refine(text, (typed, prop, problems) => {
  if (typed.includes("PRIVATE KEY"))
    return problems.add(prop, `holds a private key, which must stay with you; ${FORM}`);
  const key = parse(typed);
  if (!key) return problems.add(prop, `is no whole public key in PEM; ${FORM}`);
  const { modulusLength = 0, namedCurve = "" } = key.asymmetricKeyDetails ?? {};
  if ((key.asymmetricKeyType === "rsa" && modulusLength >= 2048) || CURVES.includes(namedCurve)) {
    return key.export({ type: "spki", format: "pem" }).toString();
  }
  const kind = `${key.asymmetricKeyType} ${modulusLength || namedCurve}`.trim();
  return problems.add(
    prop,
    `is a key of the kind ${kind}; give RSA of at least 2048 bits, or ECDSA P-256, P-384 or P-521`,
  );
});

export const encryptionKeys: Rule<readonly string[]> = refine(list(privateKey), (keys, prop, problems) =>
  keys.length > 0 || problems.has(prop)
    ? keys
    : problems.add(prop, "is empty; give the lost cluster's keys, or leave it out"),
);
