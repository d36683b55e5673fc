import type { Toleration } from "kubernetes-types/core/v1";
import { networkAddons } from "../../../lib/features/networking/addons";
import { chartOf, CLOUD, IPV6_FIRST, IPV6_ONLY, METAL, objectsOf, type Props, settingsOf } from "./support";

const FLANNEL = { networking: "flannel" } as const;

test.each<[Props, string[]]>([
  [{}, ["cilium", "coredns"]],
  [{ cilium: { kubeProxyReplacement: false } }, ["cilium", "kube-proxy", "coredns"]],
  [FLANNEL, ["flannel", "kube-proxy", "coredns"]],
  [{ networking: "calico" }, ["calico-crds", "calico", "kube-proxy", "coredns"]],
  [{ networking: "calico", calico: { bgp: {} } }, ["calico-crds", "calico-bgp", "calico", "kube-proxy", "coredns"]],
  [{ networking: "none", coreDns: false, kubeProxy: false }, []],
])("%j installs %j", (props, names) => {
  expect(networkAddons(settingsOf(props)).map((addon) => addon.name)).toEqual(names);
});

describe.each<[string, (props: Props) => Toleration[]]>([
  ["kube-proxy", (props) => objectsOf("kube-proxy", { ...FLANNEL, ...props }).DaemonSet.spec.template.spec.tolerations],
  ["flannel", (props) => objectsOf("flannel", { ...FLANNEL, ...props }).DaemonSet.spec.template.spec.tolerations],
  ["Cilium", (props) => chartOf("cilium", props).values.tolerations],
  [
    "Calico",
    (props) =>
      chartOf("calico", { networking: "calico", ...props }).values.installation.calicoNodeDaemonSet.spec.template.spec
        .tolerations,
  ],
])("%s", (_, tolerationsOf) => {
  const tolerates = (props: Props, key: string, effect: string) =>
    tolerationsOf(props).some((one) => (one.key ?? key) === key && (one.effect ?? effect) === effect);

  test("runs on controllers, on new nodes and in a reserved pool", () => {
    const keys = ["node-role.kubernetes.io/control-plane", "node.cloudprovider.kubernetes.io/uninitialized", "batch"];
    for (const key of keys) expect(tolerates({}, key, "NoSchedule")).toBe(true);
    expect(tolerates({}, "node.kubernetes.io/not-ready", "NoExecute")).toBe(true);
  });

  test("stays on a node with a NoExecute taint only if daemonsetTolerations names it", () => {
    expect(tolerates({}, "gpu", "NoExecute")).toBe(false);
    expect(tolerates({ daemonsetTolerations: ["gpu"] }, "gpu", "NoExecute")).toBe(true);
  });
});

describe("kube-proxy", () => {
  const proxy = (props: Props = {}, platform = METAL) => objectsOf("kube-proxy", { ...FLANNEL, ...props }, platform);
  const configOf = (props: Props) => JSON.parse(proxy(props).ConfigMap.data["config.json"]);

  test("keeps our fields beside the user's", () => {
    expect(
      configOf({ kubeProxy: { config: { clientConnection: { qps: 50 }, conntrack: { maxPerCore: 0 } } } }),
    ).toMatchObject({
      mode: "nftables",
      clientConnection: { qps: 50, kubeconfig: "/var/lib/kube-proxy/kubeconfig" },
      conntrack: { maxPerCore: 0 },
    });
  });

  test("knows both families, and listens in the primary one", () => {
    expect(configOf(IPV6_FIRST)).toMatchObject({
      clusterCIDR: "fd00:1::/56,10.20.0.0/14",
      healthzBindAddress: "[::]:10256",
    });
  });

  test("reaches the API by its endpoint", () => {
    const kubeconfig = JSON.parse(proxy(IPV6_FIRST, { ...METAL, apiHost: "fd00::10" }).ConfigMap.data.kubeconfig);
    expect(kubeconfig.clusters[0].cluster.server).toBe("https://[fd00::10]:6443");
  });

  test("rolls when its config changes, and not when something else does", () => {
    const template = (props?: Props) => proxy(props).DaemonSet.spec.template;
    expect(template({ kubeProxy: { config: { mode: "iptables" } } })).not.toEqual(template());
    expect(template({ coreDns: { replicas: 5 } })).toEqual(template());
  });

  test("follows kubernetesVersion and images", () => {
    const { DaemonSet } = proxy({
      kubernetesVersion: "v1.34.3",
      images: { "registry.k8s.io/kube-proxy": "example.com/proxy" },
    });
    expect(DaemonSet.spec.template.spec.containers[0].image).toBe("example.com/proxy:v1.34.3");
  });
});

describe("CoreDNS", () => {
  const corefile = ".:53 {\n  health\n  ready\n  forward . 192.0.2.1\n}\n";

  test("has the address that kubelets are given, in both families", () => {
    expect(objectsOf("coredns", IPV6_FIRST).Service.spec).toMatchObject({
      clusterIPs: ["fd00:2::a", "10.3.0.10"],
      ipFamilies: ["IPv6", "IPv4"],
      ipFamilyPolicy: "RequireDualStack",
    });
  });

  test("answers for clusterDomain", () => {
    expect(objectsOf("coredns", { clusterDomain: "Site.Example." }).ConfigMap.data.Corefile).toContain(
      "kubernetes site.example ",
    );
  });

  test("rolls to a Corefile of the user's, however that was saved", () => {
    const clean = objectsOf("coredns", { coreDns: { corefile } });
    expect(clean.ConfigMap.data.Corefile).toBe(corefile);
    expect(clean.Deployment.spec.template).not.toEqual(objectsOf("coredns").Deployment.spec.template);
    expect(objectsOf("coredns", { coreDns: { corefile: `\uFEFF${corefile.replaceAll("\n", "\r\n")}\r\n` } })).toEqual(
      clean,
    );
  });

  test.each([
    [3, undefined, 3, "DoNotSchedule"],
    [1, undefined, 2, "ScheduleAnyway"],
    [3, 4, 4, "ScheduleAnyway"],
  ])(
    "with %d controllers and replicas %s, runs %d pods and spreads them by %s",
    (controllerCount, replicas, pods, rule) => {
      const { spec } = objectsOf("coredns", { coreDns: { replicas } }, { ...METAL, controllerCount }).Deployment;
      expect(spec.replicas).toBe(pods);
      expect(spec.template.spec.topologySpreadConstraints[0].whenUnsatisfiable).toBe(rule);
    },
  );
});

describe("flannel", () => {
  const flannel = (props: Props = {}) => objectsOf("flannel", { ...FLANNEL, ...props }, CLOUD);
  const networkOf = (props?: Props) => JSON.parse(flannel(props).ConfigMap.data["net-conf.json"]);
  const commandOf = (props?: Props) => flannel(props).DaemonSet.spec.template.spec.containers[0].command;

  test("tunnels each family of podCidr, with room for the larger header of IPv6", () => {
    const Backend = { Type: "vxlan", Port: 8472, MTU: 1460 };
    expect(networkOf()).toEqual({ EnableIPv4: true, EnableIPv6: false, Network: "10.20.0.0/14", Backend });
    expect(networkOf(IPV6_FIRST)).toMatchObject({
      Network: "10.20.0.0/14",
      IPv6Network: "fd00:1::/56",
      Backend: { MTU: 1440 },
    });
    expect(networkOf(IPV6_ONLY)).toMatchObject({ EnableIPv4: false, EnableIPv6: true });
    expect(networkOf({ flannel: { mtu: 9000 } }).Backend.MTU).toBe(9000);
  });

  test("uses the interface of the node's address, unless given another", () => {
    expect(commandOf()).toContain("--iface=$(NODE_IP)");
    expect(commandOf(IPV6_FIRST)).toContain("--public-ipv6=$(NODE_IP)");
    expect(commandOf({ flannel: { interface: "eth1" } }).filter((arg: string) => arg.includes("iface"))).toEqual([
      "--iface=eth1",
    ]);
  });

  test("is privileged throughout, as SELinux demands", () => {
    const { initContainers, containers } = flannel().DaemonSet.spec.template.spec;
    expect([...initContainers, ...containers].map((one) => one.securityContext.privileged)).toEqual([true, true]);
  });
});
