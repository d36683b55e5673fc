import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import type { Bootstrap, CloudClusterProps, ControllersProps, DataDiskProps, WorkerPoolProps } from "../../lib/cluster";

/** What controllers and workers both take on AWS. */
export interface AwsMachineOptions extends DataDiskProps {
  /**
   * The EBS type of the root disk, which is always encrypted.
   * @default "gp3"
   */
  readonly diskType?: "gp2" | "gp3" | "io1" | "io2" | "standard";
  /**
   * Provisioned operations a second: optional for `gp3`, required for `io1` and `io2`.
   * @default - the disk type's own, which is 3000 for `gp3`
   */
  readonly diskIops?: number;
  /**
   * How a burstable instance type pays for work above its baseline.
   * @default - the account's setting for that type
   */
  readonly cpuCredits?: "standard" | "unlimited";
  /**
   * The id of an AMI of the cluster's `os`, whose root device is `/dev/xvda`.
   * @default - the cluster's `osImage`
   */
  readonly osImage?: string;
  /**
   * Security groups of your own, besides the cluster's.
   * @default - none
   */
  readonly securityGroupIds?: readonly string[];
}

/** The controllers of a cluster on AWS. */
export interface AwsControllerOptions extends ControllersProps, AwsMachineOptions {}

/** A pool of workers on AWS. */
export interface AwsWorkerPoolOptions extends Omit<WorkerPoolProps, "instanceType">, AwsMachineOptions {
  /**
   * One instance type, or several of about the same size, the preferred one first.
   * @default "t3.small", or "t4g.small" for arm64
   */
  readonly instanceType?: string | readonly string[];
  /**
   * With `spot`, the most to pay for an instance, in US dollars an hour.
   * @default - the on-demand price
   */
  readonly spotPrice?: number;
  /**
   * Whether the balancer sends ports 80 and 443 to those of these workers that run the ingress controller.
   * @default true
   */
  readonly ingress?: boolean;
  /**
   * ARNs of further target groups that the workers join.
   * @default - none
   */
  readonly targetGroups?: readonly string[];
  /**
   * With `false`, workers in public subnets reach the internet over IPv6 alone.
   * @default - true, unless the cluster has `privateNodes`
   */
  readonly publicIpv4?: boolean;
  /**
   * Those of the cluster's zones that the workers are in.
   * @default - all that have one of the instance types
   */
  readonly zones?: readonly string[];
  /**
   * Tags for the pool's resources and its workers, laid over the cluster's.
   * @default - none
   */
  readonly tags?: Readonly<Record<string, string>>;
  /**
   * Raising it rolls the workers onto the newest official image. From 1 on they keep that image until you raise it
   * again, or change `arch` or `osChannel`.
   * @default 0, with which workers take the newest image whenever their user data, type or disk changes
   */
  readonly imageGeneration?: number;
}

/** An EC2 Instance Connect Endpoint of your own. */
export interface AwsInstanceConnectEndpoint {
  /** Its id, which starts with `eice-`. */
  readonly id: string;
  /** One of its security groups, which controllers then admit. It must let TCP port 22 out to them. */
  readonly securityGroupId: string;
}

/** A VPC of your own. We add security groups, machines and a balancer to it, and change nothing that is there. */
export interface AwsExistingNetwork {
  /** The VPC's id. It cannot change. */
  readonly vpcId: string;
  /** Subnets for the machines, one a zone, each with a route to the internet. Add new ones at the end. */
  readonly subnetIds: readonly string[];
  /**
   * Subnets for the balancer, one a zone, in every zone of `subnetIds`.
   * @default `subnetIds`
   */
  readonly loadBalancerSubnetIds?: readonly string[];
  /**
   * Whether all of those subnets have IPv6 ranges and routes.
   * @default false
   */
  readonly ipv6?: boolean;
  /**
   * The public ranges that private nodes leave the VPC from. A public balancer with `apiAllowedCidrs` needs them.
   * @default - none
   */
  readonly natCidrs?: readonly string[];
  /**
   * Another name for `natCidrs`.
   * @default - none
   */
  readonly egressCidrs?: readonly string[];
  /**
   * For `ssh.tunnel: "cloud"`, the VPC's endpoint. A VPC takes only one.
   * @default - we make one
   */
  readonly instanceConnectEndpoint?: AwsInstanceConnectEndpoint;
}

/** A cluster on AWS, in the region of its provider. */
export interface AwsClusterProps extends CloudClusterProps {
  /**
   * The id of the Route 53 zone that holds `dnsZone`. It is required unless `manageDns` is false.
   * @default - none
   */
  readonly dnsZoneId?: string;
  /**
   * The provider of every AWS resource and data source.
   * @default - the stack's AWS provider without an alias
   */
  readonly provider?: AwsProvider;
  /**
   * The id of an AMI of `os` and of the controllers' architecture, whose root device is `/dev/xvda`.
   * @default - the newest official image of `osChannel`
   */
  readonly osImage?: string;
  /**
   * A VPC of your own. A cluster cannot move into or out of one.
   * @default - we make a VPC
   */
  readonly existingNetwork?: AwsExistingNetwork;
  /**
   * Gives the balancer, and so the API and ingress, private addresses only. It cannot change.
   * @default - true only for `privateNodes` in an `existingNetwork` without `loadBalancerSubnetIds`
   */
  readonly internalLoadBalancer?: boolean;
  /**
   * Lets service accounts assume IAM roles. It publishes the keys that verify their tokens in an S3 bucket, which
   * becomes the `serviceAccountIssuer`.
   * @default false
   */
  readonly workloadIdentity?: boolean;
  /**
   * The URL under which STS signs this account's tokens, such as `"https://<id>.tokens.sts.global.api.aws"`.
   * @default - none; `join: "identity"` needs it
   */
  readonly identityIssuer?: string;
  /**
   * The ARN of a symmetric KMS key, for every machine's disks and the default storage class. A change replaces the
   * workers, and waits for a controller's rebuild.
   * @default - the account's default key for EBS
   */
  readonly diskEncryptionKey?: string;
  /**
   * The ARN of the IAM policy that is the permissions boundary of every role.
   * @default - none
   */
  readonly permissionsBoundary?: string;
  /**
   * The controllers.
   * @default - one t3.small
   */
  readonly controllers?: AwsControllerOptions;
  /**
   * The pool named `workers`.
   * @default - one t3.small
   */
  readonly workers?: AwsWorkerPoolOptions;
}

/** What each part of a cluster takes. */
export interface AwsPartProps {
  /** What `AwsCluster.bootstrap()` returned. The part follows the props given there. */
  readonly bootstrap: Bootstrap;
  /**
   * The provider of its resources.
   * @default - the cluster's
   */
  readonly provider?: AwsProvider;
  /**
   * Tags for its resources, laid over the cluster's.
   * @default - none
   */
  readonly tags?: Readonly<Record<string, string>>;
}
