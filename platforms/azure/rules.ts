import type { TerraformProvider } from "cdktf";
import {
  CLOUD_CLUSTER_RULES,
  CONTROLLERS_RULES,
  DATA_DISK_RULES,
  MACHINE_NAMES,
  TYPHOON_NAMES,
  WORKER_POOL_RULES,
} from "../../lib/cluster";
import {
  anything,
  cidr,
  flag,
  integer,
  isIpv6,
  known,
  line,
  list,
  lowerCase,
  matching,
  object,
  oneOf,
  prefixLength,
  type Problems,
  refine,
  required,
  type Rules,
  show,
  tags,
} from "../../lib/validation";
import type { AzureClusterProps, AzureControllerOptions, AzureExistingNetwork, AzureWorkerPoolOptions } from "./props";

export const MAX_TAGS = 50;
const MAX_INSTANCES = 1000;

const resourceName = matching(/^[\p{L}\d_.()-]{1,90}$/u, "give the name alone, not an id");

const location = matching(
  /^[a-z][a-z\d]+$/,
  'give a region, such as "swedencentral"',
  refine(lowerCase, (name) => name.replaceAll(" ", "")),
);

const osImage = matching(
  /^\/(subscriptions\/[\w-]+\/resourceGroups\/[^/]+\/providers\/Microsoft\.Compute\/(images|galleries)|(community|shared)Galleries)\/[\w./-]+$/i,
  'give the id of an image, as "az image show" prints it; Flatcar\'s Marketplace images are chosen by os and osChannel',
);

const zones = refine(CLOUD_CLUSTER_RULES.zones, list(matching(/^[1-9]$/, 'give the zone\'s number, such as "1"')));

const hostIpv6Cidr = known(
  refine(cidr, (range, prop, problems) =>
    isIpv6(range) && prefixLength(range) < 64
      ? range
      : problems.add(prop, `is ${range}; give an IPv6 range that holds two /64 subnets, such as "fd12:3456:789a::/48"`),
  ),
);

const outboundPortsPerNode = refine(known(integer(8, 16_000)), (ports, prop, problems) =>
  ports % 8 === 0 ? ports : problems.add(prop, `is ${ports}; give a multiple of 8`),
);

const diskEncryptionKey = matching(
  /^\/subscriptions\/[\w-]+\/resourceGroups\/[^/]+\/providers\/Microsoft\.Compute\/diskEncryptionSets\/[\w-]+$/,
  'give the id of a disk encryption set, as "az disk-encryption-set show" prints it',
);

const dataDisks = refine(DATA_DISK_RULES.dataDisks, (disks, prop, problems) => {
  disks.forEach(({ sizeGiB }, index) => integer(1, 32_767)(sizeGiB, `${prop}[${index}].sizeGiB`, problems));
  return disks;
});

const azureTags = tags({
  maxCount: MAX_TAGS,
  key: /^[^<>%&\\?/\p{Cc}]{1,512}$/u,
  value: /^.{0,256}$/su,
  says: "on Azure, keys have at most 512 characters and none of < > % & \\ ? /, and values at most 256",
  reserved: /^(min$|max$|cluster-autoscaler-|k8s\.io_cluster-autoscaler_)/i,
});

const MACHINE_RULES = {
  dataDisks,
  instanceType: matching(/^Standard_[\w-]+$/i, 'give a size, such as "Standard_D2as_v5"'),
  diskSizeGiB: integer(10, 4095),
  diskType: oneOf("Standard_LRS", "StandardSSD_LRS", "StandardSSD_ZRS", "Premium_LRS", "Premium_ZRS"),
  osImage,
  encryptionAtHost: flag,
};

export const CONTROLLER_RULES: Rules<AzureControllerOptions> = { ...CONTROLLERS_RULES, ...MACHINE_RULES };

export const POOL_RULES: Rules<AzureWorkerPoolOptions> = {
  ...WORKER_POOL_RULES,
  ...MACHINE_RULES,
  count: integer(0, MAX_INSTANCES),
  maxCount: integer(1, MAX_INSTANCES),
  zones,
  tags: azureTags,
  imageGeneration: known(integer(0)),
  ephemeralDisk: flag,
  ephemeralDiskPlacement: oneOf("ResourceDisk", "CacheDisk"),
  backendAddressPoolIds: known(list(line)),
};

export const AZURE_RULES: Rules<AzureClusterProps> = {
  ...CLOUD_CLUSTER_RULES,
  location: required(location, "swedencentral"),
  dnsZoneGroup: resourceName,
  osImage,
  zones,
  hostIpv6Cidr,
  existingNetwork: object<AzureExistingNetwork>({
    resourceGroupName: required(resourceName, "group"),
    virtualNetworkName: required(resourceName, "network"),
    controllerSubnetName: required(resourceName, "controllers"),
    workerSubnetName: required(resourceName, "workers"),
    ipv6: flag,
    natCidrs: known(list(cidr)),
  }),
  tags: azureTags,
  diskEncryptionKey,
  internalLoadBalancer: flag,
  workloadIdentity: flag,
  enableHttpLoadBalancing: flag,
  enableIpv6LoadBalancing: flag,
  outboundPortsPerNode,
  controllers: object(CONTROLLER_RULES, MACHINE_NAMES),
  workers: object(POOL_RULES, MACHINE_NAMES),
  provider: anything<TerraformProvider>(),
};

export const RENAMED: Readonly<Record<string, string>> = {
  ...TYPHOON_NAMES,
  region: "location",
  controllerDiskType: "controllers.diskType",
  workerDiskType: "workers.diskType",
  workerEphemeralDisk: "workers.ephemeralDisk",
  workerEphemeralDiskPlacement: "workers.ephemeralDiskPlacement",
  azureAuthorizedKey: "sshAuthorizedKeys",
  networkCidr: "hostCidr and hostIpv6Cidr",
};

function checkExistingNetwork(props: AzureClusterProps, network: AzureExistingNetwork, problems: Problems): void {
  if (network.controllerSubnetName.toLowerCase() === network.workerSubnetName.toLowerCase()) {
    problems.add(
      "existingNetwork.workerSubnetName",
      `is ${show(network.workerSubnetName)}, the controllers' subnet; give another, since the firewall tells them apart by subnet`,
    );
  }
  if (
    props.apiAllowedCidrs &&
    !props.internalLoadBalancer &&
    !network.natCidrs &&
    !problems.has("existingNetwork.natCidrs")
  ) {
    problems.add(
      "existingNetwork.natCidrs",
      "is missing, so apiAllowedCidrs could lock the nodes out of the API; list the public addresses of the subnets' " +
        "NAT gateway, or give [] if they have none",
    );
  }
  if (props.enableIpv6LoadBalancing && !network.ipv6) {
    problems.add("enableIpv6LoadBalancing", "is true, but the nodes have no IPv6 address; set existingNetwork.ipv6");
  }
  if (props.hostIpv6Cidr && !network.ipv6) {
    problems.add(
      "hostIpv6Cidr",
      `is ${props.hostIpv6Cidr}, but the nodes have no IPv6 address; set existingNetwork.ipv6`,
    );
  }
}

/** Checks a cluster's props against each other. */
export function checkCluster(props: AzureClusterProps, problems: Problems): void {
  const { manageDns = true, dnsZoneGroup, osChannel, os = "fedora-coreos" } = props;
  if (manageDns && dnsZoneGroup === undefined && !problems.has("dnsZoneGroup")) {
    problems.add("dnsZoneGroup", "is missing; give the resource group of the DNS zone, or set manageDns to false");
  }
  if (props.join === "identity") {
    problems.add(
      "join",
      `is "identity", but Azure's tokens name a scale set and not its machines, so pools need the bootstrap token; leave it out`,
    );
  }
  if (!manageDns && dnsZoneGroup !== undefined) {
    problems.add("dnsZoneGroup", `is ${show(dnsZoneGroup)}, but manageDns is false; leave out one of them`);
  }
  if (os === "fedora-coreos" && osChannel !== undefined && osChannel !== "stable") {
    problems.add("osChannel", `is ${show(osChannel)}, but on Azure the image decides; upload that stream's as osImage`);
  }
  const { bindAddress = "::" } = props.apiServer ?? {};
  if (props.internalLoadBalancer && !["::", "0.0.0.0"].includes(bindAddress)) {
    problems.add(
      "apiServer.bindAddress",
      `is ${show(bindAddress)}, but with internalLoadBalancer a controller reaches the API on loopback; leave it out`,
    );
  }
  if (props.workloadIdentity && props.serviceAccountIssuer !== undefined) {
    problems.add(
      "serviceAccountIssuer",
      `is ${show(props.serviceAccountIssuer)}, but workloadIdentity makes the issuer; leave one out`,
    );
  }
  if (props.existingNetwork) checkExistingNetwork(props, props.existingNetwork, problems);
}
