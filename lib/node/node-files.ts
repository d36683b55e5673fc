import type { NodePlatform } from "../features/basics/platform";
import { containerdFiles } from "../features/containerd/config";
import { backupConfig, backupServices } from "../features/etcd/backup";
import { etcdClusters } from "../features/etcd/pod";
import type { NodeRole } from "../features/kubelet/configuration";
import { kubeletService } from "../features/kubelet/files";
import { linkFiles } from "../features/networking/links";
import type { NetworkingSettings } from "../features/networking/settings";
import { systemFiles } from "../features/os/system";
import { updateServices } from "../features/os/updates";
import { registryFiles } from "../features/registries/files";
import { proxyEnvironment } from "../features/registries/proxy";
import { binaries, controlPlaneImages } from "../features/registries/sources";
import { type Components, iniFile, type NodeFile, nodeScript, SCRIPT_DIRECTORY } from "../files/files";
import type { ControllerJson, NodeJson } from "../files/node-json";
import { NODE_SCRIPTS } from "../files/scripts";
import { daemon, scriptCommand, type Services, timer, UNIT_DIRECTORY } from "../files/units";
import { toJson } from "../terraform/text";
import type { Blueprint } from "./blueprint";
import { joinFiles } from "./join-files";

function controllerConfig(settings: NetworkingSettings, platform: NodePlatform): ControllerJson {
  const { etcd, ...images } = controlPlaneImages(settings);
  const { kubectl, helm } = binaries(settings);
  const { leafValidityHours, renewBeforeHours, keyGeneration: generation, trustPrevious } = settings.certificates;
  return {
    binaries: { kubectl, helm },
    images: settings.etcd.external ? images : { ...images, etcd },
    etcd: Object.fromEntries(etcdClusters(settings).map(({ name, port }) => [name, port])),
    backup: backupConfig(settings, platform),
    keys: generation > 0 ? { generation, trustPrevious } : undefined,
    // At half the window, so that a deploy, which also renews the admin's certificate, comes first.
    renewal: { days: Math.ceil(leafValidityHours / 24), beforeSeconds: renewBeforeHours * 1800 },
  };
}

function nodeConfig(settings: NetworkingSettings, role: NodeRole, platform: NodePlatform): NodeJson {
  // No node reads the others, and a change to them would roll every pool.
  const { downloadSeconds, healthSeconds, drainSeconds } = settings.timeouts;
  return {
    role,
    apiEndpoint: settings.apiEndpoint,
    timeouts: { downloadSeconds, healthSeconds, drainSeconds },
    proxy: proxyEnvironment(settings),
    ...(role === "controller"
      ? controllerConfig(settings, platform)
      : { images: { pause: controlPlaneImages(settings).pause } }),
  };
}

/** Units stop in the reverse order of their start, so this one drains while the kubelet still runs. */
function leaveAtShutdown(settings: NetworkingSettings): Services {
  const unit = iniFile(`${UNIT_DIRECTORY}/squall-leave.service`, {
    Unit: { Description: "Drain at shutdown", After: "kubelet.service network-online.target" },
    Service: {
      RemainAfterExit: "yes",
      ExecStart: "/usr/bin/true",
      ExecStop: scriptCommand("leave"),
      TimeoutStopSec: settings.timeouts.drainSeconds + 60,
    },
    Install: { WantedBy: "multi-user.target" },
  });
  return { files: [unit], enable: ["squall-leave.service"] };
}

function services(settings: NetworkingSettings, role: NodeRole): Services[] {
  const everyMinute = { OnActiveSec: "1min", OnUnitInactiveSec: "1min" };
  if (role === "controller") {
    return [
      timer("renew", "Renew certificates", { OnBootSec: "10s", OnCalendar: "*:0/10", RandomizedDelaySec: "30s" }),
      timer("reap", "Delete the Nodes of vanished workers", everyMinute),
      daemon("step-down", "Step down when this controller is retired", 5),
      ...(settings.verifyKubelets ? [daemon("approve", "Approve the serving certificates of kubelets", 1)] : []),
      ...backupServices(settings),
    ];
  }
  const rejoin = timer("rejoin", "Register again", everyMinute);
  return role === "worker" ? [rejoin] : [rejoin, leaveAtShutdown(settings)];
}

/** The files that all nodes of a role have in common, and the units to enable besides containerd and the kubelet. */
export function commonFiles(
  blueprint: Omit<Blueprint, "scope">,
  role: NodeRole,
  platform: NodePlatform,
): { readonly components: Components; readonly enable: readonly string[] } {
  const { settings } = blueprint;
  const { identityScript, controllerServices } = platform;
  const units = [...services(settings, role), ...updateServices(settings)];
  if (role === "controller" && controllerServices) units.push(controllerServices);
  const base = [
    ...NODE_SCRIPTS[role].map(nodeScript),
    ...(platform.identityHasAddresses ? [] : [nodeScript("addresses")]),
    ...(identityScript ? [{ path: `${SCRIPT_DIRECTORY}/identity.sh`, content: identityScript }] : []),
    { path: `${SCRIPT_DIRECTORY}/node.json`, content: toJson(nodeConfig(settings, role, platform)) },
    ...units.flatMap(({ files }) => files),
    ...systemFiles(settings, linkFiles(settings)),
    ...joinFiles(blueprint, role, platform),
  ];
  return {
    components: {
      base,
      containerd: containerdFiles(settings),
      registries: registryFiles(settings),
      kubelet: kubeletService(settings, platform),
    },
    enable: units.flatMap(({ enable }) => enable),
  };
}

/** What a snippet may not write, besides the files of a machine's own first boot. */
export function reserved(files: readonly NodeFile[]): { reservedPaths: string[]; reservedUnits: string[] } {
  const paths = files.map(({ path }) => path);
  const directories = ["kubelet/", "squall/", "etcd/", "etcd-events/"];
  const pods = ["kube-apiserver/", "kube-controller-manager/", "kube-scheduler/"];
  return {
    reservedPaths: [
      ...[`${SCRIPT_DIRECTORY}/`, "/var/lib/squall/"],
      ...[...directories, ...pods].map((path) => `/etc/kubernetes/${path}`),
      ...paths,
    ],
    reservedUnits: paths.flatMap((path) => /^\/etc\/systemd\/system\/([^/]+)$/.exec(path)?.[1] ?? []),
  };
}
