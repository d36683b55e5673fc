import type { RoleAssignment } from "@cdktf/provider-azurerm/lib/role-assignment";
import type { Construct } from "constructs";
import {
  checkDnsPart,
  describeCluster,
  type PartProps,
  partWith,
  readPart,
  requiredPart,
  RolloutConstruct,
  warnOfOwnPart,
} from "../../lib/cluster";
import { expression } from "../../lib/terraform";
import { Problems } from "../../lib/validation";
import { autoscalerValues } from "./autoscaler";
import { cloudController, csiDriver } from "./cloud-provider";
import { contextOf, type Family } from "./context";
import type { AzureControllers } from "./controllers";
import { AZURE, outboundControllers } from "./definition";
import { AzureFirewall } from "./firewall";
import { grantControllers } from "./identity";
import { AzureLoadBalancer } from "./load-balancer";
import { hasAgent } from "./machine";
import type { AzureNetwork } from "./network";
import { BALANCER_PART, type IAzureDns, type IAzureFirewall, type IAzureLoadBalancer, NETWORK_PART } from "./parts";
import type { OwnSite } from "./site";
import { AzureWorkloadIdentity } from "./workload-identity";

/** The parts of a cluster on Azure. */
export interface AzureRolloutProps extends PartProps {
  /** The network that the machines are in. */
  readonly network: AzureNetwork;
  /** The controllers' machines. */
  readonly controllers: AzureControllers;
  /** An `AzureFirewall`, or your own rules in the network's security groups. */
  readonly firewall: IAzureFirewall;
  /** The one that the controllers were given. */
  readonly loadBalancer: IAzureLoadBalancer;
  /**
   * An `AzureDns`, or your own records.
   * @default - none, which needs `manageDns: false`
   */
  readonly dns?: IAzureDns;
}

function siteOf(core: OwnSite["core"], { network, loadBalancer }: AzureRolloutProps): Omit<OwnSite, "deployment"> {
  const pools = loadBalancer.backendPools.filter(({ members }) => members !== "controllers");
  const ids = (family: Family): string[] => pools.filter((pool) => pool.family === family).map(({ id }) => id);
  return {
    core,
    group: contextOf(core).group,
    placement: {
      subnetId: network.workers.id,
      securityGroupId: network.workers.securityGroup.id,
      backendPoolIds: { ipv4: ids("ipv4"), ipv6: ids("ipv6") },
      healthProbeId: loadBalancer.workerHealthRule?.probeId,
      loginPublicKey: core.bootstrap.secrets.loginPublicKey,
    },
    dependsOn: pools.flatMap(({ dependsOn = [] }) => dependsOn),
    outboundNodes: outboundControllers(core.props, core.settings),
  };
}

function readParts(scope: Construct, given: AzureRolloutProps): Pick<OwnSite, "core"> & { props: AzureRolloutProps } {
  const { core, props } = readPart(scope, AZURE, given, {
    network: NETWORK_PART,
    controllers: requiredPart("hosts", "identity"),
    firewall: requiredPart("rules"),
    loadBalancer: BALANCER_PART,
    dns: partWith("records"),
  });
  const problems = new Problems(scope);
  checkDnsPart(core.props, props.dns, problems);
  if (!hasAgent(core.settings) && !props.loadBalancer.workerHealthRule) {
    problems.add(
      "loadBalancer",
      "has no workerHealthRule, without which Azure cannot roll a pool of Fedora CoreOS; add one",
    );
  }
  problems.throwIfAny();
  if (!(props.firewall instanceof AzureFirewall))
    warnOfOwnPart(core, "firewall", ["sshAllowedCidrs", "apiAllowedCidrs"]);
  if (!(props.loadBalancer instanceof AzureLoadBalancer)) {
    warnOfOwnPart(core, "load balancer", [
      "enableHttpLoadBalancing",
      "enableIpv6LoadBalancing",
      "outboundPortsPerNode",
    ]);
  }
  return { core, props };
}

/** Makes a cluster of parts on Azure. Pools take it as their `cluster`. */
export class AzureRollout extends RolloutConstruct {
  /** What the controllers' identity was granted for the cloud provider, the autoscaler and backups. */
  readonly roleAssignments: readonly RoleAssignment[];
  /** Present when `workloadIdentity` is true. */
  readonly workloadIdentity?: AzureWorkloadIdentity;
  /** @internal */
  readonly site: OwnSite;

  constructor(scope: Construct, id: string, given: AzureRolloutProps) {
    let site!: Omit<OwnSite, "deployment">;
    let grants!: RoleAssignment[];
    super(scope, id, (self) => {
      const { core, props } = readParts(self, given);
      const { network, controllers, firewall, loadBalancer, dns } = props;
      const context = contextOf(core);
      const { settings, cluster, resourceGroup } = context;
      const { identity, hosts } = controllers;
      const subscriptionId = expression([resourceGroup.id], (group) => `split("/", ${group})[2]`);
      const login = { clientId: identity.clientId, tenantId: identity.tenantId, subscriptionId };
      const external = settings.platform.externalCloudProvider;
      grants = grantControllers(core.scope, "grants", { ...context, identity, network });
      site = siteOf(core, props);
      return [
        core,
        {
          controllers: hosts,
          reachable: [...firewall.rules, ...grants, ...controllers.diskAttachments],
          api: [...loadBalancer.apiRules, ...(dns?.records ?? [])],
          // A controller cannot ask through an internal one. The wait for the workers shows that it serves.
          balancer: cluster.internalLoadBalancer
            ? undefined
            : { address: loadBalancer.address, hasRecord: dns !== undefined },
          balancerForNodes: loadBalancer.address,
          core: external ? cloudController(settings, cluster, network, login) : [],
          addons: external ? csiDriver(settings, cluster) : [],
          ingressAddress: { ip: loadBalancer.address },
          autoscalerValues: autoscalerValues(settings.clusterName, login),
        },
      ];
    });
    this.roleAssignments = grants;
    if (site.core.props.workloadIdentity) {
      this.workloadIdentity = new AzureWorkloadIdentity(site.core);
      this.deployment.rollout.signAfter(this.workloadIdentity.documents);
    }
    this.site = { ...site, deployment: this.deployment };
  }

  /** What `AzureCluster.fromDescription` takes in another stack. It holds the join token, so it is sensitive. */
  describe(): string {
    return describeCluster(this.site.deployment, this.site.placement);
  }
}
