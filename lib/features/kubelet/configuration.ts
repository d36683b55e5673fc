import { layOver, mergeDeep } from "../../kubernetes/merge";
import { seconds } from "../components/formats";
import { NODE_CA } from "../components/treatments";
import type { BasicSettings } from "../basics/settings";
import type { KubeletOptions, KubeletProps } from "./props";

/** A pool's worker gets all through user data; the others take a bundle. */
export type NodeRole = "controller" | "worker" | "pool-worker";

/** The systems' /usr is read-only, so the default is of no use. */
export const VOLUME_PLUGIN_DIRECTORY = "/var/lib/kubelet/volumeplugins";

export const CA_PATH = NODE_CA;

/** In kube-system, with `verifyKubelets`. */
export const KUBELET_CA_CONFIG_MAP = "squall-kubelet-ca";

const SHUTDOWN_SECONDS = 45;
const CRITICAL_SECONDS = 30;

/** The options of a pool or a machine, laid over the cluster's. */
export function overlay(base: KubeletOptions, own: KubeletOptions = {}): KubeletOptions {
  return {
    extraArgs: { ...base.extraArgs, ...own.extraArgs },
    featureGates: { ...base.featureGates, ...own.featureGates },
    extraFiles: { ...base.extraFiles, ...own.extraFiles },
    config: mergeDeep(base.config ?? {}, own.config),
  };
}

/** Our time for pods at shutdown, and the part of it for critical ones. Each gives way to what the user set. */
function shutdownPeriods(role: NodeRole, { config = {}, featureGates }: KubeletOptions): object {
  const { shutdownGracePeriod, shutdownGracePeriodCriticalPods, shutdownGracePeriodByPodPriority: byPriority } = config;
  const isByPriority = Array.isArray(byPriority) ? byPriority.length > 0 : Boolean(byPriority);
  if (isByPriority || featureGates?.GracefulNodeShutdown === false || shutdownGracePeriod === null) return {};
  // A pool's worker drains at shutdown instead, which respects disruption budgets.
  if (role === "pool-worker" && !(seconds(shutdownGracePeriodCriticalPods) > 0)) return {};
  const [all, critical] = [seconds(shutdownGracePeriod), seconds(shutdownGracePeriodCriticalPods)];
  const others = SHUTDOWN_SECONDS - CRITICAL_SECONDS;
  const share = Math.floor((all * CRITICAL_SECONDS) / SHUTDOWN_SECONDS);
  return {
    shutdownGracePeriod: `${critical > SHUTDOWN_SECONDS ? Math.ceil(critical) + others : SHUTDOWN_SECONDS}s`,
    shutdownGracePeriodCriticalPods: `${all < CRITICAL_SECONDS ? share : CRITICAL_SECONDS}s`,
  };
}

export function kubeletConfiguration(
  settings: Pick<BasicSettings, "dnsServiceIps" | "clusterDomain"> & Pick<KubeletProps, "verifyKubelets">,
  role: NodeRole,
  options: KubeletOptions,
): Record<string, unknown> {
  const ours = {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    authentication: { anonymous: { enabled: false }, webhook: { enabled: true }, x509: { clientCAFile: CA_PATH } },
    authorization: { mode: "Webhook" },
    cgroupDriver: "systemd",
    clusterDNS: settings.dnsServiceIps,
    clusterDomain: settings.clusterDomain,
    // Fedora CoreOS 45 is to swap to zram. Pods still get no swap.
    failSwapOn: false,
    resolvConf: "/run/systemd/resolve/resolv.conf",
    rotateCertificates: true,
    serializeImagePulls: false,
    ...(settings.verifyKubelets && { serverTLSBootstrap: true }),
    volumePluginDir: VOLUME_PLUGIN_DIRECTORY,
    ...(role === "controller" ? { staticPodPath: "/etc/kubernetes/manifests" } : { healthzBindAddress: "0.0.0.0" }),
    ...shutdownPeriods(role, options),
    featureGates: options.featureGates,
  };
  return layOver(ours, options.config, ["authentication", "authorization", "cgroupDriver", "rotateCertificates"]);
}
