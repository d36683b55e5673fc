// With `join: "identity"`, a new worker logs in as its own Node's user, but in a group that may only ask for that user's
// certificate. Kubernetes' own approver then grants no other name.
import { toJson } from "../../terraform/text";
import type { NodeIssuer } from "../basics/platform";
import { type Authenticator, userAuthenticators } from "./oidc";
import type { ControlPlaneSettings } from "./settings";

const GROUP = "squall:join:";

/** `id` is the `sub` of a pool's tokens, or tells a machine that takes a bundle. */
export function joinGroup(id: string): string {
  return GROUP + id;
}

/** A token for one cluster lets nobody into another. */
export function joinAudience({ apiEndpoint }: Pick<ControlPlaneSettings, "apiEndpoint">): string {
  return `${apiEndpoint}/join`;
}

/** A JSON string is a CEL string too. */
const cel = toJson;

const username = (cloud: NodeIssuer): string => `"system:node:" + ${cloud.nodeName}`;
const GROUPS = `[${cel(GROUP)} + claims.sub]`;
const NO_MACHINE = "the token is not that of a machine in this cluster's account";

function nodeAuthenticator(cloud: NodeIssuer, audience: string): object {
  return {
    issuer: { url: cloud.url, audiences: [audience] },
    claimValidationRules: [{ expression: cloud.isMachine, message: NO_MACHINE }],
    claimMappings: { username: { expression: username(cloud) }, groups: { expression: GROUPS } },
  };
}

/** An issuer can have only one entry, so where users log in with the cloud's, the audience tells them from machines. */
function sharedAuthenticator(cloud: NodeIssuer, audience: string, users: Authenticator): object {
  const joins = `(type(claims.aud) == string ? claims.aud == ${cel(audience)} : ${cel(audience)} in claims.aud)`;
  const { username: name, groups } = users.claimMappings;
  const claim = (key: string): string => `claims[${cel(key)}]`;
  const listed = groups && `dyn(claims[?${cel(groups.claim)}].orValue([]))`;
  const userGroups =
    listed && `(type(${listed}) == string ? [${listed}] : ${listed}).map(it, ${cel(groups.prefix)} + it)`;
  const required = users.claimValidationRules.map(({ claim: key, requiredValue }) => ({
    expression: `${cel(key)} in claims && ${claim(key)} == ${cel(requiredValue)}`,
    message: `the token lacks the required value of the claim ${key}`,
  }));
  const verified = { expression: "claims.?email_verified.orValue(true) == true", message: "the email is not verified" };
  return {
    issuer: { ...users.issuer, audiences: [...users.issuer.audiences, audience], audienceMatchPolicy: "MatchAny" },
    claimValidationRules: [
      { expression: `!${joins} || ${cloud.isMachine}`, message: NO_MACHINE },
      ...[...required, ...(name.claim === "email" ? [verified] : [])].map((rule) => ({
        ...rule,
        expression: `${joins} || ${rule.expression}`,
      })),
    ],
    claimMappings: {
      username: { expression: `${joins} ? ${username(cloud)} : ${cel(name.prefix)} + ${claim(name.claim)}` },
      groups: { expression: `${joins} ? dyn(${GROUPS}) : dyn(${userGroups ?? "[]"})` },
      uid: { expression: `${joins} ? ${cel(GROUP)} : ""` },
    },
    userValidationRules: users.userValidationRules?.map((rule) => ({
      ...rule,
      expression: `user.uid == ${cel(GROUP)} || ${rule.expression}`,
    })),
  };
}

/** The `jwt` of an AuthenticationConfiguration: the user's issuers, and the cloud's. */
export function jwtAuthenticators(settings: ControlPlaneSettings): object[] {
  const users = userAuthenticators(settings.apiServer.oidc);
  const cloud = settings.platform.nodeIssuer;
  if (!cloud) return users;
  const audience = joinAudience(settings);
  const shared = users.find(({ issuer }) => issuer.url === cloud.url);
  const own = shared ? sharedAuthenticator(cloud, audience, shared) : nodeAuthenticator(cloud, audience);
  return [...users.filter((each) => each !== shared), own];
}
