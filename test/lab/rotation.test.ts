// Every key of a live cluster is replaced in two deploys. Each test builds on the one before.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Node, Pod } from "kubernetes-types/core/v1";
import { parse } from "yaml";
import { kubernetesBin } from "../support/tools";
import {
  apiStatus,
  flat,
  hubFile,
  inState,
  launch,
  membership,
  processes,
  refused,
  restarted,
  secretValue,
  seeded,
  TIMEOUTS,
  visit,
  webPod,
  webService,
  whileWriting,
} from "./checks";
import * as lab from "./harness";

const deploy = async (spec: lab.Spec) => flat((await lab.deploy(spec, { direct: true })).output);
const withCertificate = (path: string) => ["--cert", path];
const withToken = (token: string) => ["-H", `Authorization: Bearer ${token}`];

function adminLogin(kubeconfig: string): string {
  const { user } = parse(kubeconfig).users[0];
  return atob(user["client-certificate-data"]) + atob(user["client-key-data"]);
}

async function logsIn(key: string, node: string): Promise<boolean> {
  const options = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o BatchMode=yes";
  const ssh = ["ssh", ...options.split(" "), "-i", key, `core@${node}.lab.test`, "true"];
  return (await lab.run(ssh, { mayFail: true })).code === 0;
}

describe("Squall's own CAs", () => {
  const THREE = ["c1", "c2", "c3"];
  const OVERLAP = { keyGeneration: 1, trustPrevious: true };
  const ENDED = { keyGeneration: 1 };
  let controllers: unknown[] = THREE;
  const spec = (certificates: object): lab.Spec => ({
    props: {
      controllers,
      workers: ["w1"],
      networking: "flannel",
      join: "identity",
      verifyKubelets: true,
      timeouts: TIMEOUTS,
      certificates,
    },
    pools: { batch: { nodes: ["p1"] } },
  });
  const old = { kubeconfig: "", logins: {} as Record<string, string[]>, loginKey: "", ca: "" };

  /** It reads the CA once, and calls the API for whoever asks. No drain takes it off its controller. */
  const caller = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "caller" },
    spec: {
      nodeName: "c2.lab.test",
      hostNetwork: true,
      terminationGracePeriodSeconds: 0,
      containers: [
        {
          name: "proxy",
          image: "registry.k8s.io/caller:1",
          command: ["/kubectl", "proxy", "--address=0.0.0.0", "--accept-hosts=.*"],
        },
      ],
    },
  };
  const callerWorks = () =>
    lab.until("the pod to reach the API", () => lab.run(["curl", "-fsS", "http://c2.lab.test:8001/apis"]), 10);
  const poolWorker = async () => (await lab.get<Node>("node p1")).metadata!.uid;

  async function killedAt(wanted: lab.Spec, purpose: string, points: RegExp[]) {
    const kill = { on: points[seeded(purpose, points.length)], afterSeconds: seeded(`${purpose} delay`, 15) / 10 };
    expect((await lab.deploy(wanted, { kill, mayFail: true })).code).toBeNull();
  }

  async function podsWork() {
    await lab.kubectl("delete pods one two --ignore-not-found");
    await launch(webPod("one", { nodeName: "w1.lab.test" }), webPod("two", { nodeName: "p1" }), webService("two"));
    expect(await visit("one", "http://two.default.svc.cluster.local")).toBe("two");
    expect((await lab.kubectl("logs two")).stdout).toBe("started\n");
    await lab.kubectl("delete pods one two");
  }

  test("a cluster has a long-lived pod and a token Secret", async () => {
    await lab.addImage("caller-1", {}, { "/kubectl": join(kubernetesBin("v1.34.3"), "kubectl") });
    await deploy(spec({}));
    await lab.nodesReady(5);
    await launch(caller);
    const annotations = { "kubernetes.io/service-account.name": "default" };
    await lab.apply({
      apiVersion: "v1",
      kind: "Secret",
      type: "kubernetes.io/service-account-token",
      metadata: { name: "robot", annotations },
    });
    await lab.kubectl("create secret generic plans --from-literal=value=attack-at-dawn");
    await callerWorks();

    old.kubeconfig = lab.outputs().kubeconfig!;
    old.ca = await lab.node("w1").output("cat /etc/kubernetes/ca.crt");
    old.loginKey = hubFile("old-login", inState(/^tls_private_key.*_login-key_/).private_key_openssh!);
    const file = (name: string, text: string) => withCertificate(hubFile(name, `${text}\n`));
    const read = (node: string, command: string) => lab.node(node).output(`cd /etc/kubernetes/kubelet && ${command}`);
    old.logins = {
      admin: file("old-admin", adminLogin(old.kubeconfig)),
      kubelet: file("old-kubelet", await read("w1", "cat /var/lib/kubelet/pki/kubelet-client-current.pem")),
      joining: file("old-joining", await read("w1", "cat join.crt join.key")),
      "service account": withToken((await lab.kubectl("create token default --duration=2h")).stdout.trim()),
      "bootstrap token": withToken(await read("p1", "jq -r .users[0].user.token bootstrap-kubeconfig")),
    };
    for (const login of Object.values(old.logins)) expect(await apiStatus("/api", ...login)).toBe(200);
    expect(await refused(lab.plan, spec(ENDED))).toContain("A rotation takes two deploys");
  });

  test("the first deploy, killed twice, brings new keys, and the old ones still work", async () => {
    const [{ id }, worker] = [await membership("c1"), await poolWorker()];
    for (const name of THREE) await lab.node(name).exec("touch /var/same-machine");
    const output = await whileWriting(
      5,
      async () => {
        await killedAt(spec(OVERLAP), "trust", [
          /c1: starting etcd/,
          /c2: starting kube-apiserver/,
          /c2: starting the kubelet/,
        ]);
        expect(await refused(lab.plan, spec(ENDED))).toContain("A rotation takes two deploys");
        await killedAt(spec(OVERLAP), "sign", [
          /c1_new-key_\S+ Creating/,
          /c2_new-key_\S+ Creating/,
          /restarting the pods/,
          /w1: draining/,
        ]);
        return deploy(spec(OVERLAP));
      },
      old.kubeconfig,
    );
    expect(output).not.toContain("was built with other");
    expect(await membership("c1")).toEqual({ id, voters: THREE });
    for (const name of THREE) await lab.node(name).exec("test -e /var/same-machine");
    await lab.nodesReady(5);
    expect(await poolWorker()).not.toBe(worker);
    for (const name of ["w1", "p1"])
      expect(await lab.node(name).output("cat /etc/kubernetes/ca.crt")).not.toContain(old.ca);
    for (const name of ["admin", "kubelet", "service account"])
      expect(await apiStatus("/api", ...old.logins[name]!)).toBe(200);
    await callerWorks();
    expect((await lab.get<Pod>("pod caller")).status!.containerStatuses![0]!.restartCount).toBe(0);
    await podsWork();
    expect(await refused(lab.plan, spec({}))).toContain("A rotation takes two deploys");
  });

  test("a controller is rebuilt during the overlap, with a new host key, and signs with the new keys at once", async () => {
    const hostKey = () => lab.node("c3").output("ssh-keygen -yf /etc/ssh/ssh_host_squall_key");
    const [key, before] = [await hostKey(), await processes("c1")];
    controllers = ["c1", "c2", { name: "c3", generation: 1 }];
    const output = await whileWriting(5, () => deploy(spec(OVERLAP)));
    expect(await hostKey()).not.toBe(key);
    expect(output.match(/c3: starting kube-apiserver/g)).toHaveLength(1);
    expect(await restarted("c1", before)).toEqual([]);
    expect((await membership("c3")).voters).toEqual(THREE);
  });

  test("the second deploy names all that needs the old keys, and changes nothing", async () => {
    await lab.apply({ apiVersion: "v1", kind: "Node", metadata: { name: "made-elsewhere" } });
    const before = await processes("c1");
    const output = await refused(lab.deploy, spec(ENDED));
    expect(output).toContain("- Nodes: made-elsewhere. ");
    expect(output).toContain("- Pods: default/caller. ");
    expect(output).toContain("- Token Secrets: default/robot. ");
    expect(await restarted("c1", before)).toEqual([]);
    await callerWorks();
    expect((await lab.plan(spec(OVERLAP), { direct: true })).output).not.toMatch(/# tls_private_key\S+ will be/);
  });

  test("once those are renewed it ends the rotation, though it is killed, and every old key is refused", async () => {
    await lab.kubectl("delete node/made-elsewhere pod/caller");
    await lab.kubectl(["patch", "secret", "robot", "--type=json", '-p=[{"op":"remove","path":"/data/token"}]']);
    await launch(caller);
    const [worker, before] = [await poolWorker(), await processes("w1")];
    await whileWriting(5, async () => {
      await killedAt(spec(ENDED), "end", [
        /c1: starting etcd/,
        /c2: starting kube-apiserver/,
        /c3: starting kube-scheduler/,
      ]);
      await deploy(spec(ENDED));
    });
    expect(await poolWorker()).toBe(worker);
    expect(await restarted("w1", before)).toEqual([]);

    const statuses = await Promise.all(Object.values(old.logins).map((login) => apiStatus("/api", ...login)));
    expect(statuses).toEqual(statuses.map(() => 401));
    for (const node of ["c1", "w1"]) {
      const ask = ["curl", "-sk", ...old.logins.admin!, `https://${node}.lab.test:10250/pods`];
      await lab.until("the kubelet to refuse it", async () => (await lab.run(ask)).stdout === "Unauthorized", 70);
    }
    const newKey = hubFile("new-login", inState(/^tls_private_key.*_login-key-1_/).private_key_openssh!);
    for (const node of [...THREE, "w1"]) {
      expect([await logsIn(old.loginKey, node), await logsIn(newKey, node)]).toEqual([false, true]);
    }
    const left = await lab.kubectl("get configmaps --all-namespaces -ojsonpath={.items[*].data.*}");
    expect(left.stdout).not.toContain(old.ca.split("\n")[1]);

    const robot = atob((await lab.kubectl("get secret robot -ojsonpath={.data.token}")).stdout);
    expect(await apiStatus("/api", ...withToken(robot))).toBe(200);
    expect(await secretValue("plans")).toBe("attack-at-dawn");
    await callerWorks();
    await podsWork();
    expect((await lab.plan(spec(ENDED), { direct: true })).output).toContain("No changes.");
    expect(await refused(lab.plan, spec(OVERLAP))).toContain("A rotation takes two deploys");
  });
});

describe("a CA of the user's", () => {
  /** All have one name, which openssl encodes otherwise than Terraform would. */
  async function authority(name: string, constraints = "CA:TRUE") {
    const [key, crt] = [lab.statePath(`${name}.key`), lab.statePath(`${name}.crt`)];
    const request = `openssl req -x509 -newkey rsa:2048 -nodes -subj /O=Example/CN=Kubernetes -days 900 -keyout ${key} -out ${crt}`;
    await lab.run([
      ...request.split(" "),
      "-addext",
      `basicConstraints=critical,${constraints}`,
      "-addext",
      "keyUsage=keyCertSign",
    ]);
    variables[name] = readFileSync(key, "utf8");
    return { certificate: readFileSync(crt, "utf8"), privateKey: lab.variable(name) };
  }
  const variables: Record<string, string> = {};
  const spec = (certificates: object): lab.Spec => ({
    props: { os: "flatcar", workers: ["w1"], timeouts: TIMEOUTS, certificates },
    variables,
  });

  test("is rotated too, on Flatcar", async () => {
    await lab.reset();
    const [first, second] = [await authority("first"), await authority("second")];
    await deploy(spec({ clusterCa: first }));
    const kubeconfig = lab.outputs().kubeconfig!;
    const loginKey = hubFile("old-login", inState(/^tls_private_key.*_login-key_/).private_key_openssh!);
    await deploy(spec({ clusterCa: { ...second, previous: first }, keyGeneration: 1, trustPrevious: true }));
    await lab.kubectl("get nodes", { kubeconfig });
    await deploy(spec({ clusterCa: second, keyGeneration: 1 }));
    expect(await apiStatus("/api", ...withCertificate(hubFile("old-admin", adminLogin(kubeconfig))))).toBe(401);
    expect(await logsIn(loginKey, "c1")).toBe(false);
    await launch(webPod("one", { nodeName: "w1.lab.test" }));
    expect((await lab.kubectl("logs one")).stdout).toBe("started\n");
  });

  test("that may sign no other CA is refused before anything restarts, and the props can be put back", async () => {
    await lab.reset();
    const [narrow, next] = [await authority("narrow", "CA:TRUE,pathlen:0"), await authority("next")];
    await deploy(spec({ clusterCa: narrow }));
    const before = await processes("c1");
    const rotating = spec({ clusterCa: { ...next, previous: narrow }, keyGeneration: 1, trustPrevious: true });
    expect(await refused(lab.deploy, rotating)).toContain("the previous cluster CA has pathlen:0");
    expect(await restarted("c1", before)).toEqual([]);
    await deploy(spec({ clusterCa: narrow }));
    await lab.nodesReady(2);
  });
});
