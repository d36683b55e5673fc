import { DataAwsRegion } from "@cdktf/provider-aws/lib/data-aws-region";
import { LbTargetGroupAttachment } from "@cdktf/provider-aws/lib/lb-target-group-attachment";
import type { Construct } from "constructs";
import {
  checkDnsPart,
  type ClusterCore,
  type PartProps,
  partWith,
  type PlatformResources,
  readPart,
  requiredPart,
  RolloutConstruct,
  type Site,
  warnOfOwnPart,
} from "../../lib/cluster";
import { createFirst } from "../../lib/terraform";
import { dnsLabel, known, Problems, type Rules } from "../../lib/validation";
import { autoscalerValues } from "./autoscaler";
import { needsNodeBalancer } from "./checks";
import { cloudController, storage } from "./cloud-provider";
import type { AwsControllers } from "./controllers";
import { AWS } from "./definition";
import { AwsDns } from "./dns";
import { AwsFirewall, FIREWALL_MEMBERS } from "./firewall";
import type { IAwsDns, IAwsFirewall, IAwsLoadBalancer } from "./interfaces";
import { AwsLoadBalancer } from "./load-balancer";
import { groupName } from "./machine";
import { type AwsNetwork, networkRule } from "./network";
import type { AwsClusterProps } from "./props";
import { type AwsSite, describeSite } from "./site";
import { AwsWorkloadIdentity, findIssuerBucket } from "./workload-identity";
import { zoned } from "./zones";

/** The parts of a cluster on AWS. */
export interface AwsRolloutProps extends PartProps {
  /** The network that the machines are in. */
  readonly network: AwsNetwork;
  /** The controllers. */
  readonly controllers: AwsControllers;
  /** The security groups: an AwsFirewall, or your own. */
  readonly firewall: IAwsFirewall;
  /** What serves the API: an AwsLoadBalancer, or your own. */
  readonly loadBalancer: IAwsLoadBalancer;
  /**
   * The API's records: an AwsDns, or your own. It is required unless the cluster's `manageDns` is false.
   * @default - none
   */
  readonly dns?: IAwsDns;
}

type Core = ClusterCore<AwsClusterProps>;

const RULES: Rules<Omit<AwsRolloutProps, "bootstrap">> = {
  network: networkRule,
  controllers: requiredPart<AwsControllers>("instances", "hosts"),
  firewall: requiredPart(...FIREWALL_MEMBERS),
  loadBalancer: requiredPart<IAwsLoadBalancer>("address", "serving"),
  dns: partWith<IAwsDns>("records"),
};

function checkParts(rollout: Construct, core: Core, parts: AwsRolloutProps): void {
  const { network, controllers, firewall, loadBalancer, dns } = parts;
  const problems = new Problems(rollout);
  for (const [name, { bootstrap }] of Object.entries({ network, controllers })) {
    if (bootstrap !== core.bootstrap) problems.add(name, "was made with another bootstrap; give every part the same");
  }
  checkDnsPart(core.props, dns, problems);
  const hasWayForNodes = loadBalancer.nodeLb !== undefined && dns instanceof AwsDns;
  if (needsNodeBalancer(core.props) && firewall instanceof AwsFirewall && !hasWayForNodes) {
    problems.warn(
      "apiAllowedCidrs",
      "keeps public nodes from a public load balancer; see that the API's name leads to an internal one inside the VPC",
    );
  }
  problems.throwIfAny();
  if (!(firewall instanceof AwsFirewall)) warnOfOwnPart(core, "firewall", ["apiAllowedCidrs", "sshAllowedCidrs"]);
  if (!(loadBalancer instanceof AwsLoadBalancer)) warnOfOwnPart(core, "load balancer", ["internalLoadBalancer"]);
  if (dns && !(dns instanceof AwsDns)) warnOfOwnPart(core, "DNS", ["dnsZoneId"]);
}

function resources(rollout: Construct, core: Core, parts: AwsRolloutProps): PlatformResources {
  const { network, controllers, firewall, loadBalancer, dns } = parts;
  const { settings, props, scope } = core;
  // It stands beside the parts, unless something of the user's has its id.
  const { region } = new DataAwsRegion(scope.node.tryFindChild("region") ? rollout : scope, "region", {
    provider: props.provider,
  });
  const external = settings.platform.externalCloudProvider;
  if (settings.platform.surge) {
    // Old controllers would otherwise leave the load balancer before new ones have joined.
    for (const each of loadBalancer.serving) if (each instanceof LbTargetGroupAttachment) createFirst(each);
  }
  return {
    controllers: controllers.hosts,
    // A restore reads its snapshot with the controllers' role.
    reachable: [...network.routing, ...firewall.rules, ...controllers.policies],
    api: [...loadBalancer.serving, ...(dns?.records ?? [])],
    balancer: { address: loadBalancer.address, hasRecord: dns !== undefined },
    balancerForNodes: loadBalancer.nodeLb?.dnsName,
    core: external ? cloudController(settings) : [],
    addons: external ? storage(settings, region, props) : [],
    beforePools: controllers.launchHooks.task,
    ingressAddress: { hostname: loadBalancer.address },
    autoscalerValues: autoscalerValues(settings.clusterName, region),
  };
}

/** Makes a cluster of parts: it delivers Kubernetes to the controllers, and pools join it. */
export class AwsRollout extends RolloutConstruct {
  /** Present when the cluster's `workloadIdentity` is true. */
  readonly workloadIdentity?: AwsWorkloadIdentity;
  /** @internal */
  readonly site: AwsSite & Site;

  constructor(scope: Construct, id: string, given: AwsRolloutProps) {
    let made!: AwsRolloutProps & { readonly core: Core };
    super(scope, id, (self) => {
      const { core, props } = readPart(self, AWS, given, RULES);
      checkParts(self, core, props);
      made = { ...props, core };
      return [core, resources(self, core, props)];
    });
    const { core, network, firewall, controllers, loadBalancer } = made;
    this.site = {
      core,
      deployment: this.deployment,
      subnetIds: network.subnetIds,
      ownSubnets: network.vpc && zoned(network.nodeSubnets),
      securityGroupIds: firewall.workerGroupIds,
      targetGroupArns: loadBalancer.ingressTargetGroupArns ?? [],
      launchHooks: controllers.launchHooks,
    };
    const { workloadIdentity, provider, tags, permissionsBoundary } = core.props;
    if (workloadIdentity) {
      const part = { bootstrap: core.bootstrap, provider, tags, permissionsBoundary };
      const bucket = findIssuerBucket(core.scope);
      this.workloadIdentity = new AwsWorkloadIdentity(core.scope, "workload-identity", { ...part, bucket });
      this.deployment.rollout.signAfter([this.workloadIdentity.oidcProvider]);
    }
  }

  /** JSON for `AwsCluster.fromDescription` in a pool's own stack. It holds the join token, so it is sensitive. */
  describe(): string {
    return describeSite(this.site);
  }

  /** Keeps a name for a pool of another stack, and has controllers hold that pool's rolls until new workers join. */
  reserveWorkerPool(name: string): void {
    const problems = new Problems(this.site.core.scope);
    const pool = known(dnsLabel(40))(name, "reserveWorkerPool()'s name", problems);
    if (pool) this.deployment.claimPool(pool, problems);
    problems.throwIfAny();
    this.site.launchHooks!.add(groupName(this.site.core.settings, pool!));
  }
}
