// One cluster's life. Each test changes `props` further, and builds on the one before.
import { readFileSync, writeFileSync } from "node:fs";
import type { Node } from "kubernetes-types/core/v1";
import { tool } from "../support/tools";
import { inBucket, s3, S3, STORE } from "./bucket";
import {
  apiStatus,
  etcdctl,
  flat,
  launch,
  membership,
  processes,
  refused,
  restarted,
  secretValue,
  seeded,
  TIMEOUTS,
  webPod,
  whileWriting,
} from "./checks";
import * as lab from "./harness";

const THREE = ["c1", "c2", "c3"];
/** For a change that is not planned, or that has fewer than three controllers. */
const ANY_GAP = Infinity;

let props: Record<string, unknown> = {
  kubernetesVersion: "v1.33.4",
  workers: ["w1"],
  timeouts: TIMEOUTS,
  certificates: { leafValidityHours: 4, renewBeforeHours: 2 },
  etcd: { backup: { schedule: "yearly", keep: 2, s3: S3 } },
};
let pools: lab.Spec["pools"] = { batch: { nodes: ["p1"] } };
const spec = (change: object = {}): lab.Spec => ({
  props: { ...props, ...change },
  pools,
  variables: { s3: "s3-secret" },
});

async function deploy(change: object = {}): Promise<string> {
  props = { ...props, ...change };
  return flat((await lab.deploy(spec(), { direct: true })).output);
}

const allProcesses = () => Promise.all(THREE.map(processes));
const allRestarted = (before: Record<string, string>[]) =>
  Promise.all(THREE.map((name, i) => restarted(name, before[i])));
const nodeNames = async () =>
  (await lab.get<{ items: Node[] }>("nodes")).items.map((node) => node.metadata?.name).sort();
const serial = (node: string, port: number) =>
  lab
    .node(node)
    .output(`openssl s_client -connect 127.0.0.1:${port} </dev/null 2>/dev/null | openssl x509 -noout -serial || true`);

beforeAll(async () => {
  lab.start([tool("moto_server"), "-H", "0.0.0.0", "-p", "5000"]);
});

describe("first year", () => {
  test("a first deploy that is killed is finished by the next", async () => {
    const points = [/creating etcd/, /c1: starting kube-apiserver/, /Add-on access/];
    const kill = { on: points[seeded("first deploy", points.length)], afterSeconds: seeded("delay", 10) / 10 };
    expect((await lab.deploy(spec(), { kill, mayFail: true })).code).toBeNull();
    await deploy();
    await lab.nodesReady(3);
    await lab.kubectl("create secret generic plans --from-literal=value=attack-at-dawn");
  });

  test("one controller grows to three, and the first restarts nothing", async () => {
    const [before, { id }] = await Promise.all([processes("c1"), membership("c1")]);
    await whileWriting(5, () => deploy({ controllers: THREE }));
    expect(await membership("c3")).toEqual({ id, voters: THREE });
    expect(await restarted("c1", before)).toEqual([]);
  });

  test("an upgrade takes controllers in turn, then kube-proxy, then drained workers", async () => {
    const budget = (name: string) => ({
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name },
      spec: { minAvailable: 1, selector: { matchLabels: { app: name } } },
    });
    const [onWorker, inPool] = [{ nodeName: "w1.lab.test" }, { nodeName: "p1" }];
    await launch(webPod("free", onWorker), webPod("held", onWorker), budget("held"), webPod("pooled", inPool));
    // The pool's new worker has another name, as on a cloud.
    pools = { batch: { nodes: ["p2"] } };
    const output = await whileWriting(5, () => deploy({ kubernetesVersion: "v1.34.3" }));

    const events = output.match(
      /\w+: starting (kube-apiserver|the kubelet)|Add-on kube-proxy: installing|w1: draining/g,
    );
    expect(events).toEqual([
      ...THREE.flatMap((name) => [`${name}: starting kube-apiserver`, `${name}: starting the kubelet`]),
      ...["Add-on kube-proxy: installing", "w1: draining", "w1: starting the kubelet"],
    ]);
    expect(output).toContain("w1: going on after 10 s without these pods drained: default/held");
    expect((await lab.kubectl("get pods -oname")).stdout).toBe("pod/held\n");
    const nodes = await lab.nodesReady(5);
    expect(await nodeNames()).not.toContain("p1");
    expect(nodes.filter((node) => node.spec?.unschedulable)).toEqual([]);
    await lab.until("every kubelet's new version", async () =>
      (await lab.nodesReady(5)).every((node) => node.status?.nodeInfo?.kubeletVersion === "v1.34.3"),
    );
    expect(JSON.parse((await lab.kubectl("get --raw /version")).stdout).gitVersion).toBe("v1.34.3");
    expect((await lab.kubectl("-n kube-system get ds kube-proxy -owide")).stdout).toContain("kube-proxy:v1.34.3");
    await lab.kubectl("delete pdb/held pod/held");
  });

  test("a changed flag restarts only its component, and SSH keys arrive in place", async () => {
    const key = lab.statePath("operator");
    await lab.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key]);
    const before = await allProcesses();
    const change = {
      etcd: { ...(props.etcd as object), extraArgs: { "quota-backend-bytes": 4 * 2 ** 30 } },
      sshAuthorizedKeys: [readFileSync(`${key}.pub`, "utf8")],
    };
    await whileWriting(5, () => deploy(change));
    expect(await allRestarted(before)).toEqual([["etcd"], ["etcd"], ["etcd"]]);
    const ssh = `ssh -F /dev/null -i ${key} -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null core@c2.lab.test hostname`;
    expect((await lab.run(ssh.split(" "))).stdout).toBe("c2.lab.test\n");
  });

  test("a flag that stops the API server is put back on the first controller, and reaches no other", async () => {
    const before = await allProcesses();
    const output = await whileWriting(5, () =>
      refused(lab.deploy, spec({ apiServer: { extraArgs: { "no-such-flag": 1 } } })),
    );
    expect(output).toContain("unknown flag: --no-such-flag");
    expect(output).toContain("c1: the change failed as shown above, and this machine runs its last bundle again");
    // Its clients there stop by themselves if they were the leaders.
    expect(await allRestarted(before)).toEqual([expect.arrayContaining(["kube-apiserver"]), [], []]);
    expect(await lab.node("c1").output("curl -sk https://127.0.0.1:6443/readyz")).toBe("ok");
  });

  test("with no deploy, a controller's timer renews leaves that have expired, and the components use them", async () => {
    const c2 = lab.node("c2");
    const [before, serials] = [await processes("c2"), await Promise.all([serial("c2", 6443), serial("c2", 2379)])];
    await whileWriting(5, async () => {
      await c2.exec(`set -e; cd /etc/kubernetes
      for list in */leaves; do while read -r name ca; do leaf=\${list%/*}/$name
        openssl x509 -x509toreq -in $leaf.crt -key $leaf.key -copy_extensions copy |
          openssl x509 -req -CA squall/$ca-ca.crt -CAkey squall/$ca-ca.key -copy_extensions copy \\
            -not_after $(date -u -d '+2 seconds' +%Y%m%d%H%M%SZ) -out $leaf.short && mv $leaf.short $leaf.crt
      done <$list; done; sleep 2; systemctl start squall-renew.service`);
    });
    expect(await c2.output("systemctl is-active squall-renew.timer")).toBe("active");
    expect(
      await c2.output(
        "for leaf in /etc/kubernetes/*/*.crt; do openssl x509 -in $leaf -noout -checkend 7200; done | sort -u",
      ),
    ).toBe("Certificate will not expire");
    await lab.until("the API server to serve a valid certificate", () =>
      c2.exec("source /opt/squall/common.sh; source /opt/squall/api.sh; api GET /api/v1/nodes >/dev/null"),
    );
    expect((await membership("c2")).voters).toEqual(THREE);
    for (const port of [6443, 2379]) expect(serials).not.toContain(await serial("c2", port));
    await lab.until("both clients to run again", () =>
      c2.exec("curl -fsk https://127.0.0.1:10257/healthz && curl -fsk https://127.0.0.1:10259/healthz"),
    );
    expect(await restarted("c2", before)).toEqual(["kube-controller", "kube-scheduler"]);
    expect(await c2.output("cat /var/lib/node-exporter/squall-certificates.prom")).toMatch(
      /^squall_certificate_expiry_timestamp_seconds\{path=".*serving\.crt"\} \d{10}$/m,
    );
  });

  test("the first controller is lost with its disk, and one deploy with changed props brings a new one in", async () => {
    const { id } = await membership("c2");
    await whileWriting(ANY_GAP, async () => {
      await lab.node("c1").destroy();
      await deploy({ scheduler: { extraArgs: { v: 1 } } });
    });
    expect(await membership("c1")).toEqual({ id, voters: THREE });
    await lab.nodesReady(5);
  });

  test("raising one generation rebuilds that controller; two at once are refused", async () => {
    const controllers = (c2: number, c3: number) => [
      "c1",
      { name: "c2", generation: c2 },
      { name: "c3", generation: c3 },
    ];
    expect(await refused(lab.plan, spec({ controllers: controllers(1, 1) }))).toContain("raise one generation by one");
    const [{ id }, before] = [await membership("c1"), await processes("c3")];
    await lab.node("c2").exec("touch /var/old-disk");
    await whileWriting(5, () => deploy({ controllers: controllers(1, 0) }));
    expect((await lab.node("c2").exec("test -e /var/old-disk", { mayFail: true })).code).toBe(1);
    expect(await membership("c2")).toEqual({ id, voters: THREE });
    expect(await restarted("c3", before)).toEqual([]);
  });

  test("backups are kept on the controller and in the bucket, and a failing one is visible", async () => {
    const c3 = lab.node("c3");
    const backUp = () => c3.exec("sleep 1; systemctl start squall-backup.service", { mayFail: true });
    const metrics = () => c3.output("cat /var/lib/node-exporter/squall-backup.prom");
    expect(await c3.output("systemctl is-active squall-backup.timer")).toBe("active");
    expect((await backUp()).code).not.toBe(0);
    expect(await metrics()).toContain("\nsquall_etcd_backup_failed 1");
    expect((await lab.kubectl("get events --field-selector=reason=EtcdBackupFailed")).stdout).toContain(
      "node/c3.lab.test",
    );

    await s3("-X", "PUT", `${STORE}/backups`);
    await lab.kubectl("create configmap backed-up");
    for (let run = 0; run < 3; run++) expect((await backUp()).code).toBe(0);
    expect(await metrics()).toContain("\nsquall_etcd_backup_failed 0");
    const local = (await c3.output("cd /var/lib/squall/snapshots && ls *-c3.db")).split("\n");
    expect(local).toHaveLength(2);
    expect(await inBucket()).toEqual(local);
  });
});

describe("later years", () => {
  test("with two of three lost, the deploy stops; a restore from the survivor loses no write", async () => {
    await whileWriting(ANY_GAP, async () => {
      await lab.kubectl("create configmap after-backup");
      await Promise.all([lab.node("c1").destroy(), lab.node("c2").destroy()]);
      expect(await refused(lab.deploy, spec())).toMatch(
        /c1: has no data, and there is no etcd left to join.*etcd\.restore/,
      );
      await deploy({ etcd: { ...(props.etcd as object), restore: { snapshot: "controller-2", id: "survivor" } } });
    });
    expect((await membership("c1")).voters).toEqual(THREE);
    await lab.kubectl("get configmap after-backup");
  });

  test("a deploy renews leaves inside the window, and rotates the token and the encryption key", async () => {
    // Lifetimes are whole hours, so the lab lets three of them pass in the state alone.
    const path = lab.statePath("app/terraform.lab.tfstate");
    const state = JSON.parse(readFileSync(path, "utf8"));
    for (const { instances } of state.resources.filter(({ type }) => type === "tls_locally_signed_cert")) {
      instances[0].attributes.validity_end_time = new Date(Date.now() + 3600_000).toISOString();
    }
    writeFileSync(path, JSON.stringify(state));
    const serials = () => Promise.all([serial("c1", 6443), serial("c3", 6443), serial("c2", 2379)]);
    const token = (node: string) =>
      lab.node(node).output("jq -r .users[0].user.token /etc/kubernetes/kubelet/bootstrap-kubeconfig");
    const [before, oldToken, oldAdmin] = [await serials(), await token("w1"), lab.outputs().kubeconfig];

    await whileWriting(5, () => deploy({ bootstrapTokenGeneration: 1, encryptionKeyGeneration: 1 }));
    for (const now of await serials()) expect(before).not.toContain(now);
    expect(lab.outputs().kubeconfig).not.toBe(oldAdmin);
    expect(await apiStatus("/api", "-H", `Authorization: Bearer ${oldToken}`)).toBe(401);
    expect(await apiStatus("/api", "-H", `Authorization: Bearer ${await token("p2")}`)).toBe(200);
    expect(await etcdctl("c1", "get /registry/secrets/default/plans --print-value-only")).toMatch(
      /^k8s:enc:secretbox:v1:key-1:/,
    );
    expect(await secretValue("plans")).toBe("attack-at-dawn");
    await lab.nodesReady(5);
  });

  test("with all three lost, a restore from the bucket brings everything back", async () => {
    await Promise.all(THREE.map((name) => lab.node(name).destroy()));
    const lost = new Date().toISOString();
    await deploy({ etcd: { ...(props.etcd as object), restore: { snapshot: "store:latest", id: "all lost" } } });
    expect((await lab.kubectl("get configmaps backed-up after-backup --ignore-not-found -oname")).stdout).toBe(
      "configmap/backed-up\n",
    );
    expect(await secretValue("plans")).toBe("attack-at-dawn");
    for (const worker of ["w1.lab.test", "p2"]) {
      const renewed = () => lab.kubectl(`-n kube-node-lease get lease ${worker} -ojsonpath={.spec.renewTime}`);
      await lab.until(`${worker} to reconnect`, async () => (await renewed()).stdout > lost);
    }
    await lab.nodesReady(5);
    await launch(webPod("new", { nodeName: "p2" }));
  });

  test("three controllers grow to five, a removed worker leaves, and the restore does not run again", async () => {
    const { id } = await membership("c1");
    // Even when Terraform has forgotten that it ran.
    const address = /"(cluster_rollout_restore_\w{8})": \{/.exec(lab.synthesized())?.[1];
    expect(address).toBeDefined();
    props = { ...props, controllers: [...(props.controllers as unknown[]), "c4", "c5"], workers: [] };
    pools = {};
    await whileWriting(5, () => lab.deploy(spec(), { terraformArgs: [`-replace=terraform_data.${address}`] }));
    expect(await membership("c5")).toEqual({ id, voters: [...THREE, "c4", "c5"] });
    expect(await nodeNames()).toEqual([1, 2, 3, 4, 5].map((n) => `c${n}.lab.test`));
  });

  test("what a live cluster cannot take is refused at plan, with the reason", async () => {
    const fixed = {
      clusterName: "other",
      k8sDomainName: "hub.lab.test",
      podCidr: "10.40.0.0/14",
      serviceCidr: "10.4.0.0/16",
      clusterDomain: "other.local",
      networking: "flannel",
    };
    const output = await refused(lab.plan, spec(fixed));
    for (const [prop, value] of Object.entries(fixed))
      expect(output).toMatch(new RegExp(`${prop} cannot change from "[^"]+" to "${value}"`));
    // Terraform skips all that waits for a guard that has failed.
    const controllers = (props.controllers as unknown[]).slice(0, 1);
    expect(await refused(lab.plan, spec({ controllers }))).toContain("cannot shrink to 1 controller(s) at once");
    expect(await refused(lab.plan, spec({ kubernetesVersion: "v1.36.2" }))).toContain("skips a minor");
  });
});
