import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { createHash, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import type { EtcdBackup } from "../../lib/features/etcd/props";
import { ApiServer, freePorts } from "../support/api-server";
import { debianPackage } from "../support/tools";
import { Controller } from "./backup/controller";
import { StandIn } from "./backup/stand-in";

const SNAPSHOTS = "/var/lib/squall/snapshots";
const METRICS = "/var/lib/node-exporter/squall-backup.prom";
const IMAGE = "registry.k8s.io/etcd:test";
const TOOLS = `/var/lib/squall/etcd-tools/${createHash("sha256").update(`${IMAGE}\n`).digest("hex").slice(0, 32)}`;
const OWN = ["20200101T000000Z-c1.db", "20200102T000000Z-c1.db", "20200103T000000Z-c1.db"];
const OTHERS = [
  "20190101T000000Z-big-c1.db",
  "20190101T000000Z-c1.db.bak",
  "20190101T000000Z-c10.db",
  "before-deploy.db",
];

const controller = new Controller();
const standIn = new StandIn();
const members: ChildProcess[] = [];
let api: ApiServer;
let etcdPort: number;
let etcdctl: string;

/** One certificate serves as every CA, server and client. */
function makeCertificate(): { cert: string; key: string } {
  const [cert, key] = [controller.path("all.crt"), controller.path("all.key")];
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /O=system:masters/CN=test";
  const names = "subjectAltName=DNS:localhost,IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-addext", names, "-out", cert, "-keyout", key], { stdio: "pipe" });
  for (const name of ["ca", "squall/etcd-ca", "squall/etcd-client", "squall/client"]) {
    controller.write(`/etc/kubernetes/${name}.crt`, readFileSync(cert));
    copyFileSync(key, controller.path(`/etc/kubernetes/${name}.key`));
  }
  return { cert, key };
}

function configure(backup: EtcdBackup, healthSeconds = 60): void {
  const rest = { images: { etcd: IMAGE }, etcd: { etcd: etcdPort }, timeouts: { healthSeconds, downloadSeconds: 1 } };
  controller.configure(backup, standIn.url, rest);
}

const withStore = (keep: number): EtcdBackup => ({ keep, gcs: { bucket: "gcs", endpoint: standIn.url } });
const local = (): string[] => readdirSync(controller.path(SNAPSHOTS)).sort();
const stored = (): string[] => [...standIn.objects.keys()].map((name) => name.slice("lab/".length)).sort();
const sorted = (...names: string[]): string[] => names.sort();
const savedName = (output: string): string => /saved \S+\/(\d{8}T\d{6}Z-c1\.db)\n/.exec(output)![1]!;
const useTool = (name: string, body: string): void =>
  controller.write(`${TOOLS}/${name}`, `#!/bin/sh\n${body}\n`, 0o755);

function metrics(): { success: number; failed: number } {
  const text = readFileSync(controller.path(METRICS), "utf8");
  const value = (name: string): number =>
    Number(new RegExp(`^squall_etcd_backup_${name} (\\d+)$`, "m").exec(text)?.[1]);
  return { success: value("last_success_timestamp_seconds"), failed: value("failed") };
}

function warnings(): string[] {
  const selector = "--field-selector=type=Warning,reason=EtcdBackupFailed,involvedObject.name=c1.example.com";
  const { items } = JSON.parse(api.kubectl(["get", "events", selector, "-ojson"])) as { items: { message: string }[] };
  return items.map(({ message }) => message);
}

async function expectFailure(reason: string): Promise<string> {
  const earlier = warnings().length;
  const { code, output } = await controller.backUp();
  expect({ code, output }).toEqual({ code: 1, output: expect.stringContaining(reason) });
  expect(metrics().failed).toBe(1);
  expect(warnings()).toHaveLength(earlier + 1);
  expect(warnings()).toContainEqual(expect.stringContaining(reason));
  return output;
}

beforeAll(async () => {
  const { cert, key } = makeCertificate();
  const ports = await freePorts(4);
  const peer = (index: number): string => `http://127.0.0.1:${ports[2 + index]}`;
  etcdPort = ports[0]!;
  etcdctl = join(debianPackage("etcd-client"), "usr/bin/etcdctl");
  for (const index of [0, 1]) {
    const client = `https://127.0.0.1:${ports[index]}`;
    const flags = [
      ...[`--name=m${index}`, `--data-dir=${controller.path(`etcd-${index}`)}`],
      ...[`--cert-file=${cert}`, `--key-file=${key}`, `--initial-cluster=m0=${peer(0)},m1=${peer(1)}`],
      ...[`--listen-client-urls=${client}`, `--advertise-client-urls=${client}`],
      ...[`--listen-peer-urls=${peer(index)}`, `--initial-advertise-peer-urls=${peer(index)}`],
    ];
    members.push(spawn(join(debianPackage("etcd-server"), "usr/bin/etcd"), flags, { env: {}, stdio: "ignore" }));
  }
  await standIn.start();
  api = await ApiServer.start({ flags: [`--client-ca-file=${cert}`, `--tls-sni-cert-key=${cert},${key}:localhost`] });
  const apiServer = api.kubectl(["config", "view", "-ojsonpath={.clusters[0].cluster.server}"]);
  controller.write("/opt/squall/machine.json", JSON.stringify({ name: "c1", apiServer }));
  controller.write("/var/lib/squall/node-name", "c1.example.com\n");
});

beforeEach(() => {
  standIn.reset();
  rmSync(controller.path(SNAPSHOTS), { recursive: true, force: true });
  for (const name of [...OWN, ...OTHERS]) {
    controller.write(`${SNAPSHOTS}/${name}`, "old");
    standIn.objects.set(`lab/${name}`, Buffer.from("old"));
  }
  controller.write("/var/lib/etcd/member/snap/db", "data");
  // Debian's etcd is older than etcdutl, whose `snapshot status` its etcdctl still has.
  for (const name of ["etcdctl", "etcdutl"]) useTool(name, `exec ${etcdctl} "$@"`);
});

afterAll(async () => {
  await Promise.all(members.map((member) => member.kill("SIGKILL") && once(member, "exit")));
  await Promise.all([api?.stop(), standIn.stop()]);
  controller.remove();
});

test("a snapshot that does not verify deletes nothing and leaves nothing", async () => {
  useTool("etcdutl", `truncate -s 5000 "$3"; exec ${etcdctl} "$@"`);
  configure(withStore(1));
  await expectFailure("could not take a snapshot of etcd");
  expect([local(), stored()]).toEqual([sorted(...OWN, ...OTHERS), sorted(...OWN, ...OTHERS)]);
  expect(metrics().success).toBe(0);
});

test("a backup keeps this controller's newest snapshots, here and in the store, and all that is not its own", async () => {
  configure(withStore(2));
  const start = Math.floor(Date.now() / 1000);
  const { code, output } = await controller.backUp();
  expect({ code, output }).toMatchObject({ code: 0 });
  const name = savedName(output);
  expect([local(), stored()]).toEqual([sorted(OWN[2]!, name, ...OTHERS), sorted(OWN[2]!, name, ...OTHERS)]);
  const file = controller.path(`${SNAPSHOTS}/${name}`);
  expect(standIn.objects.get(`lab/${name}`)).toEqual(readFileSync(file));
  execFileSync(etcdctl, ["snapshot", "restore", file, "--data-dir", controller.path("restored")], { stdio: "pipe" });
  expect(metrics().failed).toBe(0);
  expect(metrics().success).toBeGreaterThanOrEqual(start);
  const mode = (path: string): number => statSync(controller.path(path)).mode & 0o777;
  expect([METRICS, join(METRICS, ".."), `${SNAPSHOTS}/${name}`].map(mode)).toEqual([0o644, 0o755, 0o600]);
});

describe("with a recovery key", () => {
  const keys = [1, 0, 10, 2].map((generation) => ({ name: `key-${generation}`, secret: `secret ${generation}` }));
  beforeAll(() => {
    const config = { resources: [{ providers: [{ secretbox: { keys } }] }] };
    controller.write("/etc/kubernetes/kube-apiserver/encryption.json", JSON.stringify(config));
  });

  test.each([
    ["RSA", generateKeyPairSync("rsa", { modulusLength: 2048 })],
    ["ECDSA", generateKeyPairSync("ec", { namedCurve: "P-521" })],
  ])("of %s, the keys lie beside the snapshot in their order, and go with it", async (_, { publicKey, privateKey }) => {
    standIn.objects.set(`lab/${OWN[0]}.keys`, Buffer.from("old"));
    configure({ ...withStore(1), recoveryKey: publicKey.export({ type: "spki", format: "pem" }) as string });
    const name = savedName((await controller.backUp()).output);
    expect([local(), stored()]).toEqual(Array(2).fill(sorted(name, `${name}.keys`, ...OTHERS)));
    controller.write("recovery.key", privateKey.export({ type: "pkcs8", format: "pem" }));
    const decrypt = ["cms", "-decrypt", "-inform", "PEM", "-inkey", controller.path("recovery.key")];
    const opened = execFileSync("openssl", decrypt, { input: standIn.objects.get(`lab/${name}.keys`) });
    expect(JSON.parse(opened.toString())).toEqual([0, 1, 2, 10].map((generation) => `secret ${generation}`));
  });

  test("that is no key, the snapshot is stored and the backup fails", async () => {
    configure({ ...withStore(1), recoveryKey: "what a variable held" });
    const name = savedName(await expectFailure("could not encrypt to etcd.backup.recoveryKey"));
    expect(stored()).toEqual(sorted(name, ...OTHERS));
  });
});

test("without a store, the new snapshot stays even if the clock was once ahead", async () => {
  controller.write(`${SNAPSHOTS}/29990101T000000Z-c1.db`, "old");
  configure({ keep: 1 });
  const { output } = await controller.backUp();
  expect(local()).toEqual(sorted(savedName(output), ...OTHERS));
  expect(standIn.requests).toEqual([]);
});

test("a failed upload deletes nothing in the store, and does not pile snapshots up on the disk", async () => {
  configure({});
  await controller.backUp();
  const { success } = metrics();
  standIn.fault = ({ method }) => (method === "PUT" ? [403, "<Error><Code>AccessDenied</Code></Error>"] : undefined);
  configure(withStore(1));
  const output = await expectFailure("with 403 AccessDenied");
  expect([local(), stored()]).toEqual([sorted(savedName(output), ...OTHERS), sorted(...OWN, ...OTHERS)]);
  expect(metrics().success).toBe(success);
});

test("a list that breaks off deletes nothing in the store", async () => {
  standIn.fault = ({ url }) => (url?.includes("continuation-token=2%216") ? [403] : undefined);
  configure(withStore(1));
  const output = await expectFailure("the store answered GET");
  expect(stored()).toEqual(sorted(savedName(output), ...OWN, ...OTHERS));
});

test("a snapshot that would fill the disk is not taken", async () => {
  truncateSync(controller.path("/var/lib/etcd/member/snap/db"), 2 ** 43);
  configure({ keep: 1 });
  await expectFailure("lower etcd.backup.keep");
  expect(local()).toEqual(sorted(...OWN, ...OTHERS));
});

test("a member without quorum takes no snapshot", async () => {
  members[1]!.kill("SIGSTOP");
  try {
    configure(withStore(1), 1);
    await expectFailure("to have a quorum");
    expect([local(), stored()]).toEqual([sorted(...OWN, ...OTHERS), sorted(...OWN, ...OTHERS)]);
  } finally {
    members[1]!.kill("SIGCONT");
  }
});
