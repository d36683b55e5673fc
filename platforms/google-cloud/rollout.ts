import type { Construct } from "constructs";
import {
  checkDnsPart,
  type PartProps,
  partWith,
  type PlatformResources,
  requiredPart,
  RolloutConstruct,
  warnOfOwnPart,
} from "../../lib/cluster";
import { Problems } from "../../lib/validation";
import { autoscalerValues, type ScalingGroup } from "./autoscaler";
import { cloudController } from "./cloud-controller";
import { GoogleCloudControllers } from "./controllers";
import { csiDriver } from "./csi-driver";
import type { IGoogleCloudDns } from "./dns";
import { GoogleCloudFirewall, type IGoogleCloudFirewall } from "./firewall";
import { GoogleCloudLoadBalancer, type IGoogleCloudLoadBalancer } from "./load-balancer";
import { GoogleCloudNetwork } from "./network";
import { ownPart, readPart } from "./part";
import { describeSite, type OwnSite } from "./site";
import { GoogleCloudWorkloadIdentity } from "./workload-identity";

/** The parts of a cluster. */
export interface GoogleCloudRolloutProps extends PartProps {
  /** The network that the machines are in. */
  readonly network: GoogleCloudNetwork;
  /** The machines that become controllers. */
  readonly controllers: GoogleCloudControllers;
  /** Ours, or your own. */
  readonly firewall: IGoogleCloudFirewall;
  /** Ours, or your own. */
  readonly loadBalancer: IGoogleCloudLoadBalancer;
  /**
   * Ours, or your own.
   * @default - required, unless the cluster's `manageDns` is false
   */
  readonly dns?: IGoogleCloudDns;
}

function prepare(scope: Construct, given: GoogleCloudRolloutProps): [Omit<OwnSite, "deployment">, PlatformResources] {
  const { props, core, context } = readPart(scope, given, {
    network: ownPart(GoogleCloudNetwork),
    controllers: ownPart(GoogleCloudControllers),
    firewall: requiredPart<IGoogleCloudFirewall>("rules"),
    loadBalancer: requiredPart<IGoogleCloudLoadBalancer>("address", "apiReady"),
    dns: partWith<IGoogleCloudDns>("records"),
  });
  const { network, controllers, firewall, loadBalancer, dns } = props;
  const problems = new Problems(scope);
  checkDnsPart(core.props, dns, problems);
  problems.throwIfAny();
  if (!(firewall instanceof GoogleCloudFirewall)) warnOfOwnPart(core, "firewall", ["sshAllowedCidrs"]);
  if (!(loadBalancer instanceof GoogleCloudLoadBalancer)) {
    warnOfOwnPart(core, "load balancer", ["apiAllowedCidrs", "enableHttpLoadBalancing", "internalLoadBalancer"]);
  }
  const external = core.settings.platform.externalCloudProvider;
  const reachable = [...firewall.rules, ...network.ready];
  const scalingGroups: ScalingGroup[] = [];
  return [
    {
      core,
      subnetwork: network.subnetworkSelfLink,
      controllers: controllers.serviceAccount.member,
      reachable,
      scalingGroups,
    },
    {
      controllers: controllers.hosts,
      reachable: [...reachable, ...controllers.grants],
      api: [...loadBalancer.apiReady, ...(dns?.records ?? [])],
      balancer: { address: loadBalancer.address, hasRecord: dns !== undefined },
      core: external ? [cloudController(core.settings, network)] : [],
      addons: external ? [csiDriver(context)] : [],
      ingressAddress: loadBalancer.ingressIpv4 === undefined ? undefined : { ip: loadBalancer.ingressIpv4 },
      autoscalerValues: autoscalerValues(scalingGroups),
    },
  ];
}

/** Makes a cluster of its parts: it sets up the controllers and installs the add-ons. Pools take it as `cluster`. */
export class GoogleCloudRollout extends RolloutConstruct {
  /** Present when the cluster's `workloadIdentity` is true. */
  readonly workloadIdentity?: GoogleCloudWorkloadIdentity;
  /** @internal */
  readonly site: OwnSite;

  constructor(scope: Construct, id: string, props: GoogleCloudRolloutProps) {
    let site!: Omit<OwnSite, "deployment">;
    super(scope, id, (self) => {
      const prepared = prepare(self, props);
      site = prepared[0];
      return [site.core, prepared[1]];
    });
    this.site = { ...site, deployment: this.deployment };
    const { workloadIdentity, provider } = site.core.props;
    if (workloadIdentity) {
      this.workloadIdentity = new GoogleCloudWorkloadIdentity(
        site.core.scope,
        "workload-identity",
        this.bootstrap,
        provider,
      );
      this.deployment.rollout.signAfter([this.workloadIdentity.oidcProvider]);
    }
  }

  /** What `GoogleCloudCluster.fromDescription` takes in another stack. It holds the join token, so it is sensitive. */
  describe(): string {
    return describeSite(this.site);
  }
}
