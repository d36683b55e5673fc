// Workers that take a bundle: how many go down at once, how they join, and their serving certificates.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { askForCertificate, flat, hubFile, launch, processes, restarted, TIMEOUTS, webPod } from "./checks";
import * as lab from "./harness";

const FOUR = ["w1", "w2", "w3", "w4"];
let props: Record<string, unknown> = { kubernetesVersion: "v1.33.4", workers: FOUR, timeouts: TIMEOUTS };

async function deploy(change: object): Promise<string> {
  props = { ...props, ...change };
  return flat((await lab.deploy({ props }, { direct: true })).output);
}

async function loginOf(node: string, files: string): Promise<string[]> {
  const path = hubFile(`${node}.pem`, `${await lab.node(node).output(`cat ${files}`)}\n`);
  return [`--client-certificate=${path}`, `--client-key=${path}`];
}

test("an upgrade reaches workerConcurrency, and never passes it", async () => {
  await deploy({});
  // A budget holds each drain for its ten seconds.
  const pods = FOUR.map((name) => ({
    ...webPod(name, { nodeName: `${name}.lab.test` }),
    metadata: { name, labels: { app: "held" } },
  }));
  const spec = { minAvailable: 4, selector: { matchLabels: { app: "held" } } };
  await launch(...pods, { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "held" }, spec });
  let events: Promise<lab.Result> | undefined;
  props = { ...props, kubernetesVersion: "v1.34.3", workerConcurrency: 2 };
  // A watch sees every change, however brief. The API server has restarted by then.
  const onOutput = (output: string) =>
    void (
      /Installing RBAC/.test(output) &&
      (events ??= lab.kubectl(["get", "--raw", "/api/v1/nodes?watch=true&timeoutSeconds=60"]))
    );
  await lab.deploy({ props }, { direct: true, onOutput });

  const [down, drained, counts] = [new Set<string>(), new Set<string>(), [] as number[]];
  for (const line of (await events!).stdout.trim().split("\n")) {
    const { metadata, spec: node } = JSON.parse(line).object;
    if (node.unschedulable) for (const set of [down, drained]) set.add(metadata.name);
    else down.delete(metadata.name);
    counts.push(down.size);
  }
  expect([Math.max(...counts), drained.size, down.size]).toEqual([2, 4, 0]);
  await lab.kubectl("delete pdb/held");
});

test("verifyKubelets is turned on in one deploy, and logs work throughout", async () => {
  let isDeploying = true;
  const failures: string[] = [];
  const probing = (async () => {
    for (; isDeploying; await sleep(200)) {
      const { stdout, output } = await lab.kubectl("logs w2 --request-timeout=10s", { mayFail: true });
      if (stdout !== "started\n") failures.push(output.trim());
    }
  })();
  await deploy({ verifyKubelets: true, workerConcurrency: 4, join: "identity" }).finally(() => (isDeploying = false));
  await probing;
  process.stdout.write(`${[...new Set(failures)].join("\n")}\n`);
  // The only API server restarts, and so does the kubelet. Neither may ever lack a certificate or refuse one.
  expect(failures.filter((words) => /x509|tls:|certificate/.test(words))).toEqual([]);
  expect((await lab.kubectl("exec w3 -- echo ran")).stdout).toBe("ran\n");
  expect((await lab.kubectl("-n kube-system logs kube-scheduler-c1.lab.test --tail=1")).stdout).not.toBe("");
  expect((await lab.plan({ props }, { direct: true })).output).toContain("No changes.");
});

test("a kubelet gets a serving certificate for its own name and addresses alone", async () => {
  const login = await loginOf("w1", "/var/lib/kubelet/pki/kubelet-client-current.pem");
  const ask = (names: string) => askForCertificate(login, "w1.lab.test", names);
  const [own, other] = ["w1", "w2"].map((name) => lab.machine(name).ipv4);
  const answers = [`DNS:w1.lab.test,IP:${own}`, `IP:${own},IP:${other}`, "DNS:w2.lab.test", `DNS:${lab.API_HOST}`].map(
    ask,
  );
  expect(await Promise.all(answers)).toEqual(["issued", "pending", "pending", "pending"]);
});

test("the API server refuses a kubelet with another certificate", async () => {
  await lab.node("w4").exec(`cd /etc/kubernetes/kubelet && jq '.serverTLSBootstrap = false' config.json >new &&
    mv new config.json && systemctl restart kubelet`);
  await lab.until("logs to be refused", async () =>
    (await lab.kubectl("logs w4", { mayFail: true })).output.includes("x509"),
  );
});

test("a new worker joins by its own certificate, nothing restarts elsewhere, and a removed one cannot join", async () => {
  const [removed, before] = [await loginOf("w4", "/etc/kubernetes/kubelet/join.{crt,key}"), await processes("w1")];
  expect(await askForCertificate(removed, "w4.lab.test")).toBe("issued");
  expect(await askForCertificate(removed, "w1.lab.test")).toBe("pending");
  await lab.kubectl("delete pods --all --wait=false");
  const daemon = () => lab.node("c1").output("systemctl show --property=MainPID squall-step-down");
  await lab.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", lab.statePath("operator")]);
  const [key, daemonBefore] = [readFileSync(lab.statePath("operator.pub"), "utf8").trim(), await daemon()];
  const output = await deploy({ workers: ["w1", "w2", "w3", "w5"], sshAuthorizedKeys: [key] });
  expect(await lab.node("c1").output("cat ~core/.ssh/authorized_keys.d/squall")).toBe(key);
  expect(await daemon()).toBe(daemonBefore);
  // The twin of the wait finds it done.
  expect(output.match(/Waiting until the cluster is ready|the cluster is ready at|For a kubeconfig, run/g)).toEqual([
    "Waiting until the cluster is ready",
    "the cluster is ready at",
    "For a kubeconfig, run",
  ]);
  expect(output).not.toMatch(/c1: starting|Add-on/);
  expect(await restarted("w1", before)).toEqual([]);
  await launch(webPod("new", { nodeName: "w5.lab.test" }));
  expect((await lab.kubectl("logs new")).stdout).toBe("started\n");
  expect(await askForCertificate(removed, "w4.lab.test")).toBe("Forbidden");
});
