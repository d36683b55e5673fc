// What becomes of a user's value, for every flag and field that Squall sets, and for those that would undo one of them.
import { isOff, isOn, words } from "./formats";
import { merge, refuse, refuseIf, replace, type Treatment, warnIf } from "./treatment";

export const NODE_CA = "/etc/kubernetes/ca.crt";
export const PROXY_KUBECONFIG = "/var/lib/kube-proxy/kubeconfig";

const isNot = (ours: string) => (value: string) => value !== ours;

/** The user's words lead, since the first that fits counts. */
function union(ours: string, theirs: string): string {
  return [...new Set([...words(theirs), ...words(ours)])].join();
}

/** A list that names the signer of kubelets' certificates is a whole one, to which `*` would add all the others. */
function controllers(ours: string, theirs: string): string {
  const isWhole = words(theirs).some((name) =>
    /^(csrsigning|certificatesigningrequest-signing-controller)$/.test(name),
  );
  return union(isWhole ? ours.replace("*,", "") : ours, theirs);
}

const OWN_CA = "use certificates.clusterCa for a CA of your own";
const GATES = refuse("feature-gates", "use featureGates");
const SERVICE_RANGE = refuse("service-cluster-ip-range", "use serviceCidr");
const CLIENT = refuse("kubeconfig authentication-kubeconfig authorization-kubeconfig master secure-port bind-address");
const PROFILING = replace(
  "profiling",
  warnIf((value) => !isOff(value), "it then serves profiles of its memory, so leave it out once you have yours"),
);

const ANONYMOUS = warnIf(isOn, "the kubelet then takes requests without a login, so leave it out");
const NO_TOKENS = warnIf(isOff, "metrics-server and Prometheus can then not log in to the kubelet, so leave it out");
const ANYONE = warnIf(
  (mode) => mode === "AlwaysAllow",
  "any pod's token can then run commands in every container of the node, so leave it out",
);
const READ_ONLY_PORT = warnIf((port) => Number(port) !== 0, "anyone can list the node's pods there, so leave it out");
const NO_RENEWAL = warnIf(isOff, "the node then drops out when its certificate expires, so leave it out");
const CGROUPS = warnIf((driver) => driver === "cgroupfs", "containerd is set up for systemd, so leave it out");

export const TREATMENTS = {
  apiServer: [
    merge("enable-admission-plugins disable-admission-plugins admission-control"),
    merge("api-audiences requestheader-username-headers requestheader-group-headers", union),
    merge("requestheader-extra-headers-prefix", union),
    merge(
      "requestheader-allowed-names",
      (ours, theirs) => theirs && union(ours, theirs),
      warnIf((names) => names === "", "any certificate of the aggregation CA can then act as any user, so name yours"),
    ),
    replace(
      "authorization-mode",
      refuseIf(
        (modes) => !words(modes).includes("Node") || !words(modes).includes("RBAC"),
        'include Node and RBAC, as in "Node,RBAC,Webhook"',
      ),
    ),
    replace(
      "authorization-mode",
      warnIf((modes) => words(modes).includes("AlwaysAllow"), "every login then has all rights, so drop AlwaysAllow"),
    ),
    replace(
      "enable-bootstrap-token-auth",
      refuseIf((value) => !isOn(value), "workers join with a bootstrap token, so leave it out"),
    ),
    replace(
      "allow-privileged",
      refuseIf((value) => !isOn(value), "the pod network needs privileged pods, so leave it out"),
    ),
    PROFILING,
    replace("audit-policy-file audit-log-path audit-log-maxsize audit-log-maxbackup audit-log-maxage"),
    replace("shutdown-delay-duration shutdown-send-retry-after shutdown-watch-termination-grace-period"),
    replace("kubelet-certificate-authority kubelet-preferred-address-types service-account-jwks-uri"),
    GATES,
    SERVICE_RANGE,
    refuse("secure-port advertise-address kubelet-client-certificate kubelet-client-key"),
    refuse("service-account-key-file service-account-signing-key-file service-account-signing-endpoint"),
    refuse("bind-address", "use apiServer.bindAddress"),
    refuse("etcd-servers etcd-cafile etcd-certfile etcd-keyfile", "use etcd.external"),
    refuse("etcd-servers-overrides", "use etcd.separateEvents"),
    refuse("client-ca-file", OWN_CA),
    refuse(
      "tls-cert-file tls-private-key-file",
      "use apiServer.extraSans, or the flag tls-sni-cert-key for another certificate",
    ),
    refuse(
      "requestheader-client-ca-file proxy-client-cert-file proxy-client-key-file",
      "use certificates.aggregationCa",
    ),
    refuse(
      "encryption-provider-config",
      "Secrets are encrypted already; use encryptionKeyGeneration to change the key",
    ),
    refuse("anonymous-auth", "leave it out: anonymous clients reach only the health checks"),
    refuse("authentication-config oidc-*", "use apiServer.oidc"),
    refuse("authorization-config", "use the flag authorization-mode, with Node and RBAC"),
    refuse("service-account-issuer", "use serviceAccountIssuer"),
  ],

  controllerManager: [
    merge(
      "controllers",
      controllers,
      warnIf(
        (names) => words(names).some((name) => /^-(csr|certificatesigningrequest-)(approving|signing)/.test(name)),
        "workers then get no certificate unless another program gives them one, so leave those controllers on",
      ),
    ),
    PROFILING,
    replace("allocate-node-cidrs cluster-name cloud-provider flex-volume-plugin-dir requestheader-client-ca-file"),
    GATES,
    SERVICE_RANGE,
    CLIENT,
    refuse("service-account-private-key-file use-service-account-credentials"),
    refuse("cluster-cidr", "use podCidr"),
    refuse("root-ca-file client-ca-file cluster-signing-*-file", OWN_CA),
  ],

  scheduler: [merge("config"), PROFILING, GATES, CLIENT],

  etcd: [
    replace("snapshot-count"),
    GATES,
    refuse("name data-dir wal-dir config-file initial-cluster* initial-advertise* listen-* advertise-* discovery*"),
    refuse(
      "cert-file key-file client-cert-file client-key-file trusted-ca-file client-cert-auth auto-tls " +
        "peer-cert-file peer-key-file peer-client-cert-file peer-client-key-file peer-trusted-ca-file " +
        "peer-client-cert-auth peer-auto-tls",
      "use certificates.etcdCa for a CA of your own",
    ),
    refuse("force-new-cluster", "use etcd.restore"),
  ],

  kubelet: [
    replace("anonymous-auth", ANONYMOUS),
    replace("authentication-token-webhook", NO_TOKENS),
    replace("authorization-mode", ANYONE),
    replace("read-only-port", READ_ONLY_PORT),
    replace("rotate-certificates", NO_RENEWAL),
    replace("cgroup-driver", CGROUPS),
    replace(
      "config-dir",
      warnIf(isNot(""), "its files can turn off the kubelet's checks of logins unseen, so prefer kubelet.config"),
    ),
    replace("cloud-provider node-ip provider-id"),
    GATES,
    refuse("kubeconfig bootstrap-kubeconfig hostname-override pod-manifest-path healthz-port healthz-bind-address"),
    refuse("register-node cert-dir container-runtime-endpoint"),
    refuse("config", "use kubelet.config"),
    refuse("node-labels", "use nodeLabels"),
    refuse("register-with-taints", "use nodeTaints"),
    refuse("cluster-domain", "use clusterDomain"),
    refuse("client-ca-file", OWN_CA),
  ],

  "kubelet.config": [
    merge("authentication authorization shutdownGracePeriod shutdownGracePeriodCriticalPods"),
    replace("authentication.anonymous.enabled", ANONYMOUS),
    replace("authentication.webhook.enabled", NO_TOKENS),
    replace(
      "authentication.x509.clientCAFile",
      warnIf(isNot(NODE_CA), `logs and exec fail unless that file holds the cluster's CA, as ${NODE_CA} does`),
    ),
    replace("authorization.mode", ANYONE),
    replace("readOnlyPort", READ_ONLY_PORT),
    replace("rotateCertificates", NO_RENEWAL),
    replace("cgroupDriver", CGROUPS),
    replace("clusterDNS failSwapOn resolvConf serializeImagePulls serverTLSBootstrap volumePluginDir"),
    refuse("apiVersion kind staticPodPath healthzPort healthzBindAddress registerNode containerRuntimeEndpoint"),
    refuse("featureGates", "use kubelet.featureGates"),
    refuse("registerWithTaints", "use nodeTaints"),
    refuse("clusterDomain", "use the cluster's clusterDomain"),
  ],

  "kubeProxy.config": [
    merge("clientConnection"),
    replace("apiVersion", refuseIf(isNot("kubeproxy.config.k8s.io/v1alpha1"), "leave it out")),
    replace("kind", refuseIf(isNot("KubeProxyConfiguration"), "leave it out")),
    replace(
      "clientConnection.kubeconfig",
      refuseIf(isNot(PROXY_KUBECONFIG), `its pod has only ${PROXY_KUBECONFIG}, so leave it out`),
    ),
    replace(
      "healthzBindAddress",
      warnIf(
        (address) => !/^((0\.0\.0\.0|::)|(0\.0\.0\.0|\[::\]):10256)?$/.test(address),
        "load balancers check port 10256 of each node's own address, so leave it out",
      ),
    ),
    replace("mode clusterCIDR bindAddress metricsBindAddress"),
  ],
} as const satisfies Record<string, readonly Treatment[]>;

/** The components that take `extraArgs`, by their props. */
export type Component = Exclude<keyof typeof TREATMENTS, `${string}.config`>;
