import { Fn } from "cdktf";
import { sshpk } from "../../validation/parsers";
import type { Problems } from "../../validation/problems";
import { list, type Rule, text } from "../../validation/rules";
import { holdsPrivateKey, isToken, show } from "../../validation/show";

// The longest line that sshd promises to read.
const MAX_LINE = 8192;
const KEY = /(?:^|\s)((?:sk-)?(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-nistp\d{3})(?:@openssh\.com)?)\s+(\S+)/;

function isWhole(type: string, base64: string): boolean {
  const blob = Buffer.from(base64, "base64");
  // sshpk does not know keys on security tokens. Their blob has the type, the key and an application's name.
  if (type.startsWith("sk-")) return blob.subarray(4).toString("latin1").startsWith(type) && blob.includes("ssh:");
  try {
    return sshpk().parseKey(`${type} ${base64}`, "ssh").toString("ssh").startsWith(`${type} ${base64} `);
  } catch {
    return false;
  }
}

// Whatever is not a path or a public key may be part of a private one, and is never shown.
function fault(line: string): string | undefined {
  if (line.length > MAX_LINE) return `has ${line.length} characters; a key's line may have ${MAX_LINE}`;
  const [, type, base64 = ""] = KEY.exec(line) ?? [];
  if (type === "ssh-dss") return "is a DSA key, which OpenSSH no longer takes; use an Ed25519, ECDSA or RSA key";
  if (type !== undefined) {
    return isWhole(type, base64) ? undefined : `is a damaged ${type} key; give the whole line of the .pub file`;
  }
  if (/^(~|\.{1,2}[/\\]|[a-z]:\\|\/(home|root|Users|etc)\/|id_\w+$)|\.(pub|ppk|pem)$|\.ssh[/\\]/i.test(line)) {
    return `is the path ${show(line)}; give the file's text, as readFileSync(path, "utf8") returns it`;
  }
  if (/^(SHA256:|(MD5:)?([\da-f]{2}:){15})/i.test(line)) return "is a fingerprint; give the key itself";
  return 'is not an OpenSSH public key; give a line such as "ssh-ed25519 AAAA… name"';
}

function keysOf(value: unknown, prop: string, problems: Problems): readonly string[] | undefined {
  const file = text(value, prop, problems);
  if (file === undefined) return undefined;
  if (file.includes("PuTTY-User-Key-File")) {
    return problems.add(prop, "is a PuTTY private key; give the public key that `puttygen -L key.ppk` prints");
  }
  if (holdsPrivateKey(file)) return problems.add(prop, "is a private key; give the public one, from the .pub file");
  if (file.includes("BEGIN SSH2 PUBLIC KEY")) {
    return problems.add(prop, "is a public key in PuTTY's format; convert it with `ssh-keygen -i -f FILE`");
  }
  if (/BEGIN (RSA )?PUBLIC KEY/.test(file)) {
    return problems.add(prop, "is a public key in PEM; convert it with `ssh-keygen -i -m PKCS8 -f FILE`");
  }
  if (file.includes("\0")) return problems.add(prop, "is not UTF-8 text; if the file is UTF-16, save it as UTF-8");
  const lines = file.split(/\r\n?|\n/).map((line) => line.trim());
  const keys = lines.filter((line) => line !== "" && !line.startsWith("#"));
  if (keys.length === 0) return problems.add(prop, "holds no key; give one or leave it out");
  for (const key of keys) {
    const message = isToken(key) ? undefined : fault(key);
    if (message) return problems.add(keys.length > 1 ? `${prop}, line ${lines.indexOf(key) + 1},` : prop, message);
  }
  return keys;
}

/** Texts like `authorized_keys` files. It gives each key once; a token may resolve to several lines. */
export const sshKeys: Rule<readonly string[]> = (value, prop, problems) => {
  if (Array.isArray(value) && isToken(value)) return [Fn.join("\n", value as string[])];
  if (typeof value === "string") return problems.add(prop, "is a string; put it in a list");
  const files = list(keysOf)(value, prop, problems);
  return files && [...new Set(files.flat())];
};
