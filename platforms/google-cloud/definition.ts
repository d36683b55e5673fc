import type { Construct } from "constructs";
import { cloudPlatform, type Platform, type PlatformDefinition, poolSize, type Settings } from "../../lib/cluster";
import type { Problems } from "../../lib/validation";
import { checkCloudController } from "./cloud-controller";
import type { GoogleCloudContext } from "./context";
import { BALANCER_DELAY_SECONDS, MTU } from "./facts";
import { nodeIssuer } from "./join";
import { resolveMachine } from "./machine";
import { resolvePool } from "./pool-plan";
import type { GoogleCloudClusterProps } from "./props";
import { checkCluster, GOOGLE_CLOUD_RULES, proxyRange, RENAMED } from "./rules";

function describe(props: GoogleCloudClusterProps, problems: Problems, scope: Construct): Platform {
  const shared = cloudPlatform(props, problems);
  const { project, network, subnetwork } = props.existingNetwork ?? {};
  const proxies = proxyRange(props);
  return {
    ...shared,
    name: "Google Cloud",
    noIpv6: "its machines have only IPv4 addresses",
    hostCidrs: [...shared.hostCidrs, ...(proxies ? [{ prop: "proxyCidr", cidr: proxies }] : [])],
    hasTunnel: true,
    nodeIssuer: nodeIssuer(scope, props),
    mtu: MTU,
    ipip: true,
    balancerDelaySeconds: BALANCER_DELAY_SECONDS,
    // It is the DNS server too, so only its HTTP port may be closed to pods.
    metadataAddresses: ["169.254.169.254"],
    noProxy: ["metadata.google.internal"],
    autoscales: true,
    fixed: {
      ...shared.fixed,
      // A key of its own would be new to a live cluster's guard, which would then let the change through.
      ...(proxies && { hostCidr: `${shared.fixed.hostCidr} with internalLoadBalancer and proxyCidr ${proxies}` }),
      region: props.region,
      // A regional group with other zones is a new group, so every pool would lose all its workers at once.
      zones: props.zones?.join(", ") ?? "none",
      existingNetwork: [project, network, subnetwork].filter(Boolean).join(", ") || "none",
    },
  };
}

export function contextOf(
  { region, zones, osImage, tags, diskEncryptionKey, provider }: GoogleCloudClusterProps,
  settings: Settings,
): GoogleCloudContext {
  return { settings, region, zones, osImage, labels: tags, diskEncryptionKey, provider };
}

export const GOOGLE_CLOUD: PlatformDefinition<GoogleCloudClusterProps> = {
  cluster: "GoogleCloudCluster",
  rules: GOOGLE_CLOUD_RULES,
  renamed: RENAMED,
  describe,
  check(props, settings, problems) {
    const { controllers = {}, workers = {} } = props;
    const context = contextOf(props, settings);
    const { arch } = resolveMachine(controllers, context, problems, "controllers.");
    resolvePool(workers, poolSize(workers, problems, "workers."), context, problems, "workers.");
    checkCluster(props, problems);
    if (settings.platform.externalCloudProvider) checkCloudController(settings, arch, problems, "controllers.");
  },
};
