// A live cluster on AWS moves from the bootstrap token to its workers' own identities.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as aws from "./aws";
import { issuerHost } from "./aws/addresses";
import { signToken } from "./aws/issuer";
import { askForCertificate, TIMEOUTS } from "./checks";
import * as lab from "./harness";

const FIRST = {
  clusterName: "lab",
  kubernetesVersion: "v1.34.3",
  networking: "flannel",
  workers: { count: 1 },
  timeouts: { drainSeconds: TIMEOUTS.drainSeconds },
};
const KUBECONFIG = "/etc/kubernetes/kubelet/bootstrap-kubeconfig";
let spec: (props: object) => lab.Spec;
let bootstrapToken: string;

const byIdentity = () =>
  spec({
    ...FIRST,
    join: "identity",
    identityIssuer: `https://${issuerHost("ours")}/`,
    // The upstream image has the public CAs there.
    apiServer: { extraFiles: { "/etc/ssl/certs/ca-certificates.crt": readFileSync(lab.caPath("lab"), "utf8") } },
  });

async function workerOf(pool: string): Promise<string> {
  const { members } = (await aws.report()).groups[`lab-${pool}`]!;
  return Object.keys(members).find((id) => members[id] === "InService")!;
}

/** As its kubelet gets it. */
async function tokenOf(instance: string): Promise<string> {
  const node = await aws.nodeOf(instance);
  return JSON.parse(await node.output(`eval "$(jq -r '.users[0].user.exec | [.command] + .args | @sh' ${KUBECONFIG})"`))
    .status.token;
}

const claimsOf = (token: string) => JSON.parse(Buffer.from(token.split(".")[1]!, "base64url").toString());
const ask = (token: string, node: string) => askForCertificate([`--token=${token}`], node);

/** All the text in an instance's user data. */
async function userDataOf(id: string): Promise<string> {
  const { userData } = (await aws.report()).instances.find((each) => each.id === id)!;
  const children = JSON.parse(userData!).ignition.config.merge.map(({ source }) => source.split(",")[1]);
  return children.map((child: string) => gunzipSync(Buffer.from(child, "base64")).toString()).join();
}

beforeAll(async () => {
  spec = await aws.start();
  await aws.setSpeed(10);
});

test("the bootstrap token buys a certificate for any name", async () => {
  await lab.deploy(spec(FIRST));
  const worker = await workerOf("workers");
  bootstrapToken = await (await aws.nodeOf(worker)).output(`jq -r .users[0].user.token ${KUBECONFIG}`);
  expect(await userDataOf(worker)).toContain(bootstrapToken);
  expect(await ask(bootstrapToken, "i-anybody")).toBe("issued");
});

test("one deploy moves the cluster over, and deletes the token", async () => {
  const before = await workerOf("workers");
  await lab.deploy({ ...byIdentity(), hook: join(__dirname, "hooks/batch-pool.js") });
  const worker = await workerOf("workers");
  expect(worker).not.toBe(before);
  expect((await lab.nodesReady(3, 0)).map(({ metadata }) => metadata!.name)).toContain(worker);
  expect(await userDataOf(worker)).not.toMatch(/\b[a-z0-9]{6}\.[a-z0-9]{16}\b|PRIVATE/);
  expect(await ask(bootstrapToken, "i-anybody")).toBe("Unauthorized");
  expect((await lab.kubectl("get secrets -A --field-selector=type=bootstrap.kubernetes.io/token -oname")).stdout).toBe(
    "",
  );
  expect(readFileSync(lab.statePath("app/terraform.lab.tfstate"), "utf8")).not.toContain('"random_password"');
});

test("a worker gets a certificate for its own name alone, and one of another account gets none", async () => {
  const [worker, other] = [await workerOf("workers"), await workerOf("batch")];
  const token = await tokenOf(worker);
  expect(await ask(token, worker)).toBe("issued");
  expect(await ask(token, other)).toBe("pending");
  expect(await ask(signToken(issuerHost("another"), claimsOf(token)), worker)).toBe("Unauthorized");
  const forOthers = await (
    await aws.nodeOf(worker)
  ).exec("bash /opt/squall/token.sh https://example.com", { mayFail: true });
  expect(forOthers).toMatchObject({ stdout: "", output: expect.stringContaining("AccessDenied") });
});

test("a worker of a removed pool gets no certificate", async () => {
  const worker = await workerOf("batch");
  const claims = claimsOf(await tokenOf(worker));
  const askAgain = () => ask(signToken(issuerHost("ours"), claims), worker);
  expect(await askAgain()).toBe("issued");
  await lab.deploy(byIdentity());
  expect(await askAgain()).toBe("Forbidden");
});
