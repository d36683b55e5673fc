import { AutoscalingGroup, type AutoscalingGroupConfig } from "@cdktf/provider-aws/lib/autoscaling-group";
import type { IamInstanceProfile } from "@cdktf/provider-aws/lib/iam-instance-profile";
import type { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { LaunchTemplate } from "@cdktf/provider-aws/lib/launch-template";
import { Fn, Op, Token } from "cdktf";
import { Construct } from "constructs";
import { type IWorkerPool, Pool, type PoolPlacement } from "../../lib/cluster";
import { DataResource, fingerprint } from "../../lib/terraform";
import { shortName } from "../../lib/validation";
import { autoscalerTags } from "./autoscaler";
import { hasIpv6 } from "./checks";
import { dataVolumes, grantKeyToGroups, withVolumes } from "./disks";
import { machineIdentity } from "./identity";
import { newestImage } from "./image";
import { allowJoining } from "./join";
import { groupName, machine, METADATA_OPTIONS, nodePlatform } from "./machine";
import type { AwsClusterProps, AwsWorkerPoolOptions } from "./props";
import { passOnDefaultTags, providerOf } from "./provider";
import { AWS_POOL, type AwsSite } from "./site";
import { clusterTag, tagged } from "./tags";
import { poolSubnets } from "./zones";

/** Workers in an Auto Scaling group, which replaces them a few at a time when their template changes. */
export class AwsWorkerPool extends Construct implements IWorkerPool {
  /** The pool's name, which its Nodes have as the label `squall/pool`. */
  readonly name: string;
  /** The Ignition JSON that the workers boot with. It holds the bootstrap token, unless `join` is `"identity"`. */
  readonly userData: string;
  /** What each worker is made from. */
  readonly launchTemplate: LaunchTemplate;
  /** Makes and replaces the workers. */
  readonly autoscalingGroup: AutoscalingGroup;
  /** Their role, which may do nothing but join until you attach a policy. */
  readonly role: IamRole;
  /** Gives `role` to the workers. */
  readonly instanceProfile: IamInstanceProfile;

  constructor(scope: Construct, id: string, given: AwsWorkerPoolOptions & PoolPlacement) {
    super(scope, id);
    const pool = new Pool(this, AWS_POOL, given);
    const { name, props, size, site, settings } = pool;
    const { tags: shared, provider, diskEncryptionKey: keyId } = site.core.props;
    const cluster = { ...site.core.props, tags: props.tags ? { ...shared, ...props.tags } : shared };
    const group = groupName(settings, name);
    this.name = name;
    const { osImage = cluster.osImage, cpuCredits, securityGroupIds, publicIpv4, spot, spotPrice, zones } = props;
    const template = {
      ...machine(props),
      ...{ osImage, cpuCredits, securityGroupIds, publicIpv4, spot, spotPrice },
      tags: cluster.tags,
      defaultTags: providerOf(this, provider)?.defaultTagsInput,
      volumes: dataVolumes(props.dataDisks),
      keyId,
      // A new template is also what moves workers out of a zone.
      zones: zones && [...zones].sort(),
      imageGeneration: props.imageGeneration || undefined,
    };
    const { userData, config } = pool.userData(withVolumes(nodePlatform(settings), props.dataDisks), template);
    this.userData = userData;
    const { role, instanceProfile } = machineIdentity(this, cluster, [settings.clusterName, name]);
    this.role = role;
    this.instanceProfile = instanceProfile;
    this.launchTemplate = this.template(group, props, cluster, site);
    site.launchHooks?.add(group, this.launchTemplate);
    const joining = settings.join === "identity" ? [allowJoining(this, settings, role, provider)] : [];
    pool.letJoin(role.arn);
    const dependsOn = [...pool.after];
    const grants = keyId ? [grantKeyToGroups(this, { provider, name: group, keyId, dependsOn })] : [];

    const { ids, precondition } = poolSubnets(this, site, { zones, instanceTypes: template.instanceTypes }, provider);
    const { tags } = tagged(cluster, group, size.autoscaled ? autoscalerTags(settings.clusterName, name, props) : {});
    this.autoscalingGroup = new AutoscalingGroup(this, "group", {
      provider,
      name: group,
      minSize: size.min,
      maxSize: size.autoscaled ? size.max : withHeadroom(size.max),
      desiredCapacity: size.count,
      vpcZoneIdentifier: ids,
      ...this.launchSettings(props),
      targetGroupArns: concat(props.ingress === false ? [] : site.targetGroupArns, props.targetGroups),
      healthCheckType: "EC2",
      // Old workers stop once new ones have passed the controllers' launch hook and warmed up. Only after the hook does a
      // worker enter the target groups, so the warm-up is the balancer's time to take it in.
      instanceRefresh: {
        strategy: "Rolling",
        preferences: {
          minHealthyPercentage: 100,
          maxHealthyPercentage: 110,
          instanceWarmup: "180",
          skipMatching: true,
        },
      },
      // The autoscaler chooses which worker goes; balancing zones would stop others behind its back.
      suspendedProcesses: size.autoscaled ? ["AZRebalance"] : [],
      // A lack of spot capacity is no reason to fail a deploy, but an instance that cannot start is.
      waitForCapacityTimeout: props.spot ? "0" : "10m",
      // AWS tries a failed launch again, whereas Terraform would give up at once and taint the group.
      ignoreFailedScalingActivities: true,
      // The template tags instances, and their disks and interfaces too.
      tag: Object.entries(tags).map(([key, value]) => ({ key, value, propagateAtLaunch: false })),
      dependsOn: [...pool.after, ...joining],
      lifecycle: { ignoreChanges: size.autoscaled ? ["desired_capacity"] : undefined, precondition },
    });
    passOnDefaultTags(this.launchTemplate, this.autoscalingGroup);
    pool.register([this.autoscalingGroup, ...grants], config);
  }

  /** The image that was newest when the pool last took one, so that a new release alone replaces no worker. */
  private image(props: AwsWorkerPoolOptions, { core: { settings, props: cluster } }: AwsSite): string {
    const { arch, instanceTypes, disk } = machine(props);
    const { imageGeneration } = props;
    const cause = imageGeneration ? { imageGeneration } : { instanceTypes, disk, userData: fingerprint(this.userData) };
    const pin = new DataResource(this, "image", {
      input: { id: newestImage(this, settings, arch, cluster.provider) },
      triggersReplace: { osChannel: settings.osChannel, arch, ...cause },
      lifecycle: { ignoreChanges: ["input"] },
    });
    return pin.getStringAttribute("input.id");
  }

  private template(name: string, props: AwsWorkerPoolOptions, cluster: AwsClusterProps, site: AwsSite): LaunchTemplate {
    const { settings } = site.core;
    const { instanceTypes, disk } = machine(props);
    const { cpuCredits } = props;
    const volumes = [{ deviceName: "/dev/xvda", ...disk }, ...(dataVolumes(props.dataDisks) ?? [])];
    return new LaunchTemplate(this, "template", {
      ...tagged(cluster, name),
      namePrefix: `${shortName([name], 90)}-`,
      imageId: props.osImage ?? cluster.osImage ?? this.image(props, site),
      instanceType: instanceTypes[0],
      userData: Fn.base64encode(this.userData),
      iamInstanceProfile: { arn: this.instanceProfile.arn },
      metadataOptions: METADATA_OPTIONS,
      blockDeviceMappings: volumes.map(({ deviceName, ...volume }) => ({
        deviceName,
        ebs: { ...volume, encrypted: "true", kmsKeyId: cluster.diskEncryptionKey, deleteOnTermination: "true" },
      })),
      networkInterfaces: [
        {
          securityGroups: concat(site.securityGroupIds, props.securityGroupIds),
          associatePublicIpAddress: String(props.publicIpv4 ?? !cluster.privateNodes),
          ipv6AddressCount: hasIpv6(cluster, settings) ? 1 : undefined,
          deleteOnTermination: "true",
        },
      ],
      creditSpecification: cpuCredits && { cpuCredits },
      // A group of several types refuses a template that asks for spot instances itself.
      instanceMarketOptions:
        props.spot && instanceTypes.length === 1
          ? { marketType: "spot", spotOptions: { maxPrice: price(props) } }
          : undefined,
      tagSpecifications: [
        { resourceType: "instance", tags: tagged(cluster, name, clusterTag(settings)).tags },
        { resourceType: "volume", tags: tagged(cluster, name).tags },
        { resourceType: "network-interface", tags: tagged(cluster, name).tags },
      ],
    });
  }

  /** The version is a number, because with "$Latest" the group would not see the template change. */
  private launchSettings(
    props: AwsWorkerPoolOptions,
  ): Pick<AutoscalingGroupConfig, "launchTemplate" | "mixedInstancesPolicy"> {
    const { instanceTypes } = machine(props);
    const { id } = this.launchTemplate;
    const version = Token.asString(this.launchTemplate.latestVersion);
    if (instanceTypes.length === 1) return { launchTemplate: { id, version } };
    return {
      mixedInstancesPolicy: {
        launchTemplate: {
          launchTemplateSpecification: { launchTemplateId: id, version },
          override: instanceTypes.map((instanceType) => ({ instanceType })),
        },
        instancesDistribution: {
          onDemandPercentageAboveBaseCapacity: props.spot ? 0 : 100,
          spotAllocationStrategy: "price-capacity-optimized",
          spotMaxPrice: price(props),
        },
      },
    };
  }
}

/** Room for a new worker to start before the one that it replaces stops. */
function withHeadroom(count: number): number {
  return Token.isUnresolved(count) ? Token.asNumber(Op.add(count, 2)) : count + 2;
}

function price({ spotPrice }: AwsWorkerPoolOptions): string | undefined {
  if (spotPrice === undefined) return undefined;
  return Token.isUnresolved(spotPrice) ? Token.asString(spotPrice) : String(spotPrice);
}

/** Joins two lists, of which either may be a token. */
function concat(first: readonly string[], second: readonly string[] = []): string[] {
  const hasToken = Token.isUnresolved(first) || Token.isUnresolved(second);
  return hasToken ? Token.asList(Fn.concat([first, second])) : [...first, ...second];
}
