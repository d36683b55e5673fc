// The yardstick: kubeadm on the lab's nodes and images, driven as fast as it allows.
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { App, TerraformStack } from "cdktf";
import { Bootstrap } from "../../lib";
import { flannelObjects } from "../../lib/features/networking/flannel";
import * as lab from "../../test/lab/harness";
import { kubernetesBin, type KubernetesVersion } from "../../test/support/tools";
import { CLUSTER_CONFIG, CONFIG, kubeadmUserData } from "./kubeadm-node";

// kubeadm knows no migration for the CoreDNS that Squall pins, which does not change anyway.
const SKIPPED = "preflight,addon/coredns";

/** The same objects that Squall installs. */
function flannel(kubernetesVersion: string): object[] {
  const props = { clusterName: "lab", kubernetesVersion, k8sDomainName: lab.API_HOST, networking: "flannel" } as const;
  return flannelObjects(new Bootstrap(new TerraformStack(new App(), "lab"), "bootstrap", props).settings);
}

function serveKubeadm(version: KubernetesVersion): string {
  return lab.serve(`https://files.lab.test/${version}/kubeadm`, readFileSync(join(kubernetesBin(version), "kubeadm")));
}

const on = (name: string, script: string): Promise<lab.Result> => lab.node(name).exec(script, { timeoutSeconds: 600 });

/** Makes a cluster, and leaves its kubeconfig where the lab's kubectl reads it. */
export async function kubeadmCluster(
  version: KubernetesVersion,
  controllers: readonly string[],
  workers: readonly string[],
): Promise<void> {
  const cluster = {
    version,
    kubeadmUrl: serveKubeadm(version),
    token: `${randomBytes(3).toString("hex")}.${randomBytes(8).toString("hex")}`,
    certificateKey: randomBytes(32).toString("hex"),
  };
  const network = flannel(version);
  const [first = "", ...others] = [...controllers, ...workers];

  // All machines boot, download and pull at once, and the first does not wait for the others.
  const prepare = async (name: string): Promise<void> => {
    const role = name === first ? "first" : controllers.includes(name) ? "controller" : "worker";
    await lab.node(name).create(kubeadmUserData(cluster, name, role), { cni: "none" });
    await lab.until(`${name} to download`, () => lab.node(name).exec("systemctl start prepare.service"));
  };
  const initialized = prepare(first).then(() => on(first, `kubeadm init --upload-certs --config=${CONFIG}`));
  await Promise.all([
    initialized.then(async () => {
      writeFileSync(lab.statePath("kubeconfig"), await lab.node(first).output("cat /etc/kubernetes/admin.conf"));
      await lab.until("flannel to be applied", () => lab.apply(...network).then(() => true));
    }),
    ...others.map(async (name) => {
      await Promise.all([prepare(name), initialized]);
      await on(name, `kubeadm join --config=${CONFIG}`);
    }),
  ]);
}

/** Upgrades that cluster as upstream's manual does, and returns the seconds until kube-proxy has rolled out. */
export async function kubeadmUpgrade(
  version: KubernetesVersion,
  controllers: readonly string[],
  workers: readonly string[],
): Promise<number> {
  const kubeadmUrl = serveKubeadm(version);
  const started = performance.now();
  const download = (name: string): string => `cd /usr/local/bin
    curl -fsS -o kubeadm ${kubeadmUrl}
    curl -fsS -o kubelet.new https://dl.k8s.io/release/${version}/bin/linux/amd64/kubelet
    chmod +x kubelet.new
    sed -i 's/^kubernetesVersion: .*/kubernetesVersion: ${version}/' ${CLUSTER_CONFIG}
    ${controllers.includes(name) ? `kubeadm config images pull --config=${CLUSTER_CONFIG}` : ""}`;
  await Promise.all([...controllers, ...workers].map((name) => on(name, download(name))));
  for (const name of [...controllers, ...workers]) {
    const isWorker = workers.includes(name);
    await on(
      name,
      `kubeadm upgrade ${name === controllers[0] ? `apply ${version} --yes` : "node"} --skip-phases=${SKIPPED}`,
    );
    if (isWorker) await lab.kubectl(`drain ${name} --ignore-daemonsets`);
    await on(name, "mv /usr/local/bin/kubelet{.new,} && systemctl restart kubelet");
    if (isWorker) await lab.kubectl(`uncordon ${name}`);
  }
  await lab.kubectl("--namespace=kube-system rollout status daemonset/kube-proxy --timeout=300s");
  return (performance.now() - started) / 1000;
}
