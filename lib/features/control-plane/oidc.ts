import type { Problems } from "../../validation/problems";
import { known, list, map, object, refine, required, type Rule, text } from "../../validation/rules";
import { isToken, show } from "../../validation/show";
import { bareUrl, line, pem, urlOf } from "../../validation/values";
import type { ApiServerOptions, OidcOptions } from "./props";

type Oidc = ApiServerOptions["oidc"];

const MAX_ISSUERS = 64;
const PREFIXES = ["usernamePrefix", "groupsPrefix"] as const;
type Prefix = (typeof PREFIXES)[number];

/** How the users and groups begin that have rights without a binding of the user's. */
const BUILT_IN = {
  usernamePrefix: ["system:", "squall:", "kube-apiserver-kubelet-client"],
  groupsPrefix: ["system:", "squall:"],
};

export function issuersOf(oidc: Oidc): OidcOptions[] {
  return [oidc ?? []].flat();
}

/** What an issuer's names begin with. One without a claim for groups has no prefix for them. */
function prefixOf(issuer: OidcOptions, key: Prefix): string | undefined {
  if (key === "groupsPrefix" && issuer.groupsClaim === undefined) return undefined;
  return issuer[key] === "-" ? "" : (issuer[key] ?? "oidc:");
}

/** A single issuer with an empty prefix may have been given built-in names on purpose, and keeps them. */
function mayNameBuiltIns(oidc: Oidc, key: Prefix): boolean {
  return !Array.isArray(oidc) && (oidc as OidcOptions)[key] === "";
}

/** The beginnings that belong to others, and that an issuer could make by what follows its own prefix. */
function foreignPrefixes(oidc: Oidc, issuer: OidcOptions, key: Prefix): string[] {
  const own = prefixOf(issuer, key);
  if (own === undefined || mayNameBuiltIns(oidc, key)) return [];
  const all = [...BUILT_IN[key], ...issuersOf(oidc).flatMap((other) => prefixOf(other, key) ?? [])];
  return all.filter((prefix) => prefix !== own && prefix.startsWith(own));
}

/** What the API server refuses of an issuer's users. */
function userValidationRules(oidc: Oidc, issuer: OidcOptions): Check[] {
  const rule = (key: Prefix, what: string, test: (prefix: string) => string): Check[] =>
    foreignPrefixes(oidc, issuer, key).map((prefix) => ({
      // A JSON string is a CEL string too.
      expression: test(JSON.stringify(prefix)),
      message: `this issuer's ${what} may not start with ${JSON.stringify(prefix)}`,
    }));
  return [
    ...rule("usernamePrefix", "users", (prefix) => `!user.username.startsWith(${prefix})`),
    ...rule("groupsPrefix", "groups", (prefix) => `user.groups.all(group, !group.startsWith(${prefix}))`),
  ];
}

interface Check {
  readonly expression: string;
  readonly message: string;
}

/** An entry of the `jwt` of an AuthenticationConfiguration. */
export interface Authenticator {
  readonly issuer: { readonly url: string; readonly audiences: string[]; readonly certificateAuthority?: string };
  readonly claimMappings: Readonly<Record<"username", Mapping> & { groups?: Mapping }>;
  readonly claimValidationRules: readonly { readonly claim: string; readonly requiredValue: string }[];
  readonly userValidationRules?: readonly Check[];
}

interface Mapping {
  readonly claim: string;
  readonly prefix?: string;
}

export function userAuthenticators(oidc: Oidc): Authenticator[] {
  return issuersOf(oidc).map((issuer) => {
    const rules = userValidationRules(oidc, issuer);
    return {
      issuer: { url: issuer.issuerUrl, audiences: [issuer.clientId], certificateAuthority: issuer.ca },
      claimMappings: {
        username: { claim: issuer.usernameClaim ?? "sub", prefix: prefixOf(issuer, "usernamePrefix") },
        groups: issuer.groupsClaim
          ? { claim: issuer.groupsClaim, prefix: prefixOf(issuer, "groupsPrefix") }
          : undefined,
      },
      claimValidationRules: Object.entries(issuer.requiredClaims ?? {}).map(([claim, requiredValue]) => ({
        claim,
        requiredValue,
      })),
      userValidationRules: rules.length > 0 ? rules : undefined,
    };
  });
}

const prefix = refine(text, (typed) => typed.replace(/^\ufeff|\r?\n$/g, ""));

const issuer = object<OidcOptions>({
  issuerUrl: required(bareUrl(urlOf("https")), "https://example.com"),
  clientId: required(line, "client"),
  usernameClaim: line,
  usernamePrefix: prefix,
  groupsClaim: line,
  groupsPrefix: prefix,
  requiredClaims: map(text, known(line)),
  ca: pem,
});

const single = refine(issuer, (read, prop, problems) => {
  for (const key of PREFIXES.filter((one) => prefixOf(read, one) !== undefined && mayNameBuiltIns(read, one))) {
    problems.warn(
      `${prop}.${key}`,
      'is "", so the issuer can give out built-in names, which start with system:; use "-" for no prefix without that',
    );
  }
  return read;
});

const several = refine(known(list(issuer)), (all, prop, problems) => {
  if (all.length > MAX_ISSUERS) return problems.add(prop, `has ${all.length} issuers; give at most ${MAX_ISSUERS}`);
  if (problems.has(prop) || all.length < 2) return all;
  for (const [index, one] of all.entries()) {
    const sameUrl = all.findIndex(({ issuerUrl }) => issuerUrl === one.issuerUrl);
    if (sameUrl < index) {
      problems.add(`${prop}[${index}].issuerUrl`, `is ${show(one.issuerUrl)}, as in ${prop}[${sameUrl}]; keep one`);
    }
    for (const key of PREFIXES) {
      const [own, at] = [prefixOf(one, key), `${prop}[${index}].${key}`];
      if (own === undefined || known(text)(own, at, problems) === undefined) continue;
      const first = all.findIndex((other) => prefixOf(other, key) === own);
      if (first === index) continue;
      problems.add(
        at,
        `is ${show(own)}, as in ${prop}[${first}], so each issuer could name the other's ` +
          `${key === "groupsPrefix" ? "groups" : "users"}; give it one of its own, such as "ci:"`,
      );
    }
  }
  return all;
});

export const oidc: Rule<NonNullable<Oidc>> = (value, prop, problems) =>
  Array.isArray(value) ? several(value, prop, problems) : single(value, prop, problems);

/** The API server refuses to start with an issuer that it is itself. */
export function checkOwnIssuers(given: Oidc, own: readonly string[], problems: Problems): void {
  for (const [index, { issuerUrl }] of issuersOf(given).entries()) {
    const prop = `apiServer.oidc${Array.isArray(given) ? `[${index}]` : ""}.issuerUrl`;
    if (isToken(issuerUrl) || problems.has(prop) || !own.includes(issuerUrl)) continue;
    problems.add(prop, `is ${show(issuerUrl)}, the issuer of this cluster's service accounts; leave this issuer out`);
  }
}
