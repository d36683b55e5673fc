// What several scenarios look at or do in a cluster.
import { createHash, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import type { Pod } from "kubernetes-types/core/v1";
import { parse } from "yaml";
import * as lab from "./harness";

/** Short deadlines, so that a failing deploy says so soon. */
export const TIMEOUTS = {
  connectSeconds: 60,
  downloadSeconds: 180,
  healthSeconds: 150,
  drainSeconds: 10,
  readySeconds: 300,
  rollSeconds: 300,
};

/** Terraform wraps its messages, and the CLI colours and frames them. */
export function flat(output: string): string {
  // eslint-disable-next-line no-control-regex
  return output.replace(/\x1b\[[\d;]*m|│/g, "").replace(/\s+/g, " ");
}

/** The flattened output of a deploy or plan that must fail. */
export async function refused(action: typeof lab.deploy, spec: lab.Spec): Promise<string> {
  const { code, output } = await action(spec, { mayFail: true, direct: true });
  if (code === 0) throw new Error(`It should have failed:\n${output}`);
  return flat(output);
}

/** Runs etcdctl on a controller, against its own member. */
export function etcdctl(controller: string, args: string, port = 2379): Promise<string> {
  const files = "/etc/kubernetes/squall";
  const access = `--cacert ${files}/etcd-ca.crt --cert ${files}/etcd-client.crt --key ${files}/etcd-client.key`;
  const script = `source /opt/squall/common.sh; source /opt/squall/etcd.sh; etcd_tool etcdctl`;
  return lab.node(controller).output(`${script} ${access} --endpoints https://127.0.0.1:${port} ${args}`);
}

/** The names of the voting members, and the id of the cluster. */
export async function membership(controller: string, port?: number): Promise<{ id: string; voters: string[] }> {
  const text = await etcdctl(controller, "member list -w json --hex", port);
  const { header, members } = JSON.parse(text);
  return { id: header.cluster_id, voters: members.map((member) => (member.isLearner ? "?" : member.name)).sort() };
}

/** The process id of each component on a node, which changes when it restarts. */
export async function processes(name: string): Promise<Record<string, string>> {
  const pattern = "kube-(apiserver|controller|scheduler)|etcd|kubelet|containerd";
  const lines = await lab.node(name).output(`grep -sxE '${pattern}' /proc/[0-9]*/comm || true`);
  return Object.fromEntries([...lines.matchAll(/proc\/(\d+)\/comm:(.+)/g)].map(([, id, command]) => [command, id]));
}

/** The components that have restarted on a node since `before`. */
export async function restarted(name: string, before: Record<string, string>): Promise<string[]> {
  const now = await processes(name);
  return Object.keys(before)
    .filter((command) => now[command] !== before[command])
    .sort();
}

/** A pod that serves its own name on port 8080. */
export function webPod(name: string, spec: object = {}): Pod {
  const script = `mkdir /tmp/www && echo ${name} >/tmp/www/index.html && echo started && exec httpd -f -p 8080 -h /tmp/www`;
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, labels: { app: name } },
    spec: {
      terminationGracePeriodSeconds: 0,
      containers: [{ name: "web", image: lab.BUSYBOX, command: ["sh", "-c", script] }],
      ...spec,
    },
  };
}

export function webService(name: string, spec: object = {}): object {
  const ports = [{ port: 80, targetPort: 8080 }];
  return { apiVersion: "v1", kind: "Service", metadata: { name }, spec: { selector: { app: name }, ports, ...spec } };
}

/** Makes the objects, once the default service account is there, and waits for their pods. */
export async function launch(...objects: object[]): Promise<void> {
  await lab.until("the objects to be accepted", () => lab.apply(...objects).then(() => true));
  await lab.kubectl("wait pods --all --for=condition=Ready --timeout=100s");
}

/** What a URL answers, asked from inside a pod. */
export async function visit(pod: string, url: string): Promise<string> {
  const get = () => lab.kubectl(["exec", pod, "--", "timeout", "3", "wget", "-qO-", url]);
  return (await lab.until(`${url} to answer ${pod}`, get)).stdout.trim();
}

/** The HTTP status of a request to the API from the hub. */
export async function apiStatus(path: string, ...options: string[]): Promise<number> {
  const command = ["curl", "-sk", "-o", "/dev/null", "-w", "%{http_code}", ...options];
  return Number((await lab.run([...command, `https://${lab.API_HOST}:6443${path}`])).stdout);
}

export async function secretValue(name: string): Promise<string> {
  return atob((await lab.kubectl(`get secret ${name} -ojsonpath={.data.value}`)).stdout);
}

/** A whole number below `limit` that depends on LAB_SEED and `purpose` alone. */
export function seeded(purpose: string, limit: number): number {
  return (
    createHash("sha256")
      .update(`${process.env.LAB_SEED || 1} ${purpose}`)
      .digest()
      .readUInt32BE() % limit
  );
}

/** Runs a change while a client writes every 100 ms. No write may be lost, and none wait longer than `gapSeconds`. */
export async function whileWriting<T>(gapSeconds: number, change: () => Promise<T>, kubeconfig?: string): Promise<T> {
  const writer = new lab.Writer(kubeconfig);
  const outcome = change();
  await outcome.catch(() => undefined);
  const { acknowledged, lost, longestGapSeconds } = await writer.stop();
  const result = await outcome;
  process.stdout.write(`${acknowledged} writes, longest gap ${longestGapSeconds.toFixed(1)} s\n`);
  expect(lost).toEqual([]);
  expect(acknowledged).toBeGreaterThan(0);
  expect(longestGapSeconds).toBeLessThanOrEqual(gapSeconds);
  return result;
}

/** The attributes of the one resource in state whose address matches. */
export function inState(pattern: RegExp): Record<string, string> {
  const { resources } = JSON.parse(readFileSync(lab.statePath("app/terraform.lab.tfstate"), "utf8"));
  const found = resources.filter(({ type, name }) => pattern.test(`${type}.${name}`));
  expect(found).toHaveLength(1);
  return found[0].instances[0].attributes;
}

/** Writes a file of the hub that only root may read, and gives its path. */
export function hubFile(name: string, content: string): string {
  writeFileSync(lab.statePath(name), content, { mode: 0o600 });
  return lab.statePath(name);
}

/**
 * Asks for a certificate as the user of those options of kubectl. Gives the API's refusal, or what has become of the
 * request after the approvers' time.
 */
export async function askForCertificate(
  login: readonly string[],
  node: string,
  servingNames?: string,
): Promise<string> {
  const name = `asked-${randomUUID()}`;
  const make = "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null -subj".split(" ");
  const names = servingNames ? ["-addext", `subjectAltName=${servingNames}`] : [];
  const request = btoa((await lab.run([...make, `/O=system:nodes/CN=system:node:${node}`, ...names])).stdout);
  const [signer, usage] = servingNames
    ? ["kubelet-serving", "server auth"]
    : ["kube-apiserver-client-kubelet", "client auth"];
  const spec = { request, signerName: `kubernetes.io/${signer}`, usages: ["digital signature", usage] };
  const { server } = parse(lab.outputs().kubeconfig!).clusters[0].cluster;
  const { code, output } = await lab.kubectl(
    [
      ...login,
      `--server=${server}`,
      "--insecure-skip-tls-verify",
      "create",
      "--filename=-",
      "--raw=/apis/certificates.k8s.io/v1/certificatesigningrequests",
    ],
    { kubeconfig: "", mayFail: true, input: JSON.stringify({ metadata: { name }, spec }) },
  );
  if (code !== 0) return /Unauthorized|Forbidden/.exec(output)?.[0] ?? output;
  const waited = await lab.kubectl(`wait csr/${name} --for=jsonpath={.status.certificate} --timeout=8s`, {
    mayFail: true,
  });
  return waited.code === 0 ? "issued" : "pending";
}
