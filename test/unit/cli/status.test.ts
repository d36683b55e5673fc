// What status makes of answers that the lab's scenario does not bring about.
import sshpk from "sshpk";
import type { Cluster } from "../../../lib/cli/cluster";
import { parseState } from "../../../lib/cli/state";
import type { Asked } from "../../../lib/cli/status/facts";
import { judge } from "../../../lib/cli/status/judge";
import { render } from "../../../lib/cli/status/render";

const NOW = new Date("2030-01-01T00:00:00Z");
const DAY = 86_400_000;
const machines = [0, 1, 2].map((controller) => ({
  name: `controller-${controller}`,
  controller,
  generation: controller,
}));
const node = (more: object) => ({ name: "n", version: "v1.36.2", ready: true, controller: false, ...more });
const NODES = [...machines.map(({ name }) => node({ machine: name, controller: true })), node({ pool: "batch" })];

function clusterWith(...more: object[]): Cluster {
  const resource = (type: string, name: string, attributes: object) => ({
    mode: "managed",
    type,
    name,
    instances: [{ attributes }],
  });
  const resources = [
    resource("tls_private_key", "login", { public_key_openssh: "key" }),
    resource("terraform_data", "began", { id: "1" }),
    resource("terraform_data", "finished", { triggers_replace: { value: "1", type: "string" } }),
    ...more,
  ];
  const record = {
    name: "tempest",
    platform: "AWS",
    loginPublicKey: "key",
    began: "terraform_data.began",
    finished: "terraform_data.finished",
  };
  return {
    ...record,
    machines,
    pools: [{ name: "batch", min: 1 }],
    state: parseState(JSON.stringify({ resources })),
  } as never;
}

/** `false` is a report that failed, and `undefined` one that never came. */
function report(change: Record<string, unknown> = {}, cluster = clusterWith()) {
  const said = {
    config: { etcd: { etcd: 2379 }, backup: true, renewal: { beforeSeconds: 45 * 86_400 } },
    ...Object.fromEntries(
      ["etcd", "kubelet", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "files"].map((name) => [
        name,
        "",
      ]),
    ),
    "etcd/status": { leader: "1", dbSize: "1000" },
    "etcd/members": { members: machines.map(({ name }, i) => ({ ID: String(i), name })) },
    "etcd/quota": "2.147483648e+09\n",
    nodes: NODES,
    addons: [{ name: "coredns", installed: true }],
    backup: { failed: false, reason: "", timer: "active", succeeded: NOW.getTime() / 1000 - 600 },
    certificates: {},
    ...change,
  };
  const entries = Object.entries(said).filter(([, value]) => value !== undefined);
  const reports = new Map(
    entries.map(([name, value]) => [
      name,
      { status: Number(value === false), text: typeof value === "string" ? value : JSON.stringify(value) },
    ]),
  );
  return judge(
    cluster,
    machines.map((machine) => ({ machine, reports }) as unknown as Asked),
    NOW,
  );
}

function certificate(daysLeft: number, ca = false): string {
  const [key, name] = [sshpk.generatePrivateKey("ecdsa"), sshpk.identityForHost("x")];
  const validUntil = new Date(NOW.getTime() + daysLeft * DAY);
  const options = {
    validFrom: new Date(validUntil.getTime() - 365 * DAY),
    validUntil,
    purposes: [ca ? "ca" : "signature"],
  };
  return sshpk.createCertificate(name, key, ca ? name : sshpk.identityForHost("ca"), key, options).toString("pem");
}

test("a healthy cluster's screen", () => {
  const certificates = {
    "/etc/kubernetes/etcd/member.crt": certificate(40),
    "/etc/kubernetes/ca.crt": certificate(300, true),
  };
  expect(render(report({ certificates }), NOW, false)).toBe(`Cluster tempest: healthy

Controllers  controller-0: healthy
             controller-1: healthy
             controller-2: healthy
etcd         leader controller-1, no alarms
             controller-0: healthy, 1 MiB of 2 GiB
             controller-1: healthy, 1 MiB of 2 GiB
             controller-2: healthy, 1 MiB of 2 GiB
Nodes        (controllers): 3 of 3 Ready, v1.36.2
             batch: 1 of 1 Ready, v1.36.2
Last backup  10 min ago
Certificate  etcd/member.crt on controller-0 expires in 40 days
Add-ons      1, none failed
Files        as deployed
Last deploy  finished
`);
});

test.each([
  [
    { "kube-scheduler": false },
    "Not healthy on controller-0: kube-scheduler",
    "change to scheduler. If there was none, see squall support for the cause, or raise controllers.generations[0] to 1",
  ],
  [
    { "etcd/status": { dbSize: "2000000000" } },
    "over 80% of its quota",
    '"quota-backend-bytes" in etcd.extraArgs to 4294967296',
  ],
  [{ "etcd/status": { errors: ["memberID:1 alarm:CORRUPT "] } }, "the alarm CORRUPT", "etcd.restore"],
  [{ "etcd/members": { members: [{ ID: "9" }] } }, "no controller: unstarted 9", "Finish the deploy"],
  [{ nodes: NODES.slice(0, 3) }, "Pool batch has 0 Nodes", "the pool"],
  [{ nodes: NODES.slice(1) }, "No Node is Ready for controller-0", "controllers.generations[0]"],
  [{ nodes: [...NODES, node({ name: "w9", ready: false })] }, "Not Ready: w9", "squall ssh w9"],
  [{ addons: [{ name: "site", installed: false }] }, "Add-on site was not installed", "addons"],
  [
    { deployments: [{ addon: "coredns", name: "kube-system/coredns" }, { addon: "theirs" }] },
    "no available pod of kube-system/coredns",
    "props",
  ],
  [{ backup: { timer: "inactive" } }, "timer of backups is stopped", "etcd.backup"],
  [{ certificates: { "/etc/kubernetes/etcd/member.crt": certificate(-3) } }, "expired 3 days ago", "Deploy"],
  [
    { certificates: { "/etc/kubernetes/ca.crt": certificate(10, true) } },
    "expires in 10 days",
    "certificates.caGeneration",
  ],
])("problem %# is named, with its fix", (change, message, fix) => {
  const { health, problems } = report(change);
  expect([health, problems[0]]).toMatchObject([
    "degraded",
    { message: expect.stringContaining(message), fix: expect.stringContaining(fix) },
  ]);
});

test("a failed step makes the deploy unfinished, though its summary is the last one's", () => {
  const instances = [{ status: "tainted", dependencies: ["tls_private_key.login"] }];
  expect(report({}, clusterWith({ type: "terraform_data", name: "step", instances })).deployFinished).toBe(false);
});

test.each(["files", "nodes", "certificates"])("without the report of %s, a cluster is not called healthy", (name) => {
  expect(report({ [name]: undefined })).toMatchObject({ health: "unknown", problems: [] });
});

test("a machine that is too busy to answer is not called broken", () => {
  const late = Object.fromEntries(
    ["etcd", "etcd/status", "kubelet", "kube-apiserver", "nodes"].map((name) => [name, undefined]),
  );
  expect(report(late)).toMatchObject({ health: "unknown", etcd: [{ quorum: null }], problems: [] });
});

test.each([
  ["a member knows of no leader", { etcd: undefined, "etcd/status": { dbSize: "1" } }],
  ["the members have stopped", { etcd: false, "etcd/status": false }],
])("quorum is lost when %s", (_, change) => {
  expect(report(change).problems).toMatchObject([{ fix: expect.stringContaining('snapshot: "controller-0"') }]);
});

test("no rebuild is advised for now while another member is unwell", () => {
  expect(report({ etcd: false }).problems[0].fix).toMatch(/once the other controllers are healthy\.$/);
});

test("an external etcd is no problem", () => {
  const external = report({ config: { etcd: {}, backup: false }, etcd: undefined });
  expect(render(external, NOW, false)).toMatch(/: healthy\n[^]*etcd +external\n[^]*Last backup +off/);
});

test("a machine's words cannot steer the terminal", () => {
  expect(render(report({ files: "/etc/\x1b[2Jx\n" }), NOW, false)).toContain("/etc/[2Jx");
});

test("a rotation that is half done is a problem, and one that has ended is none", () => {
  const withKeys = (trustPrevious: boolean) =>
    report({ config: { etcd: { etcd: 2379 }, backup: true, keys: { generation: 2, trustPrevious } } });
  expect(withKeys(true).problems).toEqual([
    {
      kind: "rotation",
      message: expect.stringContaining("key generation 2 is half done"),
      fix: expect.stringContaining("trustPrevious"),
    },
  ]);
  expect(withKeys(false).problems).toEqual([]);
});
