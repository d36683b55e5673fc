import { cloudPlatform, type PlatformDefinition, poolSize, TYPHOON_NAMES } from "../../lib/cluster";
import { checkCluster, checkPool, hasInternalBalancer } from "./checks";
import { checkJoin, nodeIssuer } from "./join";
import { METADATA_ADDRESS } from "./machine";
import type { AwsClusterProps } from "./props";
import { AWS_RULES, CLUSTER_NAMES } from "./rules";
import { issuerBucket, issuerUrl } from "./workload-identity";

/** Until the load balancer's checks of the API fail, and its zones have all heard of it. */
const BALANCER_DELAY_SECONDS = 20;

export const AWS: PlatformDefinition<AwsClusterProps> = {
  cluster: "AwsCluster",
  rules: AWS_RULES,
  renamed: { ...TYPHOON_NAMES, ...CLUSTER_NAMES },

  describe(props, problems, scope) {
    const { existingNetwork } = props;
    const shared = cloudPlatform(props, problems);
    return {
      ...shared,
      name: "AWS",
      noIpv6: existingNetwork && !existingNetwork.ipv6 ? "existingNetwork.ipv6 is not set" : undefined,
      mtu: 9001,
      ipip: true,
      balancerDelaySeconds: BALANCER_DELAY_SECONDS,
      metadataAddresses: [METADATA_ADDRESS],
      noProxy: [],
      autoscales: true,
      hasTunnel: true,
      nodeIssuer: nodeIssuer(props),
      props: props.workloadIdentity ? { serviceAccountIssuer: issuerUrl(issuerBucket(scope, props)) } : {},
      fixed: {
        ...shared.fixed,
        existingNetwork: existingNetwork?.vpcId ?? "none",
        internalLoadBalancer: String(hasInternalBalancer(props)),
      },
    };
  },

  check(props, settings, problems) {
    const { workers = {} } = props;
    checkCluster(props, settings, problems);
    checkJoin(props, problems);
    checkPool("workers", workers, props, problems, "workers.");
    poolSize(workers, problems, "workers.");
  },
};
