import { minorOf } from "../../kubernetes/versions";
import { toJson } from "../../terraform/text";
import { hostPort } from "../../validation/addresses";
import { lastValue } from "../components/flags";
import { seconds } from "../components/formats";
import { directoryOf } from "../components/paths";
import { NODE_ADDRESS, signingFile, type StaticPod } from "../components/static-pod";
import { EVENTS_ETCD, MAIN_ETCD } from "../etcd/pod";
import { controlPlaneImages } from "../registries/sources";
import { admissionFlags } from "./admission";
import { auditLog, auditMounts } from "./audit";
import { encryptionFiles } from "./encryption";
import { jwksUri } from "./issuer";
import { jwtAuthenticators } from "./join";
import { issuerProxy } from "./oidc-proxy";
import { AGGREGATION_CLIENT, type Secrets, tokenSigner, validTokenKeys } from "./secrets";
import { type ControlPlaneSettings, defaultIssuer } from "./settings";

const DIRECTORY = directoryOf("kube-apiserver");

/** The one address that API servers listen on, if not on all. `host` is the controller's own. */
function boundHost(settings: ControlPlaneSettings, host: string): string | undefined {
  const { bindAddress = "::" } = settings.apiServer;
  if (bindAddress === "node") return host;
  return ["0.0.0.0", "::"].includes(bindAddress) ? undefined : bindAddress;
}

/** Where a controller's clients find its own API server. */
export function localApiServer(settings: ControlPlaneSettings, host: string): string {
  return `https://${hostPort(boundHost(settings, host) ?? "127.0.0.1", 6443)}`;
}

function authentication(settings: ControlPlaneSettings): object {
  return {
    apiVersion: `apiserver.config.k8s.io/${minorOf(settings.kubernetesVersion) === "1.33" ? "v1beta1" : "v1"}`,
    kind: "AuthenticationConfiguration",
    anonymous: { enabled: true, conditions: ["/healthz", "/livez", "/readyz"].map((path) => ({ path })) },
    jwt: jwtAuthenticators(settings),
  };
}

function storage({ etcd }: ControlPlaneSettings, secrets: Secrets): Pick<StaticPod, "flags" | "files" | "leaves"> {
  const flags = {
    "etcd-servers": etcd.external?.endpoints.join() ?? `https://127.0.0.1:${MAIN_ETCD.port}`,
    "etcd-servers-overrides": etcd.separateEvents ? `/events#https://127.0.0.1:${EVENTS_ETCD.port}` : undefined,
    "etcd-cafile": `${DIRECTORY}/etcd-ca.crt`,
    "etcd-certfile": `${DIRECTORY}/etcd-client.crt`,
    "etcd-keyfile": `${DIRECTORY}/etcd-client.key`,
  };
  if (secrets.etcd) {
    return {
      flags,
      files: { "etcd-ca.crt": secrets.etcd.ca.trusted },
      leaves: { "etcd-client": secrets.etcd.apiServer },
    };
  }
  const { ca, clientCertificate, clientKey } = etcd.external!;
  return {
    flags,
    files: { "etcd-ca.crt": ca, "etcd-client.crt": clientCertificate, "etcd-client.key": clientKey },
    leaves: {},
  };
}

export function apiServerPod(settings: ControlPlaneSettings, secrets: Secrets): StaticPod {
  const { audit: auditOptions, bindAddress, extraArgs } = settings.apiServer;
  const audit = auditOptions ? auditLog(auditOptions === true ? {} : auditOptions) : undefined;
  const etcd = storage(settings, secrets);
  const issuers = [...new Set([settings.serviceAccountIssuer, defaultIssuer(settings)])];
  const delay = settings.platform.balancerDelaySeconds;
  return {
    name: "kube-apiserver",
    component: "apiServer",
    image: controlPlaneImages(settings).apiServer,
    command: "kube-apiserver",
    flags: {
      "advertise-address": NODE_ADDRESS,
      "bind-address": bindAddress === "node" ? NODE_ADDRESS : bindAddress,
      "secure-port": 6443,
      "tls-cert-file": `${DIRECTORY}/serving.crt`,
      "tls-private-key-file": `${DIRECTORY}/serving.key`,
      "client-ca-file": `${DIRECTORY}/ca.crt`,
      "authentication-config": `${DIRECTORY}/authentication.json`,
      "enable-bootstrap-token-auth": true,
      "authorization-mode": "Node,RBAC",
      "allow-privileged": true,
      profiling: false,
      "encryption-provider-config": `${DIRECTORY}/encryption.json`,
      "kubelet-client-certificate": `${DIRECTORY}/kubelet-client.crt`,
      "kubelet-client-key": `${DIRECTORY}/kubelet-client.key`,
      "kubelet-certificate-authority": secrets.kubeletCa && `${DIRECTORY}/kubelet-ca.crt`,
      "kubelet-preferred-address-types": "InternalIP,ExternalIP,Hostname",
      "proxy-client-cert-file": `${DIRECTORY}/aggregation-client.crt`,
      "proxy-client-key-file": `${DIRECTORY}/aggregation-client.key`,
      "requestheader-client-ca-file": `${DIRECTORY}/aggregation-ca.crt`,
      "requestheader-allowed-names": AGGREGATION_CLIENT,
      "requestheader-username-headers": "X-Remote-User",
      "requestheader-group-headers": "X-Remote-Group",
      "requestheader-extra-headers-prefix": "X-Remote-Extra-",
      "service-account-issuer": issuers,
      "api-audiences": issuers.join(),
      "service-account-jwks-uri": jwksUri(settings.serviceAccountIssuer),
      "service-account-key-file": `${DIRECTORY}/service-account.pub`,
      "service-account-signing-key-file": `${DIRECTORY}/service-account.key`,
      "service-cluster-ip-range": settings.serviceCidrs.join(),
      // It goes on serving until the balancer has seen that it is not ready, then sends its clients elsewhere.
      "shutdown-delay-duration": `${delay}s`,
      "shutdown-send-retry-after": true,
      "shutdown-watch-termination-grace-period": "1s",
      ...etcd.flags,
      ...audit?.flags,
    },
    options: { ...settings.apiServer, extraArgs: { ...extraArgs, ...admissionFlags(extraArgs) } },
    environment: issuerProxy(settings),
    files: {
      "ca.crt": secrets.clusterCa.trusted,
      "aggregation-ca.crt": secrets.aggregationCa.trusted,
      ...(secrets.kubeletCa && { "kubelet-ca.crt": secrets.kubeletCa.trusted }),
      "service-account.pub": validTokenKeys(secrets)
        .map(({ serviceAccountKey, rsaTokenKey }) => serviceAccountKey.publicKeyPem + (rsaTokenKey?.publicKeyPem ?? ""))
        .join(""),
      ...signingFile(
        "service-account.key",
        tokenSigner(secrets).privateKeyPem,
        secrets.previousTokenKeys && tokenSigner(secrets.previousTokenKeys).privateKeyPem,
      ),
      "authentication.json": toJson(authentication(settings)),
      ...encryptionFiles(secrets.encryptionKeys, settings.etcd.restore?.encryptionKeys),
      ...etcd.files,
      ...audit?.files,
    },
    leaves: {
      serving: secrets.apiServer,
      "kubelet-client": secrets.kubeletClient,
      "aggregation-client": secrets.aggregationClient,
      ...etcd.leaves,
    },
    mounts: auditMounts(settings.apiServer),
    // A probe without a host goes to the node's address.
    probe: { scheme: "HTTPS", port: 6443, host: boundHost(settings, "") || undefined },
    livePath: "/livez?exclude=etcd",
    readyPath: "/readyz",
    cpu: "200m",
    // The binary carries this capability, and cannot be started without it.
    capabilities: ["NET_BIND_SERVICE"],
    stopSeconds: Math.max(delay, Math.ceil(seconds(lastValue(extraArgs?.["shutdown-delay-duration"]))) || 0) + 30,
  };
}
