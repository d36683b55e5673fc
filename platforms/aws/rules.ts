import { Token } from "cdktf";
import {
  CLOUD_CLUSTER_RULES,
  CONTROLLERS_RULES,
  DATA_DISK_RULES,
  MACHINE_NAMES,
  WORKER_POOL_RULES,
} from "../../lib/cluster";
import {
  anything,
  cidr,
  flag,
  integer,
  known,
  line,
  list,
  lowerCase,
  matching,
  object,
  oneOf,
  refine,
  required,
  type Rule,
  type Rules,
  show,
  tags,
  bareUrl,
  baseUrl,
  urlOf,
} from "../../lib/validation";
import type {
  AwsClusterProps,
  AwsControllerOptions,
  AwsExistingNetwork,
  AwsInstanceConnectEndpoint,
  AwsMachineOptions,
  AwsWorkerPoolOptions,
} from "./props";

export function resourceId(prefix: string, what: string): Rule<string> {
  return matching(
    new RegExp(`^${prefix}-[0-9a-z]+$`),
    `give the id of ${what}, which starts with "${prefix}-"`,
    lowerCase,
  );
}

function distinct(item: Rule<string>, max: number): Rule<readonly string[]> {
  return refine(list(item), (values, prop, problems) => {
    if (problems.has(prop)) return undefined;
    if (values.length === 0 || values.length > max) {
      return problems.add(prop, `has ${values.length} entries; give from 1 to ${max}`);
    }
    const twice = values.find((value, i) => values.indexOf(value) !== i);
    return twice === undefined ? values : problems.add(prop, `has ${show(twice)} twice; remove one`);
  });
}

/** A VPC is cut into sixteen: a public and a private subnet for each of these. */
export const MAX_ZONES = 8;

export const arn = matching(/^arn:[\w-]+:[\w-]+:[\w+=,.@:/-]+$/, 'give an ARN, which starts with "arn:"');
export const instanceType = matching(
  /^[a-z][a-z0-9-]*\.[a-z0-9-]+$/,
  'give an EC2 instance type, such as "t3.medium"',
  lowerCase,
);
const osImage = matching(
  /^ami-[0-9a-z]+$/,
  'give the id of an AMI, or choose one with "os" and "osChannel"',
  lowerCase,
);
const subnetIds = distinct(resourceId("subnet", "a subnet"), MAX_ZONES);

/** AWS takes 50, and we add some. */
export const MAX_TAGS = 40;

const zones = known(
  distinct(matching(/^[a-z]+(-[a-z]+)+-\d+[a-z]$/, 'give a zone such as "eu-west-1a"', lowerCase), MAX_ZONES),
);
const tagRule = tags({
  maxCount: MAX_TAGS,
  reserved: /^(aws:|kubernetes\.io\/cluster\/|KubernetesCluster$|k8s\.io\/cluster-autoscaler\/)/i,
  key: /^[\p{L}\p{N} _.:/=+@-]{1,128}$/u,
  value: /^[\p{L}\p{N} _.:/=+@-]{0,256}$/u,
  says: "use letters, digits, spaces and _.:/=+@- in keys of at most 128 characters and values of at most 256",
});

const MACHINE_RULES: Rules<AwsMachineOptions> = {
  ...DATA_DISK_RULES,
  diskType: oneOf("gp2", "gp3", "io1", "io2", "standard"),
  diskIops: integer(100, 256_000),
  cpuCredits: oneOf("standard", "unlimited"),
  osImage,
  securityGroupIds: known(list(resourceId("sg", "a security group"))),
};

export const CONTROLLER_RULES: Rules<AwsControllerOptions> = { ...CONTROLLERS_RULES, ...MACHINE_RULES, instanceType };

const spotPrice: Rule<number> = (value, prop, problems) => {
  if (typeof value === "number" && (Token.isUnresolved(value) || (value > 0.001 && Number.isFinite(value))))
    return value;
  const isZero = value === 0 || (typeof value === "string" && /^\s*0*\.?0+\s*$/.test(value));
  const fix = isZero
    ? ", which in Typhoon meant on-demand workers; for those leave out both it and spot, and for spot workers it alone"
    : "; give dollars an hour, more than 0.001, or leave it out to pay up to the on-demand price";
  return problems.add(prop, `is ${show(value)}${fix}`);
};

export const POOL_RULES: Rules<AwsWorkerPoolOptions> = {
  ...WORKER_POOL_RULES,
  ...MACHINE_RULES,
  instanceType: (value, prop, problems) =>
    (Array.isArray(value) ? known(distinct(instanceType, 40)) : instanceType)(value, prop, problems),
  spotPrice,
  ingress: flag,
  targetGroups: list(arn),
  publicIpv4: flag,
  zones,
  tags: tagRule,
  imageGeneration: known(integer(0)),
};

/** Typhoon's names for the inputs of a pool. */
export const POOL_NAMES = {
  ...MACHINE_NAMES,
  instanceTypes: "instanceType, which takes a list",
  associatePublicIpv4Address: "publicIpv4",
  securityGroups: "securityGroupIds",
};

/** Typhoon's names for the inputs of a cluster. */
export const CLUSTER_NAMES = {
  controllerDiskType: "controllers.diskType",
  controllerDiskIops: "controllers.diskIops",
  controllerCpuCredits: "controllers.cpuCredits",
  workerDiskType: "workers.diskType",
  workerDiskIops: "workers.diskIops",
  workerCpuCredits: "workers.cpuCredits",
  workerPrice: "workers.spotPrice with workers.spot, or neither for a price of 0",
  workerPublicIpv4: "workers.publicIpv4",
  workerTargetGroups: "workers.targetGroups",
};

export const AWS_RULES: Rules<AwsClusterProps> = {
  ...CLOUD_CLUSTER_RULES,
  dnsZoneId: matching(
    /^[A-Z0-9]{1,32}$/,
    'give the id of a Route 53 zone, such as "Z3PAABBCFAKEC0"',
    refine(line, (value) => value.replace(/^\/?hostedzone\//, "").toUpperCase()),
  ),
  zones,
  tags: tagRule,
  provider: anything(),
  osImage,
  existingNetwork: object<AwsExistingNetwork>({
    vpcId: required(resourceId("vpc", "a VPC"), "vpc-0"),
    subnetIds: required(subnetIds, ["subnet-0"]),
    loadBalancerSubnetIds: subnetIds,
    ipv6: flag,
    natCidrs: known(list(cidr)),
    egressCidrs: known(list(cidr)),
    instanceConnectEndpoint: object<AwsInstanceConnectEndpoint>({
      id: required(resourceId("eice", "an Instance Connect Endpoint"), "eice-0"),
      securityGroupId: required(resourceId("sg", "a security group"), "sg-0"),
    }),
  }),
  internalLoadBalancer: flag,
  workloadIdentity: flag,
  identityIssuer: baseUrl(bareUrl(urlOf("https"))),
  diskEncryptionKey: matching(
    /^arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/,
    'give the ARN of a KMS key, such as "arn:aws:kms:eu-west-1:111122223333:key/…"; a grant takes no alias',
    lowerCase,
  ),
  permissionsBoundary: matching(
    /^arn:aws[a-z-]*:iam::(\d{12}|aws):policy\/[!-~]+$/,
    'give the ARN of an IAM policy, such as "arn:aws:iam::111122223333:policy/boundary"',
  ),
  controllers: object(CONTROLLER_RULES, MACHINE_NAMES),
  workers: object(POOL_RULES, POOL_NAMES),
};
