import { stringify } from "yaml";
import { versionsFor } from "../../lib/kubernetes/versions";
import { clusterProps } from "../../test/lab/app/props";
import { API_HOST, machine } from "../../test/lab/harness/network";

export interface KubeadmCluster {
  readonly version: string;
  readonly kubeadmUrl: string;
  readonly token: string;
  readonly certificateKey: string;
}
type Role = "first" | "controller" | "worker";

export const CONFIG = "/etc/kubeadm/node.yaml";
export const CLUSTER_CONFIG = "/etc/kubeadm/cluster.yaml";
const apiVersion = "kubeadm.k8s.io/v1beta4";
const ENDPOINT = `${API_HOST}:6443`;
// The default is under /usr, which is read-only.
const VOLUME_PLUGINS = "/var/lib/kubelet/volumeplugins";

function clusterDocuments({ version }: KubeadmCluster): object[] {
  // What the lab needs of any kubelet and kube-proxy.
  const { kubelet, kubeProxy } = clusterProps(undefined, {});
  const pins = versionsFor(version)!;
  return [
    {
      apiVersion,
      kind: "ClusterConfiguration",
      kubernetesVersion: version,
      controlPlaneEndpoint: ENDPOINT,
      // Squall's keys are of this kind, and RSA's take longer to make.
      encryptionAlgorithm: "ECDSA-P256",
      networking: { podSubnet: "10.20.0.0/14", serviceSubnet: "10.3.0.0/16" },
      controllerManager: { extraArgs: [{ name: "flex-volume-plugin-dir", value: VOLUME_PLUGINS }] },
      // The lab has only the releases that Squall pins.
      etcd: { local: { imageTag: pins.etcd } },
      dns: { imageTag: pins.coreDns },
    },
    {
      apiVersion: "kubelet.config.k8s.io/v1beta1",
      kind: "KubeletConfiguration",
      volumePluginDir: VOLUME_PLUGINS,
      // The lab's nodes have swap.
      failSwapOn: false,
      ...kubelet.config,
    },
    { apiVersion: "kubeproxy.config.k8s.io/v1alpha1", kind: "KubeProxyConfiguration", ...kubeProxy.config },
  ];
}

function nodeDocuments(cluster: KubeadmCluster, name: string, role: Role): object[] {
  const { token, certificateKey } = cluster;
  const { ipv4 } = machine(name);
  const common = {
    apiVersion,
    skipPhases: ["preflight"],
    nodeRegistration: {
      name,
      criSocket: "unix:///run/containerd/containerd.sock",
      kubeletExtraArgs: [{ name: "node-ip", value: ipv4 }],
    },
  };
  const controlPlane = { certificateKey, localAPIEndpoint: { advertiseAddress: ipv4 } };
  if (role === "first") {
    const init = { ...common, ...controlPlane, kind: "InitConfiguration", bootstrapTokens: [{ token }] };
    return [init, ...clusterDocuments(cluster)];
  }
  const discovery = { bootstrapToken: { apiServerEndpoint: ENDPOINT, token, unsafeSkipCAVerification: true } };
  return [{ ...common, kind: "JoinConfiguration", discovery, ...(role === "controller" && { controlPlane }) }];
}

function prepareScript({ version, kubeadmUrl }: KubeadmCluster, role: Role): string {
  const cni = versionsFor(version)!.cniPlugins;
  const curl = "curl -fsS --retry 30 --retry-delay 1 --retry-all-errors -o /usr/local/bin";
  return `set -e
${curl}/kubelet https://dl.k8s.io/release/${version}/bin/linux/amd64/kubelet
${curl}/kubeadm ${kubeadmUrl}
chmod +x /usr/local/bin/kube{let,adm}
mkdir -p /opt/cni/bin
curl -fsS https://github.com/containernetworking/plugins/releases/download/${cni}/cni-plugins-linux-amd64-${cni}.tgz | tar -xzC /opt/cni/bin
${role === "worker" ? "" : `kubeadm config images pull --config=${CLUSTER_CONFIG}`}
`;
}

const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.k8s.io/pause:3.10.1"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
SystemdCgroup = true
`;

const PREPARE = `[Unit]
Wants=network-online.target containerd.service
After=network-online.target containerd.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/bin/bash /etc/kubeadm/prepare.sh
[Install]
WantedBy=multi-user.target
`;

// kubeadm starts it once it has written these files.
const KUBELET = `[Service]
EnvironmentFile=/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf
Restart=always
RestartSec=1
`;

/** The Ignition of a node that downloads at boot, and then waits for kubeadm to be run on it. */
export function kubeadmUserData(cluster: KubeadmCluster, name: string, role: Role): string {
  const yaml = (documents: object[]): string => documents.map((each) => stringify(each)).join("---\n");
  const files = {
    [CONFIG]: yaml(nodeDocuments(cluster, name, role)),
    [CLUSTER_CONFIG]: yaml(clusterDocuments(cluster)),
    "/etc/kubeadm/prepare.sh": prepareScript(cluster, role),
    "/etc/containerd/config.toml": CONTAINERD,
    "/etc/sysctl.d/90-kubernetes.conf": "net.ipv4.ip_forward=1\n",
  };
  return JSON.stringify({
    ignition: { version: "3.3.0" },
    storage: {
      files: Object.entries(files).map(([path, text]) => ({
        path,
        contents: { source: `data:;base64,${btoa(text)}` },
      })),
    },
    systemd: {
      units: [
        { name: "prepare.service", enabled: true, contents: PREPARE },
        { name: "kubelet.service", contents: KUBELET },
      ],
    },
  });
}
