import { localKubeconfig } from "../../kubernetes/kubeconfig";
import { toJson } from "../../terraform/text";
import { directoryOf } from "../components/paths";
import { signingFile, type StaticPod } from "../components/static-pod";
import { VOLUME_PLUGIN_DIRECTORY } from "../kubelet/configuration";
import type { Authority } from "../pki/authority";
import { controlPlaneImages } from "../registries/sources";
import { withSchedulerConfig } from "./scheduler-config";
import type { Secrets } from "./secrets";
import type { ControlPlaneSettings } from "./settings";

type OwnParts = Pick<StaticPod, "component" | "image" | "flags" | "options" | "files" | "leaves" | "cpu" | "mounts">;

function clientPod(name: string, port: number, server: string, secrets: Secrets, own: OwnParts): StaticPod {
  const directory = directoryOf(name);
  const kubeconfig = `${directory}/kubeconfig`;
  const files = { ca: `${directory}/ca.crt`, certificate: `${directory}/client.crt`, key: `${directory}/client.key` };
  return {
    ...own,
    name,
    command: name,
    flags: {
      kubeconfig,
      "authentication-kubeconfig": kubeconfig,
      "authorization-kubeconfig": kubeconfig,
      profiling: false,
      ...own.flags,
    },
    files: {
      "ca.crt": secrets.clusterCa.trusted,
      kubeconfig: toJson(localKubeconfig(server, files)),
      ...own.files,
    },
    probe: { scheme: "HTTPS", host: "127.0.0.1", port },
    livePath: "/healthz",
    readyPath: "/healthz",
    stopSeconds: 10,
  };
}

/** The controller manager exits unless a signer's file has one certificate, and takes one signer for all or one for each. */
function signers(directory: string, { clusterCa, kubeletCa }: Secrets): Pick<StaticPod, "flags" | "files"> {
  const files: Record<string, string> = {};
  const signer = (flag: string, ca: Authority, certificate: string, key: string): [string, string][] => {
    Object.assign(
      files,
      signingFile(certificate, ca.certificate, ca.previous?.certificate),
      signingFile(key, ca.privateKey, ca.previous?.privateKey),
    );
    return [
      [`cluster-signing${flag}-cert-file`, `${directory}/${certificate}`],
      [`cluster-signing${flag}-key-file`, `${directory}/${key}`],
    ];
  };
  const ofCluster = (flag: string): [string, string][] =>
    signer(flag, clusterCa, clusterCa.previous ? "signer.crt" : "ca.crt", "ca.key");
  const flags = kubeletCa
    ? [
        ...["-kube-apiserver-client", "-kubelet-client", "-legacy-unknown"].flatMap(ofCluster),
        ...signer("-kubelet-serving", kubeletCa, "kubelet-ca.crt", "kubelet-ca.key"),
      ]
    : ofCluster("");
  return { flags: Object.fromEntries(flags), files };
}

export function controllerManagerPod(settings: ControlPlaneSettings, secrets: Secrets, server: string): StaticPod {
  const directory = directoryOf("kube-controller-manager");
  const { chain, certificate, previous } = secrets.clusterCa;
  const roots = previous ? `${chain}\n${previous.chain}` : chain;
  const hasChain = roots !== certificate;
  const signing = signers(directory, secrets);
  return clientPod("kube-controller-manager", 10257, server, secrets, {
    component: "controllerManager",
    image: controlPlaneImages(settings).controllerManager,
    flags: {
      "cluster-name": settings.clusterName,
      "allocate-node-cidrs": true,
      "cluster-cidr": settings.podCidrs.join(),
      "service-cluster-ip-range": settings.serviceCidrs.join(),
      "cloud-provider": settings.platform.externalCloudProvider ? "external" : undefined,
      "client-ca-file": `${directory}/ca.crt`,
      "requestheader-client-ca-file": `${directory}/aggregation-ca.crt`,
      "root-ca-file": `${directory}/${hasChain ? "chain" : "ca"}.crt`,
      ...signing.flags,
      "service-account-private-key-file": `${directory}/service-account.key`,
      "use-service-account-credentials": true,
      controllers: "*,tokencleaner",
      "flex-volume-plugin-dir": VOLUME_PLUGIN_DIRECTORY,
    },
    options: settings.controllerManager,
    files: {
      ...(hasChain && { "chain.crt": roots }),
      ...signing.files,
      "aggregation-ca.crt": secrets.aggregationCa.trusted,
      ...signingFile(
        "service-account.key",
        secrets.serviceAccountKey.privateKeyPem,
        secrets.previousTokenKeys?.serviceAccountKey.privateKeyPem,
      ),
    },
    leaves: { client: secrets.controllerManager },
    mounts: [{ hostPath: VOLUME_PLUGIN_DIRECTORY }],
    cpu: "150m",
  });
}

export function schedulerPod(settings: ControlPlaneSettings, secrets: Secrets, server: string): StaticPod {
  return clientPod("kube-scheduler", 10259, server, secrets, {
    component: "scheduler",
    image: controlPlaneImages(settings).scheduler,
    flags: {},
    ...withSchedulerConfig(settings.scheduler),
    leaves: { client: secrets.scheduler },
    cpu: "100m",
  });
}
