import { ownContainerdFiles } from "../features/containerd/machine";
import { localApiServer } from "../features/control-plane/api-server";
import { joinGroup } from "../features/control-plane/join";
import { type Controller, controlPlane, etcdMembers } from "../features/control-plane/pods";
import { restoreWord } from "../features/etcd/snapshot-source";
import { CA_PATH } from "../features/kubelet/configuration";
import { identityFile } from "../features/kubelet/files";
import { checkedOptionFiles } from "../features/kubelet/node-options";
import { keyLabel, ofGeneration } from "../features/pki/rotation";
import { type Components, type NodeFile, SCRIPT_DIRECTORY } from "../files/files";
import { snippetConfigs } from "../ignition/admit";
import type { ControllerBalancer, ControllerMachineJson, MachineJson } from "../files/node-json";
import { localKubeconfig } from "../kubernetes/kubeconfig";
import { JOIN_FILES } from "../node/join-files";
import { named, toJson } from "../terraform/text";
import { hostPort } from "../validation/addresses";
import type { Host } from "./host";
import { type Lines, packComponents, type Part } from "./payload";
import { shortHash } from "./step";

const KUBELET_CERTIFICATE = "/var/lib/kubelet/pki/kubelet-client-current.pem";

/** A machine with its bundle. */
export interface Member {
  readonly host: Host;
  readonly parts: readonly Part[];
  /** All of those under one name, since every step has them. */
  readonly bundle: readonly Lines[];
  /** Its steps run when it or its bundle is another, and after a restore. */
  readonly triggers: string;
}

function machineFile(machine: MachineJson): NodeFile {
  return { path: `${SCRIPT_DIRECTORY}/machine.json`, content: toJson(machine) };
}

function member(host: Host, own: readonly Components[], more: readonly Part[] = []): Member {
  const { fleet, node = {}, snippets, snippetsProp } = host.props;
  const { addresses, nodeName = host.props.nodeName } = host.machine;
  const { settings } = fleet.blueprint;
  const ours = { "squall/machine": host.name, "squall/instance": host.instance, ...keyLabel(settings) };
  const nodeLabels = { ...node.nodeLabels, ...ours };
  const schedulable = settings.schedulableControllers;
  const identity = identityFile(fleet.role, { ...node, nodeLabels, nodeName, addresses, schedulable });
  const { role, paths } = fleet;
  const options = node.kubelet ? checkedOptionFiles(host, settings, { role, paths, kubelet: node.kubelet }) : [];
  const containerd = ownContainerdFiles(host, settings, node.containerd, snippetConfigs(host, snippets, snippetsProp));
  const parts = [
    ...fleet.parts.filter(({ component }) => component !== "containerd" || containerd.length === 0),
    ...(node.kubelet ? [] : fleet.kubeletParts),
    ...packComponents(
      host,
      "bundle",
      { kubelet: [identity, ...options] },
      containerd.length > 0 ? { containerd } : {},
      ...own,
    ),
    ...more,
  ];
  const triggers = [host.machine.id, restoreWord(settings.etcd.restore), ...parts.map((part) => part.fingerprint)];
  return {
    host,
    parts,
    bundle: [{ lines: named(host, "bundle", parts.map(({ lines }) => lines).join("")) }],
    triggers: named(host, "triggers", shortHash(triggers)),
  };
}

/** With `join: "identity"`, the group of a worker's certificate. One of the previous CA is in another. */
export function workerGroup({ instance, props }: Host): string {
  return joinGroup(ofGeneration(instance, props.fleet.blueprint.settings.certificates.keyGeneration));
}

function joinCertificate(host: Host): NodeFile[] {
  const { settings, secrets } = host.props.fleet.blueprint;
  if (settings.join !== "identity") return [];
  const { certificate, privateKey } = secrets.clusterCa.issue(host, "join-login", {
    commonName: `system:node:${host.props.nodeName}`,
    organization: workerGroup(host),
    uses: ["client_auth"],
    lasting: true,
  });
  return [
    { path: JOIN_FILES.certificate, content: certificate },
    { path: JOIN_FILES.key, content: privateKey },
  ];
}

export function workerMember(host: Host): Member {
  const { kubeletCa } = host.props.fleet.blueprint.secrets;
  const kubelet = kubeletCa ? [{ path: "/etc/kubernetes/kubelet/serving-ca.crt", content: kubeletCa.certificate }] : [];
  return member(host, [{ base: [machineFile({ name: host.name }), ...joinCertificate(host)], kubelet }]);
}

function asController({ name, machine: { addresses, sshHost } }: Host): Controller {
  return { name, addresses, host: addresses[0] ?? sshHost };
}

/** Whether this deploy logs in to a controller. */
export function isReachable({ name, props }: Host): boolean {
  return !props.fleet.blueprint.settings.unreachableControllers.includes(name);
}

export function controllerMembers(controllers: readonly Host[], balancer?: ControllerBalancer): Member[] {
  const pods: Record<string, Part[]> = {};
  return controllers.map((host) => controllerMember(host, controllers, pods, balancer));
}

/** `pods` holds the control plane for each address of a local API server, so that controllers share it where they can. */
function controllerMember(
  host: Host,
  controllers: readonly Host[],
  pods: Record<string, Part[]>,
  balancer?: ControllerBalancer,
): Member {
  const { settings, secrets } = host.props.fleet.blueprint;
  const controller = asController(host);
  const apiServer = localApiServer(settings, controller.host);
  // As the start of a URL, to which the scripts add a port.
  const url = ({ host: address }: Controller): string => `https://${hostPort(address, 0).slice(0, -1)}`;
  const reachable = controllers.filter(isReachable);
  const peers = reachable.filter((other) => other !== host).map(asController);
  const machine: ControllerMachineJson = {
    name: host.name,
    first: host === reachable[0],
    index: controllers.indexOf(host),
    apiServer,
    url: url(controller),
    peers: peers.map(url),
    names: reachable.map(({ name }) => name),
    unreachable: settings.unreachableControllers,
    schedulable: settings.schedulableControllers,
    balancer,
  };
  const kubeconfig = localKubeconfig(apiServer, {
    ca: CA_PATH,
    certificate: KUBELET_CERTIFICATE,
    key: KUBELET_CERTIFICATE,
  });
  const own = {
    base: [machineFile(machine)],
    kubelet: [{ path: "/etc/kubernetes/kubelet/kubeconfig", content: toJson(kubeconfig) }],
  };
  pods[apiServer] ??= packComponents(host, "control-plane", controlPlane(settings, secrets, apiServer));
  return member(host, [etcdMembers(host, settings, secrets, controller), own], pods[apiServer]);
}
