// The oldest API server judges tokens in the shapes of AWS's and Google's.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { nodeIssuer } from "../../../platforms/aws/join";
import { machinesOf } from "../../../platforms/google-cloud/join";
import { nodePlatform } from "../../../platforms/google-cloud/node";
import { podsOf } from "../../unit/settings/rendered";
import { Issuers } from "./issuers";

const issuers = new Issuers();
const aud = "https://api.example.com:6443/join";
const ROLE = "arn:aws:iam::111122223333:role/batch";
const onAws = (claims: object) => ({ aud, sub: ROLE, "https://sts.amazonaws.com/": claims });
const EC2 = onAws({ ec2_source_instance_arn: "arn:aws:ec2:eu-west-1:111122223333:instance/i-0abc" });
const inProject = (project_id: string) => ({
  aud,
  sub: "1077",
  google: { compute_engine: { project_id, instance_name: "batch-x1" } },
});
const ANA = { aud: "kubectl", sub: "42", email: "ana@example.com", email_verified: true, hd: "example.com" };

beforeAll(async () => {
  await issuers.start();
  const config = (name: string, cloud: object | undefined, oidc?: object) => {
    const platform = { nodeIssuer: { ...cloud, url: issuers.urlOf(name) } as never };
    return JSON.parse(
      podsOf(
        { kubernetesVersion: "v1.33.4", apiServer: { oidc } },
        platform,
      )("kube-apiserver").file("authentication.json"),
    );
  };
  const users = {
    ...{ issuerUrl: issuers.urlOf("shared"), clientId: "kubectl", requiredClaims: { hd: "example.com" } },
    ...{ usernameClaim: "email", usernamePrefix: "-", groupsClaim: "teams", groupsPrefix: "-" },
  };
  const all = [
    config("aws", nodeIssuer({ join: "identity", identityIssuer: "any" } as never)),
    config("google", machinesOf("ours")),
    config("shared", machinesOf("ours"), users),
  ];
  const jwt = all
    .flatMap((each) => each.jwt)
    .map((each) => ({ ...each, issuer: { ...each.issuer, certificateAuthority: issuers.ca } }));
  const valid: [string, object][] = [
    ["aws", EC2],
    ["google", inProject("ours")],
    ["shared", ANA],
  ];
  await issuers.judgeBy(JSON.stringify({ ...all[0], jwt }), valid, { version: "v1.33.4" });
});

afterAll(() => issuers.stop());

test("an instance is its own Node's user, in its pool's group alone", () => {
  expect(issuers.userOf("aws", EC2)).toEqual(["system:node:i-0abc", `squall:join:${ROLE}`]);
  for (const issuer of ["google", "shared"]) {
    expect(issuers.userOf(issuer, inProject("ours"))).toEqual(["system:node:batch-x1", "squall:join:1077"]);
  }
});

test("users go on logging in with the cloud's own issuer", () => {
  expect(issuers.userOf("shared", ANA)).toEqual(["ana@example.com"]);
  expect(issuers.userOf("shared", { ...ANA, teams: "ops" })).toEqual(["ana@example.com", "ops"]);
  expect(issuers.userOf("shared", { ...ANA, aud: ["kubectl"], teams: ["a", "b"] })).toEqual([
    "ana@example.com",
    "a",
    "b",
  ]);
});

test.each<[string, string, object]>([
  ["aws", "a role that no instance holds", onAws({ aws_account: "111122223333" })],
  ["aws", "another cluster's", { ...EC2, aud: "https://other.example.com:6443/join" }],
  ["google", "another project's", inProject("theirs")],
  ["google", "one that names no instance", { aud, sub: "1077" }],
  ["shared", "another project's", inProject("theirs")],
  ["shared", "a user's for joining", { ...ANA, aud }],
  ["shared", "a user's of another domain", { ...ANA, hd: "example.org" }],
  ["shared", "an unverified address", { ...ANA, email_verified: false }],
  ["shared", "a user's under a Node's name", { ...ANA, email: "system:node:batch-x1" }],
  ["shared", "a user's in a pool's group", { ...ANA, teams: ["squall:join:1077"] }],
])("of the tokens of %s, it refuses %s", (issuer, _, claims) => {
  expect(issuers.userOf(issuer, claims)).toBeUndefined();
});

test("a worker on Google Cloud asks for a token that names it", async () => {
  const server = createServer(({ url, headers }, response) =>
    response.writeHead(headers["metadata-flavor"] === "Google" ? 200 : 403).end(url),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const script = nodePlatform().tokenScript!.replace(
    "169.254.169.254",
    `127.0.0.1:${(server.address() as AddressInfo).port}`,
  );
  const { stdout } = await promisify(execFile)("bash", ["-c", `audience=$1\n${script}`, "-", aud]).finally(() =>
    server.close(),
  );
  const { pathname, searchParams } = new URL(stdout, "http://metadata");
  expect(pathname).toBe("/computeMetadata/v1/instance/service-accounts/default/identity");
  expect(Object.fromEntries(searchParams)).toEqual({ audience: aud, format: "full" });
});
