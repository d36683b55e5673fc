import type { Container } from "kubernetes-types/core/v1";
import { configMap, fieldEnv, identity } from "../../kubernetes/objects";
import { PORTS } from "../../kubernetes/ports";
import { isIpv6 } from "../../validation/addresses";
import { imageRef } from "../registries/sources";
import { nodeAgent } from "./node-agent";
import type { NetworkingSettings } from "./settings";

const NAME = "flannel";
const CONFIG_DIRECTORY = "/etc/kube-flannel";
const HEALTH = { host: "127.0.0.1", port: 8471 };

const CNI_CONFIG = {
  name: "cbr0",
  cniVersion: "0.3.1",
  plugins: [
    // A Node that registers again, as after a restore, may get another range than its bridge has.
    { type: "flannel", delegate: { hairpinMode: true, isDefaultGateway: true, forceAddress: true } },
    { type: "portmap", capabilities: { portMappings: true } },
  ],
};

const SUBNET_FILE = "/run/flannel/subnet.env";

/**
 * The CNI config makes a Node Ready, so it comes only once flanneld has a range. A pod that started sooner would fail, and
 * wait ten seconds or more for its next try. The hook gives up, since a container shows no logs while it runs.
 */
const INSTALL_CONFIG = [
  `for try in $(seq 150); do [ -s ${SUBNET_FILE} ] && break; sleep 0.2; done`,
  `[ -s ${SUBNET_FILE} ] && /opt/bin/install-conf ${CONFIG_DIRECTORY}/cni-conf.json /host/net.d/10-flannel.conflist`,
].join("; ");

function networkConfig(settings: NetworkingSettings): object {
  const ipv4 = settings.podCidrs.find((cidr) => !isIpv6(cidr));
  const ipv6 = settings.podCidrs.find(isIpv6);
  // flannel takes off the 50 bytes of a tunnel over IPv4, but one over IPv6 needs 70.
  const mtu = (settings.flannel?.mtu ?? settings.platform.mtu) - (ipv6 ? 20 : 0);
  return {
    EnableIPv4: ipv4 !== undefined,
    EnableIPv6: ipv6 !== undefined,
    Network: ipv4,
    IPv6Network: ipv6,
    Backend: { Type: "vxlan", Port: PORTS.vxlan, MTU: mtu },
  };
}

/** Left to itself, flannel takes the interface of the default route, which on some clouds is the public one. */
function interfaceArgs(settings: NetworkingSettings): string[] {
  const name = settings.flannel?.interface;
  if (name !== undefined) return [`--iface=${name}`];
  // In a dual-stack cluster, flannel finds an interface by an IPv6 address only through --public-ipv6.
  return ["--iface=$(NODE_IP)", ...(settings.ipFamilies[0] === "IPv6" ? ["--public-ipv6=$(NODE_IP)"] : [])];
}

function containers(settings: NetworkingSettings): { initContainers: Container[]; containers: Container[] } {
  const { versions } = settings;
  const image = imageRef(settings, "ghcr.io/flannel-io/flannel", versions.flannel);
  // SELinux keeps a confined container from the host's directories and modules.
  const securityContext = { privileged: true };
  const config = { name: "config", mountPath: CONFIG_DIRECTORY, readOnly: true };
  return {
    initContainers: [
      {
        name: "plugin",
        image: imageRef(settings, "ghcr.io/flannel-io/flannel-cni-plugin", versions.flannelCniPlugin),
        command: ["cp", "-f", "/flannel", "/host/bin/flannel"],
        securityContext,
        volumeMounts: [{ name: "cni-bin", mountPath: "/host/bin" }],
      },
    ],
    containers: [
      {
        name: NAME,
        image,
        command: [
          "/opt/bin/flanneld",
          "--kube-subnet-mgr",
          "--ip-masq",
          `--healthz-ip=${HEALTH.host}`,
          `--healthz-port=${HEALTH.port}`,
          ...interfaceArgs(settings),
        ],
        env: [fieldEnv("NODE_NAME", "spec.nodeName"), fieldEnv("NODE_IP", "status.hostIP")],
        readinessProbe: { httpGet: { ...HEALTH, path: "/readyz" }, periodSeconds: 2 },
        lifecycle: {
          postStart: { exec: { command: ["sh", "-c", INSTALL_CONFIG] } },
          // Until the next flanneld has read its Node's range, no pod may get an address from the last one.
          preStop: { exec: { command: ["rm", "-f", SUBNET_FILE] } },
        },
        resources: { requests: { cpu: "50m", memory: "50Mi" } },
        securityContext,
        volumeMounts: [
          config,
          { name: "cni-config", mountPath: "/host/net.d" },
          { name: "run", mountPath: "/run/flannel" },
          { name: "xtables-lock", mountPath: "/run/xtables.lock" },
        ],
      },
    ],
  };
}

export function flannelObjects(settings: NetworkingSettings): object[] {
  const config = configMap(NAME, {
    "cni-conf.json": JSON.stringify(CNI_CONFIG, undefined, 2),
    "net-conf.json": JSON.stringify(networkConfig(settings), undefined, 2),
  });
  const daemonSet = nodeAgent(settings, NAME, config, {
    ...containers(settings),
    volumes: [
      { name: "config", configMap: { name: NAME } },
      { name: "cni-bin", hostPath: { path: "/opt/cni/bin", type: "DirectoryOrCreate" } },
      { name: "cni-config", hostPath: { path: "/etc/cni/net.d", type: "DirectoryOrCreate" } },
      { name: "run", hostPath: { path: "/run/flannel", type: "DirectoryOrCreate" } },
      { name: "xtables-lock", hostPath: { path: "/run/xtables.lock", type: "FileOrCreate" } },
    ],
  });
  const rules = [
    { apiGroups: [""], resources: ["nodes"], verbs: ["get", "list", "watch"] },
    { apiGroups: [""], resources: ["nodes/status"], verbs: ["patch"] },
  ];
  return [...identity(NAME, rules), config, daemonSet];
}
