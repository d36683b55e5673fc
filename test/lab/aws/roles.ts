import { randomBytes } from "node:crypto";
import type { Account, Instance, Statement } from "./account";

export interface Session {
  readonly role: string;
  readonly instance: string;
  readonly secret: string;
  readonly token: string;
}

/** What a caller wants to do, in IAM's terms. */
export interface Access {
  readonly action: string;
  readonly resource: string;
  /** The values of condition keys. */
  readonly context: Readonly<Record<string, string | undefined>>;
}

function like(patterns: string | readonly string[], text: string): boolean {
  const source = (pattern: string): string =>
    pattern.replace(/\W/g, (char) => (char === "*" ? ".*" : char === "?" ? "." : `\\${char}`));
  return [patterns].flat().some((pattern) => new RegExp(`^${source(pattern)}$`).test(text));
}

function applies({ Action, Resource, Condition = {} }: Statement, { action, resource, context }: Access): boolean {
  const holds = (operator: string, wanted: string | readonly string[], value?: string): boolean => {
    if (operator === "StringEquals") return value !== undefined && [wanted].flat().includes(value);
    if (operator === "StringLike") return value !== undefined && like(wanted, value);
    if (operator === "ForAllValues:StringEquals") return value === undefined || [wanted].flat().includes(value);
    if (operator === "NumericLessThanEquals") return Number(value) <= Number(wanted);
    throw new Error(`The lab does not know the condition ${operator}.`);
  };
  return (
    like(Action, action) &&
    like(Resource, resource) &&
    Object.entries(Condition).every(([operator, keys]) =>
      Object.entries(keys).every(([key, wanted]) => holds(operator, wanted, context[key])),
    )
  );
}

/** Whether a role's inline policies allow it. */
export function allows({ policies }: Account, role: string, access: Access): boolean {
  const found = (policies[role] ?? []).flatMap(({ Statement }) => Statement).filter((each) => applies(each, access));
  return found.length > 0 && found.every(({ Effect }) => Effect === "Allow");
}

/** The temporary credentials that instances have for their roles. */
export class Roles {
  private readonly sessions = new Map<string, Session>();

  /** As the metadata service gives them. */
  credentials({ id, role }: Instance): object {
    const AccessKeyId = `ASIA${randomBytes(8).toString("hex").toUpperCase()}`;
    const [secret, token] = [30, 200].map((bytes) => randomBytes(bytes).toString("base64")) as [string, string];
    this.sessions.set(AccessKeyId, { role: role ?? "", instance: id, secret, token });
    const Expiration = new Date(Date.now() + 6 * 3_600_000).toISOString().replace(/\.\d+/, "");
    return { Code: "Success", Type: "AWS-HMAC", AccessKeyId, SecretAccessKey: secret, Token: token, Expiration };
  }

  session(accessKeyId: string): Session | undefined {
    return this.sessions.get(accessKeyId);
  }
}
