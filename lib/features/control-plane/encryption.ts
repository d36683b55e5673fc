import { Token } from "cdktf";
import { expression } from "../../terraform/expression";
import { toJson } from "../../terraform/text";

/** The keys of a lost cluster have the names that they had there. An API server tries each key of a name in turn. */
function recovered(keys: readonly string[]): object {
  const entries = expression(
    [keys],
    (list) =>
      `[for index, key in sensitive(${list}) : {name = format("key-%d", index), secret = replace(key, "/[^!-~]/", "")}]`,
  );
  return { secretbox: { keys: Token.asList(entries) } };
}

/** A config that reads with every key, and writes with that of one generation. */
function encryption(keys: readonly string[], writeWith: number, lost?: readonly string[]): string {
  const all = keys.map((secret, generation) => ({ name: `key-${generation}`, secret }));
  const secretbox = { keys: [...all.splice(writeWith, 1), ...all] };
  return toJson({
    apiVersion: "apiserver.config.k8s.io/v1",
    kind: "EncryptionConfiguration",
    resources: [{ resources: ["secrets"], providers: [{ secretbox }, ...(lost ? [recovered(lost)] : [])] }],
  });
}

/** The API server's files for the encryption of Secrets. `lost` are the keys of another cluster, for reading only. */
export function encryptionFiles(keys: readonly string[], lost?: readonly string[]): Record<string, string> {
  const newest = keys.length - 1;
  return {
    "encryption.json": encryption(keys, newest, lost),
    "encryption-generation": String(newest),
    // A controller uses this one until every API server can read the newest key.
    ...(newest > 0 && { "encryption-before.json": encryption(keys, newest - 1, lost) }),
  };
}
