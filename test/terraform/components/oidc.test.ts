// The real API server judges the tokens of three issuers on loopback.
import { podsOf } from "../../unit/settings/rendered";
import { Issuers } from "./issuers";

const issuers = new Issuers();
const userOf = (issuer: string, sub: string, groups?: string[]) =>
  issuers.userOf(issuer, { aud: "cluster", sub, groups });

beforeAll(async () => {
  await issuers.start();
  const prefixes = { company: "-", ci: "ci:", release: 'ci:"release":' };
  const oidc = Object.entries(prefixes).map(([name, prefix]) => ({
    ...{ issuerUrl: issuers.urlOf(name), clientId: "cluster", ca: issuers.ca },
    ...{ usernamePrefix: prefix, groupsClaim: "groups", groupsPrefix: prefix },
  }));
  await issuers.judgeBy(
    podsOf({ apiServer: { oidc } })("kube-apiserver").file("authentication.json"),
    Object.keys(prefixes).map((name) => [name, { aud: "cluster", sub: "ana" }]),
  );
});

afterAll(() => issuers.stop());

test("each issuer's users log in under its prefix, and a dash is none", () => {
  expect(userOf("company", "ana@example.com", ["ops"])).toEqual(["ana@example.com", "ops"]);
  expect(userOf("ci", "ana@example.com", ["ops"])).toEqual(["ci:ana@example.com", "ci:ops"]);
  expect(userOf("release", "job")).toEqual(['ci:"release":job']);
});

test.each<[string, string, string[]]>([
  ["company", "ci:job", []],
  ["company", "ana", ["ops", "ci:deployers"]],
  ["company", "system:kube-controller-manager", []],
  ["company", "kube-apiserver-kubelet-client", []],
  ["company", "ana", ["system:masters"]],
  ["company", "ana", ["squall:admins"]],
  ["ci", '"release":job', []],
])("%s cannot give out the name %s with the groups %j", (issuer, sub, groups) => {
  expect(userOf(issuer, sub, groups)).toBeUndefined();
});
